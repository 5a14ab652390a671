"""Opening a name, a file or pasted text as a world or a landscape. The format is told from the contents.

Each importer is imported when it is needed, so that opening a built-in stays quick.
"""

import os.path
from pathlib import Path
from typing import Any

from rlsim.core.errors import InputError, did_you_mean, error_location
from rlsim.files.formats.builtin_worlds import builtin, builtin_names
from rlsim.files.formats.world_file import subject_from_data
from rlsim.files.formats.world_hash import WorldHash
from rlsim.files.importers.reading import NO_READING, Reading
from rlsim.files.json_text import parse_json
from rlsim.files.read import ImportResult, read_bytes
from rlsim.files.tables.reader import DelimitedText, to_delimited
from rlsim.files.tables.zip_archives import is_archive, is_npz

__all__ = ["ImportResult", "open_subject", "open_text"]

GYMNASIUM_PREFIX = "gymnasium:"
FROM_POLICY_NOTE = "Read the world that this policy was made for."


def open_subject(name: str | Path, reading: Reading = NO_READING) -> ImportResult:
    """A built-in by its name, `gymnasium:ID`, or a file. A `Path` is always a file. A `.py` file is run."""
    opened = _open_named(name, reading)
    if reading.is_given and opened.parts is None:
        raise InputError(f"{name}: this is no drawn map or table, so leave out --symbol, --columns and --estimate.")
    return opened


def _open_named(name: str | Path, reading: Reading) -> ImportResult:
    if isinstance(name, str) and name in builtin_names():
        return ImportResult(builtin(name), native=True)
    with error_location(name):
        if isinstance(name, str) and name.startswith(GYMNASIUM_PREFIX):
            from rlsim.files.importers.gymnasium_worlds import import_environment

            return import_environment(name.removeprefix(GYMNASIUM_PREFIX))
        if Path(name).suffix.lower() == ".py":
            from rlsim.files.importers.python_world import import_python_world

            return import_python_world(name)
        if str(name) == Path(name).stem and not os.path.exists(name):  # noqa: PTH110 - it never raises
            raise InputError(f"there is no such built-in or file. {did_you_mean(str(name), builtin_names())}")
        return open_bytes(read_bytes(name), reading)


def open_bytes(data: bytes, reading: Reading = NO_READING) -> ImportResult:
    if not is_archive(data):
        return _open_sheet(to_delimited(data), reading)
    if is_npz(data):
        from rlsim.files.importers.mdptoolbox import import_arrays

        return import_arrays(data)
    with error_location("the sheet that was showing when it was saved"):
        return _open_sheet(to_delimited(data), reading)


def open_text(text: str, reading: Reading = NO_READING) -> ImportResult:
    """Pasted text: a world file, cells of a spreadsheet, a map or a table."""
    return _open_sheet(to_delimited(text), reading)


def _open_sheet(sheet: DelimitedText, reading: Reading) -> ImportResult:
    if not sheet.text.strip():
        raise InputError("it is empty.")
    if sheet.is_json:
        return _open_json(parse_json(sheet.text))
    from rlsim.files.importers.text_grid import import_text_grid
    from rlsim.files.importers.transition_table import import_transition_table, is_transition_table

    if reading.symbols and (reading.columns or reading.estimate):
        raise InputError("--symbol is for a map, and --columns and --estimate are for a table. Give only one kind.")
    is_table = not reading.symbols and (reading.is_given or is_transition_table(sheet))
    return (import_transition_table if is_table else import_text_grid)(sheet, reading)


def _open_json(data: dict[str, Any]) -> ImportResult:
    if "kind" in data or "policy" not in data:
        return ImportResult(subject_from_data(data), native=True)
    if "world_hash" in data:
        raise InputError(WorldHash.checked(data["world_hash"], "world_hash").request)
    if not isinstance(data.get("world"), dict):
        raise InputError("this is a policy with no world in it. Open its world first, then evaluate the policy there.")
    return ImportResult(subject_from_data(data["world"], "world"), FROM_POLICY_NOTE)
