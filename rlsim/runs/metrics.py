"""What is measured of a run, and what the exact answer says it should come to."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rlsim.algorithms.engine.episode_loop import MEASURES
from rlsim.core.algorithm import LengthUnit
from rlsim.core.arrays import Floats
from rlsim.core.errors import InputError
from rlsim.core.phrases import count_phrase
from rlsim.core.subject import Capability
from rlsim.mdp.exact.evaluate import evaluate, start_value
from rlsim.mdp.table import MDP
from rlsim.runs.binned_log import binned
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.continuous.reference import FINE
from rlsim.runs.initial_conditions import start_probabilities
from rlsim.runs.setup import RunSetup
from rlsim.runs.snapshot import CurveSeries, LearningCurve, Snapshot


class MetricInfo(NamedTuple):
    title: str
    cumulative: bool = False
    exact: bool = False  # it needs the exact answer


METRICS = {
    "return": MetricInfo("Return"),
    "discounted-return": MetricInfo("Discounted return"),
    "length": MetricInfo("Episode length"),
    "rms-error": MetricInfo("RMS error against the exact values", exact=True),
    "q-error": MetricInfo("Mean squared error of Q", exact=True),
    "value-error": MetricInfo("Value error √VE", exact=True),
    "projected-bellman-error": MetricInfo("Projected Bellman error √PBE", exact=True),
    "weight-norm": MetricInfo("Length of the weight vector"),
    "policy-value": MetricInfo("Exact value of the learned policy", exact=True),
    "optimal-action": MetricInfo("Share of optimal actions", exact=True),
    "regret": MetricInfo("Total regret", cumulative=True, exact=True),
    "episodes": MetricInfo("Episodes finished", cumulative=True),
    "cumulative-reward": MetricInfo("Cumulative reward", cumulative=True),
    "updates-to-optimal": MetricInfo("Updates until the policy is optimal", cumulative=True, exact=True),
    "start-value": MetricInfo("Estimated value of the start"),
    "start-error": MetricInfo("Squared error at the start", exact=True),
}
# The metrics that the episode loop logs itself, each with the measure that it is made from.
LOGGED = {name: column for column, name in enumerate(MEASURES)} | {"cumulative-reward": MEASURES.index("return")}
VALUE_METRICS = (
    "rms-error",
    "value-error",
    "projected-bellman-error",
    "start-value",
    "start-error",
)  # measured of the learned state values


KL_PATH = "reward-by-kl"


def kl_path_curve(kl: Floats, reward: Floats) -> LearningCurve:
    """Where a text world's policy has been, in the plane of KL divergence and true reward."""
    return LearningCurve("True reward against KL", "KL from the reference", (CurveSeries(kl, reward),), exact=True)


def metric_title(metric: str, by_step: bool) -> str:
    return "Reward" if metric == "return" and by_step else METRICS[metric].title


def count_name(setup: RunSetup, unit: LengthUnit) -> str:
    """What one of a run's counts is called on an axis."""
    algorithm = setup.choice.algorithm
    if unit == "sweeps":
        return "sweep"
    if algorithm.step_name == "step" and setup.subject.has(Capability.TABLE) and setup.problem.mdp.is_bandit:
        return "pull"
    return algorithm.step_name if unit == "steps" else "episode"


def action_gaps(problem: CompiledWorld) -> Floats:
    """V*(s) − Q*(s, a) for every pair, as one row. The row is empty if the world has no exact answer."""
    try:
        exact = problem.exact
    except InputError:
        return np.zeros((1, 0))
    return exact.losses(problem.mdp)[None]


def rms_error(mdp: MDP, values: Floats, exact: Floats) -> Floats:
    """The RMS error along the last axis, over the non-terminal states."""
    return np.asarray(np.sqrt(mean_squared_error(values[..., mdp.live], exact[..., mdp.live])))


def mean_squared_error(estimates: Floats, exact: Floats) -> Floats:
    """Along the last axis. Entries with an infinite exact value are left out, unless there are no others."""
    finite = np.isfinite(np.atleast_2d(exact)[0])
    counted = finite if finite.any() else ~finite
    with np.errstate(over="ignore"):  # a diverged estimate's error is infinite
        return np.asarray(np.mean((estimates[..., counted] - exact[..., counted]) ** 2, axis=-1))


def with_own_starts(setup: RunSetup) -> MDP:
    """The world, with its episodes beginning where this run's do."""
    mdp = setup.problem.mdp
    return replace(mdp, start=start_probabilities(mdp, setup.options))


def value_at_start(setup: RunSetup, values: Floats) -> float:
    """The mean of the values over this run's start states."""
    return start_value(with_own_starts(setup), values)


def has_no_totals(setup: RunSetup) -> bool:
    """Whether rewards add up for ever, with no discount and no end."""
    return setup.problem.dynamics.gamma == 1 and not setup.problem.dynamics.can_end


def seeks_average(setup: RunSetup) -> bool:
    """Whether the run's policy is judged by its average reward, since its totals are infinite."""
    return setup.choice.algorithm.differential and has_no_totals(setup)


def logged_curves(setup: RunSetup, log: Floats, count: int, by_step: bool, judged: bool) -> dict[str, LearningCurve]:
    """A learner's curves from its log, the most informative first. `judged` includes those that need V*."""
    mdp = setup.problem.dynamics
    if mdp.is_bandit or by_step:
        names = ["return", "regret", "optimal-action"]
    else:
        returns = ["discounted-return", "return"] if mdp.gamma < 1 else ["return"]
        if setup.problem.simulator:  # it has no exact value to set beside the discounted return
            returns.reverse()
        names = [*returns, "length", "optimal-action", "regret"]
    x, sums, means = binned(log, count)
    x_label = count_name(setup, "steps" if by_step else "episodes")
    curves = {}
    for name in names:
        kind, column = METRICS[name], MEASURES.index(name)
        if judged or not kind.exact:
            y = np.nancumsum(sums[:, column]) if kind.cumulative else means[:, column]
            shown = ~np.isnan(y)
            series = (CurveSeries(x[shown], y[shown]),)
            levels = _levels(setup) if name == names[0] and not by_step else {}
            title = metric_title(name, by_step or mdp.is_bandit)
            curves[name] = LearningCurve(title, x_label, series, levels, noisy=not kind.cumulative, exact=kind.exact)
    return curves


def _levels(setup: RunSetup) -> dict[str, float]:
    """The exact expected return that the run should approach, by its label on a plot."""
    algorithm = setup.choice.algorithm
    if setup.subject.has(Capability.REFERENCE):
        found = setup.problem.reference_so_far if setup.problem.dynamics.gamma == 1 and not algorithm.predicts else None
        return {"reference": round(found.start_value, 1)} if found and found.is_settled and found.side == FINE else {}
    if not getattr(algorithm, "explores_starts", False) and setup.behaviour_policy() is None:
        with suppress(InputError):
            if setup.kl:  # returns leave the penalty out
                return {
                    "soft optimum": value_at_start(setup, evaluate(setup.problem.mdp, setup.reference().policy).values)
                }
            return {"exact" if algorithm.predicts else "optimal": value_at_start(setup, setup.reference().values)}
    return {}


def progress_text(snapshot: Snapshot) -> str:
    counts, improvements = snapshot.counts, getattr(snapshot.extra, "improvements", None)
    if improvements is not None:
        return f"{count_phrase(counts.sweeps, 'sweep')} · {count_phrase(improvements, 'improvement')}"
    return {
        "episodes": f"{count_phrase(counts.episodes, 'episode')} · {count_phrase(counts.steps, 'step')}",
        "sweeps": f"{count_phrase(counts.sweeps, 'sweep')} · {count_phrase(counts.ticks, 'backup')}",
        "steps": count_phrase(counts.steps, count_name(snapshot.setup, "steps")),
    }[snapshot.setup.choice.algorithm.unit]
