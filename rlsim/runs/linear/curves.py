"""The curves of a linear method: its weights and, where it predicts on a finite world, its errors."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from rlsim.algorithms.linear.function import LinearFunction
from rlsim.core.arrays import Floats
from rlsim.core.errors import InputError
from rlsim.core.number_phrases import subscripted
from rlsim.runs.linear.fit import FeatureFit, live_fit
from rlsim.runs.metrics import METRICS
from rlsim.runs.setup import RunSetup
from rlsim.runs.snapshot import CurveSeries, LearningCurve, Snapshot

_MAX_WEIGHTS_KEPT = 2_500
_MAX_ALL_DRAWN, _LARGEST_DRAWN = 12, 8


class LinearSample(NamedTuple):
    weights: Floats = np.zeros(0)
    value_error: float = np.nan
    projected_bellman_error: float = np.nan


def linear_function(snapshot: Snapshot | None) -> LinearFunction | None:
    return snapshot.function if snapshot and isinstance(snapshot.function, LinearFunction) else None


def linear_sample(snapshot: Snapshot) -> LinearSample:
    sample, function = LinearSample(), linear_function(snapshot)
    if function and function.weights.size <= _MAX_WEIGHTS_KEPT:
        sample = sample._replace(weights=function.weights.ravel())
    if snapshot.tables and (fit := live_fit(snapshot.setup)):
        sample = sample._replace(value_error=float(fit.value_error(snapshot.tables.values)))
        if fit.is_quick:
            sample = sample._replace(projected_bellman_error=float(fit.projected_bellman_error(snapshot.tables.values)))
    return sample


def linear_curves(
    setup: RunSetup, samples: Sequence[LinearSample], x_label: str, series: Callable[[Floats, str], CurveSeries]
) -> dict[str, LearningCurve]:
    """`series` makes a labelled curve from a number for each sample. Off-policy, the weights come first."""
    weights, errors = {}, {}
    if count := len(samples[-1].weights):
        drawn = np.sort(np.argsort(-np.abs(samples[-1].weights))[: None if count <= _MAX_ALL_DRAWN else _LARGEST_DRAWN])
        blank = np.full(len(drawn), np.nan)  # from before the features were changed
        rows = np.array([each.weights[drawn] if len(each.weights) == count else blank for each in samples])
        lines = tuple(series(column, subscripted("w", i + 1)) for i, column in zip(drawn.tolist(), rows.T, strict=True))
        title = "Weights" if len(drawn) == count else f"The {len(drawn)} largest of {count:,} weights"
        weights["weights"] = LearningCurve(title, x_label, lines)
    if fit := live_fit(setup):
        for name in ("value-error", "projected-bellman-error")[: 2 if fit.is_quick else 1]:
            line = series(np.array([getattr(each, name.replace("-", "_")) for each in samples]), "")
            levels = value_error_levels(fit) if name == "value-error" else {}
            errors[name] = LearningCurve(METRICS[name].title, x_label, (line,), levels, exact=True)
    return errors | weights if setup.behaviour_policy() is None else weights | errors


def value_error_levels(fit: FeatureFit) -> dict[str, float]:
    """The least √VE that the features allow, and that of the TD fixed point if it is greater."""
    if not fit.is_quick:
        return {}
    levels = {"best fit": fit.best_fit.value_error}
    with suppress(InputError):
        if (fixed := fit.td_fixed_point) and not np.isclose(fixed.value_error, fit.best_fit.value_error):
            levels[fit.fixed_point_name] = fixed.value_error
    return {name: round(error, 12) for name, error in levels.items()}
