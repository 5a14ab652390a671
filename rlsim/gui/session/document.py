"""The subject being edited, with its file and undo stack, and the base class that it shares with lessons."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from rlsim.core.subject import Subject
from rlsim.files.formats.world_file import write_world

Writer = Callable[[Path], None]

_MAX_UNDO_STEPS = 500

# Between looks at a `FileStamp`. Qt's watcher would lose a file that an editor saves by replacing it.
FILE_POLL_MS = 250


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
        self._saved: object = None  # the contents as the file has them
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
        self.origin, self._saved = FileStamp.of(path) if path else None, self.contents
        self.fileChanged.emit()


class ReplaceCommand(QUndoCommand):
    """Swaps one frozen value for another. Commands with the same `gesture` merge, so a drag is one undo step."""

    def __init__(self, text: str, put: Callable[[Any], None], before: Any, after: Any, gesture: object = None) -> None:
        super().__init__(text)
        self._put, self._before, self._after, self._gesture = put, before, after, gesture

    def redo(self) -> None:
        self._put(self._after)

    def undo(self) -> None:
        self._put(self._before)

    def push_onto(self, stack: QUndoStack) -> None:
        """Merges by hand, because with Qt's `mergeWith` PySide never frees a merged command or its worlds."""
        last = None if self._gesture is None or stack.canRedo() else stack.command(stack.index() - 1)
        if isinstance(last, ReplaceCommand) and (last._gesture, last._put) == (self._gesture, self._put):
            last._after = self._after
            last.redo()
            stack.indexChanged.emit(stack.index())
        else:
            stack.push(self)


class Document(FileDocument):
    """The subject being edited. `changed` is emitted after an edit, an undo or `replace`."""

    def __init__(self, subject: Subject, parent: QObject | None = None) -> None:
        super().__init__(parent, _MAX_UNDO_STEPS)
        self.subject = subject
        self.completed: Callable[[Subject], Subject] = lambda edited: edited  # the whole, from an edit of a part of it
        self._in_scene = False
        self._keys: Mapping[str, Any] = {}
        self._saved = subject
        self._saved_keys: Mapping[str, Any] = {}

    @property
    def modified(self) -> bool:
        """The world of a scene is saved with its lesson, so it counts here only if it also has its own file."""
        edited = self.subject is not self._saved or self._keys != self._saved_keys
        return edited and (self.origin is not None or not self._in_scene)

    @property
    def contents(self) -> Subject:
        return self.subject

    @property
    def title(self) -> str:
        return self.subject.name or (self.path.stem if self.path else f"Untitled {self.subject.kind}")

    def writer(self) -> Writer:
        return partial(write_world, subject=self.subject.changed(**self._keys) if self._keys else self.subject)

    def set_in_scene(self, in_scene: bool) -> None:
        if in_scene != self._in_scene:
            self._in_scene = in_scene
            self.extraKeysChanged.emit()

    def edit(self, subject: Subject, text: str, gesture: object = None) -> None:
        """Make an undo step called `text`, or extend the last step if that had the same `gesture`."""
        if (subject := self.completed(subject)) is not self.subject:
            ReplaceCommand(text, self._put, self.subject, subject, gesture).push_onto(self.undo_stack)

    @contextmanager
    def one_step(self, text: str) -> Iterator[None]:
        """All the edits made inside are undone together."""
        self.undo_stack.beginMacro(text)
        try:
            yield
        finally:
            self.undo_stack.endMacro()

    def set_extra_keys(self, keys: Mapping[str, Any]) -> None:
        """Set the keys of the file that are chosen outside the subject, such as a landscape's optimizers."""
        if keys != self._keys:
            self._keys = keys
            self.extraKeysChanged.emit()

    def replace(self, subject: Subject, origin: FileStamp | None = None, modified: bool = False) -> None:
        """Start again with another subject. `modified` marks one that is in no file, such as a recovered one."""
        self.undo_stack.clear()
        self.origin, self._saved, self._saved_keys = origin, None if modified else subject, self._keys
        self._put(subject)
        self.fileChanged.emit()

    def mark_saved(self, path: Path | None) -> None:
        self._saved_keys = self._keys
        super().mark_saved(path)

    def _put(self, subject: Subject) -> None:
        self.subject = subject
        self.changed.emit()
