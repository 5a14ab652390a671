"""Rings, badges, the agent and the start's pin. A badge takes the nearest place where it covers no text."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Literal

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath

from rlsim.core.explanation import TableEntry
from rlsim.drawing.board import Board
from rlsim.drawing.primitives.shapes import box_at, fill_with, inset, nearest_in, painter_state, pen, stroke_with
from rlsim.drawing.primitives.text import draw_text, record_text_boxes, text_width
from rlsim.drawing.theme import Theme, text_colour_on
from rlsim.drawing.visibility import visible_data

EntryLocator = Callable[[TableEntry], QRectF | None]  # gives the box of an entry, or None if it is not drawn
RingKind = Literal["marked", "selected", "formula", "marks"]

_MAX_CALLOUTS = 60
_MAX_LEADER_LINES = 2  # more lines than this would be a tangle, so then a badge stays by its ring or is left out
_STEP = 2  # pixels between the places that are tried


def ringed_entries(board: Board, theme: Theme, *kinds: RingKind) -> list[tuple[TableEntry, QColor]]:
    """The entries that get a ring of the given kinds, in that order, each with the ring's colour."""
    shown = visible_data(board)
    rings = {
        "marked": [(entry, theme.muted) for entry in shown.marked],
        "selected": [] if board.selected is None else [(TableEntry(board.selected), theme.accent)],
        "formula": [(entry, theme.role(role)) for entry, role in shown.highlights],
        "marks": [(mark.entry, theme.tone(mark.tone)) for mark in board.marks],
    }
    return [ring for kind in kinds for ring in rings[kind]]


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
        room = area if len(marks) <= _MAX_LEADER_LINES else area.intersected(inset(pill.united(box), -size))
        if free := nearest_free(pill, room, taken):
            if not inset(box, -size / 2).intersects(free):
                _draw_leader_line(qpainter, box, free, theme.tone(mark.tone), theme)
            taken.append(draw_badge(qpainter, free.center(), mark.text, theme.tone(mark.tone), size, theme.panel))


def nearest_free(pill: QRectF, room: QRectF, taken: list[QRectF]) -> QRectF | None:
    """The place in `room` nearest to `pill` where a box of its size meets none of those `taken`."""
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


def _draw_leader_line(qpainter: QPainter, box: QRectF, pill: QRectF, colour: QColor, theme: Theme) -> None:
    """A line from the badge to its box. From the corner of a cell it runs between the other cells' words."""
    start = nearest_in(box, pill.center())
    if box.left() < start.x() < box.right() and box.width() < pill.width():
        start.setX(box.left() if start.x() < box.center().x() else box.right())
    stroke_with(qpainter, colour, 1.5 * theme.scale)
    qpainter.drawLine(start, nearest_in(inset(pill, pill.height() / 3), start))


def badge_box(centre: QPointF, text: str, size: float) -> QRectF:
    return box_at(centre, size * max(text_width(text, True) + 0.9, 1.5), size * 1.5)


def draw_badge(
    qpainter: QPainter, centre: QPointF, text: str, colour: QColor, size: float, rim: QColor | None = None
) -> QRectF:
    """A few words on a pill of `colour`. Returns the pill."""
    pill = badge_box(centre, text, size)
    fill_with(qpainter, colour, pen(rim, 1.2) if rim else Qt.PenStyle.NoPen)
    qpainter.drawRoundedRect(pill, pill.height() / 2, pill.height() / 2)
    draw_text(qpainter, pill, text, text_colour_on(colour), size, bold=True)
    return pill


def draw_ring(qpainter: QPainter, rect: QRectF, colour: QColor, width: float, radius: float) -> None:
    """A rounded outline that lies just inside `rect`."""
    stroke_with(qpainter, colour, width)
    qpainter.drawRoundedRect(inset(rect, width / 2), radius, radius)


def draw_agent(qpainter: QPainter, centre: QPointF, radius: float, theme: Theme) -> None:
    """A small robot's face on a disc."""
    with painter_state(qpainter):
        qpainter.translate(centre)
        qpainter.scale(radius, radius)
        fill_with(qpainter, theme.ink, pen(theme.panel, 0.15))
        qpainter.drawEllipse(QPointF(), 1, 1)
        if radius < 6:
            return
        fill_with(qpainter, theme.panel)
        qpainter.drawRoundedRect(QRectF(-0.52, -0.26, 1.04, 0.74), 0.26, 0.26)
        qpainter.drawRect(QRectF(-0.04, -0.5, 0.08, 0.3))
        qpainter.drawEllipse(QPointF(0, -0.54), 0.11, 0.11)
        fill_with(qpainter, theme.ink)
        for side in (-1, 1):
            qpainter.drawEllipse(QPointF(0.22 * side, 0.1), 0.115, 0.115)


def draw_pin(qpainter: QPainter, centre: QPointF, height: float, colour: QColor) -> None:
    """The map pin that marks a start."""
    pin = QPainterPath(QPointF(0, 0.5))
    pin.arcTo(QRectF(-0.34, -0.5, 0.68, 0.68), -30, 240)
    pin.closeSubpath()
    pin.addEllipse(QPointF(0, -0.16), 0.13, 0.13)
    with painter_state(qpainter):
        qpainter.translate(centre)
        qpainter.scale(height, height)
        qpainter.fillPath(pin, colour)
