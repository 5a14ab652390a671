"""The n-step return of a linear method, which keeps its waiting steps beside its weights."""

from rlsim.algorithms.engine import Step, Table, rule
from rlsim.algorithms.engine.agent import importance_ratio
from rlsim.algorithms.engine.waiting_steps import WaitingSteps, add_step, step_at
from rlsim.algorithms.linear.state import LinearAgent


@rule
def wait_for_n_steps(table: Table, agent: LinearAgent[WaitingSteps], step: Step) -> int:
    return add_step(agent.extra.own, step, agent.settings.n)


@rule
def n_step_return(agent: LinearAgent[WaitingSteps], first: Step, last: Step, next_value: float) -> tuple[float, float]:
    """G = R + γ R′ + … + γⁿ `next_value` over these steps, and the product of their importance ratios."""
    g, rho = next_value, 1.0
    for time in range(last.time, first.time - 1, -1):
        step = step_at(agent.extra.own, time)
        g, rho = step.reward + agent.settings.gamma * g, rho * importance_ratio(agent, step.pair)
    return g, rho
