"""The Policy tab: whether a policy is optimal, the states where it is not, and what each loses."""

from functools import partial

from PySide6.QtCore import QModelIndex, QTimer
from PySide6.QtWidgets import QComboBox, QWidget

from rlsim.core.explanation import TableEntry, TextTable, format_number
from rlsim.drawing.board import BoardMark, MarkTone
from rlsim.drawing.hiding import may_show_exact
from rlsim.gui.policies.board_policy import POLICIES, PolicyCheck, check_policy, shown_policy_name
from rlsim.gui.session.session import Session
from rlsim.gui.widgets.buttons import button, combo_box
from rlsim.gui.widgets.labels import label, note, set_role
from rlsim.gui.widgets.layouts import column, row, scroll_area
from rlsim.gui.widgets.listing_view import ListingView
from rlsim.mdp.exact.optimality import OptimalityVerdict, PolicyMistake
from rlsim.mdp.table import MDP

_MAX_MISTAKES = 500
_RETRY_MS = 30
_INVITATION = "Choose a policy and ask. To judge one of your own, paint it on the canvas or import it."


def policy_chooser(session: Session) -> QComboBox:
    """A combo box that follows the policy on the canvas whenever that changes."""
    chooser = combo_box("Which policy", fit=True)
    chooser.addItems(list(POLICIES))

    def follow() -> None:
        if (shown := shown_policy_name(session.composer.focus)) != chooser.property("in-sight"):
            chooser.setProperty("in-sight", shown)
            chooser.setCurrentText(shown)

    session.boardChanged.connect(follow)
    follow()
    return chooser


class OptimalityPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.which = policy_chooser(session)
        self.answer, self.reason = label(wrap=True), note(_INVITATION)
        self.mistakes = ListingView("States at fault")
        self.buttons = row(self.which, button("Is it optimal?", slot=self.ask), None)
        self._check: PolicyCheck | None = None
        self._checked_at: object = None  # which board it was, and how far its run had got, when the verdict came
        self._worker = session.background(self._receive)
        self.mistakes.clicked.connect(self._select)
        session.boardChanged.connect(self._expire)
        session.viewChanged.connect(self._show_verdict)
        sides = row(scroll_area(column(self.answer, self.reason, None)), self.mistakes, spacing=14, stretch=(1, 1))
        self.setLayout(column(self.buttons, sides))
        self._show_verdict()

    def ask(self) -> None:
        if self._session.run.playing:
            self._session.run.pause()
        if not self._session.settled:  # wait for the board to stop changing
            QTimer.singleShot(_RETRY_MS, self, self.ask)
            return
        board = self._session.composer.focus
        self._worker.request(partial(check_policy, board, self.which.currentText()))

    def _receive(self, answer: PolicyCheck) -> None:
        if answer.board.subject is self._session.composer.focus.subject:
            self._check = answer
            self._checked_at = self._moment()
            self._show_verdict()

    def _moment(self) -> object:
        composer = self._session.composer
        return composer.highlighted, composer.focus.snapshot and composer.focus.snapshot.counts

    def _expire(self) -> None:
        """A verdict holds only until the world is edited, the run goes on or another board is highlighted."""
        board = self._session.composer.focus
        moved = self._moment() != self._checked_at
        if self._check and (board.subject is not self._check.board.subject or moved):
            self._check = None
            self._show_verdict()

    def _show_verdict(self) -> None:
        shown = self._check if may_show_exact(self._session.composer.focus) else None
        mdp, mistakes = (shown.board.mdp, shown.verdict.mistakes[:_MAX_MISTAKES]) if shown else (None, ())
        hidden = "The verdict is ready. It shows when nothing is hidden (View ▸ Hide)."
        self.answer.setText(_answer(shown) if shown else "")
        self.answer.setVisible(shown is not None)
        set_role(self.answer, "good" if shown and shown.verdict.optimal else "bad")
        self.reason.setText(_reason(shown) if shown else hidden if self._check else _INVITATION)
        rows = tuple(_row(mdp, shown.verdict, mistake) for mistake in mistakes) if shown and mdp else ()
        had_marks = bool(self.mistakes.rows.listing.rows)
        self.mistakes.show_listing(TextTable(("State", "Does", "Best", "Loses"), rows))
        self.mistakes.setVisible(bool(rows))
        if rows or had_marks:
            marks = [
                BoardMark(TableEntry(each.state, each.pair), f"loses {format_number(each.loss, 2)}", MarkTone.BAD)
                for each in mistakes
            ]
            self._session.composer.mark(marks, on_focus=True)

    def _select(self, index: QModelIndex) -> None:
        if self._check:
            self._session.select(self._check.verdict.mistakes[index.row()].state)


def _row(mdp: MDP, verdict: OptimalityVerdict, mistake: PolicyMistake) -> tuple[str, ...]:
    probability = verdict.solution.policy[mistake.pair]
    does = mdp.action_name(mistake.pair) + (f" ({probability:.0%})" if probability < 1 else "")
    return mdp.states[mistake.state], does, ", ".join(map(mdp.action_name, mistake.best)), format_number(mistake.loss)


def _answer(check: PolicyCheck) -> str:
    if check.verdict.optimal:
        return "Yes: it is optimal in every state."
    count = len(check.verdict.mistakes)
    at_fault = f"{count:,} {'state is' if count == 1 else 'states are'} at fault"
    return f"Only from the start: {at_fault} elsewhere." if check.verdict.optimal_from_start else f"No: {at_fault}."


def _reason(check: PolicyCheck) -> str:
    unpainted = f" States with nothing painted ({check.unpainted:,}) act at random." if check.unpainted else ""
    return check.verdict.from_the_start() + unpainted
