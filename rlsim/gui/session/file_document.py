"""What a world and a lesson share: a file that they came from, and edits that may not be in it yet."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

Writer = Callable[[Path], None]


class FileStamp(NamedTuple):
    """A file, with its time and size when it was last read or written here."""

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
        """A file that is gone has nothing to lose."""
        return self.of(self.path).stamp not in ("", self.stamp)


class FileDocument(QObject):
    changed = Signal()
    extraKeysChanged = Signal()  # nothing else has changed, but what its file is to hold has
    fileChanged = Signal()
    gathering = Signal()  # it is about to be saved or asked about, so edits that are held elsewhere are due
    origin: FileStamp | None = None

    @property
    def path(self) -> Path | None:
        return self.origin.path if self.origin else None

    @property
    def title(self) -> str:
        raise NotImplementedError

    @property
    def modified(self) -> bool:
        """Whether it has unsaved work. The recovery copy and the question on closing both follow this alone."""
        raise NotImplementedError

    @property
    def contents(self) -> object:
        """Stays the same object until the next edit."""
        raise NotImplementedError

    def writer(self) -> Writer:
        """What writes it as it is now, on any thread."""
        raise NotImplementedError

    def mark_saved(self, path: Path | None) -> None:
        self.origin = FileStamp.of(path) if path else None
        self.fileChanged.emit()
