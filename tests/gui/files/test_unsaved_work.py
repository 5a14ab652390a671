"""Every edit is in a file, or is covered by recovery and by the question on closing, or was discarded by choice."""

import json
import shutil

import pytest
from PySide6.QtWidgets import QMessageBox

from rlsim.files.formats.builtin_worlds import builtin
from rlsim.files.formats.lesson_file import open_lesson, subject_of, write_lesson
from rlsim.files.formats.world_file import write_world
from rlsim.gui.files.crash_recovery import RecoveryPlugin
from rlsim.gui.files.importing import ImportPlugin
from rlsim.gui.files.open_save import WorldFilesPlugin
from rlsim.gui.lessons.open_save import LessonFilesPlugin, LessonRecoveryPlugin
from rlsim.gui.session.document import FileStamp
from rlsim.gui.shell.settings import user_folder
from rlsim.lessons.lesson import Lesson
from rlsim.runs.view_state import Hideable
from tests.gui.classroom import scene

Answer = QMessageBox.StandardButton


@pytest.fixture
def asked(monkeypatch):
    """The questions so far. Each gets `asked.answer`."""

    class Questions(list):
        answer = Answer.Cancel

    questions = Questions()
    monkeypatch.setattr(QMessageBox, "exec", lambda box: questions.append(box.text()) or questions.answer)
    return questions


@pytest.fixture
def path(monkeypatch, tmp_path):
    """What the save dialog chooses."""
    monkeypatch.setattr("rlsim.gui.files.save_plugin.ask_save_path", lambda *_: tmp_path / "chosen.json")
    return tmp_path / "chosen.json"


def slips(lesson):
    return [subject_of(each).slip for each in lesson.scenes]


def open_own_world(room, path):
    write_world(path, builtin("toy-grid"))
    room.window.plugin(WorldFilesPlugin).switch_to(builtin("toy-grid"), FileStamp.of(path))
    room.settle()


def rewind_past_an_edit(room):
    room.session.run.run_to("episodes", 50)
    room.settle()
    room.edit(slip=0.3)
    room.session.run.run_to("episodes", 10)
    room.settle()
    assert room.board.subject.slip == 0


def crash(recovery, qtbot):
    """Leave a copy as a window on another computer would."""
    qtbot.waitUntil(recovery.copy.exists, timeout=30_000)
    for suffix in ".json", ".origin":
        shutil.copy(recovery.copy.with_suffix(suffix), user_folder() / f"{recovery.prefix}-0{suffix}")
    (user_folder() / f"{recovery.prefix}-0.lock").write_text(
        f"4321\npython\nanother-computer\n{'a' * 32}\n{'b' * 32}\n"
    )
    qtbot.wait(20)


def test_edits_stay_in_their_scenes_and_are_copied_aside_and_asked_about(room, asked, qtbot):
    room.open(scene("A"), scene("B"), scene("C"))
    room.edit(slip=0.1)
    room.do("next-scene")
    room.edit(slip=0.2)
    room.do("next-scene")
    room.edit(slip=0.3)
    copy = room.window.plugin(LessonRecoveryPlugin).copy
    qtbot.waitUntil(lambda: copy.exists() and slips(open_lesson(copy)) == [0.1, 0.2, 0.3], timeout=30_000)
    assert (room.window.isWindowModified(), asked) == (True, [])
    assert not room.window.close()
    assert asked == ["Save your changes to Untitled lesson?"]
    room.do("previous-scene")
    assert room.board.subject.slip == 0.2
    room.do("restore-scene")
    assert (room.board.subject.slip, slips(room.model.lesson)) == (0, [0.1, 0, 0.3])


def test_saving_in_a_scene_saves_its_edits_but_not_its_reveals(room, path):
    reveals = [{"set": {"gamma": 0.5}, "run_to": {"episodes": 9}}]
    room.open(scene(view={"hidden": ["values"]}, run={"counts": {"episodes": 2}}, reveals=reveals))
    room.do("next")
    assert not room.model.modified
    room.session.change_options("Change α", algorithms=("q-learning:alpha=0.7",))
    room.edit(slip=0.3)
    room.do("save-lesson")
    (saved,) = open_lesson(path).scenes
    assert (subject_of(saved).slip, subject_of(saved).gamma, saved.view.hidden) == (0.3, 0.9, {Hideable.VALUES})
    assert (saved.options.algorithms, saved.run.counts) == (("q-learning:alpha=0.7",), {"episodes": 2})
    assert (room.window.isWindowModified(), room.board.snapshot.counts.episodes) == (False, 9)
    room.do("undo")
    assert (room.board.subject.slip, room.board.subject.gamma, room.model.modified) == (0, 0.5, True)


def test_a_reveal_and_taking_it_back_lose_no_edit(room):
    room.open(scene(reveals=[{"set": {"gamma": 0.5}}]))
    room.edit(gamma=0.7)
    room.do("next")
    room.edit(slip=0.3)
    room.do("previous")
    assert (room.board.subject.gamma, room.board.subject.slip) == (0.7, 0.3)


@pytest.mark.parametrize("algorithm", ["dyna-q:alpha=0.3", "dqn:hidden=7"])
def test_a_scene_with_learned_tables_still_opens_after_its_edits(room, algorithm):
    room.open(scene(algorithm=algorithm.partition(":")[0], run={"counts": {"steps": 30}}), scene("B"))
    room.do("update-scene")
    room.edit(map=["....+", ".....", "S...-"])
    room.session.change_options("Change", algorithms=(algorithm,))
    room.do("next-scene", "previous-scene")
    assert (room.board.mdp.state_count, room.window.banners.text("told")) == (15, "")
    assert room.board.snapshot


def test_an_edit_survives_a_rewind_and_leaving_the_scene(room):
    room.open(scene("A"), scene("B"))
    rewind_past_an_edit(room)
    room.do("next-scene")
    assert slips(room.model.lesson) == [0.3, 0]


def test_an_edit_survives_a_rewind_and_adding_the_scene(room, path):
    rewind_past_an_edit(room)
    room.do("add-scene", "save-lesson")
    assert slips(open_lesson(path)) == [0.3]
    assert open_lesson(path).scenes[0].run.counts["episodes"] == 10


def test_adding_a_scene_takes_the_edits_to_it_and_undo_hands_them_back(room, asked):
    room.edit(slip=0.1)
    room.do("add-scene")
    room.edit(slip=0.2)
    room.do("add-scene")
    assert slips(room.model.lesson) == [0.1, 0.2]
    room.do("undo")
    assert (slips(room.model.lesson), room.board.subject.slip) == ([0.2], 0.2)


def test_a_world_is_unsaved_again_once_its_scene_is_undone(room, asked):
    room.edit(slip=0.3)
    room.do("add-scene", "undo")
    assert not room.window.close()
    assert (room.model.lesson, len(asked)) == (None, 1)


def test_undo_in_the_lesson_leaves_an_unsaved_world_on_screen(room):
    room.open(scene("A"))
    room.do("delete-scene", "new-grid")
    room.edit(slip=0.3)
    room.model.rename("Week 1")
    room.do("undo", "undo")
    assert (room.titles, room.board.subject.slip, room.session.document.modified) == (["A"], 0.3, True)


def test_a_world_with_a_file_is_still_asked_about_as_a_scene(room, asked, tmp_path):
    room.open(scene("A"))
    open_own_world(room, mine := tmp_path / "mine.json")
    room.do("add-scene")
    room.edit(slip=0.3)
    asked.answer = Answer.Save
    room.do("previous-scene")
    assert (json.loads(mine.read_bytes())["slip"], slips(room.model.lesson), room.model.place) == (0.3, [0, 0.3], 0)


def test_a_lesson_from_another_computer_is_recovered_with_its_file(room, open_window, path, qtbot):
    room.do("add-scene", "save-lesson")
    room.edit(slip=0.3)
    crash(room.window.plugin(LessonRecoveryPlugin), qtbot)
    window = open_window()
    window.banners.shown["lesson-recovery"].buttons["Recover"].click()
    assert window.plugin(LessonFilesPlugin).model.path == path
    window.commands["save-lesson"].trigger()
    assert slips(open_lesson(path)) == [0.3]


def test_recovering_onto_the_same_file_drops_neither_version(room, open_window, asked, path, qtbot):
    open_own_world(room, path)
    room.edit(slip=0.3)
    crash(room.window.plugin(RecoveryPlugin), qtbot)
    window = open_window()
    window.session.load(builtin("toy-grid").changed(slip=0.45), origin=FileStamp.of(path), modified=True)
    asked.answer = Answer.Save
    window.banners.shown["recovery"].buttons["Recover"].click()
    asked.answer = Answer.Cancel
    window.commands["save"].trigger()
    assert (window.session.document.subject.slip, json.loads(path.read_bytes())["slip"]) == (0.3, 0.45)


@pytest.mark.parametrize("answer", [Answer.Cancel, Answer.Save, Answer.Yes])
def test_save_asks_about_a_world_file_that_has_changed(room, asked, path, tmp_path, answer):
    open_own_world(room, mine := tmp_path / "mine.json")
    for slip in 0.2, 0.3:
        room.do("save")
        room.edit(slip=slip)
    write_world(mine, builtin("toy-grid").changed(slip=0.45))
    asked.answer = answer
    room.do("save")
    assert len(asked) == 1
    assert json.loads(mine.read_bytes())["slip"] == (0.3 if answer == Answer.Yes else 0.45)
    assert (path.exists(), room.window.isWindowModified()) == (answer == Answer.Save, answer == Answer.Cancel)


def test_save_asks_about_a_lesson_file_that_has_changed(room, asked, path, qtbot):
    write_lesson(path, Lesson(title="Mine"))
    room.window.plugin(ImportPlugin).open(path)
    qtbot.waitUntil(lambda: room.model.path == path)
    write_lesson(path, Lesson(title="Another's"))
    room.do("add-scene", "save-lesson")
    assert "has changed chosen.json" in asked[0]
    assert open_lesson(path).title == "Another's"
