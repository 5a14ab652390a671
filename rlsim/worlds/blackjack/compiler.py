"""Blackjack as a world file holds it, and its table.

An outcome's `detail` holds the player's hand after it and how the dealer finished. The cards themselves are left for
`dealt_cards` to fill in, so that a pair has few outcomes.
"""

from functools import partial
from typing import Literal, Self

import numpy as np

from rlsim.core.arrays import Floats, Ints
from rlsim.core.subject import SubjectFault
from rlsim.mdp.state_names import StateNameList
from rlsim.mdp.table import MDP, Table
from rlsim.worlds.blackjack.hands import (
    CARD_NAMES,
    CARDS,
    HANDS,
    INDEX,
    NATURAL,
    TOTAL,
    UNDER_12,
    Hand,
    final_hand_matrix,
    hit_matrix,
    initial_hands,
)
from rlsim.worlds.blackjack.rules import HouseRules
from rlsim.worlds.world import Discount, WorldSpec

ACTIONS = ("stay", "hit", "double")
STAY, HIT, DOUBLE = range(3)

# How the dealer finished: with a total up to 21, or one of these. Against a natural only the hole card is turned.
UNPLAYED, BUST, HAS_NATURAL, HAS_NO_NATURAL, FINISHES = 0, 22, 23, 24, 25
FINISH = np.minimum(TOTAL, BUST)  # per hand


def state_names(hand: Hand) -> list[str]:
    return [f"{hand} vs {card}" for card in CARD_NAMES]


def decode_detail(detail: int) -> tuple[Hand, int]:
    """The player's hand after an outcome, and how the dealer finished."""
    hand, finish = divmod(int(detail), FINISHES)
    return HANDS[hand], finish


def compile_blackjack(rules: HouseRules, gamma: float) -> MDP:
    hands, probabilities = rules.hands, _outcome_probabilities(rules)
    state, action, hand, finish = outcomes = np.nonzero(probabilities)
    probability = probabilities[outcomes]

    row_of = np.zeros(len(HANDS), int)
    row_of[[INDEX[each] for each in hands]] = range(len(hands))
    ends = (action != HIT) | (TOTAL[hand] > 21)
    next_state = np.where(ends, state, 10 * row_of[hand] + state % 10)
    reward = np.where(ends, _winnings(hand, finish, rules) * np.where(action == DOUBLE, 2, 1), 0)

    first_outcome = np.flatnonzero(np.diff(state * len(ACTIONS) + action, prepend=-1, append=-1))
    pairs = first_outcome[:-1]
    first_pair = np.searchsorted(state[pairs], np.arange(10 * len(hands) + 1))
    return MDP(
        Table.of(first_pair, first_outcome, probability, next_state, reward, np.zeros(len(state)), ends),
        gamma,
        start=np.outer(_first_decisions(rules)[[INDEX[each] for each in hands]], rules.probabilities).ravel(),
        states=StateNameList([name for each in hands for name in state_names(each)]),
        action_names=ACTIONS if rules.double_down else ACTIONS[:DOUBLE],
        action=action[pairs],
        detail=hand * FINISHES + finish,
        features=partial(_features, hands),
        feature_names=("sum", "dealer", "usable ace"),
    )


def _outcome_probabilities(rules: HouseRules) -> Floats:
    """By state, action, the hand that the action gives the player, and how the dealer then finishes."""
    cards, first_two = rules.probabilities, initial_hands(naturals=True)
    # The dealer's finish, by the card shown and the player's last hand. Against a bust hand the dealer does not play.
    totals = cards @ final_hand_matrix(cards, rules.dealer_draws)[first_two] @ np.eye(FINISHES)[FINISH]
    unplayed = np.eye(FINISHES)[UNPLAYED]
    dealer = np.where(TOTAL[:, None] > 21, unplayed, totals[:, None])
    natural, has_natural = INDEX[NATURAL], first_two == INDEX[NATURAL]
    dealer[:, natural] = 0
    dealer[:, natural, HAS_NATURAL], dealer[:, natural, HAS_NO_NATURAL] = has_natural @ cards, ~has_natural @ cards

    one_card = hit_matrix(cards)
    one_card[natural] = 0  # a natural can only stay
    stay = np.eye(len(HANDS)), dealer
    hit = one_card @ final_hand_matrix(cards, UNDER_12), np.broadcast_to(unplayed, dealer.shape)
    actions = [stay, hit, (one_card, dealer)] if rules.double_down else [stay, hit]
    rows = [INDEX[hand] for hand in rules.hands]
    probabilities = np.stack([draws[rows, None, :, None] * finishes for draws, finishes in actions], axis=2)
    return probabilities.reshape(-1, *probabilities.shape[2:])


def _first_decisions(rules: HouseRules) -> Floats:
    """Per hand: the probability that it is the player's first decision."""
    probabilities = rules.probabilities
    two_cards = np.outer(probabilities, probabilities).ravel()
    dealt = np.bincount(initial_hands(rules.naturals).ravel(), two_cards, len(HANDS))
    return np.asarray(dealt if rules.double_down else dealt @ final_hand_matrix(probabilities, UNDER_12))


def _winnings(hand: Ints, finish: Ints, rules: HouseRules) -> Floats:
    """The player's winnings for a stake of 1, once the hand is over."""
    total = TOTAL[hand]
    return np.select(
        [total > 21, finish == HAS_NATURAL, finish == HAS_NO_NATURAL, finish == BUST],
        [-1.0, 0.0, 1.5 if rules.natural == "pays-3-to-2" else 1.0, 1.0],
        np.sign(total - finish),
    )


def _features(hands: list[Hand]) -> Floats:
    """The sum, the dealer's card and the ace. An ace showing is the dealer's best card, so it counts as 11.

    A natural sits a point above a soft 21, or a network could not tell the two apart.
    """
    rows = [(hand.total + hand.natural, 11 if card == 1 else card, hand.soft) for hand in hands for card in CARDS]
    return np.asarray(2 * (rows - np.min(rows, axis=0)) / np.ptp(rows, axis=0) - 1)


class Blackjack(HouseRules, WorldSpec):
    kind: Literal["blackjack"] = "blackjack"
    gamma: Discount = 1.0

    @classmethod
    def new(cls) -> Self:
        return cls(name="Blackjack")

    def faults(self) -> list[SubjectFault]:
        if any(self.card_weights):
            return []
        return [SubjectFault("card_weights: every weight is 0, so no card can be dealt. Raise at least one.")]

    def threshold_policy(self, total: int) -> dict[str, str]:
        """The policy that hits below this total and otherwise stays. With 20 it is the book's."""
        return {name: "stay" if hand.total >= total else "hit" for hand in self.hands for name in state_names(hand)}

    def _build(self) -> MDP:
        return compile_blackjack(self, self.gamma)
