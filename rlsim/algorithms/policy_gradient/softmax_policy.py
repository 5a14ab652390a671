"""A softmax policy over preferences H(s, a), and the gradient step that every policy-gradient method takes."""

from typing import Annotated, NamedTuple

from pydantic import Field

from rlsim.algorithms.engine.action_selection import pairs_of, softmax
from rlsim.algorithms.engine.agent import AgentState, Own, step_size
from rlsim.algorithms.engine.allocator import Allocator, record_dtype
from rlsim.algorithms.engine.update_record import UpdateRecord
from rlsim.core.arrays import Floats, Record
from rlsim.core.explanation import Equation, Term, TermRole, format_number
from rlsim.core.model import Knob
from rlsim.mdp.table import Table
from rlsim.numerics.jit import rule
from rlsim.numerics.schedules import Scheduled, scheduled

Baseline = Annotated[
    bool,
    Field(title="Baseline", description="Judge a result against what is usual there, which lowers the noise."),
    Knob(main=True),
]
ValueStepSize = Annotated[
    float | str,
    Scheduled(most=1, by_visits=True),
    Field(title="Value step size", description="How fast the state values, which judge the actions, are learned."),
    Knob("β", (0.001, 1), log=True, main=True),
]


class ActionPreferences(NamedTuple):
    h: Floats  # per pair
    last: Record  # more operands of the last update


def allocate_preferences(blank: Allocator, parameters: object = None) -> ActionPreferences:
    operands = record_dtype(chance=float, advantage=float, weight=float, expected=float)
    return ActionPreferences(blank.per_pair(), blank.buffer(dtype=operands))


@rule
def update_critic(agent: AgentState[Own], state: int, target: float) -> float:
    """Move V(S) toward a target, and give what it was before."""
    expected: float = agent.values[state]
    agent.visits[state] += 1
    beta = scheduled(agent.settings.value_alpha, agent.now.episode, agent.visits[state])
    agent.values[state] = expected + beta * (target - expected)
    return expected


@rule
def update_actor(
    table: Table,
    agent: AgentState[Own],
    own: ActionPreferences,
    step: Record,
    result: float,
    expected: float,
    weight: float,
) -> None:
    """H(S, a) ← H(S, a) + α · weight · (result − expected) · (1 if a is A, else 0, − π(a | S)), for every a."""
    first, end = pairs_of(table, step.state)
    last, alpha = agent.last, step_size(agent, agent.pair_visits, step.pair)
    last.state, last.pair, last.alpha, last.target, last.old = step.state, step.pair, alpha, result, own.h[step.pair]
    own.last.chance, own.last.weight = agent.policy[step.pair], weight
    own.last.expected, own.last.advantage = expected, result - expected
    for pair in range(first, end):
        own.h[pair] += alpha * weight * (result - expected) * ((pair == step.pair) - agent.policy[pair])
    softmax(own.h[first:end], 1.0, agent.policy[first:end])
    last.new = own.h[step.pair]


def advantage_equation(own: ActionPreferences, template: str, terms: dict[str, Term], baseline: str) -> Equation:
    """δ = result − baseline, where `template` is the result."""
    terms = terms | {"expected": Term(baseline, own.last.expected)}
    return Equation(
        Term(r"\delta", own.last.advantage, TermRole.SOURCE), f"{template} - $expected", terms, assigns=False
    )


def actor_equation(record: UpdateRecord, own: ActionPreferences, discounts: bool = True) -> Equation:
    symbol, chance = ("H(S, A)", r"\pi(A \mid S)") if discounts else ("H(A)", r"\pi(A)")
    terms = {
        "old": Term(symbol, record.last.old, TermRole.UPDATED),
        "alpha": Term(r"\alpha", record.last.alpha),
        "weight": Term(r"\gamma^t", own.last.weight),
        "advantage": Term(r"\delta", own.last.advantage, TermRole.SOURCE),
        "chance": Term(chance, own.last.chance),
    }
    template = f"$old + $alpha * {'$weight * ' if discounts else ''}$advantage * [1 - $chance]"
    return Equation(Term(symbol, record.last.new, TermRole.UPDATED), template, terms)


def probability_note(record: UpdateRecord, own: ActionPreferences) -> str:
    before, after = format_number(own.last.chance), format_number(record.agent.policy[record.last.pair])
    return f"The chance of {record.mdp.action_name(record.last.pair)} goes from {before} to {after}."
