"""Editing one place of a tuple, which is how frozen models hold their lists."""

from typing import TypeVar

Item = TypeVar("Item")


def spliced(items: tuple[Item, ...], index: int, *others: Item) -> tuple[Item, ...]:
    """`items` with `others` in place of the one at `index`: none removes it, and an index past the end adds."""
    return (*items[:index], *others, *items[index + 1 :])
