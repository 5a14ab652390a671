"""TD(0) and TD(λ) (Sutton, 1988; Sutton and Barto, sections 6.1 and 12.2)."""

from rlsim.algorithms.engine.action_selection import follow_policy
from rlsim.algorithms.engine.agent import NONE, AgentState, td_target
from rlsim.algorithms.engine.eligibility_traces import (
    EligibilityTraces,
    Lambda,
    TraceKind,
    allocate_traces,
    explain_traces,
    traces_of,
    update_with_traces,
)
from rlsim.algorithms.engine.learner import LearnedTable, Learner
from rlsim.algorithms.engine.parameters import LearningParameters
from rlsim.algorithms.engine.update_record import UpdateRecord
from rlsim.core.arrays import Record
from rlsim.core.explanation import Explanation, TableEntry
from rlsim.mdp.table import Table
from rlsim.numerics.jit import rule

PSEUDOCODE = (
    "Set every V(s) to its initial value",
    "For each episode:",
    "  Put the agent in a start state S",
    "  Until S is terminal:",
    "    Draw A from the policy; see R and S′",
    "    Move V(S) toward R + γ V(S′)",
    "    If λ > 0, move earlier states by their traces",
    "    S ← S′",
)


class Parameters(LearningParameters):
    lambda_: Lambda = 0
    traces: TraceKind = "accumulating"


@rule
def update(table: Table, agent: AgentState[EligibilityTraces], step: Record) -> None:
    future = 0.0 if step.terminated else agent.values[step.next_state]
    update_with_traces(agent, agent.values, agent.visits, step, NONE, step.state, td_target(agent, step.reward, future))


def explain(record: UpdateRecord) -> Explanation:
    sources = () if record.step.terminated else (TableEntry(int(record.step.next_state)),)
    if record.agent.settings.lambda_ == 0:
        return record.explanation(record.move(), 5, record.one_step("V(S)", "V(S')"), sources=sources)
    sharing = explain_traces(record, record.step.state, "V(S)", "V(S')")
    return record.explanation(record.move(), 6, sources=sources, **sharing)


TD_PREDICTION = Learner(
    name="td-prediction",
    title="TD prediction",
    family="Prediction",
    summary="Learns a policy's values after every step, from its own estimate of the next state.",
    parameters=Parameters,
    pseudocode=PSEUDOCODE,
    predicts=True,
    takes_policy=True,
    act=follow_policy,
    update=update,
    explain=explain,
    move_line=4,
    learns=LearnedTable.VALUES,
    allocate=lambda blank, parameters: allocate_traces(blank, blank.mdp.state_count),
    traces=traces_of,
)
