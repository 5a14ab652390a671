"""A thread for slow work of which only the newest request matters."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from importlib import import_module
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from rlsim.core.errors import InputError

Receiver = Callable[[Any], object]

_IDLE_MS = 600


class BackgroundWorker(QObject):
    """Runs one job at a time on its own thread. A job that is still waiting gives way to a newer one.

    A job's `InputError` goes to `tell`. Other exceptions are raised again on the GUI thread, which reports them.
    """

    done = Signal(object)
    _finished = Signal(object)

    def __init__(self, parent: QObject, on_done: Receiver | None = None, tell: Receiver | None = None) -> None:
        super().__init__(parent)
        self.busy = False
        self._pool = ThreadPoolExecutor(1, "rlsim-background")
        self._waiting: Callable[[], Any] | None = None
        self._closed, self._tell = False, tell
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        if on_done:
            self.done.connect(on_done)

    def request(self, job: Callable[[], Any]) -> None:
        self._waiting = job
        self._start_next()

    def load_when_idle(self, module: str) -> None:
        """Import a slow module once the window is up, so that neither the start nor its first use waits for it."""
        QTimer.singleShot(_IDLE_MS, self, lambda: self.request(lambda: import_module(module)))

    def close(self) -> None:
        self._closed = True
        self._pool.shutdown()

    def _start_next(self) -> None:
        if self._waiting and not self.busy and not self._closed:
            job, self._waiting, self.busy = self._waiting, None, True
            self._pool.submit(job).add_done_callback(self._finished.emit)

    def _deliver(self, future: Future[Any]) -> None:
        self.busy = False
        self._start_next()
        if self._tell and isinstance(future.exception(), InputError):
            self._tell(str(future.exception()))
        elif not self._closed:
            self.done.emit(future.result())


def result_or_error(job: Callable[..., Any], *arguments: Any) -> Any:
    """The job's result, or the `InputError` that it raised, which the caller shows to the user."""
    try:
        return job(*arguments)
    except InputError as error:
        return error
