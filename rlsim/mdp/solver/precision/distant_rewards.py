"""Breaking false ties in states so far from any goal that discounting rounds the goal away.

At −1 a move and γ 0.9, a state 300 moves from the goal is worth −10 + 2e-13. The −10 is what every move costs for
ever, and it leaves no digits for the part that says which way to go. So that *baseline* is subtracted, which keeps the
order of policies (potential-based shaping: Ng, Harada and Russell, 1999), and those states are solved again with what
is left, scaled up to 1. Repeating this reaches any distance, even one at which γ to that power underflows.
"""

import numpy as np

from rlsim.core.arrays import Flags, Floats, Ints
from rlsim.mdp.solver.action_values import TIE, action_values
from rlsim.mdp.solver.equations import ROUNDING, Equations, restrict, span
from rlsim.mdp.solver.optimal_values import optimal_values
from rlsim.numerics.interpreting import lazy_kernel

# A state is distant if its value differs from its baseline by less than this share of their size.
_DISTANT = 1e-3

# The tolerance for ties among distant states, whose rewards come from values that have lost that share of their digits.
_DISTANT_TIE = TIE / _DISTANT

# The whole border of the distant states is their goal, though parts of it may pay less by this share.
_BORDER_SLACK = 0.5


def step_baseline(system: Equations, best: Flags, gamma: float) -> Floats:
    """Per state: the value of receiving the reward of one of its best actions for ever."""
    baseline = np.zeros(system.state_count)
    _best_rewards(system, best, baseline)
    baseline /= 1 - gamma
    return baseline


def break_distant_ties(system: Equations, values: Floats, best: Flags, baseline: Floats, gamma: float) -> Floats | None:
    """Clear the flags in `best` of actions that only seem to tie. Returns each pair's hidden loss, or None."""
    # One move changes a goal's part of a value by 1 − γ of itself. A tie can be false only if that is near rounding.
    doubtful = min(_DISTANT, _DISTANT_TIE / (1 - gamma))
    losses, pairs, tied, scale, tolerance = None, None, best, 1.0, _DISTANT_TIE
    while _has_doubtful_tie(system, values, tied, baseline, system.noise_floor(), doubtful):
        system, kept, noise = _distant_equations(system, values, tied, baseline)
        if not (largest := np.abs(system.reward).max(initial=0)):
            break
        system = system._replace(reward=system.reward / largest)
        pairs, scale, tolerance = kept if pairs is None else pairs[kept], scale * largest, max(tolerance, noise)
        values, baseline = optimal_values(system, slack=_BORDER_SLACK), np.zeros(system.state_count)
        q, tied = action_values(system, values, tolerance)
        losses = np.zeros(len(best)) if losses is None else losses
        best[pairs] = tied
        losses[pairs[~tied]] = scale * (values[system.owners()] - q)[~tied]
    return losses


def _distant_equations(
    system: Equations, values: Floats, tied: Flags, baseline: Floats
) -> tuple[Equations, Ints, float]:
    """Equations for what the distant states are worth above their baselines, using only their tied actions.

    Also returns the old numbers of those pairs, and the largest share of a new reward that may be rounding.
    """
    owner, sizes = system.owners(), np.maximum(np.abs(baseline), system.noise_floor())
    distant = np.abs(values - baseline) <= _DISTANT * sizes
    q, _ = action_values(system, np.where(distant, baseline, values))
    shaped, sizes = q - baseline[owner], sizes[owner]
    shaped[np.abs(shaped) <= TIE * sizes] = 0
    kept = (tied & distant[owner]).nonzero()[0]
    paying = kept[shaped[kept] != 0]
    noise = (ROUNDING * sizes[paying] / np.abs(shaped[paying])).max(initial=0)
    return restrict(system._replace(reward=shaped), kept), kept, float(noise)


@lazy_kernel
def _best_rewards(system: Equations, best: Flags, rewards: Floats) -> None:
    for state in range(len(rewards)):
        for pair in span(system.first_pair, state):
            rewards[state] = system.reward[pair] if best[pair] else rewards[state]


@lazy_kernel
def _has_doubtful_tie(
    system: Equations, values: Floats, tied: Flags, baseline: Floats, floor: float, near: float
) -> bool:
    """Whether some state has several tied actions and a value within the share `near` of its baseline."""
    for state in range(len(values)):
        if abs(values[state] - baseline[state]) <= near * max(abs(baseline[state]), floor):
            count = 0
            for pair in span(system.first_pair, state):
                count += tied[pair]
            if count > 1:
                return True
    return False
