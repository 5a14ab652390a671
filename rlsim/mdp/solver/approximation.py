"""Two ways to bring values nearer to a policy's by sweeps. Either may fail, and says so."""

from typing import NamedTuple

import numpy as np

from rlsim.core.arrays import Floats, Ints
from rlsim.mdp.solver.system import ROUNDING, STOP, System, backup, length, one_each, span
from rlsim.numerics.compiling import at, kernel, rule, vector_rule


class _Vectors(NamedTuple):
    """BiCGSTAB's, each with an entry per state."""

    residual: Floats
    shadow: Floats
    direction: Floats
    image: Floats  # of the direction
    residual_image: Floats
    swept: Floats


class Chain:
    """The equations of a policy that keeps changing, packed tightly for sweeping."""

    def __init__(self, system: System) -> None:
        count = system.state_count
        first_outcome = np.zeros(count + 1, np.uint32)
        _make_room(system, first_outcome)
        rows = np.empty(first_outcome[-1]), np.empty(first_outcome[-1], np.uint32), np.empty(count), np.empty(count)
        self._system, self.equations = system, System(one_each(count), first_outcome, *rows)
        self._followed: Ints | int = STOP
        self._boost = np.empty(count)
        self._vectors = _Vectors(*np.empty((6, count)))

    def follow(self, choice: Ints) -> None:
        _follow(self._system, choice, np.flatnonzero(choice != self._followed), self.equations, self._boost)
        self._followed = choice.copy()

    def backed_up(self, values: Floats) -> Floats:
        """The values after one synchronous sweep, valid until the next call."""
        _back_up(self.equations, values, self._vectors.swept)
        return self._vectors.swept

    def shift(self, values: Floats, factor: float) -> bool:
        """Shrink the residual by a factor, where the leak is the same everywhere and states soon mix.

        The only error that is slow to fade is then the one that all states share, and the mean residual gives it.
        """
        enough, last = None, np.inf
        while True:
            spread = _shift(self.equations, self._system.leak[0], values, self._vectors.swept)
            # The spread is set by the two worst states, and the typical one gains more.
            enough = enough or max(6 * factor * spread, ROUNDING * abs(values[0]))
            if spread <= enough or not spread < last / 2:
                return bool(spread <= enough)
            last = spread
            for _ in range(2):
                _back_up(self.equations, values, values)

    def refine(self, values: Floats, factor: float, patience: int) -> bool:
        """Shrink the residual by a factor (10,000 at most), or at least tenfold, in so many iterations.

        Sweeps in place are combined by BiCGSTAB (van der Vorst, 1992).
        """
        before = values.copy()
        alignment = left = _begin(self.equations, self._boost, values, self._vectors)
        start, enough = left, max(factor, 1e-4) ** 2 * left
        for _ in range(patience):
            if not enough < left < np.inf:
                break
            alignment, left = _iterate(self.equations, self._boost, values, self._vectors, alignment, enough)
        if not left <= start < np.inf:
            values[:] = before
        return bool(left <= max(enough, start / 100) < np.inf)


@kernel
def _back_up(chain: System, old: Floats, new: Floats) -> None:
    for state in range(len(old)):
        new[state] = backup(chain, state, old)


@kernel
def _shift(chain: System, leak: float, values: Floats, swept: Floats) -> float:
    """A synchronous sweep, plus what its mean rise would add up to. Returns how far apart the rises are."""
    total, low, high = 0.0, np.inf, -np.inf
    for state in range(len(values)):
        swept[state] = backup(chain, state, values)
        rise = swept[state] - values[state]
        total, low, high = total + rise, min(low, rise), max(high, rise)
    to_come = total / len(values) * (1 / leak - 1)
    for state in range(len(values)):
        values[state] = swept[state] + to_come
    return high - low if np.isfinite(total) else np.nan


@kernel
def _make_room(system: System, first_outcome: Ints) -> None:
    """Room in each state's row for any of its pairs, so that a change of choice moves no other row."""
    for state in range(len(first_outcome) - 1):
        widest = 1
        for pair in span(system.first_pair, state):
            widest = max(widest, length(system.first_outcome, pair))
        first_outcome[state + 1] = first_outcome[state] + widest


@kernel
def _follow(system: System, choice: Ints, changed: Ints, chain: System, boost: Floats) -> None:
    for index in range(len(changed)):
        state = at(changed[index])
        pair = at(choice[state])
        place, unswept = at(chain.first_outcome[state]), 0.0
        for outcome in span(system.first_outcome, pair):
            chain.weight[place], chain.next_state[place] = (
                system.gamma * system.weight[outcome],
                system.next_state[outcome],
            )
            unswept += chain.weight[place] if system.next_state[outcome] >= state else 0.0
            place += at(1)
        for spare in range(place, at(chain.first_outcome[state + at(1)])):
            chain.weight[spare], chain.next_state[spare] = 0, state
        chain.reward[state] = system.reward[pair]
        # Expect the states not yet swept to move as this one does. Along a corridor that is the best over-relaxation,
        # and spares a sweep for every slip backwards; where most of the way is unswept it would diverge.
        boost[state] = 1 / (1 - unswept) if unswept < 0.35 else 1.0


@rule
def _sweep(chain: System, boost: Floats, pay: float, swept: Floats, drop: Floats) -> None:
    """A sweep in place, with or without the rewards, that notes how far each value drops."""
    for state in range(len(swept)):
        excess = swept[state] - pay * chain.reward[state] if pay else swept[state]
        for outcome in span(chain.first_outcome, state):
            excess -= chain.weight[outcome] * swept[chain.next_state[outcome]]
        drop[state] = boost[state] * excess
        swept[state] -= drop[state]


@vector_rule
def _dot(left: Floats, right: Floats) -> float:
    total = 0.0
    for index in range(len(left)):
        total += left[index] * right[index]
    return total


@kernel
def _begin(chain: System, boost: Floats, values: Floats, vectors: _Vectors) -> float:
    residual, shadow, direction, image, _, swept = vectors
    for state in range(len(values)):
        swept[state] = values[state]
    _sweep(chain, boost, 1.0, swept, image)
    for state in range(len(values)):
        # Mere rounding in large values would drown what is left to do in small ones.
        rise = -image[state] if abs(image[state]) > ROUNDING / 16 * abs(values[state]) else 0.0
        residual[state] = shadow[state] = direction[state] = swept[state] = rise
    return _dot(residual, residual)


@kernel
def _iterate(
    chain: System, boost: Floats, values: Floats, vectors: _Vectors, alignment: float, enough: float
) -> tuple[float, float]:
    """One iteration. Returns the residual's products with its shadow and with itself."""
    residual, shadow, direction, image, residual_image, swept = vectors
    _sweep(chain, boost, 0.0, swept, image)
    alpha = alignment / _dot(shadow, image)
    for state in range(len(values)):
        values[state] += alpha * direction[state]
        residual[state] = swept[state] = residual[state] - alpha * image[state]
    left = _dot(residual, residual)
    if left <= enough:
        return alignment, left
    _sweep(chain, boost, 0.0, swept, residual_image)
    omega = _dot(residual_image, residual) / _dot(residual_image, residual_image)
    aligned = -omega * _dot(shadow, residual_image)
    beta = aligned / alignment * alpha / omega
    for state in range(len(values)):
        values[state] += omega * residual[state]
        residual[state] -= omega * residual_image[state]
        direction[state] = swept[state] = residual[state] + beta * (direction[state] - omega * image[state])
    return aligned, _dot(residual, residual)
