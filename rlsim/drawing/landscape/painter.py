"""Puts a landscape's board together: the loss, the race on it, its data and the legend."""

from functools import partial
from typing import cast

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from rlsim.drawing.board import Board
from rlsim.drawing.landscape.contour_map import draw_batch_contours, draw_contour_map
from rlsim.drawing.landscape.loss_surface import camera_of, draw_loss_surface, loss_surface
from rlsim.drawing.landscape.paint_context import LandscapeLayout, RaceContext
from rlsim.drawing.landscape.race_paths import draw_race, draw_race_legend
from rlsim.drawing.landscape.regression_plot import draw_regression_legend, draw_regression_plot
from rlsim.drawing.landscape.viewport import apply_camera
from rlsim.drawing.painter import BoardPainter
from rlsim.drawing.primitives.latex import draw_formula
from rlsim.drawing.primitives.pixmap_cache import draw_cached
from rlsim.drawing.primitives.shapes import painter_state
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


class LandscapePainter(BoardPainter):
    layers = ()
    forms = ("contours", "surface")

    def aspect(self, board: Board) -> float:
        return 1.9 if cast(Landscape, board.subject).data else 1.5

    def paint(self, qpainter: QPainter, rect: QRectF, board: Board, theme: Theme) -> None:
        context, layout = RaceContext.of(board), LandscapeLayout.of(rect, board, theme)
        with painter_state(qpainter):
            qpainter.setClipRect(rect, Qt.ClipOperation.IntersectClip)
            heading = QRectF(
                layout.map.rect.left(), layout.heading.top(), layout.map.rect.width(), layout.heading.height()
            )
            draw_cached(qpainter, heading, _draw_loss, context.terrain, heading.getRect(), theme)
            if board.view.form == "surface":
                _draw_surface(qpainter, context, layout, board, theme)
            else:
                _draw_contours(qpainter, context, layout, theme)
            if (data := context.landscape.data) and layout.data:
                draw_regression_plot(qpainter, context, data, layout.data, theme)
                heading.setCoords(layout.data.rect.left(), heading.top(), rect.right(), heading.bottom())
                draw_regression_legend(qpainter, context, data, heading, theme)
            draw_race_legend(qpainter, context, layout.legend, theme)


def _draw_contours(qpainter: QPainter, context: RaceContext, layout: LandscapeLayout, theme: Theme) -> None:
    viewport = layout.map
    draw_cached(qpainter, layout.stage, draw_contour_map, context.terrain, viewport, theme)
    with painter_state(qpainter):
        qpainter.setClipRect(viewport.rect, Qt.ClipOperation.IntersectClip)
        if (batch := context.batch) is not None:
            loss = LandscapeLoss.of(context.landscape)
            draw_batch_contours(qpainter, loss.on(loss.points[batch]), viewport, theme)
        draw_race(qpainter, context, lambda rows: viewport.pixels(rows[:, :2]), viewport.rect, theme)


def _draw_surface(
    qpainter: QPainter, context: RaceContext, layout: LandscapeLayout, board: Board, theme: Theme
) -> None:
    surface = loss_surface(context.terrain, apply_camera(context.landscape.bounds, board.view.camera), theme)
    camera = camera_of(board.view.camera)
    draw_cached(qpainter, layout.stage, draw_loss_surface, surface, camera, layout.stage.getRect())
    draw_race(qpainter, context, partial(surface.project, surface.stage(camera, layout.stage)), layout.stage, theme)


def _draw_loss(qpainter: QPainter, terrain: Landscape, box: tuple[float, float, float, float], theme: Theme) -> None:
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


PAINTER = LandscapePainter()
