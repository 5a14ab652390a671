"""The row of slot machines: each arm's name, its number, its pulls and whether the policy picks it."""

import math

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from rlsim.core.explanation import Entry, number
from rlsim.drawing.bandit.arcade import Arcade
from rlsim.drawing.margins import elided
from rlsim.drawing.marks import (
    box_at,
    draw_agent,
    draw_arrow,
    draw_badge,
    draw_ring,
    draw_text,
    fill_with,
    inset,
    pen,
    text_width,
)
from rlsim.drawing.scale import Scale
from rlsim.drawing.theme import ink_on
from rlsim.runs.view import Layer

_COUNTS = Scale(counts=True)


def paint_machines(qpainter: QPainter, arcade: Arcade) -> None:
    for arm in range(len(arcade.arms)):
        (_paint_machine if arcade.roomy else _paint_sliver)(qpainter, arcade, arm)
        _paint_choice(qpainter, arcade, arm)
    _paint_remarks(qpainter, arcade)
    if arcade.moves:
        body = arcade.cabinet(arcade.moves[-1].pair)
        perch = body.topLeft() if arcade.roomy else body.center()
        draw_agent(qpainter, perch, min(max(0.17 * body.height(), 8), 18 * arcade.theme.scale), arcade.theme)


def _colour(arcade: Arcade, arm: int) -> QColor:
    return arcade.shown.scale.colour(arcade.numbers[arm], arcade.theme) if arcade.shown else arcade.theme.unknown


def _paint_machine(qpainter: QPainter, arcade: Arcade, arm: int) -> None:
    theme, body = arcade.theme, arcade.cabinet(arm)
    height, width, fill = body.height(), body.width(), _colour(arcade, arm)
    if arcade.levers:
        _paint_lever(qpainter, arcade, arm)
    fill_with(qpainter, theme.wall)
    qpainter.drawRoundedRect(body, 0.14 * height, 0.14 * height)
    window = QRectF(body.left() + 0.05 * width, body.top() + 0.38 * height, 0.9 * width, 0.44 * height)
    fill_with(qpainter, fill)
    qpainter.drawRoundedRect(window, 0.07 * height, 0.07 * height)
    fill_with(qpainter, theme.panel)
    slot = box_at(QPointF(body.center().x(), body.top() + 0.91 * height), 0.36 * width, 0.04 * height)
    qpainter.drawRoundedRect(slot, slot.height() / 2, slot.height() / 2)

    sign, size = QRectF(window.left(), body.top(), window.width(), 0.39 * height), max(0.23 * height, 9)
    draw_text(qpainter, sign, elided(arcade.arms[arm].name, 1.5 * sign.width(), size), ink_on(theme.wall), size, True)
    draw_text(qpainter, window, _reading(arcade, arm), ink_on(fill), max(0.27 * height, 10), bold=True)
    _paint_facts(qpainter, arcade, arm)


def _reading(arcade: Arcade, arm: int) -> str:
    """The arm's number. A method that keeps none shows how often it picks the arm."""
    shown = arcade.shown
    if shown and shown.q is None and shown.layer is Layer.VALUES and 0 < shown.arrows[arm] < 1:
        return f"{shown.arrows[arm]:.0%}"
    return shown.scale.text(arcade.numbers[arm]) if shown else "?"


def _paint_facts(qpainter: QPainter, arcade: Arcade, arm: int) -> None:
    """Under a machine: its pulls, and its true mean, which is bold for the best arm."""
    theme, size = arcade.theme, 13 * arcade.theme.scale
    under = box_at(QPointF(arcade.spine(arm), arcade.machines.bottom() + 0.7 * arcade.line), arcade.width - 4, size)
    if arcade.pulls is not None:
        pulls = arcade.pulls[arm]
        words = f" pull{'s' * int(pulls != 1)}" if arcade.width > 62 * theme.scale else "×"
        draw_text(qpainter, under, _COUNTS.text(pulls) + words, theme.muted, size)
    under.translate(0, 0.9 * arcade.line)
    lead = "true mean " if arcade.width > 120 * theme.scale else "μ " if arcade.width > 55 * theme.scale else ""
    if arcade.means:
        best = arcade.means[arm] == max(arcade.means)
        draw_text(qpainter, under, lead + number(round(arcade.means[arm], 2)), theme.ink, size, bold=best)
    else:
        draw_text(qpainter, under, lead + "?", theme.muted, size)


def _paint_lever(qpainter: QPainter, arcade: Arcade, arm: int) -> None:
    body, moves = arcade.cabinet(arm), arcade.moves
    swing = math.sin(math.pi * arcade.board.motion) if moves and moves[-1].pair == arm else 0
    pivot = QPointF(body.right() + 0.09 * body.width(), body.top() + 0.62 * body.height())
    knob = pivot + QPointF(0, body.height() * (0.7 * swing - 0.42))
    qpainter.setPen(pen(arcade.theme.wall, 0.045 * body.width()))
    qpainter.drawLines([QLineF(QPointF(body.right(), pivot.y()), pivot), QLineF(pivot, knob)])
    fill_with(qpainter, arcade.theme.accent)
    qpainter.drawEllipse(knob, 0.07 * body.width(), 0.07 * body.width())


def _paint_sliver(qpainter: QPainter, arcade: Arcade, arm: int) -> None:
    """Among many arms: a coloured strip, a bar for its share of the pulls, and every so often a name."""
    theme, body, name = arcade.theme, arcade.cabinet(arm), arcade.arms[arm].name
    qpainter.fillRect(body, _colour(arcade, arm))
    if arcade.pulls is not None and arcade.pulls[arm]:
        depth = max(0.6 * arcade.line * arcade.pulls[arm] / arcade.pulls.max(), 1)
        qpainter.fillRect(QRectF(body.left(), body.bottom() + 2, body.width(), depth), theme.count)
    size = 12 * theme.scale
    stride = next((each for each in (1, 2, 5, 10) if each * arcade.width >= 2 * size), 20)
    if (arm + 1) % stride == 0:
        line = box_at(QPointF(body.center().x(), body.bottom() + 1.1 * arcade.line), stride * arcade.width, size)
        draw_text(qpainter, line, elided(name, line.width(), size), theme.muted, size)


def _paint_choice(qpainter: QPainter, arcade: Arcade, arm: int) -> None:
    """An arrow over each arm that the policy pulls, with its probability, or with its cost if it is wrong."""
    shown, theme, line = arcade.shown, arcade.theme, arcade.line
    if shown is None or (weight := shown.arrows[arm]) < 0.005:
        return
    loss = shown.losses[arm] if shown.losses is not None else 0
    colour, size = theme.bad if loss else theme.ink, 12 * theme.scale
    text = f"costs {number(loss, 2)}" if loss else f"{weight:.0%}" if weight < 1 and shown.q is not None else ""
    text = text if arcade.roomy else ""
    tip = QPointF(arcade.spine(arm) - size * text_width(text) / 2, arcade.machines.top() - 0.2 * line)
    length = line * (0.35 + 0.45 * weight)
    draw_arrow(qpainter, tip - QPointF(0, length), tip, colour, min(0.24 * line, 0.4 * arcade.width))
    beside = QRectF(tip.x() + 0.4 * line, tip.y() - 0.8 * line, size * text_width(text) + 1, 0.8 * line)
    draw_text(qpainter, beside, text, colour, size)


def _paint_remarks(qpainter: QPainter, arcade: Arcade) -> None:
    shown, theme, board = arcade.shown, arcade.theme, arcade.board
    if shown is None:
        repeated = {fault.action for fault in board.subject.faults()}
        for arm, each in enumerate(arcade.arms):
            if each.name in repeated:
                _point_out(qpainter, arcade, Entry(0, arm), theme.bad, "same name")
        return
    for entry in shown.marked:
        _point_out(qpainter, arcade, entry, theme.muted)
    for entry, role in shown.highlights:
        _point_out(qpainter, arcade, entry, theme.role(role))
    for mark in board.marks:
        _point_out(qpainter, arcade, mark.entry, theme.tone(mark.tone))


def _point_out(qpainter: QPainter, arcade: Arcade, entry: Entry, colour: QColor, text: str = "") -> None:
    """A ring round one machine, or for the state itself round them all."""
    box = arcade.place_of(entry)
    width = 3 if arcade.roomy else 2
    draw_ring(qpainter, inset(box, -width - 1), colour, width, 0.14 * box.height() + width if arcade.roomy else 2)
    if text:
        draw_badge(qpainter, QPointF(box.center().x(), box.bottom()), text, colour, 12 * arcade.theme.scale)
