"""A softmax policy over a table of preferences H(s, a), and its gradient step."""

from typing import Any, NamedTuple

from rlsim.algorithms.engine import AgentState, Explanation, Extra, Step, Table, UpdateRecord, rule
from rlsim.algorithms.engine.action_selection import pairs_of, softmax
from rlsim.algorithms.engine.agent import record_update, step_size
from rlsim.algorithms.engine.allocator import Allocator
from rlsim.algorithms.engine.learner import NoExtraState
from rlsim.core.arrays import Floats, Record
from rlsim.core.explanation import Equation, Term, TermRole, format_number


class ActionPreferences(NamedTuple):
    h: Floats  # per pair
    operands: Record  # of the last update, for its explanation
    own: Any  # whatever else the method keeps


def allocate_preferences(allocator: Allocator, parameters: object = None, own: Any = None) -> ActionPreferences:
    operands = allocator.record(probability=float, weight=float, baseline=float)
    return ActionPreferences(allocator.per_pair("preferences"), operands, own or NoExtraState())


@rule
def update_actor(
    table: Table, agent: AgentState[Extra], actor: ActionPreferences, step: Step, weight: float, delta: float
) -> None:
    """H(S, ·) ← H(S, ·) + α · weight · δ · ∇ ln π(A | S). For a softmax, ∇ ln π is [a = A] − π(a | S)."""
    h, alpha = actor.h, step_size(agent, agent.pair_visits, step.pair)
    old, actor.operands.probability, actor.operands.weight = h[step.pair], agent.policy[step.pair], weight
    first, end = pairs_of(table, step.state)
    for pair in range(first, end):
        h[pair] += alpha * weight * delta * ((pair == step.pair) - agent.policy[pair])
    softmax(h[first:end], 1.0, agent.policy[first:end])
    record_update(agent, step, old, h[step.pair], alpha, delta)


def advantage_equation(record: UpdateRecord, template: str, terms: dict[str, Term], baseline: Term) -> Equation:
    """δ = result − baseline, where `template` is the result."""
    delta = Term(r"\delta", record.update.target, TermRole.SOURCE)
    return Equation(delta, f"{template} - $expected", terms | {"expected": baseline}, assigns=False)


def explain_actor(
    record: UpdateRecord, actor: ActionPreferences, sentence: str, line: int, is_bandit: bool = False, **more: Any
) -> Explanation:
    """Explain the last `update_actor`. A bandit's equation has no state and no discount."""
    symbol, probability = ("H(a)", r"\pi(a)") if is_bandit else ("H(S, A)", r"\pi(A \mid S)")
    terms = {
        "old": Term(symbol, record.update.old, TermRole.UPDATED),
        "alpha": Term(r"\alpha", record.update.alpha),
        "weight": Term(r"\gamma^t", actor.operands.weight),
        "advantage": Term(r"\delta", record.update.target, TermRole.SOURCE),
        "probability": Term(probability, actor.operands.probability),
    }
    template = f"$old + $alpha * {'' if is_bandit else '$weight * '}$advantage * [1 - $probability]"
    equation = Equation(Term(symbol, record.update.new, TermRole.UPDATED), template, terms)
    before, after = format_number(actor.operands.probability), format_number(record.agent.policy[record.update.pair])
    note = f"The probability of {record.action(record.update.pair)} goes from {before} to {after}."
    return record.explanation(sentence, line, equation, before=None, note=note, **more)
