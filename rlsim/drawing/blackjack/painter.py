"""Draws a blackjack board: its heading, charts or surfaces, card table and highlights."""

from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum
from functools import cached_property

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from rlsim.core.arrays import Floats
from rlsim.core.explanation import TableEntry
from rlsim.drawing.blackjack.card_table import draw_card_table, hand_in_play
from rlsim.drawing.blackjack.chart_cells import (
    ChartCellRenderer,
    action_rect,
    actions_fit_stacked,
    costs_fit,
    draw_labels,
    mistake_costs,
)
from rlsim.drawing.blackjack.layout import LINE, BlackjackLayout, ChartGeometry, lay_out_charts, split_in_two
from rlsim.drawing.blackjack.value_surface import ValueSurface
from rlsim.drawing.board import Board
from rlsim.drawing.painter import BoardPainter
from rlsim.drawing.primitives.highlights import EntryLocator, with_callouts
from rlsim.drawing.primitives.margins import draw_legend, legend_width
from rlsim.drawing.primitives.shapes import draw_agent, draw_ring, fill_with, inset, painter_state
from rlsim.drawing.primitives.surface3d import OrbitCamera
from rlsim.drawing.primitives.text import LEFT, RIGHT, draw_text, text_width
from rlsim.drawing.theme import LIGHT, Theme, faded
from rlsim.drawing.visibility import VisibleData, visible_data
from rlsim.mdp.table import MDP
from rlsim.runs.view_state import BoardLayer
from rlsim.worlds.blackjack import Blackjack
from rlsim.worlds.blackjack.strategy_chart import letter_legend, strategy_charts

_LEGEND_GAP = 10


class BlackjackForm(StrEnum):
    TABLE = "table"  # the cards, with both heat maps
    STRATEGY = "strategy"
    HEAT_MAP = "heat map"
    SURFACE = "surface"


def form_of(board: Board) -> BlackjackForm:
    return BlackjackForm(board.view.form) if board.view.form in tuple(BlackjackForm) else BlackjackForm.TABLE


class BlackjackPainter(BoardPainter):
    forms = tuple(form.value for form in BlackjackForm)
    export_form = BlackjackForm.HEAT_MAP.value

    def aspect(self, board: Board) -> float:
        doubling = isinstance(board.subject, Blackjack) and board.subject.double_down
        return (
            2.1
            if form_of(board) is BlackjackForm.SURFACE
            else 1.5
            if doubling or form_of(board) is BlackjackForm.TABLE
            else 2.0
        )

    def aspects(self, board: Board) -> tuple[float, ...]:
        """The hard and soft hands side by side, or one above the other."""
        return self.aspect(board), 0.6

    def paint(self, qpainter: QPainter, rect: QRectF, board: Board, theme: Theme) -> None:
        with painter_state(qpainter):
            if board.mdp is not None:
                BlackjackRenderer(rect, board, board.mdp, theme).paint(qpainter)
            elif faults := board.subject.faults():
                draw_text(qpainter, inset(rect, 8), faults[0].message, theme.bad, 14 * theme.scale)

    def entry_at(self, point: QPointF, rect: QRectF, board: Board, theme: Theme = LIGHT) -> TableEntry | None:
        return BlackjackRenderer(rect, board, board.mdp, theme).entry_at(point) if board.mdp else None


class BlackjackRenderer:
    """One board laid out in one rectangle."""

    def __init__(self, rect: QRectF, board: Board, mdp: MDP, theme: Theme) -> None:
        assert isinstance(board.subject, Blackjack)
        self._form, self._world, self._mdp, self._theme = form_of(board), board.subject, mdp, theme
        if (
            self._form is BlackjackForm.SURFACE and board.view.layer is BoardLayer.Q
        ):  # a surface has one height for each state
            board = replace(board, view=board.view.changed(layer=BoardLayer.VALUES))
        self._board, self._shown, self._rect = board, visible_data(board), inset(rect, 4)
        self._only_actions = self._form is BlackjackForm.STRATEGY and board.view.layer in (
            BoardLayer.VALUES,
            BoardLayer.EXACT,
            BoardLayer.POLICY,
            BoardLayer.ERROR,
        )
        self._has_legend = not self._only_actions and self._form is not BlackjackForm.SURFACE
        legend = (_LEGEND_GAP * theme.scale + legend_width(self._shown.scale, theme)) * self._has_legend
        self._body = self._rect.adjusted(0, (LINE + 4) * theme.scale, -legend, 0)

    def paint(self, qpainter: QPainter) -> None:
        theme, grids = self._theme, (part.grid for part in self._parts if isinstance(part, ChartGeometry))
        with with_callouts(qpainter, self._rect, self._board, self.place_of, 11 * theme.scale, theme, grids):
            self._draw_parts(qpainter)

    def _draw_parts(self, qpainter: QPainter) -> None:
        self._draw_heading(qpainter)
        if self._form is BlackjackForm.SURFACE:
            for surface in self._surfaces:
                surface.paint(qpainter)
        else:
            self._draw_charts(qpainter)
        if self.table:
            draw_card_table(qpainter, self.table, hand_in_play(self._board), self._board.motion, self._theme)
        draw_highlights(qpainter, self.place_of, self._board, self._shown, self._theme)

    @property
    def table(self) -> QRectF | None:
        """Where the cards lie."""
        return self._layout.table

    def place_of(self, entry: TableEntry) -> QRectF | None:
        cell = next(filter(None, (part.cell_of(entry.state) for part in self._parts)), None)
        return (
            action_rect(cell, self._mdp, entry.pair)
            if cell and entry.pair is not None and self._q is not None
            else cell
        )

    def entry_at(self, point: QPointF) -> TableEntry | None:
        for part in self._parts:
            if (state := part.state_at(point)) is not None:
                entries = [TableEntry(state, pair) for pair in self._mdp.pairs(state)] if self._q is not None else []
                return next(
                    (each for each in entries if (self.place_of(each) or QRectF()).contains(point)), TableEntry(state)
                )
        return None

    @property
    def _q(self) -> Floats | None:
        return self._shown.q if self._shown.layer is BoardLayer.Q else None

    @property
    def _parts(self) -> Sequence[ChartGeometry | ValueSurface]:
        return self._surfaces if self._form is BlackjackForm.SURFACE else self._layout.panels

    @cached_property
    def _layout(self) -> BlackjackLayout:
        return lay_out_charts(
            self._body, strategy_charts(self._world), self._form is BlackjackForm.TABLE, self._theme.scale
        )

    @cached_property
    def _surfaces(self) -> list[ValueSurface]:
        camera, rooms = (
            OrbitCamera.of(self._board.view.camera),
            zip(strategy_charts(self._world), split_in_two(self._body), strict=True),
        )
        return [ValueSurface(chart, self._shown, camera, room, self._theme) for chart, room in rooms]

    def _draw_charts(self, qpainter: QPainter) -> None:
        cells, panels = ChartCellRenderer(qpainter, self._shown, self._mdp, self._theme), self._layout.panels
        for panel in panels:
            draw_labels(qpainter, panel, self._theme)
            if self._only_actions:
                cells.draw_strategy(panel)
            elif self._q is not None:
                cells.draw_q(panel, self._q)
            else:
                cells.draw_values(panel, numbers_first=self._form is BlackjackForm.HEAT_MAP)
        if self._has_legend:
            beside = panels[0].grid.united(panels[1].grid)
            beside.setLeft(self._body.right() + _LEGEND_GAP * self._theme.scale)
            beside.setRight(self._rect.right())
            draw_legend(qpainter, beside, self._shown.scale, self._theme)

    def _draw_heading(self, qpainter: QPainter) -> None:
        """What the numbers are on the left, and on the right the first key that there is room for."""
        theme, title = self._theme, self._title()
        line, size = (
            QRectF(self._rect.left(), self._rect.top(), self._rect.width(), LINE * theme.scale),
            13 * theme.scale,
        )
        draw_text(qpainter, line, title, theme.muted, size, bold=True, align=LEFT)
        line.setLeft(line.left() + size * (text_width(title, True) + 1))
        for key in self._keys():
            if 0.85 * size * text_width(key) <= line.width():
                colour = theme.bad if mistake_costs(self._shown, self._mdp).any() else theme.muted
                draw_text(qpainter, line, key, colour, 0.92 * size, align=RIGHT)
                return

    def _title(self) -> str:
        snapshot = self._board.snapshot
        if not self._only_actions:
            return self._shown.title
        if self._shown.layer is BoardLayer.POLICY:
            return "Painted policy"
        if not self._shown.arrows.any():
            return "No actions to show"
        if snapshot and snapshot.setup.choice.algorithm.predicts:
            return "The policy being evaluated"
        return "Optimal strategy" if self._shown.is_exact else "Learned strategy"

    def _keys(self) -> list[str]:
        if self._form is BlackjackForm.SURFACE or self._shown.layer is BoardLayer.VISITS:
            return []
        costs = mistake_costs(self._shown, self._mdp)
        if wrong := int((costs > 0).sum()):
            if not costs_fit(self._layout.panels[0].cell(0, 0), costs):
                return [f"{wrong} wrong, in red"]
            return [
                f"{wrong} wrong, in red: bets lost in 1,000 such hands",
                f"{wrong} wrong: loss per 1,000 hands",
                f"{wrong} wrong: loss ‰",
            ]
        if self._q is not None:
            side = "top" if actions_fit_stacked(self._layout.panels[0].cell(0, 0), self._mdp) else "left"
            actions = ", ".join(self._mdp.action_names)
            return [f"From the {side} of each cell: {actions}", actions]
        key = letter_legend(self._mdp)
        longer = key + ", BJ a natural" * self._world.naturals
        return [longer + ", grey not yet visited" * self._shown.has_unknowns, longer, key]


def draw_highlights(qpainter: QPainter, place: EntryLocator, board: Board, shown: VisibleData, theme: Theme) -> None:
    def ring(entry: TableEntry, colour: QColor, width: float) -> None:
        if cell := place(entry):
            width *= theme.scale
            draw_ring(qpainter, inset(cell, -width), faded(theme.panel, colour.alphaF()), width + 2, 3)  # a halo
            draw_ring(qpainter, inset(cell, 1 - width), colour, width, 3)

    for state, strength in board.flash.items():
        if board.mdp and shown.arrows[board.mdp.pairs(state)].any():  # or it would give a hidden change away
            ring(TableEntry(state), faded(theme.accent, strength), 3)
    _draw_traces(qpainter, place, shown, theme)
    agent = board.snapshot.agent if board.snapshot else None
    if agent is not None:
        ring(TableEntry(agent), theme.ink, 1.5)
    for entry in shown.marked:
        ring(entry, theme.muted, 2)
    for mark in board.marks:
        ring(mark.entry, theme.tone(mark.tone), 2)
    if board.selected is not None:
        ring(TableEntry(board.selected), theme.accent, 3)
    for entry, role in shown.highlights:
        ring(entry, theme.role(role), 3)
    if agent is not None and (cell := place(TableEntry(agent))):
        draw_agent(qpainter, cell.topRight(), min(max(0.32 * cell.height(), 6), 14 * theme.scale), theme)


def _draw_traces(qpainter: QPainter, place: EntryLocator, shown: VisibleData, theme: Theme) -> None:
    if shown.traces is None:
        return
    fill_with(qpainter, theme.updated)
    for state in np.flatnonzero(shown.traces > 0.01).tolist():
        if cell := place(TableEntry(state)):
            radius = 4 * min(shown.traces[state], 1) ** 0.5
            qpainter.drawEllipse(cell.topLeft() + QPointF(6, 6), radius, radius)
