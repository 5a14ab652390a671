"""Eligibility traces with an entry for each weight."""

from rlsim.algorithms.engine import Step, rule
from rlsim.algorithms.engine.eligibility_traces import EligibilityTraces, decay_traces
from rlsim.algorithms.features.vectors import FeatureVector
from rlsim.core.arrays import Floats
from rlsim.numerics.jit import at

_NOT_QUITE_ZERO = 1e-300  # a listed trace is never 0, or it would be listed again


@rule
def fade(traces: EligibilityTraces, step: Step, factor: float) -> None:
    """z ← factor · z, except that each episode begins with z = 0."""
    decay_traces(traces, factor if step.time > 0 else 0.0)


@rule
def mark(traces: EligibilityTraces, amount: float, x: FeatureVector, replacing: bool) -> None:
    """z ← z + amount · x. A replacing trace becomes whichever of the two is larger in size, which is 1 for a tile."""
    for active in range(len(x.indices)):
        entry, added = at(x.offset + x.indices[active]), amount * x.values[active]
        old = traces.z[entry]
        if old == 0:
            traces.nonzero[at(traces.counts.length)] = entry
            traces.counts.length += 1
        new = (added if abs(added) >= abs(old) else old) if replacing else old + added
        traces.z[entry] = new if new != 0 else _NOT_QUITE_ZERO


@rule
def clear(traces: EligibilityTraces, x: FeatureVector) -> None:
    """z ← 0 for the features that are active in x."""
    for index in x.indices:
        entry = at(x.offset + index)
        traces.z[entry] = _NOT_QUITE_ZERO if traces.z[entry] != 0 else 0.0


@rule
def scale(traces: EligibilityTraces, rho: float) -> None:
    """z ← ρ z."""
    if rho != 1:
        decay_traces(traces, rho)


@rule
def add_traces(weights: Floats, amount: float, traces: EligibilityTraces) -> None:
    """w ← w + amount · z."""
    for entry in traces.nonzero[: traces.counts.length]:
        weights[entry] += amount * traces.z[entry]


@rule
def dot_traces(weights: Floats, traces: EligibilityTraces) -> float:
    """wᵀz."""
    total = 0.0
    for entry in traces.nonzero[: traces.counts.length]:
        total += weights[entry] * traces.z[entry]
    return total
