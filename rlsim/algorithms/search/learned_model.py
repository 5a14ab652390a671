"""The model that Dyna-Q and prioritized sweeping learn: what came of each action the last time that it was tried.

It follows its states and actions through an edit of the world. So it goes on predicting the old world, until the agent
tries each action again.
"""

from typing import Any, NamedTuple

import numpy as np

from rlsim.algorithms.engine import AgentState, Step, Table, UpdateRecord, rule
from rlsim.algorithms.engine.action_selection import max_value, pairs_of
from rlsim.algorithms.engine.agent import NONE
from rlsim.algorithms.engine.allocator import Allocator
from rlsim.core.arrays import Flags, Floats, Index, Ints
from rlsim.core.explanation import TableEntry, Term, format_number

Entry = Index | tuple[int, int]  # a pair; or a pair and one of its outcomes, in a model that keeps several


class LearnedModel(NamedTuple):
    """Each array is indexed by an `Entry`."""

    reward: Floats
    next_state: Ints  # NONE if an edit has removed that state
    terminated: Flags
    last_tried: Ints  # the number of the step, from 1; 0 if it was never tried
    last_value: Floats  # what the next state was worth when it was last read, which is all that is left if it is gone


def allocate_model(allocator: Allocator, *outcomes: int) -> LearnedModel:
    return LearnedModel(
        allocator.per_pair("model-reward", *outcomes),
        allocator.state_per_pair("model-next-state", *outcomes),
        allocator.per_pair("model-terminated", *outcomes, dtype=bool),
        allocator.per_pair("model-last-tried", *outcomes, dtype=np.int64),
        allocator.per_pair("model-last-value", *outcomes),
    )


@rule
def remember(agent: AgentState[Any], model: LearnedModel, entry: Entry, step: Step) -> None:
    """Model(S, A) ← R, S′."""
    model.reward[entry], model.next_state[entry], model.terminated[entry] = (
        step.reward,
        step.next_state,
        step.terminated,
    )
    model.last_tried[entry] = agent.progress.steps


@rule
def predicted_value(table: Table, agent: AgentState[Any], model: LearnedModel, entry: Entry) -> float:
    """max Q(S′, ·), for the S′ that the model predicts."""
    if model.terminated[entry]:
        return 0.0
    if model.next_state[entry] != NONE:
        first, end = pairs_of(table, model.next_state[entry])
        if end > first:
            model.last_value[entry] = max_value(agent.q, first, end)
    return float(model.last_value[entry])


@rule
def record_planned(
    agent: AgentState[Any], state: Index, pair: Index, old: float, alpha: float, target: float, next_value: float
) -> None:
    """Keep the operands of an update of a pair that need not be the one just taken."""
    last = agent.last_update
    last.state, last.pair, last.old, last.new = state, pair, old, agent.q[pair]
    last.alpha, last.target, last.next_value = alpha, target, next_value


def prediction(record: UpdateRecord, model: LearnedModel, entry: Entry) -> str:
    """What the model says of the updated pair, to follow "the model says"."""
    action, next_state = record.action(record.update.pair), int(model.next_state[entry])
    began = f"that {action} in {record.name(record.update.state)} pays {format_number(float(model.reward[entry]))}"
    if model.terminated[entry]:
        return f"{began} and ends the episode"
    return f"{began} and leads to {'a state that is gone' if next_state == NONE else record.name(next_state)}"


def predicted_terms(record: UpdateRecord, reward: float) -> dict[str, Term]:
    """The terms of R + γ max Q(S′, ·), with the model's R."""
    return record.target_terms(r"\max_a Q(S', a)") | {"reward": Term(record.reward.symbol, reward)}


def predicted_sources(record: UpdateRecord, model: LearnedModel, entry: Entry) -> tuple[TableEntry, ...]:
    """The actions that had the highest value in the predicted next state."""
    last, q, next_state = record.update, record.agent.q, int(model.next_state[entry])
    pairs = () if model.terminated[entry] or next_state == NONE else record.mdp.pairs(next_state)
    best = (pair for pair in pairs if (last.old if pair == last.pair else q[pair]) == model.last_value[entry])
    return tuple(map(record.entry, best))
