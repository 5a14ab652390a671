"""What is drawn over a grid's cells: rings, traces, the greedy route, and the agent with its trail and slips."""

import math
from itertools import pairwise, takewhile

import numpy as np
from PySide6.QtCore import QEasingCurve, QPointF
from PySide6.QtGui import QColor, QPainter, QPainterPath

from rlsim.core.explanation import TableEntry, TermRole
from rlsim.drawing.grid.geometry import UNIT_VECTORS, wedge
from rlsim.drawing.grid.paint_context import SMALLEST_WITH_ARROWS, GridContext
from rlsim.drawing.primitives.markers import draw_agent, draw_badge, draw_ring
from rlsim.drawing.primitives.shapes import box_at, draw_arrow, draw_curved_arrow, fill_with, inset, stroke_with
from rlsim.drawing.theme import faded
from rlsim.runs.snapshot import AgentMove
from rlsim.runs.view_state import Hideable
from rlsim.worlds.grid.compiler import NO_DIRECTION
from rlsim.worlds.grid.tiles import Cell, parse_cell

_MAX_POINTED_AT = 600
_FAINTEST_TRACE = 0.01
_LONGEST_TRAIL = 12
_EASING = QEasingCurve(QEasingCurve.Type.InOutSine)


def draw_glows(qpainter: QPainter, context: GridContext) -> None:
    """Traces and flashes, which lie under the arrows."""
    board, shown, theme = context.board, context.shown, context.theme
    if context.size < SMALLEST_WITH_ARROWS or shown is None:
        return
    if shown.traces is not None:
        traces = np.minimum(np.abs(shown.traces[context.states]), 1)
        for index, cell, _ in context.cells(context.walkable & (traces > _FAINTEST_TRACE)):
            _draw_glow(qpainter, context, cell, theme.updated, float(traces[index]) ** 0.5)
    if Hideable.ARROWS not in board.view.hidden and shown.is_exact and len(board.flash) <= _MAX_POINTED_AT:
        for state, strength in board.flash.items():
            if shown.model[state] and not np.isnan(shown.values[state]):
                _draw_glow(qpainter, context, context.layout.cell_of(state), theme.flash, strength)


def _draw_glow(qpainter: QPainter, context: GridContext, cell: Cell, colour: QColor, strength: float) -> None:
    radius = context.size * (0.1 + 0.2 * strength)
    fill_with(qpainter, faded(colour, 0.1 + 0.5 * strength))
    qpainter.drawEllipse(context.hub_of(cell), radius, radius)


def draw_highlights(qpainter: QPainter, context: GridContext) -> None:
    board, theme, shown = context.board, context.theme, context.shown
    if shown is None:
        _draw_faults(qpainter, context)
        return
    width = min(max(0.026 * context.size, 2), 5 * theme.scale)
    marked = shown.marked[:_MAX_POINTED_AT]
    for entry in dict.fromkeys(marked if context.has_wedges else (TableEntry(each.state) for each in marked)):
        _outline(qpainter, context, entry, faded(theme.ink, 0.55), width / 2, depth=width / 2, dashed=True)
    if board.selected is not None:
        _outline(qpainter, context, TableEntry(board.selected), theme.accent, width, depth=-width / 2)
    updated = {entry.state for entry, role in shown.highlights if role is TermRole.UPDATED}
    for entry, role in shown.highlights[-_MAX_POINTED_AT:]:
        nested = role is TermRole.SOURCE and entry.state in updated and not context.has_wedges
        _outline(qpainter, context, entry, theme.role(role), width, depth=1.4 * width if nested else 0)
    for mark in board.marks[:_MAX_POINTED_AT]:
        _outline(qpainter, context, mark.entry, theme.tone(mark.tone), width)
    if shown.pending and not shown.is_exact and context.has_text:
        hub = context.hub_of(context.layout.cell_of(shown.pending.state))
        draw_badge(qpainter, hub, "?", theme.updated, max(0.14 * context.size, 9), theme.panel)


def _draw_faults(qpainter: QPainter, context: GridContext) -> None:
    for fault in context.grid.faults():
        if (cell := parse_cell(fault.state or "")) and context.geometry.shows(cell):
            box = context.geometry.box(cell)
            draw_ring(qpainter, box, context.theme.bad, 3, context.geometry.rounding)
            draw_badge(qpainter, box.topRight() + QPointF(-6, 6), "!", context.theme.bad, 12, context.theme.panel)


def _outline(
    qpainter: QPainter,
    context: GridContext,
    entry: TableEntry,
    colour: QColor,
    width: float,
    depth: float = 0,
    dashed: bool = False,
) -> None:
    """Round the action's wedge where there is one, and otherwise round the cell."""
    assert context.board.mdp
    cell = context.layout.cell_of(entry.state)
    if not context.geometry.shows(cell):
        return
    box = context.geometry.box(cell)
    if context.size < SMALLEST_WITH_ARROWS:
        draw_ring(qpainter, box_at(box.center(), 14, 14), colour, 2, 7)
        return
    box = inset(box, depth + width / 2)
    # A rim in the colour of the page lifts the line off any fill.
    for ink, thickness in ((faded(context.theme.panel, 0 if dashed else 0.8), width + 2), (colour, width)):
        stroke_with(qpainter, ink, thickness, dashed)
        if context.has_wedges and entry.pair is not None and not context.layout.terminal[entry.state]:
            corners = wedge(box, int(context.board.mdp.action[entry.pair]), context.grid.moves)
            if dashed:  # a whole batch may be marked, so only the rim is, which crosses no number
                qpainter.drawPolyline([corner for corner in corners.toList() if corner != box.center()])
            else:
                qpainter.drawPolygon(corners)
        else:
            qpainter.drawRoundedRect(box, context.geometry.rounding, context.geometry.rounding)


def draw_route(qpainter: QPainter, context: GridContext) -> None:
    """One bold line from the start. It stops short of a cell that ends the episode, or that sends the agent away."""
    path, size = QPainterPath(), context.size
    width = min(max(0.13 * size, 2.5), 0.04 * size + 3 * context.theme.scale)
    heads: list[tuple[QPointF, QPointF]] = []
    for move in context.route.moves:
        begin, landing, end = _waypoints(context, move)
        stops = landing != end or context.layout.terminal[move.next_state]
        landing = context.hub_of(context.layout.cell_of(move.next_state)) if landing == end else landing
        if (move.state == move.next_state and not stops) or begin == landing:  # a bump, an exit, or a jump
            continue
        along = (landing - begin) / max(abs((landing - begin).x()), abs((landing - begin).y())) * size
        if path.currentPosition() != begin:
            path.moveTo(begin)
        path.lineTo(landing - along * 0.6 if stops else landing)
        heads += [(landing - along * 0.75, landing - along * 0.3)] if stops else []
    for colour, thickness in (faded(context.theme.panel, 0.9), width + 3), (context.theme.ink, width):
        stroke_with(qpainter, colour, thickness)
        qpainter.drawPath(path)
    for tail, tip in heads:
        draw_arrow(qpainter, tail, tip, context.theme.ink, width)


def draw_trail(qpainter: QPainter, context: GridContext) -> None:
    """The episode's latest moves, fading with age."""
    moves = _moves(context)[::-1][:_LONGEST_TRAIL]
    for age, move in enumerate(takewhile(lambda each: each.episode == moves[0].episode, moves)):
        begin, landing, _ = _waypoints(context, move)
        if age == 0:
            landing = begin + (landing - begin) * _EASING.valueForProgress(context.board.motion)
        colour = faded(context.theme.ink, 0.24 * (1 - age / _LONGEST_TRAIL))
        stroke_with(qpainter, colour, max(0.035 * context.size, 2))
        if context.has_q_text:  # a line through the numbers would read as minus signs
            qpainter.drawEllipse(begin, 0.115 * context.size, 0.115 * context.size)
        elif begin != landing:  # a bump's line has no length, which is an error in a PDF
            qpainter.drawLine(begin, landing)


def draw_moving_agent(qpainter: QPainter, context: GridContext) -> None:
    moves, snapshot = _moves(context), context.board.snapshot
    if not moves or snapshot is None:
        return
    share = 0.135 if context.has_q_text else 0.19 if context.has_text else 0.36
    move, radius = moves[-1], max(context.size * share, 5)
    _draw_slip(qpainter, context, move)
    if context.board.motion < 1 or snapshot.agent is None:
        at = _position(context, move, _EASING.valueForProgress(context.board.motion))
    else:
        at = _standing(context, snapshot.agent)
    draw_agent(qpainter, at, radius, context.theme)


def _moves(context: GridContext) -> tuple[AgentMove, ...]:
    board = context.board
    return board.snapshot.moves if board.snapshot and board.mdp and not board.still else ()


def _direction(context: GridContext, move: AgentMove) -> int:
    """The one really taken."""
    mdp = context.board.mdp
    return NO_DIRECTION if mdp is None or mdp.detail is None or move.outcome < 0 else int(mdp.detail[move.outcome])


def _standing(context: GridContext, state: int) -> QPointF:
    """On a terminal tile it stands aside, so that the reward can be read."""
    cell = context.layout.cell_of(state)
    if context.layout.terminal[state] and context.has_text:
        return context.geometry.box(cell).center() + QPointF(0, -0.31) * context.size
    return context.hub_of(cell)


def _waypoints(context: GridContext, move: AgentMove) -> tuple[QPointF, QPointF, QPointF]:
    """Where the move began, where it landed and where it ended, which is elsewhere if it fell through a trapdoor."""
    layout, direction = context.layout, _direction(context, move)
    begin, end = _standing(context, move.state), _standing(context, move.next_state)
    if layout.tile(layout.cell_of(move.state)).jumps_on_exit:
        return begin, begin, end
    if direction != NO_DIRECTION and any(tile.jumps_on_entry for tile in layout.tiles):
        landed = layout.cell(layout.landings(layout.places[[move.state]], context.grid.moves)[0][0, direction])
        if layout.tile(landed).jumps_on_entry:
            return begin, context.hub_of(landed), end
    return begin, end, end


def _position(context: GridContext, move: AgentMove, progress: float) -> QPointF:
    route, direction = _waypoints(context, move), _direction(context, move)
    legs = [(begin, end) for begin, end in pairwise(route) if begin != end]
    if not legs:  # a bump: toward the wall, and back
        nudge = QPointF() if direction == NO_DIRECTION else UNIT_VECTORS[direction] * 0.22 * context.size
        return route[0] + nudge * math.sin(math.pi * progress)
    leg = int(np.clip(progress * len(legs), 0, len(legs) - 1))
    begin, end = legs[leg]
    return begin + (end - begin) * (progress * len(legs) - leg)


def _draw_slip(qpainter: QPainter, context: GridContext, move: AgentMove) -> None:
    """The intended move dashed, and the real one solid."""
    assert context.board.mdp
    intended, real = int(context.board.mdp.action[move.pair]), _direction(context, move)
    cell, size = context.layout.cell_of(move.state), context.size
    if real in (intended, NO_DIRECTION) or context.layout.tile(cell).jumps_on_exit or not context.has_text:
        return
    width, text_size = min(max(0.024 * size, 1.6), 4 * context.theme.scale), context.legible(0.06, 0.11)
    for direction, colour, word in ((intended, context.theme.ink, "meant"), (real, context.theme.bad, "slipped")):
        # Beside the middle of the cell's edge, where the numbers are not.
        heading = UNIT_VECTORS[direction]
        aside = QPointF(-heading.y(), heading.x())
        other = UNIT_VECTORS[intended + real - direction]
        aside *= math.copysign(1, QPointF.dotProduct(aside, heading - other))
        if aside.y() > 0.9 and not context.has_wedges and UNIT_VECTORS[intended].y() != UNIT_VECTORS[real].y():
            aside *= -1  # a state's value is written low in its cell
        begin = context.geometry.box(cell).center() + (heading * 0.3 + aside * 0.25) * size
        path = QPainterPath(begin)
        stays_inside = context.layout.contains((cell[0] + round(heading.y()), cell[1] + round(heading.x())))
        path.lineTo(begin + heading * (0.38 if stays_inside else 0.24) * size)  # the caption is just outside
        draw_curved_arrow(qpainter, path, colour, width, dashed=direction == intended)
        if size >= 80 and not context.board.marks:  # a mark's words would be in the same place
            centre = begin + (heading * 0.18 + aside * (0.04 + 0.09 * abs(heading.x()))) * size
            draw_badge(qpainter, centre, word, colour, text_size)
