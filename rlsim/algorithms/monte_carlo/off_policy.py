"""Off-policy Monte Carlo control by weighted importance sampling (Sutton and Barto, section 5.7)."""

from typing import NamedTuple

from rlsim.algorithms import default_parameters
from rlsim.algorithms.engine import AgentState, Explanation, Learner, Step, Table, UpdateRecord, rule
from rlsim.algorithms.engine.action_selection import (
    epsilon_soft,
    exploring_action,
    pairs_of,
    set_exploring_probabilities,
)
from rlsim.algorithms.engine.agent import record_update, step_size
from rlsim.algorithms.engine.allocator import Allocator
from rlsim.algorithms.engine.episode_returns import StoredEpisode, allocate_episode, store_step, visit_at
from rlsim.algorithms.engine.parameters import EpisodeLimit, ExplorationParameters, StepSize
from rlsim.algorithms.engine.return_explanation import backward_step_phrase, episode_listing, return_equation
from rlsim.algorithms.monte_carlo.weighted_mean import add_weight, weight_pseudocode
from rlsim.core.arrays import Floats, Record
from rlsim.core.explanation import Term, TermRole, format_number

PSEUDOCODE = (
    "Q(s, a) ← $initial; C(s, a) ← 0",
    "For each episode:",
    "  Generate a trajectory with the behaviour policy b, $exploration",
    "  G ← 0; W ← 1",
    "  For each step, last to first:",
    lambda settings: f"    G ← R + γ G; {weight_pseudocode('C(S, A)', settings)}",
    "    Q(S, A) ← Q(S, A) + W/C(S, A) [G − Q(S, A)]",
    "    If A is not greedy, end this episode",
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


def allocate(allocator: Allocator, parameters: Parameters) -> ImportanceSamplingState:
    walk = allocator.record(time=int, weight=float, next_weight=float)
    return ImportanceSamplingState(
        allocate_episode(allocator, allocator.mdp.pair_count),
        allocator.buffer(allocator.longest_episode),
        allocator.per_pair("cumulative-weights"),
        walk,
    )


@rule
def observe(table: Table, agent: AgentState[ImportanceSamplingState], step: Step) -> int:
    extra = agent.extra
    set_exploring_probabilities(table, agent, step.state, has_chosen=True)
    extra.behaviour[step.time] = agent.probabilities[step.pair - pairs_of(table, step.state)[0]]
    extra.walk.next_weight = 1.0
    return store_step(extra.episode, step, step.pair, agent.progress.steps)


@rule
def update(table: Table, agent: AgentState[ImportanceSamplingState], step: Step) -> None:
    episode, behaviour, weights, walk = agent.extra
    walk.time, walk.weight = agent.progress.updates_due, walk.next_weight
    visit = visit_at(episode, walk.time, step)
    visit.g = visit.reward + agent.settings.gamma * visit.next_g
    q, pair = agent.q, visit.pair

    old, alpha = q[pair], step_size(agent, agent.pair_visits, pair)
    share = add_weight(agent, weights, pair, walk.weight, alpha)
    q[pair] += share * (visit.g - old)
    record_update(agent, visit, old, q[pair], share, visit.g)

    first, end = pairs_of(table, visit.state)
    epsilon_soft(q[first:end], 0.0, agent.probabilities)
    possible = behaviour[walk.time] > 0  # a person may have picked an action that b never would
    walk.next_weight = walk.weight * agent.probabilities[pair - first] / behaviour[walk.time] if possible else 0.0
    if walk.next_weight == 0:
        agent.progress.updates_due = 0


def explain(record: UpdateRecord) -> Explanation:
    episode, _, weights, walk = record.agent.extra
    time, visit = int(walk.time), episode.visits[walk.time]
    weighed = f"weight W = {format_number(walk.weight)} of C = {format_number(weights[visit.pair])}"
    name = record.name(visit.state, visit.pair)
    leaves = walk.next_weight == 0 and time > 0
    return record.explanation(
        f"{backward_step_phrase(record, time)} {name} was followed by the return G, with {weighed}.",
        6,
        record.moved("Q(S, A)", "$total", {"total": Term("G", visit.g, TermRole.SOURCE)}, alpha=r"\frac{W}{C}"),
        working=(return_equation(record, visit),),
        listing=episode_listing(record, episode, time, known_from=time),
        note="The greedy policy would not have done this, so the earlier steps teach nothing." if leaves else "",
    )


MC_OFF_POLICY = Learner(
    name="mc-off-policy",
    title="Monte Carlo, off-policy",
    family="Monte Carlo control",
    summary="Learns the greedy policy's values from an exploring one, by weighted importance sampling.",
    parameters=Parameters,
    defaults=default_parameters.mc_off_policy,
    pseudocode=PSEUDOCODE,
    backup="action:S,A state action ... end",
    act=exploring_action,
    observe=observe,
    update=update,
    explain=explain,
    move_line=2,
    allocate=allocate,
    whole_episodes=True,
)
