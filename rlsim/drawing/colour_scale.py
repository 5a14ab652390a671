"""How numbers turn into colours and into a few characters."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtGui import QColor

from rlsim.core.arrays import Floats
from rlsim.core.explanation import format_number
from rlsim.drawing.theme import Pixels, Theme

_ROUND_NUMBERS = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10)


@dataclass(frozen=True)
class ColourScale:
    """Values run evenly from −`limit` to `limit`. Counts run from 0 to `limit`, by their square root."""

    limit: float = 1.0
    counts: bool = False
    clipped: bool = False  # some numbers lie beyond the limit, and take its colour

    @staticmethod
    def covering(*arrays: Floats, counts: bool = False) -> "ColourScale":
        """The scale with the least round limit that holds every finite number."""
        largest = min(max(map(max_finite_abs, arrays), default=0.0), 1e300)
        if largest < 1e-9:
            return ColourScale(1.0, counts)
        power = 10.0 ** math.floor(math.log10(largest))
        limit = next(each * power for each in _ROUND_NUMBERS if each * power >= largest * (1 - 1e-6))
        return ColourScale(limit, counts)

    def shares(self, values: ArrayLike) -> Floats:
        return np.asarray(np.divide(values, self.limit) ** (0.5 if self.counts else 1))

    def colour(self, value: float, theme: Theme) -> QColor:
        """NaN takes the colour of the unknown."""
        return QColor.fromRgba(int(self.pixels(value, theme)))

    def pixels(self, values: ArrayLike, theme: Theme) -> Pixels:
        return theme.value_pixels(self.shares(values), self.counts)

    def text(self, value: float, finer: int = 0) -> str:
        """A number with as many decimals as suit the scale, so that neighbours line up. NaN is "?"."""
        if math.isnan(value):
            return "?"
        if self.counts and value < 1e4:
            return f"{value:.0f}"
        if self.counts and value < 1e15:
            thousands = int(math.log10(value * 1.0005) // 3)
            return f"{value / 1000**thousands:.3g}{' kMBTQ'[thousands]}"
        if math.isinf(value) or abs(value) >= 1e6 or self.limit < 1e-3:
            return format_number(value, 2)
        decimals = max(0, finer + min(2 - math.floor(math.log10(self.limit)), 2 if self.limit >= 0.1 else 4))
        return f"{round(value, decimals) + 0.0:.{decimals}f}".replace("-", "−")


def max_finite_abs(values: Floats) -> float:
    """The largest absolute value among the finite ones, or 0."""
    sizes = np.abs(values)
    return float(sizes.max(initial=0.0, where=sizes < np.inf))


def strip_leading_zero(numeral: str) -> str:
    """−.25 for −0.25, where room is short."""
    return re.sub(r"^(\D*)0\.", r"\1.", numeral)


def number_formats(value: float, scale: ColourScale) -> Iterator[str]:
    """From the fullest to the briefest."""
    for finer in 0, -1:
        yield (text := scale.text(value, finer))
        yield strip_leading_zero(text)
