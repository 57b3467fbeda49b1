"""The error that users see, and the checks on their settings that raise it."""

from collections.abc import Collection


class UserError(Exception):
    """A problem that the user can put right. The message is shown to them and never logged."""


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise UserError(f"{name} must be one of {', '.join(choices)}; “{value}” is not.")


def check_number(name: str, value: object, low: int, high: int) -> None:
    if type(value) is not int or not low <= value <= high:
        raise UserError(f"{name} must be a whole number from {low} to {high}; “{value}” is not.")


def check_switch(name: str, value: object) -> None:
    if not isinstance(value, bool):
        raise UserError(f"{name} must be true or false; “{value}” is neither.")
