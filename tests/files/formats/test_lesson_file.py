import copy
import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rlsim.cli.entry import execute
from rlsim.core.errors import InputError
from rlsim.drawing.documents.offscreen_scene import offscreen_scene
from rlsim.files.formats.lesson_file import FORMAT, is_lesson, lesson_from_data, lesson_names, open_lesson, write_lesson
from rlsim.files.formats.lesson_migration import scene_from_version_1
from rlsim.lessons.lesson import DamagedScene, Scene

FROZEN = Path(__file__).parents[1] / "frozen-lesson-v1.json"  # as version 1 wrote it: never to be rewritten
SOUND = {
    "title": "Sound",
    "world": "toy-grid",
    "options": {"algorithms": ["sarsa:alpha=0.1,initial=0,epsilon=0.1,exploration=epsilon-greedy"]},
}


def lesson_of(*scenes, version=2):
    return lesson_from_data({"format": FORMAT, "version": version, "scenes": list(scenes)})


def test_a_file_of_version_1_still_opens_with_its_tables():
    learned, polled, compared = open_lesson(FROZEN).scenes
    found = offscreen_scene(learned)
    pinned, live = (board.snapshot for board in found.boards)
    assert (pinned.counts.episodes, live.counts.episodes, live.setup.subject.step_reward) == (2, 30, -0.5)
    assert live.tables.q.tolist() == learned.run.tables["q"]
    assert offscreen_scene(polled, 1).asked.reason == "Q*: left 5.67, right 7, up 3."
    assert [band.runs for band in offscreen_scene(compared).compared().bands] == [3, 3]


def test_version_1_labels_become_ids_and_are_saved_as_version_2(tmp_path):
    boards = {"boards": [{"algorithm": "sarsa"}, {"algorithm": "q-learning"}]}
    old = SOUND | {
        "panel": "This update",
        "page": "Rewards",
        "sliders": ["alpha", "lambda_"],
        "view": {"camera": {"racer": 2.0, "zoom": 3.0}},
        "contest": boards,
        "reveals": [{"panel": "Roll-outs", "page": "Judge", "contest": boards}, {"panel": "No such tab"}],
    }
    write_lesson(path := tmp_path / "new.json", lesson_of(old, old | {"titel": "x"}, version=1))
    written = json.loads(path.read_text())
    scene, damaged = written["scenes"]
    assert written["version"] == 2
    for each in scene, damaged:
        assert (each["panel"], each["page"], each["sliders"]) == ("this-update", "rewards", ["alpha", "lambda"])
        assert each["view"] == {"camera": {"zoom": 3.0}, "selected_algorithm": 2}
        assert [reveal["panel"] for reveal in each["reveals"]] == ["roll-outs", "No such tab"]
        assert len(each["compare"]["boards"]) == len(each["reveals"][0]["compare"]["boards"]) == 2
        assert "contest" not in each
    assert open_lesson(path).problems == ["Scene 2: unknown key 'titel'. Did you mean 'title'?"]


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        ({"titel": "x"}, "Did you mean 'title'?"),
        ({"world": "../worlds/toy-grid"}, "no built-in world"),
        ({"world": "gymnasium:Taxi-v4"}, "no built-in world"),
        ({"world": {"kind": "grid", "map": 3}}, "world: map"),
        ({"set": {"self": 1}}, "set: unknown key 'self'"),
        ({"reveals": [{"set": {"gamma": 2}}]}, "reveals: set: gamma"),
        ({"options": {"algorithms": ["sarsa:alpha=7"]}}, "alpha"),
        ({"poll": {"kind": "own", "choices": ["a", "b"], "right": [2]}}, "counted from 0"),
        ({"text": "x" * 2001}, "at most 2000"),
    ],
)
def test_a_damaged_scene_is_named_and_kept_and_the_rest_open(damage, said, tmp_path):
    lesson = lesson_of(SOUND, SOUND | damage, None)
    assert list(map(type, lesson.scenes)) == [Scene, DamagedScene, DamagedScene]
    assert lesson.problems[0].startswith("Scene 2: ")
    assert said in lesson.problems[0]
    write_lesson(tmp_path / "again.json", lesson)
    assert json.loads((tmp_path / "again.json").read_text())["scenes"] == [SOUND, SOUND | damage, None]


@pytest.mark.parametrize("text", ["{}", "{}:alpha=0.5", "sarsa:/../{}"])
def test_no_part_of_a_scene_can_name_a_students_agent(text, tmp_path):
    text = text.format(tmp_path / "agent.py")
    boards = {"boards": [{"algorithm": "sarsa"}, {"algorithm": text}]}
    lesson = lesson_of(
        SOUND | {"options": {"algorithms": [text]}},
        SOUND | {"pinned": [{"world": "toy-grid", "options": {"algorithms": [text]}}]},
        SOUND | {"compare": boards},
        SOUND | {"reveals": [{"compare": {"comparison": {"algorithms": [text], "episodes": 1}}}]},
    )
    assert len(lesson.problems) == 4


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('{"format": "rlsim-lesson", "version": 3, "new": 1}', "Update rlsim"),
        ('{"format": "rlsim-lesson", "scenes": {}}', "should be a list"),
        ('{"format": "rlsim-lesson", "scenes": [1e999]}', "too large"),
        ('{"format": "rlsim-lesson", "scenes": [', "line 1"),
    ],
)
def test_a_file_that_cannot_be_opened_at_all_says_why(text, said, tmp_path):
    (path := tmp_path / "week.json").write_text(text)
    assert is_lesson(path)
    with pytest.raises(InputError, match=f"week.json: .*{said}"):
        open_lesson(path)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.data())
def test_whatever_is_wrong_in_a_scene_is_reported_or_harmless(data):
    scene = copy.deepcopy(json.loads(FROZEN.read_text("utf-8"))["scenes"][0])
    holder, key = scene, data.draw(st.sampled_from(list(scene)))
    while isinstance(inner := holder[key], dict | list) and inner and data.draw(st.integers(0, 3)):
        holder, key = inner, data.draw(st.sampled_from(list(inner) if isinstance(inner, dict) else range(len(inner))))
    holder[key] = data.draw(st.sampled_from([None, -1, 1e300, "x", [], [[1], 2], {}, {"x": 1}]))
    [read] = lesson_of(scene, version=1).scenes
    if isinstance(read, DamagedScene):
        assert read.data == scene_from_version_1(scene)
        return
    try:
        boards = offscreen_scene(read).boards
    except InputError:
        return
    assert all(board.snapshot for board in boards)


def test_the_list_names_the_lessons(capsys):
    execute(["list", "--json"])
    assert [row["name"] for row in json.loads(capsys.readouterr().out)["lessons"]] == lesson_names()
    assert len(lesson_names()) == 5


def test_a_long_name_does_not_crowd_the_fix_out_of_its_message():
    [damaged] = lesson_of(SOUND | {"world": "é" * 3000}).scenes
    assert "Choose from" in damaged.problem[:200]
