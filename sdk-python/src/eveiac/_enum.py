"""The base of the API's enums."""

from enum import IntEnum


class ApiEnum(IntEnum):
    """Equals the number that a message's field holds, and prints as the command line spells it."""

    def __str__(self) -> str:
        return self.name.lower()

    def __format__(self, format_spec: str) -> str:
        return format(str(self), format_spec)
