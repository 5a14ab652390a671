"""The panels that a board with two axes is made of. Each draws one section of the states, and finds them again."""

from typing import Protocol

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from rlsim.core.arrays import Flags, Floats
from rlsim.core.explanation import TableEntry
from rlsim.drawing.colour_scale import ColourScale
from rlsim.drawing.coordinates.section import Section
from rlsim.drawing.primitives.maps import ABSENT, UNDECIDED, ActionStyle, draw_heat_map, draw_policy_map
from rlsim.drawing.primitives.plane import Plane
from rlsim.drawing.primitives.shapes import box_at, inset, stroke_with
from rlsim.drawing.primitives.surface_plot import SurfacePlot
from rlsim.drawing.primitives.text import draw_text
from rlsim.drawing.theme import Theme
from rlsim.mdp.policies import greedy_actions
from rlsim.mdp.table import MDP

CAPTION_HEIGHT = 20  # at text scale 1

_LEAST_SHARED_CELL = 5  # pixels; a smaller cell shows only the first of its likeliest actions


class BoardPanel(Protocol):
    def draw(self, qpainter: QPainter) -> None: ...

    def place_of(self, entry: TableEntry) -> QRectF | None: ...

    def entry_at(self, point: QPointF) -> TableEntry | None: ...


class MapPanel:
    """A plane under a caption. A `bare` one leaves the titles of the axes to the board's heading."""

    def __init__(self, rect: QRectF, caption: str, section: Section, theme: Theme, bare: bool) -> None:
        x, y = (axis._replace(title="" if bare else axis.title) for axis in (section.x, section.y))
        self.caption, self.section, self.theme = caption, section, theme
        self.plane = Plane(rect.adjusted(0, CAPTION_HEIGHT * theme.scale, 0, 0), x, y, theme, square=True)

    def draw(self, qpainter: QPainter) -> None:
        area, height = self.plane.area, CAPTION_HEIGHT * self.theme.scale
        line = box_at(QPointF(area.center().x(), area.top() - height / 2), area.width() + 2 * height, height)
        draw_text(qpainter, line, self.caption, self.theme.ink, 13 * self.theme.scale, bold=True)
        self.plane.draw_axes(qpainter)
        stroke_with(qpainter, self.theme.border)
        qpainter.drawRect(area)

    def place_of(self, entry: TableEntry) -> QRectF | None:
        cell = self.section.cell_of(entry.state)
        return None if cell is None else self.plane.cell(*cell)

    def entry_at(self, point: QPointF) -> TableEntry | None:
        return self.section.entry_in(self.plane.cell_at(point))


class HeatPanel(MapPanel):
    """The numbers of the states, or with `pairs` those of one action, where a state that lacks it has −1."""

    def __init__(
        self,
        rect: QRectF,
        caption: str,
        section: Section,
        theme: Theme,
        bare: bool,
        numbers: Floats,
        scale: ColourScale,
        pairs: np.ndarray | None = None,
    ) -> None:
        super().__init__(rect, caption, section, theme, bare)
        self._numbers, self._scale, self._pairs = numbers, scale, pairs

    def draw(self, qpainter: QPainter) -> None:
        super().draw(qpainter)
        entries = self.section.states if self._pairs is None else self.section.of(self._pairs, -1)
        draw_heat_map(qpainter, self.plane, self._numbers[entries], self._scale, entries >= 0)

    def place_of(self, entry: TableEntry) -> QRectF | None:
        is_elsewhere = self._pairs is not None and entry.pair not in (None, self._pairs[entry.state])
        return None if is_elsewhere else super().place_of(entry)

    def entry_at(self, point: QPointF) -> TableEntry | None:
        entry = super().entry_at(point)
        if entry is None or self._pairs is None or self._pairs[entry.state] < 0:
            return entry
        return TableEntry(entry.state, int(self._pairs[entry.state]))


class PolicyPanel(MapPanel):
    """The actions that have `weights`. A state that is `wrong` gets a red frame."""

    def __init__(
        self,
        rect: QRectF,
        caption: str,
        section: Section,
        theme: Theme,
        bare: bool,
        mdp: MDP,
        weights: Floats,
        styles: list[ActionStyle],
        wrong: Flags | None = None,
    ) -> None:
        super().__init__(rect, caption, section, theme, bare)
        self._mdp, self._weights, self._styles, self._wrong = mdp, weights, styles, wrong

    def draw(self, qpainter: QPainter) -> None:
        super().draw(qpainter)
        mdp, weights, section = self._mdp, self._weights, self.section
        likeliest = np.flatnonzero(greedy_actions(mdp, weights) & (weights > 0))[::-1]
        actions = np.where(mdp.live, UNDECIDED, ABSENT)
        actions[mdp.state_of[likeliest]] = mdp.action[likeliest]
        mixtures = {}
        if self.plane.cell_size >= _LEAST_SHARED_CELL:
            for row, column in np.argwhere(section.of(mdp.per_state(np.add, weights > 0), 0) > 1).tolist():
                pairs = mdp.pairs(section.states[row, column])
                mixtures[row, column] = {int(mdp.action[pair]): weights[pair] for pair in pairs if weights[pair] > 0}
        draw_policy_map(qpainter, self.plane, section.of(actions, ABSENT).astype(int), self._styles, mixtures)
        if self._wrong is not None and self.plane.cell_size >= 3:
            stroke_with(qpainter, self.theme.bad, min(2, self.plane.cell_size / 5))
            for cell in np.argwhere(section.of(self._wrong, 0)).tolist():
                qpainter.drawRect(inset(self.plane.cell(*cell), 1))


class SurfacePanel:
    def __init__(self, rect: QRectF, caption: str, section: Section, theme: Theme, plot: SurfacePlot) -> None:
        self._rect, self._caption, self._section, self._theme, self._plot = rect, caption, section, theme, plot

    def draw(self, qpainter: QPainter) -> None:
        rect, theme = self._rect, self._theme
        line = QRectF(rect.left(), rect.top(), rect.width(), CAPTION_HEIGHT * theme.scale)
        draw_text(qpainter, line, self._caption, theme.ink, 13 * theme.scale, bold=True)
        self._plot.draw(qpainter)

    def place_of(self, entry: TableEntry) -> QRectF | None:
        cell = self._section.cell_of(entry.state)
        return None if cell is None else self._plot.cell(*cell)

    def entry_at(self, point: QPointF) -> TableEntry | None:
        return self._section.entry_in(self._plot.cell_at(point))
