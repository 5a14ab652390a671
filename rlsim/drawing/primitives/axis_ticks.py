"""The round numbers at which an axis is marked."""

import math

import numpy as np

from rlsim.core.arrays import Floats


def round_step(least: float) -> float:
    """The first of 1, 2, 5, 10, 20, … and their tenths that is no less."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(each * power for each in (1, 2, 5, 10) if each * power >= least)


def multiples(step: float, low: float, high: float) -> list[float]:
    """Those in a range, whose ends may be off by a rounding error."""
    return [index * step for index in range(math.ceil(low / step - 1e-6), math.floor(high / step + 1e-6) + 1)]


def tick_positions(low: float, high: float, most: float, whole: bool = False, log: bool = False) -> Floats:
    """A log axis of few decades is marked at 1, 2 and 5 of each, and one within a decade at round numbers."""
    if log and high - low < 1:
        crowding = (high - low) * math.log(10) / (1 - 10 ** (low - high)) if high > low else 1  # at the upper end
        return np.log10(tick_positions(10**low, 10**high, most / crowding, whole))
    if log and (high - low) * 3 <= max(most, 4):
        marks = (np.arange(np.floor(low), np.ceil(high) + 1)[:, None] + np.log10([1, 2, 5])).ravel()
        return np.asarray(marks[(low <= marks) & (marks <= high)])
    rough = (high - low) / max(most, 4)
    return np.array(multiples(max(round_step(rough), whole or log), low, high) if 0 < rough < math.inf else [], float)


def tick_text(value: float, log: bool = False) -> str:
    value = 10.0 ** min(value, 308) if log else value
    for size, suffix in (1e9, "G"), (1e6, "M"), (1e3, "k"):
        if size <= abs(value) < 1000 * size:
            return f"{value / size:.4g}{suffix}".replace("-", "−")
    return f"{value + 0.0:.4g}".replace("e-0", "e-").replace("-", "−")
