"""Waiting for n rewards before a step is learned from."""

from typing import Any, NamedTuple

from rlsim.algorithms.engine import Step, Table, rule
from rlsim.algorithms.engine.agent import STEP, importance_ratio
from rlsim.algorithms.engine.allocator import Allocator
from rlsim.algorithms.linear.parameters import MAX_STEPS
from rlsim.algorithms.linear.state import LinearAgent
from rlsim.core.arrays import Record
from rlsim.numerics.jit import at


class WaitingSteps(NamedTuple):
    steps: Record  # a ring, by time within the episode
    learned: Record  # `until`: the time of the first step not yet learned from


def allocate_steps(allocator: Allocator, *unused: Any) -> WaitingSteps:
    return WaitingSteps(allocator.buffer(MAX_STEPS, dtype=STEP), allocator.record(until=int))


@rule
def wait_for_n_steps(table: Table, agent: LinearAgent[WaitingSteps], step: Step) -> int:
    steps, learned = agent.extra.own
    steps[at(step.time & (MAX_STEPS - 1))] = step
    if step.time == 0:
        learned.until = 0
    waiting: int = step.time + 1 - learned.until
    return waiting if step.terminated or step.truncated else max(0, waiting + 1 - int(agent.settings.n))


@rule
def take_oldest(agent: LinearAgent[WaitingSteps]) -> Step:
    """The step that has waited longest, which is now learned from."""
    steps, learned = agent.extra.own
    learned.until += 1
    return steps[at((learned.until - 1) & (MAX_STEPS - 1))]


@rule
def n_step_return(agent: LinearAgent[WaitingSteps], first: Step, last: Step, next_value: float) -> tuple[float, float]:
    """G = R + γ R′ + … + γⁿ `next_value` over these steps, and the product of their importance ratios."""
    g, rho = next_value, 1.0
    for time in range(last.time, first.time - 1, -1):
        step = agent.extra.own.steps[at(time & (MAX_STEPS - 1))]
        g, rho = step.reward + agent.settings.gamma * g, rho * importance_ratio(agent, step.pair)
    return g, rho
