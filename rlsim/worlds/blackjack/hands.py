"""Blackjack's hands, the probabilities of drawing from one to another, and the house rules.

A card is its number of points: 1 for an ace, up to 10.
"""

from typing import NamedTuple

import numpy as np

from rlsim.core.arrays import Flags, Floats

CARDS = range(1, 11)
CARD_NAMES = ("A", "2", "3", "4", "5", "6", "7", "8", "9", "10")


class Hand(NamedTuple):
    """All that matters about some cards."""

    total: int = 0
    soft: bool = False  # an ace counts as 11
    natural: bool = False  # an ace and a ten, as dealt

    def __str__(self) -> str:
        return "natural" if self.natural else f"{'soft' if self.soft else 'hard'} {self.total}"

    @property
    def bust(self) -> bool:
        return self.total > 21

    def plus(self, card: int) -> "Hand":
        if self.bust:
            return self
        lowest = self.total - 10 * self.soft + card
        soft = (self.soft or card == 1) and lowest <= 11
        return Hand(lowest + 10 * soft, soft)


NATURAL = Hand(21, soft=True, natural=True)

# Arrays "per hand" follow this order, in which a hard hand's index is its total.
HANDS = (*(Hand(total) for total in range(32)), *(Hand(total, soft=True) for total in range(11, 22)), NATURAL)
INDEX = {hand: index for index, hand in enumerate(HANDS)}
TOTAL = np.array([hand.total for hand in HANDS])
SOFT = np.array([hand.soft for hand in HANDS])
NEXT_HAND = np.array([[INDEX[hand.plus(card)] for card in CARDS] for hand in HANDS])  # per hand and card

# No card can bust these, so the player is not asked.
UNDER_12 = TOTAL < 12


def initial_hands(naturals: bool) -> np.typing.NDArray[np.intp]:
    """The hand for each first and second card."""
    hands = NEXT_HAND[NEXT_HAND[INDEX[Hand()]]]
    return np.where((TOTAL[hands] == 21) & naturals, INDEX[NATURAL], hands)


def hit_matrix(probabilities: Floats) -> Floats:
    """From each hand, the probability of each hand one card later."""
    return np.asarray(probabilities @ np.eye(len(HANDS))[NEXT_HAND])


def final_hand_matrix(probabilities: Floats, draws: Flags) -> Floats:
    """From each hand, the probability of each final hand, if the hands in `draws` keep taking cards."""
    step = np.where(draws[:, None], hit_matrix(probabilities), np.eye(len(HANDS)))
    return np.linalg.matrix_power(step, 32)  # no hand lasts for 32 cards
