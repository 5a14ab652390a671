"""Cart-pole (Barto, Sutton and Anderson, 1983). Pushing the cart left or right must keep the pole upright."""

import math
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from rlsim.core.arrays import Floats
from rlsim.core.model import Knob
from rlsim.core.subject import SubjectFault
from rlsim.numerics.jit import rule
from rlsim.numerics.random_streams import RandomStream
from rlsim.worlds.continuous.model import ContinuousWorld, System
from rlsim.worlds.world import Discount

SECONDS_PER_STEP = 0.02


class CartPole(ContinuousWorld):
    action_names: ClassVar[tuple[str, ...]] = "left", "right"
    random_axes: ClassVar[int] = 4
    time_limit: ClassVar[int] = 500
    costly_steps: ClassVar[bool] = False
    usual_axes: ClassVar[tuple[int, int]] = 2, 3

    system: Literal["cart-pole"] = "cart-pole"
    gamma: Discount = 0.99
    force: Annotated[float, Knob("", (1, 30), main=True)] = Field(
        default=10.0, ge=0, le=1000, title="Push", description="The force on the cart, in newtons."
    )
    pole_length: Annotated[float, Knob("", (0.2, 3), main=True)] = Field(
        default=1.0, ge=0.01, le=100, title="Pole length", description="From the hinge to the tip, in metres."
    )
    gravity: Annotated[float, Knob("", (0, 25))] = Field(
        default=9.8, ge=0, le=1000, title="Gravity", description="In metres a second, each second."
    )
    cart_mass: Annotated[float, Knob("", (0.2, 5))] = Field(
        default=1.0, ge=0.01, le=1000, title="Cart mass", description="In kilograms."
    )
    pole_mass: Annotated[float, Knob("", (0.01, 2))] = Field(
        default=0.1, ge=0, le=1000, title="Pole mass", description="In kilograms."
    )
    max_position: Annotated[float, Knob("", (0.5, 5))] = Field(
        default=2.4, ge=0.1, le=1000, title="Track limit", description="An episode ends this far from the middle."
    )
    max_angle: Annotated[float, Knob("", (3, 60))] = Field(
        default=12.0, ge=3, le=90, title="Angle limit", description="An episode ends at this lean, in degrees."
    )
    start: Annotated[float, Knob("", (-2, 2))] = Field(
        default=0.0, ge=-1000, le=1000, title="Start", description="An episode starts within 0.05 of this position."
    )

    def faults(self) -> list[SubjectFault]:
        if abs(self.start) < self.max_position:
            return []
        return [SubjectFault("The cart starts beyond the track's limit. Move the start, or widen the track.")]

    @property
    def max_radians(self) -> float:
        return self.max_angle * 2 * math.pi / 360

    def ranges(self) -> dict[str, tuple[float, float]]:
        """The velocities have no limits, but an episode seldom lasts long enough for them to leave these ranges."""
        limits = {"position": self.max_position, "velocity": 3.0, "angle": self.max_radians, "angular velocity": 3.5}
        return {axis: (-limit, limit) for axis, limit in limits.items()}

    def observed_ranges(self) -> list[tuple[float, float]]:
        """The last step of an episode passes a limit."""
        return [(-limit, limit) for limit in (2 * self.max_position, math.inf, 2 * self.max_radians, math.inf)]

    def physics(self) -> tuple[float, ...]:
        masses, limits = (self.pole_mass, self.pole_mass + self.cart_mass), (self.max_position, self.max_radians)
        return self.force, self.gravity, self.pole_length / 2, *masses, *limits, self.start


@rule
def start(physics: Floats, state: Floats) -> bool:
    for axis in range(len(state)):
        state[axis] = -0.05 + 0.1 * state[axis]
    state[0] += physics[7]
    return True


@rule
def step(physics: Floats, random: RandomStream, state: Floats, action: int, next_state: Floats) -> tuple[float, bool]:
    """One Euler step of the equations of motion, without friction (Florian, 2007)."""
    force, gravity, half_length, pole_mass, mass = physics[0], physics[1], physics[2], physics[3], physics[4]
    max_position, max_angle = physics[5], physics[6]
    position, velocity, angle, spin = state[0], state[1], state[2], state[3]
    sin, cos, moment = math.sin(angle), math.cos(angle), pole_mass * half_length
    push = ((force if action == 1 else -force) + moment * (spin * spin) * sin) / mass
    angular_acceleration = (gravity * sin - cos * push) / (half_length * (4 / 3 - pole_mass * (cos * cos) / mass))
    acceleration = push - moment * angular_acceleration * cos / mass
    next_state[0] = position + SECONDS_PER_STEP * velocity
    next_state[1] = velocity + SECONDS_PER_STEP * acceleration
    next_state[2] = angle + SECONDS_PER_STEP * spin
    next_state[3] = spin + SECONDS_PER_STEP * angular_acceleration
    return 1.0, abs(next_state[0]) > max_position or abs(next_state[2]) > max_angle


CART_POLE = System(CartPole, start, step)
