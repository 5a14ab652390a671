"""On the smallest screens, everything that a class must see is in sight, whole and large enough."""

from types import SimpleNamespace

import pytest
from PySide6.QtCore import QSize, QTimer
from PySide6.QtWidgets import QPlainTextEdit

from rlsim.algorithms.catalogue import ALGORITHMS
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.files.formats.lesson_file import lesson_names
from rlsim.gui.widgets.formula_view import FormulaLine
from rlsim.runs.options import RunOptions
from tests.gui.legibility import legibility_flaws

SCREENS = pytest.mark.parametrize("screen", [QSize(1280, 720), QSize(1024, 768)], ids=["1280x720", "1024x768"])
TITLE_BAR = QSize(0, 20)
SETTLING_MS = 200  # panels refresh, and then take the room that they need


def look(room, qtbot, smallest):
    room.settle()
    qtbot.waitUntil(lambda: room.comparing.results.settled, timeout=120_000)
    canvas = room.window.workspace.boards.canvas
    qtbot.waitUntil(lambda: not (canvas.isVisible() and getattr(canvas, "is_tracing", False)), timeout=120_000)
    for _ in range(4):  # on a busy machine the layout may take longer
        come_to_rest(room.window, qtbot)
        if not (found := legibility_flaws(room.window, smallest)):
            break
        qtbot.wait(SETTLING_MS)
    return found


def come_to_rest(window, qtbot):
    """Fire the timers that hold back a refresh or a new layout, rather than wait for them."""
    for _ in range(20):
        qtbot.wait(1)
        timers = window.findChildren(QTimer)
        if not (due := [each for each in timers if each.isSingleShot() and 0 <= each.remainingTime() <= SETTLING_MS]):
            return
        first = min(due, key=QTimer.remainingTime)
        first.stop()
        first.metaObject().invokeMethod(first, "timeout")


def with_few_runs(scene):
    """A small comparison has the same legend and layout: two short runs, and only the ends of a study."""

    def ends(study):
        return study and study.changed(values=(study.values[0], study.values[-1]))

    def smaller(spec):
        if not (asked := spec and spec.comparison):
            return spec
        studies = {"study": ends(asked.study), "own_studies": list(map(ends, asked.own_studies))}
        size = {"runs": min(asked.runs, 2), asked.unit: min(asked.length, 100)}
        return spec.changed(comparison=asked.changed(**studies, **size))

    reveals = [each.changed(compare=smaller(each.compare)) for each in scene.reveals]
    return scene.changed(compare=smaller(scene.compare), reveals=reveals)


def present(room, screen, monkeypatch):
    monkeypatch.setattr(room.window, "screen", lambda: SimpleNamespace(size=lambda: screen))
    monkeypatch.setattr(room.window, "setWindowState", lambda _: None)
    room.presenting.present(True)
    room.window.resize(screen)


def run(room, world, algorithm, ticks):
    room.session.load(builtin(world), RunOptions(algorithms=(algorithm,)))
    room.settle()
    room.session.run.run_to("ticks", ticks)
    room.settle()


def test_the_check_finds_each_kind_of_flaw(room, qtbot):
    room.window.resize(700, 400)
    room.session.load(builtin("blackjack"))
    room.settle()
    qtbot.wait(SETTLING_MS)
    found = "\n".join(legibility_flaws(room.window, smallest=12))
    assert all(kind in found for kind in ("scrolls", "is cut short", "pixels high"))


@SCREENS
@pytest.mark.parametrize("lesson", lesson_names())
def test_the_scenes_can_be_read_in_a_hall(room, qtbot, monkeypatch, lesson_sample, lesson, screen):
    whole = lesson_sample(lesson, first=1 if screen.width() > 1024 else 2)
    room.lessons.switch_to(whole.changed(scenes=list(map(with_few_runs, whole.scenes))))
    room.settle()
    present(room, screen, monkeypatch)
    found, smallest = {}, 11 if screen.width() > 1024 else 10  # type in a hall is in proportion to the screen
    for place, title in enumerate(room.titles):
        room.scenes.go_to_scene(place)
        found[title] = look(room, qtbot, smallest)
        while room.clicking.remaining:
            room.do("next")
        found[title] += look(room, qtbot, smallest)
        assert room.window.size() == screen
    assert {title: each for title, each in found.items() if each} == {}


@SCREENS
def test_every_algorithm_s_pseudocode_and_update_are_in_sight(room, qtbot, screen):
    room.window.resize(screen - TITLE_BAR)
    found, left = {}, set(ALGORITHMS)
    for world in map(builtin, ("four-by-three", "three-armed-bandit", "ravine", "film-reviews")):
        room.session.load(world)
        room.settle()
        for name in [each.name for each in room.session.analysis.fitting if each.name in left]:
            left.remove(name)
            room.session.load(world, RunOptions(algorithms=(name,)))
            room.settle()
            room.session.run.run_to("ticks", 24)
            room.settle()
            room.window.workspace.tabs.current.refresh()  # so that the next update counts as followed
            room.do("step")
            found[name] = look(room, qtbot, smallest=9)
    assert not left
    assert {name: each for name, each in found.items() if each} == {}


@pytest.mark.parametrize(
    ("world", "algorithm", "ticks"),
    [
        ("four-by-three", "policy-evaluation", 24),
        ("four-by-three", "policy-iteration", 24),
        ("four-by-three", "expected-sarsa", 24),
        ("four-by-three", "dqn", 400),
        ("linear-regression", "adam", 24),
    ],
)
def test_in_the_hall_a_long_update_comes_before_the_sliders(room, qtbot, monkeypatch, world, algorithm, ticks):
    present(room, QSize(1280, 720), monkeypatch)
    run(room, world, algorithm, ticks)
    room.window.workspace.tabs.current.refresh()
    room.do("step")
    room.settle()
    qtbot.wait(SETTLING_MS)
    qtbot.waitUntil(lambda: set(legibility_flaws(room.window, smallest=0)) <= {"SceneControlsPanel scrolls"})
    assert not room.presenting.scene_controls.visibleRegion().isEmpty()


@pytest.mark.parametrize(("world", "layer"), [("blackjack", "error"), ("football", "exact"), ("random-walk", "exact")])
def test_small_numbers_drop_digits_or_give_way(room, qtbot, world, layer):
    room.window.resize(1024, 748)
    run(room, world, "sarsa", 9000)
    room.session.change_view(layer=layer)
    assert [flaw for flaw in look(room, qtbot, smallest=10) if "pixels high" in flaw] == []


@pytest.mark.parametrize("world", ["four-by-three", "blackjack"])
@pytest.mark.parametrize("tab", ["state", "experience"])
def test_a_narrow_tab_shows_its_table_s_columns_and_all_its_words(room, qtbot, monkeypatch, world, tab):
    room.window.resize(1024, 748)
    monkeypatch.setattr(room.window.workspace.boards, "underMouse", lambda: False)
    run(room, world, "sarsa", 900)
    room.session.select(2)
    room.window.workspace.tabs.show_id(tab)
    panel = room.window.workspace.tabs.current
    qtbot.wait(SETTLING_MS)
    qtbot.waitUntil(lambda: legibility_flaws(panel, smallest=0) == [])
    assert panel.table.rows.rowCount() > 0
    assert panel.table.horizontalScrollBar().maximum() == 0
    assert panel.table.verticalScrollBar().value() == panel.table.verticalScrollBar().maximum()  # the last row shows


def test_a_revealed_state_s_working_covers_none_of_the_canvas(room, qtbot):
    boards, banners = room.window.workspace.boards, room.window.banners
    room.session.change_view(hidden={"values"})
    room.settle()
    room.do("reveal-state")
    qtbot.waitUntil(banners.isVisible)
    assert not banners.geometry().intersects(boards.live.geometry())
    room.do("reveal-all")
    qtbot.waitUntil(lambda: boards.live.geometry() == boards.rect())


def test_a_poll_in_the_hall_leaves_the_sliders_in_sight(room, qtbot, monkeypatch):
    present(room, QSize(1280, 720), monkeypatch)
    room.do("poll-optimal")
    assert look(room, qtbot, smallest=11) == []
    assert room.presenting.scene_controls.forms[0].controls["slip"].isVisible()
    room.do("poll-close")
    assert room.window.regions["details"].isVisible()


def test_in_a_short_window_a_scene_s_canvas_takes_the_room_of_tabs_that_it_does_not_need(room):
    room.window.resize(1280, 700)
    details = room.window.regions["details"]
    room.open("tour")
    assert not details.isVisible()
    room.scenes.go_to_scene(room.titles.index("Watch it learn"))
    room.settle()
    assert details.isVisible()
    assert details.parentWidget() is room.presenting.side
    room.do("all-panels")
    assert details.parentWidget() is not room.presenting.side
    assert room.window.regions["details"].isVisible()
    room.do("all-panels", "poll-close", "close-lesson")
    assert all(room.window.regions[name].isVisible() for name in ("details", "right"))


def test_the_header_fits_again_when_the_transport_comes_back(room, qtbot):
    room.window.resize(1024, 748)
    room.do("compare-curves")
    look(room, qtbot, smallest=0)
    room.do("compare-boards")
    qtbot.waitUntil(lambda: legibility_flaws(room.window.header, smallest=0) == [])


def test_library_titles_wrap(room, qtbot):
    room.window.resize(1024, 748)
    library = room.window.workspace.library
    shelf = library.selectedIndexes()[0].parent()
    assert not library.isExpanded(shelf)
    assert library.indexAt(library.viewport().rect().topLeft()).data() == "Lessons"
    library.expand(shelf)
    rows = {
        shelf.model().index(row, 0, shelf).data(): shelf.model().index(row, 0, shelf)
        for row in range(library.shelves.rowCount(shelf))
    }
    qtbot.waitUntil(
        lambda: library.rowHeight(rows["Toy grid (reconstructed)"]) > 1.5 * library.rowHeight(rows["Bridge"])
    )


def test_presenting_makes_an_edited_diagram_larger(room, qtbot, monkeypatch):
    room.window.resize(1280, 720)
    room.session.load(builtin("student"))
    room.settle()
    canvas = room.window.workspace.boards.canvas
    room.session.change_view(camera=canvas.diagram.held_camera())
    before = canvas.diagram.text_size
    present(room, QSize(1280, 720), monkeypatch)
    assert look(room, qtbot, smallest=16) == []
    assert canvas.diagram.text_size > 1.2 * before


def test_a_long_formula_is_broken_outside_its_brackets():
    first, second = FormulaLine("1 = 2[3 + 4 + 5] + 6[7 + 8 + 9]", 20).halves()
    assert (first.latex, second.latex) == ("1 = 2[3 + 4 + 5] ", r"\qquad + 6[7 + 8 + 9]")
    assert len(FormulaLine(r"\max(1 + 2, 3)", 20).halves()) == 1


def test_the_tour_is_in_the_help_menu_and_every_key_is_listed_with_what_it_does(room, qtbot):
    room.do("tour")
    qtbot.waitUntil(lambda: room.model.title == "A two-minute tour")
    room.do("keys")
    lines = [" ".join(line.split()) for line in room.window.findChildren(QPlainTextEdit)[-1].toPlainText().splitlines()]
    assert "Ctrl+N File ▸ New ▸ Grid" in lines
    assert not [line for line in lines if line.endswith("▸")]
