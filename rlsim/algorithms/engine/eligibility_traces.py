"""Eligibility traces. Only the entries that have one are listed, so an update costs by those and not by the world."""

from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import Field

from rlsim.algorithms.engine.agent import AgentState, step_size, toward
from rlsim.algorithms.engine.allocator import Allocator, record_dtype
from rlsim.algorithms.engine.update_record import UpdateRecord
from rlsim.core.arrays import Floats, Ints, Record
from rlsim.core.explanation import Equation, Term, TermRole
from rlsim.core.model import Knob
from rlsim.numerics.jit import rule
from rlsim.numerics.schedules import scheduled

Lambda = Annotated[
    float,
    Field(
        alias="lambda", ge=0, le=1, title="Trace decay", description="How far back an error is shared. 0 is one step."
    ),
    Knob("λ", (0, 1), main=True),
]
TraceKind = Annotated[
    Literal["accumulating", "replacing"],
    Field(title="Traces", description="Whether another visit adds 1 to a trace, or sets it to 1."),
    Knob(),
]

NEGLIGIBLE = 1e-10


class EligibilityTraces(NamedTuple):
    trace: Floats  # per entry
    listed: Ints  # the entries whose trace is not 0
    list: Record  # its `length`


def allocate_traces(blank: Allocator, entries: int) -> EligibilityTraces:
    return EligibilityTraces(
        blank.buffer(entries), blank.buffer(entries, dtype=np.uint32), blank.buffer(dtype=record_dtype(length=int))
    )


def traces_of(agent: AgentState[EligibilityTraces]) -> Floats:
    return agent.own.trace if agent.settings.lambda_ > 0 else np.zeros(0)


@rule
def update_with_traces(
    agent: AgentState[EligibilityTraces],
    estimates: Floats,
    visits: Ints,
    step: Record,
    pair: int,
    entry: int,
    target: float,
) -> None:
    """Move `entry` toward its target, and each recently visited one by the same error, in proportion to its trace."""
    own, settings = agent.own, agent.settings
    _fade(own, settings.gamma * settings.lambda_ if step.time > 0 else 0.0)
    if own.trace[entry] == 0:
        own.listed[own.list.length] = entry
        own.list.length += 1
    own.trace[entry] = own.trace[entry] + 1 if settings.traces.accumulating else 1.0

    toward(agent, step.state, pair, estimates[entry], target, step_size(agent, visits, entry))
    error = target - estimates[entry]
    for each in own.listed[: own.list.length]:
        estimates[each] += scheduled(settings.alpha, agent.now.episode, visits[each]) * error * own.trace[each]
    agent.last.new = estimates[entry]


@rule
def _fade(own: EligibilityTraces, factor: float) -> None:
    kept = 0
    for each in own.listed[: own.list.length]:
        own.trace[each] *= factor
        if own.trace[each] < NEGLIGIBLE:
            own.trace[each] = 0
        else:
            own.listed[kept] = each
            kept += 1
    own.list.length = kept


def explain_traces(record: UpdateRecord, entry: int, symbol: str, future: str) -> dict[str, Any]:
    """The equations and the note of an update with traces."""
    last, own = record.last, record.agent.own
    old, error = Term(symbol, last.old, TermRole.UPDATED), Term(r"\delta", last.target - last.old)
    terms = {
        "old": old,
        "reward": record.reward,
        "gamma": record.gamma,
        "future": Term(future, last.future, TermRole.SOURCE),
    }
    terms |= {"error": error, "alpha": Term(r"\alpha", last.alpha), "trace": Term("z" + symbol[1:], own.trace[entry])}
    others = own.list.length - 1
    return {
        "working": (Equation(error, "$reward + $gamma * $future - $old", terms, assigns=False),),
        "equation": Equation(Term(symbol, last.new, TermRole.UPDATED), "$old + $alpha * $error * $trace", terms),
        "note": f"The same error moves {others} more with a trace, each by its own." if others else "",
    }
