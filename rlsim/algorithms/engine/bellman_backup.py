"""The Bellman equation of one state with its numbers filled in, for a planner's last backup or an exact value."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from rlsim.algorithms.engine.sweep_loop import PlannerState
from rlsim.core.arrays import Floats
from rlsim.core.explanation import (
    Equation,
    Explanation,
    TableEntry,
    Term,
    TermRole,
    TextTable,
    format_factor,
    format_number,
)
from rlsim.mdp.table import MDP

_MAX_TERMS = 6
_MAX_ACTIONS = 60
_MAX_ACTIONS_SUMMED = 4
_MAX_OUTCOMES_TYPESET = 4

Writer = Callable[[float], str]


@dataclass(frozen=True)
class BellmanEquation:
    mdp: MDP
    state: int
    q: Floats
    policy: Floats
    result: float
    value_of: Callable[[int], float | str]  # V(s′) as it was read, or in plain text its symbol

    @property
    def name(self) -> str:
        return self.mdp.quoted(self.mdp.states[self.state])

    @property
    def pairs(self) -> range:
        return self.mdp.pairs(self.state)

    @property
    def best(self) -> int:
        return max(self.pairs, key=lambda pair: self.q[pair])

    @property
    def followed(self) -> list[int]:
        """The actions that the policy takes here."""
        return [pair for pair in self.pairs if self.policy[pair] > 0]

    def symbol(self, new: bool) -> str:
        """The LaTeX for the values that are written, or for those that are read."""
        return "V"

    def general(self, over_actions: str) -> str:
        """The Bellman backup in symbols, in the world's own convention."""
        next_value = rf"{{\color{{source}} {self.symbol(new=False)}(s')}}"
        if self.mdp.has_state_rewards:
            return rf"R(s) + \gamma {over_actions} \sum_{{s'}} p(s' \mid s, a) \, {next_value}"
        return rf"{over_actions} \sum_{{s', r}} p(s', r \mid s, a) \, [r + \gamma {next_value}]"

    def maximum(self) -> Equation:
        """V(s) ← the highest of the action values; only the highest few are shown."""
        shown = sorted(sorted(self.pairs, key=lambda pair: -self.q[pair])[:_MAX_TERMS])
        terms = {f"q{pair}": Term("Q(s, a)", self.q[pair]) for pair in shown}
        template = f"max({', '.join(f'${name}' for name in terms)})"
        return Equation(self._result(), template, terms, general=self.general(r"\max_a"))

    def expectation(self) -> Equation:
        """V(s) ← the action values, weighed by the policy."""
        weighted = [(self.policy[pair], self.q[pair]) for pair in self.followed]
        shown, rest = weighted[:_MAX_TERMS], weighted[_MAX_TERMS:]
        terms = {f"p{k}": Term(r"\pi", probability) for k, (probability, _) in enumerate(shown)}
        terms |= {f"q{k}": Term("Q", value) for k, (_, value) in enumerate(shown)}
        parts = [f"$p{k} * $q{k}" for k in range(len(shown))]
        if rest:
            terms["rest"] = Term(r"\ldots", sum(probability * value for probability, value in rest))
            parts.append("$rest")
        return Equation(self._result(), " + ".join(parts), terms, general=self.general(r"\sum_a \pi(a \mid s)"))

    def spelt_out(self, rule: Equation, pair: int) -> Equation | None:
        """The rule with the sum over one action's outcomes for its numbers, if that is short enough to read."""
        outcomes = self.mdp.outcomes(pair)
        if len(outcomes) > _MAX_OUTCOMES_TYPESET:
            return None
        terms: dict[str, Term] = {}

        def term(value: float) -> str:
            name = f"n{len(terms)}"
            terms[name] = Term("", value)
            return f"${name}"

        return replace(rule, template=self._sum(pair, term, term, "*"), terms=terms)

    def listing(self, deciding: list[int]) -> TextTable:
        """Each action's sum."""
        listed = self.pairs[:_MAX_ACTIONS]
        rows = tuple((self.mdp.action_name(pair), self._sum(pair), format_number(self.q[pair])) for pair in listed)
        current = listed.index(deciding[0]) if len(deciding) == 1 and deciding[0] in listed else None
        return TextTable(("a", "Sum over its outcomes", "Q(s, a)"), rows, current)

    def arithmetic(self, pairs: list[int]) -> str:
        """In plain text: one action's sum, or those of several, weighed by the policy."""
        if len(pairs) == 1:
            return self._sum(pairs[0])
        parts = [f"{format_number(self.policy[pair])} × ({self._sum(pair)})" for pair in pairs[:_MAX_ACTIONS_SUMMED]]
        return " + ".join([*parts, "…"] if len(pairs) > _MAX_ACTIONS_SUMMED else parts)

    def _result(self) -> Term:
        return Term(f"{self.symbol(new=True)}(s)", self.result, TermRole.UPDATED)

    def _sum(
        self, pair: int, leading: Writer = format_number, following: Writer = format_factor, times: str = "×"
    ) -> str:
        table, outcomes, in_state = self.mdp.table, self.mdp.outcomes(pair), self.mdp.has_state_rewards
        gamma, parts = leading(self.mdp.gamma), []
        for outcome in outcomes[:_MAX_TERMS]:
            probability = table.probability[outcome]
            value = 0.0 if table.ends[outcome] else self.value_of(int(table.next_state[outcome]))
            next_value = value if isinstance(value, str) else following(value)
            inner = next_value if in_state else f"{leading(table.reward[outcome])} + {gamma} {times} {next_value}"
            inner = inner if in_state or probability == 1 else f"[{inner}]"
            parts.append(inner if probability == 1 else f"{leading(probability)} {times} {inner}")
        total = " + ".join([*parts, "…"] if len(outcomes) > _MAX_TERMS else parts)
        if not in_state:
            return total
        return f"{leading(float(table.probability[outcomes] @ table.reward[outcomes]))} + {gamma} {times} [{total}]"


@dataclass(frozen=True)
class BackupRecord(BellmanEquation):
    plan: PlannerState
    is_latest: bool = True  # false for an earlier backup of the sweep that has just ended

    @classmethod
    def of(cls, mdp: MDP, plan: PlannerState) -> "BackupRecord":
        """The planner's last backup."""

        def value_of(state: int) -> float:
            stale = state == plan.last_update.state or not plan.settings.sweep.in_place
            return float((plan.previous if stale else plan.values)[state])

        return cls(mdp, int(plan.last_update.state), plan.q, plan.policy, plan.last_update.new, value_of, plan)

    @property
    def sweep(self) -> int:
        """The number of the sweep that this backup belongs to, from 1."""
        return int(self.plan.progress.sweeps + (self.plan.progress.place > 0))

    def symbol(self, new: bool) -> str:
        return "V" if self.plan.settings.sweep.in_place else f"V_{{{self.sweep if new else self.sweep - 1}}}"

    def explanation(self, sentence: str, line: int, equation: Equation | None, deciding: list[int]) -> Explanation:
        """An explanation that points out the states to which the `deciding` actions lead."""
        table = self.mdp.table
        outcomes = (outcome for pair in deciding for outcome in self.mdp.outcomes(pair) if not table.ends[outcome])
        sources = dict.fromkeys(int(table.next_state[outcome]) for outcome in outcomes)
        return Explanation(
            sentence,
            line,
            equation,
            updated=TableEntry(self.state),
            before=float(self.plan.last_update.old),
            sources=tuple(map(TableEntry, sources)),
            listing=self.listing(deciding),
        )
