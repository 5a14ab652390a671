"""Prioritized sweeping's queue: a bar for each waiting pair, under the one that was just updated."""

from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QColor, QPainter

from rlsim.core.explanation import format_number
from rlsim.core.phrases import count_phrase
from rlsim.drawing.board import Board
from rlsim.drawing.primitives.shapes import fill_with, stroke_with
from rlsim.drawing.primitives.text import LEFT, RIGHT, draw_text, elided
from rlsim.drawing.theme import Theme, faded
from rlsim.runs.search.snapshots import QueueEntry, QueueSnapshot
from rlsim.runs.view_state import Hideable

_ROW, _TEXT = 24, 13
_NAME_SHARE, _NUMBER_SHARE = 0.36, 0.2  # of a row's width


def draw_queue(qpainter: QPainter, rect: QRectF, board: Board, queue: QueueSnapshot, theme: Theme) -> None:
    height, size = _ROW * theme.scale, _TEXT * theme.scale
    rows = [
        QRectF(rect.left(), rect.top() + row * height, rect.width(), height)
        for row in range(int(rect.height() / height))
    ]
    if len(rows) < 5:
        return
    # What the last update has queued would give its result away.
    front = [entry for entry in queue.front if not (board.predicting and entry.is_new)][: len(rows) - 4]
    highest = max((entry.priority for entry in (*front, queue.taken) if entry), default=1)

    draw_text(qpainter, rows[0], "Just updated", theme.muted, size, align=LEFT)
    draw_text(qpainter, rows[0], "priority", theme.muted, size, align=RIGHT)
    if queue.taken:
        _draw_entry(qpainter, rows[1], board, queue.taken, highest, theme.updated, theme)
    else:
        draw_text(qpainter, rows[1], "nothing", theme.muted, size, align=LEFT)
    stroke_with(qpainter, theme.border)
    qpainter.drawLine(QLineF(rows[2].topLeft(), rows[2].topRight()).translated(0, 2))
    draw_text(qpainter, rows[2], f"Waiting: {queue.length:,}", theme.muted, size, align=LEFT)
    if any(entry.is_new for entry in front):
        draw_text(qpainter, rows[2], "just queued", theme.accent, size, bold=True, align=RIGHT)
    for row, entry in zip(rows[3:], front, strict=False):
        _draw_entry(qpainter, row, board, entry, highest, theme.accent if entry.is_new else None, theme)
    if not queue.length:
        draw_text(qpainter, rows[3], "A surprising step will join the queue.", theme.muted, size, align=LEFT)
    elif queue.length > len(front):
        draw_text(qpainter, rows[-1], f"and {queue.length - len(front):,} more", theme.muted, size, align=LEFT)
    draw_text(qpainter, rows[-1], f"{count_phrase(queue.updates, 'update')} so far", theme.muted, size, align=RIGHT)


def _draw_entry(
    qpainter: QPainter,
    row: QRectF,
    board: Board,
    entry: QueueEntry,
    highest: float,
    colour: QColor | None,
    theme: Theme,
) -> None:
    assert board.mdp
    size, width, bold = _TEXT * theme.scale, row.width(), colour is not None
    name = f"{board.mdp.states[int(board.mdp.state_of[entry.pair])]}  {board.mdp.action_name(entry.pair)}"
    words = QRectF(row.left(), row.top(), width * _NAME_SHARE - 6, row.height())
    draw_text(qpainter, words, elided(name, words.width(), size * 0.8), colour or theme.ink, size, bold, LEFT)
    if Hideable.VALUES in board.view.hidden or (board.predicting and bold):
        return
    length = width * (1 - _NAME_SHARE - _NUMBER_SHARE) * min(1, entry.priority / highest)
    fill_with(qpainter, colour or faded(theme.muted, 0.45))
    bar = QRectF(row.left() + width * _NAME_SHARE, row.top() + row.height() * 0.2, max(length, 2), row.height() * 0.6)
    qpainter.drawRoundedRect(bar, 2, 2)
    number = row.adjusted(width * (1 - _NUMBER_SHARE) + 4, 0, 0, 0)
    draw_text(qpainter, number, format_number(entry.priority), colour or theme.ink, size, bold, RIGHT)
