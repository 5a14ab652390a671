"""The painter of a board that shows a planner's queue or tree."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from rlsim.drawing.board import Board
from rlsim.drawing.painter import BoardPainter
from rlsim.drawing.primitives.shapes import inset
from rlsim.drawing.search.queue import draw_queue
from rlsim.drawing.search.tree import TreePicture
from rlsim.drawing.theme import Theme
from rlsim.runs.search.snapshots import QueueSnapshot, TreeSnapshot


class SearchPainter(BoardPainter):
    def _draw(self, qpainter: QPainter, rect: QRectF, board: Board, theme: Theme) -> None:
        # Its text grows with the picture, so that it can be read from the back of a hall.
        theme = theme.scaled(min(max(min(rect.width() / 420, rect.height() / 340), 0.85), 1.8))
        match board.snapshot and board.snapshot.extra:
            case QueueSnapshot() as queue:
                draw_queue(qpainter, inset(rect, 4), board, queue, theme)
            case TreeSnapshot() as tree:
                TreePicture(inset(rect, 4), board, tree, theme).draw(qpainter)
