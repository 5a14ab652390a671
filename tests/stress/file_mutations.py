"""Good files of each kind, ways to spoil them, and all that is done with one that has been read."""

import json
from contextlib import suppress
from copy import deepcopy
from functools import cache
from pathlib import Path

import rlsim
from rlsim.api.grade import grade
from rlsim.api.homework import KEY_PATH, write_homework
from rlsim.assignments.assignment import Assignment
from rlsim.cli.common.output import format_report
from rlsim.core.errors import InputError
from rlsim.core.paths import RESOURCES
from rlsim.core.progress import RunLimit
from rlsim.drawing.documents.offscreen_scene import offscreen_scene
from rlsim.drawing.export.figure import board_figure, figure_image
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.files.formats.lesson_file import FORMAT, open_lesson, scene_data, subject_of, write_lesson
from rlsim.files.importers.policy_replay import read_replay
from rlsim.files.importers.regression_points import read_points
from rlsim.lessons.lesson import Scene
from rlsim.runs.compare.parallel import compare
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.options import RunOptions
from rlsim.runs.setup import RunSetup
from rlsim.runs.start import fitting_algorithms
from rlsim.runs.timeline.timeline import Timeline

LEAVES = None, True, 0, 1, -1, 2, 7, 0.5, -0.5, 1000, 10**7, 2**31, 2**60, 10**30, 1e300, -1e300, 1e-300
ODDITIES = "", "x", "nan", "inf", "0,0", "<b>$\\frac{$", "\0", "é" * 3000, [], {}, [[]], [[1], 2], {"x": 1}
PIECES = (
    *(piece.encode() for piece in (*'",;\t\n []{}-.', "1e999", "nan", "−", "9" * 400, "1e300", "7", "e9", "e-300")),
    b"\0",
    b"\xff",
)


def altered(document, random):
    """One to three of its parts are dropped, repeated, or replaced by another part or by something odd."""
    document = deepcopy(document)
    for _ in range(random.choice((1, 1, 1, 2, 3))):
        holder, key = _place(document, random)
        if key is None:
            break
        old, way = holder[key], random.random()
        if way < 0.12:
            del holder[key]
        elif way < 0.2 and isinstance(old, list):
            holder[key] = json.loads(json.dumps(random.choice((old * 2, old * 30, old[::-1]))))
        elif way < 0.3 and isinstance(old, list):
            holder[key] = [random.choice((*LEAVES, "nan", "inf", "-inf"))] * len(old)
        elif way < 0.35:
            other, its_key = _place(document, random)
            holder[key] = deepcopy(other[its_key])
        else:
            stays_a_number = isinstance(old, int | float) and way < 0.9
            holder[key] = deepcopy(random.choice(LEAVES if stays_a_number else LEAVES + ODDITIES))
    return json.dumps(document).encode()


def damaged(data, random):
    for _ in range(random.choice((1, 1, 2, 3))):
        at = random.randint(0, len(data))
        data = data[:at] + random.choice(PIECES) + data[at + random.choice((0, 0, 1, 4)) :]
    return data


def _place(node, random):
    key = random.choice(list(node if isinstance(node, dict) else range(len(node))) or [None])
    inner = None if key is None else node[key]
    deeper = inner and isinstance(inner, dict | list) and random.random() < (0.95 if isinstance(inner, dict) else 0.6)
    return _place(inner, random) if deeper else (node, key)


@cache
def _shipped_scenes():
    lessons = sorted((RESOURCES / "lessons").glob("*.json"))
    return [scene for lesson in lessons for scene in json.loads(lesson.read_bytes())["scenes"]]


@cache
def _saved_scene(world, algorithm):
    timeline = Timeline(RunSetup(CompiledWorld(builtin(world)), RunOptions(algorithms=(algorithm,))))
    timeline.advance(RunLimit(ticks=3 if algorithm == "rlhf" else 40))
    return {"world": world, "options": {"algorithms": [algorithm]}, "run": timeline.saved().model_dump(mode="json")}


@cache
def _homework(folder):
    write_homework(rlsim.load("toy-grid"), Assignment(variants=2), folder / "homework")
    key = json.loads((folder / "homework" / KEY_PATH).read_bytes())
    first = key["answers"][0]
    policy = rlsim.solve(rlsim.load(first["world"])).data()["policy"]
    return key, {"variant": 1, "policy": policy, "values": first["values"], "q": first["q"], "world": first["world"]}


@cache
def _export():
    return json.loads(rlsim.run("football", "sarsa", episodes=5).to_json())


def _lesson(scene):
    return b'{"format": "%b", "scenes": [%b]}' % (FORMAT.encode(), scene)


def lessons(random, folder):
    scene = random.choice(_shipped_scenes())
    spoilt = altered(scene, random) if random.random() < 0.9 else damaged(json.dumps(scene).encode(), random)
    _show(_written(folder / "input.json", _lesson(spoilt)))


def saved_runs(random, folder):
    world = random.choice(("four-by-three", "four-by-three", "three-armed-bandit"))
    scene = _saved_scene(world, random.choice(fitting_algorithms(CompiledWorld(builtin(world)))).name)
    run = json.loads(altered(scene["run"], random))
    _show(_written(folder / "input.json", _lesson(json.dumps(scene | {"run": run}).encode())))


def keys(random, folder):
    key, answers = _homework(folder)
    _mark(
        _written(folder / "input.json", altered(key, random)),
        _written(folder / "ann.json", json.dumps(answers).encode()),
    )


def submissions(random, folder):
    """These are never refused: what is wrong with one goes in its row of the marks."""
    answers = _homework(folder)[1]
    rows = "".join(f'"{state}",{action},1.5\n' for state, row in answers["q"].items() for action in row)
    spoilt = altered(answers, random) if random.random() < 0.7 else damaged(f"state,action,q\n{rows}".encode(), random)
    try:
        _mark(folder / "homework" / KEY_PATH, _written(folder / "input-variant-1.txt", spoilt))
    except InputError as error:
        raise AssertionError("one file stopped the marking") from error


def exports(random, folder):
    """A student's policy file, as the window opens it and as `rlsim render` draws it."""
    path = _written(folder / "input.json", altered(_export(), random))
    replay = read_replay(path)
    if replay.options:
        Timeline(RunSetup(CompiledWorld(replay.world, replay.options.seed), replay.options)).advance(RunLimit(ticks=30))
    rlsim.render(path, folder / "picture.png", width=200)


def points(random, folder):
    good = random.choice((b"x,y\n0,1\n1,3\n2,4.5\n", b"input;label\n-1,5;0\n0,5;1\n2;1\n", b"x\ty\n1\t1\n"))
    data = read_points(_written(folder / "input.csv", damaged(good, random)))
    landscape = builtin("linear-regression").changed(data=data)
    Timeline(RunSetup(CompiledWorld(landscape), RunOptions(algorithms=("sgd",)))).advance(RunLimit(ticks=5))


READERS = lessons, saved_runs, keys, submissions, exports, points


def _written(path: Path, data):
    path.write_bytes(data)
    return path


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


def _mark(key, submission):
    marks = grade(key, [submission])
    assert len(marks) == 1
    assert format_report(marks.title, marks.summary(), marks.notes)
    json.dumps(marks.data(), allow_nan=False)
