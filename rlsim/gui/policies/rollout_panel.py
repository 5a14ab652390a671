"""The Roll-outs tab: a histogram of the returns from many episodes of one policy, beside its exact value."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from rlsim.core.explanation import format_number
from rlsim.core.number_phrases import standard_error
from rlsim.drawing.charts.data import ChartData, histogram_chart
from rlsim.drawing.hiding import may_show_exact
from rlsim.gui.policies.board_policy import RolloutResult, roll_out_policy
from rlsim.gui.policies.optimality_panel import policy_chooser
from rlsim.gui.session.session import Session
from rlsim.gui.widgets.buttons import button, combo_box
from rlsim.gui.widgets.labels import note
from rlsim.gui.widgets.layouts import column, row, set_horizontal

if TYPE_CHECKING:
    from rlsim.gui.widgets.plot import LivePlot

_COUNTS = 10, 100, 1000, 10_000
_INVITATION = "Play a policy many times, from the selected state or the start, and see its returns scatter around V."


class RolloutPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.which, self.count = policy_chooser(session), combo_box("How many episodes", fit=True)
        self.count.addItems([f"{count:,} times" for count in _COUNTS])
        self.count.setCurrentIndex(2)
        self.summary = note(_INVITATION)
        self.plot: LivePlot | None = None
        self.result: RolloutResult | None = None
        self.chart: ChartData | None = None  # the same as the plot, for a figure
        self._rolls = 0  # each press draws other episodes
        self._highlighted = 0  # the board that was rolled out
        self._worker = session.background(self._receive)
        session.boardChanged.connect(self._expire)
        session.viewChanged.connect(self._draw)
        session.themeChanged.connect(self._draw)
        self._sides = row(column(self.summary, None), spacing=10)
        self.setLayout(column(row(self.which, self.count, button("Roll out", slot=self.roll), None), self._sides))

    def resizeEvent(self, event: QResizeEvent) -> None:
        wide = self.width() > 1.5 * self.height()
        set_horizontal(self._sides, wide)
        self._sides.setStretch(0, 2 if wide else 0)

    def roll(self) -> None:
        count, seed = _COUNTS[self.count.currentIndex()], self._session.options.seed ^ self._rolls
        self._rolls += 1
        board, self._highlighted = self._session.composer.focus, self._session.composer.highlighted
        self._worker.request(partial(roll_out_policy, board, self.which.currentText(), count, seed))

    def _receive(self, answer: RolloutResult) -> None:
        if self._is_on_screen(answer):
            self.result = answer
            self._draw()

    def _is_on_screen(self, result: RolloutResult) -> bool:
        composer = self._session.composer
        return result.board.mdp is composer.focus.mdp and self._highlighted == composer.highlighted

    def _expire(self) -> None:
        if self.result is None or self._is_on_screen(self.result):
            return
        self.result = self.chart = None
        self.summary.setText(_INVITATION)
        if self.plot:
            self.plot.hide()

    def _draw(self) -> None:
        if (result := self.result) is None:
            return
        from rlsim.gui.widgets.plot import LivePlot

        if self.plot is None:
            self.plot = LivePlot("Returns of the roll-outs")
            self._sides.addWidget(self.plot, stretch=3)
        with_exact = may_show_exact(self._session.composer.focus, result.board.selected)
        self.summary.setText(_summary(result, with_exact))
        self.chart = histogram_chart(result.returns, result.value if with_exact else None, self.summary.text())
        self.plot.show_chart(self.chart, self._session.theme)
        self.plot.show()


def _summary(result: RolloutResult, with_exact: bool) -> str:
    board, returns = result.board, result.returns
    start = board.selected_name or "the start"
    error = standard_error(returns)
    text = f"{len(returns):,} returns of {result.policy} from {start}: "
    text += f"mean {format_number(returns.mean())}, standard error {format_number(error, 2)}."
    text += f" Exact V (dashed): {format_number(result.value)}." if with_exact else ""
    return text + (f" {result.truncated:,} were cut short." if result.truncated else "")
