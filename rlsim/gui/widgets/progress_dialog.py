"""Work that the user must wait for, such as a save or an export, while the window goes on painting."""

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
_QUIET_SECONDS = 0.1  # work that is over by then shows no box
_TURN_SECONDS = 0.015  # between the window's turns
_ROWS_A_REPORT = 500


class _Cancelled(Exception):
    pass


class ProgressDialog(QProgressDialog):
    """A modal box. Painting stays on the window's thread and calls `report` often; all else goes `aside`."""

    def __init__(self, parent: QWidget, doing: str) -> None:
        super().__init__(doing, "Cancel", 0, 0, parent, autoReset=False, autoClose=False)
        self.setMinimumWidth(340)
        self.setBar(QProgressBar(maximum=0, textVisible=False))
        self.setWindowTitle("rlsim")
        self.setWindowModality(Qt.WindowModality.ApplicationModal)
        self._owner, self._share, self._stopping = parent, 0.0, False
        self._quiet_until = time.monotonic() + _QUIET_SECONDS

    def report(self, share: float) -> None:
        """The share that is done, from any thread. After Cancel it ends the work, by raising."""
        self._share = share
        if current_thread() is main_thread():
            self._take_turn()
        if self._stopping:
            raise _Cancelled

    def aside(self, job: Callable[[], Result]) -> Result:
        """The result of a job that runs on another thread."""
        with ThreadPoolExecutor(1, "rlsim-waiting") as pool:
            answer = pool.submit(job)
            try:
                while not wait([answer], _TURN_SECONDS).done:
                    self._take_turn()
            finally:
                self._stopping |= not answer.done()  # or an error in the window would wait for the whole job
        return answer.result()

    def through(self, rows: Iterable[Result]) -> Iterator[Result]:
        """The same rows, with a report now and then."""
        for count, row in enumerate(rows):
            if count % _ROWS_A_REPORT == 0:
                self.report(0)
            yield row

    def _take_turn(self) -> None:
        if time.monotonic() >= self._quiet_until:
            self.setMaximum(_NOTCHES if self._share else 0)  # with no maximum, the bar only shows that it is busy
            self.setValue(round(self._share * _NOTCHES))
            self.setVisible(self._owner.isVisible())  # also after Esc: it is what keeps the window out of reach
            QCoreApplication.processEvents()
            self._stopping |= self.wasCanceled() or not self._owner.isVisible()


@contextmanager
def _progress_dialog(parent: QWidget, doing: str) -> Iterator[ProgressDialog]:
    box = ProgressDialog(parent, doing)
    try:
        yield box
    finally:
        box.reset()
        box.hide()
        box.deleteLater()


@contextmanager
def cancellable(parent: QWidget, doing: str) -> Iterator[ProgressDialog]:
    """After Cancel, the next `report` skips the rest of the block."""
    with _progress_dialog(parent, doing) as box, suppress(_Cancelled):
        yield box


def wait_for(parent: QWidget, doing: str, job: Callable[[], Result]) -> Result:
    """The result of a job that cannot be cancelled."""
    with _progress_dialog(parent, doing) as box:
        box.setCancelButton(None)
        return box.aside(job)
