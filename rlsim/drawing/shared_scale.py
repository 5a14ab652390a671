"""One colour scale for boards that are seen together, so that a colour means the same number on each."""

from collections.abc import Sequence

from rlsim.core.subject import Capability
from rlsim.drawing.board import Board
from rlsim.drawing.painter import painter_for
from rlsim.runs.view_state import BoardLayer


def shared_limits(boards: Sequence[Board]) -> list[float | None]:
    """Each board's `colour_limit`: the widest scale among the boards that show the same quantity."""
    quantities = [_quantity(board) for board in boards]
    widest: dict[str, float] = {}
    for board, quantity in zip(boards, quantities, strict=True):
        if quantity and quantities.count(quantity) > 1 and (limit := painter_for(board.subject).colour_limit(board)):
            widest[quantity] = max(widest.get(quantity, 0), limit)
    return [widest.get(quantity, board.colour_limit) for board, quantity in zip(boards, quantities, strict=True)]


def _quantity(board: Board) -> str:
    """Empty for a board that keeps its own scale."""
    if board.colour_limit or not (board.mdp or board.subject.has(Capability.OBSERVATIONS)):
        return ""
    return board.view.layer if board.view.layer in (BoardLayer.VISITS, BoardLayer.ERROR) else "values"
