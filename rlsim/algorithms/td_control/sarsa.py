"""Sarsa (Rummery and Niranjan, 1994; Sutton and Barto, section 6.4)."""

from rlsim.algorithms import default_parameters
from rlsim.algorithms.engine.action_selection import exploring_action
from rlsim.algorithms.engine.agent import AgentState, Own, move_q_toward, td_target
from rlsim.algorithms.engine.learner import Learner
from rlsim.algorithms.engine.parameters import ExplorationParameters
from rlsim.algorithms.engine.update_record import UpdateRecord
from rlsim.core.arrays import Record
from rlsim.core.explanation import Explanation
from rlsim.mdp.table import Table
from rlsim.numerics.jit import rule

PSEUDOCODE = (
    "Set every Q(s, a) to its initial value",
    "For each episode:",
    "  Start in S, and pick A from Q(S, ·)",
    "  Until S is terminal:",
    "    Do A; see R and S′",
    "    Pick A′, exploring, from Q(S′, ·)",
    "    Move Q(S, A) toward R + γ Q(S′, A′)",
    "    S ← S′ and A ← A′",
)


class Parameters(ExplorationParameters):
    pass


@rule
def update(table: Table, agent: AgentState[Own], step: Record) -> None:
    future = 0.0 if step.terminated else agent.q[step.next_pair]
    move_q_toward(agent, step.state, step.pair, td_target(agent, step.reward, future, step.next_pair))


def explain(record: UpdateRecord) -> Explanation:
    return record.explanation(record.move() + record.next_action(), 6, record.one_step("Q(S, A)", "Q(S', A')"))


SARSA = Learner(
    name="sarsa",
    title="Sarsa",
    family="TD control",
    summary="Learns the values of the policy that it follows, exploration included.",
    parameters=Parameters,
    defaults=default_parameters.sarsa,
    pseudocode=PSEUDOCODE,
    act=exploring_action,
    update=update,
    explain=explain,
    move_line=4,
    needs_next_action=True,
    on_policy=True,
)
