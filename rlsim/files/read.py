"""Reading files: bytes within a size limit, decoded text, and the result of importing a world."""

import logging
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rlsim.core.errors import InputError
from rlsim.core.paths import cause_of, expand_home
from rlsim.core.subject import Subject
from rlsim.files.importers.reading import FileParts
from rlsim.files.overwrite_guard import record_input

MAX_BYTES = 500_000_000

_SNIFFED_BYTES = 4096


def read_bytes(path: str | Path) -> bytes:
    """A file's contents. Errors in this module do not name the file: callers use `error_location` for that."""
    try:
        file = expand_home(path)
        size = file.stat().st_size
        if not file.is_file():
            raise InputError("this is a folder or a device. Name a file.")
        if size > MAX_BYTES:
            raise InputError(f"the file holds {size / 1e6:,.0f} MB, and the limit is {MAX_BYTES / 1e6:,.0f} MB.")
        data = file.read_bytes()
    except OSError as error:
        raise InputError(f"cannot be read ({cause_of(error)}). Check the name and the folder.") from None
    record_input(file, data)
    return data


def decode_text(data: bytes) -> str:
    """Text as editors and spreadsheets save it: UTF-8, Windows-1252, or anything with a byte order mark."""
    from bs4.dammit import UnicodeDammit

    logging.getLogger("bs4.dammit").disabled = True  # it would warn of a file that is about to be refused
    text = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"]).unicode_markup
    if text is None or "\0" in text:
        raise InputError("this is not text that rlsim can read. Save it as CSV or JSON in UTF-8, or as .xlsx.")
    return normalize_text(text)


def normalize_text(text: str) -> str:
    """One kind of line end, and accents joined to their letters, which macOS keeps apart."""
    return unicodedata.normalize("NFC", text.lstrip("\ufeff")).replace("\r\n", "\n").replace("\r", "\n")


def declares_format(path: str | Path, name: str) -> bool:
    """Whether the file holds this format's name near its start or its end."""
    with suppress(OSError, ValueError):  # whatever reads it next says what is wrong
        if (found := expand_home(path)).is_file():
            with found.open("rb") as file:
                head = file.read(_SNIFFED_BYTES)
                file.seek(max(found.stat().st_size - _SNIFFED_BYTES, 0))
                return f'"{name}"'.encode() in (head + file.read()).replace(b"\0", b"")
    return False


@dataclass(frozen=True, eq=False)
class ImportResult:
    subject: Subject
    note: str = ""  # how the input was interpreted; empty for a world file
    native: bool = False  # it was a world file, so saving over it loses nothing
    parts: FileParts | None = None  # the symbols of a map, or the columns of a table
    describe: Callable[[Any], str] | None = None  # gives the note anew, for the subject with some keys changed
