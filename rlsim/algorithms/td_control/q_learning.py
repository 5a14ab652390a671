"""Q-learning (Watkins, 1989; Sutton and Barto, section 6.5)."""

from rlsim.algorithms import default_parameters
from rlsim.algorithms.engine.action_selection import exploring_action, max_value, pairs_of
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
    "  Put the agent in a start state S",
    "  Until S is terminal:",
    "    Pick A, exploring, from Q(S, ·)",
    "    Do A; see R and S′",
    "    Move Q(S, A) toward R + γ max Q(S′, ·)",
    "    S ← S′",
)


class Parameters(ExplorationParameters):
    pass


@rule
def update(table: Table, agent: AgentState[Own], step: Record) -> None:
    first, end = pairs_of(table, step.next_state)
    future = 0.0 if step.terminated else max_value(agent.q, first, end)
    move_q_toward(agent, step.state, step.pair, td_target(agent, step.reward, future))


def explain(record: UpdateRecord) -> Explanation:
    equation = record.one_step("Q(S, A)", r"\max_a Q(S', a)")
    return record.explanation(record.move(), 6, equation, sources=record.best_next())


Q_LEARNING = Learner(
    name="q-learning",
    title="Q-learning",
    family="TD control",
    summary="Learns the values of the best policy, whatever it does to explore.",
    parameters=Parameters,
    defaults=default_parameters.q_learning,
    pseudocode=PSEUDOCODE,
    act=exploring_action,
    update=update,
    explain=explain,
    move_line=5,
)
