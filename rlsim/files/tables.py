"""Tables as people bring them (CSV with any separator, pasted cells, .xlsx), and CSV as rlsim writes it."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from rlsim.core.arrays import Floats
from rlsim.core.errors import InputError
from rlsim.files.archives import is_archive, workbook_text
from rlsim.files.numerals import decimal_mark, parse_number
from rlsim.files.reading import decode, located, read_bytes, tidy

Cell = str | float | int | bool | None
Headings = Mapping[str, Sequence[str]]  # each column's name, and what else people call it

MOST_ROWS = 5_000_000
SEPARATORS = "\t;|,"  # a comma comes last, since it may be a decimal one or part of a cell's name

_MOST_TITLE_LINES = 50
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_NOT_A_WORD = re.compile(r"\(.{0,40}\)|[\s_.-]")


@dataclass(frozen=True)
class Columns:
    """The rows under a header, column by column."""

    cells: dict[str, list[str]]
    lines: Sequence[int]

    def __len__(self) -> int:
        return len(self.lines)

    def place(self, row: int) -> str:
        return f"line {self.lines[row]}"

    def names(self, column: str) -> list[str]:
        """A column of text, none of it empty. Equal names share one string."""
        cells = self.cells[column]
        names = {cell: _name(cell) for cell in set(cells)}
        if empty := [cell for cell, name in names.items() if not name]:
            raise InputError(f"{self.place(min(map(cells.index, empty)))}: the {column} is empty. Fill it in.")
        return list(map(names.__getitem__, cells))

    def numbers(self, column: str, default: float | None = None) -> Floats:
        """A column of finite numbers. With a default, the column may be missing and its cells empty."""
        if column not in self.cells:
            return np.full(len(self), default, float)
        cells = self.cells[column]
        try:
            values = np.array(cells, float)
            if np.isfinite(values).all():
                return values
        except ValueError:
            pass  # not all as a program writes them, so read each as a person does
        distinct = dict.fromkeys(cells)
        mark = decimal_mark(distinct)
        read = {cell: self._number(column, cell, mark, default) for cell in distinct}
        return np.fromiter(map(read.__getitem__, cells), float, len(cells))

    def _number(self, column: str, cell: str, mark: str, default: float | None) -> float:
        try:
            value = parse_number(cell, mark) if cell.strip() else default
            if value is None:
                raise InputError(f"the {column} should be a finite number, not {cell!r:.60}.")
        except InputError as error:
            raise InputError(f"{self.place(self.cells[column].index(cell))}: {error}") from None
        return value


@dataclass(frozen=True)
class Sheet:
    """Text whose separator is still open: a header settles it, or the shape of a grid."""

    text: str

    def rows(self, separator: str) -> Iterator[tuple[int, list[str]]]:
        """Each row with its line number. A space as separator stands for any run of blanks."""
        text = re.sub(r"(?m)^[^\S\n]+|[^\S\n]+$", "", self.text).replace("\t", " ") if separator == " " else self.text
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        try:
            for row in reader:
                yield reader.line_num, row
        except csv.Error as error:
            raise InputError(f"line {reader.line_num}: {error}. Look for a quote that is never closed.") from None

    def has(self, headings: Headings, optional: Collection[str] = ()) -> bool:
        """Whether some line near the top names these columns."""
        return set(headings) - set(optional) <= set(self._header(headings)[2])

    def columns(self, headings: Headings, optional: Collection[str] = ()) -> Columns:
        """The table under the first line that names these columns, in any order. Other columns are left out."""
        separator, start, named = self._header(headings)
        if missing := [name for name in headings if name not in named and name not in optional]:
            raise InputError(f"there is no column {missing[0]!r}. Begin with the line: {','.join(headings)}")
        if twice := [name for name in headings if named.count(name) > 1]:
            raise InputError(f"line {start + 1}: two columns are the {twice[0]}. Remove or rename one.")
        if self.text.count("\n") > MOST_ROWS + _MOST_TITLE_LINES:
            raise InputError(f"the table has over {MOST_ROWS:,} rows, which is the limit.")
        cells, lines = _body(self.rows(separator), start, len(named))
        if not lines:
            raise InputError("there are no rows under the names of the columns. Add some.")
        return Columns({name: cells[named.index(name) :: len(named)] for name in headings if name in named}, lines)

    def _header(self, headings: Headings) -> tuple[str, int, list[str]]:
        """The separator and the row that name the most columns, and what each of that row's cells names."""
        known = {_word(word): name for name, others in headings.items() for word in (name, *others)}
        top = Sheet(self.text[:20_000])
        candidates = (
            (separator, index, [known.get(_word(cell), "") for cell in row])
            for separator in SEPARATORS + " "
            for index, (_, row) in enumerate(islice(top.rows(separator), _MOST_TITLE_LINES))
        )
        return max(candidates, key=lambda each: len(set(each[2]) - {""}), default=(",", 0, []))


def read_sheet(path: str | Path) -> Sheet:
    with located(path):
        return sheet_from(read_bytes(path))


def sheet_from(data: bytes | str) -> Sheet:
    if isinstance(data, str):
        return Sheet(tidy(data))
    return Sheet(workbook_text(data) if is_archive(data) else decode(data))


def csv_text(columns: Sequence[str], rows: Iterable[Sequence[Cell]]) -> str:
    """Numbers at full precision, `true` and `false`, and text that no spreadsheet takes for a formula."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_written, columns))
    writer.writerows(map(_written, row) for row in rows)
    return text.getvalue()


def _written(cell: Cell) -> Cell:
    if isinstance(cell, str):
        return "'" + cell if cell.lstrip(" ").startswith(_FORMULA_STARTS) else cell
    return str(cell).lower() if isinstance(cell, bool | np.bool_) else cell


def _body(rows: Iterator[tuple[int, list[str]]], start: int, width: int) -> tuple[list[str], list[int]]:
    """The cells under the header in one flat list, which spares the garbage collector a million small ones."""
    _, header = next(islice(rows, start, None))
    cells: list[str] = []
    lines = []
    for line, row in rows:
        if len(row) != width or not row[0] or row == header:
            if row == header or not "".join(row).strip() or (row[0].startswith("#") and len(row) < width):
                continue
            if len(row) < len("\t".join(header).rstrip().split("\t")) - 1 or "".join(row[width:]).strip():
                raise InputError(
                    f"line {line} has {len(row)} cells, and the header has {width}. "
                    'Give it one for each column; put quotes round a cell that holds the separator, as in "2,0".'
                )
            row = (row + [""] * width)[:width]
        cells += row
        lines.append(line)
    return cells, lines


def _name(cell: str) -> str:
    """Without padding, or the apostrophe that kept it from being a formula."""
    name = cell.strip()
    return name[1:] if name.startswith("'") and name[1:].startswith(_FORMULA_STARTS) else name


def _word(heading: str) -> str:
    return _NOT_A_WORD.sub("", heading).casefold().replace("′", "'").replace("’", "'")
