"""What a linear method keeps, and the rules that all of them use to read it and to record an update."""

from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from rlsim.algorithms.engine import AgentState, Step, Table, rule
from rlsim.algorithms.engine.action_selection import exploring_action, pairs_of
from rlsim.algorithms.engine.agent import record_td_update
from rlsim.algorithms.engine.eligibility_traces import EligibilityTraces
from rlsim.algorithms.features.vectors import Features, FeatureVector, dot, pair_features, state_features
from rlsim.core.arrays import Floats, Record
from rlsim.numerics.jit import at, rarely
from rlsim.numerics.schedules import scheduled

Own = TypeVar("Own")


class LinearState(NamedTuple, Generic[Own]):
    w: Floats  # for action values, one action's weights after another's
    features: Features
    traces: EligibilityTraces  # per weight; empty for a method that has none
    operands: Record  # of the last update, besides those in `agent.last_update`; each method names its own
    own: Own  # whatever else the method keeps


LinearAgent = AgentState[LinearState[Own]]


@rule
def step_size(agent: LinearAgent[Any]) -> float:
    return scheduled(agent.settings.alpha, agent.progress.episode)


@rule
def next_state_value(agent: LinearAgent[Any], step: Step) -> float:
    """v̂(S′, w), which is 0 if S′ is terminal."""
    return 0.0 if step.terminated else dot(agent.extra.w, state_features(agent, step.next_state))


@rule
def next_pair_value(agent: LinearAgent[Any], step: Step) -> float:
    """q̂(S′, A′, w), which is 0 if S′ is terminal."""
    return 0.0 if step.terminated else dot(agent.extra.w, pair_features(agent, step.next_state, step.next_pair))


@rule
def next_state_features(agent: LinearAgent[Any], step: Step) -> FeatureVector:
    """x(S′), which is 0 if S′ is terminal."""
    x = state_features(agent, step.next_state)
    length = 0 if step.terminated else len(x.indices)
    return FeatureVector(x.indices[:length], x.values[:length], 0)


@rule
def set_action_values(table: Table, agent: LinearAgent[Any], state: int) -> tuple[int, int]:
    """Put q̂(state, ·, w) in `agent.q`, and return the range of its pairs."""
    first, end = pairs_of(table, state)
    features, x = agent.extra.features, pair_features(agent, state, first)
    for pair in range(first, end):
        if rarely(features.layout.by_action):
            x = pair_features(agent, state, pair)
        offset = int(np.int64(features.offsets[at(pair)]))
        agent.q[at(pair)] = dot(agent.extra.w, FeatureVector(x.indices, x.values, offset))
    return first, end


@rule
def explore(table: Table, agent: LinearAgent[Any], state: int) -> int:
    """ε-greedy or softmax in q̂(state, ·, w)."""
    set_action_values(table, agent, state)
    return exploring_action(table, agent, state)


@rule
def record(agent: LinearAgent[Any], step: Step, old: float, alpha: float, target: float, next_value: float) -> None:
    """Count a visit, and keep the operands of an update. Working out the new estimate would slow every step, so the
    error stands in its place, as the number that is watched for divergence."""
    if len(agent.pair_visits) > 0:
        agent.pair_visits[at(step.pair)] += 1
    else:
        agent.visits[at(step.state)] += 1
    record_td_update(agent, step, old, target - old, alpha, target, next_value)
