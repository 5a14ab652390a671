"""A planner's last backup, spelt out."""

from dataclasses import dataclass

from rlsim.algorithms.sweep_loop import Plan
from rlsim.core.explanation import Entry, Equation, Explanation, Listing, Role, Term, number
from rlsim.mdp.table import MDP

_MOST_TERMS = 6
_MOST_ACTIONS = 60


@dataclass(frozen=True)
class Backup:
    mdp: MDP
    plan: Plan

    @property
    def state(self) -> int:
        return int(self.plan.last.state)

    @property
    def name(self) -> str:
        return self.mdp.states[self.state]

    @property
    def sweep(self) -> int:
        """The one that this backup belongs to, from 1."""
        return int(self.plan.now.sweeps + (self.plan.now.place > 0))

    @property
    def pairs(self) -> range:
        return self.mdp.pairs(self.state)

    @property
    def best(self) -> int:
        return max(self.pairs, key=lambda pair: self.plan.q[pair])

    @property
    def followed(self) -> list[int]:
        """The actions that the policy takes here."""
        return [pair for pair in self.pairs if self.plan.policy[pair] > 0]

    def general(self, over_actions: str) -> str:
        """The Bellman backup in symbols, in the world's own convention."""
        future = r"{\color{source} V(s')}"
        if self.mdp.pays_in_state:
            return rf"R(s) + \gamma {over_actions} \sum_{{s'}} p(s' \mid s, a) \, {future}"
        return rf"{over_actions} \sum_{{s', r}} p(s', r \mid s, a) \, [r + \gamma {future}]"

    def maximum(self) -> Equation:
        """V(s) ← the highest of the action values; only the highest few are shown."""
        shown = sorted(sorted(self.pairs, key=lambda pair: -self.plan.q[pair])[:_MOST_TERMS])
        terms = {f"q{pair}": Term("Q(s, a)", self.plan.q[pair]) for pair in shown}
        template = f"max({', '.join(f'${name}' for name in terms)})"
        return Equation(self._result(), template, terms, general=self.general(r"\max_a"))

    def expectation(self) -> Equation:
        """V(s) ← the action values, weighed by the policy."""
        weighted = [(self.plan.policy[pair], self.plan.q[pair]) for pair in self.followed]
        shown, rest = weighted[:_MOST_TERMS], weighted[_MOST_TERMS:]
        terms = {f"p{k}": Term(r"\pi", chance) for k, (chance, _) in enumerate(shown)}
        terms |= {f"q{k}": Term("Q", value) for k, (_, value) in enumerate(shown)}
        parts = [f"$p{k} * $q{k}" for k in range(len(shown))]
        if rest:
            terms["rest"] = Term(r"\ldots", sum(chance * value for chance, value in rest))
            parts.append("$rest")
        return Equation(self._result(), " + ".join(parts), terms, general=self.general(r"\sum_a \pi(a \mid s)"))

    def explanation(self, sentence: str, line: int, equation: Equation | None, deciding: list[int]) -> Explanation:
        """With each action's sum listed, and the states that the `deciding` actions lead to pointed out."""
        table, listed = self.mdp.table, self.pairs[:_MOST_ACTIONS]
        outcomes = (outcome for pair in deciding for outcome in self.mdp.outcomes(pair) if not table.ends[outcome])
        sources = dict.fromkeys(int(table.next_state[outcome]) for outcome in outcomes)
        rows = tuple((self.mdp.action_name(pair), self._sum(pair), number(self.plan.q[pair])) for pair in listed)
        current = listed.index(deciding[0]) if len(deciding) == 1 and deciding[0] in listed else None
        return Explanation(
            sentence,
            line,
            equation,
            updated=Entry(self.state),
            before=float(self.plan.last.old),
            sources=tuple(map(Entry, sources)),
            listing=Listing(("a", "Sum over its outcomes", "Q(s, a)"), rows, current),
        )

    def _result(self) -> Term:
        return Term("V(s)", self.plan.last.new, Role.UPDATED)

    def _sum(self, pair: int) -> str:
        table, outcomes, gamma = self.mdp.table, self.mdp.outcomes(pair), number(self.plan.settings.gamma)
        parts = []
        for outcome in outcomes[:_MOST_TERMS]:
            future, chance = _factor(self._future(outcome)), table.probability[outcome]
            inner = future if self.mdp.pays_in_state else f"{number(table.reward[outcome])} + {gamma} × {future}"
            inner = inner if self.mdp.pays_in_state or chance == 1 else f"[{inner}]"
            parts.append(inner if chance == 1 else f"{number(chance)} × {inner}")
        total = " + ".join(parts + ["…"] * (len(outcomes) > _MOST_TERMS))
        if not self.mdp.pays_in_state:
            return total
        reward = table.probability[outcomes] @ table.reward[outcomes]
        return f"{number(reward)} + {gamma} × [{total}]"

    def _future(self, outcome: int) -> float:
        """V(s′) as the backup read it."""
        state = self.mdp.table.next_state[outcome]
        if self.mdp.table.ends[outcome]:
            return 0.0
        stale = state == self.state or not self.plan.settings.sweep.in_place
        return float((self.plan.previous if stale else self.plan.values)[state])


def _factor(value: float) -> str:
    return f"({number(value)})" if value < 0 else number(value)
