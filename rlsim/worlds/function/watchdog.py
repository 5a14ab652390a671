"""Stops a user's code that never returns, which would otherwise hold up the window for good."""

import ctypes
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Overdue(BaseException):
    """Raised inside the code that took too long. Its own `except Exception` does not catch it."""


@contextmanager
def watched(seconds: float | None, progress: Callable[[], object] = lambda: None) -> Iterator[None]:
    """Raise `Overdue` in this thread if `progress` stays the same for so many seconds. None waits for ever."""
    thread, finished = ctypes.c_ulong(threading.get_ident()), threading.Event()

    def watch() -> None:
        before = progress()
        while not finished.wait(seconds):
            if before == (before := progress()):
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(Overdue))

    if seconds is not None:
        threading.Thread(target=watch, name="rlsim-watchdog", daemon=True).start()
    try:
        yield
    finally:
        finished.set()
