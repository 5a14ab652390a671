"""REINFORCE, with or without a baseline (Williams, 1992; Sutton and Barto, sections 13.3 and 13.4)."""

from typing import NamedTuple

from rlsim.algorithms import default_parameters
from rlsim.algorithms.engine.action_selection import follow_policy
from rlsim.algorithms.engine.agent import AgentState
from rlsim.algorithms.engine.allocator import Allocator
from rlsim.algorithms.engine.episode_returns import (
    EpisodeLimit,
    StoredEpisode,
    allocate_episode,
    episode_listing,
    return_at,
    store_step,
)
from rlsim.algorithms.engine.learner import LearnedTable, Learner
from rlsim.algorithms.engine.parameters import LearningParameters
from rlsim.algorithms.engine.update_record import UpdateRecord
from rlsim.algorithms.policy_gradient.softmax_policy import (
    ActionPreferences,
    Baseline,
    ValueStepSize,
    actor_equation,
    advantage_equation,
    allocate_preferences,
    probability_note,
    update_actor,
    update_critic,
)
from rlsim.core.arrays import Record
from rlsim.core.explanation import Explanation, Term
from rlsim.mdp.table import Table
from rlsim.numerics.jit import rule

PSEUDOCODE = (
    "Set every preference H(s, a) to 0",
    "For each episode:",
    "  Act to the end by π = softmax(H)",
    "  For each step t, from first to last:",
    "    G ← the return from t",
    "    δ ← G − V(S), or G with no baseline",
    "    Move V(S) toward G",
    "    Move H(S, ·) by α γᵗ δ ∇ ln π(A | S)",
)


class Parameters(LearningParameters):
    baseline: Baseline = True
    value_alpha: ValueStepSize = 0.1
    episode_limit: EpisodeLimit = 0


class ReinforceState(NamedTuple):
    episode: StoredEpisode
    preferences: ActionPreferences


def allocate(blank: Allocator, parameters: Parameters) -> ReinforceState:
    return ReinforceState(allocate_episode(blank, blank.mdp.state_count), allocate_preferences(blank))


@rule
def observe(table: Table, agent: AgentState[ReinforceState], step: Record) -> int:
    due = store_step(agent.own.episode, step, step.state, agent.now.steps)
    for time in range(due - 1, -1, -1):
        return_at(agent.own.episode, time, step, agent.settings.gamma)
    return due


@rule
def update(table: Table, agent: AgentState[ReinforceState], step: Record) -> None:
    time = step.time - agent.now.due
    visit = agent.own.episode.visits[time]
    expected = update_critic(agent, visit.state, visit.total)
    baseline = expected if agent.settings.baseline else 0.0
    update_actor(table, agent, agent.own.preferences, visit, visit.total, baseline, agent.settings.gamma**time)


def explain(record: UpdateRecord) -> Explanation:
    episode, own = record.agent.own
    time = int(record.step.time - record.agent.now.due)
    name = record.name(record.last.state, record.last.pair)
    baseline = "V(S)" if record.agent.settings.baseline else "0"
    return record.explanation(
        f"At step {time} of the episode, {name} was followed by the return G.",
        7,
        actor_equation(record, own),
        working=(advantage_equation(own, "$total", {"total": Term("G", record.last.target)}, baseline),),
        listing=episode_listing(record, episode, time, known_from=0),
        sources=(),
        before=None,
        note=probability_note(record, own),
    )


REINFORCE = Learner(
    name="reinforce",
    title="REINFORCE",
    family="Policy gradient",
    summary="Makes each action of an episode more likely by how good the return after it was.",
    parameters=Parameters,
    defaults=default_parameters.reinforce,
    pseudocode=PSEUDOCODE,
    act=follow_policy,
    observe=observe,
    update=update,
    explain=explain,
    move_line=2,
    learns=LearnedTable.POLICY,
    allocate=allocate,
    whole_episodes=True,
)
