"""Chapters, and the sliders of a scene that shows a comparison."""

import threading

from rlsim.algorithms.catalogue import choose
from rlsim.files.formats.lesson_file import open_lesson, scene_data
from tests.gui.classroom import scene

CHAPTERS = [scene("A", chapter="Q & A"), scene("B", chapter="Two"), scene("C", chapter="Two"), scene("D")]


def test_the_menu_of_scenes_has_a_submenu_for_each_chapter(room):
    room.open(*CHAPTERS)
    room.presenting.band.counter.click()
    menu = room.clicking.contents
    assert menu.isVisible()
    first, second, loose = menu.actions()
    assert (first.text(), loose.text()) == ("Q && A", "D")
    menu.close()
    second.menu().actions()[1].trigger()
    room.settle()
    assert room.model.current.title == "C"
    assert room.presenting.band._lesson_name.endswith("Two")


def test_a_chapter_narrows_the_thumbnails_and_a_new_scene_joins_it(room):
    room.open(*CHAPTERS)
    room.do("next-scene", "add-scene", "all-scenes")
    assert scene_data(room.model.scenes[2])["chapter"] == "Two"
    chapters, sorter = room.authoring.chapters, room.authoring.sorter
    assert [chapters.item(row).text() for row in range(4)] == ["All scenes", "Q & A", "Two", "Other scenes"]
    chapters.setCurrentRow(2)
    assert [place for place in range(5) if not sorter.isRowHidden(place)] == [1, 2, 3]
    room.model.replace(None)
    room.open(scene())
    room.do("all-scenes")
    assert not chapters.isVisible()
    assert not sorter.isRowHidden(0)


def test_a_presented_comparison_follows_its_sliders(room, qtbot):
    texts = ["sarsa:alpha=0.5", "q-learning:alpha=0.5", "dyna-q:alpha=0.2"]
    compared = {"comparison": {"algorithms": texts, "runs": 3, "episodes": 5}}
    room.open(scene(compare=compared, sliders=["alpha", "planning_steps", "slip", "runs"]))
    room.do("present")
    panel, results = room.presenting.scene_controls, room.comparing.results
    first, second, third = panel.compared.forms
    assert [form.isVisible() for form in (*panel.forms[:2], first, second, third)] == [True, False, True, False, True]
    drag = object()
    for alpha in 0.2, 0.1:  # on its way, the drag passes the third algorithm's value
        first.controls["alpha"].edited.emit(alpha, drag)
    panel.compared.runs.edited.emit(4, None)
    panel.forms[0].controls["slip"].edited.emit(0.25, None)
    qtbot.waitUntil(lambda: room.session.settled and results.settled, timeout=120_000)
    assert [choose(band.label).parameters.alpha for band in results.latest.bands] == [0.1, 0.1, 0.2]
    assert results.latest.bands[0].runs == 4
    assert "slip = 0.25" in results.latest.conditions[0]
    room.do("leave")


def test_no_field_takes_the_keys_when_a_click_turns_to_a_plot(room):
    compared = {"comparison": {"algorithms": ["sarsa"], "runs": 2, "episodes": 2}}
    room.open(scene(sliders=["alpha", "runs"], controls=[], reveals=[{"compare": compared}]))
    room.do("present", "next")
    assert room.window.focusWidget().isAncestorOf(room.comparing.centre)
    room.do("previous")
    assert room.window.focusWidget() is room.window.workspace.boards.canvas
    room.do("leave")


def test_sliders_lie_under_a_wide_picture_and_beside_a_tall_one(room):
    offers = {"controls": [], "sliders": ["gamma"]}
    wide, tall = {"map": ["S......+"], "policy": {}}, {"map": ["S", ".", "+"], "policy": {}}
    room.open(scene(set=wide, **offers), scene(set=tall, **offers))
    room.do("present")
    side, pages = room.presenting.side, room.window.pages
    assert side.y() >= pages.geometry().bottom()
    room.do("next-scene")
    assert side.x() >= pages.geometry().right()
    room.do("leave")


def test_taking_back_a_click_that_began_another_run_brings_back_the_first(room):
    divergence = next(each for each in open_lesson("sutton-and-barto").scenes if "11.2" in each.title)
    room.open(scene_data(divergence))
    room.do("next")
    sampled = room.board.snapshot.function.weights.tolist()
    room.do("next")
    assert room.board.snapshot.counts.sweeps == 1000
    room.do("previous")
    assert room.board.snapshot.function.weights.tolist() == sampled


def test_a_scene_that_is_slow_to_open_says_so(room, qtbot):
    room.open(scene("Quick"), scene("Slow"))
    release = threading.Event()
    room.session.run.send(lambda playback: release.wait(60))
    room.scenes.go_to_scene(1)
    try:
        qtbot.waitUntil(room.presenting.veil.isVisible)
        assert room.presenting.veil.size() == room.window.workspace.boards.size()
    finally:
        release.set()
    room.settle()
    assert not room.presenting.veil.isVisible()
