"""The world coloured by how far one update spreads, beside the active features and the weights."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from rlsim.algorithms.linear.function import LinearFunction
from rlsim.core.arrays import Flags, Floats
from rlsim.core.explanation import TableEntry, format_number
from rlsim.core.phrases import count_phrase
from rlsim.drawing.board import Board
from rlsim.drawing.linear.spread import Spread, spread_board, spread_of
from rlsim.drawing.painter import painter_for
from rlsim.drawing.primitives.line_plot import LinePlot, PlotLine
from rlsim.drawing.primitives.margins import below_heading, draw_margins
from rlsim.drawing.primitives.plane import PlaneAxis
from rlsim.drawing.primitives.shapes import box_at
from rlsim.drawing.primitives.text import draw_first_fitting
from rlsim.drawing.run_forms import RunForm
from rlsim.drawing.theme import Theme, faded
from rlsim.runs.linear.curves import linear_function
from rlsim.runs.view_state import BoardLayer, Hideable

_WORLD_SHARE = 0.58
_MAX_BARS = 256  # where there are more weights, a bar stands for the largest of several


class FeaturesForm(RunForm):
    name = "features"
    aspect = 2.0

    def fits(self, board: Board) -> bool:
        return board.view.layer is BoardLayer.VALUES and linear_function(board.snapshot) is not None

    def draw(self, qpainter: QPainter, rect: QRectF, board: Board, theme: Theme) -> None:
        (room, shown), (_, bars) = self.world_part(rect, board), _rooms(rect)
        painter_for(board.subject).paint(qpainter, room, shown, theme)
        _draw_vectors(qpainter, bars, board, theme)

    def entry_at(self, point: QPointF, rect: QRectF, board: Board, theme: Theme) -> TableEntry | None:
        return painter_for(board.subject).entry_at(point, *self.world_part(rect, board), theme)

    def world_part(self, rect: QRectF, board: Board) -> tuple[QRectF, Board]:
        """Where the world's own painter draws, and what."""
        return _rooms(rect)[0], spread_board(board, _spread(board)[1], painter_for(board.subject).values_form)


def _spread(board: Board) -> tuple[LinearFunction, Spread]:
    function = linear_function(board.snapshot)
    assert function
    return function, spread_of(board, function)


def _rooms(rect: QRectF) -> tuple[QRectF, QRectF]:
    if rect.width() >= 1.15 * rect.height():
        width = _WORLD_SHARE * rect.width()
        return rect.adjusted(0, 0, width - rect.width(), 0), rect.adjusted(width + 8, 0, 0, 0)
    height = 0.5 * rect.height()
    return rect.adjusted(0, 0, 0, -height), rect.adjusted(0, height, 0, 0)


def _draw_vectors(qpainter: QPainter, rect: QRectF, board: Board, theme: Theme) -> None:
    function, spread = _spread(board)
    by_action, active = function.weights.ndim > 1, spread.x != 0
    upper, lower = rect.adjusted(0, 0, 0, -0.62 * rect.height()), rect.adjusted(0, 0.38 * rect.height(), 0, 0)
    count = f"{active.sum():,} of {count_phrase(len(active), 'feature')}"
    draw_margins(qpainter, upper, f"x: {count} active", None, theme)
    first = 1 + (spread.action * len(active) if by_action else 0)  # as the update's formula numbers them
    _draw_bars(qpainter, below_heading(upper, theme), spread.x, active, first, theme, "")
    if Hideable.VALUES in board.view.hidden or board.predicting:
        draw_margins(qpainter, lower, "The weights are hidden", None, theme)
        return
    weights = function.weights[spread.action] if by_action else function.weights
    whose = f" of {function.action_names[spread.action]}" if by_action else ""
    estimate = format_number(float(weights @ spread.x))
    draw_margins(qpainter, lower, f"w: the weights{whose}  ·  w·x = {estimate}", None, theme)
    _draw_bars(qpainter, below_heading(lower, theme), weights, active, first, theme, "feature")


def _draw_bars(
    qpainter: QPainter, rect: QRectF, numbers: Floats, active: Flags, first: int, theme: Theme, title: str
) -> None:
    """Those of the active features stand out, in the colour of what is updated."""
    each = math.ceil(len(numbers) / _MAX_BARS)
    x = PlaneAxis(title, np.arange(first, first + len(numbers), each, dtype=float))
    plot = LinePlot(rect, x, [PlotLine("", numbers, theme.ink)], theme, below=38 if title else 22)
    plot.axis.draw(qpainter, theme)
    plot.plane.draw_x_axis(qpainter)
    for chosen, colour, least in (~active, faded(theme.muted, 0.5), 0), (active, theme.updated, 2.5):
        grouped = np.pad(np.nan_to_num(numbers) * chosen, (0, -len(numbers) % each)).reshape(-1, each)
        heights = grouped[np.arange(len(grouped)), np.abs(grouped).argmax(axis=1)]
        _draw_bar_row(qpainter, plot, np.unique(np.flatnonzero(chosen) // each), heights, colour, least)
    size = 11 * theme.scale
    if plot.plane.cell_width > 2 * size:
        for column in np.flatnonzero(numbers).tolist():
            value = numbers[column]
            box = box_at(plot.point(column, max(value, 0)) - QPointF(0, 0.7 * size), plot.plane.cell_width, size)
            draw_first_fitting(qpainter, box, (format_number(value, digits) for digits in (2, 1, 0)), theme.ink, size)


def _draw_bar_row(
    qpainter: QPainter, plot: LinePlot, columns: np.ndarray, heights: Floats, colour: QColor, least: float
) -> None:
    """A bar is at least `least` pixels wide and high, so that it shows among hundreds."""
    plane, axis, base = plot.plane, plot.axis, plot.axis.y(0)
    half = max(plane.cell_width * (0.38 if plane.cell_width > 5 else 0.5), least / 2)
    tops = base - heights[columns].clip(axis.low, axis.high) / axis.per_pixel
    tops = np.where(np.abs(tops - base) < least, base - least, tops)
    for middle, top in zip(plane.centres(0, columns)[:, 0].tolist(), tops.tolist(), strict=True):
        qpainter.fillRect(QRectF(middle - half, min(top, base), 2 * half, abs(top - base)), colour)


FEATURES = FeaturesForm()
