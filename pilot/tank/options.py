"""Checks on the options that users give to the built-in pilots."""


class BadOption(ValueError):
    """An option that a pilot cannot use."""


def number(name: str, value: object, low: float, high: float) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not low <= value <= high:
        raise BadOption(f"{name} must be a number from {low:g} to {high:g}, not {value!r}")
    return float(value)


def whole_number(name: str, value: object, low: int, high: int) -> int:
    if not number(name, value, low, high).is_integer():
        raise BadOption(f"{name} must be a whole number, not {value!r}")
    return int(number(name, value, low, high))
