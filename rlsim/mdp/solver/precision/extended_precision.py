"""Policy iteration for episodes so long that one step's reward is lost in the rounding of a value.

Which action is best then lies in the differences between values. So values are never rounded here: they are Python's
integers, in units of the least float, and are corrected until every equation holds to the rounding of its differences.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rlsim.core.arrays import Flags, Floats, Ints
from rlsim.core.errors import InputError
from rlsim.mdp.solver.action_values import TIE
from rlsim.mdp.solver.equations import STOP, Equations, merge
from rlsim.mdp.solver.large.method_choice import TOO_LONG
from rlsim.mdp.solver.optimal_values import TOO_LARGE, for_elimination
from rlsim.mdp.solver.policy_iteration import first_policy, policy_iteration
from rlsim.mdp.solver.reachability import first_pairs, reverse_graph
from rlsim.mdp.solver.state_elimination import triangulate

# The number 1, in units of the smallest float.
_ONE = 2**1074

# Rounds of evaluation and improvement before the world is refused.
_MAX_ROUNDS = 300

# A value that is the sum of this many ordinary rewards has too few digits left to show one of them.
_LONG_HORIZON = 1e7

# From this many on, a tie may hide a loss that adds up. That is checked in worlds small enough to do it quickly.
_DOUBTFUL_HORIZON = 1e4
_MAX_STATES_TO_CHECK = 2500


def needs_extended_precision(system: Equations, values: Floats, best: Flags) -> bool:
    """Whether some value is the sum of so many ordinary rewards, not one great prize, that floats may mislead."""
    small_world = len(values) <= _MAX_STATES_TO_CHECK
    doubtful = small_world and np.count_nonzero(best) > np.count_nonzero(np.diff(system.first_pair))
    horizon = _DOUBTFUL_HORIZON if doubtful else _LONG_HORIZON
    if system.leak.min(initial=1) > 1 / horizon:
        return False
    finite = np.isfinite(values)
    top = max(values.max(where=finite, initial=0), -values.min(where=finite, initial=0))
    if top <= 2 * max(system.reward.max(), -system.reward.min()):
        return False
    small = np.count_nonzero((system.reward != 0) & (-top / horizon < system.reward) & (system.reward < top / horizon))
    return bool(2 * small > np.count_nonzero(system.reward))


def refine_solution(system: Equations, values: Floats, q: Floats, best: Flags) -> None:
    """Correct, in place, the finite optimal values that floats gave, and the flags of their best pairs."""
    pairs = (np.isfinite(q) & np.isfinite(values)[system.owners()]).nonzero()[0]
    resting = ((values == 0) & (system.first_pair[1:] > system.first_pair[:-1])).nonzero()[0]
    finite, rows, renamed = merge(system, pairs, resting, np.arange(system.state_count), fold=False)
    values[renamed >= 0], tied = solve_precisely(finite)
    best[rows[rows != STOP]] = tied[rows != STOP]


def solve_precisely(system: Equations, first_best: Flags | None = None, strict: bool = False) -> tuple[Floats, Flags]:
    """The optimal values and the best pairs. It starts from `first_best`, or else from the best that floats find.

    With `strict`, one step's reward breaks a tie even for an action that may lead to vastly different values.
    """
    graph = reverse_graph(system)
    choice = first_policy(system, graph)[1] if first_best is None else first_pairs(graph, first_best)
    ordered, choice, order = for_elimination(system, choice)
    if first_best is None:
        policy_iteration(ordered, choice)
    exact, tied = _improve_exactly(ordered, choice, strict)
    place, best = order.argsort(), np.empty_like(tied)
    best[place[graph.owner].argsort(kind="stable")] = tied
    return (exact / _ONE).astype(float)[place], best


def _improve_exactly(system: Equations, choice: Ints, strict: bool) -> tuple[NDArray[Any], Flags]:
    """The optimal values in units, and the pairs that tie for the best.

    This is iterative refinement: with the advantages as rewards, a policy's values are the error in the present ones.
    """
    owner, values, gain = system.owners(), np.zeros(len(choice), object), system.reward
    for _ in range(_MAX_ROUNDS):
        values += _exact_values(system._replace(reward=gain), choice)
        gain, margin = _advantages(system, values, strict)
        gain[np.abs(gain) <= margin / 2] = 0  # rounding, summed over every step, would hide the real errors
        if not gain[choice].any():
            leader = np.lexsort((-gain, owner))[system.first_pair[:-1]]
            tied = gain >= gain[leader][owner] - np.maximum(margin, margin[leader][owner])
            if tied[choice].all():
                return values, tied
            choice = np.where(tied[choice], choice, leader)
    raise InputError(TOO_LONG)


def _exact_values(system: Equations, choice: Ints) -> NDArray[Any]:
    """From the last state back, each value as that of its likeliest successor plus a difference."""
    reduced, rounded = triangulate(system, choice)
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


def _advantages(system: Equations, values: NDArray[Any], strict: bool) -> tuple[Floats, Floats]:
    """Per pair: its value less that of its state, and how far rounding may have moved that."""
    owner = system.owners()
    pair = np.arange(len(owner)).repeat(np.diff(system.first_outcome))
    weight, rises = system.weight[: len(pair)], values[system.next_state[: len(pair)]] - values[owner[pair]]
    terms = np.abs(system.reward)
    if strict:  # summed as integers, so that huge rises and falls cancel exactly
        rise = np.diff(np.append(0, _times(rises, weight).cumsum())[system.first_outcome])
        change = ((rise - _times(values[owner], system.leak)) / _ONE).astype(float)
    else:
        lost, products = system.leak * (values / _ONE).astype(float)[owner], (rises / _ONE).astype(float) * weight
        change = np.bincount(pair, products, len(owner)) - lost
        terms += np.abs(lost) + np.bincount(pair, np.abs(products), len(owner))
    usual = np.median(np.abs(system.reward[system.reward != 0])) if system.reward.any() else 0
    return system.reward + change, TIE * np.maximum(terms, usual)


def _times(integers: NDArray[Any], probabilities: Floats) -> NDArray[Any]:
    """The products, exact to one unit. A float is a 53-bit integer times a power of 2."""
    fraction, exponent = np.frexp(probabilities)
    return np.asarray((integers * (fraction * 2**53).astype(int).astype(object)) >> (53 - exponent).astype(object))
