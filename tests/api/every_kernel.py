"""Does the jobs of `rlsim check --compile`, then uses all that rlsim ships, and prints each kernel that was left out.

It needs a process of its own, in which no kernel has been loaded yet. The cache may be full or empty.
"""

from contextlib import suppress
from dataclasses import replace

import rlsim
from rlsim.algorithms.catalogue import ALGORITHMS, with_defaults
from rlsim.api.precompile import compile_jobs, forms
from rlsim.core.errors import InputError
from rlsim.core.paths import RESOURCES
from rlsim.core.progress import RunLimit
from rlsim.core.subject import Capability
from rlsim.drawing.documents.offscreen_scene import offscreen_scene
from rlsim.drawing.export.figure import figure_image
from rlsim.files.formats.builtin_worlds import builtin, builtin_names
from rlsim.files.formats.lesson_file import lesson_names, open_lesson
from rlsim.numerics.kernel_cache import KernelCache
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.options import RunOptions
from rlsim.runs.setup import RunSetup
from rlsim.runs.start import fitting_algorithms
from rlsim.runs.timeline.timeline import Timeline


def use_world(name):
    problem = CompiledWorld(builtin(name))
    if problem.subject.has(Capability.LOSS):
        rlsim.optimize(name)
        return
    if problem.subject.has(Capability.EXACT_ANSWER):
        rlsim.evaluate(name, solved := rlsim.solve(name))
        rlsim.rollout(name, solved, episodes=1, max_episode_steps=5)
    for algorithm in fitting_algorithms(problem):
        with suppress(InputError):
            text = with_defaults(algorithm.name, problem.dynamics)
            timeline = Timeline(RunSetup(problem, RunOptions(algorithms=(text,))))
            timeline.advance(RunLimit(ticks=5))
            timeline.snapshot()


def use_algorithm(name):
    """Each form in a comparison, whose arrays hold many runs, and then in a run that goes to its end."""
    for world in "toy-grid", "bernoulli-bandit", "short-corridor", "cart-pole", "film-reviews":
        for form in forms(ALGORITHMS[name]) if ALGORITHMS[name].needs != Capability.LOSS else ():
            with suppress(InputError):
                rlsim.compare(world, form, runs=2, steps=3)
            with suppress(InputError):
                rlsim.run(world, form, queries=2, tuning_steps=600, updates=1)


def use_lesson(name):
    for scene in open_lesson(name).scenes:
        shown = offscreen_scene(scene, len(scene.clicks))
        if shown.compare and shown.compare.comparison:
            shown = replace(shown, compare=shown.compare.changed(comparison=shown.compare.comparison.changed(runs=2)))
        figure_image(shown.figure(), 200)


def use_agent(name):
    rlsim.check_agent("mountain-car" if name == "linear" else "toy-grid", RESOURCES / f"agents/{name}.py", steps=20)


def main():
    for job in compile_jobs():
        job()
    load = KernelCache.load_overload

    def report(cache, *arguments):
        print(f"{use.__name__}({name}) needs {cache._function.__module__}.{cache._function.__name__}", flush=True)
        return load(cache, *arguments)

    KernelCache.load_overload = report
    for use, names in (
        (use_world, builtin_names()),
        (use_algorithm, ALGORITHMS),
        (use_lesson, lesson_names()),
        (use_agent, ("template", "linear")),
    ):
        for name in names:
            use(name)


if __name__ == "__main__":
    main()
