"""Times worlds that a function describes: `python benchmarks/function_worlds.py`. The times are CPU times."""

import resource
import time

import rlsim

ACTIONS = range(4)


def corridor(state, action, length=125_000):
    yield 0.8, min(state + action, length - 1), -1, False
    yield 0.2, max(state - 1, 0), -1, False


def seconds(work):
    began = time.process_time()
    work()
    return time.process_time() - began


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def a_million_outcomes():
    own = seconds(lambda: [0 for state in range(125_000) for action in ACTIONS for _ in corridor(state, action)])
    rlsim.from_function(lambda *_: [(1, 0, 0, True)], ACTIONS, 0)  # imports what it needs
    before, whole = peak_megabytes(), seconds(lambda: rlsim.from_function(corridor, ACTIONS, 0))
    print(
        f"A million outcomes: {whole - own:.2f} s beyond the function's {own:.2f} s, {peak_megabytes() - before:.0f} MB"
    )


def an_edit(name, key, values):
    rlsim.solve(name)
    worlds = [rlsim.load(name, **{key: value}) for value in values]
    table, answer = min(
        ((seconds(each.problem), seconds(lambda each=each: rlsim.solve(each))) for each in worlds), key=sum
    )
    print(f"{name}, {key} changed: {1000 * table:.0f} ms to the table, and {1000 * answer:.0f} ms more to solve")


if __name__ == "__main__":
    a_million_outcomes()
    an_edit("car-rental", "first_requests", [2, 2.5, 3.5, 4, 4.5])
    an_edit("racetrack", "noise", [0.2, 0.3, 0.4])
    an_edit("random-walk-1000", "jump", [99, 101, 102])
