import json
import math
import sys

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QGuiApplication
from PySide6.QtWidgets import QMessageBox

from rlsim.files.formats.builtin_worlds import builtin
from rlsim.files.formats.world_file import write_world
from rlsim.gui.files.crash_recovery import RecoveryPlugin
from rlsim.gui.files.importing import ImportPlugin, ImportPreviewDialog
from rlsim.gui.menus.help import HelpMenuPlugin
from rlsim.gui.session.document import FileStamp
from rlsim.gui.shell.settings import read_settings, user_folder


def edit(window, **keys):
    document = window.session.document
    document.edit(document.subject.changed(**keys), "Edit")


def test_saving_is_remembered_and_a_dropped_file_opens(open_window, monkeypatch, tmp_path, qtbot):
    window, path = open_window(), tmp_path / "mine.json"
    monkeypatch.setattr("rlsim.gui.files.save_plugin.ask_save_path", lambda *_: path)
    edit(window, slip=0.4)
    assert window.isWindowModified()
    window.commands["save"].trigger()
    assert (window.isWindowModified(), read_settings().recent) == (False, (str(path),))
    window.commands["new-graph"].trigger()
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path))])
    drop = QDropEvent(
        QPointF(), Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    )
    window.plugin(ImportPlugin).eventFilter(window, drop)
    qtbot.waitUntil(lambda: window.session.document.path == path)
    assert window.session.document.subject.slip == 0.4


def test_unsaved_work_stays_when_the_user_cancels_or_the_save_fails(open_window, monkeypatch, tmp_path):
    window, answers = open_window(), QMessageBox.StandardButton
    edit(window, slip=0.4)
    monkeypatch.setattr("rlsim.gui.files.save_plugin.ask_save_path", lambda *_: tmp_path / "missing" / "mine.json")
    for answer in answers.Cancel, answers.Save:
        monkeypatch.setattr("rlsim.gui.files.save_plugin.ask_to_save", lambda *_, answer=answer: answer)
        window.commands["new-graph"].trigger()
        assert not window.close()
        assert window.session.document.subject.slip == 0.4
    assert "not saved" in window.banners.text("told")
    monkeypatch.setattr("rlsim.gui.files.save_plugin.ask_to_save", lambda *_: answers.Discard)
    window.commands["new-graph"].trigger()
    assert window.session.document.subject.kind == "graph"


def test_a_broken_file_gets_a_banner_and_leaves_the_world(open_window, tmp_path, qtbot):
    window, path = open_window(), tmp_path / "broken.json"
    path.write_text('{"kind": "grid", "map": ["S."], "gama": 1}')
    window.plugin(ImportPlugin).open(path)
    qtbot.waitUntil(lambda: "Did you mean 'gamma'" in window.banners.text("told"))
    assert window.session.document.subject.name == "Four by three"


def test_a_pasted_map_is_previewed_before_it_opens(open_window, qtbot):
    window = open_window()
    QGuiApplication.clipboard().setText("SFFF\nFHFH\nFFFH\nHFFG")
    window.commands["paste"].trigger()
    qtbot.waitUntil(lambda: window.findChild(ImportPreviewDialog) is not None, timeout=30_000)
    preview = window.findChild(ImportPreviewDialog)
    assert "FrozenLake" in preview.note.text()
    assert window.session.document.subject.name == "Four by three"
    preview.accept()
    assert (len(window.session.document.subject.map), window.session.document.path) == (4, None)


def test_edits_are_copied_aside_and_a_living_window_is_left_alone(open_window, qtbot):
    first = open_window()
    edit(first, slip=0.4)
    copy = first.plugin(RecoveryPlugin).copy
    qtbot.waitUntil(copy.exists, timeout=30_000)
    assert json.loads(copy.read_text())["slip"] == 0.4
    second = open_window()
    assert not second.banners.text("recovery")
    second.close()
    assert copy.exists()


def test_a_copy_that_lost_its_window_is_offered(open_window):
    orphan = user_folder() / "recovery-0.json"
    write_world(orphan, builtin("cliff-walking"))
    window = open_window()
    window.banners.shown["recovery"].buttons["Recover"].click()
    assert (window.session.document.title, window.session.document.modified) == ("Cliff walking", True)
    assert list(user_folder().glob("recovery-*.json")) == [window.plugin(RecoveryPlugin).copy]


def test_recovered_work_is_saved_to_the_file_that_it_came_from(open_window, tmp_path, qtbot):
    crashed, path = open_window(), tmp_path / "mine.json"
    crashed.session.load(builtin("toy-grid"), origin=FileStamp.of(path))
    edit(crashed, slip=0.4)
    copy = crashed.plugin(RecoveryPlugin).copy
    qtbot.waitUntil(copy.exists, timeout=30_000)
    for suffix in ".json", ".origin":
        copy.with_suffix(suffix).rename(user_folder() / f"recovery-0{suffix}")
    window = open_window()
    window.banners.shown["recovery"].buttons["Recover"].click()
    window.commands["save"].trigger()
    assert json.loads(path.read_text())["slip"] == 0.4
    assert not list(user_folder().glob("recovery-0.*"))


@pytest.mark.parametrize("damage", [b"\xff\x00", b'{"text_scale": 1e9}'])
def test_damaged_settings_do_not_stop_the_start_and_new_ones_are_kept(open_window, damage):
    (user_folder() / "settings.json").write_bytes(damage)
    window = open_window()
    window.commands["theme-dark"].trigger()
    window.commands["larger-text"].trigger()
    assert (window.session.theme.dark, window.session.theme.scale) == (True, 1.1)
    assert (read_settings().theme, read_settings().text_scale) == ("dark", 1.1)


def test_a_failure_on_the_worker_is_logged_and_shown_and_the_window_lives_on(open_window, monkeypatch, settle, qtbot):
    window = open_window()
    monkeypatch.setattr(sys, "excepthook", window.plugin(HelpMenuPlugin).report)
    window.session.run.send(lambda playback: 1 / 0)
    qtbot.waitUntil(lambda: "ZeroDivisionError" in window.banners.text("error"))
    window.banners.shown["error"].buttons["Copy details"].click()
    assert "Traceback" in QGuiApplication.clipboard().text()
    assert "ZeroDivisionError" in (user_folder() / "errors.log").read_text()
    window.commands["step"].trigger()
    settle(window.session)
    assert window.session.board.snapshot.counts.ticks == 1


def test_closing_at_full_speed_stops_the_worker(open_window, qtbot):
    window = open_window()
    window.session.run.set_speed(math.inf)
    window.commands["play"].trigger()
    qtbot.waitUntil(lambda: window.session.board.snapshot.counts.steps > 1000, timeout=30_000)
    assert window.close()
    assert window.session.run._worker.isFinished()


def test_other_racers_are_unsaved_work_but_another_learner_is_not(open_window, monkeypatch, qtbot):
    window = open_window()
    session, copy = window.session, window.plugin(RecoveryPlugin).copy
    session.change_options("Choose", algorithms=("sarsa",))
    assert not window.isWindowModified()
    session.load(builtin("ravine"))
    assert not window.isWindowModified()
    session.change_options("Choose", algorithms=("adagrad",))
    assert window.isWindowModified()
    qtbot.waitUntil(copy.exists)
    assert json.loads(copy.read_bytes())["racers"] == ["adagrad"]
    monkeypatch.setattr("rlsim.gui.files.save_plugin.ask_to_save", lambda *_: QMessageBox.StandardButton.Cancel)
    window.commands["new-grid"].trigger()
    assert session.options.algorithms == ("adagrad",)
    session.document.undo_stack.undo()
    assert not window.isWindowModified()


def test_a_landscape_is_saved_with_the_racers_that_were_ticked(open_window, monkeypatch, tmp_path):
    window, path = open_window(), tmp_path / "race.json"
    monkeypatch.setattr("rlsim.gui.files.save_plugin.ask_save_path", lambda *_: path)
    window.session.load(builtin("ravine"))
    window.session.change_options("Choose", algorithms=("nesterov:lr=0.02", "adagrad"))
    window.commands["save"].trigger()
    assert json.loads(path.read_bytes())["racers"] == ["nesterov:lr=0.02", "adagrad"]
    assert not window.isWindowModified()
