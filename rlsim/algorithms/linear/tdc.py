"""TD with gradient correction (Sutton and others, 2009; Sutton and Barto, section 11.7).

It descends the projected Bellman error, so it is stable off-policy. A second vector v learns the mean TD error.
"""

from typing import Annotated

import numpy as np
from pydantic import Field

from rlsim.algorithms.engine import Explanation, Step, Table, UpdateRecord, rule
from rlsim.algorithms.engine.agent import importance_ratio
from rlsim.algorithms.features.vectors import add, dot, state_features
from rlsim.algorithms.linear import defaults
from rlsim.algorithms.linear.expectation import ExpectedUpdate, PredictionProblem
from rlsim.algorithms.linear.explanation import LinearRecord
from rlsim.algorithms.linear.learner import LinearPrediction
from rlsim.algorithms.linear.parameters import (
    PredictionParameters,
)
from rlsim.algorithms.linear.state import (
    LinearAgent,
    next_state_features,
    record,
    step_size,
)
from rlsim.core.arrays import Floats
from rlsim.core.explanation import Term
from rlsim.core.model import Knob
from rlsim.numerics.schedules import Scheduled, scheduled

PSEUDOCODE = (
    "v̂(s) = w·x(s)",
    "For each step:",
    "  Draw A; see R and S′",
    "  ρ ← π(A|S) / b(A|S)",
    "  δ ← R + γ v̂(S′) − v̂(S)",
    "  w ← w + α ρ [δ x − γ (v·x) x′]",
    "  v ← v + β ρ [δ − v·x] x",
)


class Parameters(PredictionParameters):
    beta: Annotated[float | str, Scheduled(automatic=True), Knob("β", (0.0001, 1), log=True, main=True)] = Field(
        default="auto", title="Second step size", description="For v. Off-policy, it should learn faster than w."
    )


@rule
def update(table: Table, agent: LinearAgent[Floats], step: Step) -> None:
    w, v, gamma, rho = agent.extra.w, agent.extra.own, agent.settings.gamma, importance_ratio(agent, step.pair)
    alpha, beta = step_size(agent), scheduled(agent.settings.beta, agent.progress.episode)
    x, next_x = state_features(agent, step.state), next_state_features(agent, step)
    old, next_value, mean_error = dot(w, x), dot(w, next_x), dot(v, x)
    target = step.reward + gamma * next_value
    add(w, alpha * rho * (target - old), x)
    add(w, -alpha * rho * gamma * mean_error, next_x)
    add(v, beta * rho * (target - old - mean_error), x)
    agent.extra.operands.rho, agent.extra.operands.mean_error = rho, mean_error
    record(agent, step, old, alpha, target, next_value)


def expected(problem: PredictionProblem, parameters: Parameters) -> ExpectedUpdate:
    """Of w and then v."""
    (a, b), c = problem.td_update(), problem.weighted(problem.x)
    return ExpectedUpdate(np.block([[a, (c - a).T], [a, c]]), np.concatenate([b, b]))


def explain(update: UpdateRecord) -> Explanation:
    last = LinearRecord(update)
    mean, vectors = Term(r"(v \cdot x)", last.operands.mean_error), {"x": last.x, "next_x": last.next_x}
    change = last.alpha * last.ratio * (last.delta * last.x - update.gamma.value * mean.value * last.next_x)
    template = f"$alpha * {last.rho}[$delta * $x - $gamma * $mean * $next_x]"
    return last.explanation(
        update.move(), 5, template, change, vectors, (last.error(),), update.next_state(), mean=mean
    )


TDC = LinearPrediction(
    name="tdc",
    title="TD with gradient correction",
    summary="Follows the true gradient of the projected Bellman error, and so cannot diverge off-policy.",
    parameters=Parameters,
    pseudocode=PSEUDOCODE,
    backup="state:S action:A state:R,S′",
    update=update,
    expected=expected,
    explain=explain,
    move_line=2,
    operands=("rho", "mean_error"),
    allocate_own=lambda allocator, parameters, features: allocator.kept("second-weights", features.count),
    automatic_alpha=defaults.tdc_alpha,
)
