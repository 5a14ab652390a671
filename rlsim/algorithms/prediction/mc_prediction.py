"""First-visit and every-visit Monte Carlo prediction (Sutton and Barto, section 5.1)."""

from rlsim.algorithms.actions import follow_policy
from rlsim.algorithms.agent import Agent, move_value_toward
from rlsim.algorithms.episodes import Episode, Visits, counts, explain_return, no_episode, step_back, store
from rlsim.algorithms.learner import Learner, Learns
from rlsim.algorithms.parameters import Learning, StepSize
from rlsim.core.arrays import Record
from rlsim.mdp.table import Table
from rlsim.numerics.compiling import rule

PSEUDOCODE = (
    "Set every V(s) to its initial value",
    "For each episode:",
    "  Follow the policy to the end",
    "  G ← 0",
    "  For each step, from last to first:",
    "    G ← R + γ G",
    "    If this visit counts, move V(S) toward G",
)


class Parameters(Learning):
    alpha: StepSize = "average"
    visits: Visits = "first"


@rule
def observe(table: Table, agent: Agent[Episode], step: Record) -> int:
    return store(agent.own, step, step.state, agent.now.steps)


@rule
def update(table: Table, agent: Agent[Episode], step: Record) -> None:
    visit = step_back(agent.own, agent.now.due, step, agent.settings.gamma)
    if counts(agent, visit, visit.state):
        move_value_toward(agent, visit.state, visit.total)


MC_PREDICTION = Learner(
    name="mc-prediction",
    title="Monte Carlo prediction",
    family="Prediction",
    summary="Learns a policy's values as the mean of the returns that followed each state.",
    parameters=Parameters,
    pseudocode=PSEUDOCODE,
    predicts=True,
    takes_policy=True,
    act=follow_policy,
    observe=observe,
    update=update,
    explain=lambda facts: explain_return(facts, 6),
    move_line=2,
    learns=Learns.VALUES,
    remember=lambda blank, parameters: no_episode(blank, blank.mdp.state_count),
    whole_episodes=True,
)
