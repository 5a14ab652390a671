"""The likeliest responses of a text world's policy."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from rlsim.drawing.board import Board
from rlsim.drawing.painter import BoardPainter
from rlsim.drawing.primitives.text import LEFT, draw_text
from rlsim.drawing.theme import Theme
from rlsim.drawing.visibility import visible_data


class TextPainter(BoardPainter):
    def _draw(self, qpainter: QPainter, rect: QRectF, board: Board, theme: Theme) -> None:
        if board.mdp and (responses := board.mdp.responses):
            likeliest = (-responses.probabilities(visible_data(board).arrows)).argsort()[: int(rect.height() // 30)]
            for place, response in enumerate(likeliest):
                text = f"{responses.prompts[responses.prompt[response]]} {responses.text(response)}"
                line = QRectF(rect.left(), rect.top() + 30 * place, rect.width(), 30)
                draw_text(qpainter, line, text, theme.ink, 16, align=LEFT)
