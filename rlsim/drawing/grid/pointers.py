"""What points cells out: the explanation's two colours, traces, flashes, marks and the selection."""

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainter

from rlsim.core.explanation import Entry, Role
from rlsim.drawing.grid.geometry import wedge
from rlsim.drawing.grid.scene import SMALLEST_WITH_ARROWS, Scene
from rlsim.drawing.marks import box_at, draw_badge, draw_ring, fill_with, inset, stroke_with
from rlsim.drawing.theme import faded
from rlsim.runs.view import Secret
from rlsim.worlds.grid.tiles import parse_cell

_MOST_POINTED_AT = 600
_FAINTEST_TRACE = 0.01


def draw_glows(qpainter: QPainter, scene: Scene) -> None:
    """Traces and flashes, which lie under the arrows."""
    if scene.size < SMALLEST_WITH_ARROWS or scene.shown is None:
        return
    if scene.shown.traces is not None:
        traces = np.minimum(np.abs(scene.shown.traces[scene.states]), 1)
        for index, cell, _ in scene.cells(scene.walking & (traces > _FAINTEST_TRACE)):
            _draw_glow(qpainter, scene, scene.hub_of(cell), scene.theme.updated, float(traces[index]) ** 0.5)
    if (
        Secret.ARROWS not in scene.board.view.hidden
        and scene.shown.is_exact
        and len(scene.board.flash) <= _MOST_POINTED_AT
    ):
        for state, strength in scene.board.flash.items():
            if scene.shown.model[state] and not np.isnan(scene.shown.values[state]):
                _draw_glow(qpainter, scene, scene.hub_of(scene.layout.cell_of(state)), scene.theme.flash, strength)


def _draw_glow(qpainter: QPainter, scene: Scene, centre: QPointF, colour: QColor, strength: float) -> None:
    radius = scene.size * (0.1 + 0.2 * strength)
    fill_with(qpainter, faded(colour, 0.1 + 0.5 * strength))
    qpainter.drawEllipse(centre, radius, radius)


def draw_pointers(qpainter: QPainter, scene: Scene) -> None:
    board, theme, shown = scene.board, scene.theme, scene.shown
    if shown is None:
        _draw_faults(qpainter, scene)
        return
    width = min(max(0.026 * scene.size, 2), 5 * theme.scale)
    for entry in shown.marked[:_MOST_POINTED_AT]:
        _outline(qpainter, scene, entry, faded(theme.ink, 0.75), width / 2, depth=1.5 * width, dashed=True)
    if board.selected is not None:
        _outline(qpainter, scene, Entry(board.selected), theme.accent, width, depth=-width / 2)
    updated = {entry.state for entry, role in shown.highlights if role is Role.UPDATED}
    for entry, role in shown.highlights[-_MOST_POINTED_AT:]:
        nested = role is Role.SOURCE and entry.state in updated and not scene.has_wedges
        _outline(qpainter, scene, entry, theme.role(role), width, depth=1.4 * width * nested)
    for mark in board.marks[:_MOST_POINTED_AT]:
        _outline(qpainter, scene, mark.entry, theme.tone(mark.tone), width)
    if shown.pending and not shown.is_exact and scene.has_text:
        hub = scene.hub_of(scene.layout.cell_of(shown.pending.state))
        draw_badge(qpainter, hub, "?", theme.updated, max(0.14 * scene.size, 9), theme.panel)


def _draw_faults(qpainter: QPainter, scene: Scene) -> None:
    for fault in scene.grid.faults():
        if (cell := parse_cell(fault.state or "")) and scene.geometry.shows(cell):
            box = scene.geometry.box(cell)
            draw_ring(qpainter, box, scene.theme.bad, 3, scene.geometry.rounding)
            draw_badge(qpainter, box.topRight() + QPointF(-6, 6), "!", scene.theme.bad, 12, scene.theme.panel)


def _outline(
    qpainter: QPainter, scene: Scene, entry: Entry, colour: QColor, width: float, depth: float = 0, dashed: bool = False
) -> None:
    """Round the action's wedge where there is one, and otherwise round the cell."""
    assert scene.board.mdp
    cell = scene.layout.cell_of(entry.state)
    if not scene.geometry.shows(cell):
        return
    box = scene.geometry.box(cell)
    if scene.size < SMALLEST_WITH_ARROWS:
        draw_ring(qpainter, box_at(box.center(), 14, 14), colour, 2, 7)
        return
    box = inset(box, depth + width / 2)
    # A rim in the colour of the page lifts the line off any fill.
    for ink, thickness in ((faded(scene.theme.panel, 0.8 * (not dashed)), width + 2), (colour, width)):
        stroke_with(qpainter, ink, thickness, dashed)
        if scene.has_wedges and entry.pair is not None and not scene.layout.terminal[entry.state]:
            qpainter.drawPolygon(wedge(box, int(scene.board.mdp.action[entry.pair]), scene.grid.moves))
        else:
            qpainter.drawRoundedRect(box, scene.geometry.rounding, scene.geometry.rounding)
