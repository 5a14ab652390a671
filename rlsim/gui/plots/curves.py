"""Draws a run's curve on a plot, and says in words what a line cannot show."""

import numpy as np

from rlsim.core.arrays import Floats
from rlsim.core.explanation import number
from rlsim.drawing.theme import Theme, mixed
from rlsim.gui.plots.plot import Plot, span_of
from rlsim.runs.snapshot import Curve, Series

_MOST_POINTS = 240  # about a plot's width: pyqtgraph's thick lines cost by the point
_SMOOTHED_SHARE, _FEWEST_SMOOTHED = 0.12, 8


def draw_curve(plot: Plot, curve: Curve, theme: Theme, colours: int) -> None:
    """Series take the first `colours` of the theme in turn. A noisy one is drawn faint, under its running mean."""
    plot.begin(theme)
    spanned = []
    for is_faded in True, False:
        for index, series in enumerate(each for each in curve.series if each.faded == is_faded):
            colour = theme.series_colour(index % colours)
            x, y = _plotted(series, curve.log)
            if curve.noisy and not is_faded:
                plot.line(x, y, mixed(colour, theme.panel, 0.75))
                spanned.append(_without_outliers(y))
            y = running_mean(y) if curve.noisy else y
            plot.line(x, y, mixed(colour, theme.panel, 0.68) if is_faded else colour, 2, dashed=index >= colours)
            spanned.append(y)
    last = max((float(series.x[-1]) for series in curve.series if len(series.x)), default=0.0)
    across = np.array([0.0, max(last, 5.0)])
    for index, level in enumerate(curve.levels.values()):
        spanned.append(_scaled(np.full(2, level), curve.log))
        plot.line(across, spanned[-1], theme.muted if index else theme.ink, dashed=True)
    plot.end((0.0, float(across[1])), span_of(spanned), curve.log)


def remarks(curve: Curve) -> list[str]:
    """Its levels, and the infinite values that are left out of its lines."""
    said = [f"╌ {label} {number(level)}" for label, level in curve.levels.items()]
    y = np.concatenate([np.empty(0), *(series.y for series in curve.series if not series.faded)])
    for infinity in np.unique(y[np.isinf(y)]):
        said.append(f"{number(infinity)} at {np.count_nonzero(y == infinity)} of {len(y)} points")
    return said


def running_mean(y: Floats) -> Floats:
    """Of each point and those just before it, leaving out what is not finite."""
    window, finite = np.ones(max(_FEWEST_SMOOTHED, round(len(y) * _SMOOTHED_SHARE))), np.isfinite(y)
    if not len(y):
        return y
    counts = np.convolve(finite, window)[: len(y)]
    totals = np.convolve(np.where(finite, y, 0), window)[: len(y)]
    return np.asarray(np.divide(totals, counts, out=np.full(len(y), np.nan), where=counts > 0))


def _plotted(series: Series, log: bool) -> tuple[Floats, Floats]:
    x, y = series.x, _scaled(series.y, log)
    if len(x) == 1:  # a point alone would draw nothing
        return x + np.array([-0.06, 0.06]), np.repeat(y, 2)
    if len(x) <= _MOST_POINTS:
        return x, y
    firsts = np.linspace(0, len(x), _MOST_POINTS, endpoint=False).astype(int)
    sizes = np.diff(firsts, append=len(x))
    return np.add.reduceat(x, firsts) / sizes, np.add.reduceat(y, firsts) / sizes


def _scaled(y: Floats, log: bool) -> Floats:
    usable = (np.abs(y) < 1e300) & ((y > 0) | (not log))
    return np.asarray((np.log10 if log else np.positive)(y, out=np.full(len(y), np.nan), where=usable))


def _without_outliers(y: Floats) -> Floats:
    finite = y[np.isfinite(y)]
    return np.asarray(np.percentile(finite, [3, 97])) if len(finite) else finite
