"""From a path to bytes and text, within limits."""

import math
import unicodedata
from contextlib import suppress
from pathlib import Path

from rlsim.core.errors import InputError
from rlsim.core.paths import expand_home
from rlsim.files.overwrite_guard import record_input

MAX_BYTES = 500_000_000

# What editors and spreadsheets write, in order of preference. UTF-16 and UTF-32 are known by their byte order mark.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def read_bytes(path: str | Path) -> bytes:
    """A file's contents. Like the rest of this module, it leaves naming the file to `located`."""
    try:
        file = expand_home(path)
        size = file.stat().st_size
        if not file.is_file():
            raise InputError("this is a folder or a device. Name a file.")
        if size > MAX_BYTES:
            raise InputError(f"the file holds {size / 1e6:,.0f} MB, and the limit is {MAX_BYTES / 1e6:,.0f} MB.")
        data = file.read_bytes()
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror}). Check the name and the folder.") from None
    record_input(file, data)
    return data


def decode_text(data: bytes) -> str:
    """Text with `\\n` for every line end."""
    from charset_normalizer import from_bytes

    # Mazes and numbers look like noise to a detector of languages, so it may rule out only what does not decode.
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    match = min(matches, key=lambda each: _ENCODINGS.index(each.encoding), default=None)
    if match is None or "\0" in (text := str(match)):
        raise InputError("this is not text that rlsim can read. Save it as CSV or JSON in UTF-8, or as .xlsx.")
    return normalize_text(text)


def normalize_text(text: str) -> str:
    """One kind of line end, and accents joined to their letters, which macOS keeps apart."""
    return unicodedata.normalize("NFC", text.lstrip("\ufeff")).replace("\r\n", "\n").replace("\r", "\n")


_SNIFFED_BYTES = 4096


def declares_format(path: str | Path, name: str) -> bool:
    """Whether the file holds this format's name near its start or its end."""
    with suppress(OSError, ValueError):  # whatever reads it next says what is wrong
        if (found := expand_home(path)).is_file():
            with found.open("rb") as file:
                head = file.read(_SNIFFED_BYTES)
                file.seek(max(found.stat().st_size - _SNIFFED_BYTES, 0))
                return f'"{name}"'.encode() in (head + file.read()).replace(b"\0", b"")
    return False
