"""Counts and lists in sentences. `rlsim --help` imports this, so it must not import NumPy."""

from collections.abc import Sequence

_MAX_LISTED = 5


def count_phrase(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def list_phrase(names: Sequence[str]) -> str:
    """The first few names, and how many more there are."""
    more = f" and {len(names) - _MAX_LISTED:,} more" if len(names) > _MAX_LISTED else ""
    return ", ".join(f"{name:.40}" for name in names[:_MAX_LISTED]) + more
