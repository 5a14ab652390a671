"""Responses sampled before and after tuning, and one response on a card to be judged."""

import numpy as np
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QPainter

from rlsim.core.arrays import Floats, Ints
from rlsim.core.world_cache import world_cache
from rlsim.drawing.primitives.shapes import fill_with, inset, pen
from rlsim.drawing.primitives.text import CENTRE, LEGIBLE_TEXT, RIGHT, draw_text, text_width, wrap_text
from rlsim.drawing.text.context import TextContext, side_by_side, signed, take_bottom, take_right, take_top
from rlsim.mdp.exact.frontier import kl_and_reward, response_shares, true_rewards
from rlsim.mdp.responses import responses_of
from rlsim.mdp.table import MDP

SAMPLE = "sample"  # the camera's key for the number of the sample
_ROW, _MAX_ROWS = 27, 16
_CARD_LEADING = 1.2
_BOTH_WIDTH = 480  # the least at which there is room for the responses before tuning
_KEY = "Blue words are liked, orange ones disliked, and repeats are struck out."


def draw_samples(qpainter: QPainter, rect: QRectF, context: TextContext) -> None:
    rect, unit = QRectF(rect), context.unit
    if footnote := _writing(context) or (_KEY if context.shows_taste else ""):
        context.write(qpainter, take_bottom(rect, 22 * unit), footnote, context.theme.muted, 12)
    columns = [("Before tuning", context.reference), (context.policy_name, context.policy)]
    sides = side_by_side(rect, 0.5, 24 * unit) if rect.width() >= _BOTH_WIDTH * unit else (rect,)
    rows, columns = int(np.clip((rect.height() - 50 * unit) // (_ROW * unit), 1, _MAX_ROWS)), columns[-len(sides) :]
    samples = [[] if policy is None else sample_responses(context, policy, rows) for _, policy in columns]
    size = context.fitting_size([each for sample in samples for each in sample], sides[0].width() - 44 * unit, 19)
    for side, (title, policy), sample in zip(sides, columns, samples, strict=True):
        draw_column(qpainter, side, context, title, policy, sample, size)


def sample_responses(context: TextContext, policy: Floats, count: int) -> list[int]:
    """A systematic sample: evenly spaced quantiles from one random offset, so that a few rows are a fair picture."""
    order = _best_first(context.mdp, context.shows_taste)
    offset = np.random.default_rng(abs(int(context.board.view.camera.get(SAMPLE, 0)))).random()
    edges = response_shares(context.mdp, policy)[order].cumsum()
    drawn = np.searchsorted(edges, (np.arange(count) + offset) / count * edges[-1], "right")
    return list(order[drawn.clip(0, len(order) - 1)].tolist())


@world_cache(maxsize=4)
def _best_first(mdp: MDP, shows_taste: bool) -> Ints:
    """The responses by reward, unless that is hidden, and then by prompt."""
    prompts = responses_of(mdp).prompt
    return np.lexsort((prompts, -true_rewards(mdp) * shows_taste))


def draw_column(
    qpainter: QPainter,
    rect: QRectF,
    context: TextContext,
    title: str,
    policy: Floats | None,
    sample: list[int],
    size: float,
) -> None:
    rect, theme, unit = QRectF(rect), context.theme, context.unit
    context.write(qpainter, take_top(rect, 24 * unit), title, theme.ink, 15, bold=True)
    if policy is None:
        context.write(qpainter, rect, "Hidden", theme.muted, 15, align=CENTRE)
        return
    kl, reward = kl_and_reward(context.mdp, policy)
    facts = [f"mean reward {signed(reward, 2)}"] if context.shows_taste else []
    facts.append("the pre-trained model" if policy is context.reference else f"KL {kl:.2f}")
    context.write(qpainter, take_top(rect, 22 * unit), " · ".join(facts), theme.muted)
    qpainter.setPen(pen(theme.border))
    qpainter.drawLine(QLineF(rect.topLeft(), rect.topRight()))
    height, rewards = min((rect.height() - 4) / len(sample), 2.6 * size), true_rewards(context.mdp)
    take_top(rect, 4)
    for response in sample:
        line = take_top(rect, height)
        if context.shows_taste:
            number = take_right(line, 44 * unit)
            context.write(qpainter, number, signed(rewards[response]), theme.ink, min(size / unit, 15), True, RIGHT)
        context.draw_response(qpainter, line, response, size)


def _writing(context: TextContext) -> str:
    """The response that an agent is in the middle of, or has just ended."""
    snapshot, mdp = context.board.snapshot, context.mdp
    if not snapshot or not snapshot.moves or context.board.still:
        return ""
    move = snapshot.moves[-1]
    earned = f", and earned {signed(move.reward)}" if move.terminated else ""
    return f"The agent {'wrote' if move.terminated else 'is writing'} “{mdp.states[move.next_state]}”{earned}."


def draw_card(qpainter: QPainter, rect: QRectF, context: TextContext) -> None:
    """The response that the board's moves spell out, with no hint of its worth."""
    theme, unit, snapshot = context.theme, context.unit, context.board.snapshot
    if not snapshot or not snapshot.moves:
        return
    prompt, whole = (context.mdp.states[state] for state in (snapshot.moves[0].state, snapshot.moves[-1].next_state))
    words = whole.removeprefix(prompt).split() or ["(nothing)"]
    card = inset(rect, 6 * unit)
    fill_with(qpainter, theme.window, pen(theme.border))
    qpainter.drawRoundedRect(card, 12 * unit, 12 * unit)
    inside = inset(card, 14 * unit)
    context.write(qpainter, take_top(inside, 30 * unit), f"{prompt} …", theme.muted, 20, align=CENTRE)
    by_area = np.sqrt(max(inside.width() * inside.height(), 0) / (2.4 * text_width(" ".join(words), True)))
    size = min(32 * unit, inside.width() / max(text_width(word, True) for word in words), by_area)
    size = max(int(size), LEGIBLE_TEXT)
    lines = wrap_text(" ".join(words), inside.width(), size, bold=True) if inside.width() >= size else []
    take_top(inside, max(inside.height() - len(lines) * _CARD_LEADING * size, 0) / 2)
    for line in lines:
        draw_text(qpainter, take_top(inside, _CARD_LEADING * size), line, theme.ink, size, bold=True)
