"""On-policy Monte Carlo control for ε-soft policies (Sutton and Barto, section 5.4)."""

from rlsim.algorithms import default_parameters
from rlsim.algorithms.engine import AgentState, Learner, Step, Table, rule
from rlsim.algorithms.engine.action_selection import exploring_action
from rlsim.algorithms.engine.agent import record_update, step_size
from rlsim.algorithms.engine.episode_returns import StoredEpisode, accept_visit, allocate_episode, store_pair, visit_at
from rlsim.algorithms.engine.parameters import EpisodeLimit, ExplorationParameters, StepSize, Visits
from rlsim.algorithms.engine.return_explanation import explain_return

PSEUDOCODE = (
    "Q(s, a) ← $initial for all s, a",
    "For each episode:",
    "  Generate a trajectory, $exploration in Q",
    "  G ← 0",
    "  For each step, last to first:",
    "    G ← R + γ G",
    lambda settings: (
        f"    {'On a first visit: ' if settings.visits == 'first' else ''}Q(S, A) ← Q(S, A) + α [G − Q(S, A)]"
    ),
)


class Parameters(ExplorationParameters):
    alpha: StepSize = "average"
    visits: Visits = "first"
    episode_limit: EpisodeLimit = 0


@rule
def update(table: Table, agent: AgentState[StoredEpisode], step: Step) -> None:
    q, visit = agent.q, visit_at(agent.extra, agent.progress.updates_due, step)
    visit.g = visit.reward + agent.settings.gamma * visit.next_g
    if accept_visit(agent, visit, visit.pair):
        old, alpha = q[visit.pair], step_size(agent, agent.pair_visits, visit.pair)
        q[visit.pair] += alpha * (visit.g - old)
        record_update(agent, visit, old, q[visit.pair], alpha, visit.g)


MC_ON_POLICY = Learner(
    name="mc-on-policy",
    title="Monte Carlo, ε-soft",
    family="Monte Carlo control",
    summary="Averages the returns of the exploring policy that it follows, and improves that policy.",
    parameters=Parameters,
    defaults=default_parameters.mc_on_policy,
    pseudocode=PSEUDOCODE,
    backup="action:S,A state action ... end",
    act=exploring_action,
    observe=store_pair,
    update=update,
    explain=lambda record: explain_return(record, 6),
    move_line=2,
    allocate=lambda allocator, parameters: allocate_episode(allocator, allocator.mdp.pair_count),
    on_policy=True,
    whole_episodes=True,
)
