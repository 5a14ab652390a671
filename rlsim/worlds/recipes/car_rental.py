"""Jack's car rental (Sutton and Barto, example 4.2 and exercise 4.7).

A state is the number of cars at each of two lots in the evening. An action is the number moved overnight from the first
lot to the second. The reward of an outcome is the mean income of the days that end in that way.
"""

from collections.abc import Iterator
from functools import lru_cache
from math import exp, factorial, fsum
from typing import Annotated

import numpy as np

from rlsim.core.arrays import Floats
from rlsim.worlds.function.definition import Outcome
from rlsim.worlds.function.keys import Slider

MAX_CARS, MAX_MOVED, FREE_PARKING = 20, 5, 10

gamma = 0.9
axes = ["cars at the first lot", "cars at the second lot"]
states = [(first, second) for first in range(MAX_CARS + 1) for second in range(MAX_CARS + 1)]
start = dict.fromkeys(states, 1 / len(states))

NEXT_STATES = np.array(states)


def transitions(
    cars: tuple[int, int],
    moved: int,
    price: Annotated[float, Slider("Price of a rental", 0, 30)] = 10.0,
    move_cost: Annotated[float, Slider("Cost of a move", 0, 10)] = 2.0,
    free_moves: Annotated[int, Slider("Free moves", 0, 5, "From the first lot only. Exercise 4.7 has 1.")] = 0,
    parking_cost: Annotated[float, Slider("Parking cost", 0, 20, "Over 10 cars. Exercise 4.7 has 4.")] = 0.0,
    first_requests: Annotated[float, Slider("Mean requests, first lot", 0, 10, folded=True)] = 3.0,
    second_requests: Annotated[float, Slider("Mean requests, second lot", 0, 10, folded=True)] = 4.0,
    first_returns: Annotated[float, Slider("Mean returns, first lot", 0, 10, folded=True)] = 3.0,
    second_returns: Annotated[float, Slider("Mean returns, second lot", 0, 10, folded=True)] = 2.0,
) -> Iterator[Outcome]:
    first, second = min(cars[0] - moved, MAX_CARS), min(cars[1] + moved, MAX_CARS)
    paid_moves = max(moved - free_moves, 0) if moved > 0 else -moved
    cost = move_cost * paid_moves + parking_cost * ((first > FREE_PARKING) + (second > FREE_PARKING))
    first_probabilities, first_rented = day(first, first_requests, first_returns)
    second_probabilities, second_rented = day(second, second_requests, second_returns)
    probabilities, rented = first_probabilities[:, None] * second_probabilities, first_rented[:, None] + second_rented
    yield probabilities.ravel(), NEXT_STATES, price * rented.ravel() - cost, False


def actions(cars: tuple[int, int]) -> range:
    return range(-min(cars[1], MAX_MOVED), min(cars[0], MAX_MOVED) + 1)


@lru_cache(maxsize=128)
def day(cars: int, requests: float, returns: float) -> tuple[Floats, Floats]:
    """For each number of cars that a lot may end the day with: its probability, and the mean rentals on such a day."""
    joint = np.zeros((cars + 1, MAX_CARS + 1))  # by cars rented, and by cars in the evening
    for rented, probability in enumerate(poisson(requests, cars)):
        joint[rented, cars - rented :] = probability * poisson(returns, MAX_CARS - cars + rented)
    probabilities = joint.sum(axis=0)
    return probabilities, np.arange(cars + 1) @ joint / np.where(probabilities > 0, probabilities, 1)


@lru_cache(maxsize=128)
def poisson(mean: float, limit: int) -> Floats:
    """The probabilities of 0 to `limit`, where the last stands for that many or more."""
    below = [exp(-mean) * mean**count / factorial(count) for count in range(limit)]
    return np.array([*below, max(1 - fsum(below), 0)])
