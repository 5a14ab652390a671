"""Policy iteration for episodes so long that one step's reward is lost in the rounding of a value.

Which action is best then lies in the differences between values. So values are never rounded here: they are Python's
integers, in units of the least float, and are corrected until every equation holds to the rounding of its differences.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rlsim.core.arrays import Flags, Floats, Ints
from rlsim.core.errors import InputError
from rlsim.mdp.solver.elimination import reduce
from rlsim.mdp.solver.lookahead import TIE
from rlsim.mdp.solver.optimum import TOO_LARGE, TOO_LONG, for_elimination, iterate_policies
from rlsim.mdp.solver.system import STOP, System, merge

_ONE = 2**1074
_MOST_ROUNDS = 300


def lingers(system: System, values: Floats) -> bool:
    """Whether some value is the sum of over ten million ordinary rewards, rather than one great prize."""
    if system.leak.min(initial=1) > 1e-7:
        return False
    finite = np.isfinite(values)
    top = max(values.max(where=finite, initial=0), -values.min(where=finite, initial=0))
    if top <= 2 * max(system.reward.max(), -system.reward.min()):
        return False
    small = np.count_nonzero((system.reward != 0) & (-top / 1e7 < system.reward) & (system.reward < top / 1e7))
    return bool(2 * small > np.count_nonzero(system.reward))


def sharpen(system: System, values: Floats, q: Floats, best: Flags) -> None:
    """Put right the finite ones among optimal values that were found with floats, and the flags of the best pairs."""
    pairs = (np.isfinite(q) & np.isfinite(values)[system.owners()]).nonzero()[0]
    resting = ((values == 0) & (system.first_pair[1:] > system.first_pair[:-1])).nonzero()[0]
    finite, rows, renamed = merge(system, pairs, resting, np.arange(system.state_count))
    ordered, choice, order = for_elimination(finite)
    iterate_policies(ordered, choice)
    exact, tied = _improve_exactly(ordered, choice)
    place = order.argsort()
    values[renamed >= 0] = (exact / _ONE)[place]
    rows = rows[place[finite.owners()].argsort(kind="stable")]
    best[rows[rows != STOP]] = tied[rows != STOP]


def _improve_exactly(system: System, choice: Ints) -> tuple[NDArray[Any], Flags]:
    """The optimal values in units, and the pairs that tie for the best.

    With advantages for rewards, a policy's values are what the present ones lack. So each round also mends the last.
    """
    owner, values, gain = system.owners(), np.zeros(len(choice), object), system.reward
    for _ in range(_MOST_ROUNDS):
        values += _exact_values(system._replace(reward=gain), choice)
        gain, margin = _advantages(system, values)
        gain[np.abs(gain) <= margin / 2] = 0  # mere rounding at every step would drown what is left to mend
        if not gain[choice].any():
            leader = np.lexsort((-gain, owner))[system.first_pair[:-1]]
            tied = gain >= gain[leader][owner] - np.maximum(margin, margin[leader][owner])
            if tied[choice].all():
                return values, tied
            choice = np.where(tied[choice], choice, leader)
    raise InputError(TOO_LONG)


def _exact_values(system: System, choice: Ints) -> NDArray[Any]:
    """From the last state back, each value as that of its likeliest successor plus a difference."""
    reduced, rounded = reduce(system, choice)
    if not np.isfinite(rounded).all():
        raise InputError(TOO_LARGE)
    values = np.zeros(len(choice), object)
    for state in reversed(range(len(choice))):
        row = slice(*reduced.first_outcome[state : state + 2])
        weights, later = reduced.weight[row], values[reduced.next_state[row]]
        base = later[weights.argmax()] if len(later) and weights.max() > reduced.leak[state] else 0
        above = reduced.reward[state] - reduced.leak[state] * (base / _ONE) + weights @ ((later - base) / _ONE)
        numerator, denominator = float(above).as_integer_ratio()
        values[state] = base + numerator * (_ONE // denominator)
    return values


def _advantages(system: System, values: NDArray[Any]) -> tuple[Floats, Floats]:
    """Per pair: its value less that of its state, and how far rounding may have moved that."""
    owner = system.owners()
    pair = np.arange(len(owner)).repeat(np.diff(system.first_outcome))
    outcomes = slice(len(pair))
    rises = ((values[system.next_state[outcomes]] - values[owner[pair]]) / _ONE).astype(float) * system.weight[outcomes]
    lost = system.leak * (values / _ONE).astype(float)[owner]
    gain = system.reward - lost + np.bincount(pair, rises, len(owner))
    terms = np.abs(system.reward) + np.abs(lost) + np.bincount(pair, np.abs(rises), len(owner))
    usual = np.median(np.abs(system.reward[system.reward != 0])) if system.reward.any() else 0
    return gain, TIE * np.maximum(terms, usual)
