"""Progress, with a way out, for an export that must stay on the window's thread because it paints."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from PySide6.QtCore import QCoreApplication, Qt
from PySide6.QtWidgets import QProgressBar, QProgressDialog, QWidget

_NOTCHES = 1000


class _Cancelled(Exception):
    pass


@contextmanager
def cancellable(parent: QWidget, doing: str) -> Iterator[Callable[[float], None]]:
    """Gives a function to call with the share that is done. After Cancel, that call skips the rest of the block."""
    dialog = QProgressDialog(doing, "Cancel", 0, _NOTCHES, parent, autoReset=False)
    dialog.setMinimumWidth(340)
    dialog.setBar(QProgressBar(maximum=_NOTCHES, textVisible=False))
    dialog.setWindowTitle("rlsim")
    dialog.setWindowModality(Qt.WindowModality.ApplicationModal)
    dialog.show()

    def report(share: float) -> None:
        dialog.setValue(round(share * _NOTCHES))
        QCoreApplication.processEvents()
        if dialog.wasCanceled() or not parent.isVisible():
            raise _Cancelled

    try:
        with suppress(_Cancelled):
            QCoreApplication.processEvents()
            yield report
    finally:
        dialog.reset()
        dialog.hide()
        dialog.deleteLater()
