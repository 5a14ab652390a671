"""The bandit as a file holds it, and its table."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import ConfigDict, Discriminator, Field, ModelWrapValidatorHandler, Tag, ValidationError, model_validator

from rlsim.core.model import FrozenModel, Knob, first_error_message
from rlsim.core.subject import SubjectFault
from rlsim.mdp.state_names import StateNameList
from rlsim.mdp.table import MDP, Table, UnknownMeans
from rlsim.worlds.rewards import Normal, RandomReward, Reward, all_branches, branches, reward_mean
from rlsim.worlds.world import ShapingKey, WorldSpec

BANDIT_STATE = "bandit"
MIN_ARMS, MAX_ARMS = 2, 100


class RandomMeanNormal(RandomReward):
    """A normal reward whose mean each run draws once, from its seed."""

    distribution: Literal["normal"] = "normal"
    mean: Reward
    sd: float = Field(default=1.0, ge=0, description="The standard deviation.")


def _has_drawn_mean(reward: Any) -> str:
    centre = reward.get("mean") if isinstance(reward, Mapping) else getattr(reward, "mean", None)
    return "drawn" if isinstance(centre, Mapping | RandomReward) else "given"


ArmReward = Annotated[
    Annotated[Reward, Tag("given")] | Annotated[RandomMeanNormal, Tag("drawn")], Discriminator(_has_drawn_mean)
]


class Arm(FrozenModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    name: str = Field(min_length=1)
    reward: ArmReward

    @model_validator(mode="wrap")
    @classmethod
    def _name_in_problems(cls, data: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        try:
            return validate(data)
        except ValidationError as error:
            if not (isinstance(data, Mapping) and "name" in data):
                raise
            problem = first_error_message(error).replace("reward.given", "reward").replace("reward.drawn", "reward")
            raise ValueError(f"state {BANDIT_STATE!r}, arm {data['name']!r:.60}: {problem}") from None

    @property
    def nominal_reward(self) -> Reward:
        """The arm's reward. If its mean is drawn at random, the expected value of that mean is used."""
        reward = self.reward
        return Normal(mean=reward_mean(reward.mean), sd=reward.sd) if isinstance(reward, RandomMeanNormal) else reward


class Bandit(WorldSpec):
    """A row of slot machines."""

    kind: Literal["bandit"] = "bandit"
    gamma: float = Field(default=0.9, ge=0, le=1, description="It has no effect, since every pull ends its episode.")
    shaping: ShapingKey = ""  # with one state it could only shift every reward alike, so it has no control
    arms: tuple[Arm, ...] = Field(default=(), max_length=MAX_ARMS)
    drift: Annotated[float, Knob("", (0, 0.1))] = Field(
        default=0.0,
        ge=0,
        le=1e50,
        title="Drift",
        description="At each pull, every arm's mean takes a normal step with this standard deviation.",
    )

    @classmethod
    def new(cls) -> Self:
        means = {"A": 0.5, "B": 1.5, "C": 1.0}
        return cls(name="New bandit", arms=tuple(Arm(name=name, reward=Normal(mean=at)) for name, at in means.items()))

    def faults(self) -> list[SubjectFault]:
        faults = []
        for name, count in Counter(arm.name for arm in self.arms).items():
            if count > 1:
                problem = f"state {BANDIT_STATE!r} has {count} arms named {name!r}."
                faults.append(SubjectFault(f"{problem} Give each arm a name of its own.", BANDIT_STATE, name))
        if len(self.arms) < MIN_ARMS:
            problem = f"state {BANDIT_STATE!r} has {'only one arm' if self.arms else 'no arms'}."
            faults.append(SubjectFault(f"{problem} Give it {MIN_ARMS} to {MAX_ARMS} arms.", BANDIT_STATE))
        for arm in self.arms if self.drift else ():
            if len(branches(arm.nominal_reward)) > 1:
                problem = f"arm {arm.name!r} has several fixed rewards, which cannot drift."
                faults.append(SubjectFault(f"{problem} Make it normal, or set the drift to 0.", BANDIT_STATE, arm.name))
        return faults

    def _build(self) -> MDP:
        table, rewards = _one_state([arm.nominal_reward for arm in self.arms]), [arm.reward for arm in self.arms]
        drawn = {pair: reward.mean for pair, reward in enumerate(rewards) if isinstance(reward, RandomMeanNormal)}
        unknown = UnknownMeans(table.first_outcome[list(drawn)], _one_state(list(drawn.values()))) if drawn else None
        states, actions = StateNameList([BANDIT_STATE]), tuple(arm.name for arm in self.arms)
        return MDP(table, self.gamma, np.ones(1), states, actions, np.arange(len(actions)), unknown_means=unknown)


def _one_state(rewards: Sequence[Reward]) -> Table:
    """The table of a state that has an action for each reward, which pays it and ends the episode."""
    pair, probability, reward, sd = all_branches(rewards)
    first_outcome = np.r_[0, np.bincount(pair).cumsum()]
    return Table.of([0, len(rewards)], first_outcome, probability, 0 * pair, reward, sd, np.ones(len(pair)))
