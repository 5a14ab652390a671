"""What makes a cell special: ends, starts, rewards, wind and jumps."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPolygonF

from rlsim.drawing.colour_scale import number_formats
from rlsim.drawing.grid.geometry import OFFSETS
from rlsim.drawing.grid.paint_context import SMALLEST_WITH_ARROWS, GridContext
from rlsim.drawing.primitives.markers import badge_box, draw_badge, draw_pin, draw_ring
from rlsim.drawing.primitives.shapes import box_at, draw_arrow, draw_curved_arrow, fill_with, inset, pen, stroke_with
from rlsim.drawing.primitives.text import LEGIBLE_TEXT, draw_first_fitting, draw_text, text_width
from rlsim.drawing.theme import faded
from rlsim.worlds.grid import Tile
from rlsim.worlds.grid.tiles import DIRECTIONS, FLOOR, TO_START, Cell, cell_named
from rlsim.worlds.reward_text import reward_label
from rlsim.worlds.rewards import Reward, reward_mean

_MAX_DECORATED = 700  # beyond this many in view, colour alone tells tiles apart
_MAX_POINTED_OUT = 60  # jumps that get an arrow, and specks that get a dot


def draw_tiles(qpainter: QPainter, context: GridContext) -> None:
    if context.size < SMALLEST_WITH_ARROWS:
        _draw_landmarks(qpainter, context)
        return
    special = context.clear & context.layout.each(lambda tile: not tile.wall and tile != FLOOR, context.places)
    if np.count_nonzero(special) > _MAX_DECORATED:
        return
    for index, cell, box in context.cells(special):
        tile = context.layout.tile(cell)
        if tile.terminal:
            _draw_terminal(qpainter, context, tile, index, box)
        elif tile.jumps_on_entry:
            _draw_jump_tile(qpainter, context, tile, box, context.ink(index))
        else:
            _draw_corners(qpainter, context, tile, box, context.ink(index))


def _draw_landmarks(qpainter: QPainter, context: GridContext) -> None:
    """A lone goal or start would be lost among a million cells."""
    places = context.layout.landmarks
    if len(places) > _MAX_POINTED_OUT:
        return
    places = places[context.clear_at(places)]
    for place, fill in zip(places.tolist(), context.fills_at(places).tolist(), strict=True):
        cell = context.layout.cell(place)
        qpainter.setPen(pen(context.theme.ink, 1.5))
        qpainter.setBrush(context.theme.panel if context.layout.tile(cell).start else QColor.fromRgba(fill))
        qpainter.drawEllipse(context.geometry.box(cell).center(), 4.5, 4.5)


def _draw_terminal(qpainter: QPainter, context: GridContext, tile: Tile, index: int, box: QRectF) -> None:
    ink, size = context.ink(index), context.size
    draw_ring(qpainter, inset(box, 0.055 * size), faded(ink, 0.75), max(1.0, 0.012 * size), 0.03 * size)
    inside = inset(box, 0.12 * size)
    shown = context.shown
    value = number_formats(float(shown.values[context.states[index]]), context.scale) if shown else ()
    if context.shows_terminal_values:
        small = 0.24 * size < LEGIBLE_TEXT  # and so needs all the width that there is
        draw_first_fitting(qpainter, inset(box, 2) if small else inside, value, ink, 0.24 * size, bold=not small)
        return
    # An exit has a value of its own, which differs from its reward until it is learned.
    if shown and context.grid.rewards == "in-state" and not shown.is_exact and context.has_text:
        draw_first_fitting(qpainter, inside.translated(0, 0.27 * size), value, ink, 0.16 * size)
    if tile.reward is None:
        _draw_flag(qpainter, inside.center(), 0.4 * size, ink)
    else:
        _draw_reward(qpainter, inside, tile.reward, ink, 0.28 * size)


def _draw_reward(qpainter: QPainter, rect: QRectF, reward: Reward, ink: QColor, size: float) -> None:
    if LEGIBLE_TEXT * text_width(reward_label(reward), bold=True) <= rect.width():
        draw_first_fitting(qpainter, rect, [reward_label(reward)], ink, size, bold=True)
    else:
        draw_first_fitting(qpainter, rect, [_short_label(reward)], ink, size)


def _short_label(reward: Reward) -> str:
    return reward_label(reward) if isinstance(reward, float) else f"~{reward_label(round(reward_mean(reward), 2))}"


def _draw_flag(qpainter: QPainter, centre: QPointF, height: float, ink: QColor) -> None:
    corner, square = centre + QPointF(-0.36, -0.5) * height, 0.2 * height
    stroke_with(qpainter, ink, max(1.0, 0.06 * height))
    qpainter.drawLine(corner, corner + QPointF(0, height))
    stroke_with(qpainter, ink, max(0.7, 0.035 * height))
    qpainter.drawRect(QRectF(corner.x(), corner.y(), 4 * square, 3 * square))
    for row, column in np.ndindex(3, 4):
        if (row + column) % 2 == 0:
            qpainter.fillRect(QRectF(corner.x() + column * square, corner.y() + row * square, square, square), ink)


def _draw_jump_tile(qpainter: QPainter, context: GridContext, tile: Tile, box: QRectF, ink: QColor) -> None:
    size = context.size
    stroke_with(qpainter, faded(ink, 0.6), max(1.0, 0.012 * size), dashed=True)
    qpainter.drawRoundedRect(inset(box, 0.06 * size), 0.03 * size, 0.03 * size)
    inside = inset(box, 0.12 * size)
    lift = 0.0 if tile.reward is None else 0.2 * size
    words, text_size = f"to {tile.jump}", context.legible(0.15, 1)
    if tile.jump == TO_START and text_size * text_width(words) > inside.width():
        _draw_way_to_start(qpainter, inside.center() + QPointF(0, lift), 0.3 * size, ink)
        inside.translate(0, -0.14 * size)
    elif draw_text(qpainter, inside.translated(0, lift), words, ink, text_size):
        inside.translate(0, -0.08 * size)
    if tile.reward is not None:
        line = box_at(inside.center(), size - 3, inside.height())
        _draw_reward(qpainter, line, tile.reward, ink, 0.24 * size)


def _draw_way_to_start(qpainter: QPainter, centre: QPointF, height: float, ink: QColor) -> None:
    """An arrow to the start's pin, where words would be too small."""
    draw_arrow(qpainter, centre - QPointF(0.85 * height, 0), centre + QPointF(0.05 * height, 0), ink, 0.14 * height)
    draw_pin(qpainter, centre + QPointF(0.5 * height, 0), height, ink)


def _draw_corners(qpainter: QPainter, context: GridContext, tile: Tile, box: QRectF, ink: QColor) -> None:
    size = context.size
    mark = min(max(0.17 * size, 10 * context.theme.scale), 0.3 * size if context.has_text else 0.6 * size)
    if context.has_wedges and context.grid.moves == 8:  # the corners hold numbers
        box, mark = inset(box, 0.2 * size), 0.7 * mark
    left, top = box.left() + 0.04 * size + mark / 2, box.top() + 0.05 * size + mark / 2
    if tile.start:
        draw_pin(qpainter, QPointF(left, top), mark, faded(ink, 0.85))
    if tile.wind:
        offset = OFFSETS[DIRECTIONS.index(tile.wind)]
        _draw_wind(qpainter, QPointF(left, top + 1.2 * mark * tile.start), offset, tile.wind_strength, mark, ink)
    if tile.reward is not None:
        text_size = context.legible(0.11, 0.16)
        text = _short_label(tile.reward) if context.has_text else ""
        text_size = text_size if text else 0.3 * size
        half = badge_box(QPointF(), text, text_size).width() / 2
        centre = box.topRight() + QPointF(-half - 0.03 * size, 0.75 * text_size + 0.03 * size)
        draw_badge(qpainter, centre, text, _reward_colour(context, tile.reward), text_size, context.theme.panel)


def _reward_colour(context: GridContext, reward: Reward) -> QColor:
    return context.theme.value_colour(float(np.sign(reward_mean(reward))))


def _draw_wind(qpainter: QPainter, centre: QPointF, way: QPointF, strength: int, mark: float, ink: QColor) -> None:
    """A chevron for each cell that it blows, or one with a number."""
    across, chevrons = QPointF(-way.y(), way.x()) * 0.36 * mark, strength if strength <= 3 else 1
    stroke_with(qpainter, faded(ink, 0.9), max(1.2, 0.15 * mark))
    for chevron in range(chevrons):
        tip = centre + way * mark * (0.16 + 0.34 * ((chevrons - 1) / 2 - chevron))
        back = tip - way * 0.32 * mark
        qpainter.drawPolyline(QPolygonF([back + across, tip, back - across]))
    if strength > chevrons:
        draw_text(qpainter, box_at(centre + QPointF(0.85 * mark, 0), mark, mark), str(strength), ink, 0.8 * mark)


def draw_links(qpainter: QPainter, context: GridContext) -> None:
    """Jumps and rewarded moves, which reach from one cell to another."""
    if context.size < SMALLEST_WITH_ARROWS:
        return
    jumping = context.clear & context.layout.each(_needs_an_arrow, context.places)
    if np.count_nonzero(jumping) <= _MAX_POINTED_OUT:
        for _, cell, _ in context.cells(jumping):
            _draw_jump(qpainter, context, cell)
    for move in context.grid.move_rewards:
        ends = cell_named(move.origin), cell_named(move.to)
        if all(map(context.geometry.shows, ends)) and _both_clear(context, *ends):
            _draw_move_reward(qpainter, context, *ends, move.reward)


def _needs_an_arrow(tile: Tile) -> bool:
    """A cliff says in words where it leads, which spares a bundle of arrows."""
    return tile.jumps_on_exit or (tile.jumps_on_entry and tile.jump != TO_START)


def _both_clear(context: GridContext, first: Cell, second: Cell) -> bool:
    return bool(context.clear_at(np.array([context.layout.place(first), context.layout.place(second)])).all())


def _draw_jump(qpainter: QPainter, context: GridContext, cell: Cell) -> None:
    layout, jump = context.layout, context.layout.tile(cell).jump
    state = next(iter(layout.starts), None) if jump == TO_START else layout.find(jump or "")
    if state is None or layout.cell_of(state) == cell or not _both_clear(context, cell, layout.cell_of(state)):
        return
    begin, end = context.geometry.box(cell).center(), context.geometry.box(layout.cell_of(state)).center()
    along = (end - begin) * (context.size / np.hypot((end - begin).x(), (end - begin).y()))
    aside = QPointF(along.y(), -along.x())
    # It bows out to run along the gap between the cells, and ends above the numbers rather than on them.
    aside *= -1 if aside.y() > 0 else 1
    path = QPainterPath(begin + aside * 0.27)
    controls = begin + aside * 0.58 + along * 0.3, end + aside * 0.58 - along * 0.6
    path.cubicTo(*controls, end + aside * 0.29 - along * 0.15)
    width = min(max(0.022 * context.size, 1.3), 3.0)
    draw_curved_arrow(qpainter, path, faded(context.theme.ink, 0.8), width, dashed=True)
    fill_with(qpainter, context.theme.ink)
    qpainter.drawEllipse(path.pointAtPercent(0), 1.7 * width, 1.7 * width)


def _draw_move_reward(qpainter: QPainter, context: GridContext, origin: Cell, to: Cell, reward: Reward) -> None:
    begin, end = context.geometry.box(origin).center(), context.geometry.box(to).center()
    size, colour = min(max(0.11 * context.size, 8), 16), _reward_colour(context, reward)
    along = (end - begin) / max((end - begin).manhattanLength(), 1)
    # To the right of the way it goes, so that the move back has room too.
    centre = (begin + end) / 2 + QPointF(-along.y(), along.x()) * 0.25 * context.size
    text = _short_label(reward) if context.has_text else ""
    reach = size * (1.7 + abs(along.x()) * text_width(text, True) / 2)
    draw_arrow(qpainter, centre, centre + along * reach, context.theme.ink, 0.22 * size)
    draw_badge(qpainter, centre, text, colour, size, context.theme.panel)
