"""On-policy Monte Carlo control for ε-soft policies (Sutton and Barto, section 5.4)."""

from rlsim.algorithms import defaults
from rlsim.algorithms.actions import explore
from rlsim.algorithms.episodes import EpisodeLimit, Visits, average_pair_return, explain_return, no_episode, store_pair
from rlsim.algorithms.learner import Learner
from rlsim.algorithms.parameters import Exploring, StepSize

PSEUDOCODE = (
    "Set every Q(s, a) to its initial value",
    "For each episode:",
    "  Act to the end, exploring, from Q",
    "  G ← 0",
    "  For each step, from last to first:",
    "    G ← R + γ G",
    "    If this visit counts, move Q(S, A) toward G",
)


class Parameters(Exploring):
    alpha: StepSize = "average"
    visits: Visits = "first"
    episode_limit: EpisodeLimit = 0


MC_ON_POLICY = Learner(
    name="mc-on-policy",
    title="Monte Carlo, ε-soft",
    family="Monte Carlo control",
    summary="Averages the returns of the exploring policy that it follows, and improves that policy.",
    parameters=Parameters,
    defaults=defaults.mc_on_policy,
    pseudocode=PSEUDOCODE,
    act=explore,
    observe=store_pair,
    update=average_pair_return,
    explain=lambda facts: explain_return(facts, 6),
    move_line=2,
    remember=lambda blank, parameters: no_episode(blank, blank.mdp.pair_count),
    on_policy=True,
    whole_episodes=True,
)
