"""Worlds from functions in the window: their files, their policies, their axes and the racetrack."""

import shutil
from pathlib import Path

import pytest
from PySide6.QtCore import Qt

import rlsim
from rlsim.core.explanation import TableEntry
from rlsim.drawing.coordinates.section import Section
from rlsim.drawing.racetrack.painter import TrackPicture
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.gui.files.importing import ImportPlugin
from rlsim.gui.lessons.scenes import ScenesPlugin

RIVER = Path(__file__).parents[2] / "files" / "samples" / "river.py"


def drag(qtbot, canvas, *boxes, button=Qt.MouseButton.LeftButton):
    points = [box.center().toPoint() for box in boxes]
    qtbot.mousePress(canvas, button, pos=points[0])
    for point in points[1:]:
        qtbot.mouseMove(canvas, point)
    qtbot.mouseRelease(canvas, button, pos=points[-1])


@pytest.fixture
def river(open_window, qtbot, settle, tmp_path):
    window, path = open_window(), Path(shutil.copy(RIVER, tmp_path))
    window.plugin(ImportPlugin).open(path)
    qtbot.waitUntil(lambda: window.session.subject.name == "river")
    settle(window.session)
    return window, path


def test_a_python_file_has_sliders_and_reloads_when_it_is_saved(river, qtbot, settle):
    (window, path), session = river, river[0].session
    controls = window.workspace.world.form.controls
    assert list(controls) == ["gamma", "shaping", "length", "progress"]
    controls["progress"].edited.emit(0.5, None)
    path.write_text(path.read_text().replace("length=6", "length=12"))
    qtbot.waitUntil(lambda: session.subject.length == 12)
    settle(session)
    assert (session.board.mdp.state_count, session.subject.progress) == (12, 0.5)
    assert session.document.path is None


def test_a_mistake_in_the_file_keeps_the_world(river, qtbot):
    (window, path), said = river, []
    before, window.banners.post = window.session.subject, lambda topic, text, *_, **__: said.append(text)
    path.write_text(path.read_text().replace("yield 0.05,", "yield 0.5,"))
    qtbot.waitUntil(lambda: any("state '0', action 'right', line 13" in text for text in said))
    assert window.session.subject is before


def test_a_file_is_not_run_again_after_another_world_is_opened(river, qtbot, tmp_path):
    window, path = river
    window.session.load(builtin("toy-grid"))
    path.write_text(path.read_text() + f"open({str(tmp_path / 'ran')!r}, 'w')")
    qtbot.wait(600)
    assert not (tmp_path / "ran").exists()


def test_a_policy_is_painted_on_a_map_and_erased(open_window, qtbot, settle):
    window = open_window("easy21")
    session, canvas = window.session, window.workspace.boards.canvas
    window.workspace.world.tools.tools.choose("policy")
    settle(session)
    picture = canvas.painter.picture(canvas.area, canvas.board, canvas.board.mdp, canvas.theme)
    cells = [picture.place_of(TableEntry(canvas.board.mdp.state_named(name))) for name in ("2,5", "2,6")]
    drag(qtbot, canvas, *cells)
    assert session.subject.policy == {"2,5": "hit", "2,6": "hit"}
    drag(qtbot, canvas, cells[0])
    drag(qtbot, canvas, cells[1], button=Qt.MouseButton.RightButton)
    settle(session)
    assert session.subject.policy == {"2,5": "stick"}
    state = canvas.board.mdp.state_named("2,5")
    assert session.board.painted.values[state] == pytest.approx(rlsim.solve("easy21").q["2,5"]["stick"])


def test_the_track_is_painted_in_one_undo_step(open_window, qtbot, settle):
    window = open_window(builtin("racetrack").changed(track=["......", "S....F"], noise=0))
    session, canvas = window.session, window.workspace.boards.canvas
    window.workspace.world.tools.tools.choose("finish")
    plane = TrackPicture(canvas.area, canvas.board, canvas.theme).planes[0]
    drag(qtbot, canvas, plane.cell(0, 1), plane.cell(0, 3))
    settle(session)
    assert (session.subject.track, session.board.exact.start_value) == (("......", "SFFF.F"), -1)
    session.document.undo_stack.undo()
    assert session.subject.track == ("......", "S....F")


def test_the_chooser_holds_a_further_axis(open_window):
    window = open_window(builtin("racetrack").changed(track=["S......F"]))
    window.session.change_view(form="maps")
    box = window.workspace.world.tools.chooser.boxes["speed right"]
    box.activated.emit(box.findText("2"))
    board = window.session.board
    assert Section(board, board.mdp, 2).caption == "speed up = 0, speed right = 2"
    assert box.currentText() == "2"


def test_a_scene_holds_the_rows_and_not_the_code(river, settle):
    window, path = river
    window.session.run.step(count=20)
    settle(window.session)
    learned = window.session.board.learned.q
    window.plugin(ScenesPlugin).add()
    path.unlink()
    window.session.load(builtin("toy-grid"))
    window.plugin(ScenesPlugin).go_to_scene(0)
    settle(window.session)
    assert (window.session.subject.kind, window.workspace.boards.canvas.form) == ("graph", "line")
    assert window.session.board.learned.q.tolist() == learned.tolist()


def test_saving_records_the_keys_that_were_moved_and_says_where_the_sliders_are(river, tmp_path):
    window, _ = river
    window.session.document.edit(window.session.subject.changed(length=8, gamma=0.5), "Slide")
    window.session.document.mark_saved(saved := tmp_path / "river.json")
    said = []
    window.session.told.connect(lambda text, _: said.append(text))
    window.commands["save"].trigger()
    world = rlsim.load(saved)
    assert (world.name, len(world.states), world.gamma) == ("river (length = 8)", 8, 0.5)
    assert "length, progress" in said[-1]
