"""Emphatic TD(λ) (Sutton, Mahmood and White, 2016; Sutton and Barto, sections 11.8 and 12.11).

It weights each state as the policy itself would have come to it, which makes off-policy updates stable in the mean.
"""

from rlsim.algorithms.engine import Explanation, Step, Table, UpdateRecord, rule
from rlsim.algorithms.engine.agent import importance_ratio
from rlsim.algorithms.engine.learner import NoExtraState
from rlsim.algorithms.engine.parameters import Lambda
from rlsim.algorithms.features.vectors import dot, state_features
from rlsim.algorithms.linear import defaults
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
from rlsim.core.explanation import Equation, Term

PSEUDOCODE = (
    "v̂(s) = w·x(s)",
    "For each step:",
    "  Draw A; see R and S′",
    "  F ← γ ρ F + 1",
    "  M ← λ + (1 − λ) F; ρ ← π(A|S) / b(A|S)",
    "  δ ← R + γ v̂(S′) − v̂(S)",
    "  z ← ρ [γλ z + M x(S)]",
    "  w ← w + α δ z",
)


class Parameters(PredictionParameters):
    lambda_: Lambda = 0


@rule
def update(table: Table, agent: LinearAgent[NoExtraState], step: Step) -> None:
    w, z, kept, settings = agent.extra.w, agent.extra.traces, agent.extra.operands, agent.settings
    alpha, next_value = step_size(agent), next_state_value(agent, step)
    x = state_features(agent, step.state)
    old, target = dot(w, x), step.reward + settings.gamma * next_value
    kept.follow_on = (settings.gamma * kept.rho * kept.follow_on if step.time > 0 else 0.0) + 1
    kept.emphasis = settings.lambda_ + (1 - settings.lambda_) * kept.follow_on
    kept.rho = importance_ratio(agent, step.pair)
    fade(z, step, settings.gamma * settings.lambda_)
    mark(z, kept.emphasis, x, False)
    scale(z, kept.rho)
    add_traces(w, alpha * (target - old), z)
    record(agent, step, old, alpha, target, next_value)


def expected(problem: PredictionProblem, parameters: Parameters) -> ExpectedUpdate:
    follow_on = problem.summed(1, problem.mu, backward=True)
    emphasis = parameters.lambda_ * problem.mu + (1 - parameters.lambda_) * follow_on
    return problem.td_update(parameters.lambda_, emphasis=emphasis)


def explain(update: UpdateRecord) -> Explanation:
    last = LinearRecord(update)
    terms = {"lambda": Term(r"\lambda", update.agent.settings.lambda_), "f": Term("F", last.operands.follow_on)}
    emphasis = Equation(Term("M", last.operands.emphasis), "$lambda + (1 - $lambda) * $f", terms, assigns=False)
    change, working = last.alpha * last.delta * last.z, (last.error(), emphasis)
    return last.explanation(
        update.move(), 7, "$alpha * $delta * $z", change, {"z": last.z}, working, update.next_state()
    )


EMPHATIC_TD = LinearPrediction(
    name="emphatic-td",
    title="Emphatic TD",
    summary="Reweights the states so that off-policy TD is stable in the mean, at the price of a high variance.",
    parameters=Parameters,
    pseudocode=PSEUDOCODE,
    backup=lambda settings: LAMBDA_BACKUP if settings.lambda_ else "state:S action:A state:R,S′",
    update=update,
    expected=expected,
    explain=explain,
    move_line=2,
    has_traces=True,
    operands=("rho", "follow_on", "emphasis"),
    automatic_alpha=defaults.emphatic_alpha,
)
