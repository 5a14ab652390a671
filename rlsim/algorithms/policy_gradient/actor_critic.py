"""One-step actor–critic (Sutton and Barto, section 13.5)."""

from typing import Any

from rlsim.algorithms import default_parameters
from rlsim.algorithms.engine import AgentState, Explanation, Step, Table, UpdateRecord, rule
from rlsim.algorithms.policy_gradient import defaults
from rlsim.algorithms.policy_gradient.learner import StepwiseLearner
from rlsim.algorithms.policy_gradient.parameters import CriticStepSize, StepwiseParameters
from rlsim.algorithms.policy_gradient.softmax_policy import advantage_equation
from rlsim.algorithms.policy_gradient.stepwise import state_value, update_critic, update_policy
from rlsim.algorithms.policy_gradient.stepwise_explanation import critic_line, explain_step, first_line, policy_line
from rlsim.core.explanation import Term

PSEUDOCODE = (
    first_line,
    "For each step t of each episode:",
    "  Choose A ~ π(· | S)",
    "  Take A; observe R and S′",
    "  δ ← R + γ V(S′) − V(S)",
    lambda settings: f"  Critic: {critic_line(settings)}",
    lambda settings: f"  Actor: {policy_line(settings)}",
    "  S ← S′",
)


class Parameters(StepwiseParameters):
    value_alpha: CriticStepSize = 0.1


@rule
def update(table: Table, agent: AgentState[Any], step: Step) -> None:
    model, gamma = agent.extra, agent.settings.gamma
    next_value = 0.0 if step.terminated else state_value(model, table, agent, step.next_state)
    value = state_value(model, table, agent, step.state)
    delta = step.reward + gamma * next_value - value
    agent.last_update.next_value, model.operands.baseline = next_value, value
    update_critic(model, table, agent, step.state, delta)
    update_policy(model, table, agent, step, gamma**step.time, delta)


def explain(record: UpdateRecord) -> Explanation:
    baseline, terms = Term("V(S)", record.agent.extra.operands.baseline), record.target_terms("V(S')")
    delta = advantage_equation(record, "$reward + $gamma * $next_value", terms, baseline)
    return explain_step(record, record.move(), 6, working=(delta,), sources=record.next_state())


ACTOR_CRITIC = StepwiseLearner(
    name="actor-critic",
    title="Actor–critic",
    summary="A critic learns state values by TD; the actor favours actions that turn out better than it expected.",
    parameters=Parameters,
    defaults=default_parameters.actor_critic,
    automatic=defaults.actor_critic_steps,
    pseudocode=PSEUDOCODE,
    backup="state:S policy state:R,S′",
    update=update,
    explain=explain,
    move_line=3,
)
