"""The window's side of the worker: it sends orders, and holds the latest frame."""

from collections.abc import Sequence
from concurrent.futures import Future
from operator import call

from PySide6.QtCore import QObject, QTimer, Signal

from rlsim.core.errors import InputError
from rlsim.core.offload import Offload
from rlsim.gui.session.playback import Playback
from rlsim.gui.session.run_worker import PlaybackCommand, RunFrame, RunWorker
from rlsim.runs.setup import RunSetup
from rlsim.runs.snapshot import Snapshot
from rlsim.runs.timeline.timeline import SavedRun

DEFAULT_SPEED = 5.0


class RunClient(QObject):
    """Controls one timeline, or several that step together. Only `saved` waits for the worker."""

    changed = Signal()  # there is a new frame
    stateChanged = Signal()  # `playing` or `speed` has changed
    refused = Signal(str)
    driven = Signal()  # the user chose the agent's action

    def __init__(self, parent: QObject | None = None, aside: Offload = call) -> None:
        super().__init__(parent)
        self.frame = RunFrame()
        self.playing = False
        self.speed = DEFAULT_SPEED  # steps a second; infinite for as fast as it goes
        self._offload = aside
        self._sent = 0
        self._started = 0  # the command that began this run; earlier frames belong to another run
        self._acknowledge = QTimer(self, singleShot=True, interval=0)  # fires after the repaints that a frame causes
        self._worker = RunWorker(self)
        self._acknowledge.timeout.connect(self._drawn)
        self._worker.framed.connect(self._receive)
        self._worker.failed.connect(self._report)
        self._worker.start()
        self.set_speed(DEFAULT_SPEED)

    @property
    def snapshot(self) -> Snapshot | None:
        """The first timeline's snapshot."""
        return self.frame.snapshots[0] if self.frame.snapshots else None

    @property
    def up_to_date(self) -> bool:
        """Whether the frame was made after the last command."""
        return self.frame.command_number == self._sent

    @property
    def settled(self) -> bool:
        """Whether every command has been carried out and its result has arrived."""
        return self.up_to_date and not self.frame.busy

    def start(self, setups: Sequence[RunSetup], saved: Sequence[SavedRun | None] = (), head_start: int = 0) -> None:
        """Start a new run. With no setups, there is no run."""
        self.send(lambda playback: playback.start(setups, saved, head_start), playing=False)
        self._started, self.frame = self._sent, RunFrame()

    def play(self) -> None:
        """Continue the run, or replay it if it has ended."""
        over = self.settled and all(snapshot.stop.final for snapshot in self.frame.snapshots)
        self.send(lambda playback: playback.play(from_start=over), playing=True)

    def pause(self) -> None:
        self.send(Playback.pause, playing=False)

    def step(self, unit: str = "ticks", count: int = 1) -> None:
        self.send(lambda playback: playback.step(unit, count), playing=False)

    def back(self) -> None:
        self.send(Playback.back, playing=False)

    def seek(self, tick: int) -> None:
        self.send(lambda playback: playback.seek(tick), playing=False)

    def run_to(self, unit: str, count: int) -> None:
        self.send(lambda playback: playback.run_to(unit, count), playing=True)

    def drive(self, action: str, state: str | None = None) -> None:
        self.send(lambda playback: playback.drive(action, state), playing=False)
        self.driven.emit()

    def set_speed(self, speed: float) -> None:
        self.speed = speed
        self.send(lambda playback: playback.set_speed(speed))
        self.stateChanged.emit()

    def saved(self) -> list[SavedRun]:
        """How far each timeline has got, in the form that a scene saves."""
        answer: Future[list[SavedRun]] = Future()

        def save(playback: Playback) -> None:
            try:
                answer.set_result([timeline.saved() for timeline in playback.timelines])
            except Exception as error:
                answer.set_exception(error)

        self.send(save)
        return list(self._offload(answer.result))

    def send(self, command: PlaybackCommand, playing: bool | None = None) -> None:
        """Have the worker call `command`. `playing` is the state that will result, which is shown at once."""
        self._sent += 1
        self._worker.send(self._sent, command)
        if playing is not None:
            self._set_playing(playing)

    def close(self) -> None:
        self._started = self._sent + 1
        self._worker.close()

    def _set_playing(self, playing: bool) -> None:
        if playing != self.playing:
            self.playing = playing
            self.stateChanged.emit()

    def _receive(self, frame: RunFrame) -> None:
        self._acknowledge.start()
        if frame.command_number >= self._started:
            self.frame = frame
            if self.up_to_date:
                self._set_playing(frame.playing)
            self.changed.emit()

    def _drawn(self) -> None:
        self._worker.drawn()

    def _report(self, error: Exception) -> None:
        self._set_playing(False)
        if not isinstance(error, InputError):
            raise error
        self.refused.emit(str(error))
