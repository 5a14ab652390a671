"""Unsaved edits are copied aside within seconds, and offered again after a crash.

Each window has a copy of its own beside a lock. A copy whose lock can be taken has lost its window.
"""

import os
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QTimer

from rlsim.core.errors import InputError
from rlsim.core.subject import Subject
from rlsim.files.opening import open_subject
from rlsim.files.world_file import write_world
from rlsim.gui.features.feature import Feature
from rlsim.gui.features.files import Files
from rlsim.gui.home import home
from rlsim.gui.models.background import Background

_DELAY_MS = 1500


class Recovery(Feature):
    def plug_in(self) -> None:
        self.copy = home() / f"recovery-{os.urandom(6).hex()}.json"
        self._locks: dict[Path, QLockFile] = {}
        self._lock(self.copy)
        self._writer = Background(self)
        self._writer.done.connect(self._report)
        self._timer = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self._timer.timeout.connect(self.write)
        self.session.document.changed.connect(self._schedule)
        self.session.document.fileChanged.connect(self.write)
        self._offer_next()

    def write(self) -> None:
        document = self.session.document
        self._writer.request(partial(_keep, self.copy, document.subject if document.modified else None))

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
        self.window.banners.post("recovery", "")
        for copy in sorted({path.with_suffix(".json") for path in home().glob("recovery-*")}):
            if copy not in self._locks and self._lock(copy):
                if not copy.exists():  # its window had nothing unsaved
                    self._locks.pop(copy).unlock()
                with suppress(InputError):  # a copy that this version cannot read is left for one that can
                    self._offer(copy, open_subject(copy).subject)
                    return

    def _offer(self, copy: Path, subject: Subject) -> None:
        message = f"rlsim stopped with unsaved edits to {subject.name or 'a ' + subject.kind}."
        choices = {"Recover": partial(self._recover, copy, subject), "Discard": partial(self._discard, copy)}
        self.window.banners.post("recovery", message, wrong=False, choices=choices)

    def _recover(self, copy: Path, subject: Subject) -> None:
        # The old copy goes only once this window's own is safe.
        if self.window.feature(Files).switch_to(subject, modified=True) and not _keep(self.copy, subject):
            self._discard(copy)

    def _discard(self, copy: Path) -> None:
        _keep(copy, None)
        self._locks.pop(copy).unlock()
        self._offer_next()


def _keep(copy: Path, subject: Subject | None) -> str:
    """Write the copy, or with None remove it. Returns what went wrong."""
    if subject is None:
        with suppress(OSError):
            copy.unlink()
        return ""
    try:
        write_world(copy, subject)
    except InputError as error:
        return str(error)
    return ""
