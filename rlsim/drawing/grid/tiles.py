"""What makes a cell special: ends, starts, rewards, wind and jumps."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPolygonF

from rlsim.drawing.grid.geometry import OFFSETS
from rlsim.drawing.grid.scene import SMALLEST_WITH_ARROWS, Scene
from rlsim.drawing.marks import (
    LEGIBLE_TEXT,
    badge_box,
    box_at,
    draw_arrow,
    draw_badge,
    draw_briefly,
    draw_curved_arrow,
    draw_pin,
    draw_ring,
    draw_text,
    fill_with,
    inset,
    pen,
    spellings_of,
    stroke_with,
    text_width,
)
from rlsim.drawing.theme import faded
from rlsim.worlds.grid import Tile
from rlsim.worlds.grid.tiles import DIRECTIONS, FLOOR, TO_START, Cell, cell_named
from rlsim.worlds.reward_text import describe
from rlsim.worlds.rewards import Reward, mean

_MOST_DECORATED = 700  # beyond this many in view, colour alone tells tiles apart
_MOST_POINTED_OUT = 60  # jumps that get an arrow, and specks that get a dot


def draw_tiles(qpainter: QPainter, scene: Scene) -> None:
    if scene.size < SMALLEST_WITH_ARROWS:
        _draw_specks(qpainter, scene)
        return
    special = scene.clear & scene.layout.each(lambda tile: not tile.wall and tile != FLOOR, scene.places)
    if np.count_nonzero(special) > _MOST_DECORATED:
        return
    for index, cell, box in scene.cells(special):
        tile = scene.layout.tile(cell)
        if tile.terminal:
            _draw_terminal(qpainter, scene, tile, index, box)
        elif tile.is_trapdoor:
            _draw_trapdoor(qpainter, scene, tile, box, scene.ink(index))
        else:
            _draw_corners(qpainter, scene, tile, box, scene.ink(index))


def _draw_specks(qpainter: QPainter, scene: Scene) -> None:
    """A lone goal or start would be lost among a million cells."""
    places = scene.layout.landmarks
    if len(places) > _MOST_POINTED_OUT:
        return
    places = places[scene.clear_at(places)]
    for place, fill in zip(places.tolist(), scene.fills_at(places).tolist(), strict=True):
        cell = scene.layout.cell(place)
        qpainter.setPen(pen(scene.theme.ink, 1.5))
        qpainter.setBrush(scene.theme.panel if scene.layout.tile(cell).start else QColor.fromRgba(fill))
        qpainter.drawEllipse(scene.geometry.box(cell).center(), 4.5, 4.5)


def _draw_terminal(qpainter: QPainter, scene: Scene, tile: Tile, index: int, box: QRectF) -> None:
    ink, size = scene.ink(index), scene.size
    draw_ring(qpainter, inset(box, 0.055 * size), faded(ink, 0.75), max(1.0, 0.012 * size), 0.03 * size)
    inside = inset(box, 0.12 * size)
    shown = scene.shown
    value = spellings_of(float(shown.values[scene.states[index]]), scene.scale) if shown else ()
    if scene.numbers_ends:
        small = 0.24 * size < LEGIBLE_TEXT  # and so needs all the width that there is
        draw_briefly(qpainter, inset(box, 2) if small else inside, value, ink, 0.24 * size, bold=not small)
        return
    # An exit has a value of its own, which differs from its reward until it is learned.
    if shown and scene.grid.rewards == "in-state" and not shown.is_exact and scene.has_text:
        draw_briefly(qpainter, inside.translated(0, 0.27 * size), value, ink, 0.16 * size)
    if tile.reward is None:
        _draw_flag(qpainter, inside.center(), 0.4 * size, ink)
    else:
        _draw_reward(qpainter, inside, tile.reward, ink, 0.28 * size)


def _draw_reward(qpainter: QPainter, rect: QRectF, reward: Reward, ink: QColor, size: float) -> None:
    if LEGIBLE_TEXT * text_width(describe(reward), bold=True) <= rect.width():
        draw_briefly(qpainter, rect, [describe(reward)], ink, size, bold=True)
    else:
        draw_briefly(qpainter, rect, [_briefly(reward)], ink, size)


def _briefly(reward: Reward) -> str:
    return describe(reward) if isinstance(reward, float) else f"~{describe(round(mean(reward), 2))}"


def _draw_flag(qpainter: QPainter, centre: QPointF, height: float, ink: QColor) -> None:
    corner, square = centre + QPointF(-0.36, -0.5) * height, 0.2 * height
    stroke_with(qpainter, ink, max(1.0, 0.06 * height))
    qpainter.drawLine(corner, corner + QPointF(0, height))
    stroke_with(qpainter, ink, max(0.7, 0.035 * height))
    qpainter.drawRect(QRectF(corner.x(), corner.y(), 4 * square, 3 * square))
    for row, column in np.ndindex(3, 4):
        if (row + column) % 2 == 0:
            qpainter.fillRect(QRectF(corner.x() + column * square, corner.y() + row * square, square, square), ink)


def _draw_trapdoor(qpainter: QPainter, scene: Scene, tile: Tile, box: QRectF, ink: QColor) -> None:
    size = scene.size
    stroke_with(qpainter, faded(ink, 0.6), max(1.0, 0.012 * size), dashed=True)
    qpainter.drawRoundedRect(inset(box, 0.06 * size), 0.03 * size, 0.03 * size)
    inside = inset(box, 0.12 * size)
    lift = 0.0 if tile.reward is None else 0.2 * size
    words, text_size = f"to {tile.jump}", scene.legible(0.15, 1)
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


def _draw_corners(qpainter: QPainter, scene: Scene, tile: Tile, box: QRectF, ink: QColor) -> None:
    size = scene.size
    mark = min(max(0.17 * size, 10 * scene.theme.scale), 0.3 * size if scene.has_text else 0.6 * size)
    if scene.has_wedges and scene.grid.moves == 8:  # the corners hold numbers
        box, mark = inset(box, 0.2 * size), 0.7 * mark
    left, top = box.left() + 0.04 * size + mark / 2, box.top() + 0.05 * size + mark / 2
    if tile.start:
        draw_pin(qpainter, QPointF(left, top), mark, faded(ink, 0.85))
    if tile.wind:
        offset = OFFSETS[DIRECTIONS.index(tile.wind)]
        _draw_wind(qpainter, QPointF(left, top + 1.2 * mark * tile.start), offset, tile.wind_strength, mark, ink)
    if tile.reward is not None:
        text_size = scene.legible(0.11, 0.16)
        text = _briefly(tile.reward) if scene.has_text else ""
        text_size = text_size if text else 0.3 * size
        half = badge_box(QPointF(), text, text_size).width() / 2
        centre = box.topRight() + QPointF(-half - 0.03 * size, 0.75 * text_size + 0.03 * size)
        draw_badge(qpainter, centre, text, _reward_colour(scene, tile.reward), text_size, scene.theme.panel)


def _reward_colour(scene: Scene, reward: Reward) -> QColor:
    return scene.theme.value_colour(float(np.sign(mean(reward))))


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


def draw_links(qpainter: QPainter, scene: Scene) -> None:
    """Jumps and rewarded moves, which reach from one cell to another."""
    if scene.size < SMALLEST_WITH_ARROWS:
        return
    jumping = scene.clear & scene.layout.each(_needs_an_arrow, scene.places)
    if np.count_nonzero(jumping) <= _MOST_POINTED_OUT:
        for _, cell, _ in scene.cells(jumping):
            _draw_jump(qpainter, scene, cell)
    for move in scene.grid.move_rewards:
        ends = cell_named(move.origin), cell_named(move.to)
        if all(map(scene.geometry.shows, ends)) and _both_clear(scene, *ends):
            _draw_move_reward(qpainter, scene, *ends, move.reward)


def _needs_an_arrow(tile: Tile) -> bool:
    """A cliff says in words where it leads, which spares a bundle of arrows."""
    return tile.is_springboard or (tile.is_trapdoor and tile.jump != TO_START)


def _both_clear(scene: Scene, first: Cell, second: Cell) -> bool:
    return bool(scene.clear_at(np.array([scene.layout.place(first), scene.layout.place(second)])).all())


def _draw_jump(qpainter: QPainter, scene: Scene, cell: Cell) -> None:
    layout, jump = scene.layout, scene.layout.tile(cell).jump
    state = next(iter(layout.starts), None) if jump == TO_START else layout.find(jump or "")
    if state is None or layout.cell_of(state) == cell or not _both_clear(scene, cell, layout.cell_of(state)):
        return
    begin, end = scene.geometry.box(cell).center(), scene.geometry.box(layout.cell_of(state)).center()
    along = (end - begin) * (scene.size / np.hypot((end - begin).x(), (end - begin).y()))
    aside = QPointF(along.y(), -along.x())
    # It bows out to run along the gap between the cells, and ends above the numbers rather than on them.
    aside *= -1 if aside.y() > 0 else 1
    path = QPainterPath(begin + aside * 0.27)
    path.cubicTo(
        begin + aside * 0.58 + along * 0.3, end + aside * 0.58 - along * 0.6, end + aside * 0.29 - along * 0.15
    )
    width = min(max(0.022 * scene.size, 1.3), 3.0)
    draw_curved_arrow(qpainter, path, faded(scene.theme.ink, 0.8), width, dashed=True)
    fill_with(qpainter, scene.theme.ink)
    qpainter.drawEllipse(path.pointAtPercent(0), 1.7 * width, 1.7 * width)


def _draw_move_reward(qpainter: QPainter, scene: Scene, origin: Cell, to: Cell, reward: Reward) -> None:
    begin, end = scene.geometry.box(origin).center(), scene.geometry.box(to).center()
    size, colour = min(max(0.11 * scene.size, 8), 16), _reward_colour(scene, reward)
    along = (end - begin) / max((end - begin).manhattanLength(), 1)
    # To the right of the way it goes, so that the move back has room too.
    centre = (begin + end) / 2 + QPointF(-along.y(), along.x()) * 0.25 * scene.size
    text = _briefly(reward) if scene.has_text else ""
    reach = size * (1.7 + abs(along.x()) * text_width(text, True) / 2)
    draw_arrow(qpainter, centre, centre + along * reach, scene.theme.ink, 0.22 * size)
    draw_badge(qpainter, centre, text, colour, size, scene.theme.panel)
