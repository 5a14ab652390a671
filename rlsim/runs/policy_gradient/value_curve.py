"""The exact value of a policy that is a single number, as on the short corridor (Sutton and Barto, example 13.1)."""

import numpy as np

from rlsim.algorithms.policy_gradient.learner import PolicyLearner
from rlsim.core.arrays import Floats
from rlsim.core.explanation import format_number
from rlsim.core.world_cache import world_cache
from rlsim.mdp.exact.evaluate import evaluate_batch, start_value
from rlsim.mdp.policies import uniform_policy
from rlsim.mdp.table import MDP
from rlsim.runs.metrics import with_own_starts
from rlsim.runs.setup import RunSetup
from rlsim.runs.snapshot import CurveSeries, LearningCurve

_MAX_PAIRS_PLOTTED = 200
_PROBABILITIES = np.linspace(0, 1, 501)
_SPANNED = (_PROBABILITIES > 0.039) & (_PROBABILITIES < 0.961)  # nearer to 0 or 1, the value may be as low as −∞


def has_one_probability(setup: RunSetup) -> bool:
    """Whether the policy is a single number: all states have the same two actions, and look alike to the learner."""
    learner = setup.choice.algorithm
    if not isinstance(learner, PolicyLearner) or setup.problem.simulator:
        return False
    mdp = setup.problem.mdp
    if mdp.why_no_table or mdp.unknown_means or mdp.pair_count > _MAX_PAIRS_PLOTTED:
        return False
    if len(mdp.action_names) != 2 or (mdp.action_counts[mdp.live] != 2).any() or setup.kl:
        return False
    features = learner.features(setup.choice.parameters, setup.problem.dynamics)
    rows = features.matrix[np.arange(mdp.pair_count) if features.by_action else mdp.state_of]
    reference = setup.reference_policy() if learner.takes_policy else uniform_policy(mdp)
    like = np.argmax(mdp.action == np.arange(2)[:, None], axis=1)[mdp.action]  # the first pair with each action
    return not (rows != rows[like]).nnz and np.array_equal(reference, reference[like])


def best_one_probability_policy(setup: RunSetup) -> Floats:
    """The policy at the top of the curve."""
    mdp, values = _all_values(setup)
    probability = _PROBABILITIES[np.nan_to_num(values, nan=-np.inf).argmax()]
    return np.asarray(np.where(mdp.action == 1, probability, 1 - probability))


def value_curve(setup: RunSetup, policy: Floats) -> LearningCurve:
    """The value of the start against the probability of the second action, with the learner's `policy` as a point."""
    mdp, values = _all_values(setup)
    probability = policy[mdp.action == 1][:1]
    value = _values_at(mdp, probability) if np.isfinite(probability).all() else probability
    series = [CurveSeries(_PROBABILITIES, values, "exact")]
    if np.isfinite(values).any():
        best = int(np.nanargmax(values))
        series = [CurveSeries(_PROBABILITIES, values, f"exact: best {_point_text(_PROBABILITIES[best], values[best])}")]
    series.append(CurveSeries(probability, value, f"learner: {_point_text(probability[0], value[0])}", dotted=True))
    shown = np.append(values[_SPANNED | (values > values[_SPANNED].max())], value)
    shown = shown[np.isfinite(shown)]
    low, high = (float(shown.min()), float(shown.max())) if len(shown) else (0.0, 0.0)
    room = 0.08 * (high - low) or 1.0
    name, ranges = mdp.action_names[1], ((0.0, 1.0), (low - room, high + room))
    title = f"Value against π({name})"
    return LearningCurve(title, f"the probability of {name}", tuple(series), exact=True, ranges=ranges)


@world_cache(maxsize=4)
def _all_values(setup: RunSetup) -> tuple[MDP, Floats]:
    mdp = with_own_starts(setup)
    return mdp, _values_at(mdp, _PROBABILITIES)


def _values_at(mdp: MDP, probabilities: Floats) -> Floats:
    policies = np.where(mdp.action == 1, probabilities[:, None], 1 - probabilities[:, None])
    values = np.array([start_value(mdp, each) for each in evaluate_batch(mdp, policies)])
    return np.where(np.isfinite(values), values, np.nan)


def _point_text(probability: float, value: float) -> str:
    return f"{format_number(value, 1 if abs(value) >= 10 else 2)} at {format_number(probability, 2)}"
