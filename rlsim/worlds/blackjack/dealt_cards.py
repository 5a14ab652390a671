"""Cards to show for a hand that has already been played.

A run knows only states and outcomes. Cards that fit them are sampled afterwards, from a separate random stream, so
watching never changes a run, and going back shows the same cards again.
"""

from functools import reduce
from typing import NamedTuple

import numpy as np

from rlsim.core.arrays import Flags, Floats
from rlsim.worlds.blackjack.compiler import FINISH, HAS_NATURAL, HAS_NO_NATURAL, HIT, STAY, UNPLAYED, decode_detail
from rlsim.worlds.blackjack.hands import (
    CARD_NAMES,
    HANDS,
    INDEX,
    NATURAL,
    NEXT_HAND,
    UNDER_12,
    Hand,
    final_hand_matrix,
    initial_hands,
)
from rlsim.worlds.blackjack.rules import HouseRules

_TENS = ("10", "J", "Q", "K")
_ONLY = np.eye(len(HANDS), dtype=bool)  # row i flags hand i
_NONE = np.zeros(len(HANDS), bool)


class Card(NamedTuple):
    points: int
    rank: str
    suit: int  # spades, hearts, clubs or diamonds


def hand_of(cards: list[Card]) -> Hand:
    return reduce(Hand.plus, (card.points for card in cards), Hand())


class DealtCards:
    """The cards of one episode. The dealer has just one until the hole card is turned."""

    def __init__(self, rules: HouseRules, state: int, seed: int, episode: int) -> None:
        self._rules, self._random = rules, np.random.default_rng([seed, episode])
        # An exploring start may need a card that the deck lacks, so such a card is a last resort, not impossible.
        self._weights = np.where(rules.probabilities > 0, np.maximum(rules.probabilities, 1e-4), 1e-90)
        self.hand, shown = rules.hand_and_upcard(state)
        self.finish = UNPLAYED
        self.dealer = [self._card(shown - 1)]
        self.player: list[Card] = []
        self._deal_player()

    def play(self, action: int, detail: int) -> None:
        """Add the cards of one outcome."""
        self.hand, self.finish = decode_detail(detail)
        if action != STAY:
            self._draw(self.player, UNDER_12 if action == HIT else _NONE, _ONLY[INDEX[self.hand]])
        if self.finish in (HAS_NATURAL, HAS_NO_NATURAL):
            natural = initial_hands(naturals=True)[self.dealer[0].points - 1] == INDEX[NATURAL]
            self.dealer.append(self._card(self._pick(self._weights * (natural == (self.finish == HAS_NATURAL)))))
        elif self.finish != UNPLAYED:
            self._draw(self.dealer, self._rules.dealer_draws, self.finish == FINISH)

    def _deal_player(self) -> None:
        dealt, wanted = initial_hands(self._rules.naturals), _ONLY[INDEX[self.hand]]
        draws = _NONE if self._rules.double_down and wanted[dealt].any() else UNDER_12
        fitting = np.outer(self._weights, self._weights) * (final_hand_matrix(self._weights, draws) @ wanted)[dealt]
        self.player += map(self._card, divmod(self._pick(fitting.ravel()), 10))
        if draws[INDEX[hand_of(self.player)]]:
            self._draw(self.player, draws, wanted)

    def _draw(self, cards: list[Card], draws: Flags, wanted: Flags) -> None:
        """Add one card, and more while the hand `draws`, such that it comes to rest on a `wanted` hand."""
        gets_there = final_hand_matrix(self._weights, draws) @ wanted
        while True:
            cards.append(self._card(self._pick(self._weights * gets_there[NEXT_HAND[INDEX[hand_of(cards)]]])))
            if not draws[INDEX[hand_of(cards)]]:
                return

    def _pick(self, weights: Floats) -> int:
        return int(self._random.choice(len(weights), p=weights / weights.sum()))

    def _card(self, index: int) -> Card:
        ten, suit = self._random.integers(4, size=2).tolist()
        return Card(index + 1, _TENS[ten] if index == 9 else CARD_NAMES[index], suit)
