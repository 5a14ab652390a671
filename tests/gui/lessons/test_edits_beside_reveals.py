from rlsim.files.formats.lesson_file import scene_from_data, subject_of
from rlsim.gui.lessons.scene_edits import EditableState, edited_scene


def test_a_scene_keeps_its_algorithm_where_a_reveal_would_not_fit_another():
    scene = scene_from_data(
        {"world": "toy-grid", "options": {"algorithms": ["sarsa"]}, "reveals": [{"set": {"epsilon": 0}}]}
    )
    kept = EditableState(subject_of(scene), scene.options, {})
    for chosen, held in ("q-learning", "q-learning"), ("value-iteration", "sarsa"):
        now = EditableState(kept.subject.changed(gamma=0.5), scene.options.changed(algorithms=(chosen,)), {})
        edited = edited_scene(scene, kept, now, {})
        assert (edited.options.algorithms, subject_of(edited).gamma, edited.reveals) == ((held,), 0.5, scene.reveals)
