"""The gambler's problem (Sutton and Barto, example 4.3). A state is the gambler's capital, and an action her stake."""

from collections.abc import Iterator
from typing import Annotated

from rlsim.worlds.function.definition import Outcome
from rlsim.worlds.function.keys import Slider

gamma = 1.0
axes = ["capital"]


def transitions(
    capital: int,
    stake: int,
    p: Annotated[float, Slider("Heads, p", 0, 1, "The chance that she wins her stake.")] = 0.4,
    goal: Annotated[int, Slider("Goal", 2, 256, "The capital at which the gambler has won.")] = 100,
) -> Iterator[Outcome]:
    wins = capital + stake == goal
    yield p, capital + stake, 1 if wins else 0, wins
    yield 1 - p, capital - stake, 0, capital == stake


def actions(capital: int, goal: int) -> range:
    return range(1, min(capital, goal - capital) + 1)


def start(goal: int) -> dict[int, float]:
    return dict.fromkeys(range(1, goal), 1 / (goal - 1))


def states(goal: int) -> range:
    return range(goal + 1)
