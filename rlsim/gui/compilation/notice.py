"""Says in the window what is being compiled, for as long as that takes."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from rlsim.core.compiling import waiting_message

_LINGER_MS = 300  # kernels come in a row, and the message should not flicker between them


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
        """May be called on any thread."""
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
