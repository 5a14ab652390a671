"""The differentiable functions of a state that an actor or a critic is made of: linear in the features, or a network.

`forward` gives the outputs for a batch of states, and zeros for their gradients. A rule fills those in, and then calls
`backward` or `add_gradient`. An actor has an output for each action, and a critic has one.
"""

import math
from typing import Any, NamedTuple

from rlsim.algorithms.engine import AgentState, Table, rule
from rlsim.algorithms.engine.action_selection import pairs_of
from rlsim.algorithms.features.vectors import Features, FeatureVector, add, dot, pair_features, state_features
from rlsim.core.arrays import Floats, Ints, Record
from rlsim.numerics.dispatch import by_class
from rlsim.numerics.jit import at, pasted_rule, vector_rule
from rlsim.optimization.networks import mlp
from rlsim.optimization.networks.array_ops import add_scaled, clear, reshape_view
from rlsim.optimization.optimizers.arithmetic import Vector


class _Extra(NamedTuple):
    features: Features


class _Reader(NamedTuple):
    """The few parts of the table and of the agent that estimators read, which stand in for both.

    A rule takes as long to compile as its arguments have arrays, and the whole agent has many.
    """

    first_pair: Ints
    action: Ints  # per pair: the actor's output for it
    progress: Record
    observations: Floats
    extra: _Extra


StateReader = Any  # a `_Reader`


@pasted_rule
def reader_of(table: Table, agent: AgentState[Any]) -> StateReader:
    model = agent.extra
    return _Reader(table.first_pair, model.action, agent.progress, agent.observations, _Extra(model.features))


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
def _actor_forward(actor: LinearActor, reader: StateReader, states: Ints) -> tuple[Floats, Floats]:
    for row, state in enumerate(states):
        first, end = pairs_of(reader, state)
        for pair in range(first, end):
            place = row, reader.action[at(pair)]
            actor.outputs[place] = dot(actor.weights.first, pair_features(reader, state, pair))
            actor.gradients[place] = 0
    return actor.outputs, actor.gradients


@rule
def _actor_add(actor: LinearActor, reader: StateReader, states: Ints, total: Floats) -> None:
    for row, state in enumerate(states):
        first, end = pairs_of(reader, state)
        for pair in range(first, end):
            add(total, actor.gradients[row, reader.action[at(pair)]], pair_features(reader, state, pair))


@rule
def _critic_forward(critic: LinearCritic, reader: StateReader, states: Ints) -> tuple[Floats, Floats]:
    for row, state in enumerate(states):
        first, end = _pairs_summed(reader, state)
        value = 0.0
        for pair in range(first, end):
            value += dot(critic.weights.first, _unshifted(reader, state, pair))
        critic.outputs[row, 0], critic.gradients[row, 0] = value / math.sqrt(end - first), 0
    return critic.outputs, critic.gradients


@rule
def _critic_add(critic: LinearCritic, reader: StateReader, states: Ints, total: Floats) -> None:
    for row, state in enumerate(states):
        first, end = _pairs_summed(reader, state)
        for pair in range(first, end):
            add(total, critic.gradients[row, 0] / math.sqrt(end - first), _unshifted(reader, state, pair))


@rule
def _pairs_summed(reader: StateReader, state: int) -> tuple[int, int]:
    """The pairs whose features make up x(s). Unless they are typed for each action, any one of them has it."""
    first, end = pairs_of(reader, state)
    return first, end if reader.extra.features.layout.by_action else first + 1


@rule
def _unshifted(reader: StateReader, state: int, pair: int) -> FeatureVector:
    """x(s, a), without its move into the action's own block of weights."""
    x = pair_features(reader, state, pair)
    return FeatureVector(x.indices, x.values, 0)


@rule
def _network_forward(estimator: NetworkEstimator, reader: StateReader, states: Ints) -> tuple[Vector, Vector]:
    network = estimator.network
    for row, state in enumerate(states):
        x, network.members[row] = state_features(reader, state), row
        for k in range(network.features.shape[1]):
            is_active = k < len(x.indices)
            network.inputs[row, k] = x.indices[k] if is_active else 0
            network.features[row, k] = x.values[k] if is_active else 0.0
    return mlp.forward(network, estimator.weights, len(states))


@rule
def _linear_backward(estimator: LinearActor, reader: StateReader, states: Ints) -> None:
    clear(estimator.training.gradient.first)
    _add_linear(estimator, reader, states, estimator.training.gradient.first)


@rule
def _network_backward(estimator: NetworkEstimator, reader: StateReader, states: Ints) -> None:
    mlp.backward(estimator.network, estimator.weights, len(states), estimator.training.gradient)


@rule
def _linear_step(estimator: LinearActor, reader: StateReader, states: Ints) -> None:
    _add_linear(estimator, reader, states, estimator.weights.first)


@rule
def _network_step(estimator: NetworkEstimator, reader: StateReader, states: Ints) -> None:
    _network_backward(estimator, reader, states)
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
def descend(estimator: Estimator, reader: StateReader, states: Ints) -> None:
    """One step of the optimizer, down the gradient of a loss."""
    backward(estimator, reader, states)
    mlp.optimizer_step(estimator.weights, estimator.training, estimator.optimizer)
