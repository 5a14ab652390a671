"""What a plot holds, ready to draw. The window's live plots and the figures both draw these."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtGui import QColor

from rlsim.core.arrays import Floats
from rlsim.core.explanation import format_number
from rlsim.core.phrases import count_phrase
from rlsim.drawing.theme import PRINT, Theme, mixed
from rlsim.runs.compare.plot_data import LARGEST, ComparisonPlot, Range
from rlsim.runs.compare.points import score_phrase
from rlsim.runs.compare.validation import all_predict
from rlsim.runs.legend_labels import conditions
from rlsim.runs.snapshot import CurveSeries, LearningCurve, Snapshot

_MAX_POINTS = 240  # about a plot's width: pyqtgraph's thick lines cost by the point
_MAX_DOTTED, _BINS = 50, 48
_GREY = 6  # of the series' colours
_SMOOTHED_SHARE, _FEWEST_SMOOTHED = 0.12, 8


@dataclass(frozen=True, eq=False)
class ChartLine:
    x: Floats
    y: Floats  # NaN where the axis has no place for it
    series: int
    label: str = ""
    paleness: float = 0.0
    width: float = 2
    dashed: bool = False
    dotted: bool = False  # the window marks each of its points
    band: tuple[Floats, Floats] | None = None
    is_level: bool = False  # an exact answer that moves, which a figure draws without markers

    def colour(self, theme: Theme) -> QColor:
        return mixed(theme.series_colour(self.series), theme.panel, self.paleness)

    def band_outlines(self) -> list[tuple[Floats, Floats]]:
        """The x and y of a polygon for each unbroken stretch of the band."""
        low, high = self.band or (self.x * np.nan,) * 2
        parts = unbroken(self.x, low, high)
        return [(np.r_[self.x[part], self.x[part][::-1]], np.r_[low[part], high[part][::-1]]) for part in parts]


@dataclass(frozen=True, eq=False)
class ChartData:
    """On a log axis, all numbers are logarithms."""

    title: str
    x_label: str
    lines: Sequence[ChartLine]
    levels: Mapping[str, float]  # by their words in the legend
    x_range: Range
    y_range: Range
    log_x: bool = False
    log_y: bool = False
    whole_x: bool = True  # it counts episodes or steps
    notes: Sequence[str] = ()
    y_label: str = ""  # if not the title
    conditions: Sequence[str] = ()  # the parameters and the smoothing, which a figure states under its legend


def curve_chart(curve: LearningCurve, colours: int, snapshot: Snapshot | None = None) -> ChartData:
    """Series take the first `colours` of the theme in turn. A noisy one is drawn faint, under its running mean.

    The `snapshot` that the curve is from gives the parameters to state.
    """
    if curve.ranges:
        plain = [ChartLine(each.x, each.y, i, each.label, dotted=each.dotted) for i, each in enumerate(curve.series)]
        return ChartData(curve.title, curve.x_label, plain, {}, *curve.ranges, whole_x=False)
    lines, spanned = [], []
    for faded in True, False:
        for index, series in enumerate(each for each in curve.series if each.faded == faded):
            x, y = _thinned(series, curve.log)
            if curve.noisy and not faded:
                lines.append(ChartLine(x, y, index % colours, paleness=0.75, width=1))
                spanned.append(_without_outliers(y))
            y = running_mean(y) if curve.noisy else y
            label, paleness = ("", 0.68) if faded else (series.label, 0.0)
            lines.append(ChartLine(x, y, index % colours, label, paleness, dashed=index >= colours))
            spanned.append(y)
    last = max((float(series.x[-1]) for series in curve.series if len(series.x)), default=0.0)
    levels = _levels(
        {name: each for name, each in curve.levels.items() if not isinstance(each, CurveSeries)}, curve.log
    )
    moving = [replace(each, label=name) for name, each in curve.levels.items() if isinstance(each, CurveSeries)]
    lines += _moving_levels(moving, False, curve.log)
    spanned += [to_axis_scale(each.y, curve.log) for each in moving]
    ranges = (0.0, max(last, 5.0)), padded_range([*spanned, np.array(list(levels.values()))])
    stated = [*(conditions(snapshot.setup) if snapshot else ()), _curve_smoothing(curve)]
    if snapshot and snapshot.steered:
        stated.append("The run was edited or driven on the way. These are its last settings.")
    chart = ChartData(curve.title, curve.x_label, lines, levels, *ranges, log_y=curve.log, notes=_infinities(curve))
    return replace(chart, conditions=stated)


def comparison_chart(plot: ComparisonPlot) -> ChartData:
    compared, log_x, log_y = plot.compared, plot.log_x, plot.log_y
    x_low, x_high = to_axis_scale(np.array(plot.x_range), log_x)
    y_low, y_high = to_axis_scale(np.array(plot.y_range), log_y)
    comparison, lines = compared.comparison, []
    labels = [curve.label for curve in comparison.curves]
    for index, band in enumerate(compared.bands):
        mean, low, high = (to_axis_scale(y, log_y) for y in (band.mean, band.low, band.high))
        low = np.minimum(np.nan_to_num(low, nan=y_low), mean)  # on a log axis, a band that reaches 0 runs off the foot
        # A band that is taller than the plot, round a mean that lies off it, would only hide the other curves.
        low[(high - low > y_high - y_low) & ((mean < y_low) | (mean > y_high))] = np.nan
        row = index if len(compared.bands) == len(labels) else labels.index(band.label)  # in the list of curves
        x, dotted = to_axis_scale(band.x, log_x), len(mean) <= (_MAX_DOTTED if comparison.studies else 1)
        dashed = row >= len(PRINT.series)  # the colours have run out
        lines.append(ChartLine(x, mean, row, plot.labels[band.label], dashed=dashed, dotted=dotted, band=(low, high)))
    name = "exact" if all_predict(comparison) else "optimal"
    lines += _moving_levels(compared.optima, log_x, log_y)
    levels = _levels({} if compared.optimum is None else {name: compared.optimum}, log_y)
    runs = min((band.runs // (len(band.x) if comparison.studies else 1) for band in compared.bands), default=0)
    title = f"{compared.title}: the mean of {runs:,} runs, with its 95% band" if runs > 1 else compared.title
    ranges, whole = ((x_low, x_high), (y_low, y_high)), not comparison.studies
    chart = ChartData(title, compared.x_label, lines, levels, *ranges, log_x, log_y, whole, compared.notes)
    return replace(chart, y_label=compared.title, conditions=[*compared.conditions, _comparison_smoothing(plot)])


def histogram_chart(returns: Floats, value: float | None, summary: str) -> ChartData:
    """A histogram of returns, with an upright line at their exact mean `value`."""
    exact = np.array([] if value is None else [value, value])
    heights, edges = np.histogram(returns, _BINS, padded_range([returns, exact]))
    x, y, up = np.repeat(edges, 2)[1:-1], np.repeat(heights, 2) * 1.0, (0.0, 1.1 * float(heights.max()))
    bars = ChartLine(x, y, 0, width=1, band=(0 * y, y))
    lines = [bars, ChartLine(exact, np.array(up)[: len(exact)], _GREY, dashed=True)]
    chart = ChartData("Returns of the roll-outs", "return", lines, {}, (x[0], x[-1]), up, whole_x=False)
    return replace(chart, notes=[summary], y_label="episodes")


def padded_range(arrays: Sequence[Floats], margin: float = 0.06) -> Range:
    """A range with all their finite values in it."""
    values = np.concatenate([np.empty(0), *arrays])
    values = values[np.abs(values) < LARGEST]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
    room = (high - low) * margin if high - low > 1e-9 * abs(high) else max(abs(high) / 2, 0.5)
    return low - room, high + room


def to_axis_scale(values: Floats, log: bool) -> Floats:
    usable = (np.abs(values) < LARGEST) & ((values > 0) | (not log))
    kept = np.where(usable, values, np.nan)
    return np.asarray(np.log10(kept)) if log else kept


def unbroken(*columns: Floats) -> list[slice]:
    """The stretches in which all the columns are finite."""
    edges = np.flatnonzero(np.diff(np.isfinite(columns).all(axis=0), prepend=False, append=False))
    return [slice(first, end) for first, end in edges.reshape(-1, 2)]


def running_mean(y: Floats) -> Floats:
    """Of each point and those just before it, leaving out what is not finite."""
    window, finite = np.ones(_window(len(y))), np.isfinite(y)
    if not len(y):
        return y
    counts = np.convolve(finite, window)[: len(y)]
    totals = np.convolve(np.where(finite, y, 0), window)[: len(y)]
    return np.asarray(np.divide(totals, counts, out=np.full(len(y), np.nan), where=counts > 0))


def _window(points: int) -> int:
    return max(_FEWEST_SMOOTHED, round(points * _SMOOTHED_SHARE))


def _curve_smoothing(curve: LearningCurve) -> str:
    x = max((series.x for series in curve.series if not series.faded), key=len, default=np.empty(0))
    points = min(len(x), _MAX_POINTS)
    spacing = float(np.ptp(x)) / (len(x) - 1) * len(x) / points if points > 1 else 1
    if curve.noisy:
        window = count_phrase(round(_window(points) * spacing), curve.x_label)
        return f"One run. The bold line is the mean of the last {window}."
    binned = f"Each point is the mean over about {count_phrase(round(spacing), curve.x_label)}."
    return binned if len(x) > _MAX_POINTS and round(spacing) > 1 else "Not smoothed."


def _comparison_smoothing(plot: ComparisonPlot) -> str:
    comparison = plot.compared.comparison
    if comparison.studies:
        return f"Each point is {score_phrase(comparison)}."
    smoothed = f"Each point is the mean of {count_phrase(plot.smoothing, plot.compared.x_label)}."
    return smoothed if plot.smoothing > 1 else "Not smoothed."


def _levels(levels: Mapping[str, float], log: bool) -> dict[str, float]:
    heights = to_axis_scale(np.array(list(levels.values())), log).tolist()
    return {f"{name} {format_number(value)}": y for (name, value), y in zip(levels.items(), heights, strict=True)}


def _moving_levels(levels: Sequence[CurveSeries], log_x: bool, log_y: bool) -> list[ChartLine]:
    """Exact answers that move, as dashed grey lines. Each is paler than the last."""
    return [
        ChartLine(
            to_axis_scale(level.x, log_x),
            to_axis_scale(level.y, log_y),
            _GREY,
            level.label,
            pale,
            1.3,
            True,
            is_level=True,
        )
        for level, pale in zip(levels, np.linspace(0, 0.55, len(levels)).tolist(), strict=True)
    ]


def _infinities(curve: LearningCurve) -> list[str]:
    y = np.concatenate([np.empty(0), *(series.y for series in curve.series if not series.faded)])
    values, counts = np.unique(y[np.isinf(y)], return_counts=True)
    return [f"{format_number(each)} at {count} of {len(y)} points" for each, count in zip(values, counts, strict=True)]


def _thinned(series: CurveSeries, log: bool) -> tuple[Floats, Floats]:
    x, y = series.x, to_axis_scale(series.y, log)
    if len(x) == 1:  # a point alone would draw nothing
        return x + np.array([-0.06, 0.06]), np.repeat(y, 2)
    if len(x) <= _MAX_POINTS:
        return x, y
    firsts = np.linspace(0, len(x), _MAX_POINTS, endpoint=False).astype(int)
    sizes = np.diff(firsts, append=len(x))
    return np.add.reduceat(x, firsts) / sizes, np.add.reduceat(y, firsts) / sizes


def _without_outliers(y: Floats) -> Floats:
    finite = y[np.isfinite(y)]
    return np.asarray(np.percentile(finite, [3, 97])) if len(finite) else finite
