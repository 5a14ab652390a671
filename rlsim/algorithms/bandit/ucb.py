"""Upper confidence bounds (Auer, Cesa-Bianchi and Fischer, 2002; Sutton and Barto, section 2.7)."""

import math
from typing import Annotated

import numpy as np
from pydantic import Field

from rlsim.algorithms.bandit.action_values import (
    RewardSums,
    allocate_reward_sums,
    estimate_arm,
    explain_pull,
    needs_a_bandit,
)
from rlsim.algorithms.engine.action_selection import argmax
from rlsim.algorithms.engine.agent import UPPER_BOUND, AgentState
from rlsim.algorithms.engine.learner import Learner
from rlsim.algorithms.engine.parameters import LearningParameters, StepSize
from rlsim.core.arrays import Floats
from rlsim.core.model import Knob
from rlsim.mdp.table import Table
from rlsim.numerics.jit import rule

PSEUDOCODE = (
    "Set every Q(a) to its initial value",
    "For each pull t:",
    "  An arm never pulled goes first",
    "  Otherwise pick the best Q(a) + c √(ln t / N(a))",
    "  Pull A; see R",
    "  Move Q(A) toward R",
)


class Parameters(LearningParameters):
    alpha: StepSize = "average"  # the bound is one on the mean
    c: Annotated[
        float,
        Field(ge=0, title="Confidence", description="How large a bonus an arm gets for being little tried."),
        Knob("c", (0, 5), main=True),
    ] = 2


@rule
def bonus(c: float, log_time: float, pulls: int) -> float:
    return c * math.sqrt(log_time / pulls) if pulls > 0 else math.inf


@rule
def act(table: Table, agent: AgentState[RewardSums], state: int) -> int:
    bounds, log_time = agent.probabilities, math.log(agent.now.steps + 1)
    for arm in range(len(agent.q)):
        bounds[arm] = agent.q[arm] + bonus(agent.settings.c, log_time, agent.pair_visits[arm])
    agent.now.choice_kind = UPPER_BOUND
    return argmax(bounds, 0, len(agent.q), agent.random)


def bonuses(agent: AgentState[RewardSums]) -> Floats:
    return np.array([bonus(agent.settings.c, math.log(agent.now.steps + 1), pulls) for pulls in agent.pair_visits])


UCB = Learner(
    name="ucb",
    title="Upper confidence bound",
    family="Bandit",
    summary="Pulls the arm that could be best, giving each a bonus for how little it has been tried.",
    parameters=Parameters,
    pseudocode=PSEUDOCODE,
    unit="steps",
    act=act,
    update=estimate_arm,
    explain=lambda record: explain_pull(record, 5, score="Q + bonus"),
    move_line=4,
    allocate=allocate_reward_sums,
    why_unsupported=needs_a_bandit,
    uncertainty=bonuses,
)
