"""The "This update" tab: a sentence, the update rule, the rule with its numbers, and the exact answer."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout

from rlsim.core.algorithm import Algorithm
from rlsim.core.explanation import Equation, Explanation, Sketch, TextTable, format_number
from rlsim.drawing.bellman_equation import explain_exact_value
from rlsim.drawing.board import Board
from rlsim.drawing.update_text import arithmetic_line, may_show_numbers, update_footnote, working_lines
from rlsim.drawing.visibility import visible_data
from rlsim.gui.session.session import Session
from rlsim.gui.widgets.formula_view import FormulaLine, FormulaView
from rlsim.gui.widgets.labels import label, note
from rlsim.gui.widgets.layouts import row, scroll_area
from rlsim.gui.widgets.listing_view import ListingView
from rlsim.gui.widgets.sketch_view import SketchView
from rlsim.gui.workspace.throttled_panel import ThrottledPanel

_MAIN_SIZE, _WORKING_SIZE = 21, 16
_RULE_ROOM, _FORMULA_ROOM = 190, 280  # the width needed beside a listing by the rule alone, and by all formulas
# The listing's row, column and spans, in a grid whose rows are sentence, formulas, working, footnote and what is left.
_IN_THE_CORNER, _BESIDE, _UNDER = (0, 1, 2, 1), (1, 1, 4, 1), (4, 0, 1, 2)


class ExplanationPanel(ThrottledPanel):
    """Before a run, or for a state selected on an exact layer, the panel explains the exact value instead."""

    began = Signal()  # it now explains another algorithm or another world

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.sentence = label("", "sentence", wrap=True)
        self.formulas, self.working = FormulaView(), FormulaView()
        self.footnote = note()
        self.listing = ListingView("The numbers behind this update")
        self.sketch = SketchView()
        self._grid = QGridLayout()
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(2)
        self._grid.setColumnStretch(0, 1)
        for line, stretch in enumerate((0, 100, 100, 0, 1)):
            self._grid.setRowStretch(line, stretch)
        self._sketch_is_under: bool | None = None
        self._place_sketch()
        self._placed: tuple[int, int, int, int] | None = None
        self._put_listing(_UNDER)
        self.setLayout(row(scroll_area(self._grid)))
        self._can_typeset = False
        self._topic: object = None
        self._ticks = 0
        self.is_followed = True  # the run is moving one update at a time, so the user is reading along
        session.loaded.connect(self._forget_topic)
        session.background(lambda _: self._begin_typesetting()).load_when_idle("ziamath")

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_sketch()
        self._place_listing()

    def refresh(self) -> None:
        board, update = self.session.composer.focus, self.session.explanation
        self._note_progress(board)
        asked = board.selected is not None and not self.session.run.playing
        exact = explain_exact_value(board) if asked or (update is None and self._can_typeset) else None
        if exact and exact.equation:
            lines = [FormulaLine(text, _MAIN_SIZE) for text in (exact.equation.symbols({}), exact.equation.numbers({}))]
            if self.too_fast_to_read:
                self._show(exact.sentence, lines[:1], _plain(exact.equation))
            else:
                self._show(exact.sentence, lines, "" if update else self._invitation(board), exact.listing)
        elif update is None:
            self._show(self._algorithm(board).summary, [], self._invitation(board))
        elif not may_show_numbers(board, update):
            self._show("The numbers of this update are hidden.", self._lines(update, with_numbers=False), "")
        else:
            lines = self._lines(update, with_numbers=not self.too_fast_to_read)
            listing = None if self.too_fast_to_read else update.listing
            sketch = None if board.predicting or self.too_fast_to_read else update.sketch
            self._show(update.sentence, lines, self._footnote(board, update), listing, sketch)

    def _algorithm(self, board: Board) -> Algorithm:
        if board is not self.session.board and board.snapshot:
            return board.snapshot.setup.choice.algorithm
        return self.session.choices[self.session.selected_algorithm].algorithm

    def _invitation(self, board: Board) -> str:
        title = self._algorithm(board).title
        if board.snapshot is None:
            return ""
        if board.sweep and board.sweep.is_outdated:
            return "The world has changed since the last backup. Step works out the next one here."
        if board.mdp and board.exact and not board.snapshot.counts.ticks and visible_data(board).is_exact:
            return f"{title} has not begun. Play or Step starts it from scratch, and shows its own values instead."
        return f"Press Play to watch {title}, or Step to see one update worked out here."

    def _note_progress(self, board: Board) -> None:
        if board.snapshot and (topic := board.snapshot.setup.choice.algorithm) is not self._topic:
            self._topic = topic
            self.began.emit()
        if (ticks := board.snapshot.counts.ticks if board.snapshot else 0) != self._ticks:
            self._ticks, self.is_followed = ticks, ticks == 0 or abs(ticks - self._ticks) == 1

    def _forget_topic(self) -> None:
        self._topic = None

    def _begin_typesetting(self) -> None:
        self._can_typeset = True
        self._ask()

    def _show(
        self,
        sentence: str,
        lines: list[FormulaLine],
        footnote: str,
        listing: TextTable | None = None,
        sketch: Sketch | None = None,
    ) -> None:
        self.sentence.setText(sentence)
        self.sketch.show_sketch(sketch, self.session.theme)
        first = 1 if listing and _is_short(listing) else 2  # the other lines continue under a short listing
        self.formulas.show_lines(lines[:first], self.session.theme)
        self.working.show_lines(lines[first:], self.session.theme)
        self.footnote.setText(footnote)
        self.listing.setVisible(listing is not None)
        if listing:
            self.listing.show_listing(listing)
        self._place_listing()

    def _place_sketch(self) -> None:
        """Beside the formulas in a wide panel, and under them in a tall one, where it would make them small."""
        if (under := self.height() > 0.7 * self.width()) != self._sketch_is_under:
            self._sketch_is_under = under
            self._grid.addWidget(self.sketch, *((5, 0, 1, 2) if under else (0, 2, 5, 1)))
            self._grid.setRowStretch(5, 5 if under else 0)

    def _place_listing(self) -> None:
        """Put the listing beside the formulas if that leaves them readable, and otherwise under them."""
        width, short = self.listing.content_size().width(), _is_short(self.listing.rows.listing)
        room = self.width() - (_RULE_ROOM if short else _FORMULA_ROOM) * self.session.theme.scale
        room = min(room, self.width() - self.formulas.least_width) if short else room
        beside = width <= room and not self.listing.isHidden()
        self._put_listing(_UNDER if not beside else _IN_THE_CORNER if short else _BESIDE)
        height = self.listing.preferred_height() if self.is_followed or short or not beside else 0
        self.listing.setMinimumSize(width if beside else 0, height)

    def _put_listing(self, place: tuple[int, int, int, int]) -> None:
        if place is not self._placed:
            self._placed = place
            self._grid.addWidget(self.sentence, 0, 0, 1, 1 if place is _IN_THE_CORNER else 2)
            self._grid.addWidget(self.formulas, 1, 0, 1, 2 if place is _UNDER else 1)
            self._grid.addWidget(self.working, 2, 0, 1, 1 if place is _BESIDE else 2)
            self._grid.addWidget(self.footnote, 3, 0, 1, 1 if place is _BESIDE else 2)
            self._grid.addWidget(self.listing, *place)

    def _lines(self, explanation: Explanation, with_numbers: bool) -> list[FormulaLine]:
        colours, equation = self.session.theme.role_colours, explanation.equation
        spell = Equation.symbols_for_any_index if self.too_fast_to_read else Equation.symbols
        lines = [FormulaLine(spell(equation, colours), _MAIN_SIZE)] if equation else []
        if not with_numbers:
            return lines
        predicting = self.session.board.predicting
        numbers = [FormulaLine(arithmetic_line(explanation, colours, predicting), _MAIN_SIZE)] if equation else []
        working = working_lines(explanation, colours, predicting)
        return [*lines, *numbers, *(FormulaLine(text, _WORKING_SIZE, shares_row=True) for text in working)]

    def _footnote(self, board: Board, explanation: Explanation) -> str:
        equation = explanation.equation
        if board.predicting:
            return "What is the result? Step shows it."
        if self.too_fast_to_read:
            return _plain(equation) if equation else ""
        return update_footnote(board, explanation)


def _is_short(listing: TextTable) -> bool:
    return len(listing.rows) <= 2


def _plain(equation: Equation) -> str:
    """The equation as plain text, which is much quicker to draw than a typeset line."""
    return f"{format_number(equation.result.value)} = {equation.arithmetic()}"
