"""Blackjack as a world file holds it."""

from typing import Literal, Self

from rlsim.core.subject import SubjectFault
from rlsim.mdp.table import MDP
from rlsim.worlds.blackjack.compiler import compile_blackjack, state_names
from rlsim.worlds.blackjack.rules import HouseRules
from rlsim.worlds.world import Discount, WorldSpec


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
