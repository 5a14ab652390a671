"""A world that is an environment in Python whose observations are a `Box` of numbers."""

from contextlib import suppress
from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import Field, InstanceOf, model_validator

from rlsim.core.errors import InputError
from rlsim.core.names import name_of
from rlsim.core.subject import Capability, Subject
from rlsim.worlds.continuous.simulator import Simulator
from rlsim.worlds.outside.environment import OutsideEnvironment
from rlsim.worlds.outside.model import CODE_ONLY, NO_PICTURE, STARTS_SAMPLED
from rlsim.worlds.world import Discount, OpensWith

_TRIAL_STEPS = 1_000
_UNBOUNDED = 1e30  # some environments write infinity as the largest float32
_MARGIN = 0.5  # of the range that random steps cover, on each side


class BoxWorld(Subject):
    capabilities: ClassVar[Capability] = Capability.EPISODES | Capability.OBSERVATIONS

    kind: Literal["environment"] = "environment"
    gamma: Discount = 0.99
    bounds: tuple[tuple[float, float], ...] = Field(description="For each axis, the range that features cover.")
    opens_with: OpensWith | None = None
    environment: InstanceOf[OutsideEnvironment] = Field(exclude=True)
    starts: tuple[tuple[float, ...], ...] = Field(exclude=True)  # a sample
    costly_steps: bool = Field(exclude=True)

    @model_validator(mode="after")
    def _bounds_fit(self) -> Self:
        if len(self.bounds) != self.environment.axes or any(low > high for low, high in self.bounds):
            raise ValueError(f"bounds: give a [low, high] for each of its {self.environment.axes} axes.")
        return self

    @property
    def drawn_as(self) -> str:
        raise InputError(NO_PICTURE)

    def as_saved(self) -> Subject:
        raise InputError(CODE_ONLY)

    def simulator(self) -> Simulator:
        low, high = np.array(self.bounds).T
        return Simulator(
            gamma=self.gamma,
            axes=tuple(f"observation[{axis}]" for axis in range(len(low))),
            low=low,
            high=high,
            action_names=tuple(map(name_of, self.environment.actions)),
            time_limit=10_000,
            draw_start=lambda random: np.array(self.starts[random.integers(len(self.starts))]),
            costly_steps=self.costly_steps,
        )


def box_world(environment: OutsideEnvironment, name: str) -> tuple[BoxWorld, str]:
    """The world, and a note on any bounds that had to be guessed. Some random steps show what it is like."""
    trial, random = environment, np.random.default_rng(0)
    with suppress(InputError):
        trial = environment.another()
    starts = [trial.reset(seed=None if number else 0) for number in range(STARTS_SAMPLED)]
    seen, running_rewards = list(starts), []
    for action in random.integers(len(trial.actions), size=_TRIAL_STEPS).tolist():
        observation, reward, terminated, truncated = trial.step(action)
        seen.append(observation)
        running_rewards += [] if terminated else [reward]
        if terminated or truncated:
            trial.reset()
    space, margin = environment.env.observation_space, _MARGIN * np.ptp(seen, axis=0)
    declared = np.column_stack([np.ravel(space.low), np.ravel(space.high)]).astype(float)
    guessed = np.column_stack([np.min(seen, axis=0) - margin, np.max(seen, axis=0) + margin])
    is_open = np.abs(declared) > _UNBOUNDED
    world = BoxWorld(
        name=name,
        bounds=np.where(is_open, guessed, declared).tolist(),
        environment=environment,
        starts=np.array(starts).tolist(),
        costly_steps=max(running_rewards, default=0) < 0,
    )
    guess = " Where its Box has no bounds, random steps gave the range that features cover. Set `bounds` to change it."
    return world, guess if is_open.any() else ""
