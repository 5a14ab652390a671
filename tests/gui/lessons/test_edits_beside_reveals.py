import pytest

from rlsim.core.errors import InputError
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.files.formats.lesson_file import scene_from_data, subject_of
from rlsim.gui.lessons.scene_edits import Draft, EditableState, edited_scene


def test_a_scene_keeps_its_algorithm_where_a_reveal_would_not_fit_another():
    scene = scene_from_data(
        {"world": "toy-grid", "options": {"algorithms": ["sarsa"]}, "reveals": [{"set": {"epsilon": 0}}]}
    )
    kept = EditableState(subject_of(scene), scene.options, {})
    for chosen, held in ("q-learning", "q-learning"), ("value-iteration", "sarsa"):
        now = EditableState(kept.subject.changed(gamma=0.5), scene.options.changed(algorithms=(chosen,)), {})
        edited = edited_scene(scene, kept, now, {})
        assert (edited.options.algorithms, subject_of(edited).gamma, edited.reveals) == ((held,), 0.5, scene.reveals)


def test_edits_that_a_scene_cannot_hold_are_recovered_as_a_scene_of_their_own():
    scene = scene_from_data(
        {"title": "Toy", "world": "toy-grid", "options": {"algorithms": ["sarsa"]}, "reveals": [{"set": {"slip": 0.1}}]}
    )
    kept = EditableState(subject_of(scene), scene.options, {})
    draft = Draft(kept, kept._replace(subject=builtin("football")), {})
    with pytest.raises(InputError):
        edited_scene(scene, *draft)
    unchanged, edits = draft.to_recover(scene)
    assert (unchanged, edits.title, subject_of(edits)) == (scene, "Edits to Toy", builtin("football"))
