"""Writes a recovery copy of unsaved edits within seconds, and offers it after a crash.

Each window has its own copy and lock file. If a lock can be taken, its window has stopped, whether that was on this
computer or on another that shares the folder.
"""

import os
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QLockFile, QTimer

from rlsim.core.errors import InputError
from rlsim.files.atomic_write import write_atomically
from rlsim.files.importers.open_subject import open_subject
from rlsim.gui.files.open_save import WorldFilesPlugin
from rlsim.gui.session.background import BackgroundWorker
from rlsim.gui.session.document import FileStamp, Writer
from rlsim.gui.shell.plugin import Plugin
from rlsim.gui.shell.settings import user_folder

_DELAY_MS = 1500


class RecoveryPlugin(Plugin):
    """Recovers the world. For another kind of document, override `prefix`, `save_plugin` and `read`."""

    prefix = "recovery"
    save_plugin: type[Any] = WorldFilesPlugin  # the plugin that opens and saves the document

    def plug_in(self) -> None:
        self._saver = self.window.plugin(self.save_plugin)
        self._model = self._saver.model
        self.copy = user_folder() / f"{self.prefix}-{os.urandom(6).hex()}.json"
        self._locks: dict[Path, QLockFile] = {}
        self._lock(self.copy)
        self._writer = BackgroundWorker(self, self._report)
        self._timer = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self._timer.timeout.connect(self.write)
        self._model.changed.connect(self._schedule)
        self._model.extraKeysChanged.connect(self._schedule)
        self._model.fileChanged.connect(self.write)
        self._offer_next()

    def read(self, copy: Path) -> tuple[Any, str]:
        """The contents of a copy, and a name to show for it."""
        subject = open_subject(copy).subject
        return subject, subject.name or f"a {subject.kind}"

    def write(self) -> None:
        model = self._model
        self._writer.request(partial(_write_copy, self.copy, model.writer() if model.modified else None, model.origin))

    def close(self) -> None:
        self._timer.stop()
        self._writer.close()
        _write_copy(self.copy, None)
        for lock in self._locks.values():
            lock.unlock()

    def _schedule(self) -> None:
        if not self._timer.isActive():  # restarting it would put the copy off for as long as a drag lasts
            self._timer.start()

    def _report(self, error: str) -> None:
        self.window.banners.post("autosave", error and f"No recovery copy is being kept, so save often. {error}")

    def _lock(self, copy: Path) -> bool:
        lock = QLockFile(str(copy.with_suffix(".lock")))
        # Qt cannot check a process on another computer, so treat every lock as stale. Qt then removes only the locks
        # on which no running window holds the file system's own lock.
        lock.setStaleLockTime(1)
        if taken := lock.tryLock(0):
            self._locks[copy] = lock
        return taken

    def _offer_next(self) -> None:
        self.window.banners.post(self.prefix, "")
        for copy in sorted({path.with_suffix(".json") for path in user_folder().glob(f"{self.prefix}-*")}):
            if copy not in self._locks and self._lock(copy):
                if not copy.exists():  # its window had nothing unsaved
                    self._locks.pop(copy).unlock()
                with suppress(InputError):  # a copy that this version cannot read is left for one that can
                    self._offer(copy, *self.read(copy))
                    return

    def _offer(self, copy: Path, contents: object, name: str) -> None:
        message = f"rlsim stopped with unsaved edits to {name}."
        choices = {"Recover": partial(self._recover, copy, contents), "Discard": partial(self._discard, copy)}
        self.window.banners.post(self.prefix, message, wrong=False, choices=choices)

    def _recover(self, copy: Path, contents: object) -> None:
        # The old copy is deleted only once this window has written its own.
        origin = _read_origin(copy)
        recovered = self._saver.switch_to(contents, origin, modified=True)
        if recovered and not _write_copy(self.copy, self._model.writer(), origin):
            self._discard(copy)

    def _discard(self, copy: Path) -> None:
        _write_copy(copy, None)
        self._locks.pop(copy).unlock()
        self._offer_next()


def _read_origin(copy: Path) -> FileStamp | None:
    """The file that a copy's work came from, so that Save still writes to that after a recovery."""
    try:
        path, _, stamp = os.fsdecode(copy.with_suffix(".origin").read_bytes()).partition("\0")
    except OSError:  # it was never saved
        return None
    return FileStamp(Path(path), stamp)


def _write_copy(copy: Path, write: Writer | None, origin: FileStamp | None = None) -> str:
    """Write the copy, or remove it if `write` is None. Returns an error message, or "" on success."""
    origin = origin and origin._replace(path=origin.path.absolute())
    try:
        if write is None or origin != _read_origin(copy):  # deleting first means that no crash mismatches the two files
            for path in copy, copy.with_suffix(".origin"):
                with suppress(OSError):
                    path.unlink()
            if write and origin:
                write_atomically(copy.with_suffix(".origin"), os.fsencode(f"{origin.path}\0{origin.stamp}"))
        if write:
            write(copy)
    except InputError as error:
        return str(error)
    return ""
