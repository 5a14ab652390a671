"""On-policy Monte Carlo control for ε-soft policies (Sutton and Barto, section 5.4)."""

from rlsim.algorithms import default_parameters
from rlsim.algorithms.engine.action_selection import exploring_action
from rlsim.algorithms.engine.episode_returns import (
    EpisodeLimit,
    Visits,
    allocate_episode,
    average_pair_return,
    explain_return,
    store_pair,
)
from rlsim.algorithms.engine.learner import Learner
from rlsim.algorithms.engine.parameters import ExplorationParameters, StepSize

PSEUDOCODE = (
    "Set every Q(s, a) to its initial value",
    "For each episode:",
    "  Act to the end, exploring, from Q",
    "  G ← 0",
    "  For each step, from last to first:",
    "    G ← R + γ G",
    "    If this visit counts, move Q(S, A) toward G",
)


class Parameters(ExplorationParameters):
    alpha: StepSize = "average"
    visits: Visits = "first"
    episode_limit: EpisodeLimit = 0


MC_ON_POLICY = Learner(
    name="mc-on-policy",
    title="Monte Carlo, ε-soft",
    family="Monte Carlo control",
    summary="Averages the returns of the exploring policy that it follows, and improves that policy.",
    parameters=Parameters,
    defaults=default_parameters.mc_on_policy,
    pseudocode=PSEUDOCODE,
    act=exploring_action,
    observe=store_pair,
    update=average_pair_return,
    explain=lambda record: explain_return(record, 6),
    move_line=2,
    allocate=lambda blank, parameters: allocate_episode(blank, blank.mdp.pair_count),
    on_policy=True,
    whole_episodes=True,
)
