"""What points cells out: the explanation's two colours, traces, flashes, marks and the selection."""

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainter

from rlsim.core.explanation import TableEntry, TermRole
from rlsim.drawing.grid.geometry import wedge
from rlsim.drawing.grid.paint_context import SMALLEST_WITH_ARROWS, GridContext
from rlsim.drawing.primitives.shapes import box_at, draw_ring, fill_with, inset, stroke_with
from rlsim.drawing.primitives.text import draw_badge
from rlsim.drawing.theme import faded
from rlsim.runs.view_state import Hideable
from rlsim.worlds.grid.tiles import parse_cell

_MAX_POINTED_AT = 600
_FAINTEST_TRACE = 0.01


def draw_glows(qpainter: QPainter, context: GridContext) -> None:
    """Traces and flashes, which lie under the arrows."""
    if context.size < SMALLEST_WITH_ARROWS or context.shown is None:
        return
    if context.shown.traces is not None:
        traces = np.minimum(np.abs(context.shown.traces[context.states]), 1)
        for index, cell, _ in context.cells(context.walkable & (traces > _FAINTEST_TRACE)):
            _draw_glow(qpainter, context, context.hub_of(cell), context.theme.updated, float(traces[index]) ** 0.5)
    if (
        Hideable.ARROWS not in context.board.view.hidden
        and context.shown.is_exact
        and len(context.board.flash) <= _MAX_POINTED_AT
    ):
        for state, strength in context.board.flash.items():
            if context.shown.model[state] and not np.isnan(context.shown.values[state]):
                _draw_glow(
                    qpainter, context, context.hub_of(context.layout.cell_of(state)), context.theme.flash, strength
                )


def _draw_glow(qpainter: QPainter, context: GridContext, centre: QPointF, colour: QColor, strength: float) -> None:
    radius = context.size * (0.1 + 0.2 * strength)
    fill_with(qpainter, faded(colour, 0.1 + 0.5 * strength))
    qpainter.drawEllipse(centre, radius, radius)


def draw_highlights(qpainter: QPainter, context: GridContext) -> None:
    board, theme, shown = context.board, context.theme, context.shown
    if shown is None:
        _draw_faults(qpainter, context)
        return
    width = min(max(0.026 * context.size, 2), 5 * theme.scale)
    for entry in shown.marked[:_MAX_POINTED_AT]:
        _outline(qpainter, context, entry, faded(theme.ink, 0.75), width / 2, depth=1.5 * width, dashed=True)
    if board.selected is not None:
        _outline(qpainter, context, TableEntry(board.selected), theme.accent, width, depth=-width / 2)
    updated = {entry.state for entry, role in shown.highlights if role is TermRole.UPDATED}
    for entry, role in shown.highlights[-_MAX_POINTED_AT:]:
        nested = role is TermRole.SOURCE and entry.state in updated and not context.has_wedges
        _outline(qpainter, context, entry, theme.role(role), width, depth=1.4 * width * nested)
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
    for ink, thickness in ((faded(context.theme.panel, 0.8 * (not dashed)), width + 2), (colour, width)):
        stroke_with(qpainter, ink, thickness, dashed)
        if context.has_wedges and entry.pair is not None and not context.layout.terminal[entry.state]:
            qpainter.drawPolygon(wedge(box, int(context.board.mdp.action[entry.pair]), context.grid.moves))
        else:
            qpainter.drawRoundedRect(box, context.geometry.rounding, context.geometry.rounding)
