"""One-step actor–critic (Sutton and Barto, section 13.5)."""

from rlsim.algorithms import default_parameters
from rlsim.algorithms.engine.action_selection import follow_policy
from rlsim.algorithms.engine.agent import AgentState, td_target
from rlsim.algorithms.engine.learner import LearnedTable, Learner
from rlsim.algorithms.engine.parameters import LearningParameters
from rlsim.algorithms.engine.update_record import UpdateRecord
from rlsim.algorithms.policy_gradient.softmax_policy import (
    ActionPreferences,
    ValueStepSize,
    actor_equation,
    advantage_equation,
    allocate_preferences,
    probability_note,
    update_actor,
    update_critic,
)
from rlsim.core.arrays import Record
from rlsim.core.explanation import Explanation, TableEntry, Term, TermRole
from rlsim.mdp.table import Table
from rlsim.numerics.jit import rule

PSEUDOCODE = (
    "Set every preference H(s, a) to 0",
    "For each step t of each episode:",
    "  Draw A from π = softmax(H(S, ·))",
    "  Do A; see R and S′",
    "  δ ← R + γ V(S′) − V(S)",
    "  Critic: move V(S) by β δ",
    "  Actor: move H(S, ·) by α γᵗ δ ∇ ln π(A | S)",
    "  S ← S′",
)


class Parameters(LearningParameters):
    value_alpha: ValueStepSize = 0.1


@rule
def update(table: Table, agent: AgentState[ActionPreferences], step: Record) -> None:
    target = td_target(agent, step.reward, 0.0 if step.terminated else agent.values[step.next_state])
    expected = update_critic(agent, step.state, target)
    update_actor(table, agent, agent.own, step, target, expected, agent.settings.gamma**step.time)


def explain(record: UpdateRecord) -> Explanation:
    own = record.agent.own
    terms = {
        "reward": record.reward,
        "gamma": record.gamma,
        "future": Term("V(S')", record.last.future, TermRole.SOURCE),
    }
    return record.explanation(
        record.move(),
        6,
        actor_equation(record, own),
        working=(advantage_equation(own, "$reward + $gamma * $future", terms, "V(S)"),),
        sources=() if record.step.terminated else (TableEntry(int(record.step.next_state)),),
        before=None,
        note=probability_note(record, own),
    )


ACTOR_CRITIC = Learner(
    name="actor-critic",
    title="Actor–critic",
    family="Policy gradient",
    summary="A critic learns state values by TD; the actor favours actions that turn out better than it expected.",
    parameters=Parameters,
    defaults=default_parameters.actor_critic,
    pseudocode=PSEUDOCODE,
    act=follow_policy,
    update=update,
    explain=explain,
    move_line=3,
    learns=LearnedTable.POLICY,
    allocate=allocate_preferences,
)
