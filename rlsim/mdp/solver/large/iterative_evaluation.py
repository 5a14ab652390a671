"""Two ways to evaluate a policy approximately, by sweeps. Each returns whether it succeeded."""

from typing import NamedTuple

import numpy as np

from rlsim.core.arrays import Floats, Ints
from rlsim.mdp.solver.equations import ROUNDING, STOP, Equations, backup, length, one_pair_each, span
from rlsim.numerics.jit import at, kernel, rule, vector_rule

# One call of BiCGSTAB shrinks the residual by this factor at most, and has succeeded if it does by the second.
_LEAST_FACTOR, _USEFUL_FACTOR = 1e-4, 0.1

# The spread of the residuals is set by the two worst states. A typical state is about this many times nearer.
_WORST_TO_TYPICAL = 6

# Over-relaxation diverges in a state that moves to states not yet swept with more than this probability.
_MAX_UNSWEPT = 0.35

# Changes below this share of a value are rounding, which in large values would hide the real errors of small ones.
_NOISE = ROUNDING / 16


class _BiCGStabVectors(NamedTuple):
    """The working vectors of BiCGSTAB, each with an entry per state."""

    residual: Floats
    shadow: Floats
    direction: Floats
    image: Floats  # of the direction
    residual_image: Floats
    swept: Floats


class PolicyEvaluator:
    """Evaluates a policy that keeps changing. It holds that policy's equations, packed tightly for fast sweeps."""

    def __init__(self, system: Equations) -> None:
        count = system.state_count
        first_outcome = np.zeros(count + 1, np.uint32)
        _make_room(system, first_outcome)
        rows = np.empty(first_outcome[-1]), np.empty(first_outcome[-1], np.uint32), np.empty(count), np.empty(count)
        self._system, self.equations = system, Equations(one_pair_each(count), first_outcome, *rows)
        self._followed: Ints | int = STOP
        self._relaxation = np.empty(count)
        self._vectors = _BiCGStabVectors(*np.empty((6, count)))

    def follow(self, choice: Ints) -> None:
        _follow(self._system, choice, np.flatnonzero(choice != self._followed), self.equations, self._relaxation)
        self._followed = choice.copy()

    def backed_up(self, values: Floats) -> Floats:
        """The values after one synchronous sweep, valid until the next call."""
        _back_up(self.equations, values, self._vectors.swept)
        return self._vectors.swept

    def extrapolate(self, values: Floats, factor: float) -> bool:
        """Shrink the residual by a factor, where the leak is the same everywhere and states soon mix.

        The only error that is slow to fade is then the one that all states share, and the mean residual gives it.
        """
        enough, last = None, np.inf
        while True:
            spread = _extrapolate(self.equations, self._system.leak[0], values, self._vectors.swept)
            enough = enough or max(_WORST_TO_TYPICAL * factor * spread, ROUNDING * abs(values[0]))
            if spread <= enough or not spread < last / 2:
                return bool(spread <= enough)
            last = spread
            for _ in range(2):
                _back_up(self.equations, values, values)

    def refine(self, values: Floats, factor: float, iterations: int) -> bool:
        """Shrink the residual by a factor (10,000 at most), or at least tenfold, in so many iterations.

        Sweeps in place are combined by BiCGSTAB (van der Vorst, 1992).
        """
        before = values.copy()
        alignment = left = _start_bicgstab(self.equations, self._relaxation, values, self._vectors)
        start, enough = left, max(factor, _LEAST_FACTOR) ** 2 * left
        for _ in range(iterations):
            if not enough < left < np.inf:
                break
            alignment, left = _bicgstab_step(self.equations, self._relaxation, values, self._vectors, alignment, enough)
        if not left <= start < np.inf:
            values[:] = before
        return bool(left <= max(enough, _USEFUL_FACTOR**2 * start) < np.inf)


@kernel
def _back_up(chain: Equations, old: Floats, new: Floats) -> None:
    for state in range(len(old)):
        new[state] = backup(chain, state, old)


@kernel
def _extrapolate(chain: Equations, leak: float, values: Floats, swept: Floats) -> float:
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
def _make_room(system: Equations, first_outcome: Ints) -> None:
    """Room in each state's row for any of its pairs, so that a change of choice moves no other row."""
    for state in range(len(first_outcome) - 1):
        widest = 1
        for pair in span(system.first_pair, state):
            widest = max(widest, length(system.first_outcome, pair))
        first_outcome[state + 1] = first_outcome[state] + widest


@kernel
def _follow(system: Equations, choice: Ints, changed: Ints, chain: Equations, relaxation: Floats) -> None:
    for index in range(len(changed)):
        state = at(changed[index])
        pair = at(choice[state])
        place, unswept = at(chain.first_outcome[state]), 0.0
        for outcome in span(system.first_outcome, pair):
            chain.weight[place] = system.gamma * system.weight[outcome]
            chain.next_state[place] = system.next_state[outcome]
            unswept += chain.weight[place] if system.next_state[outcome] >= state else 0.0
            place += at(1)
        for spare in range(place, at(chain.first_outcome[state + at(1)])):
            chain.weight[spare], chain.next_state[spare] = 0, state
        chain.reward[state] = system.reward[pair]
        # Over-relax as if the states not yet swept will change as this one does, which is ideal along a corridor.
        relaxation[state] = 1 / (1 - unswept) if unswept < _MAX_UNSWEPT else 1.0


@rule
def _sweep(chain: Equations, relaxation: Floats, pay: float, swept: Floats, drop: Floats) -> None:
    """A sweep in place, with or without the rewards, that notes how far each value drops."""
    for state in range(len(swept)):
        excess = swept[state] - pay * chain.reward[state] if pay else swept[state]
        for outcome in span(chain.first_outcome, state):
            excess -= chain.weight[outcome] * swept[chain.next_state[outcome]]
        drop[state] = relaxation[state] * excess
        swept[state] -= drop[state]


@vector_rule
def _dot(left: Floats, right: Floats) -> float:
    total = 0.0
    for index in range(len(left)):
        total += left[index] * right[index]
    return total


@kernel
def _start_bicgstab(chain: Equations, relaxation: Floats, values: Floats, vectors: _BiCGStabVectors) -> float:
    residual, shadow, direction, image, _, swept = vectors
    for state in range(len(values)):
        swept[state] = values[state]
    _sweep(chain, relaxation, 1.0, swept, image)
    for state in range(len(values)):
        rise = -image[state] if abs(image[state]) > _NOISE * abs(values[state]) else 0.0
        residual[state] = shadow[state] = direction[state] = swept[state] = rise
    return _dot(residual, residual)


@kernel
def _bicgstab_step(
    chain: Equations, relaxation: Floats, values: Floats, vectors: _BiCGStabVectors, alignment: float, enough: float
) -> tuple[float, float]:
    """One iteration. Returns the residual's products with its shadow and with itself."""
    residual, shadow, direction, image, residual_image, swept = vectors
    _sweep(chain, relaxation, 0.0, swept, image)
    alpha = alignment / _dot(shadow, image)
    for state in range(len(values)):
        values[state] += alpha * direction[state]
        residual[state] = swept[state] = residual[state] - alpha * image[state]
    left = _dot(residual, residual)
    if left <= enough:
        return alignment, left
    _sweep(chain, relaxation, 0.0, swept, residual_image)
    omega = _dot(residual_image, residual) / _dot(residual_image, residual_image)
    aligned = -omega * _dot(shadow, residual_image)
    beta = aligned / alignment * alpha / omega
    for state in range(len(values)):
        values[state] += omega * residual[state]
        residual[state] -= omega * residual_image[state]
        direction[state] = swept[state] = residual[state] + beta * (direction[state] - omega * image[state])
    return aligned, _dot(residual, residual)
