import json

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QMessageBox, QPushButton

from rlsim.files.formats.lesson_file import FORMAT, lesson_names, open_lesson, write_lesson
from rlsim.files.formats.world_file import write_world
from rlsim.gui.files.importing import ImportPlugin
from rlsim.gui.lessons.authoring.scene_dialog import SceneDialog
from rlsim.gui.lessons.open_save import LessonFilesPlugin, LessonRecoveryPlugin
from rlsim.gui.session.document import FileStamp
from rlsim.gui.shell.settings import user_folder
from rlsim.lessons.lesson import SceneControl
from rlsim.runs.compare.spec import ComparisonSpec, Competitor
from rlsim.runs.view_state import BoardLayer
from tests.gui.classroom import Key, scene

CTRL = Qt.KeyboardModifier.ControlModifier
ANSWERS = QMessageBox.StandardButton


@pytest.fixture
def reopen(room, monkeypatch, tmp_path, qtbot):
    """Saves with Ctrl+S, closes, and opens the file again."""
    path = tmp_path / "week 1.json"
    monkeypatch.setattr("rlsim.gui.files.save_plugin.ask_save_path", lambda *_: path)

    def save_and_open():
        room.press(Key.Key_S, modifier=CTRL)
        room.do("close-lesson", "new-bandit")
        room.window.plugin(ImportPlugin).open(path)
        qtbot.waitUntil(lambda: room.model.path == path)
        room.settle()

    return save_and_open


def test_a_saved_scene_opens_with_what_was_learned_through_edits_and_what_was_pinned(room, reopen):
    room.session.run.run_to("episodes", 20)
    room.settle()
    room.do("pin")
    pinned = room.board.snapshot.tables.q
    room.edit(slip=0.3)  # from here on, replaying the seed would give other tables
    room.session.run.run_to("episodes", 60)
    room.session.change_view(layer=BoardLayer.Q)
    room.session.select(2)
    room.do("hide-arrows", "beside", "add-scene")
    before = room.board
    reopen()
    after, boards = room.board, room.window.workspace.boards
    assert (after.subject, after.view, after.selected) == (before.subject, before.view, 2)
    assert after.snapshot.counts == before.snapshot.counts
    assert np.array_equal(after.snapshot.tables.q, before.snapshot.tables.q)
    assert np.array_equal(boards.pinned[0].view.board.snapshot.tables.q, pinned)
    assert boards.exact is not None


def test_boards_side_by_side_are_saved_as_far_as_they_have_run(room, reopen):
    room.comparing.show(ComparisonSpec(boards=[Competitor(algorithm="sarsa"), Competitor(algorithm="q-learning")]))
    room.settle()
    room.session.run.run_to("episodes", 7)
    room.settle()
    room.do("add-scene")
    before = [board.snapshot.tables.q.tolist() for _, board in room.comparing.boards]
    reopen()
    assert [board.snapshot.tables.q.tolist() for _, board in room.comparing.boards] == before
    assert len(before) == 2


def test_judgements_are_saved_with_their_scene(room, reopen):
    room.open(scene(algorithm="rlhf:queries=0"))
    room.do("judge-left", "judge-right", "update-scene")
    values = room.board.snapshot.tables.values
    reopen()
    assert [received.judgement.verdict for received in room.board.snapshot.extra.received] == [
        each.verdict for each in room.board.subject.judgements
    ]
    assert room.board.snapshot.counts.steps == 2
    assert room.board.snapshot.tables.values == pytest.approx(values)


def test_scenes_are_renamed_moved_deleted_and_edited_and_each_is_undone(room):
    room.open(scene("A"), scene("B"), scene("C"))
    room.do("all-scenes", "scene-later")
    scenes = room.authoring.sorter.scenes
    scenes.setData(scenes.index(2), "<b>D</b>")
    assert (room.titles, room.model.place) == (["B", "A", "<b>D</b>"], 1)
    room.do("edit-scene")
    dialog = room.window.findChild(SceneDialog)
    dialog.question.setText("Why $x^2$?")
    dialog.clicks[0].text.setText("Because.")
    dialog.controls[SceneControl.LAYERS].setChecked(False)
    dialog.accept()
    edited = room.model.current
    assert (edited.question, edited.answer, SceneControl.LAYERS in edited.controls) == ("Why $x^2$?", "Because.", False)
    room.do("delete-scene")
    assert (room.titles, room.model.modified) == (["B", "<b>D</b>"], True)
    room.do("undo", "undo", "undo", "undo")
    assert (room.titles, room.model.modified) == (["A", "B", "C"], False)
    room.do("redo")
    assert room.titles == ["B", "A", "C"]


def test_rewording_the_scene_on_screen_leaves_the_experiment_alone(room):
    room.open(scene(set={"gamma": 0.8}))
    room.edit(slip=0.3)
    room.model.put(0, room.model.current.changed(text="New words."), "Edit scene")
    room.settle()
    assert (room.words, room.board.subject.slip) == ("New words.", 0.3)


def test_undo_takes_back_the_world_first_and_can_redo_it(room):
    room.do("add-scene")
    room.edit(slip=0.3)
    room.do("undo", "redo")
    assert room.board.subject.slip == 0.3
    room.do("undo", "undo")
    assert (room.board.subject.slip, room.model.lesson) == (0, None)


def test_one_key_restores_a_scene_and_undo_brings_the_edits_back(room):
    room.open(scene(run={"counts": {"episodes": 5}}))
    q = room.board.snapshot.tables.q
    room.edit(gamma=0.5)
    room.do("stride")
    room.press(Key.Key_F8)
    assert (room.board.subject.gamma, room.board.snapshot.counts.episodes) == (0.9, 5)
    assert np.array_equal(room.board.snapshot.tables.q, q)
    room.do("undo")
    assert (room.board.subject.gamma, room.board.snapshot.counts.episodes) == (0.5, 5)


def test_a_damaged_scene_is_reported_passed_over_and_saved_again(room, tmp_path, qtbot):
    damaged, path = scene("Bad", world="toy-gird"), tmp_path / "lesson.json"
    path.write_text(json.dumps({"format": FORMAT, "scenes": [scene("A"), damaged, scene("C")]}))
    room.window.plugin(ImportPlugin).open(path)
    qtbot.waitUntil(lambda: room.model.path == path)
    assert "Scene 2: world: there is no built-in world 'toy-gird'" in room.window.banners.text("damaged")
    room.do("next", "scene-earlier", "save-lesson")
    assert room.model.current.title == "C"
    in_full = "q-learning:alpha=0.1,initial=0,epsilon=0.1,exploration=epsilon-greedy"
    expected = [scene("A", algorithm=in_full), scene("C", algorithm=in_full), damaged]
    assert json.loads(path.read_text())["scenes"] == expected


def test_an_unsaved_lesson_or_world_is_asked_about(room, monkeypatch):
    monkeypatch.setattr("rlsim.gui.files.save_plugin.ask_to_save", lambda *_: ANSWERS.Cancel)
    room.edit(slip=0.3)
    room.open("tour")
    assert (room.model.lesson, room.board.subject.slip) == (None, 0.3)
    room.do("add-scene")
    room.open("tour")
    assert not room.window.close()
    assert len(room.titles) == 1


def test_an_edited_lesson_is_copied_aside_and_offered_after_a_crash(room, open_window, qtbot):
    room.do("add-scene")
    recovery = room.window.plugin(LessonRecoveryPlugin)
    recovery.write()
    qtbot.waitUntil(recovery.copy.exists)
    write_lesson(user_folder() / "lesson-recovery-0.json", open_lesson(recovery.copy))
    second = open_window()
    second.banners.shown["lesson-recovery"].buttons["Recover"].click()
    model = second.plugin(LessonFilesPlugin).model
    assert (model.scenes, model.modified) == (room.model.scenes, True)
    model.replace(None)


def test_the_library_shows_each_lesson_with_a_thumbnail_and_opens_it(room, qtbot):
    library, shelf = room.window.workspace.library, room.lessons.shelf
    library.expand(shelf.index())
    items = [shelf.child(place) for place in range(len(lesson_names()))]
    qtbot.waitUntil(lambda: not any(item.icon().isNull() for item in items), timeout=120_000)
    library.clicked.emit(items[-1].index())
    qtbot.waitUntil(lambda: room.model.title == items[-1].text())
    assert room.model.place == 0


def test_a_saved_lesson_whose_first_scene_is_undone_stays_open_and_recoverable(room, tmp_path, qtbot):
    room.do("add-scene")
    room.model.mark_saved(tmp_path / "week.json")
    room.model.undo_stack.undo()
    assert (room.model.lesson.scenes, room.model.modified) == ((), True)
    recovery = room.window.plugin(LessonRecoveryPlugin)
    recovery.write()
    qtbot.waitUntil(recovery.copy.exists)


def test_saving_when_asked_while_reopening_the_same_file_keeps_what_was_saved(
    room, reopen, monkeypatch, tmp_path, qtbot
):
    asked = []
    monkeypatch.setattr("rlsim.gui.files.save_plugin.ask_to_save", lambda *_: asked.append(1) or ANSWERS.Save)
    room.open(scene("First"))
    reopen()
    room.do("add-scene")
    room.window.plugin(ImportPlugin).open(room.model.path)
    qtbot.waitUntil(lambda: len(asked) == 1)
    assert len(room.model.scenes) == len(open_lesson(room.model.path).scenes) == 2

    room.do("close-lesson")
    write_world(path := tmp_path / "world.json", room.session.document.subject)
    room.session.load(room.session.document.subject, origin=FileStamp.of(path))
    room.edit(slip=0.3)
    room.window.plugin(ImportPlugin).open(path)
    qtbot.waitUntil(lambda: len(asked) == 2)
    assert room.session.document.subject.slip == json.loads(path.read_text())["slip"] == 0.3


def test_rename_opens_one_editor_however_often_it_is_pressed(room):
    room.open(scene("A"), scene("B"))
    room.do("all-scenes")
    rename = next(each for each in room.window.findChildren(QPushButton) if each.text() == "Rename")
    for place in 0, 0, 1:
        room.authoring.sorter.setCurrentIndex(room.authoring.sorter.scenes.index(place))
        rename.click()
    assert [each.text() for each in room.authoring.sorter.findChildren(QLineEdit) if each.isVisible()] == ["B"]
