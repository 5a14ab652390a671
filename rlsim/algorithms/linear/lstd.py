"""Least-squares TD (Bradtke and Barto, 1996; with λ, Boyan, 2002; Sutton and Barto, section 9.8).

It solves A w = b after every step, where A = εI + Σ z (x − γx′)ᵀ and b = Σ z R. The Sherman–Morrison formula keeps A⁻¹.
"""

from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from rlsim.algorithms.engine import Explanation, Step, Table, UpdateRecord, rule
from rlsim.algorithms.engine.agent import importance_ratio
from rlsim.algorithms.engine.allocator import Allocator
from rlsim.algorithms.engine.parameters import Lambda
from rlsim.algorithms.features.feature_map import FeatureMap
from rlsim.algorithms.features.vectors import FeatureVector, dot, state_features
from rlsim.algorithms.linear import defaults
from rlsim.algorithms.linear.expectation import ExpectedUpdate, PredictionProblem, check_matrix_size
from rlsim.algorithms.linear.explanation import LinearRecord
from rlsim.algorithms.linear.learner import LinearPrediction
from rlsim.algorithms.linear.parameters import (
    Updating,
)
from rlsim.algorithms.linear.state import (
    LinearAgent,
    next_state_features,
    record,
)
from rlsim.algorithms.linear.traces import dot_traces, fade, mark, scale
from rlsim.algorithms.prediction.td_prediction import LAMBDA_BACKUP
from rlsim.core.arrays import Floats
from rlsim.core.model import Knob

PSEUDOCODE = (
    "A⁻¹ ← I / ε",
    "For each step:",
    "  Draw A; see R and S′",
    "  ρ ← π(A|S) / b(A|S)",
    "  z ← ρ [γλ z + x]",
    "  v ← (A⁻¹)ᵀ (x − γ x′)",
    "  k ← A⁻¹ z / (1 + v·z); A⁻¹ ← A⁻¹ − k vᵀ",
    "  δ ← R + γ v̂(S′) − v̂(S)",
    "  w ← w + δ k",
)


class Parameters(Updating):
    lambda_: Lambda = 0
    epsilon: Annotated[float, Knob("ε", (0.0001, 100), log=True, main=True)] = Field(
        default=0.1, ge=1e-12, le=1e12, title="Regulariser", description="How firmly the first weights are held to."
    )


class Inverse(NamedTuple):
    matrix: Floats  # A⁻¹
    v: Floats
    gain: Floats  # k


def allocate(allocator: Allocator, parameters: Parameters, features: FeatureMap) -> Inverse:
    check_matrix_size(features, "lstd")
    count = features.count
    matrix = allocator.kept("inverse", count, count, fill=np.eye(count) / parameters.epsilon)
    return Inverse(matrix, allocator.buffer(count), allocator.buffer(count))


@rule
def update(table: Table, agent: LinearAgent[Inverse], step: Step) -> None:
    w, z, gamma, (inverse, v, gain) = agent.extra.w, agent.extra.traces, agent.settings.gamma, agent.extra.own
    x, next_x = state_features(agent, step.state), next_state_features(agent, step)
    old, next_value = dot(w, x), dot(w, next_x)
    target = step.reward + gamma * next_value
    fade(z, step, gamma * agent.settings.lambda_)
    mark(z, 1.0, x, False)
    scale(z, importance_ratio(agent, step.pair))
    for i in range(len(w)):
        v[i], gain[i] = 0.0, dot_traces(inverse[i], z)
    _add_rows(v, 1.0, inverse, x)
    _add_rows(v, -gamma, inverse, next_x)
    denominator = 1 + dot_traces(v, z)
    for i in range(len(w)):
        gain[i] /= denominator
        w[i] += (target - old) * gain[i]
        _add_row(inverse[i], -gain[i], v)
    record(agent, step, old, 1.0, target, next_value)


@rule
def _add_rows(total: Floats, amount: float, matrix: Floats, x: FeatureVector) -> None:
    """total ← total + amount · matrixᵀ x."""
    for active in range(len(x.indices)):
        _add_row(total, amount * x.values[active], matrix[x.indices[active]])


@rule
def _add_row(total: Floats, amount: float, row: Floats) -> None:
    if amount != 0:
        for i in range(len(total)):
            total[i] += amount * row[i]


def expected(problem: PredictionProblem, parameters: Parameters) -> ExpectedUpdate:
    """With all the data there could be, one step takes it to the TD fixed point that is nearest its weights."""
    a, b = problem.td_update(parameters.lambda_)
    inverse = np.linalg.pinv(a, rtol=1e-12)
    return ExpectedUpdate(inverse @ a, inverse @ b)


def explain(update: UpdateRecord) -> Explanation:
    last, gain = LinearRecord(update), update.agent.extra.own.gain
    working = (last.error(),)
    return last.explanation(
        update.move(), 8, "$delta * $k", last.delta * gain, {"k": gain}, working, update.next_state()
    )


LSTD = LinearPrediction(
    name="lstd",
    title="Least-squares TD",
    summary="Solves for the TD fixed point of all its experience so far. It needs no step size, but a matrix.",
    parameters=Parameters,
    pseudocode=PSEUDOCODE,
    backup=lambda settings: LAMBDA_BACKUP if settings.lambda_ else "state:S action:A state:R,S′",
    update=update,
    expected=expected,
    explain=explain,
    move_line=2,
    has_traces=True,
    allocate_own=allocate,
    continuous_defaults=defaults.few_features,
)
