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
    "Q(s, a) ← $initial for all s, a",
    "For each episode:",
    "  z ← 0; S ← a start state; A $exploration",
    "  Until S is terminal:",
    "    Take A; observe R, S′; A′ $exploration",
    "    δ ← R + γ Q(S′, A′) − Q(S, A)",
    lambda settings: f"    z ← γλ z; z(S, A) ← {'1' if settings.traces == 'replacing' else 'z(S, A) + 1'}",
    "    Q(s, a) ← Q(s, a) + α δ z(s, a) for all s, a",
    "    S ← S′; A ← A′",
)
BACKUP = "action state action = 1−λ | action (state action)*2 = (1−λ)λ | action state action ... end = λᵀ⁻¹"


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
    summary="Shares each TD error with the steps that led up to it, by eligibility traces.",
    parameters=Parameters,
    defaults=default_parameters.sarsa_lambda,
    pseudocode=PSEUDOCODE,
    backup=BACKUP,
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
