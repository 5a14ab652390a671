"""Which of rlsim's own formats a file is in, without reading all of it."""

from contextlib import suppress
from pathlib import Path

from rlsim.core.paths import expanded

_SNIFFED_BYTES = 4096


def names_format(path: str | Path, name: str) -> bool:
    """Whether the file holds this format's name near its start or its end."""
    with suppress(OSError, ValueError):  # whatever reads it next says what is wrong
        if (found := expanded(path)).is_file():
            with found.open("rb") as file:
                head = file.read(_SNIFFED_BYTES)
                file.seek(max(found.stat().st_size - _SNIFFED_BYTES, 0))
                return f'"{name}"'.encode() in (head + file.read()).replace(b"\0", b"")
    return False
