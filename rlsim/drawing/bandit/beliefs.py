"""What a method believes of each arm: Thompson sampling's posterior densities and draws, and UCB's bonuses."""

import math

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPolygonF

from rlsim.algorithms.engine.beliefs import Beliefs, Posterior
from rlsim.core.explanation import format_number
from rlsim.drawing.bandit.layout import BanditLayout
from rlsim.drawing.primitives.shapes import box_at, fill_with, pen, polygon_of, regular_polygon, stroke_with
from rlsim.drawing.primitives.text import LEFT, draw_text
from rlsim.drawing.theme import Theme, faded

_POINTS = 81
_FLATTEST = 0.2  # a density whose peak is lower than this share of the highest is enlarged, so that it can be seen


def belief_text(beliefs: Beliefs, arm: int) -> str:
    return str(beliefs.posteriors[arm]) if beliefs.posteriors else f"bonus {format_number(beliefs.bonuses[arm], 2)}"


def draw_posteriors(qpainter: QPainter, layout: BanditLayout, beliefs: Beliefs) -> None:
    """Each density lies on its side. Beside a true distribution it faces left, and otherwise it fills its column."""
    theme, pulled = layout.theme, layout.moves[-1].pair if beliefs.before else None
    highest = max(each.density(np.linspace(*each.span, _POINTS)).max() for each in beliefs.posteriors + beliefs.before)
    shift, reach = (0, -0.42 * layout.width) if layout.truth else (-0.3 * layout.width, 0.62 * layout.width)

    def outline(posterior: Posterior, base: float) -> QPolygonF:
        means = np.linspace(*posterior.span, _POINTS)
        heights = np.nan_to_num(posterior.density(means))
        heights = np.r_[0, heights / (min(highest, heights.max() / _FLATTEST) or 1), 0]
        ys = [layout.axis.y(mean) for mean in (means[0], *means, means[-1])]
        return polygon_of(np.column_stack([base + reach * heights, ys]))

    for arm, posterior in enumerate(beliefs.posteriors):
        base = layout.arm_x(arm) + shift
        shade(qpainter, theme.updated if arm == pulled else theme.accent, layout.roomy)
        qpainter.drawPolygon(outline(posterior, base))
        if arm == pulled:
            stroke_with(qpainter, theme.ink, 1.2, dashed=True)
            qpainter.drawPolyline(outline(beliefs.before[arm], base))
        if beliefs.draws:
            at, size = QPointF(base, layout.axis.y(beliefs.draws[arm])), min(7 * theme.scale, 0.3 * layout.width)
            draw_diamond(qpainter, at, size, theme, won=beliefs.draws[arm] == max(beliefs.draws))


def draw_bonuses(qpainter: QPainter, layout: BanditLayout) -> None:
    """A bar from each estimate up to its bound. The highest bound is the next arm to be pulled."""
    theme, bounds, size = layout.theme, layout.bounds, 13 * layout.theme.scale
    for arm, bound in enumerate(bounds.tolist()):
        if math.isnan(bound):
            continue
        is_highest = bound == float(np.nanmax(bounds)) and not layout.board.predicting
        top, foot = layout.axis.y(bound), layout.axis.y(np.nan_to_num(layout.estimates[arm]))
        width = min(0.5 * layout.width, 20 * theme.scale)
        bar = QRectF(layout.arm_x(arm) - width / 2, top, width, foot - top)
        shade(qpainter, theme.source if is_highest else theme.accent, layout.roomy)
        qpainter.drawRect(bar)
        if is_highest and math.isfinite(bound):
            qpainter.setPen(pen(theme.source, 1, dashed=True))
            qpainter.drawLine(QLineF(layout.plot.left(), top, layout.plot.right(), top))
        if layout.width > 120 * theme.scale and not layout.truth:
            line = box_at(QPointF(bar.right() + 5 + 0.22 * layout.width, top + 0.8 * size), 0.44 * layout.width, size)
            text = format_number(bound, 2) + (" next" if is_highest and math.isfinite(bound) else "")
            draw_text(qpainter, line, text, theme.source if is_highest else theme.ink, size, is_highest, LEFT)


def shade(qpainter: QPainter, colour: QColor, bold: bool = True) -> None:
    fill_with(qpainter, faded(colour, 0.28), pen(colour, 1.6 if bold else 0.8))


def draw_diamond(qpainter: QPainter, centre: QPointF, radius: float, theme: Theme, won: bool) -> None:
    fill_with(qpainter, theme.ink if won else theme.panel, pen(theme.ink, 1.2))
    qpainter.drawPolygon(regular_polygon(centre, radius, 4, 0))
