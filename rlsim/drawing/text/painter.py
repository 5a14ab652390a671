"""A text world in one of its forms: sampled responses, the tree of next words, or reward against KL."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from rlsim.core.explanation import TableEntry
from rlsim.drawing.board import Board
from rlsim.drawing.painter import BoardPainter
from rlsim.drawing.primitives.shapes import inset
from rlsim.drawing.text.context import TextContext
from rlsim.drawing.text.frontier import FrontierPlot
from rlsim.drawing.text.pre_training import draw_pre_training
from rlsim.drawing.text.rewards import draw_rewards
from rlsim.drawing.text.samples import draw_card, draw_samples
from rlsim.drawing.text.tree import TreeLayout, draw_tree
from rlsim.drawing.theme import LIGHT, Theme
from rlsim.runs.rlhf.paths import UsualMethods
from rlsim.runs.view_state import BoardLayer

TREE, FRONTIER, METHODS = "tree", "frontier", "methods"
_TABS = "responses", TREE, FRONTIER, METHODS
_MARGIN = 6


def methods_of(board: Board) -> UsualMethods:
    return UsualMethods.like(board.subject, board.snapshot.setup if board.snapshot else None)


def frontier_plot(rect: QRectF, board: Board, theme: Theme) -> FrontierPlot:
    """The form with every method runs them, unless that has been done already."""
    paths = methods_of(board).paths() if board.view.form == METHODS else None
    return FrontierPlot(inset(rect, _MARGIN), TextContext(board, theme), paths)


class TextPainter(BoardPainter):
    layers = BoardLayer.VALUES, BoardLayer.VISITS, BoardLayer.EXACT, BoardLayer.ERROR
    forms = *_TABS, "corpus", "rewards"

    def forms_for(self, board: Board) -> tuple[str, ...]:
        """The stages of human feedback have pages of their own, and so need no tab here."""
        return _TABS if board.view.form in ("", *_TABS) else self.forms

    def aspect(self, board: Board) -> float:
        return 1.9

    def aspects(self, board: Board) -> tuple[float, ...]:
        """Responses are long lines, which gain by more width."""
        return self.aspect(board), 2.7

    def entry_at(self, point: QPointF, rect: QRectF, board: Board, theme: Theme = LIGHT) -> TableEntry | None:
        is_tree = board.mdp is not None and board.view.form == TREE
        return TreeLayout(inset(rect, _MARGIN), TextContext(board, theme)).entry_at(point) if is_tree else None

    def _draw(self, qpainter: QPainter, rect: QRectF, board: Board, theme: Theme) -> None:
        qpainter.setClipRect(rect, Qt.ClipOperation.IntersectClip)
        if board.mdp is None:
            problems = [fault.message[:1].upper() + fault.message[1:] for fault in board.subject.faults()]
            qpainter.setFont(theme.font(15))
            qpainter.setPen(theme.muted)
            flags = Qt.AlignmentFlag.AlignCenter.value | Qt.TextFlag.TextWordWrap.value
            qpainter.drawText(inset(rect, rect.width() / 10), flags, "\n\n".join(problems[:3]))
        elif board.view.form in (FRONTIER, METHODS):
            frontier_plot(rect, board, theme).draw(qpainter)
        else:
            others = {TREE: draw_tree, "corpus": draw_pre_training, "rewards": draw_rewards, "card": draw_card}
            others.get(board.view.form, draw_samples)(qpainter, inset(rect, _MARGIN), TextContext(board, theme))
