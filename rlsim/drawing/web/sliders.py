"""The values at which a page records a slider, and the scene as each of them makes it."""

import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any, NamedTuple

from rlsim.algorithms.catalogue import choose
from rlsim.core.errors import InputError
from rlsim.core.model import FrozenModel
from rlsim.core.progress import CancelCheck, RunCounts, RunLimit
from rlsim.drawing.board import Board
from rlsim.drawing.documents.offscreen_scene import SceneRun
from rlsim.drawing.hiding import may_show_best
from rlsim.drawing.web.moments import advance
from rlsim.lessons.lesson import Scene
from rlsim.mdp.exact.policy_flips import flip_points
from rlsim.mdp.table import MDP
from rlsim.runs.compare.defaults import KeyRange, usual_study
from rlsim.runs.compare.spec import ComparisonSpec
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.setup import RunSetup
from rlsim.runs.timeline.timeline import Timeline
from rlsim.runs.view_state import Hideable

_SEED, _RUNS = "seed", "runs"
_VALUES, _FEW_VALUES = 11, 5
_FEWEST_STOPS, _SECONDS = 3, 1.5  # of the processor's time, after which a slider gets no more stops
_MAX_FLIP_STATES, _MAX_FLIPS = 50, 16
_COMPARED_WORK = {"episodes": 100_000, "steps": 2_000_000, "sweeps": 100_000}  # for each value of a slider


class PageSlider(NamedTuple):
    key: str
    title: str
    own: Any  # the scene's own value, which may be a word such as "average"
    values: list[float]  # the others, in order
    flips: list[float]  # the values at which the optimal policy changes
    of_world: bool = False

    def stops(self) -> Iterator[float]:
        """The values to record, for as long as there is time: the two ends, and then the middle of the widest gap.

        A slider with flip points has all of its stops, since a missing mark would mislead.
        """
        deadline, waiting = time.process_time() + _SECONDS, list(range(len(self.values)))
        done: list[int] = []
        while waiting and (self.flips or len(done) < _FEWEST_STOPS or time.process_time() < deadline):
            done.append(max(waiting, key=lambda place: min((abs(place - each) for each in done), default=0)))
            waiting.remove(done[-1])
            yield self.values[done[-1]]


def page_sliders(run: SceneRun, board: Board, is_dear: bool) -> Iterator[PageSlider]:
    """The scene's sliders after the reveals so far. They have fewer values if a frame `is_dear` to record."""
    setup, spec = run.timeline.setup, run.compare
    count = _FEW_VALUES if spec or is_dear else _VALUES
    parameters = [choose(text).parameters for text in (spec or setup.options).algorithms]
    for key in run.scene.sliders:
        if key == _SEED:
            yield PageSlider(key, "Seed", setup.options.seed, [(setup.options.seed + n) for n in range(1, count)], [])
        elif key == _RUNS and spec and spec.comparison:
            runs = spec.comparison.runs
            yield PageSlider(key, "Runs", runs, [each for each in (1, 3, 10, 30, 100) if each < runs], [])
        elif spec and spec.comparison and key in spec.comparison.varied:
            continue
        elif slider := _slider(setup.subject, key, count):
            if key == "gamma" or Hideable.MODEL not in run.view.hidden:  # the others would give the model away
                yield _with_flips(slider, board) if not spec else slider._replace(of_world=True)
        elif slider := next(filter(None, (_slider(each, key, count) for each in parameters)), None):
            yield slider


def _slider(model: FrozenModel, key: str, count: int) -> PageSlider | None:
    for name, field, knob in model.knobs():
        if (field.alias or name) == key and knob.span and name not in model.idle_knobs():
            own, whole = getattr(model, name), field.annotation is int
            span = knob.span if knob.span[0] > 0 else None  # a log slider that reaches 0 begins a little above it
            spaced = usual_study(key, KeyRange(knob.span, knob.log, whole), span, count).values
            values = [int(value) if whole else value for value in spaced if value != own]
            return PageSlider(key, f"{field.title or key} {knob.symbol}".strip(), own, values, [])
    return None


def _with_flips(slider: PageSlider, board: Board) -> PageSlider:
    """Add each point at which the optimal policy changes, and a value between any two that have none."""
    own, slider = board.mdp, slider._replace(of_world=True)
    is_small = own and own.state_count <= _MAX_FLIP_STATES and own.unknown_means is None
    if not (own and is_small and board.exact and type(slider.own) is float and may_show_best(board)):
        return slider

    def table_at(value: float) -> MDP:
        mdp = CompiledWorld(board.subject.changed(**{slider.key: value})).mdp
        if (mdp.state_count, mdp.pair_count) != (own.state_count, own.pair_count):
            raise InputError("this key changes the states or the actions.")
        return mdp

    values = [*slider.values, slider.own]
    with suppress(InputError):
        if len(flips := flip_points(table_at, min(values), max(values))) <= _MAX_FLIPS:
            between = [(a + b) / 2 for a, b in pairwise(flips) if not any(a < value < b for value in values)]
            return slider._replace(values=sorted({*values, *flips, *between} - {slider.own}), flips=flips)
    return slider


def varied(run: SceneRun, slider: PageSlider, value: float, counts: RunCounts, meanwhile: CancelCheck) -> SceneRun:
    """The scene with one value changed, and run from the start to the same counts."""
    setup, spec, key = run.timeline.setup, run.compare, slider.key

    def with_value(text: str) -> str:
        """Algorithms that had the same value move together."""
        values = choose(text).parameters.model_dump()
        return choose(text, **{key: value}).text if key in values and values[key] == slider.own else text

    if slider.of_world:
        setup = RunSetup(CompiledWorld(setup.subject.changed(**{key: value}), setup.options.seed), setup.options)
    elif key == _SEED:
        setup = setup.changed(seed=value)
    elif spec:
        spec = spec.with_algorithms(with_value)
    else:
        setup = setup.changed(algorithms=tuple(map(with_value, setup.options.algorithms)))
    spec = spec and _from_the_start(spec, int(value) if key == _RUNS else None)
    other = SceneRun(_without_reveals(run).model_copy(update={"compare": spec}), Timeline(setup))
    for timeline in other.timelines:
        advance(timeline, _same_length(timeline, counts), meanwhile)
    return other


def _without_reveals(run: SceneRun) -> Scene:
    """A scene that opens with what this one shows now."""
    page = [run.scene.page, *(reveal.page for reveal in run.scene.clicks[: run.clicks] if reveal.page)][-1]
    return run.scene.model_copy(update={"view": run.view, "page": page, "poll": None, "reveals": ()})


def _from_the_start(spec: ComparisonSpec, runs: int | None) -> ComparisonSpec:
    """Boards lose their saved runs. A long comparison takes fewer runs, as its plot then says."""
    if not (comparison := spec.comparison):
        return spec.changed(boards=[board.changed(saved=None) for board in spec.boards])
    points = len(comparison.curves) * max((len(study.values) for study in comparison.studies), default=1)
    affordable = max(_COMPARED_WORK[comparison.unit] // (comparison.length * points), comparison.runs // 10, 1)
    return spec.changed(comparison=comparison.changed(runs=runs or min(comparison.runs, affordable)))


def _same_length(timeline: Timeline, counts: RunCounts) -> RunLimit:
    """As many episodes, steps or sweeps. Part of the first one is counted in ticks."""
    unit = timeline.setup.choice.algorithm.unit
    if not (length := getattr(counts, unit)):
        return RunLimit(ticks=counts.ticks)
    return RunLimit(**{"ticks": 100 * counts.ticks + 100_000, unit: length})  # a bad setting may never end an episode
