"""The agent on its way, the trail behind it, and how its last move slipped."""

import math
from itertools import pairwise, takewhile

import numpy as np
from PySide6.QtCore import QEasingCurve, QPointF
from PySide6.QtGui import QPainter, QPainterPath

from rlsim.drawing.grid.geometry import HEADINGS
from rlsim.drawing.grid.scene import Scene
from rlsim.drawing.marks import draw_agent, draw_badge, draw_curved_arrow, stroke_with
from rlsim.drawing.theme import faded
from rlsim.runs.snapshot import Move
from rlsim.worlds.grid.compiling import NO_DIRECTION

_LONGEST_TRAIL = 12
_EASING = QEasingCurve(QEasingCurve.Type.InOutSine)


def draw_trail(qpainter: QPainter, scene: Scene) -> None:
    """The episode's latest moves, fading with age."""
    moves = _moves(scene)[::-1][:_LONGEST_TRAIL]
    for age, move in enumerate(takewhile(lambda each: each.episode == moves[0].episode, moves)):
        begin, landing, _ = _route(scene, move)
        if age == 0:
            landing = begin + (landing - begin) * _EASING.valueForProgress(scene.board.motion)
        colour = faded(scene.theme.ink, 0.24 * (1 - age / _LONGEST_TRAIL))
        stroke_with(qpainter, colour, max(0.035 * scene.size, 2))
        if scene.has_q_text:  # a line through the numbers would read as minus signs
            qpainter.drawEllipse(begin, 0.115 * scene.size, 0.115 * scene.size)
        elif begin != landing:  # a bump's line has no length, which is an error in a PDF
            qpainter.drawLine(begin, landing)


def draw_walker(qpainter: QPainter, scene: Scene) -> None:
    moves, snapshot = _moves(scene), scene.board.snapshot
    if not moves or snapshot is None:
        return
    move, radius = moves[-1], max(scene.size * (0.135 if scene.has_q_text else 0.19 if scene.has_text else 0.36), 5)
    _draw_slip(qpainter, scene, move)
    if scene.board.motion < 1 or snapshot.agent is None:
        at = _position(scene, move, _EASING.valueForProgress(scene.board.motion))
    else:
        at = _standing(scene, snapshot.agent)
    draw_agent(qpainter, at, radius, scene.theme)


def _moves(scene: Scene) -> tuple[Move, ...]:
    return scene.board.snapshot.moves if scene.board.snapshot and scene.board.mdp else ()


def _direction(scene: Scene, move: Move) -> int:
    """The one really taken."""
    mdp = scene.board.mdp
    return NO_DIRECTION if mdp is None or mdp.detail is None or move.outcome < 0 else int(mdp.detail[move.outcome])


def _standing(scene: Scene, state: int) -> QPointF:
    """On a terminal tile it stands aside, so that the reward can be read."""
    cell = scene.layout.cell_of(state)
    if scene.layout.terminal[state] and scene.has_text:
        return scene.geometry.box(cell).center() + QPointF(0, -0.31) * scene.size
    return scene.hub_of(cell)


def _route(scene: Scene, move: Move) -> tuple[QPointF, QPointF, QPointF]:
    """Where the move began, where it landed and where it ended, which is elsewhere if it fell through a trapdoor."""
    layout, direction = scene.layout, _direction(scene, move)
    begin, end = _standing(scene, move.state), _standing(scene, move.next_state)
    if layout.tile(layout.cell_of(move.state)).is_springboard:
        return begin, begin, end
    if direction != NO_DIRECTION and any(tile.is_trapdoor for tile in layout.tiles):
        landed = layout.cell(layout.landings(layout.places[[move.state]], scene.grid.moves)[0][0, direction])
        if layout.tile(landed).is_trapdoor:
            return begin, scene.hub_of(landed), end
    return begin, end, end


def _position(scene: Scene, move: Move, progress: float) -> QPointF:
    route, direction = _route(scene, move), _direction(scene, move)
    legs = [(begin, end) for begin, end in pairwise(route) if begin != end]
    if not legs:  # a bump: toward the wall, and back
        nudge = QPointF() if direction == NO_DIRECTION else HEADINGS[direction] * 0.22 * scene.size
        return route[0] + nudge * math.sin(math.pi * progress)
    leg = int(np.clip(progress * len(legs), 0, len(legs) - 1))
    begin, end = legs[leg]
    return begin + (end - begin) * (progress * len(legs) - leg)


def _draw_slip(qpainter: QPainter, scene: Scene, move: Move) -> None:
    """The intended move dashed, and the real one solid."""
    assert scene.board.mdp
    intended, real = int(scene.board.mdp.action[move.pair]), _direction(scene, move)
    cell, size = scene.layout.cell_of(move.state), scene.size
    if real in (intended, NO_DIRECTION) or scene.layout.tile(cell).is_springboard or not scene.has_text:
        return
    width, text_size = min(max(0.024 * size, 1.6), 4 * scene.theme.scale), scene.legible(0.06, 0.11)
    for direction, colour, word in ((intended, scene.theme.ink, "meant"), (real, scene.theme.bad, "slipped")):
        # Beside the middle of the cell's edge, where the numbers are not.
        heading = HEADINGS[direction]
        aside = QPointF(-heading.y(), heading.x())
        aside *= math.copysign(
            1, QPointF.dotProduct(aside, HEADINGS[direction] - HEADINGS[intended + real - direction])
        )
        if aside.y() > 0.9 and not scene.has_wedges and HEADINGS[intended].y() != HEADINGS[real].y():
            aside *= -1  # a state's value is written low in its cell
        begin = scene.geometry.box(cell).center() + (heading * 0.3 + aside * 0.25) * size
        path = QPainterPath(begin)
        stays_inside = scene.layout.contains((cell[0] + round(heading.y()), cell[1] + round(heading.x())))
        path.lineTo(begin + heading * (0.38 if stays_inside else 0.24) * size)  # the caption is just outside
        draw_curved_arrow(qpainter, path, colour, width, dashed=direction == intended)
        if size >= 80 and not scene.board.marks:  # a mark's words would be in the same place
            centre = begin + (heading * 0.18 + aside * (0.04 + 0.09 * abs(heading.x()))) * size
            draw_badge(qpainter, centre, word, colour, text_size)
