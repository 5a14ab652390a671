"""Says in the window what is being compiled, for as long as that takes."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, QThread, QTimer, Signal
from PySide6.QtWidgets import QApplication, QWidget

from rlsim.core.compiling import waiting_message

_LINGER_MS = 300  # kernels come in a row, and the message should not flicker between them
_IN_PAINT_EVENT = Qt.WidgetAttribute.WA_WState_InPaintEvent


class CompilingNotice(QObject):
    """`watch` is one of `WATCHERS` in `rlsim.core.compiling`. `show` gets each message, and "" to remove it."""

    _told = Signal(str)

    def __init__(self, parent: QObject, show: Callable[[str], object]) -> None:
        super().__init__(parent)
        self._show, self._message = show, ""
        self._expiry = QTimer(self, singleShot=True, interval=_LINGER_MS)
        self._expiry.timeout.connect(lambda: self._say(""))
        self._told.connect(self._follow, Qt.ConnectionType.QueuedConnection)

    def watch(self, title: str) -> None:
        """May be called on any thread. The window's own is about to stop, so there the message is painted at once."""
        if title and QThread.isMainThread() and (windows := _paintable_windows()):
            self._follow(title)
            for window in windows:
                window.repaint()
        else:
            self._told.emit(title)

    def _follow(self, title: str) -> None:
        if title:
            self._expiry.stop()
            self._say(waiting_message(title))
        else:
            self._expiry.start()

    def _say(self, message: str) -> None:
        if message != self._message:
            self._message = message
            self._show(message)


def _paintable_windows() -> list[QWidget]:
    """Those in sight, or none in the middle of painting, which Qt cannot begin again."""
    is_painting = any(each.testAttribute(_IN_PAINT_EVENT) for each in QApplication.allWidgets())
    return [] if is_painting else [window for window in QApplication.topLevelWidgets() if window.isVisible()]
