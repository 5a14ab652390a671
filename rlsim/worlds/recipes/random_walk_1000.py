"""A random walk that jumps to any of the 100 states on either side (Sutton and Barto, example 9.1)."""

from collections.abc import Iterator
from typing import Annotated

from rlsim.worlds.function.definition import Outcome
from rlsim.worlds.function.keys import Slider

gamma = 1.0
axes = ["state"]
actions = ["step"]


def transitions(
    state: int,
    action: str,
    size: Annotated[int, Slider("States", 1, 2000, "The walk starts in the middle.")] = 1000,
    jump: Annotated[int, Slider("Longest jump", 1, 200, "A jump past either end finishes the walk there.")] = 100,
) -> Iterator[Outcome]:
    probability = 1 / (2 * jump)
    yield probability * max(jump - state + 1, 0), "left end", -1, True
    for landing in range(max(state - jump, 1), min(state + jump, size) + 1):
        if landing != state:
            yield probability, landing, 0, False
    yield probability * max(state + jump - size, 0), "right end", 1, True


def start(size: int) -> int:
    return (size + 1) // 2
