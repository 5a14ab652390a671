"""Where the optimal policy changes as one number of a world moves along its slider."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rlsim.core.arrays import Flags, Floats
from rlsim.mdp.exact.solve import NoTotalError, solve
from rlsim.mdp.table import MDP

# A reward moves values along straight lines, so an action that is best at two points is best between them. γ and slip
# can bring an action back, and an interval shorter than one of these steps may then be missed.
_STEPS = 32
_PRECISION = 5e-7


class _SolvedPoint(NamedTuple):
    at: float
    q: Floats
    best: Flags
    infinite: Floats  # per state: its value if that is infinite, else 0; 1 everywhere if some state has no total


def flip_points(mdp_at: Callable[[float], MDP], low: float, high: float) -> list[float]:
    """In order and to 1e-6: the points where some state must change its action, or a value turns infinite.

    `mdp_at` must keep the states and actions the same.
    """
    precision = max(_PRECISION, 1e-12 * max(abs(low), abs(high)))
    ahead = [_probe(mdp_at, at) for at in np.linspace(high, low, _STEPS + 1).tolist()]
    left, mdp = ahead.pop(), mdp_at(low)
    held = left.best  # the actions that have been best ever since their state last flipped
    flips: list[float] = []
    guesses = 0
    while ahead:
        right = ahead[-1]
        broken = (mdp.per_state(np.add, held & right.best) == 0)[mdp.state_of]
        if broken.any() or not np.array_equal(left.infinite, right.infinite):
            crossing = _crossing(mdp, left, right, held, broken)
            if right.at - left.at > precision:
                guesses += 1  # every fourth guess bisects, in case interpolation converges slowly
                at = crossing if guesses % 4 else (left.at + right.at) / 2
                ahead.append(_probe(mdp_at, min(max(at, left.at + 0.4 * precision), right.at - 0.4 * precision)))
                continue
            if not flips or crossing - flips[-1] > 4 * precision:
                flips.append(round(crossing, 6) + 0.0)  # adding 0 turns −0 into 0
            guesses = 0
        held, left = right.best & (held | broken), ahead.pop()
    return flips


def _probe(mdp_at: Callable[[float], MDP], at: float) -> _SolvedPoint:
    mdp = mdp_at(at)
    try:
        exact = solve(mdp)
    except NoTotalError:
        unknown = np.full(mdp.pair_count, np.nan)
        return _SolvedPoint(at, unknown, np.ones(mdp.pair_count, bool), np.ones(mdp.state_count))
    return _SolvedPoint(at, exact.q, exact.best, np.where(np.isinf(exact.values), exact.values, 0))


def _crossing(mdp: MDP, left: _SolvedPoint, right: _SolvedPoint, held: Flags, broken: Flags) -> float:
    """Interpolate linearly to where a held action is first overtaken. If that is not possible, take the midpoint."""

    def lead(probe: _SolvedPoint) -> Floats:
        old, new = (mdp.per_state(np.maximum, np.where(each, probe.q, -np.inf)) for each in (held, right.best))
        return np.asarray((old - new)[mdp.state_of[broken]])

    with np.errstate(invalid="ignore", divide="ignore"):
        before = lead(left)
        shares = before / (before - lead(right))
    usable = len(shares) and np.isfinite(shares).all() and np.array_equal(left.infinite, right.infinite)
    return left.at + (right.at - left.at) * (float(shares.min().clip(0, 1)) if usable else 0.5)
