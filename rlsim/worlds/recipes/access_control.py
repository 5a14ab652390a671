"""An access-control queue (Sutton and Barto, example 10.2). It never ends, so it is judged by average reward."""

from collections.abc import Iterator
from math import comb
from typing import Annotated

from rlsim.worlds.function.definition import Outcome
from rlsim.worlds.function.keys import Slider

PRIORITIES = 1, 2, 4, 8  # equally likely, and each is what serving that customer pays

gamma = 1.0
axes = ["free servers", "priority"]


def transitions(
    state: tuple[int, int],
    action: str,
    servers: Annotated[int, Slider("Servers", 1, 40)] = 10,
    p: Annotated[float, Slider("Freeing", 0, 1, "The chance for each busy server, on each step.")] = 0.06,
) -> Iterator[Outcome]:
    free, priority = state
    free, reward = (free - 1, priority) if action == "accept" else (free, 0)
    busy = servers - free
    for freed in range(busy + 1):
        probability = comb(busy, freed) * p**freed * (1 - p) ** (busy - freed)
        for next_priority in PRIORITIES:
            yield probability / len(PRIORITIES), (free + freed, next_priority), reward, False


def actions(state: tuple[int, int]) -> list[str]:
    free, _ = state
    return ["reject", "accept"] if free else ["reject"]


def start(servers: int) -> dict[tuple[int, int], float]:
    return {(servers, priority): 1 / len(PRIORITIES) for priority in PRIORITIES}


def states(servers: int) -> list[tuple[int, int]]:
    return [(free, priority) for free in range(servers + 1) for priority in PRIORITIES]
