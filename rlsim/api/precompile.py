"""Compiling the kernels before anyone waits for them. A kernel compiles when called, so each job is a tiny run."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from contextlib import suppress
from functools import cache, partial
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

import rlsim
from rlsim.algorithms.catalogue import ALGORITHMS, choose_built_in, with_defaults
from rlsim.core.algorithm import Algorithm
from rlsim.core.children import follow_parent
from rlsim.core.errors import InputError
from rlsim.core.progress import ProgressCallback, RunLimit
from rlsim.core.subject import Capability
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.numerics.interpreting import ALWAYS_COMPILE
from rlsim.numerics.kernel_cache import cache_root
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.continuous.reference import COARSE
from rlsim.runs.options import RunOptions
from rlsim.runs.setup import RunSetup
from rlsim.runs.start import fitting_algorithms
from rlsim.runs.timeline.timeline import Timeline

Job = Callable[[], None]

_FIRST = "sgd", "q-learning", "value-iteration", "sarsa"
_WORLDS = "four-by-three", "three-armed-bandit", "mountain-car", "film-reviews", "ravine"
_HIDDEN_LAYERS = "none", "8"
# A student's agent has a loop for each of two choices: whether it acts or only predicts, and whether it asks for A′.
_ACTING_AGENT = """
class Agent:
    def __init__(self, actions): self.q = {state: dict.fromkeys(actions[state], 0.0) for state in actions}
    def act(self, state): return "up"
"""
_PREDICTING_AGENT = """
class Agent:
    def __init__(self, actions): self.values = dict.fromkeys(actions, 0.0)
"""
_LEARN_METHODS = "    def learn(self, state): pass", "    def learn(self, state, next_action): pass"
_MOST_PROCESSES = 8  # each holds a compiler of its own in memory


def compile_jobs(names: Sequence[str] = ()) -> list[Job]:
    """The jobs for these algorithms and the exact solver, or with no names for everything, the most used first."""
    chosen = [choose_built_in(name, "list to compile").algorithm.name for name in names]
    first: list[Job] = [_solve_small, *(partial(_step, name) for name in chosen or _FIRST)]
    others = (partial(_step, name) for name in ALGORITHMS if name not in _FIRST)
    rest: list[Job] = [] if names else [_compare, _solve_others, *others, _use_continuous, _step_own_agents]
    return [partial(_always_compiling, job) for job in first + rest]


def compile_ahead(names: Sequence[str], report: ProgressCallback) -> Path:
    """Do `compile_jobs` on all the cores, and return the folder that keeps the kernels."""
    jobs, stamp = compile_jobs(names), compiled_stamp()
    if stamp is None:
        raise InputError("the cache folder cannot be written, so nothing would be kept. Set RLSIM_CACHE to another.")
    processes = min(os.cpu_count() or 1, len(jobs), _MOST_PROCESSES)
    with ProcessPoolExecutor(processes, get_context("spawn"), follow_parent) as pool:
        for count, done in enumerate(as_completed(map(pool.submit, jobs)), 1):
            done.result()
            report(count / len(jobs))
    if not names:
        stamp.touch()
    return stamp.parent


def compiled_stamp() -> Path | None:
    """A file that exists once everything has been compiled from these sources. None where there is no cache."""
    newest_source = max(path.stat().st_mtime_ns for path in Path(rlsim.__file__).parent.rglob("*.py"))
    return root / f"warm-{rlsim.__version__}-{newest_source}" if (root := cache_root()) else None


def _always_compiling(job: Job) -> None:
    """Python would otherwise run the solver's kernels itself, since the job is so small."""
    ALWAYS_COMPILE.set()
    job()


@cache
def _problem(world: str) -> CompiledWorld:
    return CompiledWorld(builtin(world))


def forms(algorithm: Algorithm) -> list[str]:
    """Its name, alone and with each setting that could choose another kernel: an option from a list, or a network."""
    settings = [
        f":{field.alias or key}={value}"
        for key, field in algorithm.parameters.model_fields.items()
        for value in (_HIDDEN_LAYERS if key == "hidden" else get_args(field.annotation))
        if isinstance(value, str)
    ]
    return [algorithm.name + setting for setting in ("", *settings)]


def _step(name: str) -> None:
    """Take a few steps with each form of an algorithm, on each kind of world that it fits."""
    for problem in map(_problem, _WORLDS):
        for form in forms(ALGORITHMS[name]) if ALGORITHMS[name] in fitting_algorithms(problem) else ():
            with suppress(InputError):  # that form does not suit this world
                text = with_defaults(form, None if problem.subject.has(Capability.LOSS) else problem.dynamics)
                timeline = Timeline(RunSetup(problem, RunOptions(algorithms=(text,))))
                timeline.advance(RunLimit(ticks=3))
                timeline.snapshot()


def _step_own_agents() -> None:
    with TemporaryDirectory() as folder:
        for number, (agent, learn) in enumerate(product((_ACTING_AGENT, _PREDICTING_AGENT), _LEARN_METHODS)):
            (file := Path(folder, f"agent{number}.py")).write_text(agent + learn)
            rlsim.run("four-by-three", file, steps=3)


def _solve_small() -> None:
    for world in "four-by-three", "cliff-walking", "frozen-lake":
        rlsim.evaluate(world, rlsim.solve(world).policy)


def _solve_others() -> None:
    """Large worlds with and without a goal, and roll-outs."""
    from rlsim.mdp.exact.evaluate import evaluate
    from rlsim.mdp.policies import uniform_policy
    from rlsim.mdp.rollout import rollout_returns

    grid = builtin("four-by-three").changed(map=["+".ljust(100, "."), *["." * 100] * 100])
    for problem in map(CompiledWorld, (grid, grid.changed(gamma=0.9), builtin("car-rental"))):
        rollout_returns(problem.mdp, problem.exact.policy, None, count=1, seed=0, max_steps=1)
        evaluate(problem.mdp, uniform_policy(problem.mdp))


def _compare() -> None:
    rlsim.compare("ten-armed-testbed", ["epsilon-greedy"], runs=2, steps=2)


def _use_continuous() -> None:
    _problem("mountain-car").reference_answer(COARSE)
