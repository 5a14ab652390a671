"""Off-policy Monte Carlo control by weighted importance sampling (Sutton and Barto, section 5.7)."""

from typing import NamedTuple

from rlsim.algorithms import defaults
from rlsim.algorithms.actions import explore, pairs_of, set_exploring_chances, soft_greedy
from rlsim.algorithms.agent import Agent, step_size, toward
from rlsim.algorithms.episodes import (
    Episode,
    EpisodeLimit,
    episode_listing,
    no_episode,
    opening,
    return_equation,
    step_back,
    store,
)
from rlsim.algorithms.facts import Facts
from rlsim.algorithms.learner import Learner
from rlsim.algorithms.memory import Blank, record
from rlsim.algorithms.parameters import Exploring, StepSize
from rlsim.core.arrays import Floats, Record
from rlsim.core.explanation import Explanation, Role, Term, number
from rlsim.mdp.table import Table
from rlsim.numerics.compiling import rule
from rlsim.numerics.schedules import VISITS

PSEUDOCODE = (
    "Set every Q(s, a) to its initial value; C ← 0",
    "For each episode:",
    "  Act to the end by the exploring policy b",
    "  G ← 0 and W ← 1",
    "  For each step, from last to first:",
    "    G ← R + γ G, and add W to C(S, A)",
    "    Move Q(S, A) toward G, by W / C",
    "    If A is not greedy, leave this episode",
    "    W ← W π(A | S) / b(A | S)",
)


class Parameters(Exploring):
    alpha: StepSize = "average"
    episode_limit: EpisodeLimit = 0


class Weighted(NamedTuple):
    episode: Episode
    behaviour: Floats  # by time: b(A | S)
    weights: Floats  # per pair: C
    walk: Record  # the `time` reached going back, its `weight` W, and the `next_weight`


def remember(blank: Blank, parameters: Parameters) -> Weighted:
    walk = blank.buffer(dtype=record(time=int, weight=float, next_weight=float))
    return Weighted(
        no_episode(blank, blank.mdp.pair_count), blank.buffer(blank.longest_episode), blank.per_pair(), walk
    )


@rule
def observe(table: Table, agent: Agent[Weighted], step: Record) -> int:
    own = agent.own
    set_exploring_chances(table, agent, step.state)
    own.behaviour[step.time] = agent.chances[step.pair - pairs_of(table, step.state)[0]]
    own.walk.next_weight = 1.0
    return store(own.episode, step, step.pair, agent.now.steps)


@rule
def update(table: Table, agent: Agent[Weighted], step: Record) -> None:
    episode, behaviour, weights, walk = agent.own
    walk.time, walk.weight = agent.now.due, walk.next_weight
    visit = step_back(episode, walk.time, step, agent.settings.gamma)
    pair = visit.pair

    # Averaging keeps every earlier weight; a constant step size lets them fade.
    alpha = step_size(agent, agent.pair_visits, pair)
    averaging = agent.settings.alpha.form == VISITS and agent.settings.alpha.pace == 1
    weights[pair] = (1.0 if averaging else 1 - alpha) * weights[pair] + walk.weight
    agent.q[pair] = toward(agent, visit.state, pair, agent.q[pair], visit.total, walk.weight / weights[pair])

    first, end = pairs_of(table, visit.state)
    soft_greedy(agent.q[first:end], 0.0, agent.chances)
    possible = behaviour[walk.time] > 0  # a person may have picked an action that b never would
    walk.next_weight = walk.weight * agent.chances[pair - first] / behaviour[walk.time] if possible else 0.0
    if walk.next_weight == 0:
        agent.now.due = 0


def explain(facts: Facts) -> Explanation:
    episode, _, weights, walk = facts.agent.own
    time, visit = int(walk.time), episode.visits[walk.time]
    weighed = f"weight W = {number(walk.weight)} of C = {number(weights[visit.pair])}"
    leaves = walk.next_weight == 0 and time > 0
    return facts.explanation(
        f"{opening(facts, time)} {facts.name(visit.state, visit.pair)} was followed by the return G, with {weighed}.",
        6,
        facts.moved("Q(S, A)", "$total", {"total": Term("G", visit.total, Role.SOURCE)}, alpha=r"\frac{W}{C}"),
        working=(return_equation(facts, visit),),
        listing=episode_listing(facts, episode, time, known_from=time),
        sources=(),
        note="The greedy policy would not have done this, so the earlier steps teach nothing." if leaves else "",
    )


MC_OFF_POLICY = Learner(
    name="mc-off-policy",
    title="Monte Carlo, off-policy",
    family="Monte Carlo control",
    summary="Learns the greedy policy's values from an exploring one, by weighing each return.",
    parameters=Parameters,
    defaults=defaults.mc_off_policy,
    pseudocode=PSEUDOCODE,
    act=explore,
    observe=observe,
    update=update,
    explain=explain,
    move_line=2,
    remember=remember,
    whole_episodes=True,
)
