"""Means, points, indices and powers as plain text."""

from typing import Any

from numpy.typing import NDArray

from rlsim.core.arrays import Floats
from rlsim.core.explanation import format_number

_MAX_AXES_NAMED = 6
_SUBSCRIPTS, _SUPERSCRIPTS = (str.maketrans("0123456789", digits) for digits in ("₀₁₂₃₄₅₆₇₈₉", "⁰¹²³⁴⁵⁶⁷⁸⁹"))


def interval_phrase(samples: NDArray[Any]) -> str:
    """Their mean, with its 95% interval if there are several."""
    half = 1.96 * standard_error(samples) if len(samples) > 1 else None
    return format_number(float(samples.mean()), 4) + ("" if half is None else f" ± {format_number(half, 2)}")


def point_text(point: Floats) -> str:
    more = ", …" if len(point) > _MAX_AXES_NAMED else ""
    return f"({', '.join(map(format_number, point[:_MAX_AXES_NAMED].tolist()))}{more})"


def subscripted(symbol: str, index: int) -> str:
    return symbol + str(index).translate(_SUBSCRIPTS)


def raised(base: str, power: int) -> str:
    """A power of 1 is left out."""
    return base if power == 1 else base + str(power).translate(_SUPERSCRIPTS)


def standard_error(samples: Floats) -> float:
    """Of their mean. The samples are scaled first, since the squares of very large ones would overflow."""
    scale = float(abs(samples).max()) or 1.0
    return float((samples / scale).std(ddof=1) / len(samples) ** 0.5) * scale
