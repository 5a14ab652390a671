"""Blackjack as a world file holds it."""

from typing import Literal, Self

from rlsim.core.subject import Fault
from rlsim.mdp.table import MDP
from rlsim.worlds.blackjack.rules import Rules
from rlsim.worlds.blackjack.table import build_table, state_names
from rlsim.worlds.world import Discount, World


class Blackjack(Rules, World):
    kind: Literal["blackjack"] = "blackjack"
    gamma: Discount = 1.0

    @classmethod
    def new(cls) -> Self:
        return cls(name="Blackjack")

    def faults(self) -> list[Fault]:
        if any(self.card_weights):
            return []
        return [Fault("card_weights: every weight is 0, so no card can be dealt. Raise at least one.")]

    def staying_from(self, total: int) -> dict[str, str]:
        """The policy that hits below this total and otherwise stays. With 20 it is the book's."""
        return {name: "stay" if hand.total >= total else "hit" for hand in self.hands for name in state_names(hand)}

    def _build(self) -> MDP:
        return build_table(self, self.gamma)
