"""Every number in a shipped scene's words is held against the computation, and so is what the words claim."""

import json

import pytest

from rlsim.core.paths import RESOURCES
from rlsim.files.formats.lesson_file import lesson_names, open_lesson, scene_data
from tests.lessons import (  # noqa: F401 - they fill CHECKS
    claims_book_features,
    claims_book_tables,
    claims_mdp,
    claims_sequential,
    claims_text,
    claims_tour,
)
from tests.lessons.claims import CHECKS, Played, numbers_in, rounds_to

SCENES = [scene for name in lesson_names() for scene in open_lesson(name).scenes]


def hold_to_its_words(scene):
    computed, printed = list(CHECKS[scene.title](Played(scene))), numbers_in(scene)
    assert len(computed) == len(printed), f"the text has {printed}, and the check covers {computed}"
    assert not [pair for pair in zip(computed, printed, strict=True) if not rounds_to(*pair)]


@pytest.mark.parametrize("scene", SCENES, ids=lambda scene: scene.title)
def test_a_scene_tells_the_truth(scene):
    assert scene.text
    assert scene.question.endswith("?")
    assert scene.answer
    hold_to_its_words(scene)


def test_each_check_belongs_to_one_scene():
    assert sorted(CHECKS) == sorted(scene.title for scene in SCENES)


@pytest.mark.parametrize(("old", "new"), [("0.3", "0.4"), ("near one", "near one in 7 moves")])
def test_a_wrong_or_unchecked_number_fails(old, new):
    [scene] = (scene for scene in SCENES if scene.title == "Delayed reward")
    with pytest.raises(AssertionError):
        hold_to_its_words(scene.changed(text=scene.text.replace(old, new)))


@pytest.mark.parametrize("name", lesson_names())
def test_a_shipped_file_is_small_and_is_written_back_whole(name):
    text = (RESOURCES / "lessons" / f"{name}.json").read_text("utf-8")
    assert len(text) < 2_000 * len(json.loads(text)["scenes"])
    assert [scene_data(scene) for scene in open_lesson(name).scenes] == json.loads(text)["scenes"]
