"""The gradient bandit (Sutton and Barto, section 2.8)."""

from typing import Annotated

from pydantic import Field

from rlsim.algorithms.bandit.action_values import BanditLearner, pull_sentence
from rlsim.algorithms.engine import AgentState, Explanation, Step, Table, UpdateRecord, rule
from rlsim.algorithms.engine.action_selection import follow_policy
from rlsim.algorithms.engine.learner import LearnedTable
from rlsim.algorithms.engine.parameters import Baseline
from rlsim.algorithms.policy_gradient.softmax_policy import (
    ActionPreferences,
    advantage_equation,
    allocate_preferences,
    explain_actor,
    update_actor,
)
from rlsim.core.explanation import Term
from rlsim.core.model import FrozenModel, Knob
from rlsim.numerics.schedules import Scheduled

PSEUDOCODE = (
    "H(a) ← 0 for all arms a",
    "For each pull:",
    "  Pull a ~ π = softmax(H); observe R",
    lambda settings: "  Average R into the baseline" if settings.baseline else "",
    lambda settings: "  δ ← R − baseline" if settings.baseline else "  δ ← R",
    "  H(a) ← H(a) + α δ [1 − π(a)]",
    "  H(b) ← H(b) − α δ π(b) for b ≠ a",
)


class Parameters(FrozenModel):
    alpha: Annotated[float | str, Scheduled(by_visits=True), Knob("α", (0.01, 4), log=True, main=True)] = Field(
        default=0.1, title="Step size", description="How far the preferences move. It may be above 1."
    )
    baseline: Baseline = True


@rule
def update(table: Table, agent: AgentState[ActionPreferences], step: Step) -> None:
    mean_reward, actor, state = agent.values, agent.extra, step.state
    agent.visits[state] += 1
    mean_reward[state] += (step.reward - mean_reward[state]) / agent.visits[state]
    actor.operands.baseline = baseline = mean_reward[state] if agent.settings.baseline else 0.0
    update_actor(table, agent, actor, step, 1.0, step.reward - baseline)


def explain(record: UpdateRecord) -> Explanation:
    actor = record.agent.extra
    baseline = Term(r"\bar{R}" if record.agent.settings.baseline else "0", actor.operands.baseline)
    delta = advantage_equation(record, "$reward", {"reward": record.reward}, baseline)
    return explain_actor(record, actor, pull_sentence(record), 5, is_bandit=True, working=(delta,))


GRADIENT_BANDIT = BanditLearner(
    name="gradient-bandit",
    title="Gradient bandit",
    summary="Keeps no estimates of the arms: it makes those that pay more than usual more likely.",
    parameters=Parameters,
    pseudocode=PSEUDOCODE,
    backup="state policy end:R",
    act=follow_policy,
    update=update,
    explain=explain,
    move_line=2,
    learns=LearnedTable.POLICY,
    allocate=allocate_preferences,
)
