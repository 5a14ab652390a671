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

_FULL_SPEED_FRAME_SECONDS = 0.022  # frames come at the ends of slices, so this makes one every second slice
_SHARE_FOR_FRAMES = 0.2  # of the time at full speed: a large world's frames are slow to make, so they come less often
_STACK_BYTES = 16 * 2**20  # numba may compile on this thread, and overflows the 512 kB that macOS gives a QThread


@dataclass(frozen=True, eq=False)
class RunFrame:
    """The timelines at one moment. Counts travel inside it, since a signal's own integers stop at 2³¹."""

    order: int = 0  # the number of the last order that it reflects, by which a stale frame is known
    snapshots: tuple[Snapshot, ...] = ()
    analyses: tuple[ExactAnalysis, ...] = ()  # of each snapshot's own world, which in the past may be an earlier one
    busy: bool = False
    playing: bool = False
    paced: bool = False  # it is playing at a limited speed
    seeking: int | None = None


class RunWorker(QThread):
    """At most one frame is in flight: the next is made only after `drawn`."""

    framed = Signal(object)
    failed = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.setStackSize(_STACK_BYTES)
        self._orders: SimpleQueue[Callable[[], object]] = SimpleQueue()
        self._playback = Playback()
        self._order = 0
        self._in_flight = False
        self._next_frame_at = 0.0  # at full speed

    def send(self, number: int, order: PlaybackCommand) -> None:
        self._orders.put(lambda: self._obey(number, order))

    def drawn(self) -> None:
        self._orders.put(self._land)

    def close(self) -> None:
        self.requestInterruption()
        self.drawn()  # wakes the thread
        self.wait()

    def run(self) -> None:
        while not self.isInterruptionRequested():
            try:
                self._take_order()
                self._playback.work()
                self._send_frame()
            except Exception as error:
                self._playback.pause()
                self.failed.emit(error)
                self._orders.put(lambda: None)  # so that a frame tells the window of the pause

    def _take_order(self) -> None:
        try:
            order = self._orders.get(timeout=self._playback.idle_seconds())
        except Empty:
            return
        order()
        while self._playback.playing and not self._orders.empty():  # or a drag's orders would each wait for a slice
            self._orders.get()()

    def _obey(self, number: int, order: PlaybackCommand) -> None:
        self._order, self._playback.moved = number, True
        order(self._playback)

    def _land(self) -> None:
        self._in_flight = False

    def _send_frame(self) -> None:
        playback = self._playback
        too_soon = playback.idle_seconds() == 0 and time.monotonic() < self._next_frame_at
        if not playback.moved or self._in_flight or too_soon:
            return
        playback.moved, began, spent = False, time.monotonic(), time.thread_time()
        snapshots = tuple(timeline.snapshot(playback.watch) for timeline in playback.timelines)
        analyses = tuple(analyse(snapshot.setup.problem) for snapshot in snapshots)
        self._next_frame_at = began + max(_FULL_SPEED_FRAME_SECONDS, (time.thread_time() - spent) / _SHARE_FOR_FRAMES)
        self._in_flight = True
        self.framed.emit(
            RunFrame(
                self._order, snapshots, analyses, playback.busy, playback.playing, playback.paced, playback.seeking
            )
        )
