"""Counts and lists in sentences."""

from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray

from rlsim.core.arrays import Floats
from rlsim.core.explanation import format_number

_MAX_LISTED = 5
_MAX_AXES_NAMED = 6


def count_phrase(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def interval_phrase(samples: NDArray[Any]) -> str:
    """Their mean, with its 95% interval if there are several."""
    half = 1.96 * samples.std(ddof=1) / len(samples) ** 0.5 if len(samples) > 1 else None
    return format_number(float(samples.mean()), 4) + ("" if half is None else f" ± {format_number(half, 2)}")


def list_phrase(names: Sequence[str]) -> str:
    """The first few names, and how many more there are."""
    more = f" and {len(names) - _MAX_LISTED:,} more" if len(names) > _MAX_LISTED else ""
    return ", ".join(f"{name:.40}" for name in names[:_MAX_LISTED]) + more


def point_text(point: Floats) -> str:
    more = ", …" if len(point) > _MAX_AXES_NAMED else ""
    return f"({', '.join(map(format_number, point[:_MAX_AXES_NAMED].tolist()))}{more})"
