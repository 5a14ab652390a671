"""Monte Carlo control with exploring starts (Sutton and Barto, section 5.3)."""

from rlsim.algorithms import defaults
from rlsim.algorithms.actions import at_random, greedy
from rlsim.algorithms.agent import Agent
from rlsim.algorithms.episodes import (
    Episode,
    EpisodeLimit,
    Visits,
    average_pair_return,
    explain_return,
    no_episode,
    store_pair,
)
from rlsim.algorithms.learner import Learner
from rlsim.algorithms.parameters import Learning, StepSize
from rlsim.mdp.table import Table
from rlsim.numerics.compiling import rule

PSEUDOCODE = (
    "Set every Q(s, a) to its initial value",
    "For each episode:",
    "  Start in any state, with any action",
    "  Act greedily in Q to the end",
    "  For each step, from last to first:",
    "    G ← R + γ G",
    "    If this visit counts, move Q(S, A) toward G",
)


class Parameters(Learning):
    alpha: StepSize = "average"
    visits: Visits = "first"
    episode_limit: EpisodeLimit = 0


@rule
def act(table: Table, agent: Agent[Episode], state: int) -> int:
    return at_random(table, agent, state) if agent.now.time == 0 else greedy(table, agent, state)


MC_EXPLORING_STARTS = Learner(
    name="mc-exploring-starts",
    title="Monte Carlo, exploring starts",
    family="Monte Carlo control",
    summary="Acts greedily, and explores only by starting each episode anywhere, with any action.",
    parameters=Parameters,
    defaults=defaults.mc_exploring_starts,
    pseudocode=PSEUDOCODE,
    act=act,
    observe=store_pair,
    update=average_pair_return,
    explain=lambda facts: explain_return(facts, 6),
    move_line=3,
    remember=lambda blank, parameters: no_episode(blank, blank.mdp.pair_count),
    explores_starts=True,
    whole_episodes=True,
)
