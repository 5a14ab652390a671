"""Mountain car (Moore, 1990; Sutton and Barto, example 10.1). The engine is too weak to drive straight up the hill."""

import math
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from rlsim.core.arrays import Floats
from rlsim.core.model import Knob
from rlsim.core.subject import Capability
from rlsim.numerics.jit import rule
from rlsim.numerics.random_streams import RandomStream
from rlsim.worlds.continuous.model import ContinuousWorld, System

LEFT_WALL, RIGHT_WALL = -1.2, 0.6
START_SPREAD = 0.1  # an episode starts at rest, within this distance of `start`


class MountainCar(ContinuousWorld):
    action_names: ClassVar[tuple[str, ...]] = "left", "coast", "right"
    capabilities: ClassVar[Capability] = ContinuousWorld.capabilities | Capability.REFERENCE
    random_axes: ClassVar[int] = 1

    system: Literal["mountain-car"] = "mountain-car"
    force: Annotated[float, Knob("", (0.0002, 0.004), main=True)] = Field(
        default=0.001, ge=0, le=1, title="Engine force", description="What a push adds to the velocity."
    )
    gravity: Annotated[float, Knob("", (0, 0.005), main=True)] = Field(
        default=0.0025, ge=0, le=1, title="Gravity", description="What the steepest slope takes from the velocity."
    )
    goal: Annotated[float, Knob("", (-0.3, RIGHT_WALL))] = Field(
        default=0.5, gt=-0.4, le=RIGHT_WALL, title="Goal", description="The position of the flag."
    )
    start: Annotated[float, Knob("", (-1.1, 0.5))] = Field(
        default=-0.5, ge=-1.1, le=0.5, title="Start", description="An episode starts within 0.1 of this position."
    )
    max_speed: Annotated[float, Knob("", (0.02, 0.15))] = Field(
        default=0.07, ge=1e-6, le=1, title="Top speed", description="The velocity is clipped to this, either way."
    )

    def ranges(self) -> dict[str, tuple[float, float]]:
        return {"position": (LEFT_WALL, RIGHT_WALL), "velocity": (-self.max_speed, self.max_speed)}

    def physics(self) -> tuple[float, ...]:
        return self.force, self.gravity, self.goal, self.max_speed, self.start - START_SPREAD, self.start + START_SPREAD


@rule
def start(physics: Floats, state: Floats) -> bool:
    first, last = physics[4], physics[5]
    state[0], state[1] = first + (last - first) * state[0], 0.0
    return True


@rule
def step(physics: Floats, random: RandomStream, state: Floats, action: int, next_state: Floats) -> tuple[float, bool]:
    force, gravity, goal, max_speed = physics[0], physics[1], physics[2], physics[3]
    position, velocity = state[0], state[1]
    velocity += (action - 1) * force - gravity * math.cos(3 * position)
    velocity = min(max(velocity, -max_speed), max_speed)
    position = min(max(position + velocity, LEFT_WALL), RIGHT_WALL)
    if position == LEFT_WALL and velocity < 0:
        velocity = 0.0
    next_state[0], next_state[1] = position, velocity
    return -1.0, position >= goal and velocity >= 0


MOUNTAIN_CAR = System(MountainCar, start, step)
