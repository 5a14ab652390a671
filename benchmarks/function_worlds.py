"""Worlds that a function describes, and the answer after an edit of a built-in world. The times are CPU times."""

import time

import rlsim
from benchmarks.measuring import forget_peak, heading, judged, megabytes, row, within
from rlsim.runs.continuous.reference import COARSE, FINE

ACTIONS = range(4)


def corridor(state, action, length=125_000):
    yield 0.8, min(state + action, length - 1), -1, False
    yield 0.2, max(state - 1, 0), -1, False


def seconds(work, *arguments):
    began = time.process_time()
    work(*arguments)
    return time.process_time() - began


def a_million_outcomes():
    own = seconds(lambda: [0 for state in range(125_000) for action in ACTIONS for _ in corridor(state, action)])
    rlsim.from_function(lambda *_: [(1, 0, 0, True)], ACTIONS, 0)  # imports what it needs
    forget_peak()
    before, whole = megabytes(), seconds(rlsim.from_function, corridor, ACTIONS, 0)
    within("`from_function` with a million outcomes, beyond the function's own time", whole - own, 3)
    more = megabytes(peak=True) - before
    row("Its memory", f"{more:.0f} MB", judged("300 MB", more <= 300))


def after_an_edit(name, key, values, answer=rlsim.solve):
    """The slowest of these edits, from the changed world to its answer."""
    answer(rlsim.load(name))
    return max(seconds(answer, rlsim.load(name, **{key: value})) for value in values)


def reference(side):
    return lambda world: world.problem().reference_answer(side)


if __name__ == "__main__":
    heading("Worlds from functions, and edits", "What", "Measured", "Target")
    a_million_outcomes()
    within("`car-rental` changed, to the exact answer", after_an_edit("car-rental", "first_requests", [2, 4.5]), 0.3)
    within("The same for `racetrack`", after_an_edit("racetrack", "noise", [0.2, 0.4]), 0.3)
    within("The same for `random-walk-1000`", after_an_edit("random-walk-1000", "jump", [99, 101]), 0.3)
    for name, side, target in ("coarse", COARSE, 0.1), ("fine", FINE, 1):
        slowest = after_an_edit("mountain-car", "force", [0.0008, 0.0015], reference(side))
        within(f"`mountain-car` changed, to its {name} reference answer", slowest, target)
