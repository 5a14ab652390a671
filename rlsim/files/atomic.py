"""The one way that rlsim writes a file: whole, or not at all."""

import errno
import os
import shutil
import signal
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from rlsim.core.errors import InputError
from rlsim.core.paths import expanded

_ABANDONED_SECONDS = 24 * 3600  # a draft this old is no other program's save in progress, whatever its clock says


def write_atomically(path: str | Path, data: str | bytes, durable: bool = True) -> None:
    """Write beside the file, then swap. A failure leaves the old file as it was and raises an `InputError`.

    Text is written as UTF-8. The file keeps its permissions, and a symbolic link keeps pointing at it. Unless it is
    `durable`, nothing waits for the disk, and a power cut may lose it.
    """
    with _drafting(path) as (draft, target):
        if target.exists():
            shutil.copymode(target, draft)
        with draft.open("wb") as file:
            file.write(_encoded(data))
            file.flush()
            if durable:
                os.fsync(file.fileno())
        draft.replace(target)
    _remove_abandoned_drafts(target.parent)


def check_writable(path: str | Path) -> None:
    """Raise now what `write_atomically` would raise later, as far as that can be known."""
    with _drafting(path):
        pass


def write_folder(path: str | Path, files: Iterable[tuple[str, str | bytes]]) -> None:
    """A new folder with these files, by their paths inside it. Until the last is written, there is no folder."""
    with _drafting_folder(path):
        pass  # so that a refusal comes before the files are made, which may take minutes
    made = list(files)
    with _drafting_folder(path) as (draft, target):
        for name, data in made:
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(_encoded(data))
        if target.exists():
            target.rmdir()
        draft.replace(target)


def _remove_abandoned_drafts(folder: Path) -> None:
    """Those that a process left when it was killed in the middle of a save."""
    with suppress(OSError):
        for draft in folder.glob(f".rlsim-{'[0-9a-f]' * 12}.tmp"):
            if draft.is_file() and time.time() - draft.stat().st_mtime > _ABANDONED_SECONDS:
                draft.unlink()


def _encoded(data: str | bytes) -> bytes:
    return data.encode(errors="replace") if isinstance(data, str) else data


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Where Ctrl+C ends the process at once, as in the commands, make it wait until the draft is gone."""
    if signal.getsignal(signal.SIGINT) != signal.SIG_DFL or threading.current_thread() != threading.main_thread():
        yield
        return
    pressed: list[int] = []
    signal.signal(signal.SIGINT, lambda number, _: pressed.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        if pressed:
            signal.raise_signal(signal.SIGINT)


@contextmanager
def _drafting(path: str | Path) -> Iterator[tuple[Path, Path]]:
    """A new empty file, and beside it the real place of `path`."""
    with _beside(path) as (draft, target):
        # A swap needs no permission on the file itself, and would replace even a device.
        if target.exists() and not target.is_file():
            raise OSError(errno.EINVAL, "It is a folder or a device")
        if target.exists() and not os.access(target, os.W_OK):
            raise OSError(errno.EACCES, "The file is read-only")
        draft.touch(exist_ok=False)
        yield draft, target


@contextmanager
def _drafting_folder(path: str | Path) -> Iterator[tuple[Path, Path]]:
    with _beside(path) as (draft, target):
        if target.exists() and (not target.is_dir() or any(target.iterdir())):
            raise OSError(errno.EEXIST, "It exists already, and is no empty folder")
        draft.mkdir()
        yield draft, target


@contextmanager
def _beside(path: str | Path) -> Iterator[tuple[Path, Path]]:
    """A name for a draft, of which nothing is left afterwards, and the real place of `path`."""
    target = Path(os.path.realpath(expanded(path)))
    draft = target.parent / f".rlsim-{os.urandom(6).hex()}.tmp"
    with _uninterrupted():
        try:
            yield draft, target
        except OSError as error:
            fix = "Nothing there was changed; mend that, or save somewhere else."
            raise InputError(f"{path}: not saved ({error.strerror}). {fix}") from None
        finally:
            shutil.rmtree(draft, ignore_errors=True)
            with suppress(OSError):
                draft.unlink()
