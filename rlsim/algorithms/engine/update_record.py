"""What a learner's last update was made of, and the phrases and equations that many explanations share."""

from dataclasses import dataclass
from typing import Any

from rlsim.algorithms.engine.agent import EXPLORING, GIVEN, GREEDY, NONE, SAMPLED, UPPER_BOUND, AgentState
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
    step: Record  # the move that the update followed

    @property
    def last(self) -> Record:
        return self.agent.last

    @property
    def updated(self) -> TableEntry:
        return TableEntry(int(self.last.state), None if self.last.pair == NONE else int(self.last.pair))

    @property
    def gamma(self) -> Term:
        return Term(r"\gamma", self.agent.settings.gamma)

    @property
    def reward(self) -> Term:
        return Term("R(S)" if self.mdp.has_state_rewards else "R", self.step.reward)

    def entry(self, pair: int) -> TableEntry:
        return TableEntry(int(self.mdp.state_of[pair]), int(pair))

    def name(self, state: int, pair: int | None = None) -> str:
        """A state, or a state and an action."""
        return self.mdp.states[int(state)] + ("" if pair is None else f", {self.mdp.action_name(int(pair))}")

    def next_q(self) -> dict[int, float]:
        """Q(S′, ·) by pair, as it stood before the update."""
        pairs = () if self.step.terminated else self.mdp.pairs(int(self.step.next_state))
        return {pair: self.last.old if pair == self.last.pair else self.agent.q[pair] for pair in pairs}

    def best_next(self) -> tuple[TableEntry, ...]:
        """The actions in S′ whose value the update leaned on."""
        return tuple(self.entry(pair) for pair, value in self.next_q().items() if value == self.last.future)

    def move(self) -> str:
        """The step as a sentence."""
        step = self.step
        chose = _CHOICE_PHRASES[step.choice_kind].format(self.mdp.action_name(int(step.pair)))
        began = f"In {self.name(step.state)} the agent" if self.mdp.state_count > 1 else "The agent"
        return f"{began} {chose}{self.result()}."

    def next_action(self) -> str:
        """A sentence on A′, to follow `move`."""
        return "" if self.step.terminated else f" Its next action is {self.mdp.action_name(int(self.step.next_pair))}."

    def result(self) -> str:
        """What came of the step, to follow the name of its action."""
        step = self.step
        went = "" if step.terminated and step.next_state == step.state else f", reached {self.name(step.next_state)}"
        over = ". The episode is cut short here" if step.cut else ""
        if step.terminated and self.mdp.state_count > 1:
            over = ", which ends the episode"
        return f"{went} and got {format_number(step.reward)}{over}"

    def moved(self, symbol: str, target: str, terms: dict[str, Term], alpha: str = r"\alpha") -> Equation:
        """estimate ← estimate + α [target − estimate], where `target` is a template over `terms`."""
        return Equation(
            Term(symbol, self.last.new, TermRole.UPDATED),
            f"$old + $alpha * [{target} - $old]",
            {
                "old": Term(symbol, self.last.old, TermRole.UPDATED),
                "alpha": Term(alpha, self.last.alpha),
                **terms,
            },
        )

    def one_step(self, symbol: str, future: str) -> Equation:
        """The update toward R + γ · future."""
        terms = {"reward": self.reward, "gamma": self.gamma, "future": Term(future, self.last.future, TermRole.SOURCE)}
        return self.moved(symbol, "$reward + $gamma * $future", terms)

    def explanation(self, sentence: str, line: int, equation: Equation, **more: Any) -> Explanation:
        """With the updated entry, and the pair that the target leaned on, filled in."""
        sources = () if self.last.source == NONE else (self.entry(self.last.source),)
        usual: dict[str, Any] = {"updated": self.updated, "before": float(self.last.old), "sources": sources}
        return Explanation(sentence, line, equation, **(usual | more))
