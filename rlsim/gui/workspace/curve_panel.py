"""One live curve, which can be any of those that the run keeps."""

from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from rlsim.drawing.board import Board
from rlsim.drawing.charts.data import ChartData, curve_chart
from rlsim.gui.canvases.visibility import may_show_learned, may_show_value
from rlsim.gui.session.session import Session
from rlsim.gui.widgets.buttons import combo_box
from rlsim.gui.widgets.labels import legend_key, nowrap_html
from rlsim.gui.widgets.layouts import card, column
from rlsim.gui.widgets.splitter import GAP
from rlsim.gui.workspace.throttled_panel import ThrottledPanel
from rlsim.runs.snapshot import LearningCurve, Snapshot
from rlsim.runs.view_state import HIDING_EXACT, Hideable

if TYPE_CHECKING:
    from rlsim.gui.widgets.plot import LivePlot

_LEAST_HEIGHT = 128  # of a curve with its title and legend
_OF_VALUES = "watched", "residual", "policy-value"
_OF_BEST_ACTIONS = "optimal-action", "regret"
_PLACEHOLDERS = {
    None: "No curve yet.",
    "return": "Play draws the reward that each episode earns.",
    "discounted-return": "Play draws each episode's rewards, with the later ones discounted.",
    "rms-error": "Play draws how far the learned values still are from the exact ones.",
    "residual": "Play draws how much each sweep still changes the values.",
}


def visible_curves(board: Board) -> dict[str, LearningCurve]:
    """The snapshot's curves, less whatever would give away something hidden."""
    curves = dict(board.snapshot.curves) if board.snapshot else {}
    telling = {key for key, curve in curves.items() if curve.exact and board.view.hidden & HIDING_EXACT}
    telling.update(() if may_show_learned(board) else _OF_VALUES)
    telling.update(_OF_BEST_ACTIONS if Hideable.ARROWS in board.view.hidden else ())
    shown = {key: curve for key, curve in curves.items() if key not in telling}
    return shown if may_show_value(board) else {key: replace(curve, levels={}) for key, curve in shown.items()}


class CurvePanel(ThrottledPanel):
    """Until the user chooses, it shows the curve of its `rank`; the second one, that of a selected state."""

    throttle_ms = 120

    def __init__(self, session: Session, rank: int) -> None:
        super().__init__(session)
        self.chooser = combo_box("Curve")
        self.chooser.setProperty("role", "quiet")
        self.legend = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True, alignment=Qt.AlignmentFlag.AlignCenter)
        self.legend.setProperty("role", "small")
        self.plot: LivePlot | None = None
        self.curve: LearningCurve | None = None
        self.chart: ChartData | None = None
        self._rank = rank
        self._chosen = ""
        self._titles: list[str] = []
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
        usual = ["watched"] * self._rank + list(curves)[self._rank :]
        key = next((key for key in (self._chosen, *usual) if key in curves), None)
        self.curve = curves[key] if key else None
        if (titles := [curve.title for curve in curves.values()]) != self._titles or not key:
            self._titles = titles
            self.chooser.clear()
            for each, title in zip(curves, titles, strict=True):
                self.chooser.addItem(title, each)
        self.chooser.setCurrentIndex(self.chooser.findData(key))
        self.chooser.setEnabled(key is not None)
        self._draw(self.curve)

    def _is_awaited(self) -> bool:
        if self._snapshot is None or self.curve is None:
            return True
        return self._snapshot.end == self._snapshot.begin or not any(series.x.any() for series in self.curve.series)

    def _draw(self, curve: LearningCurve | None) -> None:
        if curve is None and self.plot is None:
            return
        from rlsim.gui.widgets.plot import LivePlot

        if self.plot is None:
            self.plot = LivePlot("Curve")
            self._column.insertWidget(1, self.plot, stretch=1)
        curve, theme = curve or LearningCurve("", "", ()), self.session.theme
        racers = len(self.session.options.algorithms) if self.session.editor.new_racer else len(theme.series)
        chart = curve_chart(curve, racers)
        self.chart = chart if chart.lines else None
        self.plot.show_chart(chart, theme)
        self.plot.say(
            _PLACEHOLDERS.get(self.chooser.currentData(), "Play draws this curve.") if self._is_awaited() else ""
        )
        keys = [legend_key(line.colour(theme), line.label, line.dashed) for line in chart.lines if line.label]
        across = f"by {curve.x_label}" if curve.x_label and not self._is_awaited() else ""
        said = across, *(f"╌ {level}" for level in chart.levels), *chart.notes
        words = [nowrap_html(text) for text in said]
        self.legend.setText(" &nbsp; ".join([words[0], *keys, *words[1:]]))


class CurveColumn(QWidget):
    """Two curves, one above the other. The first has all the room where there is no other, or too little for both."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.panels = [CurvePanel(session, rank) for rank in range(2)]
        self._cards = [card(column(panel), margin=8) for panel in self.panels]
        layout = column(*self._cards, spacing=GAP)
        self.setLayout(layout)
        self.setMinimumHeight(_LEAST_HEIGHT)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        for each in self._cards:
            layout.setStretchFactor(each, 1)
        session.boardChanged.connect(self._offer_second)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._offer_second()

    def _offer_second(self) -> None:
        board, roomy = self._session.board, self.height() >= 2 * _LEAST_HEIGHT * self._session.theme.scale + GAP
        if board.snapshot:
            self._cards[1].setVisible(roomy and len(visible_curves(board)) > 1)
