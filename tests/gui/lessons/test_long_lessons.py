"""Chapters, and the sliders of a scene that shows a comparison."""

from rlsim.algorithms.catalogue import choose
from rlsim.files.formats.lesson_file import scene_data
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
