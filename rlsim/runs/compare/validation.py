"""Which algorithms can be compared by which metrics, and the best that each metric can be."""

from dataclasses import replace
from functools import partial
from typing import get_args

import numpy as np

from rlsim.algorithms.catalogue import choose
from rlsim.algorithms.engine.learner import LearnedTable
from rlsim.core.algorithm import Algorithm
from rlsim.core.errors import InputError
from rlsim.core.subject import Capability
from rlsim.mdp.exact.evaluate import evaluate
from rlsim.mdp.sampling import arm_values
from rlsim.runs.compare.spec import CurveComparison, Metric
from rlsim.runs.linear.fit import linear_learner
from rlsim.runs.metrics import LOGGED, METRICS, VALUE_METRICS, has_no_totals, value_at_start
from rlsim.runs.policy_gradient.value_curve import best_one_probability_policy, has_one_probability
from rlsim.runs.setup import RunSetup
from rlsim.runs.snapshot import CurveSeries
from rlsim.runs.start import check_fit

_MAX_SEEDS_FOR_OPTIMUM = 20_000
_WITH_VALUE_AS_OPTIMUM = "return", "discounted-return", "policy-value", "start-value"


def check_comparison(groups: list[list[RunSetup]], comparison: CurveComparison) -> None:
    for setup, *_ in groups:
        check_fit(setup)
        algorithm = setup.choice.algorithm
        if algorithm.plans != (comparison.unit == "sweeps"):
            right = "sweeps" if algorithm.plans else "episodes or steps"
            raise InputError(f"{algorithm.name} runs for {right}, not {comparison.unit}. Compare like with like.")
        if reason := _why_unsupported(comparison.metric, algorithm, setup, comparison):
            others = ", ".join(fitting_metrics(setup, comparison))
            raise InputError(f"{comparison.metric} does not fit: {reason}. Choose from {others}.")
        if METRICS[comparison.metric].exact and comparison.metric != "policy-value":
            _ = setup.reference() if comparison.metric in VALUE_METRICS else setup.problem.exact


def fitting_metrics(setup: RunSetup, comparison: CurveComparison) -> list[Metric]:
    algorithms = [choose(text).algorithm for text in comparison.algorithms]
    unsupported = partial(_why_unsupported, setup=setup, comparison=comparison)
    return [metric for metric in get_args(Metric) if not any(unsupported(metric, each) for each in algorithms)]


def all_predict(comparison: CurveComparison) -> bool:
    return all(choose(text).algorithm.predicts for text in comparison.algorithms)


def metric_optimum(setups: list[RunSetup], comparison: CurveComparison) -> float | None:
    """The `stage_optimum`, if that holds for the whole of a run."""
    moves = setups[0].varies and setups[0].choice.algorithm.from_experience and comparison.metric != "optimal-action"
    return None if moves else stage_optimum(setups, comparison)


def stage_optimum(setups: list[RunSetup], comparison: CurveComparison) -> float | None:
    """The metric's expected value under an optimal policy, or under the given one if all the algorithms predict."""
    setup = setups[0]
    if not setup.subject.has(Capability.EXACT_ANSWER):
        return None
    mdp, metric, predicts = setup.problem.mdp, comparison.metric, all_predict(comparison)
    if setup.behaviour_policy() is not None and metric != "start-value":
        return None
    if metric == "optimal-action":
        return None if predicts else 1.0
    if metric not in ("policy-value", "start-value") and not _earned_from_start(setups, comparison):
        return None
    if mdp.unknown_means is not None:
        count = min(comparison.runs, _MAX_SEEDS_FOR_OPTIMUM)
        arms = arm_values(mdp, np.arange(count, dtype=np.uint64) + np.uint64(setup.options.seed))
        return float((arms @ setup.given_policy() if predicts else arms.max(axis=1)).mean())
    try:
        exact = setup.reference() if predicts else setup.problem.exact
        if all(map(has_one_probability, setups)):  # no learner can tell the states apart, so this is the best in reach
            exact = evaluate(mdp, best_one_probability_policy(setup))
        if metric == "return" and mdp.gamma < 1:
            exact = evaluate(replace(mdp, gamma=1), exact.policy)
    except InputError:
        return None
    best = value_at_start(setup, exact.values)
    return best if np.isfinite(best) else None


def study_optima(groups: list[list[RunSetup]], comparison: CurveComparison) -> tuple[CurveSeries, ...]:
    """The optimum at each value of a study that changes it, such as one of γ."""
    if not comparison.study or comparison.metric not in _WITH_VALUE_AS_OPTIMUM:
        return ()
    best = np.array([shared_optimum(list(setups), comparison) for setups in zip(*groups, strict=True)], float)
    line = CurveSeries(np.array(comparison.study.values), best, "exact" if all_predict(comparison) else "optimal")
    return (line,) if np.isfinite(best).any() else ()


def shared_optimum(setups: list[RunSetup], comparison: CurveComparison) -> float | None:
    """The optimum, if it is the same for all these setups. They may differ in their worlds and their policies."""
    distinct = {(id(setup.subject), str(setup.options.policy)): setup for setup in setups}
    first, *others = (metric_optimum([setup, *setups], comparison) for setup in distinct.values())
    return first if all(other == first for other in others) else None


def _earned_from_start(setups: list[RunSetup], comparison: CurveComparison) -> bool:
    """Whether the metric is the return of whole episodes that begin where the world's do."""
    if comparison.metric not in ("return", "discounted-return"):
        return False
    anywhere = any(getattr(setup.choice.algorithm, "explores_starts", False) for setup in setups)
    return setups[0].problem.mdp.is_bandit or not (comparison.unit == "steps" or anywhere)


def _why_unsupported(metric: str, algorithm: Algorithm, setup: RunSetup, comparison: CurveComparison) -> str:
    if METRICS[metric].exact and not setup.subject.has(Capability.EXACT_ANSWER):
        return "this world has no exact answer"
    if metric in LOGGED and not algorithm.from_experience:
        return f"{algorithm.name} earns no rewards of its own"
    if metric in ("value-error", "projected-bellman-error") and not algorithm.predicts:
        return f"{algorithm.name} does not evaluate one fixed policy"
    if metric in ("projected-bellman-error", "weight-norm") and not linear_learner(algorithm):
        return f"{algorithm.name} is not a linear method"
    if metric == "weight-norm" and not setup.subject.has(Capability.TABLE):
        return "it is measured only on a finite world"
    if metric == "start-value" and not setup.subject.has(Capability.STATES):
        return "this world has no table of values"
    if metric in VALUE_METRICS and not algorithm.true_scale:
        return f"{algorithm.name} learns a reward on a scale of its own"
    if metric == "q-error" and not (getattr(algorithm, "learns", None) is LearnedTable.Q and algorithm.true_scale):
        return f"{algorithm.name} does not learn Q from experience"
    if metric in ("policy-value", "updates-to-optimal") and algorithm.predicts:
        return f"{algorithm.name} learns no policy"
    if metric == "updates-to-optimal" and (setup.varies or not algorithm.from_experience):
        return "it needs a learner, and a world that does not change"
    if metric == "updates-to-optimal" and has_no_totals(setup):
        return "this world's rewards add up for ever, so no total tells the best policy from the others"
    if metric in ("length", "episodes", "discounted-return") and setup.problem.dynamics.is_bandit:
        return "every episode of a bandit is one pull"
    if metric in ("length", "discounted-return") and comparison.unit == "steps":
        return "it is measured of whole episodes, and the length is given in steps"
    if metric == "episodes" and comparison.unit != "steps":
        return "it needs a length in steps"
    return ""
