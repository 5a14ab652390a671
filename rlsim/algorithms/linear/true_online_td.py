"""True online TD(λ) (van Seijen and Sutton, 2014; off-policy, van Hasselt, Mahmood and Sutton, 2014)."""

from rlsim.algorithms.engine import Explanation, Step, Table, UpdateRecord, rule
from rlsim.algorithms.engine.agent import importance_ratio
from rlsim.algorithms.engine.learner import NoExtraState
from rlsim.algorithms.engine.parameters import Lambda
from rlsim.algorithms.features.vectors import add, dot, state_features
from rlsim.algorithms.linear.expectation import ExpectedUpdate, PredictionProblem
from rlsim.algorithms.linear.explanation import LinearRecord
from rlsim.algorithms.linear.learner import LinearPrediction
from rlsim.algorithms.linear.parameters import (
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
    "  ρ ← π(A|S) / b(A|S)",
    "  δ ← R + γ v̂(S′) − v̂(S)",
    "  z ← ρ [γλ z + (1 − αργλ z·x) x]",
    "  Δ ← v̂(S) − V_{old}; V_{old} ← v̂(S′)",
    "  w ← w + α (δ + Δ) z − α ρ Δ x",
)


class Parameters(PredictionParameters):
    lambda_: Lambda = 0.9


@rule
def update(table: Table, agent: LinearAgent[NoExtraState], step: Step) -> None:
    w, z, kept, settings = agent.extra.w, agent.extra.traces, agent.extra.operands, agent.settings
    alpha, rho, next_value = step_size(agent), importance_ratio(agent, step.pair), next_state_value(agent, step)
    x = state_features(agent, step.state)
    old, target = dot(w, x), step.reward + settings.gamma * next_value
    fade(z, step, settings.gamma * settings.lambda_)
    mark(z, 1 - alpha * rho * dot(z.z, x), x, False)
    scale(z, rho)
    drift = old - kept.value_before if step.time > 0 else 0.0  # how far the last update moved v̂(S)
    add_traces(w, alpha * (target - old + drift), z)
    add(w, -alpha * rho * drift, x)
    kept.rho, kept.drift, kept.value_before = rho, drift, next_value
    record(agent, step, old, alpha, target, next_value)


def expected(problem: PredictionProblem, parameters: Parameters) -> ExpectedUpdate:
    """While the weights are held still, it is TD(λ)."""
    return problem.td_update(parameters.lambda_)


def explain(update: UpdateRecord) -> Explanation:
    return LinearRecord(update).true_online(update.move(), 7, update.next_state())


TRUE_ONLINE_TD = LinearPrediction(
    name="true-online-td",
    title="True online TD(λ)",
    summary="With a dutch trace, makes exactly the updates of the online λ-return algorithm at the cost of TD(λ).",
    parameters=Parameters,
    pseudocode=PSEUDOCODE,
    backup=LAMBDA_BACKUP,
    update=update,
    expected=expected,
    explain=explain,
    move_line=2,
    has_traces=True,
    operands=("rho", "drift", "value_before"),
)
