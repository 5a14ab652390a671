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
from rlsim.core.arrays import Flags, Floats, Ints
from rlsim.core.explanation import TableEntry, Term, format_number


class LearnedModel(NamedTuple):
    """Each array has an entry per pair."""

    reward: Floats
    next_state: Ints  # NONE if an edit has removed that state
    terminated: Flags
    last_tried: Ints  # the number of the step, from 1; 0 if it was never tried
    last_value: Floats  # what the next state was worth when it was last read, which is all that is left if it is gone


def allocate_model(allocator: Allocator) -> LearnedModel:
    return LearnedModel(
        allocator.per_pair("model-reward"),
        allocator.state_per_pair("model-next-state"),
        allocator.per_pair("model-terminated", dtype=bool),
        allocator.per_pair("model-last-tried", dtype=np.int64),
        allocator.per_pair("model-last-value"),
    )


@rule
def remember(agent: AgentState[Any], model: LearnedModel, step: Step) -> None:
    """Model(S, A) ← R, S′."""
    pair = step.pair
    model.reward[pair], model.next_state[pair], model.terminated[pair] = step.reward, step.next_state, step.terminated
    model.last_tried[pair] = agent.progress.steps


@rule
def predicted_value(table: Table, agent: AgentState[Any], model: LearnedModel, pair: int) -> float:
    """max Q(S′, ·), for the S′ that the model predicts."""
    if model.terminated[pair]:
        return 0.0
    if model.next_state[pair] != NONE:
        first, end = pairs_of(table, model.next_state[pair])
        if end > first:
            model.last_value[pair] = max_value(agent.q, first, end)
    return float(model.last_value[pair])


@rule
def record_planned(
    agent: AgentState[Any], state: int, pair: int, old: float, alpha: float, target: float, next_value: float
) -> None:
    """Keep the operands of an update of a pair that need not be the one just taken."""
    last = agent.last_update
    last.state, last.pair, last.old, last.new = state, pair, old, agent.q[pair]
    last.alpha, last.target, last.next_value = alpha, target, next_value


def prediction(record: UpdateRecord, model: LearnedModel) -> str:
    """What the model says of the updated pair, to follow "the model says"."""
    pair, next_state = record.update.pair, model.next_state[record.update.pair]
    action, pays = record.mdp.action_name(pair), f"pays {format_number(model.reward[pair])}"
    began = f"that {action} in {record.name(record.update.state)}"
    if model.terminated[pair]:
        return f"{began} {pays} and ends the episode"
    return f"{began} {pays} and leads to {'a state that is gone' if next_state == NONE else record.name(next_state)}"


def predicted_terms(record: UpdateRecord, model: LearnedModel) -> dict[str, Term]:
    """The terms of R + γ max Q(S′, ·), with the model's R."""
    reward = Term(record.reward.symbol, model.reward[record.update.pair])
    return record.target_terms(r"\max_a Q(S', a)") | {"reward": reward}


def predicted_sources(record: UpdateRecord, model: LearnedModel) -> tuple[TableEntry, ...]:
    """The actions that had the highest value in the predicted next state."""
    last, q = record.update, record.agent.q
    is_gone = model.terminated[last.pair] or model.next_state[last.pair] == NONE
    pairs = () if is_gone else record.mdp.pairs(model.next_state[last.pair])
    return tuple(
        record.entry(pair) for pair in pairs if (last.old if pair == last.pair else q[pair]) == last.next_value
    )
