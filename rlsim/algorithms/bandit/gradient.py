"""The gradient bandit (Sutton and Barto, section 2.8)."""

from rlsim.algorithms.bandit.action_values import needs_a_bandit
from rlsim.algorithms.engine.action_selection import follow_policy
from rlsim.algorithms.engine.agent import AgentState
from rlsim.algorithms.engine.learner import LearnedTable, Learner
from rlsim.algorithms.engine.parameters import StepSize
from rlsim.algorithms.engine.update_record import UpdateRecord
from rlsim.algorithms.policy_gradient.softmax_policy import (
    ActionPreferences,
    Baseline,
    actor_equation,
    advantage_equation,
    allocate_preferences,
    probability_note,
    update_actor,
)
from rlsim.core.arrays import Record
from rlsim.core.explanation import Explanation
from rlsim.core.model import FrozenModel
from rlsim.mdp.table import Table
from rlsim.numerics.jit import rule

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
def update(table: Table, agent: AgentState[ActionPreferences], step: Record) -> None:
    mean_reward, state = agent.values, step.state
    agent.visits[state] += 1
    mean_reward[state] += (step.reward - mean_reward[state]) / agent.visits[state]
    update_actor(
        table, agent, agent.own, step, step.reward, mean_reward[state] if agent.settings.baseline else 0.0, 1.0
    )


def explain(record: UpdateRecord) -> Explanation:
    own = record.agent.own
    working = advantage_equation(
        own, "$reward", {"reward": record.reward}, r"\bar{R}" if record.agent.settings.baseline else "0"
    )
    equation, note = actor_equation(record, own, discounts=False), probability_note(record, own)
    return record.explanation(record.move(), 5, equation, working=(working,), sources=(), before=None, note=note)


GRADIENT_BANDIT = Learner(
    name="gradient-bandit",
    title="Gradient bandit",
    family="Bandit",
    summary="Keeps no estimates of the arms: it makes those that pay more than usual more likely.",
    parameters=Parameters,
    pseudocode=PSEUDOCODE,
    unit="steps",
    act=follow_policy,
    update=update,
    explain=explain,
    move_line=2,
    learns=LearnedTable.POLICY,
    allocate=allocate_preferences,
    why_unsupported=needs_a_bandit,
)
