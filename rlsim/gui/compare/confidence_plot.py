"""The plot of a comparison. Import this module late: pyqtgraph is slow to load."""

import html
import math

import numpy as np
import pyqtgraph
from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainterPath, QPen
from PySide6.QtWidgets import QFrame, QGraphicsPathItem, QLabel

from rlsim.core.arrays import Floats
from rlsim.core.explanation import format_number
from rlsim.drawing.charts.data import to_axis_scale
from rlsim.drawing.primitives.axis_ticks import tick_positions, tick_text
from rlsim.drawing.theme import Theme, faded, mixed
from rlsim.gui.widgets.labels import legend_key, with_role
from rlsim.gui.widgets.plot import LivePlot
from rlsim.runs.compare.plot_data import ComparisonPlot, Range
from rlsim.runs.compare.spec import ConfidenceBand

_MAX_DOTTED = 50  # a study with at most this many points marks each with a dot
_LOG_TICKS = 6
_STEADY = 0.8  # an axis keeps its range while the data fits and fills this fraction of it
_REACH = 3  # lines are clipped this many ranges past the edge, since Qt draws distant ones slowly or not at all
_STRIDES = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Home: -(2**30), Qt.Key.Key_End: 2**30}


def band_colours(shown: ComparisonPlot, theme: Theme) -> list[QColor]:
    """Each band has the colour of its row in the list of algorithms."""
    texts, bands = shown.compared.comparison.algorithms, shown.compared.bands
    rows = range(len(texts)) if len(bands) == len(texts) else [texts.index(band.label) for band in bands]
    return [theme.series_colour(row) for row in rows]


class ConfidenceBandPlot(LivePlot):
    """Means in their 95% bands. The pointer, or the left and right keys, read the values at one count."""

    def __init__(self) -> None:
        super().__init__("Comparison")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for axis in self._axes.values():
            axis.tick_room = {"bottom": 70, "left": 36}
        self.readout = with_role(QLabel(self, textFormat=Qt.TextFormat.RichText, margin=8), "card")
        self.y_range: Range = (0, 0)  # as drawn, so in logarithms on a log axis
        self._rule = QFrame(self)  # the vertical line at the point being read
        for overlay in self._rule, self.readout:
            overlay.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
            overlay.hide()
        self.readout.raise_()
        self._fills: list[QGraphicsPathItem] = []
        self._dots = pyqtgraph.ScatterPlotItem(size=8, pen=None)
        self.view.addItem(self._dots)
        self.shown: ComparisonPlot | None = None
        self._marked: dict[str, object] = {}
        self._colours: list[QColor] = []
        self._point: int | None = None
        self._xs: Floats = np.zeros(0)  # the points of the longest band
        self.view.viewport().installEventFilter(self)

    def draw(self, shown: ComparisonPlot, theme: Theme, outdated: bool, steady: bool) -> None:
        """With `steady`, the y axis ignores small changes of range, as it should while results are still arriving."""
        wanted = _scaled_range(shown.y_range, shown.log_y)
        self.y_range = self.y_range if steady and _fills_well(wanted, self.y_range) else wanted
        self.shown, self._colours = shown, band_colours(shown, theme)
        x_range, result = _scaled_range(shown.x_range, shown.log_x), shown.compared
        self._xs = max((band.x for band in result.bands), key=len)
        self.begin(theme)
        self._mark_axes(shown, x_range)
        self._dots.clear()
        for index, (band, colour) in enumerate(zip(result.bands, self._colours, strict=True)):
            self._draw_band(index, band, mixed(colour, theme.panel, 0.7) if outdated else colour, shown)
        for fill in self._fills[len(result.bands) :]:
            fill.setPath(QPainterPath())
        if result.optimum is not None:
            self.line(np.array(x_range), self._y(np.full(2, result.optimum), shown), theme.ink, 1.5, dashed=True)
        beyond = x_range[1] + (x_range[1] - x_range[0]) * 0.02  # or the last tick would lose its number
        self.end((x_range[0], beyond), self.y_range, whole_x=not result.comparison.study)
        self.read(self._point)

    def read(self, point: int | None) -> None:
        """Show the values at one point. None hides the readout."""
        shown, self._point = self.shown, None
        if shown and point is not None:
            self._point = point = min(max(point, 0), len(self._xs) - 1)
            self.readout.setText(_readout(shown, self._colours, point))
            means = np.array([band.mean[point] for band in shown.compared.bands if point < len(band.x)])
            height = np.nan_to_num(self._y(means, shown), nan=self.y_range[0]).clip(*self.y_range).mean()
            self._place(float(np.nan_to_num(to_axis_scale(self._xs, shown.log_x)[point])), float(height))
        for widget in self._rule, self.readout:
            widget.setVisible(self._point is not None)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent) and self.shown:
            x = self.view.getViewBox().mapSceneToView(event.position()).x()
            distances = np.abs(to_axis_scale(self._xs, self.shown.log_x) - x)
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

    def begin(self, theme: Theme) -> None:
        is_new = theme is not self._theme
        super().begin(theme)
        if is_new:
            self._rule.setStyleSheet(f"background: {theme.muted.name()}")
            for axis in self._axes.values():
                axis.setStyle(tickFont=theme.font(13))
            self._axes["left"].setWidth(56 * theme.scale)
            self._axes["bottom"].setHeight(22 * theme.scale)
            self.view.getPlotItem().layout.setContentsMargins(0, 8, 24 * theme.scale, 0)

    def _mark_axes(self, shown: ComparisonPlot, x_range: Range) -> None:
        """Set the ticks only when they change, since laying out an axis costs as much as drawing all the curves."""
        for side, log, span in ("bottom", shown.log_x, x_range), ("left", shown.log_y, self.y_range):
            if (ticks := [_log_ticks(*span)] if log else None) != self._marked.get(side):
                self._marked[side] = ticks
                self._axes[side].setTicks(ticks)

    def _draw_band(self, index: int, band: ConfidenceBand, colour: QColor, shown: ComparisonPlot) -> None:
        if index == len(self._fills):
            self._fills.append(QGraphicsPathItem())
            self._fills[-1].setPen(QPen(Qt.PenStyle.NoPen))
            self._fills[-1].setZValue(-1)
            self.view.addItem(self._fills[-1])
        x, mean = to_axis_scale(band.x, shown.log_x), self._y(band.mean, shown)
        # On a log axis, a band that reaches 0 runs off the foot of the plot.
        low = np.fmin(np.nan_to_num(self._y(band.low, shown), nan=self.y_range[0]), mean)
        high = self._y(band.high, shown)
        drawn = np.isfinite(x + mean + high)
        path = QPainterPath()
        for part in np.split(np.arange(len(x)), np.flatnonzero(np.diff(drawn)) + 1):
            if drawn[part[0]]:
                back = part[::-1]
                path.addPath(pyqtgraph.arrayToQPath(np.r_[x[part], x[back]], np.r_[low[part], high[back]]))
        self._fills[index].setPath(path)
        self._fills[index].setBrush(faded(colour, 0.2))
        self.line(x, mean, colour, 2)
        if len(x) == 1 or (shown.compared.comparison.study and len(x) <= _MAX_DOTTED):
            self._dots.addPoints(x[drawn], mean[drawn], brush=colour)

    def _y(self, values: Floats, shown: ComparisonPlot) -> Floats:
        low, high = self.y_range
        reach = _REACH * (high - low)
        return np.asarray(to_axis_scale(values, shown.log_y).clip(low - reach, high + reach))


def _scaled_range(span: Range, log: bool) -> Range:
    return (math.log10(span[0]), math.log10(span[1])) if log else span


def _fills_well(wanted: Range, shown: Range) -> bool:
    slack = (wanted[1] - wanted[0]) * 0.03  # less than the margin round the curves
    inside = shown[0] - slack <= wanted[0] and wanted[1] <= shown[1] + slack
    return inside and wanted[1] - wanted[0] >= _STEADY * (shown[1] - shown[0])


def _log_ticks(low: float, high: float) -> list[tuple[float, str]]:
    places = tick_positions(low, high, _LOG_TICKS, False, True).tolist()
    return [(place, tick_text(place, log=True)) for place in places]


def _readout(shown: ComparisonPlot, colours: list[QColor], point: int) -> str:
    bands = [(band, colour) for band, colour in zip(shown.compared.bands, colours, strict=True) if point < len(band.x)]
    rows = [
        f"<tr><td>{legend_key(colour, shown.labels[band.label])}&nbsp;&nbsp;</td>"
        f"<td align=right><b>{format_number(float(band.mean[point]))}</b></td>"
        f"<td>&nbsp;{_interval_text(band, point)}</td></tr>"
        for band, colour in bands
    ]
    x = float(bands[0][0].x[point])
    where = format_number(x, 4) if shown.compared.comparison.study else f"{x:,.0f}"
    return f"<b>{html.escape(shown.compared.x_label)} {where}</b><table>{''.join(rows)}</table>"


def _interval_text(band: ConfidenceBand, point: int) -> str:
    mean, left_out = float(band.mean[point]), float(band.left_out[point])
    if not math.isfinite(mean):
        return "(diverged)" if band.diverged else ""
    reach = f"±&nbsp;{format_number(float(band.high[point]) - mean, 2)}"
    return f"{reach} ({left_out:.0%} of runs left out)".replace(" ", "&nbsp;") if left_out else reach
