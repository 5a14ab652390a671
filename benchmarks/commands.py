"""From a new process to the window, to its first values, and to a command's answer."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import rlsim
from benchmarks.measuring import duration, heading, row, within
from benchmarks.screen import screen

STUDENTS = 200
FIRST_USES = (
    "solve four-by-three",
    *(f"run four-by-three -a {name}" for name in ("q-learning --episodes 100", "dqn --episodes 100", "rlhf")),
    "run mountain-car -a semi-gradient-sarsa --episodes 10",
    "run cart-pole -a ppo --steps 1000",
)


def window(**environment):
    """Seconds to the first frame, and to the first with values."""
    began = time.monotonic()
    said = subprocess.check_output([sys.executable, "-m", "benchmarks.driving"], env=os.environ | environment)
    return [float(moment) - began for moment in said.split()]


def command(*arguments, **environment):
    began = time.monotonic()
    subprocess.run(
        [sys.executable, "-m", "rlsim", *arguments], check=True, capture_output=True, env=os.environ | environment
    )
    return time.monotonic() - began


def marking(folder):
    exact = rlsim.solve("cliff-walking")
    (folder / "class").mkdir()
    for student in range(STUDENTS):
        exact.save(folder / f"class/{student}.json")
    rlsim.evaluate("cliff-walking", exact)  # so that the kernels are in the cache
    seconds = command("evaluate", "cliff-walking", folder / "class", "-o", folder / "marks.csv")
    assert (folder / "marks.csv").read_text("utf-8").count(".json,true,true") == STUDENTS
    return seconds


if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    heading("Starting, and commands", "What", "Time", "Target")
    with screen(), TemporaryDirectory() as empty:
        launches = [window(RLSIM_WARM="0") for _ in range(4)][1:]
        shown, valued = map(statistics.median, zip(*launches, strict=True))
        within("Launch to the window", shown, 1)
        within("Launch to the first values", valued, 2)
        within("The same with no kernel compiled yet", window(RLSIM_CACHE=empty, RLSIM_WARM="1")[1], 6)
    for typed, target in ("--help", 0.3), ("solve toy-grid", 1):
        within(f"`rlsim {typed}`", statistics.median(command(*typed.split()) for _ in range(3)), target)
    with TemporaryDirectory() as scratch:
        within(f"`rlsim evaluate` on {STUDENTS} policies", marking(Path(scratch)), 3)
    heading("Waiting for the compiler", "Command", "With an empty cache", "The next time")
    for typed in FIRST_USES:
        with TemporaryDirectory() as empty:
            row(f"`rlsim {typed}`", *(duration(command(*typed.split(), RLSIM_CACHE=empty)) for _ in range(2)))
