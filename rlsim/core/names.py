"""What a state or an action is called when Python code gives it as a value."""

from enum import Enum


def name_of(value: object) -> str:
    """`3` and `3.0` are named `3`, and `(3, 4)` is named `3,4`. NumPy's numbers are named as Python's are."""
    if isinstance(value, tuple):
        return ",".join([f"({name_of(part)})" if isinstance(part, tuple) else name_of(part) for part in value]) or "()"
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, frozenset):
        return "{" + ",".join(sorted(map(name_of, value))) + "}"
    return value.name if isinstance(value, Enum) else str(value) or '""'
