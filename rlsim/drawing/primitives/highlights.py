"""The words of a board's marks, each on a badge in the nearest place where it covers no other text."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from rlsim.core.explanation import TableEntry
from rlsim.drawing.board import Board
from rlsim.drawing.primitives.shapes import inset, stroke_with
from rlsim.drawing.primitives.text import badge_box, draw_badge, record_text_boxes
from rlsim.drawing.theme import Theme

# Where an entry is drawn, if it is.
EntryLocator = Callable[[TableEntry], QRectF | None]

_MAX_CALLOUTS = 60
_MAX_LED = 2  # more lines than this would be a tangle, so then a badge stays by its ring or is left out
_STEP = 2  # pixels between the places that are tried


@contextmanager
def with_callouts(
    qpainter: QPainter,
    area: QRectF,
    board: Board,
    place: EntryLocator,
    size: float,
    theme: Theme,
    spared: Iterable[QRectF] = (),
) -> Iterator[None]:
    """Adds the badges to what is drawn within. They keep off its text, and off the `spared` boxes."""
    marks = [(mark, box) for mark in board.marks if mark.text and (box := place(mark.entry))][:_MAX_CALLOUTS]
    if not marks:
        yield
        return
    with record_text_boxes() as taken:
        yield
    taken += spared
    for mark, box in marks:
        pill = badge_box(QPointF(box.center().x(), box.top()), mark.text, size)
        room = area if len(marks) <= _MAX_LED else area.intersected(inset(pill.united(box), -size))
        if free := _nearest_free(pill, room, taken):
            if not inset(box, -size / 2).intersects(free):
                _lead(qpainter, box, free, theme.tone(mark.tone), theme)
            taken.append(draw_badge(qpainter, free.center(), mark.text, theme.tone(mark.tone), size, theme.panel))


def _nearest_free(pill: QRectF, room: QRectF, taken: list[QRectF]) -> QRectF | None:
    lefts = np.arange(room.left(), room.right() - pill.width(), _STEP)[:, None]
    tops = np.arange(room.top(), room.bottom() - pill.height(), _STEP)[:, None]
    left, top, right, bottom = np.reshape([box.getCoords() for box in taken if box.intersects(room)], (-1, 4)).T
    # A place is blocked by a box that it meets both across and down, so a matrix product counts those boxes.
    across = (lefts < right) & (lefts + pill.width() > left)
    down = (tops < bottom) & (tops + pill.height() > top)
    free = across.astype(float) @ down.T == 0
    if not free.any():
        return None
    distances = np.where(free, np.hypot(lefts - pill.left(), tops.T - pill.top()), np.inf)
    column, row = np.unravel_index(distances.argmin(), distances.shape)
    return QRectF(QPointF(lefts[column, 0], tops[row, 0]), pill.size())


def _lead(qpainter: QPainter, box: QRectF, pill: QRectF, colour: QColor, theme: Theme) -> None:
    """A line from the badge to its box. From the corner of a cell it runs between the other cells' words."""
    start = _nearest_in(box, pill.center())
    if box.left() < start.x() < box.right() and box.width() < pill.width():
        start.setX(box.left() if start.x() < box.center().x() else box.right())
    stroke_with(qpainter, colour, 1.5 * theme.scale)
    qpainter.drawLine(start, _nearest_in(inset(pill, pill.height() / 3), start))


def _nearest_in(box: QRectF, point: QPointF) -> QPointF:
    return QPointF(min(max(point.x(), box.left()), box.right()), min(max(point.y(), box.top()), box.bottom()))
