"""The differentiable functions of a state that an actor or a critic is made of: linear in the features, or a network.

`forward` gives the outputs for a batch of states, and zeros for their gradients. A rule fills those in, and then calls
`backward` or `add_gradient`. An actor has an output for each action, and a critic has one.
"""

import math
from typing import Any, NamedTuple

from rlsim.algorithms.engine import AgentState, Table, rule
from rlsim.algorithms.engine.action_selection import pairs_of
from rlsim.algorithms.features.vectors import FeatureVector, add, dot, pair_features, state_features
from rlsim.core.arrays import Floats, Ints, Record
from rlsim.numerics.dispatch import by_class
from rlsim.numerics.jit import at, vector_rule
from rlsim.optimization.networks import mlp
from rlsim.optimization.networks.array_ops import add_scaled, clear, reshape_view
from rlsim.optimization.optimizers.arithmetic import Vector


class LinearActor(NamedTuple):
    """h(s, a) = θᵀx(s, a). A table is the case with one feature for each pair."""

    weights: mlp.Weights  # all in `first`
    training: mlp.OptimizerState
    optimizer: Record
    outputs: Floats  # [row, output], as is `gradients`
    gradients: Floats


class LinearCritic(LinearActor):
    """v̂(s) = wᵀx(s). Where features are typed for each action, x(s) is their sum over the root of their number."""


class NetworkEstimator(NamedTuple):
    weights: mlp.Weights
    training: mlp.OptimizerState
    optimizer: Record
    network: mlp.Network  # its members are the rows of a batch


Estimator = LinearActor | NetworkEstimator


@rule
def _actor_forward(actor: LinearActor, table: Table, agent: AgentState[Any], states: Ints) -> tuple[Floats, Floats]:
    for row, state in enumerate(states):
        first, end = pairs_of(table, state)
        for pair in range(first, end):
            place = row, agent.extra.action[at(pair)]
            actor.outputs[place] = dot(actor.weights.first, pair_features(agent, state, pair))
            actor.gradients[place] = 0
    return actor.outputs, actor.gradients


@rule
def _actor_add(actor: LinearActor, table: Table, agent: AgentState[Any], states: Ints, total: Floats) -> None:
    for row, state in enumerate(states):
        first, end = pairs_of(table, state)
        for pair in range(first, end):
            add(total, actor.gradients[row, agent.extra.action[at(pair)]], pair_features(agent, state, pair))


@rule
def _critic_forward(critic: LinearCritic, table: Table, agent: AgentState[Any], states: Ints) -> tuple[Floats, Floats]:
    for row, state in enumerate(states):
        first, end = _pairs_summed(table, agent, state)
        value = 0.0
        for pair in range(first, end):
            value += dot(critic.weights.first, _unshifted(agent, state, pair))
        critic.outputs[row, 0], critic.gradients[row, 0] = value / math.sqrt(end - first), 0
    return critic.outputs, critic.gradients


@rule
def _critic_add(critic: LinearCritic, table: Table, agent: AgentState[Any], states: Ints, total: Floats) -> None:
    for row, state in enumerate(states):
        first, end = _pairs_summed(table, agent, state)
        for pair in range(first, end):
            add(total, critic.gradients[row, 0] / math.sqrt(end - first), _unshifted(agent, state, pair))


@rule
def _pairs_summed(table: Table, agent: AgentState[Any], state: int) -> tuple[int, int]:
    """The pairs whose features make up x(s). Unless they are typed for each action, any one of them has it."""
    first, end = pairs_of(table, state)
    return first, end if agent.extra.features.layout.by_action else first + 1


@rule
def _unshifted(agent: AgentState[Any], state: int, pair: int) -> FeatureVector:
    """x(s, a), without its move into the action's own block of weights."""
    x = pair_features(agent, state, pair)
    return FeatureVector(x.indices, x.values, 0)


@rule
def _network_forward(
    estimator: NetworkEstimator, table: Table, agent: AgentState[Any], states: Ints
) -> tuple[Vector, Vector]:
    network = estimator.network
    for row, state in enumerate(states):
        x, network.members[row] = state_features(agent, state), row
        for k in range(network.features.shape[1]):
            is_active = k < len(x.indices)
            network.inputs[row, k] = x.indices[k] if is_active else 0
            network.features[row, k] = x.values[k] if is_active else 0.0
    return mlp.forward(network, estimator.weights, len(states))


@rule
def _linear_backward(estimator: LinearActor, table: Table, agent: AgentState[Any], states: Ints) -> None:
    clear(estimator.training.gradient.first)
    _add_linear(estimator, table, agent, states, estimator.training.gradient.first)


@rule
def _network_backward(estimator: NetworkEstimator, table: Table, agent: AgentState[Any], states: Ints) -> None:
    mlp.backward(estimator.network, estimator.weights, len(states), estimator.training.gradient)


@rule
def _linear_step(estimator: LinearActor, table: Table, agent: AgentState[Any], states: Ints) -> None:
    _add_linear(estimator, table, agent, states, estimator.weights.first)


@rule
def _network_step(estimator: NetworkEstimator, table: Table, agent: AgentState[Any], states: Ints) -> None:
    _network_backward(estimator, table, agent, states)
    _add_weights(estimator.weights, estimator.training.gradient)


@vector_rule
def _add_weights(weights: mlp.Weights, change: mlp.Weights) -> None:
    flat = (weights.first.size,)
    add_scaled(reshape_view(weights.first, flat), reshape_view(change.first, flat), 1.0)
    add_scaled(weights.rest, change.rest, 1.0)


_add_linear = by_class({LinearActor: _actor_add, LinearCritic: _critic_add})

forward = by_class({LinearActor: _actor_forward, LinearCritic: _critic_forward, NetworkEstimator: _network_forward})
# Carry the outputs' gradients back to the weights, and leave the result in `training.gradient`.
backward = by_class(
    {LinearActor: _linear_backward, LinearCritic: _linear_backward, NetworkEstimator: _network_backward}
)
# The same, but add the result to the weights. On features it costs only as much as those that are active.
add_gradient = by_class({LinearActor: _linear_step, LinearCritic: _linear_step, NetworkEstimator: _network_step})


@rule
def descend(estimator: Estimator, table: Table, agent: AgentState[Any], states: Ints) -> None:
    """One step of the optimizer, down the gradient of a loss."""
    backward(estimator, table, agent, states)
    mlp.optimizer_step(estimator.weights, estimator.training, estimator.optimizer)
