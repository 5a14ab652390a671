"""The two formats that are zip archives, .xlsx and .npz. Their unpacked size is checked before they are unpacked."""

import csv
import io
import math
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from zipfile import ZipFile

from rlsim.core.errors import InputError

MAX_WORKBOOK_BYTES = 100_000_000
MAX_WORKBOOK_CELLS = 5_000_000

_FORMULA = re.compile(rb"[<:]f[ >]")


def is_archive(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04")


@contextmanager
def open_archive(data: bytes, max_bytes: float) -> Iterator[ZipFile]:
    """The open archive. Whatever goes wrong while it is being read becomes an `InputError`."""
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            # zipfile never unpacks more than the size that a member declares.
            if (size := sum(member.file_size for member in archive.infolist())) > max_bytes:
                raise InputError(f"it unpacks to {size / 1e6:,.0f} MB, and the limit is {max_bytes / 1e6:,.0f} MB.")
            yield archive
    except InputError:
        raise
    except Exception as error:  # zipfile, zlib, the XML parser, openpyxl and NumPy each have errors of their own
        raise InputError(
            f"it is damaged, or neither an .xlsx workbook nor .npz arrays ({error!s:.100}). Save it again."
        ) from None


def is_npz(data: bytes) -> bool:
    with open_archive(data, math.inf) as archive:
        return any(name.endswith(".npy") for name in archive.namelist())


def workbook_text(data: bytes, title: str = "") -> str:
    """The sheet with this title, or else the one that was showing, as if its cells had been copied and pasted."""
    # The warnings are about styles, which are not read here.
    with open_archive(data, MAX_WORKBOOK_BYTES) as archive, warnings.catch_warnings(action="ignore"):
        rows = _filled(data, title, results=True)
        has_formulas = any(_FORMULA.search(archive.read(name)) for name in archive.namelist() if "sheet" in name)
        for line, cells in _filled(data, title, results=False).items() if has_formulas else ():
            if any(str(value).startswith("=") and column not in rows.get(line, ()) for column, value in cells.items()):
                raise InputError(f"row {line} has a formula with no result. Open and save it in a spreadsheet.")
    if not rows:
        return ""
    columns = range(min(map(min, rows.values())), max(map(max, rows.values())) + 1)
    _check_size(len(columns) * (max(rows) - min(rows)))
    text = io.StringIO()
    text.write("\n" * (min(rows) - 1))  # so that a message's line is the sheet's row
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerows(map(rows.get(line, {}).get, columns) for line in range(min(rows), max(rows) + 1))
    return text.getvalue()


def _filled(data: bytes, title: str, results: bool) -> dict[int, dict[int, Any]]:
    """The values by row and column. A formula gives its result, or else its own text."""
    from openpyxl import load_workbook

    book = load_workbook(io.BytesIO(data), read_only=True, data_only=results, keep_links=False)
    sheet = book[title] if title in book.sheetnames else book.active
    sheet.reset_dimensions()  # some programs declare a wrong size
    rows, size = {}, 0
    for line, row in enumerate(sheet.iter_rows(), 1):
        _check_size(size := size + len(row) + 1)
        # An empty text that a formula gave is a result too.
        if cells := {at: it.value for at, it in enumerate(row) if it.value is not None or it.data_type == "str"}:
            rows[line] = cells
    return rows


def _check_size(cells: int) -> None:
    if cells > MAX_WORKBOOK_CELLS:
        raise InputError(f"the sheet spans over {MAX_WORKBOOK_CELLS:,} cells, which is the limit. Save it as CSV.")
