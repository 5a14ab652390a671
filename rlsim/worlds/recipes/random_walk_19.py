"""A random walk that pays −1 at its left end and +1 at its right (Sutton and Barto, example 7.1)."""

from collections.abc import Iterator
from typing import Annotated

from rlsim.worlds.function.definition import Outcome
from rlsim.worlds.function.keys import Slider

gamma = 1.0
axes = ["state"]
actions = ["step"]


def transitions(
    state: int, action: str, size: Annotated[int, Slider("States", 1, 99, "The walk starts in the middle.")] = 19
) -> Iterator[Outcome]:
    yield (0.5, "left end", -1, True) if state == 1 else (0.5, state - 1, 0, False)
    yield (0.5, "right end", 1, True) if state == size else (0.5, state + 1, 0, False)


def start(size: int) -> int:
    return (size + 1) // 2
