"""Easy21, from David Silver's course. It is blackjack with cards from 1 to 10, some of which are subtracted."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Annotated

import numpy as np

from rlsim.worlds.function.definition import Outcome
from rlsim.worlds.function.keys import Slider

CARDS = range(1, 11)
TOTALS = range(1, 22)  # any other is bust

gamma = 1.0
axes = ["dealer's card", "player's sum"]
actions = ["hit", "stick"]
start = {(dealer, player): 1 / len(CARDS) ** 2 for dealer in CARDS for player in CARDS}
states = [(dealer, player) for dealer in CARDS for player in TOTALS]


def transitions(
    state: tuple[int, int],
    action: str,
    p_add: Annotated[float, Slider("Added", 0, 1, "The chance that a card is added, not subtracted.")] = 2 / 3,
    dealer_sticks_on: Annotated[int, Slider("Dealer sticks on", 11, 21)] = 17,
) -> Iterator[Outcome]:
    dealer, player = state
    if action == "hit":
        for probability, total in draws(player, p_add):
            yield (probability, (dealer, total), 0, False) if total in TOTALS else (probability, state, -1, True)
    else:
        for total, probability in dealer_totals(p_add, dealer_sticks_on)[dealer].items():
            yield probability, state, np.sign(player - total), True


def draws(total: int, p_add: float) -> Iterator[tuple[float, int]]:
    """Each total that one more card may give, with its probability."""
    for card in CARDS:
        yield p_add / len(CARDS), total + card
        yield (1 - p_add) / len(CARDS), total - card


@lru_cache(maxsize=1)
def dealer_totals(p_add: float, sticks_on: int) -> dict[int, dict[int, float]]:
    """For each first card, the probability of each total that the dealer ends on. Bust counts as 0."""
    step = np.zeros((len(TOTALS) + 1, len(TOTALS) + 1))
    drawing, final = list(range(1, sticks_on)), [0, *range(sticks_on, TOTALS.stop)]
    for total in drawing:
        for probability, next_total in draws(total, p_add):
            step[total, next_total if next_total in TOTALS else 0] += probability
    # A total can go down and come back, so these are the absorption probabilities of a Markov chain.
    ends = np.linalg.solve(np.eye(len(drawing)) - step[np.ix_(drawing, drawing)], step[np.ix_(drawing, final)])
    return {card: dict(zip(final, ends[card - 1].clip(0).tolist(), strict=True)) for card in CARDS}
