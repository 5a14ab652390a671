"""A softmax policy whose preferences come from weights, with the critic that judges it."""

import math
from typing import Any, Generic, NamedTuple, TypeVar

from rlsim.algorithms.engine import AgentState, Table, rule
from rlsim.algorithms.engine.action_selection import follow_policy, pairs_of, softmax
from rlsim.algorithms.features.vectors import Features
from rlsim.algorithms.policy_gradient.estimators import Estimator, forward
from rlsim.core.arrays import Floats, Ints, Record
from rlsim.numerics.jit import at
from rlsim.optimization.optimizers.arithmetic import Vector

Own = TypeVar("Own")


class PolicyModel(NamedTuple, Generic[Own]):
    """π(a | s) is in proportion to reference(a | s) · exp h(s, a), so the policy starts as the reference."""

    features: Features
    actor: Estimator
    critic: Any  # an `Estimator`, if the method has a critic
    action: Ints  # per pair: the actor's output for it
    log_reference: Floats  # per pair
    states: Ints  # room for a batch
    operands: Record  # of the last update, for its explanation
    own: Own  # whatever else the method keeps


ModelAgent = AgentState[PolicyModel[Own]]


@rule
def set_policy(table: Table, agent: ModelAgent[Any], state: int, outputs: Vector) -> None:
    """Work out π(· | state) from the actor's outputs for that state."""
    (first, end), preferences = pairs_of(table, state), agent.probabilities
    for pair in range(first, end):
        preferences[at(pair - first)] = agent.extra.log_reference[at(pair)] + outputs[agent.extra.action[at(pair)]]
    softmax(preferences[: end - first], 1.0, agent.policy[first:end])


@rule
def evaluate_policy(table: Table, agent: ModelAgent[Any], state: int) -> tuple[Vector, Vector]:
    """Bring π(· | state) up to date, and return what `forward` gives for a batch of that state alone."""
    agent.extra.states[0] = state
    outputs, gradients = forward(agent.extra.actor, table, agent, agent.extra.states[:1])
    set_policy(table, agent, state, outputs[0])
    return outputs, gradients


@rule
def draw_action(table: Table, agent: ModelAgent[Any], state: int) -> int:
    evaluate_policy(table, agent, state)
    return follow_policy(table, agent, state)


@rule
def add_log_gradient(table: Table, agent: ModelAgent[Any], step: Record, amount: float, gradients: Vector) -> None:
    """Add amount · ∂ ln π(A | S) / ∂h(S, a) for each action. For a softmax that derivative is [a = A] − π(a | S)."""
    first, end = pairs_of(table, step.state)
    for pair in range(first, end):
        gradients[agent.extra.action[at(pair)]] += amount * ((pair == step.pair) - agent.policy[at(pair)])


@rule
def add_entropy_gradient(table: Table, agent: ModelAgent[Any], state: int, amount: float, gradients: Vector) -> None:
    """Add amount · ∂H / ∂h(S, a), which is −π(a | S) (ln π(a | S) + H), for the entropy H of π(· | S)."""
    (first, end), entropy = pairs_of(table, state), 0.0
    for probability in agent.policy[first:end]:
        entropy -= probability * math.log(probability) if probability > 0 else 0.0
    for pair in range(first, end):
        probability = agent.policy[at(pair)]
        if probability > 0:
            gradients[agent.extra.action[at(pair)]] -= amount * probability * (math.log(probability) + entropy)
