"""The weights over a run, with the errors beside them (Sutton and Barto, figures 11.2, 11.5 and 11.6)."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from rlsim.core.arrays import Floats
from rlsim.drawing.board import Board
from rlsim.drawing.primitives.axis_ticks import AXIS_WIDTH, ValueAxis, tick_positions, tick_text
from rlsim.drawing.primitives.margins import below_heading, draw_margins
from rlsim.drawing.primitives.shapes import box_at, polygon_of, stroke_with
from rlsim.drawing.primitives.text import LEFT, draw_text
from rlsim.drawing.run_forms import RunForm
from rlsim.drawing.theme import Theme
from rlsim.runs.snapshot import CurveSeries
from rlsim.runs.view_state import HIDING_EXACT, BoardLayer, Hideable

_ERRORS = {"value-error": "√VE", "projected-bellman-error": "√PBE"}
_TEXT, _NAME_WIDTH, _BELOW = 13, 76, 40  # at text scale 1
_MAX_POINTS = 240


class _Line(NamedTuple):
    name: str
    points: Floats  # in pixels, a row for each
    colour: QColor
    is_error: bool


class WeightsForm(RunForm):
    """Each line is named at its end, and weights that end together share a name."""

    name = "weights"
    needs_curves = True

    def fits(self, board: Board) -> bool:
        return bool(board.view.layer is BoardLayer.VALUES and board.snapshot and "weights" in board.snapshot.curves)

    def draw(self, qpainter: QPainter, rect: QRectF, board: Board, theme: Theme) -> None:
        assert board.snapshot
        if Hideable.VALUES in board.view.hidden or board.predicting:
            draw_margins(qpainter, rect, "The weights are hidden", None, theme)
            return
        curves, unit = board.snapshot.curves, theme.scale
        weights = [each for each in curves["weights"].series if not each.faded]
        shown = () if board.view.hidden & HIDING_EXACT else _ERRORS.keys() & curves.keys()
        errors = {name: curves[key].series[0] for key, name in _ERRORS.items() if key in shown}
        every = [*weights, *errors.values()]
        plot = below_heading(rect, theme).adjusted(AXIS_WIDTH * unit, 10 * unit, -_NAME_WIDTH * unit, -_BELOW * unit)
        axis = ValueAxis.covering(plot, np.concatenate([[], *(each.y for each in every)]))
        last = max([5.0, *(float(each.x[-1]) for each in every if len(each.x))])
        lines = [
            _Line(each.label, _points(each, axis, last), theme.series_colour(index), False)
            for index, each in enumerate(weights)
        ]
        for (name, each), colour in zip(errors.items(), (theme.ink, theme.muted), strict=False):
            lines.append(_Line(name, _points(each, axis, last), colour, True))
        lines = [line for line in lines if len(line.points)]

        draw_margins(qpainter, rect, "Weights" + ("  ·  dashed: the errors" if errors else ""), None, theme)
        axis.draw(qpainter, theme)
        _draw_counts(qpainter, plot, last, curves["weights"].x_label, theme)
        for line in lines:
            stroke_with(qpainter, line.colour, 1.8 * unit, dashed=line.is_error)
            qpainter.drawPolyline(polygon_of(line.points))
        _draw_names(qpainter, plot, lines, theme)


def _points(series: CurveSeries, axis: ValueAxis, last: float) -> Floats:
    finite = np.flatnonzero(np.isfinite(series.y))
    kept = finite[np.linspace(0, len(finite) - 1, min(len(finite), _MAX_POINTS)).astype(int)]
    x = axis.plot.left() + series.x[kept] / last * axis.plot.width()
    return np.column_stack([x, [axis.y(value) for value in series.y[kept].tolist()]])


def _draw_counts(qpainter: QPainter, plot: QRectF, last: float, title: str, theme: Theme) -> None:
    size = _TEXT * theme.scale
    for count in tick_positions(0, last, plot.width() / (6 * size), whole=True).tolist():
        centre = QPointF(plot.left() + count / last * plot.width(), plot.bottom() + size)
        draw_text(qpainter, box_at(centre, 5 * size, 1.4 * size), tick_text(count), theme.muted, size)
    line = box_at(QPointF(plot.center().x(), plot.bottom() + 2.3 * size), plot.width(), 1.4 * size)
    draw_text(qpainter, line, title, theme.muted, size)


def _draw_names(qpainter: QPainter, plot: QRectF, lines: list[_Line], theme: Theme) -> None:
    size = _TEXT * theme.scale
    groups: list[list[_Line]] = []
    for line in sorted(lines, key=lambda each: (each.is_error, each.points[-1, 1])):
        if groups and not line.is_error and line.points[-1, 1] - groups[-1][0].points[-1, 1] < 1.2 * size:
            groups[-1].append(line)
        else:
            groups.append([line])
    floor = plot.bottom() + 0.3 * size  # from the foot up, each name is lifted clear of the last
    for group in sorted(groups, key=lambda each: -each[0].points[-1, 1]):
        y = min(float(np.mean([line.points[-1, 1] for line in group])), floor)
        floor = y - 1.2 * size
        box = QRectF(group[0].points[-1, 0] + 0.5 * size, y - 0.7 * size, _NAME_WIDTH * theme.scale - 8, 1.4 * size)
        colour = group[0].colour if len(group) == 1 else theme.ink
        name = _shared_name([line.name for line in lines], {line.name for line in group})
        draw_text(qpainter, box, name, colour, size, bold=True, align=LEFT)


def _shared_name(names: list[str], chosen: set[str]) -> str:
    places = [place for place, name in enumerate(names) if name in chosen]
    if len(places) <= 2:
        return ", ".join(names[place] for place in places)
    is_run = places[-1] - places[0] == len(places) - 1
    return f"{names[places[0]]}–{names[places[-1]]}" if is_run else f"{len(places)} weights"


WEIGHTS = WeightsForm()
