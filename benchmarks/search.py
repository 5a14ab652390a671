"""The speed of the methods that plan and search, and how well tree search plays: `python -m benchmarks.search`."""

import time

import numpy as np

import rlsim
from rlsim.algorithms.catalogue import with_defaults
from rlsim.core.progress import Breakpoints, RunLimit
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.options import RunOptions
from rlsim.runs.setup import RunSetup
from rlsim.runs.start import start_run

METHODS = "dyna-q", "dyna-q:kappa=0.001", "prioritized-sweeping", "rtdp", "mcts"
PLAYED = {"discount-grid": 100, "four-by-three": 100, "dyna-maze": 10, "windy-grid": 5, "cliff-walking": 5}


def ticks_a_second(subject, method):
    problem = CompiledWorld(subject)
    run = start_run(RunSetup(problem, RunOptions(algorithms=(with_defaults(method, problem.mdp),))), measured=False)
    began = time.process_time()
    run.advance(RunLimit(ticks=2_000_000), Breakpoints())
    return run.counts.ticks / (time.process_time() - began)


def main():
    small = builtin("dyna-maze").changed(step_reward=-0.01)
    large = small.changed(map=["." * 299 + "+", *["." * 300] * 298, "S" + "." * 299])
    print("| Millions of ticks a second | 47 states | 90,000 states |\n|---|---|---|")
    for method in METHODS:
        print(f"| `{method}` |", *(f"{ticks_a_second(each, method) / 1e6:.1f} |" for each in (small, large)))
    print("\n| World | Mean return of `mcts` | Optimum |\n|---|---|---|")
    for name, runs in PLAYED.items():
        curves = rlsim.compare(name, "mcts", runs=runs, episodes=2, metric="discounted-return")
        print(f"| `{name}` | {np.mean(curves['mcts'].mean):.2f} | {rlsim.solve(name).start_value:.2f} |")


if __name__ == "__main__":
    main()
