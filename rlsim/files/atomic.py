"""The one way that rlsim writes a file: whole, or not at all."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from rlsim.core.errors import InputError
from rlsim.files.reading import expanded


def write_atomically(path: str | Path, data: str | bytes) -> None:
    """Write beside the file, then swap. A failure leaves the old file as it was and raises an `InputError`.

    Text is written as UTF-8. The file keeps its permissions, and a symbolic link keeps pointing at it.
    """
    with _drafting(path) as (draft, target):
        if target.exists():
            shutil.copymode(target, draft)
        with draft.open("wb") as file:
            file.write(data.encode(errors="replace") if isinstance(data, str) else data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)


def check_writable(path: str | Path) -> None:
    """Raise now what `write_atomically` would raise later, as far as that can be known."""
    with _drafting(path):
        pass


@contextmanager
def _drafting(path: str | Path) -> Iterator[tuple[Path, Path]]:
    """A new empty file, and beside it the real place of `path`."""
    target = Path(os.path.realpath(expanded(path)))
    draft = target.parent / f".rlsim-{os.urandom(6).hex()}.tmp"
    try:
        # A swap needs no permission on the file itself, and would replace even a device.
        if target.exists() and not target.is_file():
            raise OSError(errno.EINVAL, "It is a folder or a device")
        if target.exists() and not os.access(target, os.W_OK):
            raise OSError(errno.EACCES, "The file is read-only")
        draft.touch(exist_ok=False)
        yield draft, target
    except OSError as error:
        raise InputError(
            f"{path}: not saved ({error.strerror}). Nothing there was changed; mend that, or save somewhere else."
        ) from None
    finally:
        with suppress(OSError):
            draft.unlink()
