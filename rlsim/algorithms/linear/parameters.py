"""The parameters that linear methods share, and the step size that suits some features."""

import re
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from rlsim.algorithms.engine.parameters import Epsilon, ExplorationParameters, Lambda
from rlsim.algorithms.engine.waiting_steps import Steps
from rlsim.algorithms.features.catalogue import FeatureParameters
from rlsim.algorithms.features.feature_map import FeatureMap
from rlsim.core.arrays import Flags, Floats
from rlsim.core.errors import InputError
from rlsim.core.model import Knob
from rlsim.mdp.typed_features import feature_rows, typed_by_action, typed_count
from rlsim.numerics.schedules import Scheduled

MAX_FIRST_WEIGHT = 1e50


def _weights_text(given: Any) -> str:
    """A list, an array or typed text, as numbers with spaces between them."""
    parts = re.findall(r"[^\s,;:()\[\]]+", given.replace("−", "-")) if isinstance(given, str) else given
    try:
        numbers = np.array(parts, float).ravel()
    except (TypeError, ValueError):
        numbers = np.array([np.nan])
    if not (np.abs(numbers) <= MAX_FIRST_WEIGHT).all():
        raise ValueError(f"should be one number for all the weights, or one for each, not {given!r:.60}.")
    return " ".join(repr(number).removesuffix(".0") for number in numbers.tolist()) or "0"


LinearStepSize = Annotated[
    float | str,
    Scheduled(automatic=True),
    Field(title="Step size", description="It is never divided by the number of tilings. `auto` suits the features."),
    Knob("α", (1e-6, 1), log=True, main=True),
]


class WeightParameters(FeatureParameters):
    weights: Annotated[str, BeforeValidator(_weights_text), Knob()] = Field(
        default="0", title="First weights", description="One number for all the weights, or one for each."
    )

    def first_weights(self, features: FeatureMap) -> Floats:
        """A list for the world's own features also serves others, which then start from the nearest values. So
        features can be switched off and on with nothing else changed."""
        numbers, count = np.array(self.weights.split(), float), features.weight_count
        if len(numbers) in (1, count):
            return np.broadcast_to(numbers, count)
        mdp = features.space.mdp
        has_own = mdp and mdp.typed_features and len(features.shape) == 1 and not typed_by_action(mdp)
        if mdp and has_own and len(numbers) == typed_count(mdp):
            return _nearest_weights(features, feature_rows(mdp) @ numbers, mdp.live)
        raise InputError(f"weights: {len(numbers):,} are given, and these features have {count:,}. Give 1, or all.")


def _nearest_weights(features: FeatureMap, values: Floats, live: Flags) -> Floats:
    from scipy.sparse.linalg import lsqr

    return np.asarray(lsqr(features.matrix[live], values[live], atol=1e-14, btol=1e-14)[0])


class Updating(WeightParameters):
    updating: Annotated[Literal["sampled", "expected"], Knob()] = Field(
        default="sampled",
        title="Updates",
        description="Learn from sampled steps, or sweep a finite world with the mean of all the updates.",
    )


class PredictionParameters(Updating):
    alpha: LinearStepSize = "auto"


class ControlParameters(WeightParameters):
    alpha: LinearStepSize = "auto"
    epsilon: Epsilon = 0.1
    exploration: Literal["epsilon-greedy", "softmax"] = ExplorationParameters.model_fields["exploration"]  # type: ignore[assignment]
    temperature: float | str = ExplorationParameters.model_fields["temperature"]  # type: ignore[assignment]

    def idle_knobs(self) -> dict[str, str]:
        return super().idle_knobs() | ExplorationParameters.idle_knobs(self)  # type: ignore[arg-type]


class MultiStep(FeatureParameters):
    """n-step returns, or else traces. Each method adds `traces`, with the kinds that it offers."""

    lambda_: Lambda = 0
    n: Annotated[Steps, Knob("n", (1, 32))] = 1

    @property
    def has_traces(self) -> bool:
        return self.n == 1 and self.lambda_ > 0

    def idle_knobs(self) -> dict[str, str]:
        return super().idle_knobs() | (dict.fromkeys(("lambda", "lambda_", "traces"), "n=1") if self.n > 1 else {})
