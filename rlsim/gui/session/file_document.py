"""What a world and a lesson share: a file that they came from, and edits that may not be in it yet."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoStack

Writer = Callable[[Path], None]


class FileStamp(NamedTuple):
    """A file's path, with its modification time and size when this window last read or wrote it."""

    path: Path
    stamp: str

    @classmethod
    def of(cls, path: Path) -> "FileStamp":
        try:
            status = path.stat()
        except (OSError, ValueError):
            return cls(path, "")
        return cls(path, f"{status.st_mtime_ns} {status.st_size}")

    @property
    def changed_elsewhere(self) -> bool:
        """Whether another program has written the file since. A deleted file does not count."""
        return self.of(self.path).stamp not in ("", self.stamp)


class FileDocument(QObject):
    """What a world and a lesson share: a file that they came from, and edits that may not be in it yet."""

    changed = Signal()
    extraKeysChanged = Signal()  # the contents are the same, but something else that goes into the file has changed
    fileChanged = Signal()
    statusChanged = Signal()  # follows each of the three above, since the title or `modified` may be different
    gathering = Signal()  # it is about to be saved or closed, so edits that are held elsewhere must be put in

    def __init__(self, parent: QObject | None, undo_limit: int = 0) -> None:
        super().__init__(parent)
        self.origin: FileStamp | None = None
        self.undo_stack = QUndoStack(self, undoLimit=undo_limit)
        for signal in self.changed, self.extraKeysChanged, self.fileChanged:
            signal.connect(self.statusChanged)

    @property
    def path(self) -> Path | None:
        return self.origin.path if self.origin else None

    @property
    def title(self) -> str:
        raise NotImplementedError

    @property
    def modified(self) -> bool:
        """Whether there is unsaved work, which needs a recovery copy and a question before closing."""
        raise NotImplementedError

    @property
    def contents(self) -> object:
        """The world or lesson, which stays the same object until the next edit."""
        raise NotImplementedError

    def writer(self) -> Writer:
        """A function that writes the present contents to a path, and may be called on any thread."""
        raise NotImplementedError

    def mark_saved(self, path: Path | None) -> None:
        self.origin = FileStamp.of(path) if path else None
        self.fileChanged.emit()
