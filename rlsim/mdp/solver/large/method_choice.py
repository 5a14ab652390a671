"""Which method solves a large world. Sweeps are usually far quicker, so elimination is used only if they fail."""

import numpy as np

from rlsim.core.arrays import Floats, Ints
from rlsim.core.errors import InputError
from rlsim.mdp.solver.equations import Equations
from rlsim.mdp.solver.large.modified_policy_iteration import Budget, solve_by_extrapolation, solve_from_goal
from rlsim.mdp.solver.large.nested_dissection import nested_dissection
from rlsim.mdp.solver.policy_iteration import policy_iteration

# The first try accepts very little error. Long episodes blur the digits that decide ties, and are left to elimination.
_FIRST_TRY = Budget(rounds=100, iterations=100, failures=2, error=2e-9)

# A second try is made only where elimination would cost more than this many sweeps.
_SECOND_TRY = 1000

# Multiplications, as `nested_dissection` counts them. So many take some minutes.
_MAX_ELIMINATION = 3e10

# Probabilities of ending that differ by less than this share are equal.
_SAME_LEAK = 1e-9

TOO_LONG = "this world is too large, and its episodes too long, to solve exactly. Lower γ."


def solve_without_goal(system: Equations) -> Floats | None:
    """The optimal values if only discounting ends an episode and the states mix quickly. Otherwise None."""
    same_leak = 0 < system.leak.min() >= system.leak.max() * (1 - _SAME_LEAK)
    if same_leak and (system.first_pair[1:] > system.first_pair[:-1]).all():
        return solve_by_extrapolation(system)
    return None


def solve_large(system: Equations, first_choice: Ints) -> Floats:
    """The optimal values of states in order of distance from a goal, given a policy that heads there."""
    choice = first_choice.copy()
    if (values := solve_from_goal(system, choice, _FIRST_TRY)) is not None:
        return values
    order, cost = nested_dissection(system)
    # Sweep for about as long as elimination would take.
    budget = Budget(rounds=_SECOND_TRY, iterations=int(min(cost, _MAX_ELIMINATION) / len(system.weight)), failures=2)
    if budget.iterations > _SECOND_TRY and (values := solve_from_goal(system, first_choice.copy(), budget)) is not None:
        return values
    _check_cost(cost)
    values = policy_iteration(system, choice, order)
    # Rough values may have led the sweeps to a policy that never ends.
    return values if np.isfinite(values).all() else policy_iteration(system, first_choice, order)


def elimination_order(system: Equations) -> Ints:
    """An order in which the states are cheap to eliminate, or an `InputError` if there is none."""
    order, cost = nested_dissection(system)
    _check_cost(cost)
    return order


def _check_cost(multiplications: float) -> None:
    if multiplications > _MAX_ELIMINATION:
        raise InputError(TOO_LONG)
