"""A pyqtgraph plot in the theme's colours. Import this module late: pyqtgraph is slow to load."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QSizePolicy, QWidget

from rlsim.core.arrays import Floats
from rlsim.drawing.theme import Theme, faded
from rlsim.gui.widgets.parts import row


class Axis(pyqtgraph.AxisItem):  # type: ignore[misc]
    """One level of ticks, with numbers short enough for a narrow plot."""

    def tickValues(self, low: float, high: float, size: float) -> Any:
        room = size / (56 if self.orientation == "bottom" else 20)
        rough = (high - low) / max(room, 4)
        if not 0 < rough < math.inf:
            return []
        power = 10 ** math.floor(math.log10(rough))
        step = next(each * power for each in (1, 2, 5, 10) if each * power >= rough)
        step = max(step, 1) if self.whole else step
        return [(step, [index * step for index in range(math.ceil(low / step), math.floor(high / step) + 1)])]

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        return [_short(10.0 ** min(value, 308) if self.powers else value) for value in values]

    whole = False  # ticks only at whole numbers
    powers = False  # the values are logarithms


def _short(value: float) -> str:
    for size, suffix in (1e9, "G"), (1e6, "M"), (1e3, "k"):
        if size <= abs(value) < 1000 * size:
            return f"{value / size:.4g}{suffix}".replace("-", "−")
    return f"{value + 0.0:.4g}".replace("e-0", "e-").replace("-", "−")


class Plot(QWidget):
    """Between `begin` and `end`, draw lines, levels and bars. Their items are reused from frame to frame."""

    def __init__(self, name: str) -> None:
        super().__init__(accessibleName=name)
        self._axes = {side: Axis(side) for side in ("left", "bottom")}
        self.view = pyqtgraph.PlotWidget(axisItems=self._axes, enableMenu=False)
        self.view.setMouseEnabled(False, False)
        self.view.hideButtons()
        self.view.disableAutoRange()
        self.view.showGrid(y=True, alpha=0.16)
        self.view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.view.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.view.getPlotItem().layout.setContentsMargins(0, 6, 12, 0)
        self.setLayout(row(self.view))
        self.setMinimumHeight(50)
        self.lines: list[Any] = []
        self._used = 0
        self._theme: Theme | None = None

    def begin(self, theme: Theme) -> None:
        self._used = 0
        if theme is not self._theme:
            self._theme = theme
            self.view.setBackground(theme.panel)
            for axis in self._axes.values():
                axis.setPen(theme.panel)
                axis.setTickPen(theme.muted)
                axis.setTextPen(theme.muted)
                axis.setStyle(tickFont=theme.font(11), tickLength=0, hideOverlappingLabels=False)
            self._axes["left"].setWidth(44 * theme.scale)
            self._axes["bottom"].setHeight(19 * theme.scale)

    def line(self, x: Floats, y: Floats, colour: QColor, width: float = 1, dashed: bool = False, **more: Any) -> None:
        """`more` is for pyqtgraph's `PlotCurveItem.setData`."""
        if self._used == len(self.lines):
            self.lines.append(pyqtgraph.PlotCurveItem())
            self.view.addItem(self.lines[-1])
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
            left.powers, left.whole, bottom.whole = log, log, whole_x
            left.picture = bottom.picture = None
        self.view.setRange(xRange=x, yRange=y, padding=0)
        self.view.getViewBox().prepareForPaint()  # left to the painting, this would cause a second one


def span_of(arrays: Sequence[Floats], margin: float = 0.06) -> tuple[float, float]:
    """A range with all their finite values in it."""
    values = np.concatenate([np.empty(0), *arrays])
    values = values[np.abs(values) < 1e300]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
    room = (high - low) * margin if high - low > 1e-9 * abs(high) else max(abs(high) / 2, 0.5)
    return low - room, high + room
