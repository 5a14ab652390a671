"""Off-policy Monte Carlo control by weighted importance sampling (Sutton and Barto, section 5.7)."""

from typing import NamedTuple

from rlsim.algorithms import default_parameters
from rlsim.algorithms.engine.action_selection import (
    epsilon_soft,
    exploring_action,
    pairs_of,
    set_exploring_probabilities,
)
from rlsim.algorithms.engine.agent import AgentState, step_size, toward
from rlsim.algorithms.engine.allocator import Allocator, record_dtype
from rlsim.algorithms.engine.episode_returns import (
    EpisodeLimit,
    StoredEpisode,
    allocate_episode,
    backward_step_phrase,
    episode_listing,
    return_at,
    return_equation,
    store_step,
)
from rlsim.algorithms.engine.learner import Learner
from rlsim.algorithms.engine.parameters import ExplorationParameters, StepSize
from rlsim.algorithms.engine.update_record import UpdateRecord
from rlsim.core.arrays import Floats, Record
from rlsim.core.explanation import Explanation, Term, TermRole, format_number
from rlsim.mdp.table import Table
from rlsim.numerics.jit import rule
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


class Parameters(ExplorationParameters):
    alpha: StepSize = "average"
    episode_limit: EpisodeLimit = 0


class ImportanceSamplingState(NamedTuple):
    episode: StoredEpisode
    behaviour: Floats  # by time: b(A | S)
    weights: Floats  # per pair: C
    walk: Record  # the `time` reached going back, its `weight` W, and the `next_weight`


def allocate(blank: Allocator, parameters: Parameters) -> ImportanceSamplingState:
    walk = blank.buffer(dtype=record_dtype(time=int, weight=float, next_weight=float))
    return ImportanceSamplingState(
        allocate_episode(blank, blank.mdp.pair_count), blank.buffer(blank.longest_episode), blank.per_pair(), walk
    )


@rule
def observe(table: Table, agent: AgentState[ImportanceSamplingState], step: Record) -> int:
    own = agent.own
    set_exploring_probabilities(table, agent, step.state)
    own.behaviour[step.time] = agent.probabilities[step.pair - pairs_of(table, step.state)[0]]
    own.walk.next_weight = 1.0
    return store_step(own.episode, step, step.pair, agent.now.steps)


@rule
def update(table: Table, agent: AgentState[ImportanceSamplingState], step: Record) -> None:
    episode, behaviour, weights, walk = agent.own
    walk.time, walk.weight = agent.now.due, walk.next_weight
    visit = return_at(episode, walk.time, step, agent.settings.gamma)
    pair = visit.pair

    # Averaging keeps every earlier weight; a constant step size lets them fade.
    alpha = step_size(agent, agent.pair_visits, pair)
    averaging = agent.settings.alpha.form == VISITS and agent.settings.alpha.pace == 1
    weights[pair] = (1.0 if averaging else 1 - alpha) * weights[pair] + walk.weight
    agent.q[pair] = toward(agent, visit.state, pair, agent.q[pair], visit.total, walk.weight / weights[pair])

    first, end = pairs_of(table, visit.state)
    epsilon_soft(agent.q[first:end], 0.0, agent.probabilities)
    possible = behaviour[walk.time] > 0  # a person may have picked an action that b never would
    walk.next_weight = walk.weight * agent.probabilities[pair - first] / behaviour[walk.time] if possible else 0.0
    if walk.next_weight == 0:
        agent.now.due = 0


def explain(record: UpdateRecord) -> Explanation:
    episode, _, weights, walk = record.agent.own
    time, visit = int(walk.time), episode.visits[walk.time]
    weighed = f"weight W = {format_number(walk.weight)} of C = {format_number(weights[visit.pair])}"
    name = record.name(visit.state, visit.pair)
    leaves = walk.next_weight == 0 and time > 0
    return record.explanation(
        f"{backward_step_phrase(record, time)} {name} was followed by the return G, with {weighed}.",
        6,
        record.moved("Q(S, A)", "$total", {"total": Term("G", visit.total, TermRole.SOURCE)}, alpha=r"\frac{W}{C}"),
        working=(return_equation(record, visit),),
        listing=episode_listing(record, episode, time, known_from=time),
        sources=(),
        note="The greedy policy would not have done this, so the earlier steps teach nothing." if leaves else "",
    )


MC_OFF_POLICY = Learner(
    name="mc-off-policy",
    title="Monte Carlo, off-policy",
    family="Monte Carlo control",
    summary="Learns the greedy policy's values from an exploring one, by weighing each return.",
    parameters=Parameters,
    defaults=default_parameters.mc_off_policy,
    pseudocode=PSEUDOCODE,
    act=exploring_action,
    observe=observe,
    update=update,
    explain=explain,
    move_line=2,
    allocate=allocate,
    whole_episodes=True,
)
