"""The average reward per step, which ranks policies at γ = 1 where their totals are infinite.

The best actions there are those with the highest differential value (Sutton and Barto, section 10.3). Every policy
that takes only such actions has the best average reward from every state.
"""

import numpy as np

from rlsim.core.arrays import Flags, Floats
from rlsim.mdp.solver.action_values import action_values
from rlsim.mdp.solver.equations import ROUNDING, Equations, restrict
from rlsim.mdp.solver.optimal_values import optimal_values
from rlsim.mdp.solver.precision.extended_precision import solve_precisely

# Two average rewards are equal when they differ by less than this share of their size.
AVERAGE_TIE = 1e-9

# The average reward is the limit of (1 − γ) V as γ tends to 1. These are values of 1 − γ: the first stands for that
# limit, and the second is one that floats can solve, to find a good policy to start from.
_VANISHING_DISCOUNT = 1e-50
_ROUGH_DISCOUNT = 1e-7

# Value iteration moves each value only this share of the way, or it would oscillate on a periodic loop.
_STEP_SIZE = 0.7

# If this many sweeps do not bring its bounds this many times closer, it leaps ahead with a discounted solution.
_SWEEPS, _GOOD_PROGRESS = 32, 4

# A leap discounts so little that the gap between the bounds adds up to this many times the range of the values. It can
# then see that a distant loop which pays only that much more is worth the journey.
_LEAP_REACH = 10


def average_rewards(system: Equations, values: Floats, best: Flags) -> Floats:
    """Per state: the best average reward, which is 0 where the total in `values` is finite.

    `best` flags the pairs with the best total. Where that is infinite, it is narrowed to the best on average.
    """
    averages, owner = np.zeros(len(values)), system.owners()
    for states in values == np.inf, values == -np.inf:  # no best action leads from the one kind to the other
        if states.any():
            pairs = (best & states[owner]).nonzero()[0]
            endless = restrict(system, pairs)
            averages[states], best[pairs] = _relative_value_iteration(endless) or _vanishing_discount(endless)
    return averages


def _relative_value_iteration(system: Equations) -> tuple[float, Flags] | None:
    """The quick way, which works if every state has the same average reward. Otherwise it returns None.

    That average lies between the least and the greatest change that a sweep makes (Odoni, 1969).
    """
    staying = system.leak == 0
    inner = restrict(system, staying.nonzero()[0])
    if inner.state_count < system.state_count:
        return None
    values, last_gap, gap_at_leap = np.zeros(inner.state_count), np.inf, np.inf
    while True:
        for _ in range(_SWEEPS):
            q, tied = action_values(inner, values)
            change = np.maximum.reduceat(q, inner.first_pair[:-1]) - values
            low, high = change.min(), change.max()
            if high - low <= ROUNDING * max(-low, high, -values.min()):
                best = staying.copy()
                best[staying] = tied
                # Leaving has an average of 0, so it can be ignored only where staying pays.
                return ((low + high) / 2, best) if low > 0 or staying.all() else None
            values += _STEP_SIZE * change
            values -= values.max()
        if not _GOOD_PROGRESS * (high - low) < last_gap:
            if not high - low < gap_at_leap / 2:
                return None
            # With the advantages as rewards, the discounted values are nearly the error in the present ones.
            advantages = action_values(inner, values)[0] - values[inner.owners()] - high
            discount = min(_ROUGH_DISCOUNT, (high - low) / (_LEAP_REACH * max(-low, high, -values.min())))
            values += optimal_values(_discounted(inner._replace(reward=advantages), discount))
            values, gap_at_leap = values - values.max(), high - low
        last_gap = high - low


def _vanishing_discount(system: Equations) -> tuple[Floats, Flags]:
    """The sure way, for any world: solve it with a γ so near 1 that only the average reward shows in (1 − γ) V."""
    scale = np.abs(system.reward).max()
    system, first_best = system._replace(reward=system.reward / scale), np.ones(len(system.reward), bool)
    if system.has_choices:
        rough = _discounted(system, _ROUGH_DISCOUNT)
        _, first_best = action_values(rough, optimal_values(rough))
    values, best = solve_precisely(_discounted(system, _VANISHING_DISCOUNT), first_best, strict=True)
    return _VANISHING_DISCOUNT * values * scale, best


def _discounted(system: Equations, discount: float) -> Equations:
    return system._replace(gamma=1 - discount, leak=system.leak + discount * (1 - system.leak))
