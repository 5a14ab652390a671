"""The strategy charts: the player's hand by row, and the dealer's card by column."""

from typing import NamedTuple

import numpy as np

from rlsim.core.arrays import Flags, Floats, Ints
from rlsim.mdp.table import MDP
from rlsim.worlds.blackjack.hands import CARD_NAMES, Hand
from rlsim.worlds.blackjack.rules import HouseRules


class StrategyChart(NamedTuple):
    title: str
    hands: list[Hand]  # from the top row down
    states: Ints  # per row and column

    @property
    def labels(self) -> list[str]:
        """The label of each row. BJ, for blackjack, is a natural."""
        return ["BJ" if hand.natural else str(hand.total) for hand in self.hands]


def strategy_charts(rules: HouseRules) -> tuple[StrategyChart, StrategyChart]:
    """The charts of hard hands and of soft hands, with the highest hand on top as in the book."""
    hands = rules.hands
    states = np.arange(10 * len(hands)).reshape(-1, 10)

    def chart(title: str, soft: bool) -> StrategyChart:
        rows = [row for row, hand in enumerate(hands) if hand.soft == soft][::-1]
        return StrategyChart(title, [hands[row] for row in rows], states[rows])

    return chart("Hard", soft=False), chart("Soft", soft=True)


def action_letter(action: str) -> str:
    return action[0].upper()


def action_letters(mdp: MDP, state: int, chosen: Floats | Flags) -> str:
    """S, H or D for each of the state's pairs that is chosen."""
    return "".join(action_letter(mdp.action_name(pair)) for pair in mdp.pairs(state) if chosen[pair] > 0)


def letter_legend(mdp: MDP) -> str:
    return ", ".join(f"{action_letter(action)} {action}" for action in mdp.action_names)


def text_chart(rules: HouseRules, mdp: MDP, chosen: Floats | Flags, values: Floats, known: Flags | None = None) -> str:
    """Both charts as plain text, each with its values beside it. What is not `known` is a dot."""

    def cell(state: int) -> tuple[str, str]:
        return action_letters(mdp, state, chosen), f"{values[state]:z.2f}"

    lines = []
    for chart in strategy_charts(rules):
        lines.append(_line(chart.title, CARD_NAMES, CARD_NAMES))
        for label, states in zip(chart.labels, chart.states, strict=True):
            cells = [cell(state) if known is None or known[state] else ("·", "·") for state in states]
            lines.append(_line(label, *zip(*cells, strict=True)))
        lines.append("")
    rows = "the player's sum, or BJ for a natural" if rules.naturals else "the player's sum"
    return "\n".join([*lines, f"Rows: {rows}. Columns: the dealer's card. {letter_legend(mdp)}."])


def _line(label: str, actions: tuple[str, ...], values: tuple[str, ...]) -> str:
    return " ".join([f"{label:>4} ", *(f"{each:>2}" for each in actions), "  ", *(f"{each:>5}" for each in values)])
