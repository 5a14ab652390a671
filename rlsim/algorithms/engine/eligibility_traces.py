"""Eligibility traces. The entries that have a trace are listed, so an update need not visit the whole table."""

from typing import Any, NamedTuple

import numpy as np

from rlsim.algorithms.engine.agent import AgentState
from rlsim.algorithms.engine.allocator import Allocator
from rlsim.algorithms.engine.update_record import UpdateRecord
from rlsim.core.arrays import Floats, Ints, Record
from rlsim.core.explanation import Equation, Term, TermRole
from rlsim.numerics.jit import rule

NEGLIGIBLE = 1e-10


class EligibilityTraces(NamedTuple):
    z: Floats  # per state or pair
    nonzero: Ints  # begins with the entries whose trace is not 0
    counts: Record  # the `length` of that list


def allocate_traces(allocator: Allocator, entries: int) -> EligibilityTraces:
    return EligibilityTraces(
        allocator.buffer(entries), allocator.buffer(entries, dtype=np.uint32), allocator.record(length=int)
    )


def traces_of(agent: AgentState[EligibilityTraces]) -> Floats:
    return agent.extra.z if agent.settings.lambda_ > 0 else np.zeros(0)


@rule
def raise_trace(traces: EligibilityTraces, entry: int, accumulating: bool) -> None:
    """z ← z + 1 for an accumulating trace, and z ← 1 for a replacing one."""
    if traces.z[entry] == 0:
        traces.nonzero[traces.counts.length] = entry
        traces.counts.length += 1
    traces.z[entry] = traces.z[entry] + 1 if accumulating else 1.0


@rule
def decay_traces(traces: EligibilityTraces, factor: float) -> None:
    """z ← factor · z for every entry. A trace that has become negligible is dropped."""
    kept = 0
    for entry in traces.nonzero[: traces.counts.length]:
        traces.z[entry] *= factor
        if abs(traces.z[entry]) < NEGLIGIBLE:
            traces.z[entry] = 0
        else:
            traces.nonzero[kept] = entry
            kept += 1
    traces.counts.length = kept


def explain_traces(record: UpdateRecord, entry: int, symbol: str, next_value: str) -> dict[str, Any]:
    """The equations and the note of an update with traces."""
    last, traces = record.update, record.agent.extra
    old, error = Term(symbol, last.old, TermRole.UPDATED), Term(r"\delta", last.target - last.old)
    terms = record.target_terms(next_value) | {"old": old, "error": error}
    terms |= {"alpha": Term(r"\alpha", last.alpha), "trace": Term("z" + symbol[1:], traces.z[entry])}
    others = traces.counts.length - 1
    return {
        "working": (Equation(error, "$reward + $gamma * $next_value - $old", terms, assigns=False),),
        "equation": Equation(Term(symbol, last.new, TermRole.UPDATED), "$old + $alpha * $error * $trace", terms),
        "note": f"The same error moves {others} more with a trace, each by its own." if others else "",
    }
