"""Draws cells one by one, as vector shapes: their colours, their policy arrows and their numbers."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QTransform

from rlsim.core.explanation import format_number
from rlsim.core.rounding import significant
from rlsim.drawing.colour_scale import strip_leading_zero
from rlsim.drawing.grid.geometry import OFFSETS, UNIT_VECTORS, wedge
from rlsim.drawing.grid.paint_context import GridContext
from rlsim.drawing.primitives.markers import draw_badge
from rlsim.drawing.primitives.shapes import arrow_shape, box_at, fill_with, inset, pen, stroke_with
from rlsim.drawing.primitives.text import LEGIBLE_TEXT, SMALLEST_TEXT, draw_first_fitting, draw_text, text_width
from rlsim.drawing.theme import faded, mixed, text_colour_on

INFINITY_LABELS = {math.inf: "gains for ever", -math.inf: "loses for ever"}
_WHOLE = -9  # so many decimals fewer that none is left
_LEAST_DRAWN = 0.02


def draw_fills(qpainter: QPainter, context: GridContext) -> None:
    rounding, theme = context.geometry.rounding, context.theme
    for index, _, box in context.cells(np.ones_like(context.walkable)):
        if context.has_wedges and context.walkable[index]:
            _draw_wedges(qpainter, context, index, box)
            continue
        fill = QColor.fromRgba(int(context.fills[index]))
        fill_with(qpainter, fill)
        if abs(fill.lightness() - theme.panel.lightness()) < 22:  # or it would melt into the page
            qpainter.setPen(theme.border)
            box = inset(box, 0.5)
        qpainter.drawRoundedRect(box, rounding, rounding)


def _draw_wedges(qpainter: QPainter, context: GridContext, index: int, box: QRectF) -> None:
    box = inset(box, 0.5)
    qpainter.setPen(pen(mixed(context.theme.border, context.theme.panel, 0.3), 0.8))
    for direction, fill in enumerate(context.wedge_fills[index].tolist()):
        qpainter.setBrush(QColor.fromRgba(fill))
        qpainter.drawConvexPolygon(wedge(box, direction, context.grid.moves))


def draw_arrows(qpainter: QPainter, context: GridContext) -> None:
    reach = arrow_length(context)
    for index, _, box in context.cells(context.has_arrow):
        hub = box.center() + context.hub
        ink = context.theme.ink if context.on_route[index] else context.ink(index)
        qpainter.fillPath(arrows_path(context.arrows[index].tolist(), reach).translated(hub), ink)
        if context.costs[index] > 0:
            _draw_wrong_arrows(qpainter, context, index, hub)


def _draw_wrong_arrows(qpainter: QPainter, context: GridContext, index: int, hub: QPointF) -> None:
    wrong = (context.losses[index] > 0).tolist()
    path = arrows_path(context.arrows[index].tolist(), arrow_length(context), wrong).translated(hub)
    stroke_with(qpainter, context.theme.panel, min(0.035 * context.size, 3))
    qpainter.drawPath(path)
    qpainter.fillPath(path, context.theme.bad)


def draw_numbers(qpainter: QPainter, context: GridContext) -> None:
    if context.has_q_text:
        _draw_q(qpainter, context)
    if context.shown is None or context.has_wedges or (context.board.title and not context.shown.has_values):
        return
    values = context.shown.values[context.states].tolist()
    least = max(11, min(11 * context.theme.scale, 0.3 * context.size))  # larger text drops decimals to fit
    size = max(min(0.19 * context.size, 0.1 * context.size + 14 * context.theme.scale), least)
    cells = list(context.cells(context.walkable))
    texts, size = _fitted(context, [values[index] for index, _, _ in cells], size, 0.84 * context.size, LEGIBLE_TEXT)
    snapshot = context.board.snapshot
    hubs_in_use = context.has_arrow.any() or context.shown.pending or (snapshot and snapshot.moves)
    crossed = _crossed_below(context)
    for (index, _, box), text in zip(cells, texts, strict=True):
        ink = context.theme.muted if math.isnan(values[index]) else context.ink(index)
        line = box.translated(0, 0.3 * context.size) if hubs_in_use else box
        if index in crossed:  # the route passes under the number
            patch = box_at(line.center(), size * (text_width(text) + 0.2), size) & inset(box, 1)
            qpainter.fillRect(patch, QColor.fromRgba(int(context.fills[index])))
        if values[index] in INFINITY_LABELS and context.size >= 110:
            draw_text(qpainter, inset(line, 6), f"{text} {INFINITY_LABELS[values[index]]}", ink, size)
        else:
            draw_first_fitting(qpainter, line, [text, context.scale.text(values[index], _WHOLE)], ink, size)


def _crossed_below(context: GridContext) -> set[int]:
    """The cells, by their index in view, whose number the greedy route runs through."""
    states = []
    for move in context.route.moves:
        (top, column), (bottom, other) = sorted(map(context.layout.cell_of, (move.state, move.next_state)))
        if abs(column - other) < bottom - top + 1 and not context.layout.tile(context.layout.cell_of(move.state)).jump:
            states += [context.layout.state_in((row, column)) for row in range(top, bottom)]
    return set(np.flatnonzero(np.isin(context.states, [each for each in states if each is not None])).tolist())


def _draw_q(qpainter: QPainter, context: GridContext) -> None:
    four = context.grid.moves == 4
    room, out = (0.37, 0.3) if four else (0.29, 0.335)
    cells = list(context.cells(context.walkable))
    q, size = context.q[context.walkable], max(0.115 * context.size, 9) if four else max(0.09 * context.size, 8)
    texts, size = _fitted(context, q.ravel().tolist(), size, room * context.size, SMALLEST_TEXT)
    # A negative number drops its leading zero, or it would touch the arrow.
    texts = [strip_leading_zero(text) if text.startswith("−") else text for text in texts]
    if size < SMALLEST_TEXT:
        return
    shifts = [QPointF(offset.x() * out, offset.y() * 0.355) * context.size for offset in OFFSETS]
    labels = iter(texts)
    for index, _, box in cells:
        fills, best = context.wedge_fills[index].tolist(), (context.arrows[index] == 1).tolist()
        for shift, fill, bold, value in zip(shifts, fills, best, context.q[index].tolist(), strict=False):
            text = next(labels)
            ink = faded(context.theme.muted, 0.7) if text == "?" else text_colour_on(fill)
            line = box_at(box.center() + shift, (room + 0.02) * context.size, context.size)
            if not draw_text(qpainter, line, text, ink, size, bold and text != "?"):
                draw_text(qpainter, line, context.scale.text(value, _WHOLE), ink, size)


def _fitted(
    context: GridContext, values: list[float], size: float, room: float, least: float
) -> tuple[list[str], float]:
    """The numbers as text, with one size that suits nearly all. Decimals are dropped sooner than legibility."""
    whole = context.shown and context.shown.is_exact and np.allclose(values, np.round(values), 0, 1e-5, equal_nan=True)
    coarse = context.scale.limit >= 10
    for finer in (_WHOLE,) if whole else (1, 0, -1) if coarse else (0, -1):
        texts = [context.scale.text(value, finer) for value in values]
        widths = sorted(map(text_width, texts)) or [1.0]
        fitted = min(size, room / widths[len(widths) * 4 // 5])
        if fitted >= (size if finer > 0 else least):
            break
    return texts, fitted


def draw_costs(qpainter: QPainter, context: GridContext) -> None:
    """What each wrong arrow loses against the best action. A cell whose mark has a badge gets no second one."""
    size = context.legible(0.09, 0.15)
    marked = np.isin(context.states, [mark.entry.state for mark in context.board.marks if mark.text])
    for index, _, box in context.cells((context.costs > 0) & ~marked):
        cost = float(context.costs[index])
        text = "<0.001" if cost < 0.001 else format_number(significant(cost, 2 if cost >= 0.01 else 1))
        text = f"costs {text}" if size * (text_width(f"costs {text}", True) + 1.2) <= context.size else text
        draw_badge(qpainter, QPointF(box.center().x(), box.top() + 0.6 * size), text, context.theme.bad, size)


def arrow_length(context: GridContext) -> float:
    """The length in pixels of an arrow that is certain."""
    return context.size * (0.13 if context.has_q_text else 0.25 if context.has_text else 0.42)


def arrow_boxes(context: GridContext) -> Iterator[QRectF]:
    for index, _, box in context.cells(context.has_arrow):
        path = arrows_path(context.arrows[index].tolist(), arrow_length(context))
        yield path.boundingRect().translated(box.center() + context.hub)


def arrows_path(probabilities: Sequence[float], reach: float, only: Sequence[bool] = (True,) * 8) -> QPainterPath:
    """The arrows of one cell, or `only` some of them, around the origin."""
    return _arrows_path(tuple(round(probability, 2) for probability in probabilities), reach, tuple(only))


@lru_cache(maxsize=1024)
def _arrows_path(probabilities: tuple[float, ...], reach: float, only: tuple[bool, ...]) -> QPainterPath:
    drawn = [direction for direction, probability in enumerate(probabilities) if probability >= _LEAST_DRAWN]
    path = QPainterPath()
    path.setFillRule(Qt.FillRule.WindingFill)
    if len(drawn) == 1 and probabilities[drawn[0]] == 1:
        tip = UNIT_VECTORS[drawn[0]] * reach * 0.68
        path.addPolygon(arrow_shape(-tip, tip, max(reach * 0.23, 1.3)))
        return path
    width = max(reach * (0.17 if len(probabilities) == 4 else 0.08), 1.0)
    for direction in filter(only.__getitem__, drawn):
        # The root keeps a uniform policy's arrows long enough to see.
        heading, length = UNIT_VECTORS[direction], math.sqrt(probabilities[direction])
        certain = arrow_shape(heading * (-width / 2), heading * reach, width)
        path.addPolygon(QTransform.fromScale(length, length).map(certain))
    return path
