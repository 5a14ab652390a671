"""The row of slot machines: each arm's name, its number, its pulls and whether the policy picks it."""

import math

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from rlsim.core.explanation import TableEntry, format_number
from rlsim.drawing.bandit.beliefs import belief_text
from rlsim.drawing.bandit.layout import BanditLayout
from rlsim.drawing.colour_scale import ColourScale
from rlsim.drawing.primitives.axis_ticks import label_stride
from rlsim.drawing.primitives.markers import draw_agent, draw_badge, draw_ring, ringed_entries
from rlsim.drawing.primitives.shapes import box_at, draw_arrow, fill_with, inset, pen
from rlsim.drawing.primitives.text import draw_text, elided, text_width
from rlsim.drawing.theme import text_colour_on
from rlsim.runs.view_state import BoardLayer

_COUNTS = ColourScale(counts=True)


def draw_machines(qpainter: QPainter, layout: BanditLayout) -> None:
    for arm in range(len(layout.arms)):
        (_draw_machine if layout.roomy else _draw_narrow_arm)(qpainter, layout, arm)
        _draw_policy_arrow(qpainter, layout, arm)
    _draw_highlights(qpainter, layout)
    if layout.moves and not layout.board.still:
        body = layout.machine_rect(layout.moves[-1].pair)
        position = body.topLeft() if layout.roomy else body.center()
        draw_agent(qpainter, position, min(max(0.17 * body.height(), 8), 18 * layout.theme.scale), layout.theme)


def _colour(layout: BanditLayout, arm: int) -> QColor:
    return layout.shown.scale.colour(layout.numbers[arm], layout.theme) if layout.shown else layout.theme.unknown


def _draw_machine(qpainter: QPainter, layout: BanditLayout, arm: int) -> None:
    theme, body = layout.theme, layout.machine_rect(arm)
    height, width, fill = body.height(), body.width(), _colour(layout, arm)
    if layout.levers:
        _draw_lever(qpainter, layout, arm)
    fill_with(qpainter, theme.wall)
    qpainter.drawRoundedRect(body, 0.14 * height, 0.14 * height)
    window = QRectF(body.left() + 0.05 * width, body.top() + 0.38 * height, 0.9 * width, 0.44 * height)
    fill_with(qpainter, fill)
    qpainter.drawRoundedRect(window, 0.07 * height, 0.07 * height)
    fill_with(qpainter, theme.panel)
    slot = box_at(QPointF(body.center().x(), body.top() + 0.91 * height), 0.36 * width, 0.04 * height)
    qpainter.drawRoundedRect(slot, slot.height() / 2, slot.height() / 2)

    sign, size = QRectF(window.left(), body.top(), window.width(), 0.39 * height), max(0.23 * height, 9)
    name = elided(layout.arms[arm].name, 1.5 * sign.width(), size)
    draw_text(qpainter, sign, name, text_colour_on(theme.wall), size, bold=True)
    draw_text(qpainter, window, _machine_text(layout, arm), text_colour_on(fill), max(0.27 * height, 10), bold=True)
    _draw_pulls_and_mean(qpainter, layout, arm)


def _machine_text(layout: BanditLayout, arm: int) -> str:
    """The arm's number. A method that keeps none shows how often it picks the arm."""
    shown = layout.shown
    if shown and shown.q is None and shown.layer is BoardLayer.VALUES and 0 < shown.arrows[arm] < 1:
        return f"{shown.arrows[arm]:.0%}"
    return shown.scale.text(layout.numbers[arm]) if shown else "?"


def _draw_pulls_and_mean(qpainter: QPainter, layout: BanditLayout, arm: int) -> None:
    """Under a machine: its pulls, its true mean, which is bold for the best arm, and the belief about it."""
    theme, size = layout.theme, 13 * layout.theme.scale
    under = box_at(QPointF(layout.arm_x(arm), layout.machines.bottom() + 0.7 * layout.line), layout.width - 4, size)
    if layout.pulls is not None:
        pulls = layout.pulls[arm]
        words = "×" if layout.width <= 62 * theme.scale else " pull" if pulls == 1 else " pulls"
        draw_text(qpainter, under, _COUNTS.text(pulls) + words, theme.muted, size)
    under.translate(0, 0.9 * layout.line)
    if layout.beliefs:
        if layout.levers:
            draw_text(
                qpainter,
                under.translated(0, 0.9 * layout.line if layout.truth else 0),
                belief_text(layout.beliefs, arm),
                theme.accent,
                size,
            )
        if not layout.truth:
            return
    lead = "true mean " if layout.width > 120 * theme.scale else "μ " if layout.width > 55 * theme.scale else ""
    if arm == 0 and not lead:
        margin = QRectF(layout.rect.left(), under.top(), under.left() - layout.rect.left(), under.height())
        draw_text(qpainter, margin, "true μ", theme.muted, 12 * theme.scale)
    if layout.means:
        best = layout.means[arm] == max(layout.means)
        draw_text(qpainter, under, lead + format_number(round(layout.means[arm], 2)), theme.ink, size, bold=best)
    else:
        draw_text(qpainter, under, lead + "?", theme.muted, size)


def _draw_lever(qpainter: QPainter, layout: BanditLayout, arm: int) -> None:
    body, moves = layout.machine_rect(arm), layout.moves
    swing = math.sin(math.pi * layout.board.motion) if moves and moves[-1].pair == arm else 0
    pivot = QPointF(body.right() + 0.09 * body.width(), body.top() + 0.62 * body.height())
    knob = pivot + QPointF(0, body.height() * (0.7 * swing - 0.42))
    qpainter.setPen(pen(layout.theme.wall, 0.045 * body.width()))
    qpainter.drawLines([QLineF(QPointF(body.right(), pivot.y()), pivot), QLineF(pivot, knob)])
    fill_with(qpainter, layout.theme.accent)
    qpainter.drawEllipse(knob, 0.07 * body.width(), 0.07 * body.width())


def _draw_narrow_arm(qpainter: QPainter, layout: BanditLayout, arm: int) -> None:
    """Among many arms: a coloured strip, a bar for its share of the pulls, and every so often a name."""
    theme, body, name = layout.theme, layout.machine_rect(arm), layout.arms[arm].name
    qpainter.fillRect(body, _colour(layout, arm))
    if layout.pulls is not None and layout.pulls[arm]:
        depth = max(0.6 * layout.line * layout.pulls[arm] / layout.pulls.max(), 1)
        qpainter.fillRect(QRectF(body.left(), body.bottom() + 2, body.width(), depth), theme.count)
    size = 12 * theme.scale
    stride = label_stride(2 * size / layout.width)
    if (arm + 1) % stride == 0:
        line = box_at(QPointF(body.center().x(), body.bottom() + 1.1 * layout.line), stride * layout.width, size)
        draw_text(qpainter, line, elided(name, line.width(), size), theme.muted, size)


def _draw_policy_arrow(qpainter: QPainter, layout: BanditLayout, arm: int) -> None:
    """An arrow over each arm that the policy pulls, with its probability, or with its cost if it is wrong."""
    shown, theme, line = layout.shown, layout.theme, layout.line
    if shown is None or (weight := shown.arrows[arm]) < 0.005:
        return
    loss = shown.losses[arm] if shown.losses is not None else 0
    colour, size = theme.bad if loss else theme.ink, 12 * theme.scale
    text = f"costs {format_number(loss, 2)}" if loss else f"{weight:.0%}" if weight < 1 and shown.q is not None else ""
    text = text if layout.roomy else ""
    tip = QPointF(layout.arm_x(arm) - size * text_width(text) / 2, layout.machines.top() - 0.2 * line)
    length = line * (0.35 + 0.45 * weight)
    draw_arrow(qpainter, tip - QPointF(0, length), tip, colour, min(0.24 * line, 0.4 * layout.width))
    beside = QRectF(tip.x() + 0.4 * line, tip.y() - 0.8 * line, size * text_width(text) + 1, 0.8 * line)
    draw_text(qpainter, beside, text, colour, size)


def _draw_highlights(qpainter: QPainter, layout: BanditLayout) -> None:
    theme, board = layout.theme, layout.board
    if layout.shown is None:
        repeated = {fault.action for fault in board.subject.faults()}
        for arm, each in enumerate(layout.arms):
            if each.name in repeated:
                _draw_ring_at(qpainter, layout, TableEntry(0, arm), theme.bad, "same name")
        return
    for entry, colour in ringed_entries(board, theme, "marked", "formula", "marks"):
        _draw_ring_at(qpainter, layout, entry, colour)


def _draw_ring_at(qpainter: QPainter, layout: BanditLayout, entry: TableEntry, colour: QColor, text: str = "") -> None:
    """A ring round one machine, or for the state itself round them all."""
    box = layout.place_of(entry)
    width = 3 if layout.roomy else 2
    draw_ring(qpainter, inset(box, -width - 1), colour, width, 0.14 * box.height() + width if layout.roomy else 2)
    if text:
        draw_badge(qpainter, QPointF(box.center().x(), box.bottom()), text, colour, 12 * layout.theme.scale)
