"""REINFORCE, with or without a baseline (Williams, 1992; Sutton and Barto, sections 13.3 and 13.4)."""

from typing import NamedTuple

from rlsim.algorithms import default_parameters
from rlsim.algorithms.engine import AgentState, Explanation, Learner, Step, Table, UpdateRecord, rule
from rlsim.algorithms.engine.action_selection import follow_policy
from rlsim.algorithms.engine.allocator import Allocator
from rlsim.algorithms.engine.episode_returns import StoredEpisode, allocate_episode, store_step, visit_at
from rlsim.algorithms.engine.learner import LearnedTable
from rlsim.algorithms.engine.parameters import Baseline, EpisodeLimit, LearningParameters, ValueStepSize
from rlsim.algorithms.engine.return_explanation import episode_listing
from rlsim.algorithms.policy_gradient.softmax_policy import (
    ActionPreferences,
    advantage_equation,
    allocate_preferences,
    explain_actor,
    update_actor,
    value_step_size,
)
from rlsim.core.explanation import Term

PSEUDOCODE = (
    "H(s, a) ← 0; π is softmax(H)",
    "For each episode:",
    "  Generate a trajectory with π",
    "  For each step t, first to last:",
    "    G ← the return from t",
    lambda settings: "    δ ← G − V(S), the baseline" if settings.baseline else "    δ ← G",
    lambda settings: "    V(S) ← V(S) + β δ" if settings.baseline else "",
    "    H ← H + α γ^{t} δ ∇ ln π(A | S)",
)


class Parameters(LearningParameters):
    baseline: Baseline = True
    value_alpha: ValueStepSize = 0.1
    episode_limit: EpisodeLimit = 0


class ReinforceState(NamedTuple):
    episode: StoredEpisode
    preferences: ActionPreferences


def allocate(allocator: Allocator, parameters: Parameters) -> ReinforceState:
    return ReinforceState(allocate_episode(allocator, allocator.mdp.state_count), allocate_preferences(allocator))


@rule
def observe(table: Table, agent: AgentState[ReinforceState], step: Step) -> int:
    updates_due = store_step(agent.extra.episode, step, step.state, agent.progress.steps)
    for time in range(updates_due - 1, -1, -1):
        visit = visit_at(agent.extra.episode, time, step)
        visit.g = visit.reward + agent.settings.gamma * visit.next_g
    return updates_due


@rule
def update(table: Table, agent: AgentState[ReinforceState], step: Step) -> None:
    (episode, actor), v, time = agent.extra, agent.values, step.time - agent.progress.updates_due
    visit = episode.visits[time]
    actor.operands.baseline = baseline = v[visit.state] if agent.settings.baseline else 0.0
    v[visit.state] += value_step_size(agent, visit.state) * (visit.g - v[visit.state])
    update_actor(table, agent, actor, visit, agent.settings.gamma**time, visit.g - baseline)


def explain(record: UpdateRecord) -> Explanation:
    episode, actor = record.agent.extra
    time = int(record.step.time - record.agent.progress.updates_due)
    name = record.name(record.update.state, record.update.pair)
    baseline = Term("V(S)" if record.agent.settings.baseline else "0", actor.operands.baseline)
    delta = advantage_equation(record, "$total", {"total": Term("G", episode.visits[time].g)}, baseline)
    sentence = f"At step {time} of the episode, {name} was followed by the return G."
    listing = episode_listing(record, episode, time, known_from=0)
    return explain_actor(record, actor, sentence, 7, working=(delta,), listing=listing)


REINFORCE = Learner(
    name="reinforce",
    title="REINFORCE",
    family="Policy gradient",
    summary="Makes each action of an episode more likely by how good the return after it was.",
    parameters=Parameters,
    defaults=default_parameters.reinforce,
    pseudocode=PSEUDOCODE,
    backup="state:S policy state action ... end",
    act=follow_policy,
    observe=observe,
    update=update,
    explain=explain,
    move_line=2,
    learns=LearnedTable.POLICY,
    allocate=allocate,
    whole_episodes=True,
)
