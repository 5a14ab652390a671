"""Every continuous system, and the rules and kernels that step whichever one a number picks."""

from rlsim.core.arrays import Flags, Floats, Ints
from rlsim.numerics.dispatch import one_of
from rlsim.numerics.jit import kernel
from rlsim.numerics.random_streams import RandomStream, uniform
from rlsim.worlds.continuous.cart_pole import CART_POLE
from rlsim.worlds.continuous.mountain_car import MOUNTAIN_CAR
from rlsim.worlds.continuous.puddle_world import PUDDLE_WORLD

SYSTEMS = {
    "mountain-car": MOUNTAIN_CAR,
    "cart-pole": CART_POLE,
    "puddle-world": PUDDLE_WORLD,
}

_start = one_of(*(system.start for system in SYSTEMS.values()))
_step = one_of(*(system.step for system in SYSTEMS.values()))


# These two are kernels and not rules, so that they are compiled once and not again with each learner.
@kernel
def reset_system(system: int, physics: Floats, random: RandomStream, state: Floats) -> None:
    accepted = False
    while not accepted:
        for axis in range(len(state)):
            state[axis] = uniform(random)
        accepted = _start(system, (physics, state))


@kernel
def step_system(
    system: int, physics: Floats, random: RandomStream, state: Floats, action: int, next_state: Floats
) -> tuple[float, bool]:
    reward, terminated = _step(system, (physics, random, state, action, next_state))
    return reward, terminated


@kernel
def step_each(
    system: int,
    physics: Floats,
    random: RandomStream,
    states: Floats,
    actions: Ints,
    next_states: Floats,
    rewards: Floats,
    terminated: Flags,
) -> None:
    """Take one step from each row of `states`."""
    for index in range(len(states)):
        rewards[index], terminated[index] = step_system(
            system, physics, random, states[index], actions[index], next_states[index]
        )
