"""Proximal policy optimization (Schulman and others, 2017), with generalized advantage estimation (GAE)."""

from typing import Annotated

from pydantic import Field

from rlsim.algorithms.engine import Explanation, Step, Table, UpdateRecord, rule
from rlsim.algorithms.policy_gradient import defaults
from rlsim.algorithms.policy_gradient.clipped_explanation import (
    batch_lines,
    explain_batch,
    explain_estimates,
)
from rlsim.algorithms.policy_gradient.clipped_objective import improve_policy
from rlsim.algorithms.policy_gradient.estimators import descend, forward
from rlsim.algorithms.policy_gradient.learner import ClippedLearner
from rlsim.algorithms.policy_gradient.model import ModelAgent
from rlsim.algorithms.policy_gradient.parameters import RATE, ClippedParameters
from rlsim.algorithms.policy_gradient.rollout import (
    ESTIMATE,
    RolloutBuffer,
    allocate_rollout,
    begin_learning,
    kl_penalty,
    measure_advantages,
    next_batch,
    record_sample,
    store_sample,
)
from rlsim.core.arrays import Ints
from rlsim.core.explanation import format_number
from rlsim.core.model import Knob

MAX_ROLLOUT = 100_000

PSEUDOCODE = (
    "Repeat:",
    "  Roll out $rollout steps with π",
    lambda settings: "  R ← R − β log(π / π_{ref})" if settings.kl else "",
    "  δ_{t} ← R + γ V(S′) − V(S)",
    "  Â_{t} ← δ_{t} + γλ Â_{t+1}",
    *batch_lines(),
    "    Critic: step down (V(S) − target)²",
)


class Parameters(ClippedParameters):
    rollout: Annotated[int, Knob("T", (8, 2048), log=True)] = Field(
        default=128, ge=1, le=MAX_ROLLOUT, title="Rollout", description="How many steps are taken between updates."
    )
    lambda_: Annotated[float, Knob("λ", (0, 1))] = Field(
        default=0.95,
        alias="lambda",
        ge=0,
        le=1,
        title="GAE decay",
        description="How much later errors count in an advantage. 0 is one step, and 1 is the whole return.",
    )
    value_lr: Annotated[float | str, RATE, Knob("", (1e-5, 10), log=True)] = Field(
        default="auto", title="Rate for V", description="The critic's learning rate."
    )
    normalize: Annotated[bool, Knob()] = Field(
        default=True,
        title="Normalize Â",
        description="Shift and scale a rollout's advantages to a mean of 0 and a standard deviation of 1.",
    )


@rule
def observe(table: Table, agent: ModelAgent[RolloutBuffer], step: Step) -> int:
    store_sample(table, agent, step)
    agent.visits[step.state] += 1
    rollout = agent.extra.own
    return begin_learning(rollout, agent.settings) if rollout.counts.stored == agent.settings.rollout else 0


@rule
def update(table: Table, agent: ModelAgent[RolloutBuffer], step: Step) -> None:
    if agent.extra.own.counts.updates == 0:
        estimate_advantages(table, agent)
    else:
        batch, states = next_batch(agent.extra.own, agent.extra.states, agent.random)
        improve_policy(table, agent, batch, states, 0.0)
        improve_critic(table, agent, batch, states)


@rule
def estimate_advantages(table: Table, agent: ModelAgent[RolloutBuffer]) -> None:
    """GAE, from the rollout's last step back to its first."""
    (samples, _, estimates, counts), settings = agent.extra.own, agent.settings
    evaluate_rollout(table, agent)
    advantage = 0.0
    for time in range(len(samples) - 1, -1, -1):
        sample, each = samples[time], estimates[time]
        each.penalty = kl_penalty(settings.kl, sample, agent.extra.log_reference)
        each.delta = sample.reward - each.penalty + settings.gamma * each.next_value - each.value
        later = 0.0 if sample.is_last else advantage
        each.advantage = advantage = each.delta + settings.gamma * settings.lambda_ * later
    measure_advantages(estimates, counts)
    if not settings.normalize:
        counts.centre, counts.deviation = 0.0, 1.0
    for time in range(len(samples)):
        samples[time].advantage = (estimates[time].advantage - counts.centre) / counts.deviation
    record_sample(agent.extra.own, agent.last_update, 0, advantage)


@rule
def evaluate_rollout(table: Table, agent: ModelAgent[RolloutBuffer]) -> None:
    """Find V(S) and V(S′) for every step, a batch at a time. Most often S′ is the next step's S."""
    critic, room, (samples, _, estimates, _) = agent.extra.critic, agent.extra.states, agent.extra.own
    for first in range(0, len(samples), len(room)):
        states = room[: len(samples) - first]
        for row in range(len(states)):
            states[row] = samples[first + row].state
        values, _ = forward(critic, table, agent, states)
        for row in range(len(states)):
            estimates[first + row].value = values[row, 0]
    for time, sample in enumerate(samples):
        if sample.terminated:
            estimates[time].next_value = 0.0
        elif time + 1 < len(samples) and samples[time + 1].state == sample.next_state:
            estimates[time].next_value = estimates[time + 1].value
        else:
            room[0] = sample.next_state
            estimates[time].next_value = forward(critic, table, agent, room[:1])[0][0, 0]


@rule
def improve_critic(table: Table, agent: ModelAgent[RolloutBuffer], batch: Ints, states: Ints) -> None:
    """One step of the optimizer down the mean of ½ (V(S) − target)², where the target is the old V(S) + Â."""
    critic, rollout = agent.extra.critic, agent.extra.own
    (values, gradients), loss = forward(critic, table, agent, states), 0.0
    for row in range(len(batch)):
        estimate = rollout.details[batch[row]]
        error = values[row, 0] - (estimate.value + estimate.advantage)
        gradients[row, 0] = error / len(batch)
        loss += error * error / 2
    descend(critic, table, agent, states)
    rollout.counts.value_loss = loss / len(batch)


def explain(record: UpdateRecord) -> Explanation:
    counts = record.agent.extra.own.counts
    if counts.updates == 1:
        return explain_estimates(record, 4)
    return explain_batch(record, 7, f" The critic's loss is {format_number(counts.value_loss)}.")


def move_note(agent: ModelAgent[RolloutBuffer]) -> str:
    stored, length = agent.extra.own.counts.stored, agent.settings.rollout
    return f"This is step {stored:,} of a rollout of {length:,}. The policy holds still until that is over."


PPO = ClippedLearner(
    name="ppo",
    title="PPO",
    summary="Learns from each rollout several times, and clips the gain from straying far from the policy that acted.",
    parameters=Parameters,
    defaults=defaults.ppo,
    continuous_defaults=defaults.ppo_continuous,
    automatic=defaults.clipped_rates,
    usual_hidden="64x64",
    pseudocode=PSEUDOCODE,
    backup="state:S policy state action ... state",
    observe=observe,
    update=update,
    explain=explain,
    move_line=1,
    move_note=move_note,
    allocate_own=lambda allocator, settings: allocate_rollout(allocator, settings.rollout, settings.rollout, ESTIMATE),
    memory=lambda parameters: parameters.rollout,
)
