"""Draws a blackjack board: its heading, charts or surfaces, card table and highlights."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from rlsim.core.explanation import TableEntry
from rlsim.drawing.blackjack.card_table import draw_card_table, hand_in_play
from rlsim.drawing.blackjack.charts import (
    ChartCellRenderer,
    ValueSurface,
    action_rect,
    actions_fit_stacked,
    costs_fit,
    draw_labels,
    mistake_costs,
)
from rlsim.drawing.blackjack.layout import LINE, ChartGeometry, lay_out_charts, split_in_two
from rlsim.drawing.board import Board
from rlsim.drawing.painter import BoardPainter
from rlsim.drawing.primitives.margins import draw_legend, legend_width
from rlsim.drawing.primitives.markers import EntryLocator, draw_agent, draw_ring, ringed_entries, with_callouts
from rlsim.drawing.primitives.shapes import fill_with, inset
from rlsim.drawing.primitives.surface3d import OrbitCamera
from rlsim.drawing.primitives.text import LEFT, RIGHT, draw_text, text_width
from rlsim.drawing.theme import LIGHT, Theme, faded
from rlsim.drawing.visibility import VisibleData, entries_above, visible_data
from rlsim.mdp.table import MDP
from rlsim.runs.view_state import BoardLayer
from rlsim.worlds.blackjack import Blackjack
from rlsim.worlds.blackjack.strategy_chart import letter_legend, strategy_charts

_LEGEND_GAP = 10
TABLE, STRATEGY, HEAT_MAP, SURFACE = "table", "strategy", "heat map", "surface"  # a table also has both heat maps


def form_of(board: Board) -> str:
    return board.view.form if board.view.form in BlackjackPainter.forms else TABLE


class BlackjackPainter(BoardPainter):
    forms = TABLE, STRATEGY, HEAT_MAP, SURFACE
    export_form = values_form = HEAT_MAP

    def aspect(self, board: Board) -> float:
        if form_of(board) == SURFACE:
            return 2.1
        return 1.5 if cast(Blackjack, board.subject).double_down or form_of(board) == TABLE else 2.0

    def aspects(self, board: Board) -> tuple[float, ...]:
        """The hard and soft hands side by side, or one above the other."""
        return self.aspect(board), 0.6

    def _draw(self, qpainter: QPainter, rect: QRectF, board: Board, theme: Theme) -> None:
        if board.mdp is not None:
            BlackjackRenderer(rect, board, board.mdp, theme).draw(qpainter)
        elif faults := board.subject.faults():
            draw_text(qpainter, inset(rect, 8), faults[0].message, theme.bad, 14 * theme.scale)

    def entry_at(self, point: QPointF, rect: QRectF, board: Board, theme: Theme = LIGHT) -> TableEntry | None:
        return BlackjackRenderer(rect, board, board.mdp, theme).entry_at(point) if board.mdp else None


class BlackjackRenderer:
    """One board laid out in one rectangle."""

    def __init__(self, rect: QRectF, board: Board, mdp: MDP, theme: Theme) -> None:
        self._form, self._world, self._mdp, self.theme = form_of(board), cast(Blackjack, board.subject), mdp, theme
        if self._form == SURFACE and board.view.layer is BoardLayer.Q:  # a surface has one height for each state
            board = replace(board, view=board.view.changed(layer=BoardLayer.VALUES))
        self.board, self.shown, self._rect = board, visible_data(board), inset(rect, 4)
        self._q = self.shown.q if board.view.layer is BoardLayer.Q else None
        self._only_actions = self._form == STRATEGY and board.view.layer not in (BoardLayer.Q, BoardLayer.VISITS)
        self._has_legend = not self._only_actions and self._form != SURFACE
        legend = _LEGEND_GAP * theme.scale + legend_width(self.shown.scale, theme) if self._has_legend else 0
        self._body = self._rect.adjusted(0, (LINE + 4) * theme.scale, -legend, 0)
        charts, camera = strategy_charts(self._world), OrbitCamera.of(board.view.camera)
        self.layout = lay_out_charts(self._body, charts, self._form == TABLE, theme.scale)
        rooms = zip(charts, split_in_two(self._body), strict=True) if self._form == SURFACE else ()
        self._surfaces = [ValueSurface(chart, self.shown, camera, room, theme) for chart, room in rooms]
        self._parts: Sequence[ChartGeometry | ValueSurface] = self._surfaces or self.layout.panels

    def draw(self, qpainter: QPainter) -> None:
        board, theme = self.board, self.theme
        grids = (part.grid for part in self._parts if isinstance(part, ChartGeometry))
        with with_callouts(qpainter, self._rect, board, self.place_of, 11 * theme.scale, theme, grids):
            self._draw_heading(qpainter)
            if self._form == SURFACE:
                for surface in self._surfaces:
                    surface.draw(qpainter)
            else:
                self._draw_charts(qpainter)
            if self.layout.table:
                draw_card_table(qpainter, self.layout.table, hand_in_play(board), board.motion, theme)
            _draw_highlights(qpainter, self.place_of, board, self.shown, theme)

    def place_of(self, entry: TableEntry) -> QRectF | None:
        cell = next(filter(None, (part.cell_of(entry.state) for part in self._parts)), None)
        if cell and entry.pair is not None and self._q is not None:
            return action_rect(cell, self._mdp, entry.pair)
        return cell

    def entry_at(self, point: QPointF) -> TableEntry | None:
        for part in self._parts:
            if (state := part.state_at(point)) is not None:
                entries = [TableEntry(state, pair) for pair in self._mdp.pairs(state)] if self._q is not None else []
                hits = (each for each in entries if (self.place_of(each) or QRectF()).contains(point))
                return next(hits, TableEntry(state))
        return None

    def _draw_charts(self, qpainter: QPainter) -> None:
        cells, panels = ChartCellRenderer(qpainter, self.shown, self._mdp, self.theme), self.layout.panels
        for panel in panels:
            draw_labels(qpainter, panel, self.theme)
            if self._only_actions:
                cells.draw_strategy(panel)
            elif self._q is not None:
                cells.draw_q(panel, self._q)
            else:
                cells.draw_values(panel, numbers_first=self._form == HEAT_MAP)
        if self._has_legend:
            beside = panels[0].grid.united(panels[1].grid)
            beside.setLeft(self._body.right() + _LEGEND_GAP * self.theme.scale)
            beside.setRight(self._rect.right())
            draw_legend(qpainter, beside, self.shown.scale, self.theme)

    def _draw_heading(self, qpainter: QPainter) -> None:
        """What the numbers are on the left, and on the right the first key that there is room for."""
        theme, title, size = self.theme, self._title(), 13 * self.theme.scale
        line = QRectF(self._rect.left(), self._rect.top(), self._rect.width(), LINE * theme.scale)
        draw_text(qpainter, line, title, theme.muted, size, bold=True, align=LEFT)
        line.setLeft(line.left() + size * (text_width(title, True) + 1))
        for key in self._keys():
            if 0.85 * size * text_width(key) <= line.width():
                colour = theme.bad if mistake_costs(self.shown, self._mdp).any() else theme.muted
                draw_text(qpainter, line, key, colour, 0.92 * size, align=RIGHT)
                return

    def _title(self) -> str:
        snapshot = self.board.snapshot
        if not self._only_actions:
            return self.shown.title
        if self.shown.layer is BoardLayer.POLICY:
            return "Painted policy"
        if not self.shown.arrows.any():
            return "No actions to show"
        if snapshot and snapshot.setup.choice.algorithm.predicts:
            return "The policy being evaluated"
        return "Optimal strategy" if self.shown.is_exact else "Learned strategy"

    def _keys(self) -> list[str]:
        if self._form == SURFACE or self.shown.layer is BoardLayer.VISITS:
            return []
        costs = mistake_costs(self.shown, self._mdp)
        if wrong := int((costs > 0).sum()):
            if not costs_fit(self.layout.panels[0].cell(0, 0), costs):
                return [f"{wrong} wrong, in red"]
            endings = ", in red: bets lost in 1,000 such hands", ": loss per 1,000 hands", ": loss ‰"
            return [f"{wrong} wrong{ending}" for ending in endings]
        if self._q is not None:
            side = "top" if actions_fit_stacked(self.layout.panels[0].cell(0, 0), self._mdp) else "left"
            actions = ", ".join(self._mdp.action_names)
            return [f"From the {side} of each cell: {actions}", actions]
        key = letter_legend(self._mdp)
        longer = f"{key}, BJ a natural" if self._world.naturals else key
        return [f"{longer}, blank not yet visited" if self.shown.has_unknowns else longer, longer, key]


def _draw_highlights(qpainter: QPainter, place: EntryLocator, board: Board, shown: VisibleData, theme: Theme) -> None:
    def ring(entry: TableEntry, colour: QColor, width: float) -> None:
        if cell := place(entry):
            width *= theme.scale
            draw_ring(qpainter, inset(cell, -width), faded(theme.panel, colour.alphaF()), width + 2, 3)  # a halo
            draw_ring(qpainter, inset(cell, 1 - width), colour, width, 3)

    for state, strength in board.flash.items():
        if board.mdp and shown.arrows[board.mdp.pairs(state)].any():  # or it would give a hidden change away
            ring(TableEntry(state), faded(theme.accent, strength), 3)
    fill_with(qpainter, theme.updated)
    for state, trace in entries_above(shown.traces, 0.01):
        if cell := place(TableEntry(state)):
            radius = 4 * min(trace, 1) ** 0.5
            qpainter.drawEllipse(cell.topLeft() + QPointF(6, 6), radius, radius)
    agent = board.snapshot.agent if board.snapshot and not board.still else None
    if agent is not None:
        ring(TableEntry(agent), theme.ink, 1.5)
    for entry, colour in ringed_entries(board, theme, "marked", "marks"):
        ring(entry, colour, 2)
    for entry, colour in ringed_entries(board, theme, "selected", "formula"):
        ring(entry, colour, 3)
    if agent is not None and (cell := place(TableEntry(agent))):
        draw_agent(qpainter, cell.topRight(), min(max(0.32 * cell.height(), 6), 14 * theme.scale), theme)
