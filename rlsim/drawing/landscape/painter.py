"""Puts a landscape's board together: the loss, the race on it, its data and the legend."""

from functools import partial
from typing import cast

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from rlsim.drawing.board import Board
from rlsim.drawing.formula import draw_formula
from rlsim.drawing.kept import draw_kept
from rlsim.drawing.landscape.contours import draw_map, draw_other_contours
from rlsim.drawing.landscape.fits import draw_fits, draw_key
from rlsim.drawing.landscape.frame import moved
from rlsim.drawing.landscape.racers import draw_legend, draw_race
from rlsim.drawing.landscape.scene import Layout, Scene
from rlsim.drawing.landscape.solid import camera_of, draw_solid, solid_of
from rlsim.drawing.margins import elided
from rlsim.drawing.marks import Align, draw_text, saved
from rlsim.drawing.painter import Painter
from rlsim.drawing.theme import Theme
from rlsim.optimization.formula import parse
from rlsim.optimization.landscape import Landscape
from rlsim.optimization.loss import Loss
from rlsim.optimization.typesetting import latex, quick_to_typeset

_DATA_LOSSES = {
    "linear": r"\mathrm{mean}\,(w \cdot \mathrm{input} + b - \mathrm{target})^2",
    "logistic": r"\text{cross-entropy of }\sigma(w \cdot \mathrm{input} + b)",
}


class LandscapePainter(Painter):
    layers = ()
    forms = ("contours", "surface")

    def aspect(self, board: Board) -> float:
        return 1.9 if cast(Landscape, board.subject).data else 1.5

    def paint(self, qpainter: QPainter, rect: QRectF, board: Board, theme: Theme) -> None:
        scene, layout = Scene.of(board), Layout.of(rect, board, theme)
        with saved(qpainter):
            qpainter.setClipRect(rect, Qt.ClipOperation.IntersectClip)
            heading = QRectF(
                layout.map.rect.left(), layout.heading.top(), layout.map.rect.width(), layout.heading.height()
            )
            draw_kept(qpainter, heading, _draw_loss, scene.terrain, heading.getRect(), theme)
            if board.view.form == "surface":
                _draw_surface(qpainter, scene, layout, board, theme)
            else:
                _draw_contours(qpainter, scene, layout, theme)
            if (data := scene.landscape.data) and layout.data:
                draw_fits(qpainter, scene, data, layout.data, theme)
                heading.setCoords(layout.data.rect.left(), heading.top(), rect.right(), heading.bottom())
                draw_key(qpainter, scene, data, heading, theme)
            draw_legend(qpainter, scene, layout.legend, theme)


def _draw_contours(qpainter: QPainter, scene: Scene, layout: Layout, theme: Theme) -> None:
    frame = layout.map
    draw_kept(qpainter, layout.stage, draw_map, scene.terrain, frame, theme)
    with saved(qpainter):
        qpainter.setClipRect(frame.rect, Qt.ClipOperation.IntersectClip)
        if (batch := scene.batch) is not None:
            loss = Loss.of(scene.landscape)
            draw_other_contours(qpainter, loss.on(loss.points[batch]), frame, theme)
        draw_race(qpainter, scene, lambda rows: frame.pixels(rows[:, :2]), frame.rect, theme)


def _draw_surface(qpainter: QPainter, scene: Scene, layout: Layout, board: Board, theme: Theme) -> None:
    solid = solid_of(scene.terrain, moved(scene.landscape.bounds, board.view.camera), theme)
    camera = camera_of(board.view.camera)
    draw_kept(qpainter, layout.stage, draw_solid, solid, camera, layout.stage.getRect())
    draw_race(qpainter, scene, partial(solid.project, solid.stage(camera, layout.stage)), layout.stage, theme)


def _draw_loss(qpainter: QPainter, terrain: Landscape, box: tuple[float, float, float, float], theme: Theme) -> None:
    """Typeset, or as it was typed if it is too deeply nested for that."""
    rect, name = QRectF(*box), f"L({', '.join(terrain.axes)}) = "
    terms = [_DATA_LOSSES[terrain.data.model]] if terrain.data else []
    terms += [latex(parse(terrain.formula).tree)] if terrain.formula != "0" else []
    terms += [r"\text{hills and wells}"] if terrain.hills else []
    typeset = name + (" + ".join(terms) or "0")
    if quick_to_typeset(typeset):
        draw_formula(qpainter, rect.adjusted(0, 0, 0, -3), typeset, 19 * theme.scale, theme.ink)
    else:
        typed = name + " ".join(terrain.formula.split())
        line = elided(typed, rect.width(), 14 * theme.scale)
        draw_text(qpainter, rect, line, theme.ink, 14 * theme.scale, align=Align.AlignLeft)


PAINTER = LandscapePainter()
