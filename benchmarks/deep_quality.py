"""In how many of ten seeds dqn and rlhf, with their defaults, find a good policy. The grids are drawn at random."""

import sys
import time

import numpy as np

import rlsim
from rlsim.core.progress import RunLimit
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.options import RunOptions
from rlsim.runs.setup import RunSetup
from rlsim.runs.timeline.timeline import Timeline
from rlsim.worlds.grid import Grid

SEEDS = range(10)
LEGEND = {"+": {"reward": 1, "terminal": True}, "-": {"reward": -1, "terminal": True}}
RULES = [(0.9, 0, 0), (0.95, -0.02, 0.1), (1, -0.04, 0.2), (0.99, 0, 0.2), (0.99, -0.01, 0), (0.9, 0, 0.2)] * 2


def random_grids():
    """5×5 with three walls and two pits, and a goal that is at least five moves away and worth going to."""
    random = np.random.default_rng(3)
    for gamma, step_reward, slip in RULES:
        while True:
            cells = random.permutation(list("S+--###".ljust(25, "."))).reshape(5, 5)
            keys = {"gamma": gamma, "step_reward": step_reward, "slip": slip}
            grid = Grid.checked({"map": ["".join(row) for row in cells], "legend": LEGEND, **keys})
            distance = np.abs(np.argwhere(cells == "S") - np.argwhere(cells == "+")).sum()
            if distance >= 5 and rlsim.evaluate(grid, rlsim.solve(grid).policy).start_value > 0.2:
                yield f"{'/'.join(grid.map)} γ {gamma} step {step_reward} slip {slip}", grid
                break


def count(algorithm, world, least=None, **length):
    verdicts = [rlsim.evaluate(world, rlsim.run(world, algorithm, seed=seed, **length).policy) for seed in SEEDS]
    return sum(each.start_value >= (least or 0.9 * each.optimal_start_value) for each in verdicts)


def wait_for_next_pair(name):
    """Milliseconds of processor time from a person's judgement to the next pair, with 100 judgements behind it."""
    options = RunOptions(algorithms=("rlhf",))
    timeline = Timeline(RunSetup(CompiledWorld(builtin(name)), options))
    timeline.advance(RunLimit())
    judgement = timeline.snapshot().extra.fitted.question.judged(for_left=1)
    began = time.process_time()
    timeline.change(RunSetup(CompiledWorld(builtin(name).changed(judgements=[judgement])), options))
    timeline.advance(RunLimit())
    timeline.snapshot()
    return 1000 * (time.process_time() - began)


def main(algorithms):
    worlds = [(name, name) for name in ("four-by-three", "football")] + list(random_grids())
    for algorithm in algorithms:
        length = {"steps": 50_000} if algorithm.startswith("dqn") else {}
        print(f"{algorithm}: seeds of {len(SEEDS)} that earn 90% of the optimum (on the cliff, −17)")
        print(f"{count(algorithm, 'cliff-walking', -17, **length):4}  cliff-walking", flush=True)
        for name, world in worlds:
            print(f"{count(algorithm, world, **length):4}  {name}", flush=True)
    for name in "four-by-three", "frozen-lake-8x8":
        print(f"rlhf on {name}: the next pair in {wait_for_next_pair(name):.0f} ms")


if __name__ == "__main__":
    main(sys.argv[1:] or ["dqn", "rlhf"])
