"""Each arm's rewards on one axis: those seen, the estimate with its uncertainty, and the truth if it is shown."""

import math

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainter, QPolygonF

from rlsim.drawing.bandit.layout import BELL_REACH, REACH, TAILS, BanditLayout
from rlsim.drawing.primitives.margins import content_rect
from rlsim.drawing.primitives.shapes import fill_with, pen
from rlsim.drawing.primitives.text import LEFT, draw_text, text_width
from rlsim.drawing.theme import Theme, faded, mixed
from rlsim.worlds.rewards import Reward, RewardBranch, branches

_MAX_DOTS = 120
_BELL = [(z, math.exp(-z * z / 2)) for z in np.linspace(-TAILS, TAILS, 31).tolist()]
_GOLDEN = 0.618034  # its multiples spread evenly, and keep each dot in one place from frame to frame


def draw_reward_plot(qpainter: QPainter, layout: BanditLayout) -> None:
    if layout.short:
        return
    layout.axis.draw(qpainter, layout.theme)
    for arm, reward in enumerate(layout.truth or ()):
        _draw_truth(qpainter, layout, arm, reward)
    _draw_seen(qpainter, layout)
    for arm in np.flatnonzero(~np.isnan(layout.estimates)).tolist():
        _draw_estimate(qpainter, layout, arm)
    _draw_key(qpainter, layout)


def _draw_truth(qpainter: QPainter, layout: BanditLayout, arm: int, reward: Reward) -> None:
    theme, x, width, y = (layout.theme, layout.arm_x(arm), layout.width, layout.axis.y(layout.means[arm]))
    for branch in branches(reward):
        (_draw_bell if branch.spread else _draw_bar)(qpainter, layout, x, branch)
    qpainter.setPen(pen(theme.ink, 1.6, dashed=layout.roomy))
    qpainter.drawLine(QLineF(x - 0.44 * width, y, x + (BELL_REACH if layout.roomy else 0.44) * width, y))


def _draw_bell(qpainter: QPainter, layout: BanditLayout, x: float, branch: RewardBranch) -> None:
    across = BELL_REACH * layout.width
    bell = [QPointF(x + across * height, layout.axis.y(branch.mean + z * branch.spread)) for z, height in _BELL]
    fill_with(qpainter, faded(layout.theme.muted, 0.25))
    if layout.roomy:
        qpainter.setPen(pen(layout.theme.muted))
    qpainter.drawPolygon(QPolygonF(bell))


def _draw_bar(qpainter: QPainter, layout: BanditLayout, x: float, branch: RewardBranch) -> None:
    theme, size = layout.theme, 12 * layout.theme.scale
    bar = QRectF(x, layout.axis.y(branch.mean) - 0.4 * size, branch.probability * REACH * layout.width, 0.8 * size)
    qpainter.setPen(pen(theme.muted))
    qpainter.setBrush(mixed(theme.panel, theme.muted, 0.35))
    qpainter.drawRect(bar)
    beside = QRectF(bar.right() + 8, bar.top(), x + 0.58 * layout.width - bar.right() - 8, bar.height())
    if layout.width > 100 * theme.scale:
        draw_text(qpainter, beside, f"{branch.probability:.0%}", theme.muted, size, align=LEFT)


def _draw_seen(qpainter: QPainter, layout: BanditLayout) -> None:
    axis, radius = layout.axis, min(max(0.03 * layout.width, 1.2), 3.5 * layout.theme.scale)
    fill_with(qpainter, faded(layout.theme.accent, 0.35))
    for move in layout.moves[-_MAX_DOTS:]:
        if axis.low <= move.reward <= axis.high:
            x = layout.arm_x(move.pair) - layout.width * (0.1 + 0.26 * (move.step * _GOLDEN % 1))
            qpainter.drawEllipse(QPointF(x, axis.y(move.reward)), radius, radius)


def _draw_estimate(qpainter: QPainter, layout: BanditLayout, arm: int) -> None:
    axis, estimate, spread = layout.axis, layout.estimates[arm], layout.uncertainty[arm]
    ends = [axis.y(estimate - spread), axis.y(estimate + spread)] if spread > 0 and math.isfinite(estimate) else []
    radius = min(max(0.1 * layout.width, 2), 6 * layout.theme.scale)
    _draw_error_bar(qpainter, QPointF(layout.arm_x(arm), axis.y(estimate)), ends, radius, layout.theme)


def _draw_error_bar(qpainter: QPainter, centre: QPointF, ends: list[float], radius: float, theme: Theme) -> None:
    if ends:
        x = centre.x()
        qpainter.setPen(pen(theme.accent if radius > 2 else faded(theme.accent, 0.4), radius / 2.8))
        qpainter.drawLines([QLineF(x, ends[0], x, ends[1]), *(QLineF(x - radius, y, x + radius, y) for y in ends)])
    qpainter.setPen(pen(theme.panel, radius / 4))
    qpainter.setBrush(theme.accent)
    qpainter.drawEllipse(centre, radius, radius)


def _draw_key(qpainter: QPainter, layout: BanditLayout) -> None:
    theme = layout.theme
    words = "estimate ± uncertainty", "recent rewards", *(["true mean"] if layout.truth else [])
    widths = [text_width(each) + 3 for each in words]
    room = content_rect(layout.rect, theme)
    size = min(12 * theme.scale, room.width() / sum(widths))
    x = min(layout.plot.center().x() - size * sum(widths) / 2, room.right() - size * sum(widths))
    y = layout.plot.bottom() + 0.95 * layout.line
    signs = []
    for text, width in zip(words, widths, strict=True):
        line = QRectF(x + 1.6 * size, y - size, width * size, 2 * size)
        draw_text(qpainter, line, text, theme.muted, size, align=LEFT)
        signs.append(QPointF(x + 0.7 * size, y))
        x += width * size
    _draw_error_bar(qpainter, signs[0], [y - 0.6 * size, y + 0.6 * size], 0.33 * size, theme)
    fill_with(qpainter, faded(theme.accent, 0.35))
    qpainter.drawEllipse(signs[1], 0.28 * size, 0.28 * size)
    if layout.truth:
        qpainter.setPen(pen(theme.ink, 1.6, dashed=True))
        qpainter.drawLine(signs[2] - QPointF(size, 0), signs[2] + QPointF(0.6 * size, 0))
