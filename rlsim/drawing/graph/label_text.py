"""What the labels of a diagram say, and how much room they need. Lengths are multiples of the text's size."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from rlsim.core.explanation import format_number
from rlsim.drawing.primitives.text import text_width
from rlsim.worlds.graph.transitions import TransitionRow
from rlsim.worlds.reward_text import reward_label

PIN_WIDTH, LINE_HEIGHT = 1.2, 1.3
_LONGEST = 22  # characters
_SMALLEST_FAN = 5  # outcomes


class DiagramStyle(NamedTuple):
    """All that a diagram's layout depends on, apart from its graph."""

    em: float = 0.14  # the size of the text, in the graph's units
    stretch: float = 1.0  # how many times wider than their positions the states are spread
    numbers: bool = False  # each action's label has a second line, for its Q
    secretive: bool = False  # rewards or probabilities may be hidden


class LabelText(NamedTuple):
    text: str
    reward: str = ""  # follows the text, in bold

    @property
    def width(self) -> float:
        return text_width(self.text) + (0.4 + text_width(self.reward, True) if self.reward else 0)


def reward_words(row: TransitionRow, hidden: bool = False) -> str:
    text = "?" if hidden else "" if row.reward == 0 else shortened(reward_label(row.reward))
    return f"{text} ends".strip() if row.ends else text


def shares_reward(rows: Sequence[TransitionRow], style: DiagramStyle) -> bool:
    """Whether an action's reward is written once, on the action, and not on each outcome."""
    return len(rows) == 1 or (not style.secretive and len(set(map(reward_words, rows))) == 1)


def is_even_fan(rows: Sequence[TransitionRow], style: DiagramStyle) -> bool:
    """Whether an action has many outcomes that differ only in their state. Its label then speaks for them all."""
    is_plain = len(rows) >= _SMALLEST_FAN and not style.secretive and shares_reward(rows, style)
    return is_plain and all(math.isclose(row.p * len(rows), 1) for row in rows)


def action_text(rows: Sequence[TransitionRow], style: DiagramStyle, reward_hidden: bool = False) -> LabelText:
    first = rows[0]
    uncertain = f" (p {format_number(first.p)})" if len(rows) == 1 and first.p != 1 else ""
    uncertain = f" 1/{len(rows)} each" if is_even_fan(rows, style) else uncertain
    reward = reward_words(first, reward_hidden) if shares_reward(rows, style) else ""
    return LabelText(shortened(first.action) + uncertain, reward)


def outcome_text(probability: str, reward: str) -> LabelText:
    return LabelText(f"{probability}," if reward else probability, reward)


def action_size(text: LabelText, style: DiagramStyle) -> complex:
    return complex(max(text.width, 3.4) + 0.9, 2.6) if style.numbers else complex(max(text.width + 0.9, 1.55), 1.55)


def outcome_size(text: LabelText) -> complex:
    return complex(text.width + 0.4, LINE_HEIGHT)


def shortened(text: str) -> str:
    return text if len(text) <= _LONGEST else text[: _LONGEST - 1] + "…"
