"""The gradient bandit (Sutton and Barto, section 2.8)."""

from rlsim.algorithms.bandit.action_values import BanditLearner
from rlsim.algorithms.engine import AgentState, Explanation, Step, Table, UpdateRecord, rule
from rlsim.algorithms.engine.action_selection import follow_policy
from rlsim.algorithms.engine.learner import LearnedTable
from rlsim.algorithms.engine.parameters import Baseline, StepSize
from rlsim.algorithms.policy_gradient.softmax_policy import (
    ActionPreferences,
    advantage_equation,
    allocate_preferences,
    explain_actor,
    update_actor,
)
from rlsim.core.explanation import Term
from rlsim.core.model import FrozenModel

PSEUDOCODE = (
    "Set every preference H(a) to 0",
    "For each pull:",
    "  Draw A from π = softmax(H); see R",
    "  Average R into the mean reward",
    "  δ ← R − the mean reward",
    "  Move H(A) by δ, and the others against it",
)


class Parameters(FrozenModel):
    alpha: StepSize = 0.1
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
    return explain_actor(record, actor, record.move(), 5, is_bandit=True, working=(delta,))


GRADIENT_BANDIT = BanditLearner(
    name="gradient-bandit",
    title="Gradient bandit",
    summary="Keeps no estimates of the arms: it makes those that pay more than usual more likely.",
    parameters=Parameters,
    pseudocode=PSEUDOCODE,
    act=follow_policy,
    update=update,
    explain=explain,
    move_line=2,
    learns=LearnedTable.POLICY,
    allocate=allocate_preferences,
)
