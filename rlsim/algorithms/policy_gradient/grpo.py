"""Group relative policy optimization (Shao and others, 2024): PPO with no critic.

It samples a group of episodes from one start, as responses to one prompt, and judges each against the rest.
"""

from typing import Annotated, Any, Literal

from pydantic import Field

from rlsim.algorithms.engine import Explanation, Step, Table, UpdateRecord, rule
from rlsim.algorithms.engine.allocator import Allocator
from rlsim.algorithms.engine.network_setup import Batch
from rlsim.algorithms.engine.parameters import MAX_STORED_STEPS, EpisodeLimit
from rlsim.algorithms.policy_gradient import defaults
from rlsim.algorithms.policy_gradient.clipped_explanation import batch_lines, explain_batch, explain_group
from rlsim.algorithms.policy_gradient.clipped_objective import improve_policy
from rlsim.algorithms.policy_gradient.learner import ClippedLearner
from rlsim.algorithms.policy_gradient.model import ModelAgent
from rlsim.algorithms.policy_gradient.parameters import ClippedParameters
from rlsim.algorithms.policy_gradient.rollout import (
    RESPONSE,
    RolloutBuffer,
    allocate_rollout,
    begin_learning,
    kl_penalty,
    measure_advantages,
    next_batch,
    record_sample,
    store_sample,
)
from rlsim.core.arrays import Floats, Ints
from rlsim.core.errors import InputError
from rlsim.core.model import Knob
from rlsim.core.subject import Capability

_RECENT = 20  # about how many of the latest returns from a state its displayed value is the mean of

PSEUDOCODE = (
    "Repeat:",
    "  Draw a start",
    "  Sample $group episodes from it",
    lambda settings: (
        "  G_{i} ← return − β log(π / π_{ref})" if settings.kl and settings.penalty == "reward" else "  G_{i} ← return"
    ),
    "  Â_{i} ← (G_{i} − mean) / deviation",
    *batch_lines(),
)


class Parameters(ClippedParameters):
    group: Annotated[int, Knob("", (2, 64))] = Field(
        default=8, ge=2, le=1_024, title="Group", description="How many episodes, or responses, share a start."
    )
    penalty: Annotated[Literal["reward", "loss"], Knob()] = Field(
        default="reward",
        title="KL goes in",
        description="In the reward, it has PPO's optimum. In the loss, as in GRPO's paper, it settles elsewhere.",
    )
    batch: Batch = 128
    episode_limit: EpisodeLimit = 1_000

    def idle_knobs(self) -> dict[str, str]:
        return super().idle_knobs() | ({} if self.kl else {"penalty": "kl is above 0"})


def allocate(allocator: Allocator, settings: Any) -> RolloutBuffer:
    if (steps := settings.group * allocator.longest_episode) > MAX_STORED_STEPS:
        raise InputError(
            f"a group of {settings.group:,} episodes of up to {allocator.longest_episode:,} steps is over the limit of "
            f"{MAX_STORED_STEPS:,} stored steps. Lower group, or cut the episodes sooner."
        )
    return allocate_rollout(allocator, steps, settings.group, RESPONSE)


@rule
def observe(table: Table, agent: ModelAgent[RolloutBuffer], step: Step) -> int:
    samples, _, responses, counts = agent.extra.own
    store_sample(table, agent, step)
    if step.terminated or step.truncated:
        responses[counts.responses].end = counts.stored
        counts.responses += 1
        if counts.responses == len(responses):
            return begin_learning(agent.extra.own, agent.settings)
        agent.progress.state = samples[0].state  # the next episode starts where the group's first did
    return 0


@rule
def update(table: Table, agent: ModelAgent[RolloutBuffer], step: Step) -> None:
    if agent.extra.own.counts.updates == 0:
        compare_responses(agent)
    else:
        batch, states = next_batch(agent.extra.own, agent.extra.states, agent.random)
        improve_policy(table, agent, batch, states, agent.settings.kl if agent.settings.penalty.loss else 0.0)


@rule
def compare_responses(agent: ModelAgent[RolloutBuffer]) -> None:
    """Give every step of a response the same advantage: how far its return is above the group's, in deviations."""
    (samples, _, responses, counts), gamma, first = agent.extra.own, agent.settings.gamma, 0
    kl = agent.settings.kl if agent.settings.penalty.reward else 0.0
    for response in responses:
        reward, penalty = 0.0, 0.0
        for time in range(response.end - 1, first - 1, -1):
            sample = samples[time]
            reward = sample.reward + gamma * reward
            penalty = kl_penalty(kl, sample, agent.extra.log_reference) + gamma * penalty
            show_return(agent.values, agent.visits, sample.state, reward - penalty)
        response.reward, response.penalty, response.advantage, first = reward, penalty, reward - penalty, response.end
    measure_advantages(responses, counts)
    first = 0
    for response in responses:
        response.advantage = (response.advantage - counts.centre) / counts.deviation
        for time in range(first, response.end):
            samples[time].advantage = response.advantage
        first = response.end
    record_sample(agent.extra.own, agent.last_update, 0, counts.centre)


@rule
def show_return(values: Floats, visits: Ints, state: int, total: float) -> None:
    """Keep a mean of the latest returns from a state, for the board to show. Nothing is learned from it."""
    visits[state] += 1
    values[state] += (total - values[state]) / min(visits[state], _RECENT)


def explain(record: UpdateRecord) -> Explanation:
    return explain_group(record, 4) if record.agent.extra.own.counts.updates == 1 else explain_batch(record, 7)


def move_note(agent: ModelAgent[RolloutBuffer]) -> str:
    return f"Episodes finished in this group: {agent.extra.own.counts.responses:,} of {agent.settings.group:,}."


GRPO = ClippedLearner(
    name="grpo",
    title="GRPO",
    summary="PPO with no critic: it samples a group of episodes from one start, and favours those that beat the rest.",
    parameters=Parameters,
    needs=Capability.EPISODES | Capability.STATES | Capability.TABLE,
    automatic=defaults.clipped_rates,
    has_critic=False,
    pseudocode=PSEUDOCODE,
    backup="state:S policy state action ... end",
    observe=observe,
    update=update,
    explain=explain,
    move_line=2,
    move_note=move_note,
    allocate_own=allocate,
    whole_episodes=True,
)
