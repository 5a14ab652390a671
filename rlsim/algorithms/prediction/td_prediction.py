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
from rlsim.algorithms.prediction.batch_updating import (
    Updating,
    add_step,
    allocate_transitions,
    batch_pseudocode,
    with_batch_form,
)
from rlsim.numerics.schedules import scheduled

PSEUDOCODE = (
    "V(s) ← $initial for all s",
    "For each episode:",
    lambda settings: "  S ← a start state; z ← 0" if settings.lambda_ else "  S ← a start state",
    "  Until S is terminal:",
    "    Take A ~ π(· | S); observe R and S′",
    lambda settings: "    δ ← R + γ V(S′) − V(S)" if settings.lambda_ else "    V(S) ← V(S) + α [R + γ V(S′) − V(S)]",
    lambda settings: (
        f"    z ← γλ z; z(S) ← {'1' if settings.traces == 'replacing' else 'z(S) + 1'}" if settings.lambda_ else ""
    ),
    lambda settings: "    V(s) ← V(s) + α δ z(s) for all s" if settings.lambda_ else "",
    "    S ← S′",
)
_BACKUP = "state:S action:A state:R,S′"
LAMBDA_BACKUP = "state action state = 1−λ | state (action state)*2 = (1−λ)λ | state action state ... end = λᵀ⁻¹"


class Parameters(LearningParameters):
    lambda_: Lambda = 0
    traces: TraceKind = "accumulating"
    updating: Updating = "online"

    def idle_knobs(self) -> dict[str, str]:
        return dict.fromkeys(("lambda", "lambda_", "traces"), "updating=online") if self.updating == "batch" else {}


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
    return record.explanation(record.move(), 7, sources=record.next_state(), **sharing)


_ONLINE = Learner(
    name="td-prediction",
    title="TD prediction",
    family="Prediction",
    summary="Learns a policy's values after every step, by bootstrapping from its estimate of the next state.",
    parameters=Parameters,
    pseudocode=PSEUDOCODE,
    backup=lambda settings: LAMBDA_BACKUP if settings.lambda_ else _BACKUP,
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
TD_PREDICTION = with_batch_form(
    _ONLINE,
    pseudocode=batch_pseudocode("steps (S, R, S′)", "R + γ V(S′) − V(s)"),
    backup=_BACKUP,
    observe=add_step,
    allocate=allocate_transitions,
)
