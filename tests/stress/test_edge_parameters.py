"""Every algorithm runs on each kind of world that it fits, with parameters at the ends of their ranges.

With `NUMBA_BOUNDSCHECK=1`, an index outside an array then raises an error. Without `--edges`, each algorithm gets one
setting on one world.
"""

from contextlib import suppress
from functools import cache
from random import Random
from typing import Literal, get_args, get_origin

import pytest

from rlsim.algorithms.catalogue import ALGORITHMS, choose, with_defaults
from rlsim.core.errors import InputError
from rlsim.core.progress import RunLimit, StopReason
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.runs.compare.parallel import compare
from rlsim.runs.compare.spec import CurveComparison
from rlsim.runs.compare.validation import fitting_metrics
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.options import RunOptions
from rlsim.runs.setup import RunSetup
from rlsim.runs.start import fitting_algorithms
from rlsim.runs.timeline.timeline import Timeline
from tests.running import graph, world

BUILT_IN = (
    *("four-by-three", "maximization-bias", "baird", "short-corridor", "blackjack", "random-walk-19", "film-reviews"),
    *("three-armed-bandit", "drifting-testbed", "bernoulli-bandit", "mountain-car", "cart-pole", "puddle-world"),
    *("ravine", "logistic-regression"),
)
NUMBERS = 0, 1e-9, 1, 2, 3, 1000
MAX_COUNT = 40  # a larger number of units, layers or simulations only takes longer
TICKS = 150


@cache
def problems():
    smaller_then_larger = [{"at_step": 7, "set": {"map": ["S+"]}}, {"at_step": 30, "set": {"map": ["S..", "#.+"]}}]
    goal = {"+": {"reward": 1, "terminal": True}}
    others = (
        graph(("a", "stay", "a", 1), gamma=1, name="One state for ever"),
        graph(("a", "go", "end", 1), terminal=["end"], gamma=0, name="One step"),
        world("grid", map=["S.+"], legend=goal, changes=smaller_then_larger, shaping="potential", name="Changing"),
    )
    return [CompiledWorld(subject) for subject in (*map(builtin, BUILT_IN), *others)]


def edges_of(field):
    if options := [each for kind in (field.annotation, *get_args(field.annotation)) for each in _options(kind)]:
        return options
    limits = [getattr(mark, end) for mark in field.metadata for end in ("ge", "le") if hasattr(mark, end)]
    if field.annotation is int:
        return [min(number, MAX_COUNT) for number in (*limits, 0, 1, 2, 3)]
    return [True, False] if field.annotation is bool else [*limits, *NUMBERS, "average", "linear:1:0:5"]


def _options(kind):
    return get_args(kind) if get_origin(kind) is Literal else ()


def extreme(text, random):
    """About half of the parameters go to an edge, unless that is refused."""
    for name, field in choose(text).algorithm.parameters.model_fields.items():
        with suppress(InputError):
            text = choose(text, **{name: random.choice(edges_of(field))}).text if random.random() < 0.5 else text
    return text


def exercise(setup, random):
    """It runs, explains each of its first updates, goes back, and is compared over three seeds."""
    algorithm, timeline = setup.choice.algorithm, Timeline(setup)
    last = 4 if algorithm.name == "rlhf" else TICKS
    for ticks in 1, 2, 3, last:
        timeline.advance(RunLimit(ticks=ticks))
        snapshot = timeline.snapshot()
    assert snapshot.counts.ticks == last or snapshot.stop.final or snapshot.stop is StopReason.NEEDS_INPUT
    timeline.seek(snapshot.counts.ticks // 2)
    if algorithm.from_experience:
        comparison = CurveComparison.checked({"algorithms": setup.options.algorithms, "runs": 3, "steps": 40})
        metric = random.choice([each for each in fitting_metrics(setup, comparison) if each != "updates-to-optimal"])
        assert list(compare(setup, comparison.changed(metric=metric), threads=1))[-1].progress == 1


@pytest.mark.parametrize("name", ALGORITHMS)
def test_extreme_parameters_run_or_are_refused(name, pytestconfig):
    random, count = Random(f"{name} {pytestconfig.getoption('seed')}"), pytestconfig.getoption("edges")
    fitting = [problem for problem in problems() if ALGORITHMS[name] in fitting_algorithms(problem)]
    ran = 0
    for problem in fitting if count else fitting[:1]:
        usual = with_defaults(name, problem.dynamics) if ALGORITHMS[name].family != "Optimizers" else name
        for text in usual, *(extreme(usual, random) for _ in range(count or 1)):
            longest = None if text is usual else random.choice((None, None, 1, 2, 5))
            try:
                exercise(RunSetup(problem, RunOptions(algorithms=(text,), max_episode_steps=longest)), random)
                ran += 1
            except InputError:
                continue
            except Exception as error:
                raise AssertionError(f"{text} on {problem.subject.name}, longest episode {longest}") from error
    print(f"{name}: {ran} runs on {len(fitting)} worlds")
    assert ran
