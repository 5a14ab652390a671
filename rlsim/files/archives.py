"""The two formats that are zip archives, .xlsx and .npz. Their unpacked size is checked before they are unpacked."""

import csv
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from zipfile import ZipFile

from rlsim.core.errors import InputError

MOST_WORKBOOK_BYTES = 100_000_000
MOST_WORKBOOK_CELLS = 5_000_000


def is_archive(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04")


@contextmanager
def unpacking(data: bytes, most_bytes: float) -> Iterator[ZipFile]:
    """The open archive. Whatever goes wrong while it is being read becomes an `InputError`."""
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            # zipfile never unpacks more than the size that a member declares.
            if (size := sum(member.file_size for member in archive.infolist())) > most_bytes:
                raise InputError(f"it unpacks to {size / 1e6:,.0f} MB, and the limit is {most_bytes / 1e6:,.0f} MB.")
            yield archive
    except InputError:
        raise
    except Exception as error:  # zipfile, zlib, the XML parser, openpyxl and NumPy each have errors of their own
        raise InputError(
            f"it is damaged, or neither an .xlsx workbook nor .npz arrays ({error!s:.100}). Save it again."
        ) from None


def workbook_text(data: bytes) -> str:
    """The sheet that was showing when the workbook was saved, as if its cells had been copied and pasted."""
    from openpyxl import load_workbook

    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    with unpacking(data, MOST_WORKBOOK_BYTES), warnings.catch_warnings(action="ignore"):  # about styles, unread here
        sheet, formulas = (
            load_workbook(io.BytesIO(data), read_only=True, data_only=results, keep_links=False).active
            for results in (True, False)
        )
        cells = 0
        for line, (row, typed) in enumerate(zip(_rows(sheet), _rows(formulas), strict=True), 1):
            if (cells := cells + len(row) + 1) > MOST_WORKBOOK_CELLS:
                raise InputError(f"the sheet has over {MOST_WORKBOOK_CELLS:,} cells, the limit. Save it as CSV.")
            if any(
                cell.value is None and cell.data_type == "n" and formula.value
                for cell, formula in zip(row, typed, strict=True)
            ):
                raise InputError(f"row {line} has a formula with no result yet. Open and save it in a spreadsheet.")
            writer.writerow(cell.value for cell in row)
    return text.getvalue()


def _rows(sheet: Any) -> Any:
    sheet.reset_dimensions()  # some programs declare a wrong size
    return sheet.iter_rows()
