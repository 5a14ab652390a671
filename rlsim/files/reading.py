"""From a path to bytes and text, within limits."""

import math
import unicodedata
from pathlib import Path

from rlsim.core.errors import InputError
from rlsim.core.paths import expanded
from rlsim.files.overwrite_guard import record_input

MOST_BYTES = 500_000_000

# What editors and spreadsheets write, in order of preference. UTF-16 and UTF-32 are known by their byte order mark.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def read_bytes(path: str | Path) -> bytes:
    """A file's contents. Like the rest of this module, it leaves naming the file to `located`."""
    try:
        file = expanded(path)
        size = file.stat().st_size
        if not file.is_file():
            raise InputError("this is a folder or a device. Name a file.")
        if size > MOST_BYTES:
            raise InputError(f"the file holds {size / 1e6:,.0f} MB, and the limit is {MOST_BYTES / 1e6:,.0f} MB.")
        data = file.read_bytes()
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror}). Check the name and the folder.") from None
    record_input(file, data)
    return data


def decode(data: bytes) -> str:
    """Text with `\\n` for every line end."""
    from charset_normalizer import from_bytes

    # Mazes and numbers look like noise to a detector of languages, so it may rule out only what does not decode.
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    match = min(matches, key=lambda each: _ENCODINGS.index(each.encoding), default=None)
    if match is None or "\0" in (text := str(match)):
        raise InputError("this is not text that rlsim can read. Save it as CSV or JSON in UTF-8, or as .xlsx.")
    return tidy(text)


def tidy(text: str) -> str:
    """One kind of line end, and accents joined to their letters, which macOS keeps apart."""
    return unicodedata.normalize("NFC", text.lstrip("\ufeff")).replace("\r\n", "\n").replace("\r", "\n")
