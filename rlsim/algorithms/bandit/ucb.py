"""Upper confidence bounds (Auer, Cesa-Bianchi and Fischer, 2002; Sutton and Barto, section 2.7)."""

import math
from typing import Annotated

import numpy as np
from pydantic import Field

from rlsim.algorithms.bandit.action_values import BanditLearner, RewardSums, add_reward, arm_listing, explain_pull
from rlsim.algorithms.engine import AgentState, Explanation, Step, Table, UpdateRecord, rule
from rlsim.algorithms.engine.action_selection import argmax
from rlsim.algorithms.engine.agent import UPPER_BOUND, record_update, step_size
from rlsim.algorithms.engine.beliefs import Beliefs
from rlsim.algorithms.engine.parameters import LearningParameters, StepSize
from rlsim.core.arrays import Floats
from rlsim.core.explanation import Equation, Term
from rlsim.core.model import Knob

PSEUDOCODE = (
    "Q(a) ← $initial for all arms a",
    "For each pull t = 1, 2, …:",
    "  bonus(b) ← c √(ln t / N(b))",
    "  a ← argmax_{b} [Q(b) + bonus(b)]",
    "  Pull a; observe R; N(a) ← N(a) + 1",
    "  Q(a) ← Q(a) + α [R − Q(a)]",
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


def explain(record: UpdateRecord) -> Explanation:
    """The bounds that chose the arm, as `act` left them, and then the update."""
    agent, arm = record.agent, int(record.step.pair)
    q, bounds = np.where(np.arange(len(agent.q)) == arm, record.update.old, agent.q), agent.probabilities
    listing = arm_listing(record, {"Q": q, "Bonus": bounds - q, "Sum": bounds})
    c, log_time, pulls = agent.settings.c, math.log(max(agent.progress.steps, 1)), agent.pair_visits[arm] - 1
    terms = {"c": Term("c", c), "time": Term(r"\ln t", log_time), "pulls": Term("N(a)", pulls)}
    working = Equation(Term(r"\mathrm{bonus}", bonus(c, log_time, pulls)), "$c * sqrt{$time / $pulls}", terms)
    return explain_pull(record, 5, listing=listing, working=(working,) if listing and pulls > 0 else ())


UCB = BanditLearner(
    name="ucb",
    title="Upper confidence bound",
    summary="Pulls the arm that could be best, giving each a bonus for how little it has been tried.",
    parameters=Parameters,
    pseudocode=PSEUDOCODE,
    act=act,
    update=update,
    explain=explain,
    move_line=4,
    uncertainty=bonuses,
    beliefs=lambda agent: Beliefs(bonuses=tuple(bonuses(agent).tolist())),
)
