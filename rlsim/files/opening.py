"""Whatever a user names, drops or pastes, as a world or a landscape."""

from pathlib import Path

from rlsim.files.json_text import parse_json
from rlsim.files.library import builtin, builtin_names
from rlsim.files.opened import Opened
from rlsim.files.reading import decode, located, read_bytes, tidy
from rlsim.files.world_file import subject_from

__all__ = ["Opened", "open_subject", "open_text"]


def open_subject(name: str | Path) -> Opened:
    """A built-in by its name, or a file."""
    if isinstance(name, str) and name in builtin_names():
        return Opened(builtin(name), native=True)
    with located(name):
        return open_text(decode(read_bytes(name)))


def open_text(text: str) -> Opened:
    return Opened(subject_from(parse_json(tidy(text))), native=True)
