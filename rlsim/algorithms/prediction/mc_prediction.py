"""First-visit and every-visit Monte Carlo prediction (Sutton and Barto, section 5.1)."""

from rlsim.algorithms.engine.action_selection import follow_policy
from rlsim.algorithms.engine.agent import AgentState, move_value_toward
from rlsim.algorithms.engine.episode_returns import (
    StoredEpisode,
    Visits,
    allocate_episode,
    explain_return,
    return_at,
    store_step,
    visit_counts,
)
from rlsim.algorithms.engine.learner import LearnedTable, Learner
from rlsim.algorithms.engine.parameters import LearningParameters, StepSize
from rlsim.core.arrays import Record
from rlsim.mdp.table import Table
from rlsim.numerics.jit import rule

PSEUDOCODE = (
    "Set every V(s) to its initial value",
    "For each episode:",
    "  Follow the policy to the end",
    "  G ← 0",
    "  For each step, from last to first:",
    "    G ← R + γ G",
    "    If this visit counts, move V(S) toward G",
)


class Parameters(LearningParameters):
    alpha: StepSize = "average"
    visits: Visits = "first"


@rule
def observe(table: Table, agent: AgentState[StoredEpisode], step: Record) -> int:
    return store_step(agent.own, step, step.state, agent.now.steps)


@rule
def update(table: Table, agent: AgentState[StoredEpisode], step: Record) -> None:
    visit = return_at(agent.own, agent.now.due, step, agent.settings.gamma)
    if visit_counts(agent, visit, visit.state):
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
    explain=lambda record: explain_return(record, 6),
    move_line=2,
    learns=LearnedTable.VALUES,
    allocate=lambda blank, parameters: allocate_episode(blank, blank.mdp.state_count),
    whole_episodes=True,
)
