"""Draws a landscape's board: the formula, the loss as a map or a surface, the race, the data and the legend."""

from collections.abc import Mapping
from functools import lru_cache, partial
from typing import cast

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from rlsim.core.arrays import Floats
from rlsim.drawing.board import Board
from rlsim.drawing.landscape.contour_map import LossGrid, draw_batch_contours, draw_contour_map, loss_colours
from rlsim.drawing.landscape.layout import Bounds, LandscapeLayout, RaceContext, apply_camera, labelled_ticks
from rlsim.drawing.landscape.race_paths import draw_race, draw_race_legend
from rlsim.drawing.landscape.regression_plot import draw_regression_legend, draw_regression_plot
from rlsim.drawing.painter import BoardPainter
from rlsim.drawing.primitives.latex import draw_formula
from rlsim.drawing.primitives.pixmap_cache import Box, draw_cached
from rlsim.drawing.primitives.shapes import painter_state
from rlsim.drawing.primitives.surface3d import OrbitCamera, Surface, SurfaceAxis, SurfaceRenderer
from rlsim.drawing.primitives.text import LEFT, draw_text, elided
from rlsim.drawing.theme import Theme
from rlsim.optimization.formulas.latex import quick_to_typeset, to_latex
from rlsim.optimization.formulas.parser import parse_formula
from rlsim.optimization.landscapes.loss import LandscapeLoss
from rlsim.optimization.landscapes.model import Landscape

_DATA_LOSSES = {
    "linear": r"\mathrm{mean}\,(w \cdot \mathrm{input} + b - \mathrm{target})^2",
    "logistic": r"\text{cross-entropy of }\sigma(w \cdot \mathrm{input} + b)",
}
_FACETS = 2_000
_STEEP = 8  # when the highest point is this many times above the median, a plain scale would flatten the valleys


class LandscapePainter(BoardPainter):
    layers = ()
    forms = ("contours", "surface")

    def aspect(self, board: Board) -> float:
        return 1.9 if cast(Landscape, board.subject).data else 1.5

    def _draw(self, qpainter: QPainter, rect: QRectF, board: Board, theme: Theme) -> None:
        context, layout = RaceContext.of(board), LandscapeLayout.of(rect, board, theme)
        qpainter.setClipRect(rect, Qt.ClipOperation.IntersectClip)
        heading = QRectF(layout.map.rect.left(), layout.heading.top(), layout.map.rect.width(), layout.heading.height())
        draw_cached(qpainter, heading, _draw_loss, context.terrain, heading.getRect(), theme)
        if board.view.form == "surface":
            _draw_surface(qpainter, context, layout.loss_area, board, theme)
        else:
            _draw_contours(qpainter, context, layout, theme)
        if layout.data:
            draw_regression_plot(qpainter, context, layout.data, theme)
            heading.setCoords(layout.data.rect.left(), heading.top(), rect.right(), heading.bottom())
            draw_regression_legend(qpainter, context, heading, theme)
        draw_race_legend(qpainter, context, layout.legend, theme)


def _draw_contours(qpainter: QPainter, context: RaceContext, layout: LandscapeLayout, theme: Theme) -> None:
    viewport = layout.map
    draw_cached(qpainter, layout.loss_area, draw_contour_map, context.terrain, viewport, theme)
    with painter_state(qpainter, clip=viewport.rect):
        if (batch := context.batch) is not None:
            loss = LandscapeLoss.of(context.landscape)
            draw_batch_contours(qpainter, loss.on(loss.points[batch]), viewport, theme)
        draw_race(qpainter, context, lambda rows: viewport.pixels(rows[:, :2]), viewport.rect, theme)


def _draw_surface(qpainter: QPainter, context: RaceContext, rect: QRectF, board: Board, theme: Theme) -> None:
    surface = loss_surface(context.terrain, apply_camera(context.landscape.bounds, board.view.camera), theme)
    camera = camera_of(board.view.camera)
    draw_cached(qpainter, rect, surface.paint, camera, rect.getRect())
    draw_race(qpainter, context, partial(surface.project, surface.renderer(camera, rect)), rect, theme)


def _draw_loss(qpainter: QPainter, terrain: Landscape, box: Box, theme: Theme) -> None:
    """Typeset, or as it was typed if it is too deeply nested for that."""
    rect, name = QRectF(*box), f"L({', '.join(terrain.axes)}) = "
    terms = [_DATA_LOSSES[terrain.data.model]] if terrain.data else []
    terms += [to_latex(parse_formula(terrain.formula).tree)] if terrain.formula != "0" else []
    terms += [r"\text{hills and wells}"] if terrain.hills else []
    typeset = name + (" + ".join(terms) or "0")
    if quick_to_typeset(typeset):
        draw_formula(qpainter, rect.adjusted(0, 0, 0, -3), typeset, 19 * theme.scale, theme.ink)
    else:
        typed = name + " ".join(terrain.formula.split())
        line = elided(typed, rect.width(), 14 * theme.scale)
        draw_text(qpainter, rect, line, theme.ink, 14 * theme.scale, align=LEFT)


class LossSurface:
    def __init__(self, terrain: Landscape, bounds: Bounds, theme: Theme) -> None:
        self._theme, self._bounds = theme, bounds
        grid = LossGrid.of(LandscapeLoss.of(terrain), bounds, _FACETS, 14)
        self._low, median, high = map(float, np.quantile(grid.defined if len(grid.defined) else [0], [0, 0.5, 1]))
        steep = high - self._low > _STEEP * (median - self._low) > 0
        self._unit = (median - self._low) / 20 if steep else None
        self._high = high = max(high, self._low + 1e-9 * max(1, abs(self._low)))
        marks = {float(self._lifted(value)): label for value, label in self._marks(high).items()}
        z = SurfaceAxis("loss, log scale" if steep else "loss", 0, float(self._lifted(high)), marks)
        spans = zip(terrain.axes, (bounds[:2], bounds[2:]), strict=True)
        x, y = (SurfaceAxis(name, *ends, labelled_ticks(*ends, 5)) for name, ends in spans)
        self._surface = Surface(x, y, z, self._lifted(grid.heights), loss_colours(grid.shares, theme, 0.6))

    def renderer(self, camera: OrbitCamera, rect: QRectF) -> SurfaceRenderer:
        return SurfaceRenderer(self._surface, camera, rect, self._theme)

    def paint(self, qpainter: QPainter, camera: OrbitCamera, box: Box) -> None:
        self.renderer(camera, QRectF(*box)).paint(qpainter)

    def project(self, renderer: SurfaceRenderer, rows: Floats) -> Floats:
        """Pixels for rows of x, y and loss. A path that leaves the box runs along its walls."""
        left, right, bottom, top = self._bounds
        heights = self._lifted(np.fmin(rows[:, 2], self._high))
        return renderer.project(rows[:, 0].clip(left, right), rows[:, 1].clip(bottom, top), heights)

    def _lifted(self, loss: Floats | float) -> Floats:
        above = np.maximum(np.subtract(loss, self._low), 0)
        return np.asarray(above if self._unit is None else np.log1p(above / self._unit))

    def _marks(self, high: float) -> dict[float, str]:
        if self._unit is None:
            return labelled_ticks(self._low, high, 4)
        tops = self._low + np.geomspace(4 * self._unit, high - self._low, 4)
        return dict(labelled_ticks(self._low, top, 4).popitem() for top in tops if top > self._low)


loss_surface = lru_cache(maxsize=4)(LossSurface)


def camera_of(camera: Mapping[str, float]) -> OrbitCamera:
    """At first from high enough to see into a valley."""
    return OrbitCamera.of({"elevation": 40, **camera})
