"""Draws a line chart as a figure. Each line has its own marker, so that it can be identified without colour."""

import textwrap
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QPainter

from rlsim.core.arrays import Floats
from rlsim.drawing.charts.data import ChartData, ChartLine, comparison_chart, unbroken
from rlsim.drawing.export.figure import Figure, ensure_qapplication
from rlsim.drawing.primitives.axis_ticks import tick_positions, tick_text
from rlsim.drawing.primitives.shapes import fill_with, inset, painter_state, pen, regular_polygon, stroke_with
from rlsim.drawing.primitives.text import LEFT, RIGHT, draw_text, elided, text_width
from rlsim.drawing.theme import Theme, faded
from rlsim.runs.compare.plot_data import ComparisonPlot

_WIDTH, _HEIGHT = 800, 460  # without the legend and the notes
_ROW, _KEY, _TEXT = 22, 44, 14  # the legend's line, the sample before each label, and the size of its words
_MARKERS_PER_LINE = 7
_NOTE_LETTERS = 115  # on one line
_MARKERS = ((24, 0, 4.4), (4, 45, 5.6), (3, -90, 6.2), (4, 0, 5.8), (3, 90, 6.2))  # corners, first angle and radius
_FARTHEST = 1e4  # pixels off the plot; a PDF reader may refuse a point that is much further


def chart_figure(plot: ComparisonPlot) -> Figure:
    return chart_data_figure(comparison_chart(plot))


def chart_data_figure(chart: ChartData) -> Figure:
    ensure_qapplication()
    below = len(_legend_rows(chart, _WIDTH)) + len(_small_print(chart))
    return Figure(QSizeF(_WIDTH, _HEIGHT + _ROW * below), partial(_draw_chart, chart), chart.title)


_LegendRow = list[tuple[str, ChartLine | None]]  # each label with its line, or with None for a level


class _PlotArea(NamedTuple):
    """The part of a figure inside the axes."""

    chart: ChartData
    rect: QRectF

    def x(self, values: Floats) -> Floats:
        return self.rect.left() + _pixels(values, *self.chart.x_range, self.rect.width())

    def y(self, values: Floats) -> Floats:
        return self.rect.bottom() - _pixels(values, *self.chart.y_range, self.rect.height())

    def points(self, x: Floats, y: Floats) -> list[QPointF]:
        return list(map(QPointF, self.x(x).tolist(), self.y(y).tolist()))


def _pixels(values: Floats, low: float, high: float, length: float) -> Floats:
    with np.errstate(over="ignore"):
        return np.clip((values - low) / (high - low) * length, -_FARTHEST, _FARTHEST)


def _draw_chart(chart: ChartData, qpainter: QPainter, rect: QRectF, theme: Theme) -> None:
    unit = theme.scale
    rows = _legend_rows(chart, rect.width() / unit)
    below = (len(rows) + len(_small_print(chart))) * _ROW + 8
    plot = _PlotArea(chart, rect.adjusted(84 * unit, 40 * unit, -26 * unit, -(below + 50) * unit))
    with painter_state(qpainter):
        heading = QRectF(rect.left() + 8, rect.top() + 6 * unit, rect.width() - 16, 26 * unit)
        draw_text(qpainter, heading, chart.title, theme.ink, 16 * unit, bold=True)
        _draw_axes(qpainter, plot, theme)
        line = QRectF(rect.left() + 8, rect.bottom() - below * unit, rect.width() - 16, _ROW * unit)
        for row in rows:
            _draw_legend_row(qpainter, line, row, chart, theme)
            line.translate(0, line.height())
        for note in _small_print(chart):
            draw_text(qpainter, line, elided(note, line.width(), 9 * unit), theme.muted, 12 * unit)
            line.translate(0, line.height())
        qpainter.setClipRect(inset(plot.rect, -1), Qt.ClipOperation.IntersectClip)
        _draw_data(qpainter, plot, theme)


def _small_print(chart: ChartData) -> list[str]:
    """The conditions and the notes, a line at a time."""
    return [line for text in (*chart.conditions, *chart.notes) for line in textwrap.wrap(text, _NOTE_LETTERS)]


def _draw_axes(qpainter: QPainter, plot: _PlotArea, theme: Theme) -> None:
    chart, rect, unit = plot.chart, plot.rect, theme.scale
    levels = tick_positions(*chart.y_range, rect.height() / (40 * unit), False, chart.log_y)
    for value, y in zip(levels, plot.y(levels).tolist(), strict=True):
        qpainter.setPen(pen(faded(theme.border, 0.6)))
        qpainter.drawLine(QLineF(rect.left(), y, rect.right(), y))
        beside = QRectF(rect.left() - 64 * unit, y - 10, 56 * unit, 20)
        draw_text(qpainter, beside, tick_text(value, chart.log_y), theme.muted, 13 * unit, align=RIGHT)
    places = tick_positions(*chart.x_range, rect.width() / (80 * unit), chart.whole_x, chart.log_x)
    for value, x in zip(places, plot.x(places).tolist(), strict=True):
        under = QRectF(x - 40 * unit, rect.bottom() + 5 * unit, 80 * unit, 20 * unit)
        draw_text(qpainter, under, tick_text(value, chart.log_x), theme.muted, 13 * unit)
        qpainter.drawLine(QLineF(x, rect.bottom(), x, rect.bottom() + 4 * unit))
    under = QRectF(rect.left(), rect.bottom() + 26 * unit, rect.width(), 20 * unit)
    draw_text(qpainter, under, chart.x_label, theme.muted, _TEXT * unit)
    with painter_state(qpainter):
        qpainter.translate(rect.left() - 80 * unit, rect.bottom())
        qpainter.rotate(-90)
        beside = QRectF(0, 0, rect.height(), 20 * unit)
        draw_text(qpainter, beside, chart.y_label or chart.title, theme.muted, _TEXT * unit)
    qpainter.setPen(pen(theme.muted))
    qpainter.drawLine(rect.bottomLeft(), rect.bottomRight())


def _draw_data(qpainter: QPainter, plot: _PlotArea, theme: Theme) -> None:
    lines = plot.chart.lines
    for line in lines:
        fill_with(qpainter, faded(line.colour(theme), 0.18))
        for outline in line.band_outlines():
            qpainter.drawPolygon(plot.points(*outline))
    for index, level in enumerate(plot.chart.levels.values()):
        if np.isfinite(level):
            _stroke_level(qpainter, index, theme)
            qpainter.drawPolyline(plot.points(np.array(plot.chart.x_range), np.full(2, level)))
    for line in lines:
        stroke_with(qpainter, line.colour(theme), line.width * 0.9 * theme.scale, line.dashed)
        for part in unbroken(line.x, line.y):
            qpainter.drawPolyline(plot.points(line.x[part], line.y[part]))
    labelled = [line for line in lines if line.label and not line.is_level]
    for index, line in enumerate(labelled):
        for point in _marked_points(plot, line, (index + 0.5) / len(labelled)):
            _draw_marker(qpainter, point, line, theme)


def _marked_points(plot: _PlotArea, line: ChartLine, offset: float) -> list[QPointF]:
    """Every point of a short line. Longer ones take turns along the axis, so that no marker covers another's."""
    finite = np.isfinite(line.x + line.y)
    x, y = line.x[finite], line.y[finite]
    if len(x) <= 3 * _MARKERS_PER_LINE:
        return plot.points(x, y)
    wanted = x[0] + (x[-1] - x[0]) * (np.arange(_MARKERS_PER_LINE) + offset) / _MARKERS_PER_LINE
    nearest = np.abs(x - wanted[:, None]).argmin(axis=1)
    return plot.points(x[nearest], y[nearest])


def _draw_marker(qpainter: QPainter, centre: QPointF, line: ChartLine, theme: Theme) -> None:
    corners, turn, radius = _MARKERS[line.series % len(_MARKERS)]
    qpainter.setPen(pen(line.colour(theme), 1.5 * theme.scale))
    qpainter.setBrush(theme.panel if line.series % 2 else line.colour(theme))
    qpainter.drawPolygon(regular_polygon(centre, radius * theme.scale, corners, turn))


def _stroke_level(qpainter: QPainter, index: int, theme: Theme) -> None:
    stroke = pen(theme.ink, 1.2 * theme.scale)
    stroke.setStyle(Qt.PenStyle.DotLine if index else Qt.PenStyle.DashLine)
    qpainter.setPen(stroke)


def _legend_rows(chart: ChartData, width: float) -> list[_LegendRow]:
    entries = [(line.label, line) for line in chart.lines if line.label]
    rows: list[_LegendRow] = []
    for label, line in (*entries, *((label, None) for label in chart.levels)):
        if not rows or sum(_entry_width(each) for each, _ in rows[-1]) + _entry_width(label) > width - 16:
            rows.append([])
        rows[-1].append((label, line))
    return rows


def _entry_width(label: str) -> float:
    return min(_KEY + _TEXT * text_width(label) + 20, _WIDTH - 16)


def _draw_legend_row(qpainter: QPainter, rect: QRectF, row: _LegendRow, chart: ChartData, theme: Theme) -> None:
    unit, y = theme.scale, rect.center().y()
    x = rect.center().x() - sum(_entry_width(label) for label, _ in row) * unit / 2
    for label, line in row:
        sample = QLineF(x + 6 * unit, y, x + (_KEY - 6) * unit, y)
        if line:
            stroke_with(qpainter, line.colour(theme), 1.8 * unit, line.dashed)
        else:
            _stroke_level(qpainter, list(chart.levels).index(label), theme)
        qpainter.drawLine(sample)
        if line and not line.is_level:
            _draw_marker(qpainter, sample.center(), line, theme)
        words = QRectF(x + _KEY * unit, rect.top(), (_entry_width(label) - _KEY) * unit, rect.height())
        draw_text(qpainter, words, label, theme.ink, _TEXT * unit, align=LEFT)
        x += _entry_width(label) * unit
