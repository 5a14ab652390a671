"""REINFORCE, with or without a baseline (Williams, 1992; Sutton and Barto, sections 13.3 and 13.4)."""

from typing import NamedTuple

from rlsim.algorithms import defaults
from rlsim.algorithms.actions import follow_policy
from rlsim.algorithms.agent import Agent
from rlsim.algorithms.episodes import Episode, EpisodeLimit, episode_listing, no_episode, step_back, store
from rlsim.algorithms.facts import Facts
from rlsim.algorithms.learner import Learner, Learns
from rlsim.algorithms.memory import Blank
from rlsim.algorithms.parameters import Learning
from rlsim.algorithms.preferences import (
    Baseline,
    Preferences,
    ValueStepSize,
    advantage,
    chance_note,
    climb,
    climbed,
    criticise,
    no_preferences,
)
from rlsim.core.arrays import Record
from rlsim.core.explanation import Explanation, Term
from rlsim.mdp.table import Table
from rlsim.numerics.compiling import rule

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


class Parameters(Learning):
    baseline: Baseline = True
    value_alpha: ValueStepSize = 0.1
    episode_limit: EpisodeLimit = 0


class Own(NamedTuple):
    episode: Episode
    preferences: Preferences


def remember(blank: Blank, parameters: Parameters) -> Own:
    return Own(no_episode(blank, blank.mdp.state_count), no_preferences(blank))


@rule
def observe(table: Table, agent: Agent[Own], step: Record) -> int:
    due = store(agent.own.episode, step, step.state, agent.now.steps)
    for time in range(due - 1, -1, -1):
        step_back(agent.own.episode, time, step, agent.settings.gamma)
    return due


@rule
def update(table: Table, agent: Agent[Own], step: Record) -> None:
    time = step.time - agent.now.due
    visit = agent.own.episode.visits[time]
    expected = criticise(agent, visit.state, visit.total)
    baseline = expected if agent.settings.baseline else 0.0
    climb(table, agent, agent.own.preferences, visit, visit.total, baseline, agent.settings.gamma**time)


def explain(facts: Facts) -> Explanation:
    episode, own = facts.agent.own
    time = int(facts.step.time - facts.agent.now.due)
    baseline = "V(S)" if facts.agent.settings.baseline else "0"
    return facts.explanation(
        f"At step {time} of the episode, {facts.name(facts.last.state, facts.last.pair)} was followed by the return G.",
        7,
        climbed(facts, own),
        working=(advantage(own, "$total", {"total": Term("G", facts.last.target)}, baseline),),
        listing=episode_listing(facts, episode, time, known_from=0),
        sources=(),
        before=None,
        note=chance_note(facts, own),
    )


REINFORCE = Learner(
    name="reinforce",
    title="REINFORCE",
    family="Policy gradient",
    summary="Makes each action of an episode more likely by how good the return after it was.",
    parameters=Parameters,
    defaults=defaults.reinforce,
    pseudocode=PSEUDOCODE,
    act=follow_policy,
    observe=observe,
    update=update,
    explain=explain,
    move_line=2,
    learns=Learns.POLICY,
    remember=remember,
    whole_episodes=True,
)
