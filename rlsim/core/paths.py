"""Paths that users type, and the folder of the files that ship with rlsim."""

import os
import sys
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from rlsim.core.errors import InputError


def expand_home(path: str | Path) -> Path:
    """The path with `~` as the home folder. `Path.expanduser` raises on a name such as Excel's `~$marks.xlsx`."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def same_file(one: str | Path | None, other: str | Path | None) -> bool:
    with suppress(OSError, ValueError):  # a built-in or a formula is no file
        return bool(one and other and expand_home(one).samefile(expand_home(other)))
    return False


def cause_of(error: OSError) -> str:
    """Why a file could not be used. Windows denies access to a file for as long as a program such as Excel shows it."""
    may_be_open = sys.platform == "win32" and isinstance(error, PermissionError)
    return f"{error.strerror}; if another program has it open, close it there" if may_be_open else f"{error.strerror}"


def extension_of(path: str | Path, offered: Collection[str]) -> str:
    """The extension of a file to be written, which must be one of those offered."""
    if (extension := Path(path).suffix.lower()) not in offered:
        raise InputError(f"{path}: the extension picks the format. End the name with {' or '.join(offered)}.")
    return extension


_PACKAGE = Path(__file__).parent.parent

# A wheel holds the folder inside the package; a checkout holds it beside.
RESOURCES = _PACKAGE / "resources" if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent / "resources"
