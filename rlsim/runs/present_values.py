"""The values that a run's scheduled parameters have now, such as an ε that is falling."""

from typing import Any, NamedTuple

from rlsim.numerics.schedules import follows_visits, parse_schedule, schedule_of, scheduled
from rlsim.runs.snapshot import Snapshot


class ParsedSchedule(NamedTuple):
    """The fields of the record that a kernel reads."""

    form: int
    start: float
    end: float
    pace: float


def present_values(snapshot: Snapshot, index: int = 0) -> dict[str, float]:
    """By name, for the run's algorithm of that index. A step size by visits has the value of the last update."""
    choice, counts, found = snapshot.setup.choices[index], snapshot.counts, {}
    equation = snapshot.explanation.equation if snapshot.explanation else None
    used = [term.value for term in equation.terms.values() if term.symbol == r"\alpha"] if equation else []
    for name, field, _ in choice.parameters.knobs():
        if (mark := schedule_of(field)) and isinstance(getattr(choice.parameters, name), str):
            schedule: Any = ParsedSchedule(
                *parse_schedule(text := getattr(snapshot.settings or choice.parameters, name))
            )
            if not follows_visits(text) and not mark.restarts:
                found[name] = scheduled(
                    schedule, counts.sweeps or (counts.episodes if mark.clock == "episodes" else counts.steps)
                )
            elif name == "alpha" and used:
                found[name] = used[0]
    return found | choice.algorithm.annealed(choice.parameters, found, counts)
