"""A scene on paper shows what its words speak of."""

from rlsim.drawing.documents.offscreen_scene import offscreen_scene
from rlsim.drawing.visibility import visible_data
from rlsim.files.formats.lesson_file import open_lesson
from rlsim.lessons.lesson import Scene


def scene(lesson, title):
    return next(each for each in open_lesson(lesson).scenes if each.title == title)


def test_human_feedback_is_drawn_on_the_page_that_the_scene_turns_to(qapp):
    judging = scene("markov-decision-processes", "Learning from human feedback")
    assert offscreen_scene(judging).captions == ("Left trajectory", "Right trajectory")
    assert offscreen_scene(judging, 1).captions == ("Reward model", "True reward")


def test_the_exploit_is_in_sight_when_it_is_revealed(qapp):
    learned = visible_data(offscreen_scene(scene("markov-decision-processes", "Too few judgements"), 1).boards[0])
    assert learned.has_values
    assert learned.arrows.any()


def test_a_curve_is_drawn_only_once_nothing_is_hidden(qapp):
    bandit = scene("markov-decision-processes", "A three-armed bandit")
    assert offscreen_scene(bandit).curve("regret") is None
    assert offscreen_scene(bandit, 1).curve("regret").title == "Total regret"


def test_a_scene_on_a_planner_opens_with_the_view_that_it_was_saved_with(qapp):
    def shown(**view):
        options = {"algorithms": ["value-iteration"]}
        opened = Scene.checked({"title": "T", "world": "toy-grid", "options": options, "view": view})
        return visible_data(offscreen_scene(opened).boards[0])

    assert (shown(answer_first=False).is_exact, shown().is_exact) == (False, True)
    assert not shown(answer_first=False).values.any()
