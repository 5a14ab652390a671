"""Rewards, fixed or random, and their typed forms: `3`, `N(0, 1)`, `Bernoulli(0.3)` or `0 (80%), 4 (20%)`."""

import math
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import Discriminator, Field, FiniteFloat, Tag, model_serializer, model_validator
from pydantic_core.core_schema import SerializerFunctionWrapHandler

from rlsim.core.arrays import Floats, Ints
from rlsim.core.explanation import format_number
from rlsim.core.model import FrozenModel
from rlsim.mdp.policies import SUM_TOLERANCE

MAX_VALUES = 1_000


class RewardBranch(NamedTuple):
    """One of the table's outcomes for a reward: a fixed or normal reward has one, a discrete reward several."""

    probability: float
    mean: float
    spread: float = 0.0


class RandomReward(FrozenModel):
    distribution: str

    @model_serializer(mode="wrap")
    def _always_named(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """Always write `distribution`. Files leave defaults out, but cannot be read back without this one."""
        return {"distribution": self.distribution, **dump(self)}


class Normal(RandomReward):
    distribution: Literal["normal"] = "normal"
    mean: float = 0.0
    sd: float = Field(default=1.0, ge=0, description="The standard deviation.")

    def branches(self) -> list[RewardBranch]:
        return [RewardBranch(1.0, self.mean, self.sd)]


class Bernoulli(RandomReward):
    distribution: Literal["bernoulli"] = "bernoulli"
    p: float = Field(ge=0, le=1, description="The chance of a reward of 1; otherwise it is 0.")

    def branches(self) -> list[RewardBranch]:
        return [RewardBranch(1 - self.p, 0.0), RewardBranch(self.p, 1.0)]


class Discrete(RandomReward):
    distribution: Literal["discrete"] = "discrete"
    values: tuple[float, ...] = Field(min_length=1, max_length=MAX_VALUES)
    probabilities: tuple[float, ...] = Field(max_length=MAX_VALUES)

    @model_validator(mode="after")
    def _check_probabilities(self) -> Self:
        if len(self.values) != len(self.probabilities):
            raise ValueError(f"there are {len(self.values)} values, so give {len(self.values)} probabilities.")
        if fault := probability_fault(self.probabilities):
            raise ValueError(fault)
        return self

    def branches(self) -> list[RewardBranch]:
        total = sum(self.probabilities)
        return [RewardBranch(p / total, value) for p, value in zip(self.probabilities, self.values, strict=True)]


def distribution_name(reward: Any) -> str:
    """The name of a reward's distribution, or "number". It takes a reward, or the data for one."""
    if isinstance(reward, (float, int, str)) and not isinstance(reward, bool):
        return "number"
    kind = reward.get("distribution") if isinstance(reward, Mapping) else getattr(reward, "distribution", "")
    return str(kind).strip().lower()


UNKNOWN_KIND = 'should be a number, or have a "distribution" that is "normal", "bernoulli" or "discrete"'

Reward = Annotated[
    Annotated[FiniteFloat, Tag("number")]
    | Annotated[Normal, Tag("normal")]
    | Annotated[Bernoulli, Tag("bernoulli")]
    | Annotated[Discrete, Tag("discrete")],
    Discriminator(distribution_name, custom_error_type="reward", custom_error_message=UNKNOWN_KIND),
]


def branches(reward: Reward) -> list[RewardBranch]:
    """The ways that the reward can turn out, each with a probability above 0."""
    if isinstance(reward, int | float):
        return [RewardBranch(1.0, reward)]
    return [branch for branch in reward.branches() if branch.probability > 0]


def all_branches(rewards: Sequence[Reward]) -> tuple[Ints, Floats, Floats, Floats]:
    """The branches of many rewards, in order, as columns: which reward, then probability, mean and SD."""
    if set(map(type, rewards)) <= {int, float}:
        count = len(rewards)
        return np.arange(count), np.ones(count), np.fromiter(rewards, float, count), np.zeros(count)
    random = {index: branches(each) for index, each in enumerate(rewards) if not isinstance(each, (int, float))}
    counts = np.ones(len(rewards), np.intp)
    counts[list(random)] = [len(each) for each in random.values()]
    owner = np.repeat(np.arange(len(rewards)), counts)
    drawn = np.isin(owner, list(random))
    columns = np.tile(RewardBranch(1.0, 0.0), (len(owner), 1))
    columns[~drawn, 1] = [each for each in rewards if isinstance(each, (int, float))]
    columns[drawn] = np.reshape([branch for each in random.values() for branch in each], (-1, 3))
    return owner, columns[:, 0], columns[:, 1], columns[:, 2]


def reward_mean(reward: Reward) -> float:
    return sum(branch.probability * branch.mean for branch in branches(reward))


def reward_sd(reward: Reward) -> float:
    """The reward's standard deviation."""
    centre = reward_mean(reward)
    return math.hypot(*(math.sqrt(p) * math.hypot(at - centre, spread) for p, at, spread in branches(reward)))


def probability_fault(probabilities: Sequence[float]) -> str | None:
    """Why these numbers are not a probability distribution, or None if they are one."""
    if (least := min(probabilities, default=0)) < 0:
        return f"a probability cannot be negative, as {format_number(least, 6)} is. Make each one between 0 and 1."
    if not abs((total := sum(probabilities)) - 1) <= SUM_TOLERANCE:
        return f"the probabilities sum to {format_number(total, 6)}. Make them sum to 1."
    return None


def rebalanced(probabilities: Sequence[float], index: int, probability: float) -> list[float]:
    """The probabilities with one of them changed, and the others sharing the rest in proportion."""
    weights = [0.0 if place == index else max(each, 0.0) for place, each in enumerate(probabilities)]
    total, others = sum(weights), max(len(weights) - 1, 1)
    shares = [round((1 - probability) * (weight / total if total else 1 / others), 12) for weight in weights]
    shares[index] = probability
    return shares
