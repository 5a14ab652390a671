"""A table's cells as rlsim writes them: in CSV, and for people."""

import csv
import io
from collections.abc import Iterable, Sequence

import numpy as np

from rlsim.core.explanation import number

Cell = str | float | int | bool | None

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def csv_text(columns: Sequence[str], rows: Iterable[Sequence[Cell]]) -> str:
    """Numbers at full precision, `true` and `false`, and text that no spreadsheet takes for a formula."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_written, columns))
    writer.writerows(map(_written, row) for row in rows)
    return text.getvalue()


def cell_text(cell: Cell) -> str:
    """A cell for people."""
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    return number(cell, 4) if isinstance(cell, float) else "" if cell is None else str(cell)


def _written(cell: Cell) -> Cell:
    if isinstance(cell, str):
        return "'" + cell if cell.lstrip(" ").startswith(_FORMULA_STARTS) else cell
    return str(cell).lower() if isinstance(cell, bool | np.bool_) else cell


def unguarded(name: str) -> str:
    """Without the apostrophe that kept it from being a formula."""
    return name[1:] if name.startswith("'") and name[1:].startswith(_FORMULA_STARTS) else name
