"""Sarsa(λ) (Sutton and Barto, section 12.7)."""

from rlsim.algorithms import default_parameters
from rlsim.algorithms.engine import AgentState, Explanation, Learner, Step, Table, UpdateRecord, rule
from rlsim.algorithms.engine.action_selection import exploring_action
from rlsim.algorithms.engine.agent import record_td_update, step_size
from rlsim.algorithms.engine.eligibility_traces import (
    EligibilityTraces,
    allocate_traces,
    decay_traces,
    explain_traces,
    raise_trace,
    traces_of,
)
from rlsim.algorithms.engine.parameters import ExplorationParameters, Lambda, TraceKind
from rlsim.numerics.schedules import scheduled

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
def update(table: Table, agent: AgentState[EligibilityTraces], step: Step) -> None:
    q, traces, settings = agent.q, agent.extra, agent.settings
    alpha = step_size(agent, agent.pair_visits, step.pair)
    next_value = 0.0 if step.terminated else q[step.next_pair]
    old, target = q[step.pair], step.reward + settings.gamma * next_value
    decay_traces(traces, settings.gamma * settings.lambda_ if step.time > 0 else 0.0)
    raise_trace(traces, step.pair, settings.traces.accumulating)
    for pair in traces.nonzero[: traces.counts.length]:
        pair_alpha = scheduled(settings.alpha, agent.progress.episode, agent.pair_visits[pair])
        q[pair] += pair_alpha * (target - old) * traces.z[pair]
    record_td_update(agent, step, old, q[step.pair], alpha, target, next_value)


def explain(record: UpdateRecord) -> Explanation:
    sharing = explain_traces(record, record.step.pair, "Q(S, A)", "Q(S', A')")
    return record.explanation(record.move() + record.next_action(), 7, sources=record.next_pair(), **sharing)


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
    allocate=lambda allocator, parameters: allocate_traces(allocator, allocator.mdp.pair_count),
    needs_next_action=True,
    updates_many_states=True,
    on_policy=True,
    traces=traces_of,
)
