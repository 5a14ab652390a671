"""Puddle world (Sutton, 1996). The way across the unit square to its top right corner should go round the puddles."""

import math
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field

from rlsim.core.arrays import Floats
from rlsim.core.model import FrozenModel, Knob
from rlsim.core.subject import Capability, SubjectFault
from rlsim.numerics.jit import rule
from rlsim.numerics.random_streams import RandomStream, normal
from rlsim.worlds.continuous.model import ContinuousWorld, System

UP, RIGHT, DOWN, LEFT = range(4)
MAX_PUDDLES = 100

_Coordinate = Annotated[float, Field(ge=-1, le=2)]
_Inside = Annotated[float, Field(ge=0, le=1)]
_LEAST_OUTSIDE = 0.01  # from the goal to the furthest corner
_FIRST_PUDDLE, _PUDDLE_SIZE = 6, 5  # in the physics


class Puddle(FrozenModel):
    """All the points within `radius` of the line from `start` to `end`."""

    start: tuple[_Coordinate, _Coordinate]
    end: tuple[_Coordinate, _Coordinate]
    radius: float = Field(default=0.1, gt=0, le=1)


class PuddleWorld(ContinuousWorld):
    action_names: ClassVar[tuple[str, ...]] = "up", "right", "down", "left"
    capabilities: ClassVar[Capability] = ContinuousWorld.capabilities | Capability.REFERENCE
    random_axes: ClassVar[int] = 2

    system: Literal["puddle-world"] = "puddle-world"
    puddle_cost: Annotated[float, Knob("", (0, 1000), main=True)] = Field(
        default=400.0, ge=0, le=1e9, title="Puddle cost", description="A move also costs this times its depth."
    )
    noise: Annotated[float, Knob("", (0, 0.05), main=True)] = Field(
        default=0.01, ge=0, le=1, title="Noise", description="The standard deviation of a move, along each axis."
    )
    move: Annotated[float, Knob("", (0.01, 0.2))] = Field(
        default=0.05, gt=0, le=1, title="Move", description="How far an action goes."
    )
    goal_size: Annotated[float, Knob("", (0.02, 0.5))] = Field(
        default=0.1, gt=0, le=1, title="Goal size", description="The goal reaches this far from its middle."
    )
    goal: tuple[_Inside, _Inside] = Field(default=(1, 1), description="The middle of the goal, which is a diamond.")
    puddles: tuple[Puddle, ...] = Field(
        default=(Puddle(start=(0.1, 0.75), end=(0.45, 0.75)), Puddle(start=(0.45, 0.4), end=(0.45, 0.8))),
        max_length=MAX_PUDDLES,
    )

    def ranges(self) -> dict[str, tuple[float, float]]:
        return {"x": (0, 1), "y": (0, 1)}

    def faults(self) -> list[SubjectFault]:
        if sum(max(middle, 1 - middle) for middle in self.goal) >= self.goal_size + _LEAST_OUTSIDE:
            return []
        return [SubjectFault("The goal covers the square, so there is nowhere to start. Make it smaller.")]

    def without_noise(self) -> tuple[Self, float]:
        return self.changed(noise=0), self.noise

    def physics(self) -> tuple[float, ...]:
        puddles = (number for puddle in self.puddles for number in (*puddle.start, *puddle.end, puddle.radius))
        return self.move, self.noise, self.puddle_cost, self.goal_size, *self.goal, *puddles


@rule
def start(physics: Floats, state: Floats) -> bool:
    """Anywhere but in the goal."""
    return not is_in_goal(physics, state[0], state[1])


@rule
def step(physics: Floats, random: RandomStream, state: Floats, action: int, next_state: Floats) -> tuple[float, bool]:
    move, noise, puddle_cost = physics[0], physics[1], physics[2]
    x = state[0] + (move if action == RIGHT else -move if action == LEFT else 0.0) + noise * normal(random)
    y = state[1] + (move if action == UP else -move if action == DOWN else 0.0) + noise * normal(random)
    x, y = min(max(x, 0.0), 1.0), min(max(y, 0.0), 1.0)
    next_state[0], next_state[1] = x, y
    return -1.0 - puddle_cost * depth(physics, x, y), is_in_goal(physics, x, y)


@rule
def is_in_goal(physics: Floats, x: float, y: float) -> bool:
    size, middle_x, middle_y = physics[3], physics[4], physics[5]
    return bool(abs(x - middle_x) + abs(y - middle_y) <= size)


@rule
def depth(physics: Floats, x: float, y: float) -> float:
    """How far a point is from the edge of the puddle that it is deepest in, or 0 on dry land."""
    deepest = 0.0
    for first in range(_FIRST_PUDDLE, len(physics), _PUDDLE_SIZE):
        from_x, from_y, radius = x - physics[first], y - physics[first + 1], physics[first + 4]
        line_x, line_y = physics[first + 2] - physics[first], physics[first + 3] - physics[first + 1]
        along = (from_x * line_x + from_y * line_y) / max(line_x**2 + line_y**2, 1e-300)
        along = min(max(along, 0.0), 1.0)
        deepest = max(deepest, radius - math.sqrt((from_x - along * line_x) ** 2 + (from_y - along * line_y) ** 2))
    return deepest


PUDDLE_WORLD = System(PuddleWorld, start, step)
