"""Every file that rlsim saves is written here, to a draft that then replaces the target. So none is half written."""

import errno
import os
import shutil
import signal
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from rlsim.core.errors import InputError
from rlsim.core.paths import cause_of, expand_home
from rlsim.files.overwrite_guard import check_replaceable, format_of

_ABANDONED_SECONDS = 24 * 3600  # a draft this old is no other program's save in progress, whatever its clock says
_RETRY_SECONDS = (0.01, 0.03, 0.1, 0.3, 0.6, 1.0)  # the pauses between attempts to rename


def write_atomically(path: str | Path, data: str | bytes, durable: bool = True) -> None:
    """Write a draft, then rename it. A failure leaves the old file as it was and raises an `InputError`.

    Text is written as UTF-8. The file keeps its permissions, and a symbolic link keeps pointing at it. Unless it is
    `durable`, nothing waits for the disk, and a power cut may lose it. What `overwrite_guard` protects is refused.
    """
    data = _encoded(data, path)
    with _drafting(path, format_of(data)) as (draft, target):
        if target.exists():
            shutil.copymode(target, draft)
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            if durable:
                os.fsync(file.fileno())
        _rename(draft, target)
    _remove_abandoned_drafts(target.parent)


def check_writable(path: str | Path, file_format: str = "") -> None:
    """Raise now what `write_atomically` would raise later, as far as that can be known."""
    with _drafting(path, file_format) as (_, target):
        if target.exists():
            target.open("ab").close()  # which Windows refuses while Excel has the file open


def write_folder(path: str | Path, files: Iterable[tuple[str, str | bytes]]) -> None:
    """Fill a new or empty folder with these files, by their paths inside it. None appears until all are written."""
    with _saving(path) as target:
        _new_draft_folder(target).rmdir()  # so that a refusal comes before the files are made, which may take minutes
    made = list(files)
    with _saving(path) as target, ExitStack() as cleanup:
        draft = _new_draft_folder(target)
        cleanup.callback(shutil.rmtree, draft, ignore_errors=True)
        for name, data in made:
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(_encoded(data, name))
        # A folder that exists is filled and not replaced, because it may be a shell's working directory.
        moves = {part: target / part.name for part in draft.iterdir()} if target.exists() else {draft: target}
        try:
            for source, destination in moves.items():
                _rename(source, destination)
        except OSError as error:
            cleanup.pop_all()  # the draft holds finished work
            raise InputError(
                f"{path}: the files were written, but not all could be moved there ({error.strerror}). "
                f"Move the rest from {draft}."
            ) from None


def _rename(source: Path, destination: Path) -> None:
    """On Windows, a virus scanner holds a new file open for a moment, and until then it cannot be renamed."""
    for pause in _RETRY_SECONDS:
        with suppress(PermissionError):
            source.replace(destination)
            return
        time.sleep(pause)
    source.replace(destination)


def _remove_abandoned_drafts(folder: Path) -> None:
    """Remove old drafts that a process left behind when it was killed during a save."""
    with suppress(OSError):
        for draft in folder.glob(f".rlsim-{'[0-9a-f]' * 12}.tmp"):
            if draft.is_file() and time.time() - draft.stat().st_mtime > _ABANDONED_SECONDS:
                draft.unlink()


def _encoded(data: str | bytes, name: str | Path) -> bytes:
    """Excel reads a CSV file as UTF-8 only if it begins with a byte order mark, which plain ASCII does not need."""
    if isinstance(data, bytes):
        return data
    marked = Path(name).suffix.lower() == ".csv" and not data.isascii()
    return data.encode("utf-8-sig" if marked else "utf-8", errors="replace")


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """In the commands Ctrl+C ends the process at once. Delay that until the draft has been renamed or removed."""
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
def _drafting(path: str | Path, file_format: str) -> Iterator[tuple[Path, Path]]:
    """Yield a new empty draft and the resolved target, in one folder. The draft is removed afterwards."""
    with _saving(path) as target:
        # A swap needs no permission on the file itself, and would replace even a device.
        if target.exists() and not target.is_file():
            raise OSError(errno.EINVAL, "It is a folder or a device")
        if target.exists() and not os.access(target, os.W_OK):
            raise OSError(errno.EROFS, "The file is read-only")
        check_replaceable(path, file_format)
        draft = target.parent / f".rlsim-{os.urandom(6).hex()}.tmp"
        try:
            draft.touch(exist_ok=False)
            yield draft, target
        finally:
            with suppress(OSError):
                draft.unlink()


def _new_draft_folder(target: Path) -> Path:
    """An empty folder inside the target if that exists, and otherwise beside it."""
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise OSError(errno.EEXIST, "It exists already, and is no empty folder")
    draft = (target if target.exists() else target.parent) / f"rlsim-draft-{os.urandom(6).hex()}"
    draft.mkdir()
    return draft


@contextmanager
def _saving(path: str | Path) -> Iterator[Path]:
    """Yield the resolved path, and turn any failure of the file system into an `InputError`."""
    with _uninterrupted():
        try:
            yield Path(os.path.realpath(expand_home(path)))
        except OSError as error:
            fix = "Nothing there was changed; mend that, or save somewhere else."
            raise InputError(f"{path}: not saved ({cause_of(error)}). {fix}") from None
