"""The rules of the house."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from rlsim.core.arrays import Flags, Floats
from rlsim.core.model import FrozenModel, Knob
from rlsim.worlds.blackjack.hands import HANDS, NATURAL, SOFT, TOTAL, Hand

DEFAULT_DECK = (1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 4.0)


class HouseRules(FrozenModel):
    natural: Annotated[Literal["wins", "none", "pays-3-to-2"], Knob(main=True)] = Field(
        default="wins",
        title="Natural",
        description="An ace and a ten as dealt: wins 1 or 1.5 unless the dealer has one too, or is an ordinary 21.",
    )
    dealer_stands_on: Annotated[int, Knob(span=(12, 21), main=True)] = Field(
        default=17, ge=0, le=21, title="Dealer stands on", description="The dealer takes cards below this total."
    )
    dealer_hits_soft_17: Annotated[bool, Knob(main=True)] = Field(
        default=False, title="Dealer hits soft 17", description="The dealer takes a card on 17 if an ace counts as 11."
    )
    double_down: Annotated[bool, Knob(main=True)] = Field(
        default=False,
        title="Double down",
        description="The player may double the stake and take one last card. Two cards under 12 become a decision.",
    )
    card_weights: tuple[Annotated[float, Field(ge=0)], ...] = Field(
        default=DEFAULT_DECK,
        min_length=10,
        max_length=10,
        title="Card weights",
        description="How common each card is: ten numbers, ace first. The last stands for 10, J, Q and K together.",
    )

    @property
    def probabilities(self) -> Floats:
        """The probability of each card, ace first."""
        weights = np.array(self.card_weights) / max(self.card_weights)  # so that huge weights have a finite sum
        return np.asarray(weights / weights.sum())

    @property
    def naturals(self) -> bool:
        """Whether a natural is more than a 21."""
        return self.natural != "none"

    @property
    def dealer_draws(self) -> Flags:
        """Per hand: whether the dealer takes another card."""
        return np.asarray((self.dealer_stands_on > TOTAL) | (self.dealer_hits_soft_17 & SOFT & (TOTAL == 17)))

    @property
    def hands(self) -> list[Hand]:
        """The hands on which the player decides. There is a state for each of them against each card, in this order."""
        lowest = 4 if self.double_down else 12
        ordinary = [hand for hand in HANDS if (12 if hand.soft else lowest) <= hand.total <= 21 and not hand.natural]
        return [*ordinary, NATURAL] if self.naturals else ordinary

    def hand_and_upcard(self, state: int) -> tuple[Hand, int]:
        """A state's hand, and the card that the dealer shows."""
        row, column = divmod(int(state), 10)
        return self.hands[row], column + 1
