"""States along one axis: their values as a line, and under it a dot for each action of the policy."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from rlsim.core.arrays import Flags, Floats
from rlsim.core.explanation import TableEntry
from rlsim.drawing.coordinates.section import Section
from rlsim.drawing.primitives.axis_ticks import AXIS_WIDTH, ValueAxis
from rlsim.drawing.primitives.line_plot import line_points, unbroken_stretches
from rlsim.drawing.primitives.plane import Plane, PlaneAxis
from rlsim.drawing.primitives.shapes import box_at, fill_with, pen, polygon_of, stroke_with
from rlsim.drawing.theme import Theme, mixed
from rlsim.drawing.visibility import VisibleData
from rlsim.mdp.coordinates import action_amounts
from rlsim.mdp.table import MDP
from rlsim.runs.view_state import BoardLayer

_LEAST_DOTTED = 6  # pixels between states; closer ones are only a line


class LinePanel:
    """The exact values are a dashed line beside the learned ones."""

    def __init__(self, rect: QRectF, section: Section, shown: VisibleData, live: Flags, theme: Theme) -> None:
        self._section, self._scale, self._theme = section, shown.scale, theme
        self._values = section.of(shown.values)[0]
        self._exact = None if shown.target is None else section.of(np.where(live, shown.target, np.nan))[0]
        self._is_live = section.of(live, 0)[0] > 0
        self.plane = Plane(rect, section.x, section.y, theme)
        self.plane.fit(plot_area(rect, theme), math.inf)
        spanned = self._values if self._exact is None else np.r_[self._values, self._exact]
        self._axis = ValueAxis.covering(self.plane.area, spanned)

    def draw(self, qpainter: QPainter) -> None:
        theme, spacing = self._theme, self.plane.cell_width
        self._axis.draw(qpainter, theme)
        self.plane.draw_x_axis(qpainter)
        if self._exact is not None:
            self._draw_line(qpainter, self._exact, theme.muted, dashed=True)
        self._draw_line(qpainter, np.where(self._is_live, self._values, np.nan), theme.ink)
        known = ~np.isnan(self._values)
        joined = known & self._is_live
        joined &= np.r_[False, joined[:-1]] | np.r_[joined[1:], False]
        radius = min(max(0.35 * spacing, 1.5), 6 * theme.scale)
        for column in np.flatnonzero(known if spacing >= _LEAST_DOTTED else known & ~joined).tolist():
            fill_with(qpainter, self._scale.colour(self._values[column], theme), pen(theme.ink, 0.8))
            qpainter.drawEllipse(self._point(column), radius, radius)

    def place_of(self, entry: TableEntry) -> QRectF | None:
        cell, side = self._section.cell_of(entry.state), 16 * self._theme.scale
        return None if cell is None else box_at(self._point(cell[1]), side, side)

    def entry_at(self, point: QPointF) -> TableEntry | None:
        return self._section.entry_in(self.plane.cell_at(point))

    def _point(self, column: int) -> QPointF:
        """An unknown one lies at 0."""
        return QPointF(self.plane.cell(0, column).center().x(), self._axis.y(np.nan_to_num(self._values[column])))

    def _draw_line(self, qpainter: QPainter, values: Floats, colour: QColor, dashed: bool = False) -> None:
        """It is broken wherever a value is unknown."""
        stroke_with(qpainter, colour, 2 if len(values) <= 200 else 1, dashed)  # a long, wide line is slow to draw
        for stretch in unbroken_stretches(line_points(self.plane, self._axis, values)):
            qpainter.drawPolyline(polygon_of(stretch))


class ActionsPanel:
    """A cell for every action on offer, coloured by Q on the layers that have one for each."""

    def __init__(self, rect: QRectF, section: Section, shown: VisibleData, mdp: MDP, theme: Theme) -> None:
        self._shown, self._mdp, self._theme, self._section = shown, mdp, theme, section
        amounts = action_amounts(mdp.action_names)
        if amounts is None:
            self._rows = np.arange(len(mdp.action_names))
            y = PlaneAxis("", self._rows.astype(float), mdp.action_names)
        else:
            self._rows, y = np.argsort(np.argsort(amounts)), PlaneAxis("action", np.sort(amounts))
        self.plane = Plane(rect, section.x, y, theme)
        self.plane.fit(plot_area(rect, theme), math.inf)
        columns = np.full(mdp.state_count + 1, -1)  # the extra one takes the cells that are no state
        columns[section.states[0]] = np.arange(len(section.x.values))
        self._pairs = np.flatnonzero(columns[mdp.state_of] >= 0)
        self._cells = self._rows[mdp.action[self._pairs]], columns[mdp.state_of[self._pairs]]

    def draw(self, qpainter: QPainter) -> None:
        shown, theme, plane = self._shown, self._theme, self.plane
        q = shown.q if shown.layer in (BoardLayer.Q, BoardLayer.VISITS) else None
        pixels = np.zeros((len(plane.y.values), len(plane.x.values)), np.uint32)
        offered = mixed(theme.panel, theme.border, 0.55).rgba()
        pixels[self._cells] = offered if q is None else shown.scale.pixels(q[self._pairs], theme)
        plane.fill(qpainter, pixels)
        plane.draw_axes(qpainter)
        weights, largest = shown.arrows[self._pairs], min(max(0.7 * plane.cell_size, 4), 14 * theme.scale)
        chosen = np.flatnonzero(weights)[:: math.ceil(len(plane.x.values) / plane.area.width())]
        for at, centre in zip(chosen.tolist(), plane.centres(*self._cells)[chosen].tolist(), strict=True):
            size, wrong = largest * math.sqrt(weights[at]), shown.losses is not None and shown.losses[self._pairs[at]]
            qpainter.fillRect(box_at(QPointF(*centre), size, size), theme.bad if wrong else theme.ink)

    def place_of(self, entry: TableEntry) -> QRectF | None:
        cell = self._section.cell_of(entry.state)
        if cell is None or entry.pair is None:
            return None
        return self.plane.cell(self._rows[self._mdp.action[entry.pair]], cell[1])

    def entry_at(self, point: QPointF) -> TableEntry | None:
        if (cell := self.plane.cell_at(point)) is None or (state := int(self._section.states[0, cell[1]])) < 0:
            return None
        mdp = self._mdp
        return TableEntry(
            state, next((pair for pair in mdp.pairs(state) if self._rows[mdp.action[pair]] == cell[0]), None)
        )


def plot_area(rect: QRectF, theme: Theme) -> QRectF:
    """The same for both panels, so that their states line up."""
    unit = theme.scale
    return rect.adjusted((AXIS_WIDTH + 14) * unit, 10 * unit, -18 * unit, -38 * unit)
