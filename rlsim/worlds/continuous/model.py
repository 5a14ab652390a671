"""What every continuous world has. Each system adds its physics as keys, and two rules."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, ClassVar, Literal, NamedTuple, Self, cast

import numpy as np
from pydantic import Field

from rlsim.core.arrays import Floats
from rlsim.core.errors import InputError, did_you_mean, error_location
from rlsim.core.subject import Capability, Subject
from rlsim.numerics.random_streams import RandomStream
from rlsim.worlds.changes import TimedChanges
from rlsim.worlds.continuous.simulator import Simulator
from rlsim.worlds.world import Discount, OpensWith


class ContinuousWorld(Subject):
    capabilities: ClassVar[Capability] = Capability.EPISODES | Capability.OBSERVATIONS | Capability.SIMULATOR
    action_names: ClassVar[tuple[str, ...]]
    time_limit: ClassVar[int] = 10_000
    random_axes: ClassVar[int]  # how many of the first axes are drawn at the start of an episode
    costly_steps: ClassVar[bool] = True
    usual_axes: ClassVar[tuple[int, int]] = 0, 1  # across and up, on a map of its states

    kind: Literal["continuous"] = "continuous"
    system: str
    gamma: Discount = 1.0
    changes: TimedChanges = Field(default=(), description="Keys that change during a run, each at some step.")
    opens_with: OpensWith | None = Field(default=None, description="Its default algorithm and comparisons.")

    @classmethod
    def checked(cls, data: Any, where: str = "") -> Self:
        """An instance of the subclass for the system that the data names."""
        from rlsim.worlds.continuous.catalogue import SYSTEMS

        if cls is not ContinuousWorld or not isinstance(data, Mapping):
            return super().checked(data, where)
        with error_location(where):
            if "system" not in data:
                raise InputError(f'the key "system" is missing. Add it, as one of {", ".join(SYSTEMS)}.')
            if (name := str(data["system"]).strip().lower()) not in SYSTEMS:
                raise InputError(f"system: there is no system {name!r:.60}. {did_you_mean(name, SYSTEMS)}")
            return cast(Self, SYSTEMS[name].world.checked(data))

    @classmethod
    def new(cls) -> Self:
        return cls.checked({"system": "puddle-world"})

    @property
    def drawn_as(self) -> str:
        return f"continuous.{self.system.replace('-', '_')}"

    def without_noise(self) -> tuple[Self, float]:
        """The same world with certain steps, and the deviation of the noise that this one adds to each axis."""
        return self, 0.0

    @abstractmethod
    def ranges(self) -> dict[str, tuple[float, float]]:
        """Each axis by name, with the range that an agent's features cover."""

    def observed_ranges(self) -> list[tuple[float, float]]:
        """For each axis, the range that no observation leaves."""
        return list(self.ranges().values())

    @abstractmethod
    def physics(self) -> Sequence[float]:
        """Its keys, in the order in which its rules read them."""

    def simulator(self) -> Simulator:
        from rlsim.worlds.continuous.catalogue import SYSTEMS

        if faults := self.faults():
            raise InputError(faults[0].message)
        low, high = np.array(list(zip(*self.ranges().values(), strict=True)), float)
        physics = np.array(self.physics(), float)
        return Simulator(
            gamma=self.gamma,
            axes=tuple(self.ranges()),
            low=low,
            high=high,
            action_names=self.action_names,
            time_limit=self.time_limit,
            costly_steps=self.costly_steps,
            system=list(SYSTEMS).index(self.system),
            physics=physics,
            draw_start=partial(self._draw_start, SYSTEMS[self.system], physics),
        )

    def _draw_start(self, system: "System", physics: Floats, random: np.random.Generator) -> Floats:
        state = np.zeros(len(self.ranges()))
        while True:
            state[: self.random_axes] = random.random(self.random_axes)
            if system.start(physics, state):
                return state


class System(NamedTuple):
    """`start(physics, state)` turns uniform draws from [0, 1) into a start state, or returns False to draw again.
    `step(physics, random, state, action, next_state)` writes the next state, and returns the reward and whether the
    episode has terminated."""

    world: type[ContinuousWorld]
    start: Callable[[Floats, Floats], bool]
    step: Callable[[Floats, RandomStream, Floats, int, Floats], tuple[float, bool]]
