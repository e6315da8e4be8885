"""Keeps secrets out of printed messages, which test runners and debuggers show unasked."""

from google.protobuf import text_format
from google.protobuf.message import Message

from eveiac.v1 import types

_MASK = "********"
_LAB_SECRETS = {"eveiac.v1.Lab.topology", "eveiac.v1.Lab.manifest", "eveiac.v1.LabVariable.value"}


def hide_secrets_in_reprs() -> None:
    for name in types.__all__:
        kind = getattr(types, name)
        if issubclass(kind, Message):
            kind.__repr__ = kind.__str__ = _masked_text


def _masked_text(message: Message) -> str:
    copy = type(message)()
    copy.CopyFrom(message)
    _mask(copy)
    return text_format.MessageToString(copy, as_utf8=True)


def _mask(message: Message) -> None:
    for field, value in message.ListFields():
        if field.full_name in _LAB_SECRETS or field.name.endswith(("secret", "password")):
            setattr(message, field.name, _MASK.encode() if isinstance(value, bytes) else _MASK)
        elif field.message_type:
            for item in [value] if isinstance(value, Message) else value:
                if isinstance(item, Message):
                    _mask(item)
