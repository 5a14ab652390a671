"""First-visit and every-visit Monte Carlo prediction (Sutton and Barto, section 5.1)."""

from rlsim.algorithms.engine import AgentState, Learner, Step, Table, rule
from rlsim.algorithms.engine.action_selection import follow_policy
from rlsim.algorithms.engine.agent import record_update, step_size
from rlsim.algorithms.engine.episode_returns import StoredEpisode, accept_visit, allocate_episode, store_step, visit_at
from rlsim.algorithms.engine.learner import LearnedTable
from rlsim.algorithms.engine.parameters import LearningParameters, StepSize, Visits
from rlsim.algorithms.engine.return_explanation import explain_return
from rlsim.algorithms.prediction.batch_updating import (
    Updating,
    add_returns,
    allocate_returns,
    batch_pseudocode,
    with_batch_form,
)

PSEUDOCODE = (
    "V(s) ← $initial for all s",
    "For each episode:",
    "  Generate a trajectory with π",
    "  G ← 0",
    "  For each step, last to first:",
    "    G ← R + γ G",
    lambda settings: f"    {'On a first visit: ' if settings.visits == 'first' else ''}V(S) ← V(S) + α [G − V(S)]",
)


class Parameters(LearningParameters):
    alpha: StepSize = "average"
    visits: Visits = "first"
    updating: Updating = "online"


@rule
def observe(table: Table, agent: AgentState[StoredEpisode], step: Step) -> int:
    return store_step(agent.extra, step, step.state, agent.progress.steps)


@rule
def update(table: Table, agent: AgentState[StoredEpisode], step: Step) -> None:
    v, visit = agent.values, visit_at(agent.extra, agent.progress.updates_due, step)
    visit.g = visit.reward + agent.settings.gamma * visit.next_g
    if accept_visit(agent, visit, visit.state):
        old, alpha = v[visit.state], step_size(agent, agent.visits, visit.state)
        v[visit.state] += alpha * (visit.g - old)
        record_update(agent, visit, old, v[visit.state], alpha, visit.g)


_ONLINE = Learner(
    name="mc-prediction",
    title="Monte Carlo prediction",
    family="Prediction",
    summary="Learns a policy's values as the mean of the returns that followed each state.",
    parameters=Parameters,
    pseudocode=PSEUDOCODE,
    backup="state:S action state action ... end",
    predicts=True,
    takes_policy=True,
    act=follow_policy,
    observe=observe,
    update=update,
    explain=lambda record: explain_return(record, 6),
    move_line=2,
    learns=LearnedTable.VALUES,
    allocate=lambda allocator, parameters: allocate_episode(allocator, allocator.mdp.state_count),
    whole_episodes=True,
)
MC_PREDICTION = with_batch_form(
    _ONLINE,
    pseudocode=batch_pseudocode("$visits-visit returns G", "G − V(s)"),
    observe=add_returns,
    allocate=allocate_returns,
)
