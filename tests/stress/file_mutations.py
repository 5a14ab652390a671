"""Spoilt files of rlsim's own formats, and all that is done with one that has been read."""

import json
from contextlib import suppress
from functools import cache

import rlsim
from rlsim.algorithms.catalogue import with_defaults
from rlsim.core.errors import InputError
from rlsim.core.paths import RESOURCES
from rlsim.core.progress import RunLimit
from rlsim.drawing.documents.offscreen_scene import offscreen_scene
from rlsim.drawing.export.figure import board_figure, figure_image
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.files.formats.lesson_file import FORMAT, open_lesson, scene_data, subject_of, write_lesson
from rlsim.files.formats.world_file import subject_data
from rlsim.files.importers.policy_replay import read_replay
from rlsim.files.importers.regression_points import read_points
from rlsim.lessons.lesson import Scene
from rlsim.runs.compare.parallel import compare
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.options import RunOptions
from rlsim.runs.setup import RunSetup
from rlsim.runs.start import fitting_algorithms
from rlsim.runs.timeline.timeline import Timeline
from tests.stress.spoiling import altered, damaged, written

_WORLDS = (
    *("blocking-maze", "drifting-testbed", "bernoulli-bandit", "baird", "short-corridor", "blackjack", "film-reviews"),
    *("mountain-car", "cart-pole", "puddle-world", "recycling-robot", "random-walk-19", "access-control", "racetrack"),
)
_RUN_ON = "four-by-three", "four-by-three", "three-armed-bandit", "blocking-maze", "mountain-car", "film-reviews"
_EXPORTED = (
    ("football", "sarsa"),
    ("changing", "q-learning"),
    ("random-walk-19", "semi-gradient-td"),
    ("mountain-car", "semi-gradient-sarsa:tiles=2,tilings=2"),
    ("cart-pole", "dqn:hidden=4"),
    ("cart-pole", "ppo:hidden=4"),
)
_EARLY_CHANGE = {
    "kind": "grid",
    "map": ["S.+", "..."],
    "thin_walls": [".|.", "..."],
    "legend": {"+": {"reward": 1, "terminal": True}},
    "shaping": "potential:world:1",
    "potentials": {"1,1": 0.5},
    "changes": [{"at_step": 5, "set": {"map": ["S#+", "..."]}}, {"at_step": 9, "set": {"slip": 0.2}}],
}


@cache
def _shipped_scenes():
    lessons = sorted((RESOURCES / "lessons").glob("*.json"))
    return [scene for lesson in lessons for scene in json.loads(lesson.read_bytes())["scenes"]]


@cache
def _saved_scene(world, name):
    problem = CompiledWorld(builtin(world))
    algorithm = with_defaults(name, problem.dynamics)
    timeline = Timeline(RunSetup(problem, RunOptions(algorithms=(algorithm,))))
    timeline.advance(RunLimit(ticks=3 if name == "rlhf" else 40))
    return {"world": world, "options": {"algorithms": [algorithm]}, "run": timeline.saved().model_dump(mode="json")}


@cache
def _export(world, algorithm):
    return json.loads(rlsim.run(_EARLY_CHANGE if world == "changing" else world, algorithm, steps=20).to_json())


@cache
def _fitting(world):
    return [algorithm.name for algorithm in fitting_algorithms(CompiledWorld(builtin(world)))]


def _lesson(scene):
    return b'{"format": "%b", "scenes": [%b]}' % (FORMAT.encode(), scene)


def worlds(random, folder):
    """It is saved again as it was read, drawn, and learned."""
    data = subject_data(builtin(random.choice(_WORLDS))) if random.random() < 0.8 else _EARLY_CHANGE
    world = rlsim.load(written(folder / "input.json", altered(data, random)))
    world.save(folder / "world.json")
    assert rlsim.load(folder / "world.json").data() == world.data()
    rlsim.render(world, folder / "picture.png", width=200)
    rlsim.run(world, "semi-gradient-sarsa" if world.problem().simulator else "q-learning", steps=30).data()


def lessons(random, folder):
    scene = random.choice(_shipped_scenes())
    spoilt = altered(scene, random) if random.random() < 0.9 else damaged(json.dumps(scene).encode(), random)
    _show(written(folder / "input.json", _lesson(spoilt)))


def saved_runs(random, folder):
    scene = _saved_scene(world := random.choice(_RUN_ON), random.choice(_fitting(world)))
    run = json.loads(altered(scene["run"], random))
    _show(written(folder / "input.json", _lesson(json.dumps(scene | {"run": run}).encode())))


def exports(random, folder):
    """A student's policy file, as the window opens it and as `rlsim render` draws it."""
    path = written(folder / "input.json", altered(_export(*random.choice(_EXPORTED)), random))
    replay = read_replay(path)
    if replay.options:
        timeline = Timeline(RunSetup(CompiledWorld(replay.world, replay.options.seed), replay.options))
        timeline.advance(RunLimit(ticks=30))
        assert replay.differences(timeline.snapshot()) >= 0
    rlsim.render(path, folder / "picture.png", width=200)


def points(random, folder):
    good = random.choice((b"x,y\n0,1\n1,3\n2,4.5\n", b"input;label\n-1,5;0\n0,5;1\n2;1\n", b"x\ty\n1\t1\n"))
    data = read_points(written(folder / "input.csv", damaged(good, random)))
    landscape = builtin("linear-regression").changed(data=data)
    Timeline(RunSetup(CompiledWorld(landscape), RunOptions(algorithms=("sgd",)))).advance(RunLimit(ticks=5))


READERS = worlds, lessons, saved_runs, exports, points


def _show(path):
    """A lesson is saved again as it was read. Its scene is drawn, its run goes on, and its comparison begins."""
    lesson = open_lesson(path)
    write_lesson(again := path.with_name("again.json"), lesson)
    assert list(map(scene_data, open_lesson(again).scenes)) == list(map(scene_data, lesson.scenes))
    for scene in lesson.scenes:
        if not isinstance(scene, Scene):
            raise InputError(scene.problem)
        found = offscreen_scene(scene)
        figure_image(board_figure(found.boards, found.captions), 200)
        setup = RunSetup(CompiledWorld(subject_of(scene), scene.options.seed), scene.options)
        timeline = Timeline(setup, scene.run)
        timeline.advance(RunLimit(ticks=timeline.counts.ticks + 30), seconds=0.05)
        timeline.snapshot()
        for spec in scene.compare, *(reveal.compare for reveal in scene.reveals):
            if spec and spec.comparison:
                with suppress(InputError):
                    next(compare(setup, spec.comparison))
