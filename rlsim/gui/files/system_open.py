"""Opens the files that macOS hands over from the Finder or the Dock. It sends an event, and no argument."""

from collections.abc import Callable

from PySide6.QtCore import QEvent
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication


class FileOpeningApplication(QApplication):
    """An event filter would do too, but every widget's events would then pass through Python."""

    open_file: Callable[[str], object] | None = None

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and self.open_file:
            self.open_file(event.file())
            return True
        return super().event(event)
