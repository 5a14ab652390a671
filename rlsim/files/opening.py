"""Whatever a user names, drops or pastes, as a world or a landscape. The contents tell the format, not the name.

Each reader is imported when it is needed, so that opening a built-in stays quick.
"""

import os.path
from pathlib import Path
from typing import Any

from rlsim.core.errors import InputError, located, suggestion
from rlsim.files.archives import holds_arrays, is_archive
from rlsim.files.json_text import parse_json
from rlsim.files.library import builtin, builtin_names
from rlsim.files.opened import Opened
from rlsim.files.reading import read_bytes
from rlsim.files.tables import Sheet, sheet_from
from rlsim.files.world_file import subject_from

__all__ = ["Opened", "open_subject", "open_text"]

GYMNASIUM = "gymnasium:"
FROM_POLICY = "Read the world that this policy was made for."


def open_subject(name: str | Path) -> Opened:
    """A built-in by its name, `gymnasium:ID`, or a file. A `Path` is always a file."""
    if isinstance(name, str) and name in builtin_names():
        return Opened(builtin(name), native=True)
    with located(name):
        if isinstance(name, str) and name.startswith(GYMNASIUM):
            from rlsim.files.gymnasium_worlds import open_environment

            return open_environment(name.removeprefix(GYMNASIUM))
        if str(name) == Path(name).stem and not os.path.exists(name):  # noqa: PTH110 - it never raises
            raise InputError(f"there is no such built-in or file. {suggestion(str(name), builtin_names())}")
        return open_bytes(read_bytes(name))


def open_bytes(data: bytes) -> Opened:
    if not is_archive(data):
        return _open_sheet(sheet_from(data))
    if holds_arrays(data):
        from rlsim.files.toolbox_arrays import open_arrays

        return open_arrays(data)
    with located("the sheet that was showing when it was saved"):
        return _open_sheet(sheet_from(data))


def open_text(text: str) -> Opened:
    """Pasted text: a world file, cells of a spreadsheet, a map or a table."""
    return _open_sheet(sheet_from(text))


def _open_sheet(sheet: Sheet) -> Opened:
    if not sheet.text.strip():
        raise InputError("it is empty.")
    if sheet.is_json:
        return _open_json(parse_json(sheet.text))
    from rlsim.files.drawn_grids import open_drawn_grid
    from rlsim.files.transition_tables import is_transition_table, open_transition_table

    return open_transition_table(sheet) if is_transition_table(sheet) else open_drawn_grid(sheet)


def _open_json(data: dict[str, Any]) -> Opened:
    if "kind" in data or "policy" not in data:
        return Opened(subject_from(data), native=True)
    if not isinstance(data.get("world"), dict):
        raise InputError("this is a policy with no world in it. Open its world first, then evaluate the policy there.")
    return Opened(subject_from(data["world"], "world"), FROM_POLICY)
