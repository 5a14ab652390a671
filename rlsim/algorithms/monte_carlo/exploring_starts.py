"""Monte Carlo control with exploring starts (Sutton and Barto, section 5.3)."""

from rlsim.algorithms import default_parameters
from rlsim.algorithms.engine.action_selection import greedy_action, random_action
from rlsim.algorithms.engine.agent import AgentState
from rlsim.algorithms.engine.episode_returns import (
    EpisodeLimit,
    StoredEpisode,
    Visits,
    allocate_episode,
    average_pair_return,
    explain_return,
    store_pair,
)
from rlsim.algorithms.engine.learner import Learner
from rlsim.algorithms.engine.parameters import LearningParameters, StepSize
from rlsim.mdp.table import Table
from rlsim.numerics.jit import rule

PSEUDOCODE = (
    "Set every Q(s, a) to its initial value",
    "For each episode:",
    "  Start in any state, with any action",
    "  Act greedily in Q to the end",
    "  For each step, from last to first:",
    "    G ← R + γ G",
    "    If this visit counts, move Q(S, A) toward G",
)


class Parameters(LearningParameters):
    alpha: StepSize = "average"
    visits: Visits = "first"
    episode_limit: EpisodeLimit = 0


@rule
def act(table: Table, agent: AgentState[StoredEpisode], state: int) -> int:
    return random_action(table, agent, state) if agent.now.time == 0 else greedy_action(table, agent, state)


MC_EXPLORING_STARTS = Learner(
    name="mc-exploring-starts",
    title="Monte Carlo, exploring starts",
    family="Monte Carlo control",
    summary="Acts greedily, and explores only by starting each episode anywhere, with any action.",
    parameters=Parameters,
    defaults=default_parameters.mc_exploring_starts,
    pseudocode=PSEUDOCODE,
    act=act,
    observe=store_pair,
    update=average_pair_return,
    explain=lambda record: explain_return(record, 6),
    move_line=3,
    allocate=lambda blank, parameters: allocate_episode(blank, blank.mdp.pair_count),
    explores_starts=True,
    whole_episodes=True,
)
