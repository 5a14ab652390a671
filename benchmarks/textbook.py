"""How soon each comparison of the `sutton-and-barto` lesson is drawn, after a slider moves.

python -m benchmarks.textbook
"""

import math
import time

from rlsim.files.formats.lesson_file import open_lesson, subject_of
from rlsim.lessons.lesson import Scene
from rlsim.runs.compare.parallel import compare
from rlsim.runs.compare.spec import CurveComparison
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.setup import RunSetup


def timed(setup: RunSetup, comparison: CurveComparison) -> tuple[float, float, float]:
    """The seconds until the first curve, until the last run, and of processor time."""
    began, used, first = time.perf_counter(), time.process_time(), math.inf
    for result in compare(setup, comparison):
        first = min(first, time.perf_counter() - began) if result.bands else first
    return first, time.perf_counter() - began, time.process_time() - used


def main() -> None:
    print("| Scene | First curves (target 200 ms) | Complete (target 3 s) | Processor time |\n|---|---|---|---|")
    for scene in open_lesson("sutton-and-barto").scenes:
        assert isinstance(scene, Scene)
        for comparison in filter(None, (reveal.compare and reveal.compare.comparison for reveal in scene.reveals)):
            setup = RunSetup(CompiledWorld(subject_of(scene)), scene.options)
            timed(setup, comparison.changed(runs=1, **{comparison.unit: 1}))  # loads the kernels, and solves the world
            first, whole, used = timed(setup, comparison)
            print(f"| {scene.title} | {first * 1000:.0f} ms | {whole:.2f} s | {used:.2f} s |", flush=True)


if __name__ == "__main__":
    main()
