"""Draws the optimizers in a race: their paths and markers, the arrows of one update, and the legend."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyqtgraph
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from rlsim.core.arrays import Floats
from rlsim.core.explanation import format_number
from rlsim.core.rounding import significant
from rlsim.drawing.landscape.layout import LEGEND_TEXT, RaceContext
from rlsim.drawing.primitives.axis_ticks import round_step
from rlsim.drawing.primitives.markers import badge_box, draw_badge, draw_pin, nearest_free
from rlsim.drawing.primitives.pixmap_cache import is_raster
from rlsim.drawing.primitives.shapes import arrow_shape, box_at, inset, pen, regular_polygon
from rlsim.drawing.primitives.text import LEFT, draw_text, text_width
from rlsim.drawing.theme import Theme, mixed
from rlsim.runs.race.paths import RacePath

Projection = Callable[[Floats], Floats]  # from rows of x, y and loss to pixels

# Each racer has a shape as well as a colour: its number of corners, and the turn of the first in degrees.
_SHAPES = ((24, 0), (4, 45), (3, -90), (4, 0), (3, 90), (5, -90), (6, 0), (3, 0))
_DASHES = ((), (4, 2), (0.5, 2), (5, 2, 0.5, 2), (8, 2), (2, 2), (5, 2, 0.5, 2, 0.5, 2))  # on paper
_ARROW_LENGTH = 96
_FINEST = 1.5  # pixels; a path's points that are closer together than this are drawn as one
_MAX_POINTS = 4_000  # of those; with more, the first half as many are drawn, and an even sample of the rest


class _UpdateArrow(NamedTuple):
    name: str
    along: Floats  # in pixels
    colour: QColor


def path_pen(racer: RacePath, theme: Theme, width: float) -> QPen:
    line = pen(theme.series_colour(racer.racer), width * theme.scale)
    if theme.name == "print" and (dashes := _DASHES[racer.racer % len(_DASHES)]):
        line.setDashPattern(list(dashes))
    return line


def draw_race(qpainter: QPainter, context: RaceContext, project: Projection, room: QRectF, theme: Theme) -> None:
    """Each path is bold as far as its racer has got, and faint from there on. The selected lies on top."""
    racers = sorted(context.race.lanes, key=lambda racer: racer is context.selected)
    travelled = [project(context.travelled(racer)) for racer in racers]
    for racer in racers if context.future else ():
        ahead = racer.path.places(max(context.reached(racer) - 1, 0))
        if context.reached(racer) < racer.path.steps:
            draw_polyline(qpainter, project(ahead), pen(mixed(theme.panel, theme.series_colour(racer.racer), 0.5), 1))
    for racer, pixels in zip(racers, travelled, strict=True):
        draw_polyline(qpainter, pixels, path_pen(racer, theme, 2))
    starts = []
    paths_by_start = {racer.pretrained: pixels for racer, pixels in zip(racers, travelled, strict=True)}
    for pretrained, pixels in paths_by_start.items():
        name = "pre-trained" if pretrained else "random start" if context.landscape.start == "random" else "start"
        starts.append(_draw_start(qpainter, pixels, name, room, theme))
    for racer, pixels in zip(racers, travelled, strict=True):
        draw_marker(qpainter, QPointF(*pixels[-1]), racer, theme)
    _draw_divergences(qpainter, context, project, room, theme)
    _draw_update(qpainter, context, project, room, starts, theme)


def draw_marker(qpainter: QPainter, centre: QPointF, racer: RacePath, theme: Theme) -> None:
    """A pre-trained racer's is hollow."""
    corners, turn = _SHAPES[racer.racer % len(_SHAPES)]
    radius, colour = (5.5 + 8 / corners) * theme.scale, theme.series_colour(racer.racer)
    qpainter.setPen(pen(colour, 2) if racer.pretrained else pen(theme.panel, 1.2))
    qpainter.setBrush(theme.panel if racer.pretrained else colour)
    qpainter.drawPolygon(regular_polygon(centre, radius, corners, turn))


def _draw_update(
    qpainter: QPainter, context: RaceContext, project: Projection, room: QRectF, taken: list[QRectF], theme: Theme
) -> None:
    """From where the selected stood: downhill, its momentum, and its step. All are enlarged, −∇L and −M alike."""
    trace, step = context.selected.path.trace, context.step
    if not 0 < step <= context.selected.path.steps or step >= context.race.steps:
        return
    places = context.selected.path.places(step - 1, step + 1)
    tail, tip = project(places)
    # They are level, like the parameters' own plane. Short copies are projected, so that the box's walls bend none.
    level = -np.column_stack([[trace.gradient[step], trace.m[step - 1]], [0, 0]])
    left, right, _, _ = context.landscape.bounds
    vectors = project(places[0] + level * (1e-4 * (right - left) / (np.abs(level).max() or 1))) - tail
    longest = min(_ARROW_LENGTH * theme.scale, 0.45 * room.height())
    vectors *= longest / (np.hypot(*vectors.T).max() or 1)
    arrows = [_UpdateArrow("−∇L", vectors[0], theme.source), _UpdateArrow("−M", vectors[1], theme.ink)]
    if not context.predicting and (length := math.dist(tail, tip)):
        times = round_step(max(0.3 * longest / length, 1))
        name = "step" if times == 1 else f"step × {times:,.0f}" if times < 1e9 else "step (nearly 0)"
        arrows.append(_UpdateArrow(name, (tip - tail) * times, theme.updated))
    _draw_arrows(qpainter, tail, [arrow for arrow in arrows if math.hypot(*arrow.along) >= 4], room, taken, theme)
    draw_marker(qpainter, QPointF(*project(context.travelled(context.selected)[-1:])[0]), context.selected, theme)


def draw_race_legend(qpainter: QPainter, context: RaceContext, cells: tuple[QRectF, ...], theme: Theme) -> None:
    """Each racer's marker and name, and its loss at this step."""
    unit, size = theme.scale, LEGEND_TEXT * theme.scale
    for racer, cell in zip(context.race.lanes, cells, strict=False):
        left, is_selected = QPointF(cell.left(), cell.center().y()), racer is context.selected
        qpainter.setPen(path_pen(racer, theme, 2))
        qpainter.drawLine(left, left + QPointF(22 * unit, 0))
        draw_marker(qpainter, left + QPointF(11 * unit, 0), racer, theme)
        text = cell.adjusted(28 * unit, 0, 0, 0)
        draw_text(qpainter, text, racer.label, theme.ink, size, bold=is_selected, align=LEFT)
        gone = racer.path.diverged and context.step - context.predicting > racer.path.steps
        loss = "diverged" if gone else "loss " + format_number(significant(racer.path.loss[context.reached(racer)], 3))
        text.setLeft(text.left() + size * (text_width(racer.label, is_selected) + 0.7))
        draw_text(qpainter, text, loss, theme.bad if gone else theme.muted, size, align=LEFT)


def _draw_start(qpainter: QPainter, path: Floats, name: str, room: QRectF, theme: Theme) -> QRectF:
    """A pin, named on the side that the path leaves free. Returns where the name is."""
    place, height, size = QPointF(*path[0]), 24 * theme.scale, 12 * theme.scale
    width, heads_right = size * text_width(name, True) + 0.9 * height, path[-1, 0] > path[0, 0]
    side = -1 if place.x() + width > room.right() or (heads_right and place.x() - width > room.left()) else 1
    up = -1 if place.y() - height >= room.top() else 1  # at the top edge it hangs from its point
    draw_pin(qpainter, place + QPointF(0, up * height / 2), -up * height, theme.ink)
    line = box_at(place + QPointF(side * width / 2, 0.66 * up * height), width, size)
    draw_text(qpainter, line, name, theme.ink, size, True)
    return line


def _draw_arrows(
    qpainter: QPainter, tail: Floats, arrows: list[_UpdateArrow], room: QRectF, taken: list[QRectF], theme: Theme
) -> None:
    """Each name goes near its arrow's tip, clear of the other names and of the heads."""
    size = 11 * theme.scale
    qpainter.setPen(pen(theme.panel, 1))
    for arrow in arrows:
        qpainter.setBrush(arrow.colour)
        qpainter.drawPolygon(arrow_shape(QPointF(*tail), QPointF(*(tail + arrow.along)), 4 * theme.scale))
    points = (tail + share * arrow.along for arrow in arrows for share in (0, 0.7, 0.95))
    taken = taken + [box_at(QPointF(*point), 2, 2) for point in points]
    for name, along, colour in arrows if room.contains(*tail) else ():
        beyond_tip = tail + along + along / math.hypot(*along) * (2.4 * size, 1.5 * size)
        _draw_badge_near(qpainter, beyond_tip, name, colour, size, room, taken)


def _draw_divergences(
    qpainter: QPainter, context: RaceContext, project: Projection, room: QRectF, theme: Theme
) -> None:
    """A badge where each diverged path was last in view."""
    size, taken = 12 * theme.scale, list[QRectF]()
    for racer in filter(context.has_diverged, context.race.lanes):
        pixels = project(racer.path.places())
        seen = (np.abs(pixels - (room.center().x(), room.center().y())) < (room.width() / 2, room.height() / 2)).all(1)
        under = pixels[np.flatnonzero(seen)[-1] if seen.any() else 0] + (0, 1.8 * size)
        text, colour = f"{racer.label} {racer.path.outcome}", theme.series_colour(racer.racer)
        _draw_badge_near(qpainter, under, text, colour, size, inset(room, 4), taken)


def _draw_badge_near(
    qpainter: QPainter, pixel: Floats, text: str, colour: QColor, size: float, room: QRectF, taken: list[QRectF]
) -> None:
    if pill := nearest_free(badge_box(QPointF(*pixel), text, size), room, taken):
        taken.append(draw_badge(qpainter, pill.center(), text, colour, size))


def draw_polyline(qpainter: QPainter, pixels: Floats, pen: QPen) -> None:
    """A line through many points, as a pyqtgraph curve that paints on whatever device `qpainter` has."""
    cells = np.floor(pixels / _FINEST).astype(np.int64) @ (1 << 16, 1)  # a number for each small square
    moves = np.ones(len(pixels), bool)
    moves[1:-1] = cells[1:-1] != cells[:-2]
    kept = np.flatnonzero(moves)
    if len(kept) > _MAX_POINTS:
        kept = np.append(kept[: _MAX_POINTS // 2], kept[_MAX_POINTS // 2 :][:: -2 * len(kept) // _MAX_POINTS][::-1])
    pixels, cells, joined = pixels[kept], cells[kept], np.ones(len(kept), bool)
    # Qt takes seconds to outline a thick line that keeps crossing itself, and no time over its square-ended pieces.
    in_pieces = is_raster(qpainter) and pen.style() == Qt.PenStyle.SolidLine
    if in_pieces:
        pen = QPen(pen.color(), pen.widthF(), c=Qt.PenCapStyle.SquareCap)
        # An optimizer that jitters round a minimum goes over the same few pieces a thousand times.
        joined[:] = False
        joined[np.unique((cells[:-1] << 32) + cells[1:], return_index=True)[1]] = True
    curve = pyqtgraph.PlotCurveItem(*pixels.T, connect=joined, pen=pen, antialias=True, skipFiniteCheck=True)
    curve.setSegmentedLineMode("on" if in_pieces else "off")
    curve.paint(qpainter, None, None)
