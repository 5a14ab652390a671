"""Upper confidence bounds (Auer, Cesa-Bianchi and Fischer, 2002; Sutton and Barto, section 2.7)."""

import math
from typing import Annotated

import numpy as np
from pydantic import Field

from rlsim.algorithms.bandit.action_values import BanditLearner, RewardSums, add_reward, explain_pull
from rlsim.algorithms.engine import AgentState, Step, Table, rule
from rlsim.algorithms.engine.action_selection import argmax
from rlsim.algorithms.engine.agent import UPPER_BOUND, record_update, step_size
from rlsim.algorithms.engine.parameters import LearningParameters, StepSize
from rlsim.core.arrays import Floats
from rlsim.core.model import Knob

PSEUDOCODE = (
    "Set every Q(a) to its initial value",
    "For each pull t:",
    "  An arm never pulled goes first",
    "  Otherwise pick the best Q(a) + c √(ln t / N(a))",
    "  Pull A; see R",
    "  Move Q(A) toward R",
)


class Parameters(LearningParameters):
    alpha: StepSize = "average"  # the confidence bound holds for a sample mean
    c: Annotated[float, Knob("c", (0, 5), main=True)] = Field(
        default=2, ge=0, title="Confidence", description="How large a bonus an arm gets for being little tried."
    )


@rule
def bonus(c: float, log_time: float, pulls: int) -> float:
    return c * math.sqrt(log_time / pulls) if pulls > 0 else math.inf


@rule
def act(table: Table, agent: AgentState[RewardSums], state: int) -> int:
    bounds, log_time = agent.probabilities, math.log(agent.progress.steps + 1)
    for arm in range(len(agent.q)):
        bounds[arm] = agent.q[arm] + bonus(agent.settings.c, log_time, agent.pair_visits[arm])
    agent.progress.choice_kind = UPPER_BOUND
    return argmax(bounds, 0, len(agent.q), agent.random)


@rule
def update(table: Table, agent: AgentState[RewardSums], step: Step) -> None:
    q, arm = agent.q, step.pair
    old, alpha = q[arm], step_size(agent, agent.pair_visits, arm)
    q[arm] += alpha * (step.reward - old)
    record_update(agent, step, old, q[arm], alpha, step.reward)
    add_reward(agent.extra, step)


def bonuses(agent: AgentState[RewardSums]) -> Floats:
    return np.array([bonus(agent.settings.c, math.log(agent.progress.steps + 1), pulls) for pulls in agent.pair_visits])


UCB = BanditLearner(
    name="ucb",
    title="Upper confidence bound",
    summary="Pulls the arm that could be best, giving each a bonus for how little it has been tried.",
    parameters=Parameters,
    pseudocode=PSEUDOCODE,
    act=act,
    update=update,
    explain=lambda record: explain_pull(record, 5, score="Q + bonus"),
    move_line=4,
    uncertainty=bonuses,
)
