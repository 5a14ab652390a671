"""What every picture of a text world is drawn from, and how a response is written out."""

from collections.abc import Sequence
from functools import cached_property
from typing import cast

import numpy as np
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QColor, QPainter

from rlsim.core.arrays import Floats
from rlsim.drawing.board import Board
from rlsim.drawing.colour_scale import ColourScale
from rlsim.drawing.primitives.shapes import fill_with, pen
from rlsim.drawing.primitives.text import LEFT, LEGIBLE_TEXT, Align, draw_text, elided, text_width
from rlsim.drawing.theme import Theme, mixed
from rlsim.drawing.visibility import visible_data
from rlsim.mdp.responses import responses_of
from rlsim.mdp.table import MDP
from rlsim.runs.rlhf.text_feedback import TextFeedback
from rlsim.runs.view_state import HIDING_EXACT, HIDING_MODEL, BoardLayer, Hideable
from rlsim.worlds.text import TextWorld

_WORD_GAP = 0.5  # as a multiple of the text's size


class TextContext:
    """Of a board that has a table."""

    def __init__(self, board: Board, theme: Theme) -> None:
        self.board, self.theme, self.unit = board, theme, theme.scale
        self.world, self.mdp, self.shown = cast(TextWorld, board.subject), cast(MDP, board.mdp), visible_data(board)
        self.responses, self.reference = responses_of(self.mdp), cast(Floats, self.mdp.reference)
        extra = board.snapshot.extra if board.snapshot else None
        self.feedback = extra if isinstance(extra, TextFeedback) else None
        self.shows_taste = not board.view.hidden & HIDING_MODEL
        self.kl = board.snapshot.setup.kl if board.snapshot else 0.0

    @cached_property
    def policy(self) -> Floats | None:
        """Per pair. Tied best actions share their state's probability. None while it is hidden."""
        hidden, shown, snapshot = self.board.view.hidden, self.shown, self.board.snapshot
        if Hideable.ARROWS in hidden or (shown.is_exact and hidden & HIDING_EXACT):
            return None
        totals = self.mdp.per_state(np.add, shown.arrows)[self.mdp.state_of]
        learned = snapshot.tables if snapshot and shown.has_tables and not shown.is_exact else None
        otherwise = learned.policy if learned else self.reference
        return np.asarray(np.divide(shown.arrows, totals, out=otherwise.astype(float), where=totals > 0))

    @property
    def policy_name(self) -> str:
        snapshot = self.board.snapshot
        beta = f", β = {self.kl:g}" if self.kl else ""
        if self.shown.layer is BoardLayer.POLICY:
            return "My policy"
        if snapshot and snapshot.setup.choice.algorithm.predicts:
            return "The evaluated policy"
        return f"Exact optimum{beta}" if self.shown.is_exact or not snapshot else f"After tuning{beta}"

    def write(
        self,
        qpainter: QPainter,
        rect: QRectF,
        text: str,
        colour: QColor,
        size: float = 13,
        bold: bool = False,
        align: Align = LEFT,
    ) -> None:
        """One line, which shrinks and then ends in an ellipsis. `size` is at text scale 1."""
        text = elided(text, rect.width() / (1.14 if bold else 1.02), LEGIBLE_TEXT)
        draw_text(qpainter, rect, text, colour, size * self.unit, bold, align)

    def fitting_size(self, responses: Sequence[int], width: float, most: float) -> float:
        """The size of text, in pixels, at which all these responses fit with their prompts, if that is legible."""
        widest = max((self._width(each) for each in responses), default=1)
        return max(min(most * self.unit, int(width / widest)), LEGIBLE_TEXT)

    def draw_response(self, qpainter: QPainter, rect: QRectF, response: int, size: float) -> None:
        """Its prompt is faint. Unless the taste is hidden, a word has its score's colour, and a repeat is struck."""
        responses, theme, x = self.responses, self.theme, rect.left()
        has_room = size * self._width(response) <= rect.width() + 1
        words = [responses.prompts[responses.prompt[response]] if has_room else "…", *responses.text(response).split()]
        for place, word in enumerate(words):
            box = QRectF(x, rect.center().y() - 0.72 * size, size * (text_width(word) + _WORD_GAP), 1.44 * size)
            if box.right() > rect.right() + 1:
                draw_text(qpainter, QRectF(x, box.top(), 1.2 * size, box.height()), "…", theme.muted, size)
                return
            is_repeat = self.shows_taste and place > 0 and not responses.is_new[response, place - 1]
            if self.shows_taste and place and not is_repeat and (score := self.world.scores.get(word)):
                fill_with(qpainter, self._tint(score))
                qpainter.drawRoundedRect(box.adjusted(1, 0, -1, 0), 0.3 * size, 0.3 * size)
            draw_text(qpainter, box, word, theme.ink if place else theme.muted, size)
            if is_repeat:
                qpainter.setPen(pen(theme.negative, 0.11 * size))
                y = box.center().y() + 0.08 * size
                qpainter.drawLine(QLineF(box.left() + 0.2 * size, y, box.right() - 0.2 * size, y))
            x = box.right()

    def _width(self, response: int) -> float:
        prompt = self.responses.prompts[self.responses.prompt[response]]
        return sum(text_width(word) + _WORD_GAP for word in (prompt, *self.responses.text(response).split()))

    def _tint(self, score: float) -> QColor:
        share = abs(score) / ColourScale.covering(np.array(list(self.world.scores.values()))).limit
        return mixed(self.theme.panel, self.theme.positive if score > 0 else self.theme.negative, 0.14 + 0.36 * share)


def signed(value: float, decimals: int = 1) -> str:
    rounded = round(value, decimals)
    return (f"{rounded:+.{decimals}f}" if rounded else f"{0:.{decimals}f}").replace("-", "−")


def percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.0095 or share == 0 else f"{share:.1%}" if share >= 0.001 else "<0.1%"


def take_top(rect: QRectF, height: float) -> QRectF:
    """A strip off the top, which `rect` loses."""
    strip = QRectF(rect.left(), rect.top(), rect.width(), height)
    rect.setTop(strip.bottom())
    return strip


def take_bottom(rect: QRectF, height: float) -> QRectF:
    rect.setBottom(rect.bottom() - height)
    return QRectF(rect.left(), rect.bottom(), rect.width(), height)


def take_right(rect: QRectF, width: float) -> QRectF:
    rect.setRight(rect.right() - width)
    return QRectF(rect.right(), rect.top(), width, rect.height())


def side_by_side(rect: QRectF, share: float, gap: float) -> tuple[QRectF, QRectF]:
    """The left part has this share of the width."""
    left = QRectF(rect)
    right = take_right(left, (rect.width() - gap) * (1 - share))
    return left.adjusted(0, 0, -gap, 0), right
