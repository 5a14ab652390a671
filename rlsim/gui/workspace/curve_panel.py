"""The learning curves beside the canvas. Each panel can show any curve that the run records."""

from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from rlsim.drawing.charts.data import ChartData, curve_chart
from rlsim.drawing.hiding import visible_curves
from rlsim.gui.session.session import Session
from rlsim.gui.widgets.buttons import combo_box, set_items
from rlsim.gui.widgets.labels import legend_key, nowrap_html
from rlsim.gui.widgets.layouts import card, column
from rlsim.gui.widgets.splitter import GAP
from rlsim.gui.workspace.throttled_panel import ThrottledPanel
from rlsim.runs.snapshot import LearningCurve, Snapshot

if TYPE_CHECKING:
    from rlsim.gui.widgets.plot import LivePlot

_LEAST_HEIGHT = 128  # of a curve with its title and legend
_PLACEHOLDERS = {
    None: "No curve yet.",
    "return": "Play draws the reward that each episode earns.",
    "discounted-return": "Play draws each episode's rewards, with the later ones discounted.",
    "rms-error": "Play draws how far the values still are from the exact ones.",
    "value-error": "Play draws the error of the values, weighted by how often each state is visited.",
    "residual": "Play draws how much each sweep still changes the values.",
}


class CurvePanel(ThrottledPanel):
    """By default it shows curve number `rank`. The second panel prefers the curve of a selected state."""

    throttle_ms = 120

    def __init__(self, session: Session, rank: int) -> None:
        super().__init__(session)
        self.chooser = combo_box("Curve", role="quiet")
        self.legend = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True, alignment=Qt.AlignmentFlag.AlignCenter)
        self.legend.setProperty("role", "small")
        self.plot: LivePlot | None = None
        self.curve: LearningCurve | None = None
        self.chart: ChartData | None = None
        self._rank = rank
        self._chosen = ""
        self._drawn: object = None
        self._snapshot: Snapshot | None = None
        self._column = column(self.chooser, None, self.legend, spacing=0)
        self.setLayout(self._column)
        self.chooser.activated.connect(lambda index: self.choose(self.chooser.itemData(index)))

    def choose(self, key: str) -> None:
        self._chosen, self._drawn = key, None
        self.refresh()

    def refresh(self) -> None:
        board, theme = self.session.board, self.session.theme
        if board.predicting:  # a new point would give the result away
            board = replace(board, snapshot=self._snapshot)
        self._snapshot = board.snapshot
        drawn = board.snapshot, board.view.hidden, theme
        if drawn == self._drawn:
            return
        self._drawn = drawn
        curves = visible_curves(board)
        defaults = ["watched", *list(curves)[1:]] if self._rank else list(curves)
        key = next((key for key in (self._chosen, *defaults) if key in curves), None)
        self.curve = curves[key] if key else None
        set_items(self.chooser, {name: curve.title for name, curve in curves.items()}, key)
        self.chooser.setEnabled(key is not None)
        self._draw(self.curve)

    def _is_empty(self) -> bool:
        if self._snapshot is None or self.curve is None:
            return True
        if self.curve.ranges:  # it does not wait for a run to begin
            return False
        return self._snapshot.end == self._snapshot.begin or not any(series.x.any() for series in self.curve.series)

    def _draw(self, curve: LearningCurve | None) -> None:
        if curve is None and self.plot is None:
            return
        from rlsim.gui.widgets.plot import LivePlot

        if self.plot is None:
            self.plot = LivePlot("Curve")
            self._column.insertWidget(1, self.plot, stretch=1)
        curve, theme = curve or LearningCurve("", "", ()), self.session.theme
        colours = len(self.session.options.algorithms) if self.session.editor.new_racer else len(theme.series)
        chart = curve_chart(curve, colours, self._snapshot)
        self.chart = chart if chart.lines else None
        self.plot.show_chart(chart, theme)
        placeholder = _PLACEHOLDERS.get(self.chooser.currentData(), "Play draws this curve.")
        self.plot.say(placeholder if self._is_empty() else "")
        keys = [legend_key(line.colour(theme), line.label, line.dashed) for line in chart.lines if line.label]
        across = f"by {curve.x_label}" if curve.x_label and not self._is_empty() else ""
        said = across, *(f"╌ {level}" for level in chart.levels), *chart.notes
        words = [nowrap_html(text) for text in said]
        self.legend.setText(" &nbsp; ".join([words[0], *keys, *words[1:]]))


class CurveColumn(QWidget):
    """Two curves, one above the other. The second is hidden if there is no second curve, or no room for it."""

    def __init__(self, session: Session) -> None:
        super().__init__(minimumHeight=_LEAST_HEIGHT)
        self._session = session
        self.panels = [CurvePanel(session, rank) for rank in range(2)]
        self._cards = [card(column(panel), margin=8) for panel in self.panels]
        self.setLayout(column(*self._cards, spacing=GAP, stretch=(1, 1)))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        session.boardChanged.connect(self._offer_second)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._offer_second()

    def _offer_second(self) -> None:
        board, roomy = self._session.board, self.height() >= 2 * _LEAST_HEIGHT * self._session.theme.scale + GAP
        if board.snapshot:
            self._cards[1].setVisible(roomy and len(visible_curves(board)) > 1)
