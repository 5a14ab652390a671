"""The plot of a comparison. Import this module late: pyqtgraph is slow to load."""

import html
import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QFrame, QLabel

from rlsim.core.arrays import Floats
from rlsim.core.explanation import format_number
from rlsim.drawing.charts.data import ChartData, ChartLine, comparison_chart, to_axis_scale
from rlsim.drawing.theme import Theme
from rlsim.gui.widgets.labels import legend_key, with_role
from rlsim.gui.widgets.plot import LivePlot
from rlsim.runs.compare.plot_data import ComparisonPlot, Range
from rlsim.runs.compare.spec import ConfidenceBand

_STEADY = 0.8  # an axis keeps its range while the data fits and fills this fraction of it
_STRIDES = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Home: -(2**30), Qt.Key.Key_End: 2**30}


class ConfidenceBandPlot(LivePlot):
    """Means in their 95% bands. The pointer, or the left and right keys, read the values at one count."""

    enlargement = 1.2

    def __init__(self) -> None:
        super().__init__("Comparison")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.readout = with_role(QLabel(self, textFormat=Qt.TextFormat.RichText, margin=8), "card")
        self.y_range: Range = (0, 0)  # as drawn, so in logarithms on a log axis
        self._rule = with_role(QFrame(self), "rule")  # the vertical line at the point being read
        for overlay in self._rule, self.readout:
            overlay.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
            overlay.hide()
        self.readout.raise_()
        self.shown: ComparisonPlot | None = None
        self._lines: Sequence[ChartLine] = ()
        self._colours: list[QColor] = []
        self._point: int | None = None
        self._xs: Floats = np.zeros(0)  # the points of all the bands, as drawn
        self._counts: Floats = np.zeros(0)  # the same in their own units
        self.view.viewport().installEventFilter(self)

    def draw(self, shown: ComparisonPlot, theme: Theme, outdated: bool) -> ChartData:
        """While results are still arriving, the y axis ignores small changes of range."""
        chart = comparison_chart(shown)
        steady = shown.compared.progress < 1 and _fills_well(chart.y_range, self.y_range)
        self.y_range = self.y_range if steady else chart.y_range
        self.shown, self._lines, self._colours = shown, chart.lines, [line.colour(theme) for line in chart.lines]
        self._counts = np.unique(np.concatenate([band.x for band in shown.compared.bands]))
        self._xs = to_axis_scale(self._counts, chart.log_x)
        lines = [replace(line, paleness=0.7) for line in chart.lines] if outdated else chart.lines
        self.show_chart(replace(chart, lines=lines, y_range=self.y_range), theme)
        self.read(self._point)
        return chart

    def read(self, point: int | None) -> None:
        """Show the values at one point. None hides the readout."""
        shown, self._point = self.shown, None
        if shown and point is not None:
            self._point = point = min(max(point, 0), len(self._xs) - 1)
            self.readout.setText(_readout(shown, self._colours, float(self._counts[point])))
            means = np.concatenate([line.y[line.x == self._xs[point]] for line in self._lines])
            height = np.nan_to_num(means if len(means) else [0], nan=self.y_range[0]).clip(*self.y_range).mean()
            self._place(float(np.nan_to_num(self._xs[point])), float(height))
        for widget in self._rule, self.readout:
            widget.setVisible(self._point is not None)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent) and self.shown:
            x = self.view.getViewBox().mapSceneToView(event.position()).x()
            distances = np.abs(self._xs - x)
            self.read(int(np.nan_to_num(distances, nan=math.inf).argmin()))
        elif event.type() == QEvent.Type.Leave:
            self.read(None)
        return False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (stride := _STRIDES.get(Qt.Key(event.key()))) is None:
            super().keyPressEvent(event)
        else:
            self.read((-1 if self._point is None else self._point) + stride)

    def focusOutEvent(self, event: QEvent) -> None:
        self.read(None)

    def hideEvent(self, event: QEvent) -> None:
        self.read(None)

    def _place(self, x: float, height: float) -> None:
        box = self.view.getViewBox()
        left, area = round(box.mapViewToScene(QPointF(x, 0)).x()), box.sceneBoundingRect().toRect()
        self._rule.setGeometry(left, area.top(), 1, area.height())
        self.readout.adjustSize()
        beside = left + 12 if left < area.center().x() else left - 12 - self.readout.width()
        beside = max(min(beside, self.width() - self.readout.width()), 0)
        # Put the readout at the top or the bottom, whichever is further from the curves.
        is_high = height > sum(self.y_range) / 2
        self.readout.move(beside, area.bottom() - self.readout.height() - 8 if is_high else area.top() + 8)


def _fills_well(wanted: Range, shown: Range) -> bool:
    slack = (wanted[1] - wanted[0]) * 0.03  # less than the margin round the curves
    inside = shown[0] - slack <= wanted[0] and wanted[1] <= shown[1] + slack
    return inside and wanted[1] - wanted[0] >= _STEADY * (shown[1] - shown[0])


def _readout(shown: ComparisonPlot, colours: list[QColor], x: float) -> str:
    rows = [
        f"<tr><td>{legend_key(colour, shown.labels[band.label])}&nbsp;&nbsp;</td>"
        f"<td align=right><b>{format_number(float(band.mean[point]))}</b></td>"
        f"<td>&nbsp;{_interval_text(band, point)}</td></tr>"
        for band, colour in zip(shown.compared.bands, colours, strict=False)
        for point in np.flatnonzero(band.x == x)[:1].tolist()
    ]
    where = format_number(x, 4) if shown.compared.comparison.studies else f"{x:,.0f}"
    return f"<b>{html.escape(shown.compared.x_label)} {where}</b><table>{''.join(rows)}</table>"


def _interval_text(band: ConfidenceBand, point: int) -> str:
    mean, left_out = float(band.mean[point]), float(band.left_out[point])
    if not math.isfinite(mean):
        return "(diverged)" if band.diverged else ""
    reach = f"±&nbsp;{format_number(float(band.high[point]) - mean, 2)}"
    return f"{reach} ({left_out:.0%} of runs left out)".replace(" ", "&nbsp;") if left_out else reach
