"""The operands of a learner's last update, and the phrases and equations that explanations build from them."""

from dataclasses import dataclass
from typing import Any

from rlsim.algorithms.engine.agent import EXPLORING, GIVEN, GREEDY, NONE, SAMPLED, UPPER_BOUND, AgentState, Step
from rlsim.core.arrays import Record
from rlsim.core.explanation import Equation, Explanation, TableEntry, Term, TermRole, format_number
from rlsim.mdp.table import MDP

_CHOICE_PHRASES = {
    GREEDY: "chose {} (greedy)",
    EXPLORING: "tried {} (exploring)",
    SAMPLED: "drew {}",
    UPPER_BOUND: "chose {} (the highest bound)",
    GIVEN: "was given {}",
}


@dataclass(frozen=True)
class UpdateRecord:
    mdp: MDP
    agent: AgentState[Any]
    step: Step  # the move that the update followed

    @property
    def update(self) -> Record:
        return self.agent.last_update

    @property
    def updated(self) -> TableEntry:
        return TableEntry(int(self.update.state), int(self.update.pair) if len(self.agent.pair_visits) else None)

    @property
    def gamma(self) -> Term:
        return Term(r"\gamma", self.agent.settings.gamma)

    @property
    def reward(self) -> Term:
        return Term("R(S)" if self.mdp.has_state_rewards else "R", self.step.reward)

    def entry(self, pair: int) -> TableEntry:
        return TableEntry(int(self.mdp.state_of[pair]), int(pair))

    def name(self, state: int, pair: int | None = None) -> str:
        """The name of a state, or of a state and an action, to stand in a sentence."""
        return self.mdp.quoted(self.mdp.states[int(state)]) + ("" if pair is None else f", {self.action(pair)}")

    def action(self, pair: int) -> str:
        """The name of an action, to stand in a sentence."""
        return self.mdp.quoted(self.mdp.action_name(int(pair)))

    def next_q(self) -> dict[int, float]:
        """Q(S′, ·) by pair, as it stood before the update."""
        pairs = () if self.step.terminated else self.mdp.pairs(int(self.step.next_state))
        return {pair: self.update.old if pair == self.update.pair else self.agent.q[pair] for pair in pairs}

    def best_next(self) -> tuple[TableEntry, ...]:
        """The actions in S′ that had the highest value."""
        return tuple(self.entry(pair) for pair, value in self.next_q().items() if value == self.update.next_value)

    def next_pair(self) -> tuple[TableEntry, ...]:
        """The entry of S′ and A′, or nothing at the end of an episode."""
        return () if self.step.next_pair == NONE else (self.entry(self.step.next_pair),)

    def next_state(self) -> tuple[TableEntry, ...]:
        """The entry of S′, or nothing if it is terminal."""
        return () if self.step.terminated else (TableEntry(int(self.step.next_state)),)

    def move(self) -> str:
        """The step as a sentence."""
        step = self.step
        chose = _CHOICE_PHRASES[step.choice_kind].format(self.action(step.pair))
        if step.choice_kind == SAMPLED and self.mdp.action_counts[step.state] == 1:
            chose = "took its only action"
        began = f"In {self.name(step.state)} the agent" if self.mdp.state_count > 1 else "The agent"
        return f"{began} {chose}{self.result()}."

    def next_action(self) -> str:
        """A sentence on A′, to follow `move`."""
        return "" if self.step.terminated else f" Its next action is {self.action(self.step.next_pair)}."

    def result(self) -> str:
        """What came of the step, to follow the name of its action."""
        step = self.step
        went = "" if step.terminated and step.next_state == step.state else f", reached {self.name(step.next_state)}"
        over = ". The episode is cut short here" if step.truncated else ""
        if step.terminated and self.mdp.state_count > 1:
            over = ", which ends the episode"
        return f"{went} and got {format_number(step.reward)}{over}"

    def moved(self, symbol: str, target: str, terms: dict[str, Term], alpha: str = r"\alpha") -> Equation:
        """estimate ← estimate + α [target − estimate], where `target` is a template over `terms`."""
        return Equation(
            Term(symbol, self.update.new, TermRole.UPDATED),
            f"$old + $alpha * [{target} - $old]",
            {
                "old": Term(symbol, self.update.old, TermRole.UPDATED),
                "alpha": Term(alpha, self.update.alpha),
                **terms,
            },
        )

    def one_step(self, symbol: str, next_value: str) -> Equation:
        """The update toward R + γ times the next value, whose symbol is given."""
        return self.moved(symbol, "$reward + $gamma * $next_value", self.target_terms(next_value))

    def target_terms(self, symbol: str) -> dict[str, Term]:
        """The terms of R + γ times the next value, whose symbol is given."""
        next_value = Term(symbol, self.update.next_value, TermRole.SOURCE)
        return {"reward": self.reward, "gamma": self.gamma, "next_value": next_value}

    def explanation(self, sentence: str, line: int, equation: Equation, **more: Any) -> Explanation:
        """An explanation with the updated entry and its old value filled in."""
        usual: dict[str, Any] = {"updated": self.updated, "before": float(self.update.old)}
        return Explanation(sentence, line, equation, **(usual | more))
