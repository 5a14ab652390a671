"""The last update: a sentence, the rule, the rule with its numbers, and the exact answer to hold them against."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout

from rlsim.core.explanation import Equation, Explanation, number
from rlsim.drawing.board import Board
from rlsim.gui.canvases.describing import may_show_exact, secrets_at
from rlsim.gui.models.session import Session
from rlsim.gui.panels.panel import BoardPanel
from rlsim.gui.widgets.formulas import Formulas, Line
from rlsim.gui.widgets.parts import column, label, note, row, scrolling
from rlsim.gui.widgets.table import ListingView
from rlsim.runs.view import Secret

_MAIN_SIZE, _WORKING_SIZE = 21, 16
_MOST_WORKING = 12
_FORMULA_ROOM = 370


def explanation_of(session: Session) -> Explanation | None:
    """That of the highlighted racer, where there are several."""
    snapshot = session.board.snapshot
    if snapshot is None:
        return None
    explanations: tuple[Explanation | None, ...] = getattr(snapshot.extra, "explanations", (snapshot.explanation,))
    return explanations[min(session.racer, len(explanations) - 1)]


class ExplanationPanel(BoardPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.sentence = label("", "sentence", wrap=True)
        self.formulas = Formulas()
        self.footnote = note()
        self.listing = ListingView("The numbers behind this update")
        self._sides = row(column(self.formulas, self.footnote, None, spacing=4), self.listing, spacing=12)
        self._sides.setStretch(0, 1)
        inside = column(self.sentence, self._sides, spacing=4)
        inside.setStretch(1, 1)
        self.setLayout(row(scrolling(inside)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_listing()

    def refresh(self) -> None:
        session, board = self.session, self.session.board
        explanation = explanation_of(session)
        open_book = explanation is not None and _may_show_numbers(board, explanation)
        lines: list[Line] = []
        if explanation is None:
            self.sentence.setText(session.choices[session.racer].algorithm.summary)
            self.footnote.setText(_invitation(board))
        else:
            self.sentence.setText(explanation.sentence if open_book else "The numbers of this update are hidden.")
            self.footnote.setText(self._footnote(explanation) if open_book else "")
            lines = self._lines(explanation, open_book and not self.blurred)
        self.formulas.show_lines(lines, session.theme)
        listing = explanation.listing if explanation and open_book and not self.blurred else None
        self.listing.setVisible(listing is not None)
        if listing:
            self.listing.show_listing(listing)
            self._place_listing()

    def _place_listing(self) -> None:
        """Beside the formulas if that leaves them readable, and otherwise under them."""
        content, room = self.listing.content_size(), self.width() - _FORMULA_ROOM * self.session.theme.scale
        beside = room >= min(content.width(), self.width() * 0.45)
        self._sides.setDirection(QBoxLayout.Direction.LeftToRight if beside else QBoxLayout.Direction.TopToBottom)
        self.listing.setMinimumSize(
            round(min(content.width(), room)) if beside else 0, 0 if beside else min(content.height(), self.height())
        )

    def _lines(self, explanation: Explanation, with_numbers: bool) -> list[Line]:
        colours, equation = self.session.theme.role_colours, explanation.equation
        lines = [Line(equation.symbols(colours), _MAIN_SIZE)] if equation else []
        if equation and with_numbers:
            lines.append(Line(equation.numbers(colours, hide_result=self.session.board.predicting), _MAIN_SIZE))
        if with_numbers:
            lines += [self._worked(each) for each in explanation.working[:_MOST_WORKING]]
        return lines

    def _worked(self, equation: Equation) -> Line:
        """Its symbol, its arithmetic and its result."""
        colours = self.session.theme.role_colours
        result, _, arithmetic = equation.numbers(colours).partition(" = ")
        held = self.session.board.predicting and equation.result.value == self._result()
        return Line(f"{equation.result.symbol} = {arithmetic} = {'?' if held else result}", _WORKING_SIZE)

    def _result(self) -> float | None:
        explanation = explanation_of(self.session)
        return explanation.equation.result.value if explanation and explanation.equation else None

    def _footnote(self, explanation: Explanation) -> str:
        board, equation = self.session.board, explanation.equation
        if board.predicting:
            return "What is the result? Step shows it."
        if self.blurred:  # plain text costs nothing to draw
            return f"{number(equation.result.value)} = {equation.arithmetic()}" if equation else ""
        left_out = len(explanation.working) - _MOST_WORKING
        more = f"{left_out:,} more lines of working are not shown." if left_out > 0 else ""
        return "  ".join(filter(None, [more, _exact_text(board, explanation), explanation.note]))


def _may_show_numbers(board: Board, explanation: Explanation) -> bool:
    """A planner's sums show the model and the best action, where a learner's hold only what it has seen."""
    plans = board.snapshot is not None and board.snapshot.setup.choice.algorithm.unit == "sweeps"
    secrets = secrets_at(board, explanation.updated.state if explanation.updated else None)
    return secrets <= {Secret.EXACT} if plans else Secret.VALUES not in secrets


def _exact_text(board: Board, explanation: Explanation) -> str:
    entry, mdp, snapshot = explanation.updated, board.mdp, board.snapshot
    if not (entry and mdp and snapshot and snapshot.reference and may_show_exact(board, entry.state)):
        return ""
    name, state, soft = snapshot.reference_name, mdp.states[entry.state], snapshot.soft_reference
    if entry.pair is None:
        return f"Exact answer: {name}({state}) = {number(snapshot.reference.values[entry.state])}."
    exact = f"Q{name[1:]}({state}, {mdp.action_name(entry.pair)}) = {number(snapshot.reference.q[entry.pair])}"
    return f"Exact answer: {exact}{f', or {number(soft.q[entry.pair])} for the best ε-soft policy' if soft else ''}."


def _invitation(board: Board) -> str:
    if board.snapshot is None:
        return ""
    drives = board.mdp is not None and board.snapshot.setup.choice.algorithm.unit != "sweeps"
    by_hand = " To drive the agent yourself, open the Experience tab." if drives else ""
    return f"Press Play to watch it, or Step to see one update worked out here.{by_hand}"
