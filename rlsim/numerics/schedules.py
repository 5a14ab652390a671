"""Numbers that change as a run goes on: step sizes, exploration, learning rates.

A parameter holds a plain number, which is constant, or a schedule's text such as `linear:1:0.05:500`.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import BeforeValidator
from pydantic.fields import FieldInfo

from rlsim.core.arrays import Record
from rlsim.numerics.jit import rarely, rule

CONSTANT, LINEAR, DECAY, INVERSE, VISITS, INVERSE_VISITS = range(6)

# How each schedule is typed. Time is episodes for a learner and steps for an optimizer.
FORMS = {
    "linear": "linear:START:END:TIME",  # a straight line from START to END, which then holds
    "decay": "decay:START:END:FACTOR",  # times FACTOR each time, down to END
    "inverse": "inverse:START:TIME",  # START·TIME / (TIME + t): half at TIME
    "visits": "visits:POWER",  # 1 / n^POWER at an entry's nth update; `average` is visits:1
    "inverse-visits": "inverse-visits:START:N0",  # START·N0 / (N0 + N), after N visits
}

SCHEDULE = np.dtype([("form", np.int64), ("start", float), ("end", float), ("pace", float)], align=True)


class ParsedSchedule(NamedTuple):
    """The fields of the record that a kernel reads."""

    form: int
    start: float
    end: float
    pace: float


def parse_schedule(value: float | str) -> tuple[int, float, float, float]:
    """The fields of a `SCHEDULE` record."""
    if not isinstance(value, str):
        return CONSTANT, value, value, 1
    name, *numbers = ("visits:1" if value == "average" else value).split(":")
    match name, [float(each) for each in numbers]:
        case "linear", [start, end, time] if time > 0:
            return LINEAR, start, end, time
        case "decay", [start, end, factor] if 0 < factor <= 1 and end <= start:
            return DECAY, start, end, factor
        case "inverse", [start, time] if 0 < time < math.inf:
            return INVERSE, start, 0, time
        case "inverse-visits", [start, visits] if 0 < visits < math.inf:
            return INVERSE_VISITS, start, 0, visits
        case "visits", [power] if 0 < power <= 1:
            return VISITS, 1, 0, power
    raise ValueError(value)


@dataclass(frozen=True)
class Scheduled:
    """Marks a parameter that takes a schedule, all of whose values lie between 0 and `most`."""

    most: float = math.inf
    by_visits: bool = False  # it may follow the number of an entry's updates
    by_state_visits: bool = False  # it may follow the number of visits to the agent's state
    automatic: bool = False  # it may be `auto`, which its algorithm replaces before a run
    clock: str = "episodes"  # what its time is counted in
    restarts: bool = False  # its time does not follow the run's counts, so it has no present value to show

    @property
    def forms(self) -> list[str]:
        """What can be typed, besides a number."""
        forms = [form for name, form in FORMS.items() if "visits" not in name]
        if self.by_visits or self.by_state_visits:
            forms.append(FORMS["inverse-visits"])
        if self.by_visits:
            forms = ["average", FORMS["visits"], *forms]
        return ["auto", *forms] if self.automatic else forms

    def __get_pydantic_core_schema__(self, source: Any, handler: Callable[[Any], Any]) -> Any:
        return handler(Annotated[source, BeforeValidator(self._check)])

    def _check(self, given: Any) -> float | str:
        text = str(given).strip().lower()
        if self.automatic and text == "auto":
            return text
        try:
            value = text if ":" in text or text == "average" else float(text)
            _, start, end, _ = parse_schedule(value)
            is_offered = isinstance(value, float) or text.split(":")[0] in (form.split(":")[0] for form in self.forms)
        except ValueError:
            is_offered = False
        if not is_offered:
            raise ValueError(f"should be a number or one of {', '.join(self.forms)}, not {given!r:.60}.")
        if not all(0 <= each <= self.most and math.isfinite(each) for each in (start, end)):
            bounds = f"between 0 and {self.most:g}" if math.isfinite(self.most) else "finite and at least 0"
            raise ValueError(f"should be {bounds}, not {given!r:.60}.")
        return value


def follows_visits(value: float | str) -> bool:
    """Whether a parameter's value differs from one state or pair to another, by how often each was visited."""
    return parse_schedule(value)[0] in (VISITS, INVERSE_VISITS)


def value_at(value: float | str, time: int, visits: int = 1) -> float:
    """`scheduled`, for a parameter as it is typed."""
    record: Any = ParsedSchedule(*parse_schedule(value))
    return scheduled(record, time, visits)


def schedule_of(field: FieldInfo) -> Scheduled | None:
    """The field's mark, if it takes a schedule."""
    return next((mark for mark in field.metadata if isinstance(mark, Scheduled)), None)


@rule
def scheduled(schedule: Record, time: int, visits: int = 1) -> float:
    """The value at a time counted from 0, for an entry's `visits`-th update or visit."""
    if schedule.form == CONSTANT:
        return float(schedule.start)
    if rarely(schedule.form != VISITS or schedule.pace != 1):
        return _changing(schedule, time, visits)
    return 1 / visits


@rule
def _changing(schedule: Record, time: int, visits: int) -> float:
    start, end, pace = float(schedule.start), float(schedule.end), float(schedule.pace)
    if schedule.form == LINEAR:
        return start + (end - start) * min(time / pace, 1.0)
    if schedule.form == DECAY:
        return max(start * math.pow(pace, time), end)
    if schedule.form == INVERSE:
        return start * pace / (pace + time)
    if schedule.form == INVERSE_VISITS:
        return start * pace / (pace + visits - 1)
    return math.pow(visits, -pace)
