"""Numbers that change as a run goes on: step sizes, exploration, learning rates.

A parameter holds a plain number, which is constant, or a schedule's text such as `linear:1:0.05:500`.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator
from pydantic.fields import FieldInfo

from rlsim.core.arrays import Record
from rlsim.numerics.jit import rarely, rule

CONSTANT, LINEAR, DECAY, INVERSE, VISITS = range(5)

# How each schedule is typed. Time is episodes for a learner and steps for an optimizer.
FORMS = {
    "linear": "linear:START:END:TIME",  # a straight line from START to END, which then holds
    "decay": "decay:START:END:FACTOR",  # times FACTOR each time, down to END
    "inverse": "inverse:START:TIME",  # START·TIME / (TIME + t): half at TIME
    "visits": "visits:POWER",  # 1 / n^POWER at an entry's nth update; `average` is visits:1
}

SCHEDULE = np.dtype([("form", np.int64), ("start", float), ("end", float), ("pace", float)], align=True)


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
        case "visits", [power] if 0 < power <= 1:
            return VISITS, 1, 0, power
    raise ValueError(value)


@dataclass(frozen=True)
class Scheduled:
    """Marks a parameter that takes a schedule, all of whose values lie between 0 and `most`."""

    most: float = math.inf
    by_visits: bool = False
    automatic: bool = False  # it may be `auto`, which its algorithm replaces before a run
    clock: str = "episodes"  # what its time is counted in
    restarts: bool = False  # its time does not follow the run's counts, so it has no present value to show

    @property
    def forms(self) -> list[str]:
        """What can be typed, besides a number."""
        by_time = [form for name, form in FORMS.items() if name != "visits"]
        forms = ["average", FORMS["visits"], *by_time] if self.by_visits else by_time
        return ["auto", *forms] if self.automatic else forms

    def __get_pydantic_core_schema__(self, source: Any, handler: Callable[[Any], Any]) -> Any:
        return handler(Annotated[source, BeforeValidator(self._check)])

    def _check(self, given: Any) -> float | str:
        text = str(given).strip().lower()
        if self.automatic and text == "auto":
            return text
        try:
            value = text if ":" in text or text == "average" else float(text)
            form, start, end, _ = parse_schedule(value)
        except ValueError:
            form = -1
        if form < 0 or (form == VISITS and not self.by_visits):
            raise ValueError(f"should be a number or one of {', '.join(self.forms)}, not {given!r:.60}.")
        if not all(0 <= each <= self.most and math.isfinite(each) for each in (start, end)):
            bounds = f"between 0 and {self.most:g}" if math.isfinite(self.most) else "finite and at least 0"
            raise ValueError(f"should be {bounds}, not {given!r:.60}.")
        return value


def schedule_of(field: FieldInfo) -> Scheduled | None:
    """The field's mark, if it takes a schedule."""
    return next((mark for mark in field.metadata if isinstance(mark, Scheduled)), None)


@rule
def scheduled(schedule: Record, time: int, visits: int = 1) -> float:
    """The value at a time counted from 0, for an entry's `visits`-th update."""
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
    return math.pow(visits, -pace)
