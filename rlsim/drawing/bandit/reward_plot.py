"""Each arm's rewards on one axis: those seen, the estimate with its uncertainty, and the truth if it is shown."""

import math

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainter, QPolygonF

from rlsim.drawing.bandit.layout import BELL_REACH, REACH, TAILS, BanditLayout
from rlsim.drawing.primitives.margins import content_rect
from rlsim.drawing.primitives.shapes import Align, draw_text, fill_with, pen, text_width
from rlsim.drawing.theme import Theme, faded, mixed
from rlsim.worlds.rewards import Reward, RewardBranch, branches

_MAX_DOTS = 120
_BELL = [(z, math.exp(-z * z / 2)) for z in np.linspace(-TAILS, TAILS, 31).tolist()]
_GOLDEN = 0.618034  # its multiples spread evenly, and keep each dot in one place from frame to frame


def paint_reward_plot(qpainter: QPainter, arm_layout: BanditLayout) -> None:
    if arm_layout.short:
        return
    arm_layout.axis.paint(qpainter, arm_layout.theme)
    for arm, reward in enumerate(arm_layout.truth or ()):
        _paint_truth(qpainter, arm_layout, arm, reward)
    _paint_seen(qpainter, arm_layout)
    for arm in np.flatnonzero(~np.isnan(arm_layout.estimates)).tolist():
        _paint_estimate(qpainter, arm_layout, arm)
    _paint_key(qpainter, arm_layout)


def _paint_truth(qpainter: QPainter, arm_layout: BanditLayout, arm: int, reward: Reward) -> None:
    theme, x, width, y = (
        arm_layout.theme,
        arm_layout.arm_x(arm),
        arm_layout.width,
        arm_layout.axis.y(arm_layout.means[arm]),
    )
    for branch in branches(reward):
        (_paint_bell if branch.spread else _paint_bar)(qpainter, arm_layout, x, branch)
    qpainter.setPen(pen(theme.ink, 1.6, dashed=arm_layout.roomy))
    qpainter.drawLine(QLineF(x - 0.44 * width, y, x + (BELL_REACH if arm_layout.roomy else 0.44) * width, y))


def _paint_bell(qpainter: QPainter, arm_layout: BanditLayout, x: float, branch: RewardBranch) -> None:
    across = BELL_REACH * arm_layout.width
    bell = [QPointF(x + across * height, arm_layout.axis.y(branch.mean + z * branch.spread)) for z, height in _BELL]
    fill_with(qpainter, faded(arm_layout.theme.muted, 0.25))
    if arm_layout.roomy:
        qpainter.setPen(pen(arm_layout.theme.muted))
    qpainter.drawPolygon(QPolygonF(bell))


def _paint_bar(qpainter: QPainter, arm_layout: BanditLayout, x: float, branch: RewardBranch) -> None:
    theme, size = arm_layout.theme, 12 * arm_layout.theme.scale
    bar = QRectF(
        x, arm_layout.axis.y(branch.mean) - 0.4 * size, branch.probability * REACH * arm_layout.width, 0.8 * size
    )
    qpainter.setPen(pen(theme.muted))
    qpainter.setBrush(mixed(theme.panel, theme.muted, 0.35))
    qpainter.drawRect(bar)
    beside = QRectF(bar.right() + 8, bar.top(), x + 0.58 * arm_layout.width - bar.right() - 8, bar.height())
    if arm_layout.width > 100 * theme.scale:
        draw_text(qpainter, beside, f"{branch.probability:.0%}", theme.muted, size, align=Align.AlignLeft)


def _paint_seen(qpainter: QPainter, arm_layout: BanditLayout) -> None:
    axis, radius = arm_layout.axis, min(max(0.03 * arm_layout.width, 1.2), 3.5 * arm_layout.theme.scale)
    fill_with(qpainter, faded(arm_layout.theme.accent, 0.35))
    for move in arm_layout.moves[-_MAX_DOTS:]:
        if axis.low <= move.reward <= axis.high:
            x = arm_layout.arm_x(move.pair) - arm_layout.width * (0.1 + 0.26 * (move.step * _GOLDEN % 1))
            qpainter.drawEllipse(QPointF(x, axis.y(move.reward)), radius, radius)


def _paint_estimate(qpainter: QPainter, arm_layout: BanditLayout, arm: int) -> None:
    axis, estimate, spread = arm_layout.axis, arm_layout.estimates[arm], arm_layout.uncertainty[arm]
    ends = (axis.y(estimate - spread), axis.y(estimate + spread)) if spread > 0 and math.isfinite(estimate) else None
    radius = min(max(0.1 * arm_layout.width, 2), 6 * arm_layout.theme.scale)
    _draw_estimate(qpainter, QPointF(arm_layout.arm_x(arm), axis.y(estimate)), ends, radius, arm_layout.theme)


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


def _paint_key(qpainter: QPainter, arm_layout: BanditLayout) -> None:
    theme = arm_layout.theme
    words = "estimate ± uncertainty", "recent rewards", *["true mean"] * bool(arm_layout.truth)
    widths = [text_width(each) + 3 for each in words]
    room = content_rect(arm_layout.rect, theme)
    size = min(12 * theme.scale, room.width() / sum(widths))
    x = min(arm_layout.plot.center().x() - size * sum(widths) / 2, room.right() - size * sum(widths))
    y = arm_layout.plot.bottom() + 0.95 * arm_layout.line
    signs = []
    for text, width in zip(words, widths, strict=True):
        line = QRectF(x + 1.6 * size, y - size, width * size, 2 * size)
        draw_text(qpainter, line, text, theme.muted, size, align=Align.AlignLeft)
        signs.append(QPointF(x + 0.7 * size, y))
        x += width * size
    _draw_estimate(qpainter, signs[0], (y - 0.6 * size, y + 0.6 * size), 0.33 * size, theme)
    fill_with(qpainter, faded(theme.accent, 0.35))
    qpainter.drawEllipse(signs[1], 0.28 * size, 0.28 * size)
    if arm_layout.truth:
        qpainter.setPen(pen(theme.ink, 1.6, dashed=True))
        qpainter.drawLine(signs[2] - QPointF(size, 0), signs[2] + QPointF(0.6 * size, 0))
