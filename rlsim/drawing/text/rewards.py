"""The learned reward: a reward model's weight for each word, and each response's reward against its true one."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainter

from rlsim.core.arrays import Floats
from rlsim.core.phrases import count_phrase
from rlsim.drawing.primitives.shapes import fill_with, pen
from rlsim.drawing.primitives.text import CENTRE, RIGHT
from rlsim.drawing.text.axes import RewardAxes, draw_keys
from rlsim.drawing.text.context import TextContext, side_by_side, signed, take_right, take_top
from rlsim.drawing.theme import faded
from rlsim.mdp.exact.frontier import aligned, response_shares, true_rewards
from rlsim.runs.view_state import Hideable

_ROW, _MAX_DOTS, _MAX_COLUMNS = 17, 700, 4


def draw_rewards(qpainter: QPainter, rect: QRectF, context: TextContext) -> None:
    feedback, theme, unit = context.feedback, context.theme, context.unit
    if feedback is None or Hideable.VALUES in context.board.view.hidden:
        text = "The learned reward is hidden." if feedback else "Run rlhf or dpo to learn a reward from judgements."
        context.write(qpainter, rect, text, theme.muted, 15, align=CENTRE)
        return
    left, right = side_by_side(rect, 0.52, 20 * unit) if context.shows_taste else (QRectF(rect), None)
    title = "Implicit reward, β log(π / π_ref)" if feedback.weights is None else "The weight of each word"
    context.write(qpainter, take_top(left, 24 * unit), title, theme.ink, 15, bold=True)
    judged = f"from {count_phrase(len(feedback.log.pairs.share), 'judgement')}"
    context.write(qpainter, take_top(left, 20 * unit), judged, theme.muted)
    if feedback.weights is None:
        _draw_extremes(qpainter, left, context, feedback.rewards)
    else:
        _draw_weights(qpainter, left, context, feedback.weights)
    if right:
        context.write(qpainter, take_top(right, 24 * unit), "A dot for each response", theme.ink, 15, bold=True)
        _draw_scatter(qpainter, right, context, aligned(context.mdp, feedback.rewards), feedback.name)


def _draw_weights(qpainter: QPainter, rect: QRectF, context: TextContext, weights: Floats) -> None:
    """A bar for each word that a response can use, with a tick at its score. If rows run out, the largest are kept."""
    theme, unit, world, responses = context.theme, context.unit, context.world, context.responses
    names = [*responses.vocabulary[:-1], "(a repeat)"]
    scores = np.array([*(world.scores.get(word, 0.0) for word in names[:-1]), -world.repeat_penalty])
    words = np.unique([*responses.words[responses.is_word], *([len(names) - 1] if weights[-1] else [])]).astype(int)
    if context.shows_taste:
        draw_keys(qpainter, rect, [("hidden score", theme.ink, False)], context)
    rows = max(int(rect.height() // (_ROW * unit)), 1)
    columns = int(np.clip(min(-(-len(words) // rows), rect.width() // (170 * unit)), 1, _MAX_COLUMNS))
    if len(words) > rows * columns:
        kept = words[np.argsort(-np.abs(weights[words]), kind="stable")[: rows * columns]]
        note = QRectF(rect.left(), rect.top() - 20 * unit, rect.width(), 20 * unit)
        context.write(qpainter, note, f"largest {len(kept)} of {len(words):,}", theme.muted, 12, align=RIGHT)
        words = kept
    words, rows = words[np.argsort(-weights[words], kind="stable")], max(-(-len(words) // columns), 1)
    limit = max(np.abs(weights).max(), np.abs(scores[words]).max(initial=0) if context.shows_taste else 0, 1e-9)
    height, width = min(rect.height() / rows, 34 * unit), rect.width() / columns
    size = min(0.7 * height / unit, 16)
    for place, word in enumerate(words):
        line = QRectF(rect.left() + place // rows * width, rect.top() + place % rows * height, width - 8, height)
        context.write(
            qpainter, take_right(line, 3.4 * size * unit), signed(weights[word], 2), theme.ink, size, align=RIGHT
        )
        bars = take_right(line, 0.62 * line.width()).adjusted(6, 0.17 * height, -4, -0.17 * height)
        context.write(qpainter, line, names[word], theme.ink, size, align=RIGHT)
        zero, reach = bars.center().x(), bars.width() / 2 / limit
        bar = QRectF(zero, bars.top(), weights[word] * reach, bars.height()).normalized()
        qpainter.fillRect(bar, theme.positive if weights[word] > 0 else theme.negative)
        qpainter.setPen(pen(theme.border))
        qpainter.drawLine(QLineF(zero, line.top(), zero, line.bottom()))
        if context.shows_taste:
            qpainter.setPen(pen(theme.ink, 2 * unit))
            qpainter.drawLine(
                QLineF(zero + scores[word] * reach, bars.top(), zero + scores[word] * reach, bars.bottom())
            )


def _draw_extremes(qpainter: QPainter, rect: QRectF, context: TextContext, rewards: Floats) -> None:
    """The responses that the policy has raised most, and those that it has lowered most."""
    unit, order = context.unit, np.argsort(-rewards, kind="stable").tolist()
    half = int(np.clip(rect.height() // (26 * unit) - 1, 2, 14)) // 2
    listed = order if len(order) <= 2 * half else [*order[:half], None, *order[-half:]]
    size = context.fitting_size([each for each in listed if each is not None], rect.width() - 50 * unit, 17)
    height = min(rect.height() / len(listed), 2.4 * size)
    for response in listed:
        line = take_top(rect, height)
        if response is None:
            context.write(qpainter, line, "⋮", context.theme.muted, align=CENTRE)
        else:
            number = take_right(line, 50 * unit)
            context.write(qpainter, number, signed(rewards[response], 2), context.theme.ink, 14, True, RIGHT)
            context.draw_response(qpainter, line, response, size)


def _draw_scatter(qpainter: QPainter, rect: QRectF, context: TextContext, learned: Floats, name: str) -> None:
    theme, unit, true, shares = context.theme, context.unit, true_rewards(context.mdp), response_shares(context.mdp)
    context.write(qpainter, take_top(rect, 20 * unit), "larger if likelier before tuning", theme.muted)
    draw_keys(qpainter, rect, [("learned = true", theme.ink, True)], context)
    margin = 0.06 * (np.ptp(true) or 1)
    ends = true.min() - margin, true.max() + margin
    axes = RewardAxes(rect, context, ends, np.append(learned, true))
    axes.draw(qpainter, "True reward", f"{name}, shifted")
    axes.draw_line(qpainter, ends, ends, theme.ink, 1.2, dashed=True)
    drawn = np.union1d(np.argsort(-shares)[:_MAX_DOTS], np.argsort(-learned)[: _MAX_DOTS // 10])
    radii = (1.8 + 7 * np.sqrt(shares[drawn] / shares.max())) * unit
    fill_with(qpainter, faded(theme.accent, 0.35))
    for (x, y), radius in zip(axes.points(true[drawn], learned[drawn]).tolist(), radii.tolist(), strict=True):
        qpainter.drawEllipse(QPointF(x, y), radius, radius)
