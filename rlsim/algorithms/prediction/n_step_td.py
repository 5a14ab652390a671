"""n-step TD prediction (Sutton and Barto, section 7.1)."""

from rlsim.algorithms.engine import AgentState, Learner, Step, Table, rule
from rlsim.algorithms.engine.action_selection import follow_policy
from rlsim.algorithms.engine.agent import record_td_update, step_size
from rlsim.algorithms.engine.learner import LearnedTable
from rlsim.algorithms.engine.parameters import LearningParameters
from rlsim.algorithms.engine.waiting_steps import (
    StepCount,
    WaitingSteps,
    allocate_steps,
    explain_n_steps,
    step_at,
    take_oldest,
    wait_for_n_steps,
)

PSEUDOCODE = (
    "V(s) ← $initial for all s",
    "For each episode:",
    "  S ← a start state",
    "  For t = 0, 1, …, until τ = T − 1:",
    "    Take A ~ π(· | S); observe R and S′",
    "    τ ← t − n + 1; wait if τ < 0",
    "    G ← R_{τ+1} + … + γ^{n−1} R_{τ+n} + γ^{n} V(S′)",
    "    V(S_{τ}) ← V(S_{τ}) + α [G − V(S_{τ})]",
)


class Parameters(LearningParameters):
    n: StepCount = 4


@rule
def update(table: Table, agent: AgentState[WaitingSteps], latest: Step) -> None:
    v, gamma, step = agent.values, agent.settings.gamma, take_oldest(agent.extra)
    g = next_value = 0.0 if latest.terminated else v[latest.next_state]
    for time in range(latest.time, step.time - 1, -1):
        g = step_at(agent.extra, time).reward + gamma * g
    old, alpha = v[step.state], step_size(agent, agent.visits, step.state)
    v[step.state] += alpha * (g - old)
    record_td_update(agent, step, old, v[step.state], alpha, g, next_value)


N_STEP_TD = Learner(
    name="n-step-td",
    title="n-step TD",
    family="Prediction",
    summary="Learns a policy's values from n real rewards and then an estimate: between TD(0) and Monte Carlo.",
    parameters=Parameters,
    pseudocode=PSEUDOCODE,
    backup="state:S (action state)*$n",
    predicts=True,
    takes_policy=True,
    act=follow_policy,
    observe=wait_for_n_steps,
    update=update,
    explain=lambda record: explain_n_steps(record, 7),
    move_line=4,
    learns=LearnedTable.VALUES,
    allocate=allocate_steps,
)
