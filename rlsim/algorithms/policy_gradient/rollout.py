"""The steps that PPO and GRPO store under one policy, and the batches in which they learn from them."""

import math
from typing import Any, NamedTuple

import numpy as np

from rlsim.algorithms.engine import Step, Table, rule
from rlsim.algorithms.engine.agent import GIVEN
from rlsim.algorithms.engine.allocator import Allocator, record_dtype
from rlsim.algorithms.policy_gradient.model import ModelAgent, evaluate_policy
from rlsim.core.arrays import Floats, Ints, Record
from rlsim.numerics.jit import at, rarely
from rlsim.numerics.random_streams import RandomStream, random_index

SAMPLE = record_dtype(
    state=np.uint32,
    pair=np.uint32,
    next_state=np.uint32,
    terminated=bool,
    is_last=bool,  # of its episode, which terminated or was cut short
    reward=float,
    old_probability=float,  # of the action, when it was taken
    probability=float,  # the same, when it was last in a batch
    advantage=float,  # as the objective uses it
)
# Of an episode in GRPO's group.
RESPONSE = record_dtype(end=int, reward=float, penalty=float, advantage=float)
# The terms of PPO's advantage.
ESTIMATE = record_dtype(value=float, next_value=float, penalty=float, delta=float, advantage=float)


class RolloutBuffer(NamedTuple):
    samples: Record
    order: Ints  # the samples' numbers, shuffled for each epoch
    details: Record  # a `RESPONSE` for each episode of a group, or an `ESTIMATE` for each sample
    counts: Record


def allocate_rollout(allocator: Allocator, samples: int, details: int, detail: np.dtype[Any]) -> RolloutBuffer:
    counts = allocator.record(
        rounds=int,  # rollouts that have been closed
        stored=int,  # samples so far
        responses=int,  # episodes so far, in a group
        length=int,  # the samples being learned from
        batches=int,  # in each epoch
        updates=int,  # made on those. The first finds their advantages, and each of the others is a batch
        shown=int,  # the sample that the last update is explained by
        centre=float,  # what the advantages were normalised with, as is `deviation`
        deviation=float,
        value_loss=float,
    )
    order = allocator.buffer(samples, dtype=np.uint32)
    return RolloutBuffer(
        allocator.buffer(samples, dtype=SAMPLE), order, allocator.buffer(details, dtype=detail), counts
    )


@rule
def store_sample(table: Table, agent: ModelAgent[RolloutBuffer], step: Step) -> None:
    rollout = agent.extra.own
    if rarely(step.choice_kind == GIVEN):  # the policy was not asked
        evaluate_policy(table, agent, int(np.int64(step.state)))
    sample = rollout.samples[at(rollout.counts.stored)]
    sample.state, sample.pair, sample.reward, sample.next_state = step.state, step.pair, step.reward, step.next_state
    sample.terminated, sample.is_last = step.terminated, step.terminated or step.truncated
    sample.old_probability = agent.policy[at(step.pair)]
    rollout.counts.stored += 1
    agent.pair_visits[at(step.pair)] += 1


@rule
def begin_learning(rollout: RolloutBuffer, settings: Record) -> int:
    """Close the rollout, and return how many updates are due."""
    counts = rollout.counts
    counts.length, counts.stored, counts.responses, counts.updates = counts.stored, 0, 0, 0
    counts.rounds, counts.batches = counts.rounds + 1, (counts.length - 1) // settings.batch + 1
    for number in range(counts.length):
        rollout.order[number] = number
    return int(1 + settings.epochs * counts.batches)


@rule
def batch_bounds(counts: Record, update: int) -> tuple[int, int]:
    """Where this update's batch begins and ends in `order`. An epoch's batches are as equal as they can be."""
    place = (update - 1) % counts.batches
    return place * counts.length // counts.batches, (place + 1) * counts.length // counts.batches


@rule
def next_batch(rollout: RolloutBuffer, states: Ints, random: RandomStream) -> tuple[Ints, Ints]:
    """The numbers of its samples, and their states. Each epoch begins with a shuffle."""
    order, (first, end) = rollout.order, batch_bounds(rollout.counts, rollout.counts.updates)
    if first == 0:
        for last in range(rollout.counts.length - 1, 0, -1):
            other = random_index(random, last + 1)
            order[at(last)], order[at(other)] = order[at(other)], order[at(last)]
    for row in range(end - first):
        states[row] = rollout.samples[order[at(first + row)]].state
    return order[first:end], states[: end - first]


@rule
def kl_penalty(kl: float, sample: Record, log_reference: Floats) -> float:
    """β log(π(A | S) / reference(A | S)). It is 0 for an action that was given, and that the policy never takes."""
    if kl == 0 or sample.old_probability == 0:
        return 0.0
    return float(kl * (math.log(sample.old_probability) - log_reference[at(sample.pair)]))


@rule
def measure_advantages(details: Record, counts: Record) -> None:
    """Find the mean and the standard deviation of these advantages. If they are all equal, the latter counts as 1."""
    total, squares = 0.0, 0.0
    for each in details:
        total += each.advantage
    counts.centre = mean = total / len(details)
    for each in details:
        squares += (each.advantage - mean) ** 2
    deviation = math.sqrt(squares / len(details))
    counts.deviation = deviation if deviation > 1e-12 * abs(mean) else 1.0


@rule
def record_sample(rollout: RolloutBuffer, last_update: Record, number: int, result: float) -> None:
    """Count an update, and keep the sample that its explanation shows. A `result` that is too large has diverged."""
    counts, sample = rollout.counts, rollout.samples[number]
    counts.updates, counts.shown = counts.updates + 1, number
    last_update.state, last_update.pair, last_update.new = sample.state, sample.pair, result
