"""A landscape as a surface that can be turned."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from rlsim.core.arrays import Floats
from rlsim.drawing.landscape.contour_map import LossGrid, loss_colours
from rlsim.drawing.landscape.viewport import Bounds, labelled_ticks
from rlsim.drawing.primitives.surface3d import OrbitCamera, Surface, SurfaceAxis, SurfaceRenderer
from rlsim.drawing.theme import Theme
from rlsim.optimization.landscapes.loss import LandscapeLoss
from rlsim.optimization.landscapes.model import Landscape

_FACETS = 2_000
_STEEP = 8  # when the highest point is this many times above the median, a plain scale would flatten the valleys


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
        x, y = (
            SurfaceAxis(name, *ends, labelled_ticks(*ends, 5))
            for name, ends in zip(terrain.axes, (bounds[:2], bounds[2:]), strict=True)
        )
        self._surface = Surface(x, y, z, self._lifted(grid.heights), loss_colours(grid.shares, theme, 0.6))

    def stage(self, camera: OrbitCamera, rect: QRectF) -> SurfaceRenderer:
        return SurfaceRenderer(self._surface, camera, rect, self._theme)

    def project(self, stage: SurfaceRenderer, rows: Floats) -> Floats:
        """Pixels for rows of x, y and loss. A path that leaves the box runs along its walls."""
        left, right, bottom, top = self._bounds
        heights = self._lifted(np.fmin(rows[:, 2], self._high))
        return stage.project(rows[:, 0].clip(left, right), rows[:, 1].clip(bottom, top), heights)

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


def draw_loss_surface(
    qpainter: QPainter, surface: LossSurface, camera: OrbitCamera, box: tuple[float, float, float, float]
) -> None:
    surface.stage(camera, QRectF(*box)).paint(qpainter)
