"""Keeps a string that is given for a list of strings from becoming a list of its characters."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

from google.protobuf.message import Message

from eveiac.v1 import types

_FIELDS_OF_LINES = {"eveiac.v1.ConsoleRunStep.send_lines"}


def take_strings_for_lists() -> None:
    for name in types.__all__:
        kind = getattr(types, name)
        if issubclass(kind, Message) and _has_list_of_strings(kind.DESCRIPTOR):
            kind.__init__ = _taking_strings(kind.__init__)


def _taking_strings(construct: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(construct)
    def __init__(message: Message, /, **fields: Any) -> None:
        construct(message, **_with_lists(message.DESCRIPTOR, fields))

    return __init__


def _has_list_of_strings(descriptor: Any) -> bool:
    return any(
        _has_list_of_strings(field.message_type) if field.message_type else _is_list_of_strings(field)
        for field in descriptor.fields
    )


def _is_list_of_strings(field: Any) -> bool:
    return _is_list(field) and field.type == field.TYPE_STRING


def _is_list(field: Any) -> bool:
    """The releases of protobuf that we support share neither `label` nor `is_repeated`."""
    return isinstance(field.default_value, list)


def _with_lists(descriptor: Any, fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: _converted(descriptor.fields_by_name.get(name), value) for name, value in fields.items()}


def _converted(field: Any, value: Any) -> Any:
    if field is None or value is None:
        return value
    if isinstance(value, str) and _is_list_of_strings(field):
        return _lines(value) if field.full_name in _FIELDS_OF_LINES else [value]
    if field.message_type and isinstance(value, Mapping):
        return _with_lists(field.message_type, value)
    if field.message_type and _is_list(field):
        return [_converted(field, item) if isinstance(item, Mapping) else item for item in value]
    return value


def _lines(text: str) -> list[str]:
    """As in a run file. `str.splitlines` would also split at form feeds and other controls, which must be refused."""
    return [line.removesuffix("\r") for line in text.removesuffix("\n").split("\n")] if text else []
