"""The points of a true distribution that can be dragged, and what dragging each does to its reward."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QPointF

from rlsim.drawing.bandit.arcade import BELL_REACH, REACH, Arcade
from rlsim.worlds.bandit import edits
from rlsim.worlds.bandit.model import ArmReward, DrawnNormal
from rlsim.worlds.rewards import Discrete, Normal, Reward, mean

_ONE_DEVIATION = 0.6065  # the height of a bell there, as a share of its peak


class Handle(NamedTuple):
    arm: int
    at: QPointF
    tip: str
    dragged: Callable[[QPointF], ArmReward]  # the arm's reward with the handle at another point


def handles(arcade: Arcade) -> Iterator[Handle]:
    """There are none while the truth is hidden."""
    for arm, reward in enumerate(() if arcade.short else arcade.truth or ()):
        x, y = arcade.spine(arm), arcade.axis.y
        at = QPointF(x - 0.44 * arcade.width * arcade.roomy, y(mean(reward)))
        yield Handle(arm, at, "Drag to move the mean", partial(_with_mean, arcade, reward))
        if isinstance(reward, Normal):
            at = QPointF(x + _ONE_DEVIATION * BELL_REACH * arcade.width, y(reward.mean - reward.sd))
            yield Handle(arm, at, "Drag to change the spread", partial(_with_spread, arcade, arm, reward))
        if isinstance(reward, Discrete):
            for index, (chance, value, _) in enumerate(reward.branches()):
                at = QPointF(x + chance * REACH * arcade.width, y(value))
                tip = "Drag up or down for the reward, and sideways for its probability"
                yield Handle(arm, at, tip, partial(_with_value, arcade, reward, index, at))


def _with_mean(arcade: Arcade, reward: Reward, to: QPointF) -> Reward:
    return edits.with_mean(reward, arcade.axis.value_at(to.y()))


def _with_spread(arcade: Arcade, arm: int, reward: Normal, to: QPointF) -> ArmReward:
    """A mean that each run draws is still drawn afterwards."""
    written = arcade.arms[arm].reward
    spread = max(round(reward.mean - arcade.axis.value_at(to.y()), arcade.axis.decimals), 0.0)
    return (written if isinstance(written, DrawnNormal) else reward).changed(sd=spread)


def _with_value(arcade: Arcade, reward: Discrete, index: int, start: QPointF, to: QPointF) -> Discrete:
    """It goes one way at a time, so that changing a probability leaves a whole-number reward whole."""
    moved, value, chance = to - start, reward.values[index], reward.probabilities[index]
    if abs(moved.y()) > abs(moved.x()):
        value = arcade.axis.value_at(to.y())
    else:
        chance = min(max(round(chance + moved.x() / (REACH * arcade.width), 2), 0), 1)
    return edits.with_value(reward, index, value, chance)
