"""A comparison made ready to draw: smoothed, thinned to about a plot's width, and with the ranges of its axes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from rlsim.core.arrays import Floats, Ints
from rlsim.core.phrases import count_phrase
from rlsim.runs.compare.points import bin_size
from rlsim.runs.compare.spec import ComparisonResult, ComparisonSpec, ConfidenceBand
from rlsim.runs.legend_labels import algorithm_labels

Range = tuple[float, float]

LARGEST = 1e300  # beyond this, a range's own width would overflow
_EXTREME_AT_FIRST = "return", "discounted-return", "length"  # an untrained agent's episodes can be of any length
_SIGNED = "return", "discounted-return", "policy-value", "start-value"  # the axis of any other metric begins at 0
_EARLY_SHARE = 0.1
_FLATTENING = 4  # how many times wider than the rest early points must make the range, to be left out of it
_MARGIN = 0.04


@dataclass(frozen=True, eq=False)
class ComparisonPlot:
    compared: ComparisonResult  # with few points, and its axes and notes in the words of the legend
    labels: Mapping[str, str]  # by `ConfidenceBand.label`
    x_range: Range  # in the data's own units, on a log axis too
    y_range: Range
    log_x: bool
    log_y: bool
    smoothing: int = 1  # how many of the result's points each one drawn is the mean of


def comparison_plot(
    compared: ComparisonResult, spec: ComparisonSpec, points: int = 600, exact: bool = True
) -> ComparisonPlot:
    """The result, ready to draw as `spec` says. Without `exact`, the optimum is left out."""
    comparison = compared.comparison
    labels = compared.labels or dict(zip(comparison.algorithms, algorithm_labels(comparison.algorithms), strict=True))
    is_study, size = bool(comparison.studies), bin_size(comparison)
    window = 1 if is_study else -(-spec.smoothing // size)
    bands = tuple(_thinned(band, window, points, spec.log_x and not is_study) for band in compared.bands)
    shown = replace(compared, bands=bands, x_label=compared.axis_title or compared.x_label)
    shown = shown if exact else replace(shown, optimum=None, optima=())
    studied = [value for study in comparison.studies for value in study.values]
    xs = np.array(studied or (1 if spec.log_x else 0, comparison.length), float)
    y_range, clipped = _y_range(shown, spec)
    notes = [*_size_notes(spec), *(_reworded(note, labels) for note in compared.notes)]
    if clipped:
        notes.append(
            f"{'Some' if is_study else 'The first'} points lie off the plot, so that the rest can be told apart."
        )
    if (spec.log_y and any((band.mean <= 0).any() for band in bands)) or (spec.log_x and xs.min() <= 0):
        notes.append("A log axis has no place for 0 or less, so those points are left out.")
    x_range = _padded(_extent([xs], spec.log_x), spec.log_x, _MARGIN if is_study else 0)
    window = max(window, *(round(len(band.x) / points) for band in compared.bands), 1) * size
    return ComparisonPlot(replace(shown, notes=tuple(notes)), labels, x_range, y_range, spec.log_x, spec.log_y, window)


def _size_notes(spec: ComparisonSpec) -> list[str]:
    """What a comparison lacks of the experiment that it repeats."""
    asked, book = spec.comparison, spec.book
    if not (asked and book) or (asked.runs >= book.runs and asked.length >= book.length):
        return []
    here, there = (
        f"{count_phrase(size.runs, 'run')} of {count_phrase(size.length, asked.unit[:-1])}" for size in (asked, book)
    )
    return [f"This is {here}. The book has {there}."]


def _reworded(note: str, labels: Mapping[str, str]) -> str:
    text, _, said = note.partition(": ")
    return f"{labels[text]}: {said}" if text in labels else note


def _thinned(band: ConfidenceBand, window: int, points: int, log_x: bool) -> ConfidenceBand:
    """The band with fewer points. Each is the mean of its bin, or of the smoothing window if that is wider."""
    count = len(band.x)
    if count <= points:
        edges = np.arange(count + 1)
    else:
        spaced = np.geomspace(1, count + 1, points + 1) - 1 if log_x else np.linspace(0, count, points + 1)
        edges = np.unique(spaced.round().astype(int))
    first, last = edges[:-1], edges[1:]
    # The window narrows towards the start, where learning is steep and a lopsided mean would be far off.
    reach = np.minimum(np.maximum(window - (last - first), 0), 2 * first)
    wide = first - (reach + 1) // 2, np.minimum(last + reach // 2, count)
    mean, low, high, left_out = (_means(each, *wide) for each in (band.mean, band.low, band.high, band.left_out))
    return replace(band, x=_means(band.x, first, last), mean=mean, low=low, high=high, left_out=left_out)


def _means(values: Floats, first: Ints, last: Ints) -> Floats:
    """The mean of the finite values in each slice. A slice with none keeps its first value, such as −∞."""
    finite, bounds = np.abs(values) < LARGEST, np.column_stack([first, last]).ravel()
    totals = np.add.reduceat(np.append(np.where(finite, values, 0), 0), bounds)[::2]
    counts = np.add.reduceat(np.append(finite, False), bounds, dtype=int)[::2]
    return np.asarray(np.divide(totals, counts, out=values[first].astype(float), where=counts > 0))


def _y_range(shown: ComparisonResult, spec: ComparisonSpec) -> tuple[Range, bool]:
    """The range, and whether points were left out of it unasked."""
    comparison, log = shown.comparison, spec.log_y
    if spec.y_range and not spec.whole_range and (spec.y_range[0] > 0 or not log):
        return spec.y_range, False
    level = np.concatenate([[] if shown.optimum is None else [shown.optimum], *(each.y for each in shown.optima)])
    floor = np.array([] if comparison.metric in _SIGNED or comparison.studies else [0])
    later = [band.x > (-np.inf if comparison.studies else comparison.length * _EARLY_SHARE) for band in shown.bands]
    low, high = _extent([level, floor, *(band.mean for band in shown.bands)], log)
    clipped = False
    if (comparison.metric in _EXTREME_AT_FIRST or comparison.studies) and not (spec.whole_range or log):
        usual = [band.mean[each] for band, each in zip(shown.bands, later, strict=True)]
        bottom, top = _extent([level, *(map(_middle_half, usual) if comparison.studies else usual)], log)
        room = max(top - bottom, abs(bottom) / 2, abs(top) / 2)
        if clipped := 0 < _FLATTENING * room < high - low:
            low, high = max(low, bottom - room), min(high, top + room)
    # The bands get room too, but those of the first few runs must not flatten the means either.
    ends = [end[each] for band, each in zip(shown.bands, later, strict=True) for end in (band.low, band.high)]
    bottom, top = _extent([np.array([low, high]), *ends], log)
    spare = (high - low) / 2 or np.inf
    bottom = max(bottom, 0) if len(floor) and low == 0 else bottom
    return _padded((low if log else max(bottom, low - spare), min(top, high + spare)), log, _MARGIN), clipped


def _middle_half(values: Floats) -> Floats:
    """A step size that is too large can make a score huge, so a study's axis does not follow its extremes."""
    ordered = np.sort(values[np.isfinite(values)])
    return ordered[len(ordered) // 4 : len(ordered) - len(ordered) // 4]


def _extent(arrays: list[Floats], log: bool) -> Range:
    values = np.concatenate(arrays)
    values = values[(np.abs(values) < LARGEST) & ((values > 1 / LARGEST) | (not log))]
    return (float(values.min()), float(values.max())) if len(values) else (1.0, 1.0)


def _padded(extent: Range, log: bool, margin: float) -> Range:
    if log:
        low, high = _padded((np.log10(extent[0]), np.log10(extent[1])), False, margin)
        return float(10 ** max(low, -305)), float(10 ** min(high, 305))
    low, high = extent
    room = (high - low) * margin if high - low > 1e-9 * abs(high) else max(abs(high) / 10, 0.5)
    return low - room, high + room
