"""One-step actor–critic (Sutton and Barto, section 13.5)."""

from rlsim.algorithms import default_parameters
from rlsim.algorithms.engine import AgentState, Explanation, Learner, Step, Table, UpdateRecord, rule
from rlsim.algorithms.engine.action_selection import follow_policy
from rlsim.algorithms.engine.learner import LearnedTable
from rlsim.algorithms.engine.parameters import LearningParameters, ValueStepSize
from rlsim.algorithms.policy_gradient.softmax_policy import (
    ActionPreferences,
    advantage_equation,
    allocate_preferences,
    explain_actor,
    update_actor,
    value_step_size,
)
from rlsim.core.explanation import Term

PSEUDOCODE = (
    "H(s, a) ← 0; π is softmax(H)",
    "For each step t of each episode:",
    "  Choose A ~ π(· | S)",
    "  Take A; observe R and S′",
    "  δ ← R + γ V(S′) − V(S)",
    "  Critic: V(S) ← V(S) + β δ",
    "  Actor: H ← H + α γ^{t} δ ∇ ln π(A | S)",
    "  S ← S′",
)


class Parameters(LearningParameters):
    value_alpha: ValueStepSize = 0.1


@rule
def update(table: Table, agent: AgentState[ActionPreferences], step: Step) -> None:
    v, actor, gamma = agent.values, agent.extra, agent.settings.gamma
    next_value = 0.0 if step.terminated else v[step.next_state]
    delta = step.reward + gamma * next_value - v[step.state]
    agent.last_update.next_value, actor.operands.baseline = next_value, v[step.state]
    v[step.state] += value_step_size(agent, step.state) * delta
    update_actor(table, agent, actor, step, gamma**step.time, delta)


def explain(record: UpdateRecord) -> Explanation:
    actor, terms = record.agent.extra, record.target_terms("V(S')")
    delta = advantage_equation(record, "$reward + $gamma * $next_value", terms, Term("V(S)", actor.operands.baseline))
    return explain_actor(record, actor, record.move(), 6, working=(delta,), sources=record.next_state())


ACTOR_CRITIC = Learner(
    name="actor-critic",
    title="Actor–critic",
    family="Policy gradient",
    summary="A critic learns state values by TD; the actor favours actions that turn out better than it expected.",
    parameters=Parameters,
    defaults=default_parameters.actor_critic,
    pseudocode=PSEUDOCODE,
    backup="state:S policy state:R,S′",
    act=follow_policy,
    update=update,
    explain=explain,
    move_line=3,
    learns=LearnedTable.POLICY,
    allocate=allocate_preferences,
)
