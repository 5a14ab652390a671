"""Every test of the window gets folders of its own, and fails if a slot raises or a thread is left running."""

import gc
import threading
from unittest.mock import patch

import pytest
from PySide6.QtCore import QCoreApplication, QEvent
from PySide6.QtWidgets import QMessageBox

from rlsim.files.formats.builtin_worlds import builtin

PATIENCE_MS = 120_000  # a cold kernel cache compiles on first use


@pytest.fixture(autouse=True)
def _isolated(tmp_path, monkeypatch, qapp):
    monkeypatch.setenv("RLSIM_HOME", str(tmp_path / "home"))
    gc.disable()  # as in the application: the collector must not free widgets on a worker's thread
    yield
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(1)
    gc.enable()
    assert not [thread.name for thread in threading.enumerate() if thread.name.startswith("rlsim-")]


@pytest.fixture
def settle(qtbot):
    """`settle(session)` waits until its board shows the result of everything asked so far."""
    return lambda session: qtbot.waitUntil(lambda: session.settled, timeout=PATIENCE_MS)


@pytest.fixture
def open_session(settle):
    """`open_session("toy-grid")`, or with a subject. It is closed after the test."""
    from rlsim.gui.session.session import Session

    sessions = []

    def open_one(subject):
        sessions.append(Session(builtin(subject) if isinstance(subject, str) else subject))
        settle(sessions[-1])
        return sessions[-1]

    yield open_one
    for session in sessions:
        session.close()


@pytest.fixture
def open_window(qtbot, settle):
    """`open_window("toy-grid")` shows a whole window. It is closed after the test, without saving."""
    from rlsim.gui.shell.main_window import MainWindow

    windows = []

    def open_one(subject="four-by-three"):
        window = MainWindow(builtin(subject) if isinstance(subject, str) else subject)
        windows.append(window)
        window.resize(1280, 800)
        window.show()
        settle(window.session)
        return window

    yield open_one
    for window in windows:
        with patch("rlsim.gui.files.save_plugin.ask_to_save", lambda *_: QMessageBox.StandardButton.Discard):
            window.close()
        window.deleteLater()


@pytest.fixture
def room(open_window, qtbot):
    """A window on the toy grid, with what teaching needs at hand."""
    from tests.gui.classroom import Classroom

    return Classroom(open_window("toy-grid"), qtbot)
