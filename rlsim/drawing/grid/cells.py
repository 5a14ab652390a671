"""Cells drawn one by one, as outlines that stay sharp in any export, and the numbers in them."""

import math
from collections.abc import Iterator

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from rlsim.core.explanation import number
from rlsim.drawing.grid.arrows import arrow_reach, arrows_path
from rlsim.drawing.grid.geometry import OFFSETS, wedge
from rlsim.drawing.grid.scene import Scene
from rlsim.drawing.marks import (
    LEGIBLE_TEXT,
    SMALLEST_TEXT,
    box_at,
    draw_badge,
    draw_briefly,
    draw_text,
    fill_with,
    inset,
    pen,
    stroke_with,
    text_width,
    without_zero,
)
from rlsim.drawing.theme import faded, ink_on, mixed

FOR_EVER = {math.inf: "gains for ever", -math.inf: "loses for ever"}
_WHOLE = -9  # so many decimals fewer that none is left


def draw_fills(qpainter: QPainter, scene: Scene) -> None:
    rounding, theme = scene.geometry.rounding, scene.theme
    for index, _, box in scene.cells(np.ones_like(scene.walking)):
        if scene.has_wedges and scene.walking[index]:
            _draw_wedges(qpainter, scene, index, box)
            continue
        fill = QColor.fromRgba(int(scene.fills[index]))
        fill_with(qpainter, fill)
        if abs(fill.lightness() - theme.panel.lightness()) < 22:  # or it would melt into the page
            qpainter.setPen(theme.border)
            box = inset(box, 0.5)
        qpainter.drawRoundedRect(box, rounding, rounding)


def _draw_wedges(qpainter: QPainter, scene: Scene, index: int, box: QRectF) -> None:
    box = inset(box, 0.5)
    qpainter.setPen(pen(mixed(scene.theme.border, scene.theme.panel, 0.3), 0.8))
    for direction, fill in enumerate(scene.wedge_fills[index].tolist()):
        qpainter.setBrush(QColor.fromRgba(fill))
        qpainter.drawConvexPolygon(wedge(box, direction, scene.grid.moves))


def draw_arrows(qpainter: QPainter, scene: Scene) -> None:
    reach = arrow_reach(scene)
    for index, _, box in scene.cells(scene.pointing):
        hub = box.center() + scene.hub
        qpainter.fillPath(arrows_path(scene.arrows[index].tolist(), reach).translated(hub), scene.ink(index))
        if scene.costs[index] > 0:
            _draw_wrong_arrows(qpainter, scene, index, hub)


def _draw_wrong_arrows(qpainter: QPainter, scene: Scene, index: int, hub: QPointF) -> None:
    wrong = (scene.losses[index] > 0).tolist()
    path = arrows_path(scene.arrows[index].tolist(), arrow_reach(scene), wrong).translated(hub)
    stroke_with(qpainter, scene.theme.panel, min(0.035 * scene.size, 3))
    qpainter.drawPath(path)
    qpainter.fillPath(path, scene.theme.bad)


def draw_numbers(qpainter: QPainter, scene: Scene) -> None:
    if scene.has_q_text:
        _draw_q(qpainter, scene)
    if scene.shown is None or scene.has_wedges or (scene.board.title and not scene.shown.has_values):
        return
    values = scene.shown.values[scene.states].tolist()
    least = max(11, min(11 * scene.theme.scale, 0.3 * scene.size))  # larger text costs decimals before it costs room
    size = max(min(0.19 * scene.size, 0.1 * scene.size + 14 * scene.theme.scale), least)
    cells = list(scene.cells(scene.walking))
    texts, size = _fitted(scene, [values[index] for index, _, _ in cells], size, 0.84 * scene.size, LEGIBLE_TEXT)
    snapshot = scene.board.snapshot
    hubs_in_use = scene.pointing.any() or scene.shown.pending or (snapshot and snapshot.moves)
    for (index, _, box), text in zip(cells, texts, strict=True):
        ink = scene.theme.muted if math.isnan(values[index]) else scene.ink(index)
        line = box.translated(0, 0.3 * scene.size) if hubs_in_use else box
        if values[index] in FOR_EVER and scene.size >= 110:
            draw_text(qpainter, inset(line, 6), f"{text} {FOR_EVER[values[index]]}", ink, size)
        else:
            draw_briefly(qpainter, line, _or_whole(scene, text, values[index]), ink, size)


def _or_whole(scene: Scene, text: str, value: float) -> Iterator[str]:
    yield text
    yield scene.scale.text(value, _WHOLE)


def _draw_q(qpainter: QPainter, scene: Scene) -> None:
    four = scene.grid.moves == 4
    room, out = (0.37, 0.3) if four else (0.29, 0.335)
    cells = list(scene.cells(scene.walking))
    q, size = scene.q[scene.walking], max(0.115 * scene.size, 9) if four else max(0.09 * scene.size, 8)
    texts, size = _fitted(scene, q.ravel().tolist(), size, room * scene.size, SMALLEST_TEXT)
    texts = [without_zero(text) if text.startswith("−") else text for text in texts]  # or it would touch the arrow
    if size < SMALLEST_TEXT:
        return
    shifts = [QPointF(offset.x() * out, offset.y() * 0.355) * scene.size for offset in OFFSETS]
    labels = iter(texts)
    for index, _, box in cells:
        fills, best = scene.wedge_fills[index].tolist(), (scene.arrows[index] == 1).tolist()
        for shift, fill, bold, value in zip(shifts, fills, best, scene.q[index].tolist(), strict=False):
            text = next(labels)
            ink = faded(scene.theme.muted, 0.7) if text == "?" else ink_on(fill)
            line = box_at(box.center() + shift, (room + 0.02) * scene.size, scene.size)
            if not draw_text(qpainter, line, text, ink, size, bold and text != "?"):
                draw_text(qpainter, line, scene.scale.text(value, _WHOLE), ink, size)


def _fitted(scene: Scene, values: list[float], size: float, room: float, least: float) -> tuple[list[str], float]:
    """The numbers as text, with one size that suits nearly all. Decimals are dropped sooner than legibility."""
    whole = scene.shown and scene.shown.is_exact and np.allclose(values, np.round(values), 0, 1e-5, equal_nan=True)
    coarse = scene.scale.limit >= 10
    for finer in (_WHOLE,) if whole else (1, 0, -1) if coarse else (0, -1):
        texts = [scene.scale.text(value, finer) for value in values]
        widths = sorted(map(text_width, texts)) or [1.0]
        fitted = min(size, room / widths[len(widths) * 4 // 5])
        if fitted >= (size if finer > 0 else least):
            break
    return texts, fitted


def draw_costs(qpainter: QPainter, scene: Scene) -> None:
    """What each wrong arrow loses against the best action."""
    size = scene.legible(0.09, 0.15)
    for index, _, box in scene.cells(scene.costs > 0):
        cost = float(scene.costs[index])
        text = "<0.001" if cost < 0.001 else number(float(f"{cost:.2g}" if cost >= 0.01 else f"{cost:.1g}"))
        text = f"costs {text}" if size * (text_width(f"costs {text}", True) + 1.2) <= scene.size else text
        draw_badge(qpainter, QPointF(box.center().x(), box.top() + 0.6 * size), text, scene.theme.bad, size)
