"""A reward model learned from preferences (Bradley and Terry, 1952; Christiano and others, 2017).

The left segment is preferred with probability σ(its return − the right segment's return). A segment that ends early
earns 0 from then on. Only comparing it with a longer one fixes the reward's offset, so rewards are never centred.
"""

from typing import NamedTuple

import numpy as np

from rlsim.algorithms.engine.allocator import Allocator
from rlsim.algorithms.engine.network_setup import NetworkShape
from rlsim.core.arrays import Floats, Ints, Record
from rlsim.mdp.table import MDP
from rlsim.numerics.jit import kernel, rule
from rlsim.numerics.nested_arrays import row
from rlsim.numerics.random_streams import RandomStream, StreamPurpose, random_index
from rlsim.optimization.loss_functions import cross_entropy
from rlsim.optimization.networks.blas_threads import one_blas_thread
from rlsim.optimization.networks.mlp import (
    Network,
    OptimizerState,
    Weights,
    add_to_batch,
    backward,
    forward,
    optimizer_step,
)

_INITIAL_SCALE = 0.3  # of the first weights; small, so that an unjudged observation gets about the mean reward


class PreferenceData(NamedTuple):
    """Judgement j's difference in return is Σ weight × reward(observation), from `first[j]` to `first[j + 1]`."""

    first: Ints
    observation: Ints
    weight: Floats  # γᵗ on the left, and −γᵗ on the right
    share: Floats  # per judgement: the share of the votes that went to the left segment


class RewardEnsemble(NamedTuple):
    """Networks that differ in their first weights and their batches, a row for each."""

    network: Network
    weights: Weights
    training: OptimizerState
    optimizer: Record
    random: RandomStream
    drawn: Ints  # the batch's judgements
    rewards: Floats  # per observation


@rule
def _learn_from_batch(member: RewardEnsemble, data: PreferenceData) -> None:
    network, rows = member.network, 0
    for judgement in member.drawn:
        for term in range(data.first[judgement], data.first[judgement + 1]):
            rows = add_to_batch(network, rows, data.observation[term])
    rewards, gradients = forward(network, member.weights, rows)
    for judgement in member.drawn:
        first, end, margin = data.first[judgement], data.first[judgement + 1], 0.0
        for term in range(first, end):
            margin += data.weight[term] * rewards[network.row_of[data.observation[term]], 0]
        slope = cross_entropy(margin, data.share[judgement])[1] / len(member.drawn)
        for term in range(first, end):
            gradients[network.row_of[data.observation[term]], 0] += slope * data.weight[term]
    backward(network, member.weights, rows, member.training.gradient)
    optimizer_step(member.weights, member.training, member.optimizer)


@kernel
def _fit(ensemble: RewardEnsemble, data: PreferenceData, updates: int) -> None:
    for index in range(len(ensemble.rewards)):
        member = row(ensemble, index)
        for _ in range(updates):
            for place in range(len(member.drawn)):
                member.drawn[place] = random_index(member.random, len(data.share))
            _learn_from_batch(member, data)
        for observation in range(len(member.rewards)):
            rewards, _ = forward(member.network, member.weights, add_to_batch(member.network, 0, observation))
            member.rewards[observation] = rewards[0, 0]


def fit_ensemble(
    mdp: MDP, shape: NetworkShape, data: PreferenceData, optimizer: Record, seeds: Ints, batch: int, updates: int
) -> Floats:
    """Return the rewards as [member, observation]. Each fit starts afresh, so an undone judgement has no effect."""
    if len(data.share) == 0:
        return np.zeros((len(seeds), shape.inputs))
    allocator = Allocator(mdp, seeds)
    ensemble = RewardEnsemble(
        network=shape.network(allocator, len(np.unique(data.observation))),
        weights=shape.weights(allocator, "reward"),
        training=shape.training(allocator),
        optimizer=optimizer,
        random=allocator.stream("batch-random", StreamPurpose.BATCHES),
        drawn=allocator.buffer(batch, dtype=np.int64),
        rewards=allocator.buffer(shape.inputs),
    )
    shape.randomise(ensemble.weights, seeds.tolist(), _INITIAL_SCALE)
    with one_blas_thread():
        _fit(ensemble, data, updates)
    return ensemble.rewards
