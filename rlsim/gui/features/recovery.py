"""Unsaved edits are copied aside within seconds, and offered again after a crash.

Each window has a copy of its own beside a lock. A copy whose lock can be taken has lost its window.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QLockFile, QTimer

from rlsim.core.errors import InputError
from rlsim.core.subject import Subject
from rlsim.files.atomic import write_atomically
from rlsim.files.opening import open_subject
from rlsim.files.world_file import write_world
from rlsim.gui.features.feature import Feature
from rlsim.gui.features.files import Files
from rlsim.gui.home import home
from rlsim.gui.models.background import Background

Writer = Callable[[Path], None]

_DELAY_MS = 1500


class Recovery(Feature):
    """For the world. Another kind of document overrides `prefix` and the four methods after `plug_in`."""

    prefix = "recovery"

    def plug_in(self) -> None:
        self.copy = home() / f"{self.prefix}-{os.urandom(6).hex()}.json"
        self._locks: dict[Path, QLockFile] = {}
        self._lock(self.copy)
        self._writer = Background(self)
        self._writer.done.connect(self._report)
        self._timer = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self._timer.timeout.connect(self.write)
        self.document().changed.connect(self._schedule)
        self.session.document.refiled.connect(self._schedule)
        self.document().fileChanged.connect(self.write)
        self._offer_next()

    def document(self) -> Any:
        """What signals `changed` and `fileChanged`, and says whether it is `modified`."""
        return self.session.document

    def writer(self) -> Writer:
        """What writes the document as it is now."""
        return partial(_write, self.session.document.filed, self.session.document.path)

    def read(self, copy: Path) -> tuple[Any, str]:
        """What a copy holds, and its name."""
        subject, path = open_subject(copy).subject, None
        with suppress(OSError):  # a world that was never saved has no file
            path = Path(os.fsdecode(_origin(copy).read_bytes()))
        return (subject, path), subject.name or f"a {subject.kind}"

    def bring_back(self, found: Any) -> bool:
        subject, path = found
        return self.window.feature(Files).switch_to(subject, path, modified=True)

    def write(self) -> None:
        self._writer.request(partial(_keep, self.copy, self.writer() if self.document().modified else None))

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
        lock.setStaleLockTime(0)  # stale only when its process is gone, however old
        if taken := lock.tryLock(0):
            self._locks[copy] = lock
        return taken

    def _offer_next(self) -> None:
        self.window.banners.post(self.prefix, "")
        for copy in sorted({path.with_suffix(".json") for path in home().glob(f"{self.prefix}-*")}):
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
        if self.bring_back(found) and not _keep(self.copy, self.writer()):
            self._discard(copy)

    def _discard(self, copy: Path) -> None:
        _keep(copy, None)
        self._locks.pop(copy).unlock()
        self._offer_next()


def _origin(copy: Path) -> Path:
    """Where a copy's own file is named, so that Save still writes to that after a recovery."""
    return copy.with_suffix(".origin")


def _write(subject: Subject, path: Path | None, copy: Path) -> None:
    with suppress(OSError):  # first, so that a crash never leaves one world's copy with another's file
        _origin(copy).unlink()
    write_world(copy, subject)
    if path:
        write_atomically(_origin(copy), os.fsencode(path.absolute()))


def _keep(copy: Path, write: Writer | None) -> str:
    """Write the copy, or with None remove it. Returns what went wrong."""
    if write is None:
        for path in _origin(copy), copy:
            with suppress(OSError):
                path.unlink()
        return ""
    try:
        write(copy)
    except InputError as error:
        return str(error)
    return ""
