"""n-step Sarsa (Sutton and Barto, section 7.2)."""

from rlsim.algorithms import default_parameters
from rlsim.algorithms.engine import AgentState, Learner, Step, Table, rule
from rlsim.algorithms.engine.action_selection import exploring_action
from rlsim.algorithms.engine.agent import record_td_update, step_size
from rlsim.algorithms.engine.parameters import ExplorationParameters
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
    "Q(s, a) ← $initial for all s, a",
    "For each episode:",
    "  S ← a start state; A $exploration",
    "  For t = 0, 1, …, until τ = T − 1:",
    "    Take A; observe R, S′; A′ $exploration",
    "    τ ← t − n + 1; wait if τ < 0",
    "    G ← R_{τ+1} + … + γ^{n−1} R_{τ+n} + γ^{n} Q(S′, A′)",
    "    Q(S_{τ}, A_{τ}) ← Q(S_{τ}, A_{τ}) + α [G − Q(S_{τ}, A_{τ})]",
)


class Parameters(ExplorationParameters):
    n: StepCount = 4


@rule
def update(table: Table, agent: AgentState[WaitingSteps], latest: Step) -> None:
    q, gamma, step = agent.q, agent.settings.gamma, take_oldest(agent.extra)
    g = next_value = 0.0 if latest.terminated else q[latest.next_pair]
    for time in range(latest.time, step.time - 1, -1):
        g = step_at(agent.extra, time).reward + gamma * g
    old, alpha = q[step.pair], step_size(agent, agent.pair_visits, step.pair)
    q[step.pair] += alpha * (g - old)
    record_td_update(agent, step, old, q[step.pair], alpha, g, next_value)


N_STEP_SARSA = Learner(
    name="n-step-sarsa",
    title="n-step Sarsa",
    family="TD control",
    summary="Waits for n real rewards before it bootstraps from an estimate: between Sarsa and Monte Carlo.",
    parameters=Parameters,
    defaults=default_parameters.n_step_sarsa,
    pseudocode=PSEUDOCODE,
    backup="action:S,A (state action)*$n",
    act=exploring_action,
    observe=wait_for_n_steps,
    update=update,
    explain=lambda record: explain_n_steps(record, 7),
    move_line=4,
    allocate=allocate_steps,
    needs_next_action=True,
    on_policy=True,
)
