"""Monte Carlo control with exploring starts (Sutton and Barto, section 5.3)."""

from rlsim.algorithms import default_parameters
from rlsim.algorithms.engine import AgentState, Learner, Step, Table, rule
from rlsim.algorithms.engine.action_selection import greedy_action, random_action
from rlsim.algorithms.engine.agent import record_update, step_size
from rlsim.algorithms.engine.episode_returns import StoredEpisode, accept_visit, allocate_episode, store_pair, visit_at
from rlsim.algorithms.engine.parameters import EpisodeLimit, LearningParameters, StepSize, Visits
from rlsim.algorithms.engine.return_explanation import explain_return
from rlsim.core.subject import Capability

PSEUDOCODE = (
    "Q(s, a) ← $initial for all s, a",
    "For each episode:",
    "  Choose S_{0} and A_{0} at random",
    "  Generate a trajectory, greedy in Q",
    "  G ← 0; for each step, last to first:",
    "    G ← R + γ G",
    lambda settings: (
        f"    {'On a first visit: ' if settings.visits == 'first' else ''}Q(S, A) ← Q(S, A) + α [G − Q(S, A)]"
    ),
)


class Parameters(LearningParameters):
    alpha: StepSize = "average"
    visits: Visits = "first"
    episode_limit: EpisodeLimit = 0


@rule
def act(table: Table, agent: AgentState[StoredEpisode], state: int) -> int:
    return random_action(table, agent, state) if agent.progress.time == 0 else greedy_action(table, agent, state)


@rule
def update(table: Table, agent: AgentState[StoredEpisode], step: Step) -> None:
    q, visit = agent.q, visit_at(agent.extra, agent.progress.updates_due, step)
    visit.g = visit.reward + agent.settings.gamma * visit.next_g
    if accept_visit(agent, visit, visit.pair):
        old, alpha = q[visit.pair], step_size(agent, agent.pair_visits, visit.pair)
        q[visit.pair] += alpha * (visit.g - old)
        record_update(agent, visit, old, q[visit.pair], alpha, visit.g)


MC_EXPLORING_STARTS = Learner(
    name="mc-exploring-starts",
    title="Monte Carlo, exploring starts",
    family="Monte Carlo control",
    summary="Acts greedily, and explores only by starting each episode anywhere, with any action.",
    parameters=Parameters,
    defaults=default_parameters.mc_exploring_starts,
    pseudocode=PSEUDOCODE,
    backup="action:S,A state action ... end",
    act=act,
    observe=store_pair,
    update=update,
    explain=lambda record: explain_return(record, 6),
    move_line=3,
    allocate=lambda allocator, parameters: allocate_episode(allocator, allocator.mdp.pair_count),
    needs=Learner.needs | Capability.TABLE,  # it must be able to begin in any state
    explores_starts=True,
    whole_episodes=True,
)
