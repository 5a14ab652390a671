"""Modified policy iteration (Puterman and Shin, 1978): each policy is evaluated only roughly before it is improved.

The evaluations may fail to converge, so values are returned only with a bound on their error.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from rlsim.core.arrays import Floats, Ints
from rlsim.mdp.solver.equations import ROUNDING, Equations
from rlsim.mdp.solver.large.iterative_evaluation import PolicyEvaluator
from rlsim.mdp.solver.large.layered_sweeps import spread_from_goal
from rlsim.mdp.solver.policy_iteration import SETTLED, Estimate, SweepResult, improve

# Half of the error that `solve` allows itself.
_ERROR = 5e-7

# An evaluation shrinks the residual by at least the first factor, and by the second when only polishing last digits.
_ROUGHEST, _POLISHING = 0.1, 0.05

# An evaluation may leave this many times the share of states that switched action, less a share that is ignored.
_ROUGHNESS_PER_SWITCH, _IGNORED_ROUGHNESS = 100, 0.01

# From this round on, a backward sweep is added: whatever is still changing must be spreading against the order.
_BACKWARD_FROM = 12

# The error bound is sought in at most this many evaluations, each of which shrinks its residual by this factor.
_BOUND_ROUNDS, _BOUND_FACTOR = 8, 0.01


class Budget(NamedTuple):
    rounds: int  # of evaluating and improving
    iterations: int  # iterations for one evaluation
    failures: int  # evaluations that may fail
    error: float = _ERROR  # the most that is accepted, as a share of max(1, |V|)


_QUICK_TRY = Budget(rounds=12, iterations=100, failures=0)


def solve_by_extrapolation(system: Equations) -> Floats | None:
    """The optimal values of a system that leaks the same everywhere, or None if its states do not mix quickly."""
    estimate = Estimate(np.zeros(system.state_count), system.first_pair[:-1].astype(np.int64), system.noise_floor())
    # While every value is 0 only the rewards count, so the first sweep skips the outcomes.
    improve(system._replace(first_outcome=np.zeros_like(system.first_outcome)), estimate, ROUNDING, False)
    chain, progress = PolicyEvaluator(system), SweepResult(system.state_count, np.inf, np.inf, 0)
    return _iterate(system, estimate, progress, chain, chain.extrapolate, _QUICK_TRY)


def solve_from_goal(system: Equations, choice: Ints, budget: Budget) -> Floats | None:
    """The optimal values of states in order of distance from a goal, or None. Improves `choice` either way."""
    estimate, chain = Estimate(np.zeros(len(choice)), choice, system.noise_floor()), PolicyEvaluator(system)
    refine, progress = partial(chain.refine, iterations=budget.iterations), SweepResult(0, np.inf, np.inf, 0)
    if system.has_choices:
        progress = spread_from_goal(system, estimate, chain)
    return _iterate(system, estimate, progress, chain, refine, budget)


def _iterate(
    system: Equations,
    estimate: Estimate,
    progress: SweepResult,
    chain: PolicyEvaluator,
    evaluate: Callable[[Floats, float], bool],
    budget: Budget,
) -> Floats | None:
    """Evaluate and improve by turns, until the values are certain or the budget is spent."""
    values, choice, _ = estimate
    leak, failures, polished = system.leak.min(), 0, True
    for done in range(budget.rounds):
        enough = _stopping_threshold(estimate, progress.lead, leak) if system.has_choices else 0
        if progress.change < enough:
            return values
        if progress.share <= SETTLED and polished:
            return values if _within_error(system, chain, estimate, budget) else None
        chain.follow(choice)
        polished = progress.share <= SETTLED  # one more round follows, since the last digits decide ties
        # Evaluate roughly while the policy is changing, and never more exactly than the answer needs.
        to_go = _POLISHING if polished else max(enough / progress.change, SETTLED / progress.share)
        roughness = _ROUGHNESS_PER_SWITCH * progress.switches / len(choice) - _IGNORED_ROUGHNESS
        factor = min(_ROUGHEST, max(roughness, _ROUGHEST * to_go))
        failures += not evaluate(values, factor) and not polished
        if failures > budget.failures:
            break
        if done >= _BACKWARD_FROM:
            improve(system, estimate, ROUNDING, True)
        progress = improve(system, estimate, ROUNDING, False)
    return None


def _stopping_threshold(estimate: Estimate, lead: float, leak: float) -> float:
    """How small a sweep's largest change must be for the values to be right, and for no tie to be hiding in them.

    No value is further off than that change divided by the least leak.
    """
    sizes = np.abs(estimate.values)
    allowed = min(_ERROR * min(1, max(estimate.floor, sizes.min())), lead / 2)
    return float(leak * allowed - 2 * ROUNDING * max(sizes.max(), estimate.floor))


def _within_error(system: Equations, chain: PolicyEvaluator, estimate: Estimate, budget: Budget) -> bool:
    """Whether settled values are within the error allowed: their residuals add up over the rest of an episode."""
    values, choice, floor = estimate
    if not np.isfinite(values).all():
        return False
    sizes = np.abs(values)
    sizes.clip(min=1, out=sizes)
    if SETTLED * max(sizes.max(), floor) <= budget.error * sizes.min() * system.leak.min():
        return True
    allowed, residuals = budget.error * sizes, SETTLED * np.maximum(sizes, floor)
    if (_bound_from_costs(system, estimate, residuals) <= allowed).all():
        return True
    # Treat the residuals as rewards. Any values that a sweep would not raise bound their sum, so aim at double.
    total = np.zeros(len(values))
    chain.follow(choice)
    chain.equations.reward[:] = 2 * residuals
    for _ in range(_BOUND_ROUNDS):
        if not chain.refine(total, _BOUND_FACTOR, budget.iterations):
            break
        if (chain.backed_up(total) - total <= residuals).all():
            return bool((total <= allowed).all())
    return False


def _bound_from_costs(system: Equations, estimate: Estimate, residuals: Floats) -> Floats | float:
    """A bound on the sum of the residuals, if each step has a cost: a value then limits how many steps are left.

    Taking a `prize` off the end of every episode lowers all values by that much, and makes the last step cost too.
    """
    reward, leak = system.reward[estimate.choice], system.leak[estimate.choice]
    prize = 1 + (reward[leak > 0] / leak[leak > 0]).max(initial=0)
    costs = prize * leak - reward - residuals
    return (residuals / costs).max() * (prize - estimate.values) if costs.min() > 0 else np.inf
