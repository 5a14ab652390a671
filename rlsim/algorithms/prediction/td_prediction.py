"""TD(0) and TD(λ) (Sutton, 1988; Sutton and Barto, sections 6.1 and 12.2)."""

from rlsim.algorithms.engine import AgentState, Explanation, Learner, Step, Table, UpdateRecord, rule
from rlsim.algorithms.engine.action_selection import follow_policy
from rlsim.algorithms.engine.agent import record_td_update, step_size
from rlsim.algorithms.engine.eligibility_traces import (
    EligibilityTraces,
    allocate_traces,
    decay_traces,
    explain_traces,
    raise_trace,
    traces_of,
)
from rlsim.algorithms.engine.learner import LearnedTable
from rlsim.algorithms.engine.parameters import Lambda, LearningParameters, TraceKind
from rlsim.numerics.schedules import scheduled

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
def update(table: Table, agent: AgentState[EligibilityTraces], step: Step) -> None:
    v, traces, settings = agent.values, agent.extra, agent.settings
    alpha = step_size(agent, agent.visits, step.state)
    next_value = 0.0 if step.terminated else v[step.next_state]
    old, target = v[step.state], step.reward + settings.gamma * next_value
    decay_traces(traces, settings.gamma * settings.lambda_ if step.time > 0 else 0.0)
    raise_trace(traces, step.state, settings.traces.accumulating)
    for state in traces.nonzero[: traces.counts.length]:
        state_alpha = scheduled(settings.alpha, agent.progress.episode, agent.visits[state])
        v[state] += state_alpha * (target - old) * traces.z[state]
    record_td_update(agent, step, old, v[step.state], alpha, target, next_value)


def explain(record: UpdateRecord) -> Explanation:
    if record.agent.settings.lambda_ == 0:
        return record.explanation(record.move(), 5, record.one_step("V(S)", "V(S')"), sources=record.next_state())
    sharing = explain_traces(record, record.step.state, "V(S)", "V(S')")
    return record.explanation(record.move(), 6, sources=record.next_state(), **sharing)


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
    allocate=lambda allocator, parameters: allocate_traces(allocator, allocator.mdp.state_count),
    traces=traces_of,
)
