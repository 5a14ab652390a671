"""A pyqtgraph plot in the theme's colours. Import this module late: pyqtgraph is slow to load."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyqtgraph
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QSizePolicy, QWidget

from rlsim.core.arrays import Floats
from rlsim.drawing.charts.data import ChartData
from rlsim.drawing.primitives.axis_ticks import tick_positions, tick_text
from rlsim.drawing.theme import Theme, faded
from rlsim.gui.widgets.labels import note
from rlsim.gui.widgets.layouts import row


class CompactAxisItem(pyqtgraph.AxisItem):  # type: ignore[misc]
    """One level of ticks, with numbers short enough for a narrow plot."""

    tick_room: Mapping[str, int] = {"bottom": 56, "left": 24}  # pixels
    text_scale = 1.0
    whole = False  # ticks only at whole numbers
    powers = False  # the values are logarithms

    def tickValues(self, low: float, high: float, size: float) -> Any:
        most = size / (self.tick_room[self.orientation] * self.text_scale)
        return [(1, tick_positions(low, high, most, self.whole, self.powers).tolist())]

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        return [tick_text(value, self.powers) for value in values]


class LivePlot(QWidget):
    """Between `begin` and `end`, draw lines, levels and bars. Their items are reused from frame to frame."""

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
        self._used = 0
        self._theme: Theme | None = None

    def say(self, words: str) -> None:
        """Show a message in place of the plot. An empty message brings the plot back."""
        self.words.setText(words)
        self.words.setVisible(bool(words))
        self.view.setVisible(not words)

    def show_chart(self, chart: ChartData, theme: Theme) -> None:
        self.begin(theme)
        for line in chart.lines:
            self.line(line.x, line.y, line.colour(theme), line.width, line.dashed)
        for index, level in enumerate(chart.levels.values()):
            self.line(np.array(chart.x_range), np.full(2, level), theme.muted if index else theme.ink, dashed=True)
        self.end(chart.x_range, chart.y_range, chart.log_y, chart.whole_x)

    def begin(self, theme: Theme) -> None:
        self._used = 0
        if theme is not self._theme:
            self._theme = theme
            self.view.setBackground(theme.panel)
            for axis in self._axes.values():
                axis.text_scale = theme.scale
                axis.setPen(theme.panel)
                axis.setTickPen(theme.muted)
                axis.setTextPen(theme.muted)
                axis.setStyle(tickFont=theme.font(11), tickLength=0, hideOverlappingLabels=False)
            self.view.getPlotItem().layout.setContentsMargins(0, 6 * theme.scale, 16 * theme.scale, 0)
            self._axes["left"].setWidth(44 * theme.scale)
            self._axes["bottom"].setHeight(19 * theme.scale)

    def line(self, x: Floats, y: Floats, colour: QColor, width: float = 1, dashed: bool = False, **more: Any) -> None:
        """`more` is for pyqtgraph's `PlotCurveItem.setData`."""
        if self._used == len(self.lines):
            self.lines.append(pyqtgraph.PlotCurveItem())
            self.view.addItem(self.lines[-1])
        width *= self._axes["left"].text_scale
        pen = pyqtgraph.mkPen(colour, width=width, style=Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine)
        pen.setCapStyle(Qt.PenCapStyle.SquareCap)
        # Stroking a jagged path is several times slower than drawing its segments.
        self.lines[self._used].setSegmentedLineMode("off" if dashed or more else "on")
        usual = {"stepMode": None, "fillLevel": None, "connect": "finite", "antialias": True}
        self.lines[self._used].setData(x, y, pen=pen, **usual | more)
        self.lines[self._used].show()
        self._used += 1

    def bars(self, edges: Floats, heights: Floats, colour: QColor) -> None:
        self.line(edges, heights, colour, stepMode="center", fillLevel=0, brush=faded(colour, 0.45), connect="all")

    def end(self, x: tuple[float, float], y: tuple[float, float], log: bool = False, whole_x: bool = True) -> None:
        for unused in self.lines[self._used :]:
            unused.hide()
        left, bottom = self._axes["left"], self._axes["bottom"]
        if (left.powers, bottom.whole) != (log, whole_x):
            left.powers, bottom.whole = log, whole_x
            left.picture = bottom.picture = None
        self.view.setRange(xRange=x, yRange=y, padding=0)
        self.view.getViewBox().prepareForPaint()  # otherwise the first paint would cause a second one
