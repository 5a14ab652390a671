"""Pre-training: the counts of which word follows which, beside responses sampled from them."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from rlsim.core.phrases import count_phrase
from rlsim.drawing.primitives.shapes import fill_with
from rlsim.drawing.primitives.text import RIGHT, draw_first_fitting
from rlsim.drawing.text.context import TextContext, side_by_side, take_right, take_top
from rlsim.drawing.text.samples import draw_column, sample_responses
from rlsim.drawing.theme import mixed
from rlsim.worlds.text.bigrams import count_bigrams


def draw_pre_training(qpainter: QPainter, rect: QRectF, context: TextContext) -> None:
    theme, unit, bigrams = context.theme, context.unit, count_bigrams(context.world.corpus)
    left, right = side_by_side(rect, 0.56, 24 * unit)
    sample = sample_responses(context, context.reference, int(min(max(right.height() / (27 * unit) - 2, 1), 16)))
    size = context.fitting_size(sample, right.width() - 44 * unit, 19)
    draw_column(qpainter, right, context, "What it writes", context.reference, sample, size)

    context.write(qpainter, take_top(left, 24 * unit), "Which word follows which", theme.ink, 15, bold=True)
    subtitle, rows = take_top(left, 26 * unit), max(int(left.height() // (22 * unit)), 1)
    written = {context.responses.vocabulary[word] for word in np.unique(context.mdp.action)}
    written.update(prompt.split()[-1] for prompt in context.world.prompts)
    commonest = sorted(bigrams, key=lambda word: (word not in written, -bigrams[word].total()))[:rows]
    part = f"; {len(commonest)} of {len(bigrams):,} words" if len(commonest) < len(bigrams) else ""
    context.write(
        qpainter, subtitle, f"counted in {count_phrase(len(context.world.corpus), 'sentence')}{part}", theme.muted
    )
    height = min(left.height() / len(commonest), 36 * unit)
    for word in commonest:
        line = take_top(left, height)
        bar = take_right(line, 0.84 * line.width()).adjusted(8, 1.5, 0, -1.5)
        context.write(qpainter, line, word, theme.ink, min(0.6 * height / unit, 15), True, RIGHT)
        x, followers = bar.left(), bigrams[word]
        for follower, count in followers.most_common():
            share = count / followers.total()
            box = QRectF(x, bar.top(), max(share * bar.width() - 2, 0.5), bar.height())
            fill_with(qpainter, mixed(theme.panel, theme.count, 0.12 + 0.3 * share))
            qpainter.drawRoundedRect(box, 3, 3)
            draw_first_fitting(qpainter, box, [f"{follower} {count}", follower, str(count)], theme.ink, 0.55 * height)
            x += share * bar.width()
