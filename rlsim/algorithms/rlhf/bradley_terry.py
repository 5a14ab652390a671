"""A reward learned from preferences (Bradley and Terry, 1952; Christiano and others, 2017).

The chance that the left clip is preferred is σ(its return − the right one's). A clip that ends early earns 0 from then
on, and comparing it with a longer one is all that fixes the reward's offset. So rewards are never centred.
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
from rlsim.optimization.networks.mlp import (
    Network,
    OptimizerState,
    Weights,
    add_to_batch,
    backward,
    forward,
    optimizer_step,
)

_SPREAD = 0.3  # of the first weights: what has never been judged should be worth about what is usual


class PreferenceData(NamedTuple):
    """Judgements as sums: left return − right return = Σ weight × reward(sight), from `first[j]` to `first[j + 1]`."""

    first: Ints
    sight: Ints
    weight: Floats  # γᵗ on the left, and −γᵗ on the right
    share: Floats  # per judgement: of the vote, for the left


class RewardEnsemble(NamedTuple):
    """Networks that differ in their first weights and their batches, a row for each."""

    network: Network
    weights: Weights
    training: OptimizerState
    optimizer: Record
    random: RandomStream
    drawn: Ints  # the batch's judgements
    rewards: Floats  # per sight


@rule
def _learn_from_batch(member: RewardEnsemble, evidence: PreferenceData) -> None:
    network, rows = member.network, 0
    for judgement in member.drawn:
        for term in range(evidence.first[judgement], evidence.first[judgement + 1]):
            rows = add_to_batch(network, rows, evidence.sight[term])
    rewards, slopes = forward(network, member.weights, rows)
    for judgement in member.drawn:
        first, end, margin = evidence.first[judgement], evidence.first[judgement + 1], 0.0
        for term in range(first, end):
            margin += evidence.weight[term] * rewards[network.row_of[evidence.sight[term]], 0]
        slope = cross_entropy(margin, evidence.share[judgement])[1] / len(member.drawn)
        for term in range(first, end):
            slopes[network.row_of[evidence.sight[term]], 0] += slope * evidence.weight[term]
    backward(network, member.weights, rows, member.training.gradient)
    optimizer_step(member.weights, member.training, member.optimizer)


@kernel
def _fit(ensemble: RewardEnsemble, evidence: PreferenceData, updates: int) -> None:
    for index in range(len(ensemble.rewards)):
        member = row(ensemble, index)
        for _ in range(updates):
            for place in range(len(member.drawn)):
                member.drawn[place] = random_index(member.random, len(evidence.share))
            _learn_from_batch(member, evidence)
        for sight in range(len(member.rewards)):
            rewards, _ = forward(member.network, member.weights, add_to_batch(member.network, 0, sight))
            member.rewards[sight] = rewards[0, 0]


def fit_ensemble(
    mdp: MDP, shape: NetworkShape, evidence: PreferenceData, optimizer: Record, seeds: Ints, batch: int, updates: int
) -> Floats:
    """Rewards [member, sight]. Every fit begins afresh, so that taking a judgement back leaves no trace of it."""
    if len(evidence.share) == 0:
        return np.zeros((len(seeds), shape.inputs))
    blank = Allocator(mdp, seeds)
    ensemble = RewardEnsemble(
        network=shape.network(blank, len(np.unique(evidence.sight))),
        weights=shape.zeros(blank.kept),
        training=shape.training(blank, lambda: shape.zeros(blank.kept)),
        optimizer=optimizer,
        random=blank.stream(StreamPurpose.BATCHES),
        drawn=blank.buffer(batch, dtype=np.int64),
        rewards=blank.kept(shape.inputs),
    )
    shape.randomise(ensemble.weights, seeds.tolist(), _SPREAD)
    _fit(ensemble, evidence, updates)
    return ensemble.rewards
