"""The thread that runs live on. Orders go in through a queue, and frames come out as a signal."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from queue import Empty, SimpleQueue

from PySide6.QtCore import QObject, QThread, Signal

from rlsim.gui.session.analysis import ExactAnalysis, analyse
from rlsim.gui.session.playback import Playback
from rlsim.runs.snapshot import Snapshot

PlaybackCommand = Callable[[Playback], object]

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
        too_soon = playback.idle_seconds() == 0 and time.monotonic() < self._next_frame_at
        if not playback.moved or self._in_flight or too_soon:
            return
        playback.moved, began, spent = False, time.monotonic(), time.thread_time()
        snapshots = tuple(timeline.snapshot(playback.breakpoints) for timeline in playback.timelines)
        analyses = tuple(analyse(snapshot.setup.problem) for snapshot in snapshots)
        self._next_frame_at = began + max(_FULL_SPEED_FRAME_SECONDS, (time.thread_time() - spent) / _SHARE_FOR_FRAMES)
        self._in_flight = True
        status = playback.busy, playback.playing, playback.paced, playback.seeking
        self.framed.emit(RunFrame(self._command_number, snapshots, analyses, *status))
