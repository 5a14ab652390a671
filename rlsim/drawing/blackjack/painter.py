"""Puts the parts of a blackjack board together."""

from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum
from functools import cached_property

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from rlsim.core.arrays import Floats
from rlsim.core.explanation import Entry
from rlsim.drawing.blackjack.cells import Cells, band, costs_fit, paint_labels, stacks, wrong_costs
from rlsim.drawing.blackjack.felt import paint_table
from rlsim.drawing.blackjack.layout import LINE, Layout, Panel, arrange, halves
from rlsim.drawing.blackjack.play import in_play
from rlsim.drawing.blackjack.pointers import paint_pointers
from rlsim.drawing.blackjack.surfaces import Relief
from rlsim.drawing.board import Board
from rlsim.drawing.callouts import calling_out
from rlsim.drawing.marks import Align, draw_legend, draw_text, inset, legend_width, saved, text_width
from rlsim.drawing.painter import Painter
from rlsim.drawing.shown import shown
from rlsim.drawing.surface import Camera
from rlsim.drawing.theme import LIGHT, Theme
from rlsim.mdp.table import MDP
from rlsim.runs.view import Layer
from rlsim.worlds.blackjack import Blackjack
from rlsim.worlds.blackjack.chart import charts, key_to_letters

_LEGEND_GAP = 10


class Form(StrEnum):
    TABLE = "table"  # the cards, with both heat maps
    STRATEGY = "strategy"
    HEAT_MAP = "heat map"
    SURFACE = "surface"


def form_of(board: Board) -> Form:
    return Form(board.view.form) if board.view.form in tuple(Form) else Form.TABLE


class BlackjackPainter(Painter):
    forms = tuple(form.value for form in Form)
    still_form = Form.HEAT_MAP.value

    def aspect(self, board: Board) -> float:
        doubling = isinstance(board.subject, Blackjack) and board.subject.double_down
        return 2.1 if form_of(board) is Form.SURFACE else 1.5 if doubling or form_of(board) is Form.TABLE else 2.0

    def aspects(self, board: Board) -> tuple[float, ...]:
        """The hard and soft hands side by side, or one above the other."""
        return self.aspect(board), 0.6

    def paint(self, qpainter: QPainter, rect: QRectF, board: Board, theme: Theme) -> None:
        with saved(qpainter):
            if board.mdp is not None:
                Picture(rect, board, board.mdp, theme).paint(qpainter)
            elif faults := board.subject.faults():
                draw_text(qpainter, inset(rect, 8), faults[0].message, theme.bad, 14 * theme.scale)

    def entry_at(self, point: QPointF, rect: QRectF, board: Board, theme: Theme = LIGHT) -> Entry | None:
        return Picture(rect, board, board.mdp, theme).entry_at(point) if board.mdp else None


class Picture:
    """One board laid out in one rectangle."""

    def __init__(self, rect: QRectF, board: Board, mdp: MDP, theme: Theme) -> None:
        assert isinstance(board.subject, Blackjack)
        self._form, self._world, self._mdp, self._theme = form_of(board), board.subject, mdp, theme
        if self._form is Form.SURFACE and board.view.layer is Layer.Q:  # a surface has one height for each state
            board = replace(board, view=board.view.changed(layer=Layer.VALUES))
        self._board, self._shown, self._rect = board, shown(board), inset(rect, 4)
        self._only_actions = self._form is Form.STRATEGY and board.view.layer in (
            Layer.VALUES,
            Layer.EXACT,
            Layer.POLICY,
            Layer.ERROR,
        )
        self._has_legend = not self._only_actions and self._form is not Form.SURFACE
        legend = (_LEGEND_GAP * theme.scale + legend_width(self._shown.scale, theme)) * self._has_legend
        self._body = self._rect.adjusted(0, (LINE + 4) * theme.scale, -legend, 0)

    def paint(self, qpainter: QPainter) -> None:
        theme, grids = self._theme, (part.grid for part in self._parts if isinstance(part, Panel))
        with calling_out(qpainter, self._rect, self._board, self.place_of, 11 * theme.scale, theme, grids):
            self._paint_parts(qpainter)

    def _paint_parts(self, qpainter: QPainter) -> None:
        self._paint_heading(qpainter)
        if self._form is Form.SURFACE:
            for relief in self._reliefs:
                relief.paint(qpainter)
        else:
            self._paint_charts(qpainter)
        if self.table:
            paint_table(qpainter, self.table, in_play(self._board), self._board.motion, self._theme)
        paint_pointers(qpainter, self.place_of, self._board, self._shown, self._theme)

    @property
    def table(self) -> QRectF | None:
        """Where the cards lie."""
        return self._layout.table

    def place_of(self, entry: Entry) -> QRectF | None:
        cell = next(filter(None, (part.cell_of(entry.state) for part in self._parts)), None)
        return band(cell, self._mdp, entry.pair) if cell and entry.pair is not None and self._q is not None else cell

    def entry_at(self, point: QPointF) -> Entry | None:
        for part in self._parts:
            if (state := part.state_at(point)) is not None:
                entries = [Entry(state, pair) for pair in self._mdp.pairs(state)] if self._q is not None else []
                return next(
                    (each for each in entries if (self.place_of(each) or QRectF()).contains(point)), Entry(state)
                )
        return None

    @property
    def _q(self) -> Floats | None:
        return self._shown.q if self._shown.layer is Layer.Q else None

    @property
    def _parts(self) -> Sequence[Panel | Relief]:
        return self._reliefs if self._form is Form.SURFACE else self._layout.panels

    @cached_property
    def _layout(self) -> Layout:
        return arrange(self._body, charts(self._world), self._form is Form.TABLE, self._theme.scale)

    @cached_property
    def _reliefs(self) -> list[Relief]:
        camera, rooms = Camera.of(self._board.view.camera), zip(charts(self._world), halves(self._body), strict=True)
        return [Relief(chart, self._shown, camera, room, self._theme) for chart, room in rooms]

    def _paint_charts(self, qpainter: QPainter) -> None:
        cells, panels = Cells(qpainter, self._shown, self._mdp, self._theme), self._layout.panels
        for panel in panels:
            paint_labels(qpainter, panel, self._theme)
            if self._only_actions:
                cells.paint_strategy(panel)
            elif self._q is not None:
                cells.paint_q(panel, self._q)
            else:
                cells.paint_values(panel, numbers_first=self._form is Form.HEAT_MAP)
        if self._has_legend:
            beside = panels[0].grid.united(panels[1].grid)
            beside.setLeft(self._body.right() + _LEGEND_GAP * self._theme.scale)
            beside.setRight(self._rect.right())
            draw_legend(qpainter, beside, self._shown.scale, self._theme)

    def _paint_heading(self, qpainter: QPainter) -> None:
        """What the numbers are on the left, and on the right the first key that there is room for."""
        theme, title = self._theme, self._title()
        line, size = (
            QRectF(self._rect.left(), self._rect.top(), self._rect.width(), LINE * theme.scale),
            13 * theme.scale,
        )
        draw_text(qpainter, line, title, theme.muted, size, bold=True, align=Align.AlignLeft)
        line.setLeft(line.left() + size * (text_width(title, True) + 1))
        for key in self._keys():
            if 0.85 * size * text_width(key) <= line.width():
                colour = theme.bad if wrong_costs(self._shown, self._mdp).any() else theme.muted
                draw_text(qpainter, line, key, colour, 0.92 * size, align=Align.AlignRight)
                return

    def _title(self) -> str:
        snapshot = self._board.snapshot
        if not self._only_actions:
            return self._shown.title
        if self._shown.layer is Layer.POLICY:
            return "Painted policy"
        if not self._shown.arrows.any():
            return "No actions to show"
        if snapshot and snapshot.setup.choice.algorithm.predicts:
            return "The policy being evaluated"
        return "Optimal strategy" if self._shown.is_exact else "Learned strategy"

    def _keys(self) -> list[str]:
        if self._form is Form.SURFACE or self._shown.layer is Layer.VISITS:
            return []
        costs = wrong_costs(self._shown, self._mdp)
        if wrong := int((costs > 0).sum()):
            if not costs_fit(self._layout.panels[0].cell(0, 0), costs):
                return [f"{wrong} wrong, in red"]
            return [
                f"{wrong} wrong, in red: bets lost in 1,000 such hands",
                f"{wrong} wrong: loss per 1,000 hands",
                f"{wrong} wrong: loss ‰",
            ]
        if self._q is not None:
            side = "top" if stacks(self._layout.panels[0].cell(0, 0), self._mdp) else "left"
            actions = ", ".join(self._mdp.action_names)
            return [f"From the {side} of each cell: {actions}", actions]
        key = key_to_letters(self._mdp)
        longer = key + ", BJ a natural" * self._world.naturals
        return [longer + ", grey not yet visited" * self._shown.has_unknowns, longer, key]
