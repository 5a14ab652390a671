"""Unsaved edits are copied aside within seconds, and offered again after a crash.

Each window has a copy of its own beside a lock. A copy whose lock can be taken has lost its window,
on this computer or on another that shares the folder.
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
from rlsim.gui.session.file_document import FileStamp, Writer
from rlsim.gui.shell.plugin import Plugin
from rlsim.gui.shell.settings import user_folder

_DELAY_MS = 1500


class RecoveryPlugin(Plugin):
    """For the world. Another kind of document overrides `prefix`, `keeper` and `read`."""

    prefix = "recovery"
    keeper: type[Any] = WorldFilesPlugin  # the feature that opens and saves it

    def plug_in(self) -> None:
        self._keeper = self.window.plugin(self.keeper)
        self._model = self._keeper.model
        self.copy = user_folder() / f"{self.prefix}-{os.urandom(6).hex()}.json"
        self._locks: dict[Path, QLockFile] = {}
        self._lock(self.copy)
        self._writer = BackgroundWorker(self)
        self._writer.done.connect(self._report)
        self._timer = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self._timer.timeout.connect(self.write)
        self._model.changed.connect(self._schedule)
        self._model.extraKeysChanged.connect(self._schedule)
        self._model.fileChanged.connect(self.write)
        self._offer_next()

    def read(self, copy: Path) -> tuple[Any, str]:
        """What a copy holds, and its name."""
        subject = open_subject(copy).subject
        return subject, subject.name or f"a {subject.kind}"

    def write(self) -> None:
        model = self._model
        self._writer.request(partial(_keep, self.copy, model.writer() if model.modified else None, model.origin))

    def close(self) -> None:
        self._timer.stop()
        self._writer.close()
        _keep(self.copy, None)
        for lock in self._locks.values():
            lock.unlock()

    def _schedule(self) -> None:
        if not self._timer.isActive():  # restarting it would put the copy off for as long as a drag lasts
            self._timer.start()

    def _report(self, trouble: str) -> None:
        self.window.banners.post("autosave", trouble and f"No recovery copy is being kept, so save often. {trouble}")

    def _lock(self, copy: Path) -> bool:
        lock = QLockFile(str(copy.with_suffix(".lock")))
        # Qt cannot ask after another computer's process, so every lock counts as old. It then breaks only those on
        # which no living window holds the file system's own lock.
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

    def _offer(self, copy: Path, found: object, name: str) -> None:
        message = f"rlsim stopped with unsaved edits to {name}."
        choices = {"Recover": partial(self._recover, copy, found), "Discard": partial(self._discard, copy)}
        self.window.banners.post(self.prefix, message, wrong=False, choices=choices)

    def _recover(self, copy: Path, found: object) -> None:
        # The old copy goes only once this window's own is safe.
        origin = _read_origin(copy)
        if self._keeper.switch_to(found, origin, modified=True) and not _keep(self.copy, self._model.writer(), origin):
            self._discard(copy)

    def _discard(self, copy: Path) -> None:
        _keep(copy, None)
        self._locks.pop(copy).unlock()
        self._offer_next()


def _read_origin(copy: Path) -> FileStamp | None:
    """The file that a copy's work came from, so that Save still writes to that after a recovery."""
    try:
        path, _, stamp = os.fsdecode(copy.with_suffix(".origin").read_bytes()).partition("\0")
    except OSError:  # it was never saved
        return None
    return FileStamp(Path(path), stamp)


def _keep(copy: Path, write: Writer | None, origin: FileStamp | None = None) -> str:
    """Write the copy, or with None remove it. Returns what went wrong."""
    origin = origin and origin._replace(path=origin.path.absolute())
    try:
        if write is None or origin != _read_origin(copy):  # in this order, so that no crash gives a copy another's file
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
