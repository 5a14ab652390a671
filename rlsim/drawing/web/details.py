"""What a page says under the board: the update with its arithmetic, the Bellman equation, or the moves so far."""

from PySide6.QtCore import QSizeF

from rlsim.core.explanation import Explanation
from rlsim.drawing.bellman_equation import explain_exact_value, revealed_equation
from rlsim.drawing.board import Board
from rlsim.drawing.experience import moves_listing, return_text
from rlsim.drawing.export.figure import Figure
from rlsim.drawing.hiding import may_show_learned
from rlsim.drawing.sketch import draw_sketch
from rlsim.drawing.theme import LIGHT
from rlsim.drawing.update_text import arithmetic_line, may_show_numbers, update_footnote, working_lines
from rlsim.drawing.web.markup import element, formula, table
from rlsim.runs.continuous.ring import observed_layout

_SKETCH_SIZE = QSizeF(220, 170)


def update_html(board: Board) -> str:
    exact, update = explain_exact_value(board), board.explanation
    if exact and exact.equation and (update is None or board.selected is not None):
        lines = _lines([exact.equation.symbols({}), exact.equation.numbers({})])
        return element("p", exact.sentence) + lines + _listing(exact)
    if update is None:
        return element("p", revealed_equation(board))
    colours, predicting = LIGHT.role_colours, board.predicting
    rule = _lines([update.equation.symbols(colours)] if update.equation else [])
    if not may_show_numbers(board, update):
        return element("p", revealed_equation(board) or "The numbers of this update are hidden.") + rule
    parts = (
        element("p", update.sentence),
        rule,
        _lines([arithmetic_line(update, colours, predicting)]),
        _lines(working_lines(update, colours, predicting), "formula working"),
        element("p", "What is the result?" if predicting else update_footnote(board, update), "note"),
        _listing(update),
    )
    return "".join(parts)


def experience_html(board: Board) -> str:
    """The return is spelt out only where values are not hidden, since it may be what the scene asks for."""
    snapshot = board.snapshot
    if not (snapshot and snapshot.moves and (mdp := board.mdp or observed_layout(snapshot))):
        return ""
    total = return_text(mdp, snapshot.moves) if may_show_learned(board) else ""
    return table(moves_listing(mdp, snapshot.moves)) + element("p", total)


def update_sketch(board: Board) -> Figure | None:
    """The small plot that some updates have."""
    update = board.explanation
    if not (update and (sketch := update.sketch) and may_show_numbers(board, update)) or board.predicting:
        return None
    return Figure(_SKETCH_SIZE, lambda qpainter, rect, theme: draw_sketch(qpainter, rect, sketch, theme))


def _lines(lines: list[str], kind: str = "formula") -> str:
    return "".join(f'<div class="{kind}">{formula(latex)}</div>' for latex in lines if latex)


def _listing(explanation: Explanation) -> str:
    return table(explanation.listing) if explanation.listing else ""
