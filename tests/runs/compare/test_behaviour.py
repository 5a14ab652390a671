"""A behaviour policy in a comparison and in a lesson's file."""

import pytest

from rlsim.drawing.documents.offscreen_scene import offscreen_scene
from rlsim.files.formats.lesson_file import FORMAT, lesson_from_data, open_lesson, write_lesson
from rlsim.files.formats.world_file import subject_data
from tests.running import compared, graph

FORK = graph(("a", "left", "end", 1), ("a", "right", "end", 0), terminal=["end"], start="a")
METHOD = "mc-off-policy-prediction"
OPTIONS = {"policy": {"a": "left"}, "behaviour": {"a": {"left": 0.25, "right": 0.75}}}


def test_in_a_comparison_the_behaviour_earns_and_the_policy_is_evaluated():
    earned, learned = (
        compared(FORK, METHOD, options=OPTIONS, runs=100, episodes=100, metric=metric).bands[0].mean
        for metric in ("return", "start-value")
    )
    assert earned.mean() == pytest.approx(0.25, abs=0.02)
    assert learned[-1] == pytest.approx(1, abs=0.07)


def test_a_lessons_file_keeps_the_behaviour_and_its_scene_acts_by_it(qapp, tmp_path):
    options, run = OPTIONS | {"algorithms": [METHOD]}, {"counts": {"episodes": 2000}}
    scene = {"title": "Off-policy", "world": subject_data(FORK), "options": options, "run": run}
    write_lesson(
        path := tmp_path / "lesson.json", lesson_from_data({"format": FORMAT, "version": 2, "scenes": [scene]})
    )
    (opened,) = open_lesson(path).scenes
    assert opened.options.behaviour == OPTIONS["behaviour"]
    snapshot = offscreen_scene(opened).boards[0].snapshot
    assert snapshot.curves["return"].series[0].y.mean() == pytest.approx(0.25, abs=0.04)
