"""The values as two surfaces over the player's sum and the dealer's card (Sutton and Barto, figure 5.1)."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from rlsim.core.explanation import format_number
from rlsim.drawing.blackjack.chart_cells import draw_caption
from rlsim.drawing.blackjack.layout import LINE
from rlsim.drawing.primitives.shapes import box_at, pen
from rlsim.drawing.primitives.surface3d import OrbitCamera, Surface, SurfaceAxis, SurfaceRenderer
from rlsim.drawing.theme import Theme
from rlsim.drawing.visibility import VisibleData
from rlsim.worlds.blackjack.hands import CARD_NAMES
from rlsim.worlds.blackjack.strategy_chart import StrategyChart

_DEALER = SurfaceAxis("Dealer shows", 0, 9, dict(enumerate(CARD_NAMES)))


class ValueSurface:
    """One chart as a surface. Naturals have no sum of their own to stand on, and are left out."""

    def __init__(
        self, chart: StrategyChart, shown: VisibleData, camera: OrbitCamera, rect: QRectF, theme: Theme
    ) -> None:
        self._chart, self._shown, self._rect, self._theme = chart, shown, rect, theme
        self._states = chart.states[[not hand.natural for hand in chart.hands]][::-1]
        totals = range(chart.hands[-1].total, 22)
        sums = SurfaceAxis("Player's sum", 0, len(totals) - 1, {row: str(total) for row, total in enumerate(totals)})
        scale, values = shown.scale, shown.values[self._states]
        if scale.counts:
            height = SurfaceAxis("", 0, 1, {0: "0", 1: scale.text(scale.limit)})
        else:
            height = SurfaceAxis(
                "", -1, 1, {-1: format_number(-scale.limit), 0: "0", 1: f"+{format_number(scale.limit)}"}
            )
        surface = Surface(_DEALER, sums, height, scale.shares(values), scale.pixels(values, theme))
        text_size = min(12.0, max(9.0, min(rect.width() / 30, rect.height() / 22) / theme.scale))
        self._renderer = SurfaceRenderer(
            surface, camera, rect.adjusted(0, LINE * theme.scale / 2, 0, 0), theme, text_size
        )

    def draw(self, qpainter: QPainter) -> None:
        rect, theme = self._rect, self._theme
        draw_caption(
            qpainter,
            QRectF(rect.left(), rect.top(), min(rect.width(), 170 * theme.scale), LINE * theme.scale),
            self._chart,
            theme,
        )
        self._renderer.paint(qpainter)
        values = self._shown.values[self._states]
        if np.isnan(values).any():  # a facet needs four values, so until all are known each has a dot
            qpainter.setPen(pen(theme.ink, 0.8))
            for row, column in np.argwhere(~np.isnan(values)).tolist():
                qpainter.setBrush(self._shown.scale.colour(values[row, column], theme))
                qpainter.drawEllipse(self._point(row, column), 2.5, 2.5)

    def cell_of(self, state: int) -> QRectF | None:
        """A small square round the state's point."""
        found = np.argwhere(self._states == state).tolist()
        return box_at(self._point(*found[0]), 14, 14) if found else None

    def state_at(self, point: QPointF) -> int | None:
        found = self._renderer.point_at(point)
        return None if found is None else int(self._states[found])

    def _point(self, row: int, column: int) -> QPointF:
        """An unknown one lies on the floor."""
        height = np.nan_to_num(self._renderer.surface.heights[row, column], nan=-1)
        return QPointF(*self._renderer.project(column, row, height))
