"""Semi-gradient TD: TD(0), n-step TD and TD(λ) (Sutton and Barto, sections 9.3, 9.4, 11.1 and 12.2)."""

from rlsim.algorithms.engine import Explanation, Step, Table, UpdateRecord, rule
from rlsim.algorithms.engine.parameters import TraceKind
from rlsim.algorithms.engine.waiting_steps import WaitingSteps, allocate_steps, take_oldest
from rlsim.algorithms.features.vectors import add, dot, state_features
from rlsim.algorithms.linear.expectation import ExpectedUpdate, PredictionProblem
from rlsim.algorithms.linear.explanation import LinearRecord
from rlsim.algorithms.linear.learner import LinearPrediction
from rlsim.algorithms.linear.n_steps import n_step_return, wait_for_n_steps
from rlsim.algorithms.linear.parameters import (
    MultiStep,
    PredictionParameters,
)
from rlsim.algorithms.linear.state import (
    LinearAgent,
    next_state_value,
    record,
    step_size,
)
from rlsim.algorithms.linear.traces import add_traces, fade, mark, scale
from rlsim.algorithms.prediction.td_prediction import LAMBDA_BACKUP

PSEUDOCODE = (
    "v̂(s) = w·x(s)",
    "For each step:",
    "  Draw A; see R and S′",
    lambda settings: "  ρ ← π(A|S) / b(A|S)" if settings.n == 1 else "  ρ ← ∏ π(A|S) / b(A|S)",
    lambda settings: "  δ ← R + γ v̂(S′) − v̂(S)" if settings.n == 1 else "  δ ← R_{1} + … + γ^{$n} v̂(S_{$n}) − v̂(S_{0})",
    lambda settings: "  z ← ρ [γλ z + x(S)]" if settings.has_traces else "",
    lambda settings: "  w ← w + α δ z" if settings.has_traces else "  w ← w + α ρ δ x(S)",
)


class Parameters(MultiStep, PredictionParameters):
    traces: TraceKind = "accumulating"


@rule
def update(table: Table, agent: LinearAgent[WaitingSteps], latest: Step) -> None:
    w, z, settings, alpha = agent.extra.w, agent.extra.traces, agent.settings, step_size(agent)
    step, next_value = take_oldest(agent.extra.own), next_state_value(agent, latest)
    target, rho = n_step_return(agent, step, latest, next_value)
    x = state_features(agent, step.state)
    old = dot(w, x)
    lambda_ = settings.lambda_ if settings.n == 1 else 0.0
    fade(z, step, settings.gamma * lambda_)
    if lambda_ == 0:
        add(w, alpha * rho * (target - old), x)
    else:
        mark(z, 1.0, x, settings.traces.replacing)
        scale(z, rho)
        add_traces(w, alpha * (target - old), z)
    agent.extra.operands.rho = rho
    record(agent, step, old, alpha, target, next_value)


def expected(problem: PredictionProblem, parameters: Parameters) -> ExpectedUpdate:
    return problem.td_update(parameters.lambda_ if parameters.has_traces else 0, parameters.n)


def explain(update: UpdateRecord) -> Explanation:
    last = LinearRecord(update)
    waited, working = last.n_step_error()
    if last.z.any():
        template, change, vectors = "$alpha * $delta * $z", last.z, {"z": last.z}
    else:
        template, change, vectors = f"$alpha * {last.rho}$delta * $x", last.operands.rho * last.x, {"x": last.x}
    change = last.alpha * last.delta * change
    return last.explanation(update.move() + waited, 6, template, change, vectors, working, update.next_state())


SEMI_GRADIENT_TD = LinearPrediction(
    name="semi-gradient-td",
    title="Semi-gradient TD",
    summary="Moves the weights toward a target that they themselves help to make, and settles at the TD fixed point.",
    parameters=Parameters,
    pseudocode=PSEUDOCODE,
    backup=lambda settings: LAMBDA_BACKUP if settings.has_traces else "state:S (action state)*$n",
    observe=wait_for_n_steps,
    update=update,
    expected=expected,
    explain=explain,
    move_line=2,
    has_traces=True,
    allocate_own=allocate_steps,
    memory=lambda parameters: parameters.n,
)
