"""The clipped objective (Schulman and others, 2017), which PPO and GRPO both climb."""

import math

from rlsim.algorithms.engine import Table, rule
from rlsim.algorithms.policy_gradient.estimators import descend, forward
from rlsim.algorithms.policy_gradient.model import (
    ModelAgent,
    add_entropy_gradient,
    add_log_gradient,
    set_policy,
)
from rlsim.algorithms.policy_gradient.rollout import RolloutBuffer, record_sample
from rlsim.core.arrays import Ints, Record
from rlsim.numerics.jit import at
from rlsim.numerics.schedules import scheduled


@rule
def ratio_of(sample: Record) -> float:
    """r = π(A | S) / π_old(A | S). It is 1 for an action that was given, and that the policy never takes."""
    return float(sample.probability / sample.old_probability) if sample.old_probability > 0 else 1.0


@rule
def clipped(ratio: float, clip_range: float) -> float:
    return min(max(ratio, 1 - clip_range), 1 + clip_range) if clip_range > 0 else ratio


@rule
def objective(ratio: float, advantage: float, clip_range: float) -> float:
    return min(ratio * advantage, clipped(ratio, clip_range) * advantage)


@rule
def improve_policy(
    table: Table, agent: ModelAgent[RolloutBuffer], batch: Ints, states: Ints, kl_in_loss: float
) -> None:
    """One step of the optimizer up the batch's mean objective.

    From each sample's objective, `kl_in_loss` times ref/π − ln(ref/π) − 1 is taken, which is an estimate of the KL.
    """
    model, settings, samples = agent.extra, agent.settings, agent.extra.own.samples
    preferences, gradients = forward(model.actor, table, agent, states)
    entropy_weight = scheduled(settings.entropy, agent.progress.steps)
    shown, furthest, total = 0, 0.0, 0.0
    for row in range(len(batch)):
        sample = samples[batch[row]]
        set_policy(table, agent, states[row], preferences[row])
        sample.probability = agent.policy[at(sample.pair)]
        ratio = ratio_of(sample)
        gain = objective(ratio, sample.advantage, settings.clip_range)
        # The derivative by ln π(A | S). Where the clipped term is the smaller, the objective is flat.
        slope = gain * (gain == ratio * sample.advantage) * (sample.old_probability > 0)
        if kl_in_loss > 0 and sample.probability > 0:
            slope += kl_in_loss * (math.exp(model.log_reference[at(sample.pair)]) / sample.probability - 1)
        add_log_gradient(table, agent, sample, -slope / len(batch), gradients[row])  # the loss is −objective
        if entropy_weight > 0:
            add_entropy_gradient(table, agent, sample.state, -entropy_weight / len(batch), gradients[row])
        total += gain + sample.probability  # it is finite unless the weights have diverged
        if abs(ratio - 1) > furthest:
            shown, furthest = row, abs(ratio - 1)
    descend(model.actor, table, agent, states)
    record_sample(model.own, agent.last_update, batch[shown], total)
