"""Which existing files a save may not replace. `write_atomically` asks before every write, so no caller has to.

- A world, policy, lesson or key file is replaced only by a file of the same format.
- Marks replace only earlier marks, since any other file may be a submission or the roster.
- In the commands and the window, a file that has been read is not replaced, unless the save is a new version of it.
"""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from rlsim.core.errors import InputError
from rlsim.core.paths import expand_home, same_file

_PROTECTED = ("world", "policy", "lesson", "key")
_UPDATED_IN_PLACE = ("world", "lesson", "marks")

_HEAD_BYTES = 4096
_FORMAT_COMES_FIRST = re.compile(r'\s*\{\s*"format"\s*:\s*"rlsim-(\w+)"')
_COLUMNS_OF_MARKS = re.compile(r"file\b.*optimal[\\_ ]+from[\\_ ]+start")  # in CSV, JSON or LaTeX


@dataclass
class _Scope:
    output: str | None
    inputs: set[str] = field(default_factory=set)


_scopes: list[_Scope] = []  # shared by all threads, since the window reads and writes in the background


@contextmanager
def protecting_inputs(output: str | None = None) -> Iterator[None]:
    """Remember every file that is read. If the `output` is known, reading it fails at once, before any long work."""
    _scopes.append(_Scope(output))
    try:
        yield
    finally:
        _scopes.pop()


def record_input(path: Path, data: bytes) -> None:
    for scope in _scopes:
        if same_file(path, scope.output) and format_of(data) not in _UPDATED_IN_PLACE:
            raise InputError("-o would write over this file, which is an input. Give -o another name.")
        scope.inputs.add(os.path.realpath(path))


def check_replaceable(path: str | Path, new_format: str) -> None:
    """Raise if the file at `path` must not be replaced by one of this format."""
    file = expand_home(path)
    if not (file.is_file() and os.access(file, os.R_OK) and (data := file.read_bytes())):
        return
    old_format = format_of(data)
    if old_format == new_format and old_format in _UPDATED_IN_PLACE:
        return
    if old_format != new_format and old_format in _PROTECTED:
        lost = f"a {old_format} file"
    elif any(same_file(file, read) for scope in _scopes for read in scope.inputs.copy()):
        lost = "a file that rlsim has read as an input"
    elif new_format == "marks":
        lost = "a file that holds no marks, and may be a submission or the roster"
    else:
        return
    raise InputError(f"{path}: not saved, because that would write over {lost}. Give another name.")


def format_of(data: bytes) -> str:
    """One of "world", "policy", "lesson", "key" and "marks", or "" for any other file."""
    encoding = json.detect_encoding(data)
    head = data[:_HEAD_BYTES].decode(encoding, "replace")
    if named := _FORMAT_COMES_FIRST.match(head):
        return named[1]
    if head.lstrip().startswith("{"):
        with suppress(ValueError, RecursionError):  # a file written by hand may name its format later, or not at all
            members = json.loads(data.decode(encoding, "replace"))
            implied = "world" if "kind" in members else "policy" if "policy" in members else ""
            if (name := str(members.get("format", implied)).removeprefix("rlsim-")) in _PROTECTED:
                return name
    return "marks" if _COLUMNS_OF_MARKS.search(head) else ""
