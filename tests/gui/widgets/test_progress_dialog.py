import itertools
import threading

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPushButton, QWidget

from rlsim.core.errors import InputError
from rlsim.files.formats.world_file import write_world
from rlsim.files.importers.open_subject import open_subject
from rlsim.gui.files.open_save import WorldFilesPlugin
from rlsim.gui.widgets.progress_dialog import cancellable, wait_for


@pytest.fixture
def parent(qtbot):
    qtbot.addWidget(widget := QWidget())
    widget.show()
    return widget


def test_the_window_runs_but_stays_out_of_reach_while_it_waits(parent):
    turned, modal = threading.Event(), []

    def press_escape():
        QTest.keyClick(QApplication.activeModalWidget(), Qt.Key.Key_Escape)
        QTimer.singleShot(50, lambda: (modal.append(QApplication.activeModalWidget()), turned.set()))

    QTimer.singleShot(0, press_escape)
    assert wait_for(parent, "Saving…", lambda: turned.wait(30))
    assert modal[0] is not None
    assert QApplication.activeModalWidget() is None


def test_a_jobs_refusal_reaches_the_caller(parent):
    with pytest.raises(InputError, match="missing"):
        wait_for(parent, "Opening…", lambda: open_subject("missing.json"))


@pytest.mark.parametrize("aside", [False, True])
def test_cancel_ends_endless_work_on_either_thread(parent, aside):
    QTimer.singleShot(0, lambda: QApplication.activeModalWidget().findChild(QPushButton).click())
    with cancellable(parent, "Counting…") as waiting:
        rows = waiting.through(itertools.count())
        waiting.aside(lambda: sum(rows)) if aside else sum(rows)
        pytest.fail("the rest of the block ran")


def test_a_world_that_changes_during_a_slow_save_stays_unsaved(open_window, tmp_path, monkeypatch):
    window, edited = open_window("toy-grid"), threading.Event()
    document = window.session.document
    document.mark_saved(tmp_path / "world.json")
    monkeypatch.setattr(
        "rlsim.gui.session.document.write_world", lambda path, subject: edited.wait(30) and write_world(path, subject)
    )
    QTimer.singleShot(0, lambda: (document.edit(document.subject.changed(gamma=0.25), "Edit"), edited.set()))
    assert not window.plugin(WorldFilesPlugin).save()
    assert document.modified
    assert open_subject(document.path).subject.gamma != 0.25
