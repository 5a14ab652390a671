"""A pyqtgraph plot in the theme's colours. Import this module late: pyqtgraph is slow to load."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainterPath, QPen
from PySide6.QtWidgets import QGraphicsPathItem, QSizePolicy, QWidget

from rlsim.drawing.charts.data import ChartData, ChartLine
from rlsim.drawing.primitives.axis_ticks import tick_positions, tick_text
from rlsim.drawing.theme import Theme, faded
from rlsim.gui.widgets.labels import note
from rlsim.gui.widgets.layouts import row

_TICK_ROOM = {"bottom": 56, "left": 24}  # pixels
_REACH = 3  # lines are clipped this many ranges past the edge, since Qt draws distant ones slowly or not at all


class CompactAxisItem(pyqtgraph.AxisItem):  # type: ignore[misc]
    """One level of ticks, with numbers short enough for a narrow plot."""

    text_scale = 1.0
    whole = False  # ticks only at whole numbers
    powers = False  # the values are logarithms

    def boundingRect(self) -> QRectF:
        """With room for the numbers at its two ends, which pyqtgraph would otherwise leave out."""
        reach = _TICK_ROOM[self.orientation] * self.text_scale / 2
        across, up = (reach, 0.0) if self.orientation == "bottom" else (0.0, reach)
        return QRectF(super().boundingRect().adjusted(-across, -up, across, up))

    def tickValues(self, low: float, high: float, size: float) -> Any:
        most = size / (_TICK_ROOM[self.orientation] * self.text_scale)
        return [(1, tick_positions(low, high, most, self.whole, self.powers).tolist())]

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        return [tick_text(value, self.powers) for value in values]


class LivePlot(QWidget):
    """Shows a `ChartData`. Its items are reused from frame to frame."""

    enlargement = 1.0  # of the axes' numbers

    def __init__(self, name: str) -> None:
        super().__init__(accessibleName=name)
        self._axes = {side: CompactAxisItem(side) for side in ("left", "bottom")}
        self.view = pyqtgraph.PlotWidget(axisItems=self._axes, enableMenu=False)
        self.view.setMouseEnabled(False, False)
        self.view.hideButtons()
        self.view.disableAutoRange()
        self.view.showGrid(y=True, alpha=0.16)
        self.view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.view.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.words = note()
        self.words.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.words.hide()
        self.setLayout(row(self.view, self.words))
        self.setMinimumHeight(50)
        self.lines: list[Any] = []
        self._fills: list[QGraphicsPathItem] = []
        self._dots = pyqtgraph.ScatterPlotItem(size=8, pen=None)
        self._dots.setZValue(1)
        self.view.addItem(self._dots)
        self._theme: Theme | None = None

    def say(self, words: str) -> None:
        """Show a message in place of the plot. An empty message brings the plot back."""
        self.words.setText(words)
        self.words.setVisible(bool(words))
        self.view.setVisible(not words)

    def show_chart(self, chart: ChartData, theme: Theme) -> None:
        if theme is not self._theme:
            self._apply_theme(theme)
        levels = [
            ChartLine(np.array(chart.x_range), np.full(2, y), 0, width=1, dashed=True) for y in chart.levels.values()
        ]
        colours = [*(line.colour(theme) for line in chart.lines), theme.ink, *[theme.muted] * len(levels)]
        lines, (low, high) = [*chart.lines, *levels], chart.y_range
        self._dots.clear()
        for index, (line, colour) in enumerate(zip(lines, colours, strict=False)):
            self._draw_line(index, line, colour, (low - _REACH * (high - low), high + _REACH * (high - low)))
        for index, item in enumerate(self.lines):
            item.setVisible(index < len(lines))
        left, bottom = self._axes["left"], self._axes["bottom"]
        if (left.powers, bottom.powers, bottom.whole) != (wanted := (chart.log_y, chart.log_x, chart.whole_x)):
            left.powers, bottom.powers, bottom.whole = wanted
            left.picture = bottom.picture = None
        self.view.setRange(xRange=chart.x_range, yRange=chart.y_range, padding=0)
        self.view.getViewBox().prepareForPaint()  # otherwise the first paint would cause a second one

    def _apply_theme(self, theme: Theme) -> None:
        self._theme, unit = theme, theme.scale * self.enlargement
        self.view.setBackground(theme.panel)
        for axis in self._axes.values():
            axis.text_scale = unit
            axis.setPen(theme.panel)
            axis.setTickPen(theme.muted if axis.orientation == "left" else theme.panel)  # the left's are the grid
            axis.setTextPen(theme.muted)
            axis.setStyle(tickFont=theme.font(11 * self.enlargement), tickLength=0)
        self.view.getPlotItem().layout.setContentsMargins(0, 6 * unit, 16 * unit, 0)
        self._axes["left"].setWidth(44 * unit)
        self._axes["bottom"].setHeight(19 * unit)

    def _draw_line(self, index: int, line: ChartLine, colour: QColor, reach: tuple[float, float]) -> None:
        if index == len(self.lines):
            self.lines.append(pyqtgraph.PlotCurveItem())
            self.view.addItem(self.lines[-1])
            self._fills.append(QGraphicsPathItem(self.lines[-1]))
            self._fills[-1].setPen(QPen(Qt.PenStyle.NoPen))
        style = Qt.PenStyle.DashLine if line.dashed else Qt.PenStyle.SolidLine
        pen = pyqtgraph.mkPen(colour, width=line.width * self._axes["left"].text_scale / self.enlargement, style=style)
        pen.setCapStyle(Qt.PenCapStyle.SquareCap)
        # Stroking a jagged path is several times slower than drawing its segments.
        self.lines[index].setSegmentedLineMode("off" if line.dashed else "on")
        self.lines[index].setData(line.x, line.y.clip(*reach), pen=pen, connect="finite", antialias=True)
        band = QPainterPath()
        for x, y in line.band_outlines():
            band.addPath(pyqtgraph.arrayToQPath(x, y.clip(*reach)))
        self._fills[index].setPath(band)
        self._fills[index].setBrush(faded(colour, 0.2))
        if line.dotted:
            drawn = np.isfinite(line.x + line.y)
            self._dots.addPoints(line.x[drawn], line.y[drawn].clip(*reach), brush=colour)
