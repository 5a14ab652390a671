"""The points of a true distribution that can be dragged, and what dragging each does to its reward."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QPointF

from rlsim.drawing.bandit.layout import BELL_REACH, REACH, BanditLayout
from rlsim.worlds.bandit import edits
from rlsim.worlds.bandit.model import ArmReward, RandomMeanNormal
from rlsim.worlds.rewards import Discrete, Normal, Reward, reward_mean

_ONE_DEVIATION = 0.6065  # the height of a bell there, as a share of its peak


class DragHandle(NamedTuple):
    arm: int
    at: QPointF
    tip: str
    dragged: Callable[[QPointF], ArmReward]  # the arm's reward with the handle at another point


def drag_handles(arm_layout: BanditLayout) -> Iterator[DragHandle]:
    """There are none while the truth is hidden."""
    for arm, reward in enumerate(() if arm_layout.short else arm_layout.truth or ()):
        x, y = arm_layout.arm_x(arm), arm_layout.axis.y
        at = QPointF(x - 0.44 * arm_layout.width * arm_layout.roomy, y(reward_mean(reward)))
        yield DragHandle(arm, at, "Drag to move the mean", partial(_with_mean, arm_layout, reward))
        if isinstance(reward, Normal):
            at = QPointF(x + _ONE_DEVIATION * BELL_REACH * arm_layout.width, y(reward.mean - reward.sd))
            yield DragHandle(arm, at, "Drag to change the spread", partial(_with_spread, arm_layout, arm, reward))
        if isinstance(reward, Discrete):
            for index, (chance, value, _) in enumerate(reward.branches()):
                at = QPointF(x + chance * REACH * arm_layout.width, y(value))
                tip = "Drag up or down for the reward, and sideways for its probability"
                yield DragHandle(arm, at, tip, partial(_with_value, arm_layout, reward, index, at))


def _with_mean(arm_layout: BanditLayout, reward: Reward, to: QPointF) -> Reward:
    return edits.with_mean(reward, arm_layout.axis.value_at(to.y()))


def _with_spread(arm_layout: BanditLayout, arm: int, reward: Normal, to: QPointF) -> ArmReward:
    """A mean that each run draws is still drawn afterwards."""
    written = arm_layout.arms[arm].reward
    spread = max(round(reward.mean - arm_layout.axis.value_at(to.y()), arm_layout.axis.decimals), 0.0)
    return (written if isinstance(written, RandomMeanNormal) else reward).changed(sd=spread)


def _with_value(arm_layout: BanditLayout, reward: Discrete, index: int, start: QPointF, to: QPointF) -> Discrete:
    """It goes one way at a time, so that changing a probability leaves a whole-number reward whole."""
    moved, value, chance = to - start, reward.values[index], reward.probabilities[index]
    if abs(moved.y()) > abs(moved.x()):
        value = arm_layout.axis.value_at(to.y())
    else:
        chance = min(max(round(chance + moved.x() / (REACH * arm_layout.width), 2), 0), 1)
    return edits.with_value(reward, index, value, chance)
