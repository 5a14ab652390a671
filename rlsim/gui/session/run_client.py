"""The thread that runs are played on, and the window's side of it. Commands go in, and frames come out."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from operator import call
from queue import Empty, SimpleQueue

from PySide6.QtCore import QObject, QThread, QTimer, Signal

from rlsim.core.errors import InputError
from rlsim.core.offload import Offload
from rlsim.gui.session.analysis import ExactAnalysis, analyse
from rlsim.gui.session.playback import Playback
from rlsim.runs.options import SavedRun
from rlsim.runs.setup import RunSetup
from rlsim.runs.snapshot import Snapshot

PlaybackCommand = Callable[[Playback], object]

DEFAULT_SPEED = 5.0
_FULL_SPEED_FRAME_SECONDS = 0.022  # a frame follows a time slice, so this gives one every second slice
_SHARE_FOR_FRAMES = 0.2  # of the time at full speed, so a large world's slow frames come less often
_STACK_BYTES = 16 * 2**20  # numba may compile on this thread, and overflows the 512 kB that macOS gives a QThread


@dataclass(frozen=True, eq=False)
class RunFrame:
    """The timelines at one moment. Counts are sent inside it, because a Qt signal's integers stop at 2³¹."""

    command_number: int = 0  # of the last command carried out, which shows whether the frame is stale
    snapshots: tuple[Snapshot, ...] = ()
    analyses: tuple[ExactAnalysis, ...] = ()  # one for each snapshot, whose world may be from before an edit
    busy: bool = False
    playing: bool = False
    paced: bool = False  # it is playing at a limited speed
    seeking: int | None = None


class RunWorker(QThread):
    """Takes commands from a queue and emits frames. It makes the next frame only after `drawn` is called."""

    framed = Signal(object)
    failed = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.setStackSize(_STACK_BYTES)
        self._commands: SimpleQueue[Callable[[], object]] = SimpleQueue()
        self._playback = Playback()
        self._command_number = 0
        self._in_flight = False
        self._next_frame_at = 0.0  # at full speed

    def send(self, number: int, command: PlaybackCommand) -> None:
        self._commands.put(lambda: self._execute(number, command))

    def drawn(self) -> None:
        self._commands.put(self._allow_next_frame)

    def close(self) -> None:
        self.requestInterruption()
        self.drawn()  # wakes the thread
        self.wait()

    def run(self) -> None:
        while not self.isInterruptionRequested():
            try:
                self._take_command()
                self._playback.work()
                self._send_frame()
            except Exception as error:
                self._playback.pause()
                self.failed.emit(error)
                self._commands.put(lambda: None)  # so that a frame tells the window of the pause

    def _take_command(self) -> None:
        try:
            command = self._commands.get(timeout=self._playback.idle_seconds())
        except Empty:
            return
        command()
        while self._playback.playing and not self._commands.empty():  # so a drag's commands do not wait a slice each
            self._commands.get()()

    def _execute(self, number: int, command: PlaybackCommand) -> None:
        self._command_number, self._playback.moved = number, True
        command(self._playback)

    def _allow_next_frame(self) -> None:
        self._in_flight = False

    def _send_frame(self) -> None:
        playback = self._playback
        too_soon = playback.idle_seconds() == 0 and time.perf_counter() < self._next_frame_at
        if not playback.moved or self._in_flight or too_soon:
            return
        playback.moved, began, spent = False, time.perf_counter(), time.thread_time()
        snapshots = tuple(timeline.snapshot(playback.breakpoints) for timeline in playback.timelines)
        analyses = tuple(analyse(snapshot.setup.problem) for snapshot in snapshots)
        self._next_frame_at = began + max(_FULL_SPEED_FRAME_SECONDS, (time.thread_time() - spent) / _SHARE_FOR_FRAMES)
        self._in_flight = True
        status = playback.busy, playback.playing, playback.paced, playback.seeking
        self.framed.emit(RunFrame(self._command_number, snapshots, analyses, *status))


class RunClient(QObject):
    """Controls one timeline, or several that step together. Only `saved` waits for the worker."""

    changed = Signal()  # there is a new frame
    stateChanged = Signal()  # `playing` or `speed` has changed
    refused = Signal(str)
    commanded = Signal()  # the run was told to move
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
        self._acknowledge.timeout.connect(self._worker.drawn)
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

    def seek(self, tick: int, leader: int = 0) -> None:
        self.send(lambda playback: playback.seek(tick, leader), playing=False)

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
        if playing is not None and command is not Playback.pause:
            self.commanded.emit()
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

    def _report(self, error: Exception) -> None:
        self._set_playing(False)
        if not isinstance(error, InputError):
            raise error
        self.refused.emit(str(error))
