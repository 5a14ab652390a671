"""Policy iteration for large worlds, in which values are only brought nearer to each policy's before it is improved.

Nothing here is sure to converge, and nothing is taken on trust: values are returned only with a bound on their error.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from rlsim.core.arrays import Floats, Ints
from rlsim.mdp.solver.approximation import Chain
from rlsim.mdp.solver.improvement import Estimate, Progress, find_layers, guess_values, improve, send_wave
from rlsim.mdp.solver.system import ROUNDING, System

# Half of the error that `solve` allows itself.
_ERROR = 5e-7

# A sweep that changes no value by more than this share of its size has nothing left to give.
_SETTLED = 5 * ROUNDING


class Effort(NamedTuple):
    rounds: int  # of evaluating and improving
    patience: int  # iterations for one evaluation
    setbacks: int  # evaluations that may fail
    error: float = _ERROR  # the most that is accepted, as a share of max(1, |V|)


def sweep_mixed(system: System) -> Floats | None:
    """The optimal values of a system that leaks the same everywhere, or None if its states do not mix quickly."""
    estimate = Estimate(np.zeros(system.state_count), system.first_pair[:-1].astype(np.int64), system.noise_floor())
    # While every value is 0 only the rewards count, so the first sweep is spared the outcomes.
    improve(system._replace(first_outcome=np.zeros_like(system.first_outcome)), estimate, ROUNDING, False)
    chain, progress = Chain(system), Progress(system.state_count, np.inf, np.inf, 0)
    return _iterate(system, estimate, progress, chain, chain.shift, Effort(rounds=12, patience=100, setbacks=0))


def sweep_ordered(system: System, choice: Ints, effort: Effort) -> Floats | None:
    """The optimal values of states in order of distance from a goal, or None. Improves `choice` either way."""
    estimate, chain = Estimate(np.zeros(len(choice)), choice, system.noise_floor()), Chain(system)
    refine, progress = partial(chain.refine, patience=effort.patience), Progress(0, np.inf, np.inf, 0)
    if system.has_choices:
        progress = _spread_from_goal(system, estimate, chain)
    return _iterate(system, estimate, progress, chain, refine, effort)


def _spread_from_goal(system: System, estimate: Estimate, chain: Chain) -> Progress:
    """Send waves for as long as each does much good. Most worlds with a goal need one, and nothing after it."""
    values, choice, floor = estimate
    layers, first_choice = find_layers(system, choice), choice.astype(np.int32)
    hoped, few = 1e-3, system.state_count / 1000

    def wave() -> Progress:
        send_wave(system, estimate, layers)
        return improve(system, estimate, ROUNDING, False)

    def was_too_high(progress: Progress) -> bool:
        return bool(progress.switches >= few and progress.share > 0.3 and system.leak.min() == 0)

    # From too low, good news spreads out with the wave. From too high, states would keep turning their backs on it.
    if system.reward.min() < 0:
        guess_values(system, estimate)
        values -= np.abs(values) / 2
    progress = wave()
    if was_too_high(progress):  # with no discount, setbacks can be far worse than pauses
        values[:], choice[:] = 0, first_choice
        chain.follow(choice)
        chain.refine(values, 0.1, patience=100)
        values -= np.abs(values) / 2
        progress = wave()
    if was_too_high(progress):  # and costs pile up with distance
        values -= 2 * floor * np.arange(len(layers) - 1).repeat(np.diff(layers))
        progress = wave()
    while (progress.switches >= few or progress.share > 1e-9) and _SETTLED < progress.share < hoped:
        hoped, progress = progress.share / 30, wave()
    return progress


def _iterate(
    system: System,
    estimate: Estimate,
    progress: Progress,
    chain: Chain,
    evaluate: Callable[[Floats, float], bool],
    effort: Effort,
) -> Floats | None:
    """Evaluate and improve by turns, until the values are certain or the effort is spent."""
    values, choice, _ = estimate
    leak, setbacks, polished = system.leak.min(), 0, True
    for done in range(effort.rounds):
        enough = _small_change(estimate, progress.lead, leak) if system.has_choices else 0
        if progress.change < enough:
            return values
        if progress.share <= _SETTLED and polished:
            return values if _is_close(system, chain, estimate, effort) else None
        chain.follow(choice)
        polished = progress.share <= _SETTLED  # by the round that follows: the last digits decide ties
        # Evaluate roughly while the policy is changing, and no further than the end is away.
        to_go = 0.05 if polished else max(enough / progress.change, _SETTLED / progress.share)
        factor = min(0.1, max(100 * progress.switches / len(choice) - 0.01, to_go / 10))
        setbacks += not evaluate(values, factor) and not polished
        if setbacks > effort.setbacks:
            break
        if done >= 12:  # news that is still on its way must be travelling against the order
            improve(system, estimate, ROUNDING, True)
        progress = improve(system, estimate, ROUNDING, False)
    return None


def _small_change(estimate: Estimate, lead: float, leak: float) -> float:
    """How small a sweep's largest change must be for the values to be right, and for no tie to be hiding in them.

    No value is further off than that change divided by the least leak.
    """
    sizes = np.abs(estimate.values)
    allowed = min(_ERROR * min(1, max(estimate.floor, sizes.min())), lead / 2)
    return float(leak * allowed - 2 * ROUNDING * max(sizes.max(), estimate.floor))


def _is_close(system: System, chain: Chain, estimate: Estimate, effort: Effort) -> bool:
    """Whether settled values are within the error allowed: their residuals add up over the rest of an episode."""
    values, choice, floor = estimate
    if not np.isfinite(values).all():
        return False
    sizes = np.abs(values)
    sizes.clip(min=1, out=sizes)
    if _SETTLED * max(sizes.max(), floor) <= effort.error * sizes.min() * system.leak.min():
        return True
    allowed, residuals = effort.error * sizes, _SETTLED * np.maximum(sizes, floor)
    # With the residuals as rewards, anything that a sweep would not raise is above their total. Aim at double.
    total = np.zeros(len(values))
    chain.follow(choice)
    chain.equations.reward[:] = 2 * residuals
    for _ in range(8):
        if not chain.refine(total, 0.01, effort.patience):
            break
        if (chain.backed_up(total) - total <= residuals).all():
            return bool((total <= allowed).all())
    return False
