"""The thread that runs live on. Orders go in through a queue, and frames come out as a signal."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from queue import Empty, SimpleQueue

from PySide6.QtCore import QObject, QThread, Signal

from rlsim.gui.driver import Driver
from rlsim.gui.models.analysis import Analysis, analyse
from rlsim.runs.snapshot import Snapshot

Order = Callable[[Driver], object]

_FULL_SPEED_FRAME_SECONDS = 0.022  # frames come at the ends of slices, so this makes one every second slice
_SHARE_FOR_FRAMES = 0.2  # of the time at full speed: a large world's frames are slow to make, so they come less often
_STACK_BYTES = 16 * 2**20  # numba may compile on this thread, and overflows the 512 kB that macOS gives a QThread


@dataclass(frozen=True, eq=False)
class Frame:
    """The timelines at one moment. Counts travel inside it, since a signal's own integers stop at 2³¹."""

    order: int = 0  # the number of the last order that it reflects, by which a stale frame is known
    snapshots: tuple[Snapshot, ...] = ()
    analyses: tuple[Analysis, ...] = ()  # of each snapshot's own world, which in the past may be an earlier one
    busy: bool = False
    playing: bool = False
    paced: bool = False  # it is playing at a limited speed
    seeking: int | None = None


class Worker(QThread):
    """At most one frame is in flight: the next is made only after `drawn`."""

    framed = Signal(object)
    failed = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.setStackSize(_STACK_BYTES)
        self._orders: SimpleQueue[Callable[[], object]] = SimpleQueue()
        self._driver = Driver()
        self._order = 0
        self._in_flight = False
        self._next_frame_at = 0.0  # at full speed

    def send(self, number: int, order: Order) -> None:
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
                self._driver.work()
                self._send_frame()
            except Exception as error:
                self._driver.pause()
                self.failed.emit(error)
                self._orders.put(lambda: None)  # so that a frame tells the window of the pause

    def _take_order(self) -> None:
        try:
            order = self._orders.get(timeout=self._driver.idle_seconds())
        except Empty:
            return
        order()
        while self._driver.playing and not self._orders.empty():  # or a drag's orders would each wait for a slice
            self._orders.get()()

    def _obey(self, number: int, order: Order) -> None:
        self._order, self._driver.moved = number, True
        order(self._driver)

    def _land(self) -> None:
        self._in_flight = False

    def _send_frame(self) -> None:
        driver = self._driver
        too_soon = driver.idle_seconds() == 0 and time.monotonic() < self._next_frame_at
        if not driver.moved or self._in_flight or too_soon:
            return
        driver.moved, began, spent = False, time.monotonic(), time.thread_time()
        snapshots = tuple(timeline.snapshot(driver.watch) for timeline in driver.timelines)
        analyses = tuple(analyse(snapshot.setup.problem) for snapshot in snapshots)
        self._next_frame_at = began + max(_FULL_SPEED_FRAME_SECONDS, (time.thread_time() - spent) / _SHARE_FOR_FRAMES)
        self._in_flight = True
        self.framed.emit(
            Frame(self._order, snapshots, analyses, driver.busy, driver.playing, driver.paced, driver.seeking)
        )
