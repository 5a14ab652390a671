"""The two strategy charts: their labels, what fills their cells, and the same values as 3D surfaces."""

import math

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from rlsim.core.arrays import Floats
from rlsim.drawing.blackjack.layout import LINE, ROW_LABELS, ChartGeometry
from rlsim.drawing.colour_scale import strip_leading_zero
from rlsim.drawing.primitives.plane import PlaneAxis
from rlsim.drawing.primitives.shapes import inset, painter_state, pen
from rlsim.drawing.primitives.surface3d import OrbitCamera
from rlsim.drawing.primitives.surface_plot import SurfacePlot
from rlsim.drawing.primitives.text import LEFT, LEGIBLE_TEXT, RIGHT, draw_text, text_width
from rlsim.drawing.theme import Theme, mixed, text_colour_on
from rlsim.drawing.visibility import VisibleData
from rlsim.mdp.policies import greedy_actions
from rlsim.mdp.table import MDP
from rlsim.runs.view_state import BoardLayer
from rlsim.worlds.blackjack.hands import CARD_NAMES
from rlsim.worlds.blackjack.strategy_chart import StrategyChart, action_letter, action_letters

_FINE = 0.1  # numbers that all lie within this get a third decimal
_LEGIBLE = 9  # pixels
_DEALER = PlaneAxis("Dealer shows", np.arange(10.0), CARD_NAMES)


def draw_caption(qpainter: QPainter, line: QRectF, chart: StrategyChart, theme: Theme) -> None:
    size = 13 * theme.scale
    draw_text(qpainter, line, chart.title, theme.ink, size, bold=True, align=LEFT)
    rest = line.adjusted(size * (text_width(chart.title, True) + 0.6), 0, 0, 0)
    meaning = "a usable ace" if chart.hands[0].soft else "no usable ace"
    longer = f"{meaning} · sum against dealer's card"
    text = longer if 0.85 * size * text_width(longer) <= rest.width() else meaning
    draw_text(qpainter, rest, text, theme.muted, 0.85 * size, align=LEFT)


def draw_labels(qpainter: QPainter, panel: ChartGeometry, theme: Theme) -> None:
    """The caption, the sums down the left side and the dealer's cards along the bottom."""
    draw_caption(qpainter, panel.caption, panel.chart, theme)
    unit, first = theme.scale, panel.cell(0, 0)
    size = min(12 * unit, max(first.height(), LEGIBLE_TEXT))
    for row, label in list(enumerate(panel.chart.labels))[:: math.ceil(size / first.height())]:
        beside = QRectF(first.left() - ROW_LABELS * unit, panel.cell(row, 0).top(), 19 * unit, first.height())
        draw_text(qpainter, beside, label, theme.muted, size, align=RIGHT)
    for column, label in enumerate(CARD_NAMES):
        below = QRectF(panel.cell(0, column).left(), panel.grid.bottom(), first.width(), LINE * unit)
        draw_text(qpainter, below, label, theme.muted, size)


def actions_fit_stacked(cell: QRectF, mdp: MDP) -> bool:
    """Whether a cell has room for a line of text for each action. If not, the actions stand side by side."""
    return cell.height() >= (_LEGIBLE + 3) * len(mdp.action_names) and cell.width() >= 3 * _LEGIBLE + 2


def action_rect(cell: QRectF, mdp: MDP, pair: int) -> QRectF:
    """The part of its state's cell where a pair's Q is drawn."""
    pairs, inner = mdp.pairs(mdp.state_of[pair]), inset(cell, 1)
    width, height, place = inner.width() / len(pairs), inner.height() / len(pairs), pair - pairs.start
    if actions_fit_stacked(cell, mdp):
        return QRectF(inner.left(), inner.top() + place * height, inner.width(), height)
    return QRectF(inner.left() + place * width, inner.top(), width, inner.height())


def mistake_costs(shown: VisibleData, mdp: MDP) -> Floats:
    """Per state: what its action loses against the best one, where the layer tells."""
    return np.zeros(mdp.state_count) if shown.losses is None else mdp.per_state(np.maximum, shown.losses)


def _cost_text(cost: float) -> str:
    """Per 1,000 hands, which takes few digits, so that they can be large."""
    return f"{1000 * cost:.0f}" if cost >= 0.0005 else "<1"


def costs_fit(cell: QRectF, costs: Floats) -> bool:
    """Whether every cost is legible in a cell of this size. If not, a wrong cell shows its action's letter in red."""
    return cell.height() >= LEGIBLE_TEXT and cell.width() >= LEGIBLE_TEXT * text_width(_cost_text(costs.max()))


class ChartCellRenderer:
    """Three ways to fill a panel."""

    def __init__(self, qpainter: QPainter, shown: VisibleData, mdp: MDP, theme: Theme) -> None:
        self._qpainter, self._shown, self._mdp, self._theme = qpainter, shown, mdp, theme
        has_arrow = (shown.arrows > 0) & (shown.layer is not BoardLayer.VISITS)
        self._likeliest = greedy_actions(mdp, shown.arrows) & has_arrow
        self._costs = mistake_costs(shown, mdp)
        self._letters = [action_letters(mdp, state, self._likeliest) for state in range(mdp.state_count)]

    def draw_values(self, panel: ChartGeometry, numbers_first: bool) -> None:
        """`numbers_first` picks between number and letter where only one has room. A wrong cell shows its cost."""
        shown, first = self._shown, panel.cell(0, 0)
        values, costs = shown.values.tolist(), self._costs.tolist()
        pixels = shown.scale.pixels(shown.values, self._theme).tolist()
        size, short = self._number_size(first.width(), 0.4 * first.height())
        alone = max(min(0.75 * first.height(), 13 * self._theme.scale), min(first.height(), LEGIBLE_TEXT))
        both = size >= _LEGIBLE * self._theme.scale
        if not both:
            size, short = self._number_size(first.width(), 0.8 * first.height())
        letter = 0.9 * min(size, first.width() / 3.5)  # the width that one takes beside a number
        beside = self._number_size(first.width() - letter + 3, 0.85 * first.height())
        least = _LEGIBLE * self._theme.scale
        lettered = self._corners_of_regions(panel) if size >= least else None  # the other cells show their numbers
        for state, cell in panel.cells():
            cost, chosen = costs[state], self._letters[state]
            fill = self._theme.bad if cost else QColor.fromRgba(pixels[state])
            self._fill(cell, fill)
            text = self._text(values[state], short) if not cost else _cost_text(cost)
            if both and chosen and text:
                self._write(cell.translated(0, -0.56 * size), chosen, fill, size, bold=True)
                self._write(cell.translated(0, 0.56 * size), text, fill, size)
            elif cost:
                self._write_cost(cell, cost, chosen, alone)
            elif text and chosen and beside[0] >= least:
                self._write(
                    QRectF(cell.left() + 1, cell.top(), letter + 1, cell.height()), chosen, fill, beside[0], True
                )
                self._write(cell.adjusted(letter, 0, 0, 0), self._text(values[state], beside[1]), fill, beside[0])
            elif text and size >= _LEGIBLE and (numbers_first or not chosen or (lettered and state not in lettered)):
                self._write(cell, text, fill, size)
            else:
                self._write(cell, chosen, fill, alone, bold=True)
        self._draw_frontier(panel)

    def draw_q(self, panel: ChartGeometry, q: Floats) -> None:
        """A band for each action. The chosen one's number is bold; with no room for numbers it has its letter."""
        mdp, first = self._mdp, panel.cell(0, 0)
        numbers, pixels = q.tolist(), self._shown.scale.pixels(q, self._theme).tolist()
        size, short = self._number_size(first.width(), 0.8 * first.height() / len(mdp.action_names))
        for state, cell in panel.cells():
            for pair in mdp.pairs(state):
                part, fill = action_rect(cell, mdp, pair), QColor.fromRgba(pixels[pair])
                self._qpainter.fillRect(part, fill)
                if actions_fit_stacked(first, mdp):
                    self._write(part, self._text(numbers[pair], short), fill, size, bool(self._likeliest[pair]))
                elif self._likeliest[pair]:
                    letter = action_letter(mdp.action_name(pair))
                    self._write(part, letter, fill, min(0.7 * part.height(), 12), bold=True)

    def draw_strategy(self, panel: ChartGeometry) -> None:
        """Tied or random actions share their cell by their weights. A wrong cell shows its cost."""
        theme, mdp, arrows = self._theme, self._mdp, self._shown.arrows.tolist()
        height = panel.cell(0, 0).height()
        size = min(max(0.45 * height, 11 * theme.scale), 0.8 * height)
        fills = theme.wall, mixed(theme.panel, theme.count, 0.2), theme.count
        costs = self._costs.tolist()
        for state, cell in panel.cells():
            if costs[state]:
                self._fill(cell, theme.bad)
                self._write_cost(cell, costs[state], self._letters[state], size)
                continue
            chosen = [pair for pair in mdp.pairs(state) if arrows[pair] > 0]
            self._fill(cell, theme.unknown)
            part, total = inset(cell, 0.6), sum(arrows[pair] for pair in chosen)
            for pair in chosen:
                part.setWidth((cell.width() - 1.2) * arrows[pair] / total)
                fill = fills[mdp.action[pair]]
                self._qpainter.fillRect(part, fill)
                self._write(part, action_letter(mdp.action_name(pair)), fill, size, bold=True)
                part.moveLeft(part.right())

    def _corners_of_regions(self, panel: ChartGeometry) -> set[int]:
        """The states whose action differs from those above and to the left. Every region has one."""
        chosen = np.pad(np.array(self._letters)[panel.chart.states], (1, 0))
        is_corner = (chosen[1:, 1:] != chosen[:-1, 1:]) & (chosen[1:, 1:] != chosen[1:, :-1])
        return set(panel.chart.states[is_corner].tolist())

    def _draw_frontier(self, panel: ChartGeometry) -> None:
        """A line wherever the action changes from one cell to the next: the staircase of the book's figure."""
        chosen = np.array(self._letters)[panel.chart.states]

        def changes(before: np.typing.NDArray[np.str_], after: np.typing.NDArray[np.str_]) -> list[QRectF]:
            changed = (before != after) & (before != "") & (after != "")
            return [panel.cell(*place) for place in np.argwhere(changed).tolist()]

        lines = [QLineF(cell.bottomLeft(), cell.bottomRight()) for cell in changes(chosen[:-1], chosen[1:])]
        lines += [QLineF(cell.topRight(), cell.bottomRight()) for cell in changes(chosen[:, :-1], chosen[:, 1:])]
        with painter_state(self._qpainter):
            self._qpainter.setPen(pen(self._theme.ink, 2 if panel.grid.width() > 250 else 1.4))
            self._qpainter.drawLines(lines)

    def _number_size(self, width: float, height: float) -> tuple[float, bool]:
        """One size for all numbers, and whether they must do without a leading 0 to reach it."""
        tallest = min(height, max(14 * self._theme.scale, 0.25 * width))
        longest = "−0.000" if self._shown.scale.limit < _FINE else "−0.00"
        short = (width - 5) / text_width(longest) < min(tallest, 11 * self._theme.scale)
        return int(min(tallest, (width - 5) / text_width(strip_leading_zero(longest) if short else longest))), short

    def _text(self, value: float, short: bool) -> str:
        scale = self._shown.scale
        text = "" if math.isnan(value) else scale.text(value, finer=-(scale.limit < _FINE))
        return strip_leading_zero(text) if short else text

    def _fill(self, cell: QRectF, fill: QColor) -> None:
        self._qpainter.fillRect(inset(cell, 0.6), fill)

    def _write_cost(self, cell: QRectF, cost: float, chosen: str, size: float) -> None:
        if costs_fit(cell, self._costs):
            self._write(cell, _cost_text(cost), self._theme.bad, max(size, LEGIBLE_TEXT))
        else:
            self._write(cell, chosen, self._theme.bad, size, bold=True)

    def _write(self, rect: QRectF, text: str, fill: QColor, size: float, bold: bool = False) -> None:
        draw_text(self._qpainter, rect, text, text_colour_on(fill), size, bold)


class ValueSurface:
    """One chart as a surface. Naturals have no sum of their own to stand on, and are left out."""

    def __init__(
        self, chart: StrategyChart, shown: VisibleData, camera: OrbitCamera, rect: QRectF, theme: Theme
    ) -> None:
        self._chart, self._rect, self._theme = chart, rect, theme
        self._states = chart.states[[not hand.natural for hand in chart.hands]][::-1]
        sums = PlaneAxis("Player's sum", np.arange(chart.hands[-1].total, 22.0))
        scale, values = shown.scale, shown.values[self._states]
        span = 0 if scale.counts else -scale.limit, scale.limit
        under_caption = rect.adjusted(0, LINE * theme.scale / 2, 0, 0)
        self._plot = SurfacePlot(under_caption, _DEALER, sums, values, scale, camera, theme, span)

    def draw(self, qpainter: QPainter) -> None:
        rect, theme = self._rect, self._theme
        line = QRectF(rect.left(), rect.top(), min(rect.width(), 170 * theme.scale), LINE * theme.scale)
        draw_caption(qpainter, line, self._chart, theme)
        self._plot.draw(qpainter)

    def cell_of(self, state: int) -> QRectF | None:
        found = np.argwhere(self._states == state).tolist()
        return self._plot.cell(*found[0]) if found else None

    def state_at(self, point: QPointF) -> int | None:
        found = self._plot.cell_at(point)
        return None if found is None else int(self._states[found])
