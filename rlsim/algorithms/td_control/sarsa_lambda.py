"""Sarsa(λ) (Sutton and Barto, section 12.7)."""

from rlsim.algorithms import default_parameters
from rlsim.algorithms.engine.action_selection import exploring_action
from rlsim.algorithms.engine.agent import AgentState, td_target
from rlsim.algorithms.engine.eligibility_traces import (
    EligibilityTraces,
    Lambda,
    TraceKind,
    allocate_traces,
    explain_traces,
    traces_of,
    update_with_traces,
)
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
    "  Clear the traces z; start in S; pick A",
    "  Until S is terminal:",
    "    Do A; see R and S′; pick A′",
    "    δ ← R + γ Q(S′, A′) − Q(S, A)",
    "    Fade every z by γλ; raise z(S, A)",
    "    Add α δ z to every Q",
    "    S ← S′ and A ← A′",
)


class Parameters(ExplorationParameters):
    lambda_: Lambda = 0.9
    traces: TraceKind = "replacing"


@rule
def update(table: Table, agent: AgentState[EligibilityTraces], step: Record) -> None:
    future = 0.0 if step.terminated else agent.q[step.next_pair]
    target = td_target(agent, step.reward, future, step.next_pair)
    update_with_traces(agent, agent.q, agent.pair_visits, step, step.pair, step.pair, target)


def explain(record: UpdateRecord) -> Explanation:
    sharing = explain_traces(record, record.step.pair, "Q(S, A)", "Q(S', A')")
    return record.explanation(record.move() + record.next_action(), 7, **sharing)


SARSA_LAMBDA = Learner(
    name="sarsa-lambda",
    title="Sarsa(λ)",
    family="TD control",
    summary="Shares each error with the steps that led up to it, by fading traces.",
    parameters=Parameters,
    defaults=default_parameters.sarsa_lambda,
    pseudocode=PSEUDOCODE,
    act=exploring_action,
    update=update,
    explain=explain,
    move_line=4,
    allocate=lambda blank, parameters: allocate_traces(blank, blank.mdp.pair_count),
    needs_next_action=True,
    updates_many_states=True,
    on_policy=True,
    traces=traces_of,
)
