"""A progress dialog for work that the user must wait for, such as a save. The window keeps painting."""

import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from threading import current_thread, main_thread
from typing import TypeVar

from PySide6.QtCore import QCoreApplication, Qt
from PySide6.QtWidgets import QProgressBar, QProgressDialog, QWidget

Result = TypeVar("Result")

_NOTCHES = 1000
_QUIET_SECONDS = 0.1  # shorter work shows no dialog
_POLL_SECONDS = 0.015  # how often events are processed
_ROWS_PER_REPORT = 500


class _Cancelled(Exception):
    pass


class ProgressDialog(QProgressDialog):
    """Work that paints stays on the GUI thread and calls `report` often. Other work goes through `aside`."""

    def __init__(self, parent: QWidget, doing: str) -> None:
        super().__init__(doing, "Cancel", 0, 0, parent, autoReset=False, autoClose=False)
        self.setMinimumWidth(340)
        self.setBar(QProgressBar(maximum=0, textVisible=False))
        self.setWindowTitle("rlsim")
        self.setWindowModality(Qt.WindowModality.ApplicationModal)
        self._owner, self._share, self._stopping = parent, 0.0, False
        self._quiet_until = time.monotonic() + _QUIET_SECONDS

    def report(self, share: float) -> None:
        """Report the fraction that is done, from any thread. After Cancel, this raises to end the work."""
        self._share = share
        if current_thread() is main_thread():
            self._process_events()
        if self._stopping:
            raise _Cancelled

    def aside(self, job: Callable[[], Result]) -> Result:
        """Run a job on another thread and return its result, processing events meanwhile."""
        with ThreadPoolExecutor(1, "rlsim-waiting") as pool:
            future = pool.submit(job)
            try:
                while not wait([future], _POLL_SECONDS).done:
                    self._process_events()
            finally:
                self._stopping |= not future.done()  # or an error in the window would wait for the whole job
        return future.result()

    def through(self, rows: Iterable[Result]) -> Iterator[Result]:
        """Yield the rows, with a regular check for Cancel."""
        for count, row in enumerate(rows):
            if count % _ROWS_PER_REPORT == 0:
                self.report(0)
            yield row

    def _process_events(self) -> None:
        if time.monotonic() >= self._quiet_until:
            self.setMaximum(_NOTCHES if self._share else 0)  # with no maximum, the bar only shows that it is busy
            self.setValue(round(self._share * _NOTCHES))
            self.setVisible(self._owner.isVisible())  # also after Esc, since it blocks input to the window
            QCoreApplication.processEvents()
            self._stopping |= self.wasCanceled() or not self._owner.isVisible()


@contextmanager
def cancellable(parent: QWidget, doing: str) -> Iterator[ProgressDialog]:
    """After Cancel, the next `report` skips the rest of the block."""
    dialog = ProgressDialog(parent, doing)
    try:
        with suppress(_Cancelled):
            yield dialog
    finally:
        dialog.reset()
        dialog.hide()
        dialog.deleteLater()


def wait_for(parent: QWidget, doing: str, job: Callable[[], Result]) -> Result:
    """Run a job that cannot be cancelled, and return its result."""
    with cancellable(parent, doing) as dialog:
        dialog.setCancelButton(None)
        return dialog.aside(job)
