"""The values that a run's scheduled parameters have now, such as an ε that is falling."""

from rlsim.numerics.schedules import follows_visits, schedule_of, value_at
from rlsim.runs.snapshot import Snapshot


def present_values(snapshot: Snapshot, index: int = 0) -> dict[str, float]:
    """By name, for the run's algorithm of that index. A step size by visits has the value of the last update."""
    choice, counts, found = snapshot.setup.choices[index], snapshot.counts, {}
    equation = snapshot.explanation.equation if snapshot.explanation else None
    used = [term.value for term in equation.terms.values() if term.symbol == r"\alpha"] if equation else []
    for name, field, _ in choice.parameters.knobs():
        if (mark := schedule_of(field)) and isinstance(getattr(choice.parameters, name), str):
            text = getattr(snapshot.settings or choice.parameters, name)
            if not follows_visits(text) and not mark.restarts:
                time = counts.sweeps or (counts.episodes if mark.clock == "episodes" else counts.steps)
                found[name] = value_at(text, time)
            elif name == "alpha" and used:
                found[name] = used[0]
            elif name == "value_alpha" and (visits := _visits_of_updated(snapshot)):
                found[name] = value_at(text, 0, visits)
    return found | choice.algorithm.annealed(choice.parameters, found, counts)


def _visits_of_updated(snapshot: Snapshot) -> int:
    """How often the value of the last update's state has been updated, which is the n of a critic's step size."""
    updated = snapshot.explanation.updated if snapshot.explanation else None
    return int(snapshot.tables.visits[updated.state]) if updated and snapshot.tables else 0
