"""The API's descriptors, and messages as each driver spells them in JSON."""

import base64
import re
from collections.abc import Callable
from typing import Any

from eveiac.v1 import types
from google.protobuf.descriptor import Descriptor, FieldDescriptor, MethodDescriptor

FILES = {kind.DESCRIPTOR.file for kind in vars(types).values() if hasattr(kind, "DESCRIPTOR")}
METHODS: dict[str, MethodDescriptor] = {
    method.name: method for file in FILES for service in file.services_by_name.values() for method in service.methods
}


def to_driver(language: str, message: Descriptor, fields: dict[str, Any]) -> dict[str, Any]:
    def convert(field: FieldDescriptor, value: Any) -> Any:
        if field.enum_type and language != "go":
            return _prefix(field) + value.upper()
        if field.type != field.TYPE_BYTES:
            return value
        return {"bytes": list(value.encode())} if language == "ts" else base64.b64encode(value.encode()).decode()

    return _map_values(message, fields, convert)


def from_driver(message: Descriptor, fields: dict[str, Any]) -> dict[str, Any]:
    def convert(field: FieldDescriptor, value: Any) -> Any:
        if field.enum_type:
            return value.removeprefix(_prefix(field)).lower()
        if field.type == field.TYPE_BYTES:
            return base64.b64decode(value).decode(errors="replace")
        return int(value) if field.type in (field.TYPE_UINT64, field.TYPE_INT64) else value

    return _map_values(message, fields, convert)


def path_to_lab(request: Descriptor) -> list[str]:
    if "lab" in request.fields_by_name:
        return ["lab"]
    holders = (field for field in request.fields if field.message_type and "lab" in field.message_type.fields_by_name)
    return next(([field.name, "lab"] for field in holders), [])


def _prefix(field: FieldDescriptor) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", field.enum_type.name).upper() + "_"


def _map_values(
    message: Descriptor, fields: dict[str, Any], convert: Callable[[FieldDescriptor, Any], Any]
) -> dict[str, Any]:
    def one(field: FieldDescriptor, value: Any) -> Any:
        return _map_values(field.message_type, value, convert) if field.message_type else convert(field, value)

    mapped = dict(fields)
    for field in message.fields:
        value = fields.get(field.name)
        if field.message_type and field.message_type.GetOptions().map_entry:
            continue
        if field.is_repeated:
            mapped[field.name] = [one(field, item) for item in value or []]
        elif value is not None:
            mapped[field.name] = one(field, value)
    return mapped
