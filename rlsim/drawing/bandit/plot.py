"""Each arm's rewards on one axis: those seen, the estimate with its uncertainty, and the truth if it is shown."""

import math

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainter, QPolygonF

from rlsim.drawing.bandit.arcade import BELL_REACH, REACH, TAILS, Arcade
from rlsim.drawing.margins import within_margins
from rlsim.drawing.marks import Align, draw_text, fill_with, pen, text_width
from rlsim.drawing.theme import Theme, faded, mixed
from rlsim.worlds.rewards import Branch, Reward, branches

_MOST_DOTS = 120
_BELL = [(z, math.exp(-z * z / 2)) for z in np.linspace(-TAILS, TAILS, 31).tolist()]
_GOLDEN = 0.618034  # its multiples spread evenly, and keep each dot in one place from frame to frame


def paint_plot(qpainter: QPainter, arcade: Arcade) -> None:
    if arcade.short:
        return
    arcade.axis.paint(qpainter, arcade.theme)
    for arm, reward in enumerate(arcade.truth or ()):
        _paint_truth(qpainter, arcade, arm, reward)
    _paint_seen(qpainter, arcade)
    for arm in np.flatnonzero(~np.isnan(arcade.estimates)).tolist():
        _paint_estimate(qpainter, arcade, arm)
    _paint_key(qpainter, arcade)


def _paint_truth(qpainter: QPainter, arcade: Arcade, arm: int, reward: Reward) -> None:
    theme, x, width, y = arcade.theme, arcade.spine(arm), arcade.width, arcade.axis.y(arcade.means[arm])
    for branch in branches(reward):
        (_paint_bell if branch.spread else _paint_bar)(qpainter, arcade, x, branch)
    qpainter.setPen(pen(theme.ink, 1.6, dashed=arcade.roomy))
    qpainter.drawLine(QLineF(x - 0.44 * width, y, x + (BELL_REACH if arcade.roomy else 0.44) * width, y))


def _paint_bell(qpainter: QPainter, arcade: Arcade, x: float, branch: Branch) -> None:
    across = BELL_REACH * arcade.width
    bell = [QPointF(x + across * height, arcade.axis.y(branch.mean + z * branch.spread)) for z, height in _BELL]
    fill_with(qpainter, faded(arcade.theme.muted, 0.25))
    if arcade.roomy:
        qpainter.setPen(pen(arcade.theme.muted))
    qpainter.drawPolygon(QPolygonF(bell))


def _paint_bar(qpainter: QPainter, arcade: Arcade, x: float, branch: Branch) -> None:
    theme, size = arcade.theme, 12 * arcade.theme.scale
    bar = QRectF(x, arcade.axis.y(branch.mean) - 0.4 * size, branch.probability * REACH * arcade.width, 0.8 * size)
    qpainter.setPen(pen(theme.muted))
    qpainter.setBrush(mixed(theme.panel, theme.muted, 0.35))
    qpainter.drawRect(bar)
    beside = QRectF(bar.right() + 8, bar.top(), x + 0.58 * arcade.width - bar.right() - 8, bar.height())
    if arcade.width > 100 * theme.scale:
        draw_text(qpainter, beside, f"{branch.probability:.0%}", theme.muted, size, align=Align.AlignLeft)


def _paint_seen(qpainter: QPainter, arcade: Arcade) -> None:
    axis, radius = arcade.axis, min(max(0.03 * arcade.width, 1.2), 3.5 * arcade.theme.scale)
    fill_with(qpainter, faded(arcade.theme.accent, 0.35))
    for move in arcade.moves[-_MOST_DOTS:]:
        if axis.low <= move.reward <= axis.high:
            x = arcade.spine(move.pair) - arcade.width * (0.1 + 0.26 * (move.step * _GOLDEN % 1))
            qpainter.drawEllipse(QPointF(x, axis.y(move.reward)), radius, radius)


def _paint_estimate(qpainter: QPainter, arcade: Arcade, arm: int) -> None:
    axis, estimate, spread = arcade.axis, arcade.estimates[arm], arcade.uncertainty[arm]
    ends = (axis.y(estimate - spread), axis.y(estimate + spread)) if spread > 0 and math.isfinite(estimate) else None
    radius = min(max(0.1 * arcade.width, 2), 6 * arcade.theme.scale)
    _draw_estimate(qpainter, QPointF(arcade.spine(arm), axis.y(estimate)), ends, radius, arcade.theme)


def _draw_estimate(
    qpainter: QPainter, centre: QPointF, ends: tuple[float, float] | None, radius: float, theme: Theme
) -> None:
    if ends:
        x = centre.x()
        qpainter.setPen(pen(theme.accent if radius > 2 else faded(theme.accent, 0.4), radius / 2.8))
        qpainter.drawLines([QLineF(x, ends[0], x, ends[1]), *(QLineF(x - radius, y, x + radius, y) for y in ends)])
    qpainter.setPen(pen(theme.panel, radius / 4))
    qpainter.setBrush(theme.accent)
    qpainter.drawEllipse(centre, radius, radius)


def _paint_key(qpainter: QPainter, arcade: Arcade) -> None:
    theme = arcade.theme
    words = "estimate ± uncertainty", "recent rewards", *["true mean"] * bool(arcade.truth)
    widths = [text_width(each) + 3 for each in words]
    room = within_margins(arcade.rect, theme)
    size = min(12 * theme.scale, room.width() / sum(widths))
    x = min(arcade.plot.center().x() - size * sum(widths) / 2, room.right() - size * sum(widths))
    y = arcade.plot.bottom() + 0.95 * arcade.line
    signs = []
    for text, width in zip(words, widths, strict=True):
        line = QRectF(x + 1.6 * size, y - size, width * size, 2 * size)
        draw_text(qpainter, line, text, theme.muted, size, align=Align.AlignLeft)
        signs.append(QPointF(x + 0.7 * size, y))
        x += width * size
    _draw_estimate(qpainter, signs[0], (y - 0.6 * size, y + 0.6 * size), 0.33 * size, theme)
    fill_with(qpainter, faded(theme.accent, 0.35))
    qpainter.drawEllipse(signs[1], 0.28 * size, 0.28 * size)
    if arcade.truth:
        qpainter.setPen(pen(theme.ink, 1.6, dashed=True))
        qpainter.drawLine(signs[2] - QPointF(size, 0), signs[2] + QPointF(0.6 * size, 0))
