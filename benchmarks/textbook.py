"""How soon each comparison of the `sutton-and-barto` lesson is drawn, after a slider moves."""

import time

from benchmarks.measuring import duration, heading, is_chosen, judged, row
from rlsim.files.formats.lesson_file import open_lesson, subject_of
from rlsim.runs.compare.parallel import compare
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.setup import RunSetup


def timed(setup, comparison):
    """The seconds by the clock and of the processor: until every curve has begun, and until the last run."""
    began, used, moments = time.perf_counter(), time.process_time(), []
    for result in compare(setup, comparison):
        if len(result.bands) == len(comparison.curves):
            moments.append((time.perf_counter() - began, time.process_time() - used))
    return moments[0], moments[-1]


def main():
    heading("The book's comparisons", "Scene", "First curves", "Complete", "Processor time for each", "Target")
    for scene in (scene for scene in open_lesson("sutton-and-barto").scenes if is_chosen(scene.title)):
        for comparison in filter(None, (reveal.compare and reveal.compare.comparison for reveal in scene.reveals)):
            setup = RunSetup(CompiledWorld(subject_of(scene)), scene.options)
            timed(setup, comparison.changed(runs=1, **{comparison.unit: 1}))  # loads the kernels, and solves the world
            (first, first_used), (whole, used) = timed(setup, comparison)
            target = judged("200 ms, 3 s", first <= 0.2 and whole <= 3)
            row(scene.title, duration(first), duration(whole), f"{duration(first_used)}, {duration(used)}", target)


if __name__ == "__main__":
    main()
