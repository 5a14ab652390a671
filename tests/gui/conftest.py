"""Every test of the window gets folders of its own, and fails if a slot raises or a thread is left running."""

import gc
import threading

import pytest
from PySide6.QtCore import QCoreApplication, QEvent

from rlsim.files.library import builtin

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
    from rlsim.gui.models.session import Session

    sessions = []

    def open_one(subject):
        sessions.append(Session(builtin(subject) if isinstance(subject, str) else subject))
        settle(sessions[-1])
        return sessions[-1]

    yield open_one
    for session in sessions:
        session.close()
