"""Keeps the user's agent files open, and reloads each one when it is saved."""

from collections import deque
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from rlsim.algorithms.user_agent.learner import UserLearner
from rlsim.algorithms.user_agent.trusted_files import close_agent, open_agent
from rlsim.core.errors import InputError
from rlsim.gui.session.document import FILE_POLL_MS, FileStamp


class AgentFileWatcher(QObject):
    reloaded = Signal(object)  # the new agent, or the `InputError` that keeps the old one in its place
    printed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.agents: dict[str, UserLearner] = {}
        self._stamps: dict[str, FileStamp] = {}
        self._retired: list[UserLearner] = []
        self._prints: deque[str] = deque(maxlen=8)  # appended to from any thread; only the latest are kept
        self._poll = QTimer(self, interval=FILE_POLL_MS)
        self._poll.timeout.connect(self._poll_files)
        # A replaced agent is stopped after a delay, by which time the run has released it unless it is stuck.
        self._stop_timer = QTimer(self, singleShot=True, interval=2 * FILE_POLL_MS)
        self._stop_timer.timeout.connect(self._end_processes)

    def open(self, path: str) -> UserLearner:
        """Run a file, which the user must have chosen. An `InputError` leaves any earlier version open."""
        self._stamps[path] = FileStamp.of(Path(path))
        agent = open_agent(path, self._prints.append, forgiving=True)
        self._forget(path)
        self.agents[path] = agent
        self._poll.start()
        return agent

    def forget_all(self) -> None:
        for path in list(self.agents):
            self._forget(path)
        self._poll.stop()

    def close(self) -> None:
        self.forget_all()
        self._end_processes()

    def _forget(self, path: str) -> None:
        if agent := self.agents.pop(path, None):
            close_agent(agent)
            self._retired.append(agent)
            self._stop_timer.start()

    def _end_processes(self) -> None:
        while self._retired:
            self._retired.pop().program.stop()

    def _poll_files(self) -> None:
        if self._prints:
            self.printed.emit("".join(self._prints.popleft() for _ in range(len(self._prints))))
        for path in list(self.agents):
            if self._stamps[path].changed_elsewhere:
                try:
                    self.reloaded.emit(self.open(path))
                except InputError as error:
                    self.reloaded.emit(error)
