"""A board whose states have coordinates, laid out as the panels of one form."""

import math
from functools import cached_property

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from rlsim.core.arrays import Floats
from rlsim.core.explanation import TableEntry
from rlsim.core.number_phrases import subscripted
from rlsim.drawing.board import Board
from rlsim.drawing.coordinates.line import ActionsPanel, LinePanel
from rlsim.drawing.coordinates.panels import BoardPanel, HeatPanel, PolicyPanel, SurfacePanel
from rlsim.drawing.coordinates.section import Section
from rlsim.drawing.primitives.maps import ActionStyle, action_styles, draw_action_key
from rlsim.drawing.primitives.margins import LEGEND_WIDTH, content_rect, draw_margins
from rlsim.drawing.primitives.markers import EntryLocator, draw_agent, draw_ring, ringed_entries, with_callouts
from rlsim.drawing.primitives.shapes import box_at, inset
from rlsim.drawing.primitives.surface3d import OrbitCamera
from rlsim.drawing.primitives.surface_plot import SurfacePlot
from rlsim.drawing.theme import Theme, faded
from rlsim.drawing.visibility import visible_data
from rlsim.mdp.coordinates import action_amounts
from rlsim.mdp.table import MDP
from rlsim.runs.policy_history import earlier_policies
from rlsim.runs.view_state import BoardLayer, Hideable

MAPS, HEAT_MAP, POLICY_MAP, SURFACE, LINE, POLICIES = "maps", "heat map", "policy map", "surface", "line", "policies"

_MAX_PANELS = 12
_MAX_SOURCES, _MAX_FLASHED = 24, 200
_KEY_HEIGHT = 20


class CoordinatesPicture:
    def __init__(self, rect: QRectF, board: Board, mdp: MDP, theme: Theme, form: str) -> None:
        self.rect, self.board, self.mdp, self.theme = rect, board, mdp, theme
        self.shown, self.section = visible_data(board), Section(board, mdp, 1 if form == LINE else 2)
        self._has_choice = len(mdp.action_names) > 1
        if form == POLICIES and (self.shown.layer is not BoardLayer.VALUES or Hideable.ARROWS in board.view.hidden):
            form = MAPS
        has_few_actions = len(mdp.action_names) <= _MAX_PANELS
        self._by_action = form in (MAPS, HEAT_MAP) and self.shown.layer is BoardLayer.Q and has_few_actions
        self._by_action &= self.shown.q is not None
        only_values = not self._has_choice or self._by_action or self.shown.layer is BoardLayer.VISITS
        self.form = HEAT_MAP if form == MAPS and only_values else form
        self._has_legend = self.form in (MAPS, HEAT_MAP) or (form == LINE and self.shown.layer is BoardLayer.Q)
        self._has_key = self.form in (MAPS, POLICY_MAP, POLICIES) and action_amounts(mdp.action_names) is None
        spare = 0 if self._has_legend else (LEGEND_WIDTH - 4) * theme.scale
        self._body = content_rect(rect, theme).adjusted(0, 0, spare, -_KEY_HEIGHT * theme.scale * self._has_key)

    def draw(self, qpainter: QPainter) -> None:
        board, theme, body = self.board, self.theme, self._body
        with with_callouts(qpainter, self.rect, board, self.place_of, 11 * theme.scale, theme):
            draw_margins(qpainter, self.rect, self._heading(), self.shown.scale if self._has_legend else None, theme)
            for panel in self.panels:
                panel.draw(qpainter)
            if self._has_key:
                line = QRectF(body.left(), body.bottom(), body.width(), _KEY_HEIGHT * theme.scale)
                draw_action_key(qpainter, line, self._styles, theme)
            for panel in self.panels[-2:] if self.form == POLICIES else self.panels:
                draw_rings(qpainter, board, panel.place_of, theme)
            agent = board.snapshot.agent if board.snapshot and not board.still else None
            if agent is not None and (cell := self.place_of(TableEntry(agent))):
                radius = min(max(0.25 * min(cell.width(), cell.height()), 7), 14 * theme.scale)
                draw_agent(qpainter, cell.topRight(), radius, theme)

    def place_of(self, entry: TableEntry) -> QRectF | None:
        return next(filter(None, (panel.place_of(entry) for panel in self.panels)), None)

    def entry_at(self, point: QPointF) -> TableEntry | None:
        return next(filter(None, (panel.entry_at(point) for panel in self.panels)), None)

    @cached_property
    def panels(self) -> list[BoardPanel]:
        if self.form == LINE:
            return self._line_panels()
        if self.form == POLICIES:
            return self._policy_panels()
        if self._by_action:
            return self._action_panels()
        if self.form == SURFACE:
            return [self._surface(self._body, "")]
        shown, rooms = self.shown, self._rooms(2 if self.form == MAPS else 1)
        caption = {BoardLayer.ERROR: "Error"}.get(shown.layer, "Values") if self.form == MAPS else ""
        heat = HeatPanel(rooms[0], caption, self.section, self.theme, False, shown.values, shown.scale)
        policy = self._policy(rooms[-1], caption and "Policy", shown.arrows, False)
        return [heat, policy] if self.form == MAPS else [heat if self.form == HEAT_MAP else policy]

    @cached_property
    def _styles(self) -> list[ActionStyle]:
        labels = getattr(self.board.subject, "action_labels", {})
        names = tuple(labels.get(name, name) for name in self.mdp.action_names)
        return action_styles(names, self.theme, amounts=action_amounts(names) is not None)

    def _heading(self) -> str:
        shown = self.shown
        parts = [shown.title, self.section.caption]
        if self.form == POLICIES or self._by_action:
            parts += [f"→ {self.section.x.title}", f"↕ {self.section.y.title}"]
        if self.form == LINE:
            parts.append("" if shown.target is None else "dashed: exact")
            parts.append("a dot below marks each of the policy's actions" if self._has_choice else "")
        if shown.losses is not None and shown.losses.any() and self.form in (MAPS, POLICY_MAP, LINE):
            parts.append("red: a wrong action")
        parts.append(
            "grey: not updated yet" if shown.has_unknowns and shown.has_values and self.form in (MAPS, HEAT_MAP) else ""
        )
        return "  ·  ".join(filter(None, parts))

    def _line_panels(self) -> list[BoardPanel]:
        body, mdp, theme = self._body, self.mdp, self.theme
        if not self._has_choice:
            return [LinePanel(body, self.section, self.shown, mdp.live, theme)]
        height = min(body.height() / 2, (48 + 26 * len(mdp.action_names)) * theme.scale)
        above, below = body.adjusted(0, 0, 0, -height), body.adjusted(0, body.height() - height, 0, 0)
        line = LinePanel(above, self.section, self.shown, mdp.live, theme)
        return [line, ActionsPanel(below, self.section, self.shown, mdp, theme)]

    def _policy_panels(self) -> list[BoardPanel]:
        """As in Sutton and Barto's figure 4.2. Of very many policies, it has the first and the latest."""
        assert self.board.learned
        policies = list(enumerate(earlier_policies(self.mdp, self.board.learned)))
        del policies[1 : max(len(policies) + 2 - _MAX_PANELS, 1)]
        *rooms, last = self._rooms(len(policies) + 1)
        maps = [
            self._policy(room, subscripted("π", number), weights, bare=True)
            for room, (number, weights) in zip(rooms, policies, strict=True)
        ]
        return [*maps, self._surface(last, "V")]

    def _action_panels(self) -> list[BoardPanel]:
        mdp, shown, panels = self.mdp, self.shown, list[BoardPanel]()
        assert shown.q is not None
        for action, room in enumerate(self._rooms(len(mdp.action_names))):
            pairs = np.full(mdp.state_count, -1)
            pairs[mdp.state_of[mdp.action == action]] = np.flatnonzero(mdp.action == action)
            caption = self._styles[action].name
            panels.append(HeatPanel(room, caption, self.section, self.theme, True, shown.q, shown.scale, pairs))
        return panels

    def _policy(self, room: QRectF, caption: str, weights: Floats, bare: bool) -> PolicyPanel:
        losses = self.shown.losses
        wrong = None if losses is None else self.mdp.per_state(np.maximum, losses) > 0
        return PolicyPanel(room, caption, self.section, self.theme, bare, self.mdp, weights, self._styles, wrong)

    def _surface(self, room: QRectF, caption: str) -> SurfacePanel:
        camera = OrbitCamera.of(self.board.view.camera)
        section, shown = self.section, self.shown
        plot = SurfacePlot(room, section.x, section.y, section.of(shown.values), shown.scale, camera, self.theme)
        return SurfacePanel(room, caption, section, self.theme, plot)

    def _rooms(self, count: int) -> list[QRectF]:
        """Equal parts of the body, in as many columns as make the maps largest."""
        body, margin = self._body, 55 * self.theme.scale
        aspect = len(self.section.x.values) / len(self.section.y.values)

        def room(columns: int) -> tuple[float, float]:
            return body.width() / columns, body.height() / math.ceil(count / columns)

        columns = max(range(1, count + 1), key=lambda n: min(room(n)[0] - margin, (room(n)[1] - margin) * aspect))
        width, height = room(columns)
        return [
            QRectF(body.left() + at % columns * width, body.top() + at // columns * height, width, height)
            for at in range(count)
        ]


def draw_rings(qpainter: QPainter, board: Board, place: EntryLocator, theme: Theme) -> None:
    """Round the states whose best action has just changed, the selected one, and those of the update and the marks."""
    rings = ringed_entries(board, theme, "marked", "selected", "formula", "marks")
    if sum(colour is theme.source for _, colour in rings) > _MAX_SOURCES:  # they would hide the whole map
        rings = [ring for ring in rings if ring[1] is not theme.source]
    if Hideable.ARROWS not in board.view.hidden and len(board.flash) <= _MAX_FLASHED:
        rings[:0] = [(TableEntry(state), faded(theme.flash, fade)) for state, fade in board.flash.items()]
    for entry, colour in rings:
        if cell := place(entry):
            cell = box_at(cell.center(), max(cell.width(), 8), max(cell.height(), 8))
            draw_ring(qpainter, inset(cell, -1.5), colour, 2.5 * theme.scale, 3)
