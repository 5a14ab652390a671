"""The curves that need the exact answer. They are sampled between slices, ever more sparsely as a run goes on."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter

import numpy as np

from rlsim.core.algorithm import LengthUnit
from rlsim.core.arrays import Floats
from rlsim.core.errors import InputError
from rlsim.core.progress import NEVER, Breakpoints, RunCounts
from rlsim.mdp.exact.differential import average_reward
from rlsim.mdp.exact.evaluate import evaluate
from rlsim.mdp.exact.frontier import kl_and_reward
from rlsim.mdp.exact.soft import penalized
from rlsim.mdp.exact.solve import solve_epsilon_soft
from rlsim.mdp.solution import Solution
from rlsim.mdp.state_names import StateNames
from rlsim.runs.linear.curves import LinearSample, linear_curves, linear_sample
from rlsim.runs.metrics import (
    KL_PATH,
    METRICS,
    count_name,
    kl_path_curve,
    rms_error,
    seeks_average,
    value_at_start,
    with_own_starts,
)
from rlsim.runs.setup import RunSetup
from rlsim.runs.snapshot import CurveSeries, LearnedTables, LearningCurve, Snapshot

_GROWTH, _SPARSE_GROWTH = 1.05, 1.5  # from one sample's count to the next
_MAX_SAMPLES = 400
_MAX_STATES_REMEMBERED = 2_500  # in a larger world only the selected state's value is followed
_MAX_PAIRS_EVALUATED = 50_000  # on a larger world, evaluating a policy would delay Pause
_SHARE_OF_TIME, _MAX_CREDIT = 0.04, 0.25


@dataclass(frozen=True)
class _CurveSample:
    counts: RunCounts
    error: float
    soft_error: float
    policy_value: float
    optimum: float  # the exact value of the start, in the world as it then was
    soft_optimum: float
    names: StateNames
    values: Floats | dict[int, float]
    linear: LinearSample
    kl_and_reward: tuple[float, float] | None  # on a text world


class ErrorCurveSampler:
    def __init__(self) -> None:
        self._samples: list[_CurveSample] = []
        self._soft: tuple[RunSetup | None, Solution | None] = None, None
        self._credit, self._credited = _MAX_CREDIT, time.perf_counter()

    def next_count(self, setup: RunSetup, counts: RunCounts, sparse: bool) -> dict[str, int]:
        """Where to stop for the next sample, as keywords of `RunLimit`. Sampling gets a small share of the time."""
        now = time.perf_counter()
        self._credit = min(self._credit + _SHARE_OF_TIME * (now - self._credited), _MAX_CREDIT)
        self._credited = now
        step = setup.at_step(self._samples[-1].counts.steps + 1 if self._samples else 0).next_change
        change = {"steps": step} if step < NEVER and setup.choice.algorithm.from_experience else {}  # the level jumps
        if self._credit <= 0:
            return change
        unit = unit_of(setup)
        latest = getattr(self._samples[-1].counts, unit) if self._samples else -1
        count = max(latest + 1, int(latest * (_SPARSE_GROWTH if sparse else _GROWTH)), getattr(counts, unit))
        return change | {unit: min(count, change.get(unit, NEVER))}

    def sample(self, snapshot: Snapshot, watch: Breakpoints, began: float) -> None:
        """Take a sample, and charge the thread's time since `began` to the sampling budget."""
        self._samples.append(self._measure(snapshot, watch, with_policy=True))
        if len(self._samples) > _MAX_SAMPLES:
            del self._samples[1 : _MAX_SAMPLES // 2 : 2]
        if len(self._samples) > 1:  # the first pays for loading the solver
            self._credit -= time.thread_time() - began

    def forget_after(self, tick: int) -> None:
        self._samples = [sample for sample in self._samples if sample.counts.ticks <= tick]

    def add_curves(self, snapshot: Snapshot, watch: Breakpoints) -> Snapshot:
        """The snapshot with its reference values, and with these curves inserted after its leading ones."""
        setup = snapshot.setup
        reference, soft = _reference(setup), self._soft_reference(setup)
        samples, name = self._up_to(snapshot, watch), _reference_name(setup)
        curves = dict(list(snapshot.curves.items())[: 3 if setup.problem.mdp.is_bandit else 1])
        if reference:
            curves |= _exact_curves(setup, samples, reference, bool(soft))
        linear = _linear_curves(setup, samples)
        curves |= snapshot.curves
        curves = linear | curves if setup.choice.algorithm.predicts else curves | linear
        curves |= {key: curve for key, curve in _text_curves(setup, samples).items() if key not in curves}
        if soft and (first := next(iter(curves.values()))).levels:
            levels = {**first.levels, "best ε-soft": value_at_start(setup, soft.values)}
            curves[next(iter(curves))] = replace(first, levels=levels)
        if setup.varies:
            curves = {key: _with_moving_levels(curve, setup, samples) for key, curve in curves.items()}
        if 0 <= watch.state < setup.problem.mdp.state_count:
            curves["watched"] = _watched_curve(setup, samples, watch.state, reference)
        return replace(snapshot, curves=curves, reference=reference, reference_name=name, soft_reference=soft)

    def _up_to(self, snapshot: Snapshot, watch: Breakpoints) -> list[_CurveSample]:
        """The earlier samples, and one of this moment, whose policy is not evaluated again."""
        tick, present = snapshot.counts.ticks, self._measure(snapshot, watch, with_policy=False)
        evaluated = next((sample for sample in self._samples if sample.counts.ticks == tick), present)
        earlier = [sample for sample in self._samples if sample.counts.ticks < tick]
        return [*earlier, replace(present, policy_value=evaluated.policy_value)]

    def _measure(self, snapshot: Snapshot, watch: Breakpoints, with_policy: bool) -> _CurveSample:
        setup, tables = snapshot.setup, snapshot.tables
        assert tables
        mdp, reference, soft = setup.problem.mdp, _reference(setup), self._soft_reference(setup)
        error = float(rms_error(mdp, tables.values, reference.values)) if reference else math.nan
        soft_error = float(rms_error(mdp, tables.values, mdp.per_state(np.maximum, soft.q))) if soft else math.nan
        policy_value = _policy_value(setup, tables) if with_policy and _evaluates_policy(setup) else math.nan
        watched = {watch.state: float(tables.values[watch.state])} if 0 <= watch.state < mdp.state_count else {}
        values = tables.values if mdp.state_count <= _MAX_STATES_REMEMBERED else watched
        optima = (
            value_at_start(setup, each.values) if each and setup.varies else math.nan for each in (reference, soft)
        )
        place = kl_and_reward(mdp, tables.policy) if mdp.responses else None
        measured = error, soft_error, policy_value, next(optima), next(optima)
        return _CurveSample(snapshot.counts, *measured, mdp.states, values, linear_sample(snapshot), place)

    def _soft_reference(self, setup: RunSetup) -> Solution | None:
        """The best ε-soft policy, for on-policy control with a constant ε on a world that is not too large."""
        if not _evaluates_policy(setup):
            return None
        if self._soft[0] is not setup:
            self._soft = setup, None
            parameters = setup.choice.parameters.model_dump()
            epsilon = parameters.get("epsilon") if parameters.get("exploration") == "epsilon-greedy" else None
            if getattr(setup.choice.algorithm, "on_policy", False) and isinstance(epsilon, float) and epsilon > 0:
                with suppress(InputError):
                    self._soft = setup, solve_epsilon_soft(setup.problem.mdp, epsilon)
        return self._soft[1]


def unit_of(setup: RunSetup) -> LengthUnit:
    """The unit on the x axis of a run's curves."""
    unit = setup.choice.algorithm.unit
    return "steps" if unit == "episodes" and not setup.problem.dynamics.can_end else unit


def _exact_curves(
    setup: RunSetup, samples: list[_CurveSample], reference: Solution, soft: bool
) -> dict[str, LearningCurve]:
    curves, name, x_label = {}, _reference_name(setup), count_name(setup, unit_of(setup))
    if setup.choice.algorithm.true_scale:
        errors = [_series(setup, samples, lambda sample: sample.error, name if soft else "")]
        if soft:
            errors.append(_series(setup, samples, lambda sample: sample.soft_error, "best ε-soft"))
        curves["rms-error"] = LearningCurve(f"RMS error against exact {name}", x_label, tuple(errors), exact=True)
    if _evaluates_policy(setup) and seeks_average(setup) and reference.average_rewards is not None:
        averages, best = _series(setup, samples, lambda sample: sample.policy_value), reference.average_rewards
        title, levels = "Exact average reward of the learned policy", {"optimal": value_at_start(setup, best)}
        curves["policy-value"] = LearningCurve(title, x_label, (averages,), levels, exact=True)
    elif _evaluates_policy(setup):
        values = _series(setup, samples, lambda sample: sample.policy_value)
        levels = {"optimal": value_at_start(setup, reference.values)}
        title = "Exact reward − β·KL of the policy" if setup.kl else METRICS["policy-value"].title
        curves["policy-value"] = LearningCurve(title, x_label, (values,), levels, exact=True)
    return curves


def _with_moving_levels(curve: LearningCurve, setup: RunSetup, samples: list[_CurveSample]) -> LearningCurve:
    """The value of the start as it was at each sample. After a timed change it holds from the sample before."""
    optimum, soft = (_series(setup, samples, attrgetter(name)) for name in ("optimum", "soft_optimum"))
    levels = dict(curve.levels)
    for label, past in ("optimal", optimum), ("exact", optimum), ("best ε-soft", soft):
        if label in levels and len(set(past.y)) > 1 and curve.x_label == count_name(setup, unit_of(setup)):
            levels[label] = past if setup.drift else CurveSeries(np.repeat(past.x, 2)[1:-1], np.repeat(past.y[1:], 2))
    return replace(curve, levels=levels)


def _linear_curves(setup: RunSetup, samples: list[_CurveSample]) -> dict[str, LearningCurve]:
    x_label = count_name(setup, unit_of(setup))
    return linear_curves(setup, [each.linear for each in samples], x_label, partial(_series_of, setup, samples))


def _text_curves(setup: RunSetup, samples: list[_CurveSample]) -> dict[str, LearningCurve]:
    if not (places := [sample.kl_and_reward for sample in samples if sample.kl_and_reward]):
        return {}
    rewards = _series(setup, samples, lambda sample: sample.kl_and_reward[1] if sample.kl_and_reward else math.nan)
    curve = LearningCurve("True reward of the policy", count_name(setup, unit_of(setup)), (rewards,), exact=True)
    return ({"true-reward": curve} if setup.kl else {}) | {KL_PATH: kl_path_curve(*np.transpose(places))}


def _watched_curve(
    setup: RunSetup, samples: list[_CurveSample], state: int, reference: Solution | None
) -> LearningCurve:
    name = setup.problem.mdp.states[state]
    levels = {"exact": float(reference.values[state])} if reference and setup.choice.algorithm.true_scale else {}
    values = _series(setup, samples, lambda sample: _value(sample, name))
    return LearningCurve(f"Value of {name}", count_name(setup, unit_of(setup)), (values,), levels)


def _series(
    setup: RunSetup, samples: list[_CurveSample], measure: Callable[[_CurveSample], float], label: str = ""
) -> CurveSeries:
    return _series_of(setup, samples, np.array([measure(sample) for sample in samples], float), label)


def _series_of(setup: RunSetup, samples: list[_CurveSample], y: Floats, label: str) -> CurveSeries:
    unit = unit_of(setup)
    x = np.array([getattr(sample.counts, unit) for sample in samples], float)
    if len(x) > 1 and x[-1] == x[-2]:  # the present is part of the way through an episode or sweep
        x[-1] += 0.5
    return CurveSeries(x[~np.isnan(y)], y[~np.isnan(y)], label)


def _reference_name(setup: RunSetup) -> str:
    return "Vπ" if setup.choice.algorithm.predicts else "V* (soft)" if setup.kl else "V*"


def _reference(setup: RunSetup) -> Solution | None:
    with suppress(InputError):
        return setup.reference()
    return None


def _evaluates_policy(setup: RunSetup) -> bool:
    return not setup.choice.algorithm.predicts and setup.problem.mdp.pair_count <= _MAX_PAIRS_EVALUATED


def _policy_value(setup: RunSetup, tables: LearnedTables) -> float:
    if seeks_average(setup):
        return average_reward(with_own_starts(setup), tables.policy)
    try:
        if setup.kl:
            worth = penalized(setup.problem.mdp, tables.policy, setup.reference_policy(), setup.kl)
            return value_at_start(setup, worth.values)
        return value_at_start(setup, evaluate(setup.problem.mdp, tables.policy).values)
    except InputError:
        return math.nan


def _value(sample: _CurveSample, name: str) -> float:
    state = sample.names.find(name)
    if state is None or (isinstance(sample.values, dict) and state not in sample.values):
        return math.nan
    return float(sample.values[state])
