"""Reading tables: CSV with any separator, pasted cells, .xlsx workbooks and .npy arrays."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rlsim.core.arrays import Floats
from rlsim.core.errors import InputError
from rlsim.files.number_parser import decimal_mark, parse_number
from rlsim.files.read import decode_text, normalize_text, read_bytes
from rlsim.files.tables.npy_arrays import is_npy, npy_text
from rlsim.files.tables.writer import unescape_formula
from rlsim.files.tables.zip_archives import is_archive, workbook_text

Headings = Mapping[str, Sequence[str]]  # each column's name, and what else people call it

MAX_ROWS = 5_000_000
SEPARATORS = "\t;|,"  # a comma comes last, since it may be a decimal one or part of a cell's name

_MAX_TITLE_LINES = 60
_MAX_SAMPLED = 2_000  # characters of a line
_NOT_A_WORD = re.compile(r"\(.{0,40}\)|[\s_.#-]")
_COMMENTS = ("# ", "// ")


@dataclass(frozen=True)
class TableColumns:
    """The rows under a header, column by column."""

    cells: dict[str, list[str]]
    lines: Sequence[int]
    others: Sequence[str]  # the headings of the columns that were left out

    def __len__(self) -> int:
        return len(self.lines)

    def place(self, row: int) -> str:
        return f"line {self.lines[row]}"

    def rows_with(self, column: str) -> "TableColumns":
        """Only the rows in which this column is filled."""
        filled = [bool(cell.strip()) for cell in self.cells[column]]
        cells = {name: list(compress(cells, filled)) for name, cells in self.cells.items()}
        return TableColumns(cells, list(compress(self.lines, filled)), self.others)

    def names(self, column: str) -> list[str]:
        """A column of text, none of it empty."""
        names = list(map(str.strip, self.cells[column]))
        if not all(names):
            raise InputError(f"{self.place(names.index(''))}: the {column} is empty. Fill it in.")
        return list(map(unescape_formula, names)) if "'" in "".join(names) else names

    def numbers(self, column: str, default: float | None = None, beside: str = "") -> Floats:
        """A column of finite numbers. With a default, the column may be missing and its cells empty. The table's other
        column of numbers, `beside` it, helps to tell whether a point is a decimal one."""
        if column not in self.cells:
            return np.full(len(self), default, float)
        cells, neighbours = self.cells[column], self.cells.get(beside, [])
        try:
            values = np.array(cells, float)
            if np.isfinite(values).all() and "," not in "".join(neighbours):
                return values
        except ValueError:
            pass  # not all as a program writes them, so read each as a person does
        distinct = dict.fromkeys(cells)
        mark = decimal_mark(distinct) or decimal_mark(set(neighbours))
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


class Header(NamedTuple):
    """The line that names a table's columns, or that could."""

    separator: str
    line: int  # the rows begin under it
    cells: list[str]
    named: list[str]  # for each cell, the column that it names, if any
    fits: bool = False  # the next row has as many cells

    @property
    def names(self) -> set[str]:
        return set(self.named) - {""}


@dataclass(frozen=True)
class DelimitedText:
    """Text whose separator is not yet known. It is found from a header, or from the shape of a grid."""

    text: str

    @property
    def is_json(self) -> bool:
        """Whether the text seems to be JSON and not a table, even with a comment above it."""
        return re.search(r'\A\s*\{|\n *\{\s*"', self.text[:_MAX_SAMPLED]) is not None

    def top(self) -> list[str]:
        """The first lines, which are enough to tell what the text is."""
        return [line[:_MAX_SAMPLED] for line in self.text.split("\n", _MAX_TITLE_LINES)[:_MAX_TITLE_LINES]]

    def rows(self, separator: str) -> Iterator[tuple[int, list[str]]]:
        """Each row with its line number. A space as separator stands for any run of blanks."""
        lines: Iterable[str] = io.StringIO(self.text)
        if separator == " ":
            lines = (" ".join(line.split()) for line in lines)
        elif separator == "|":
            lines = map(_without_borders, lines)
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        try:
            for row in reader:
                yield reader.line_num, row
        except csv.Error as error:
            raise InputError(f"line {reader.line_num}: {error}. Look for a quote that is never closed.") from None

    def named(self, headings: Headings) -> set[str]:
        """Which of these columns the header names."""
        return self.header(headings).names

    def columns(self, headings: Headings, optional: Collection[str] = ()) -> TableColumns:
        """The table under the first line that names these columns, in any order. Other columns are left out."""
        header = self.header(headings)
        if missing := [name for name in headings if name not in header.named and name not in optional]:
            raise InputError(f"there is no column {missing[0]!r}. Name the columns in a line: {','.join(headings)}")
        return self.columns_under(header)

    def columns_under(self, header: Header) -> TableColumns:
        named = header.named
        if twice := [name for name in named if name and named.count(name) > 1]:
            raise InputError(f"line {header.line}: two columns are the {twice[0]}. Remove or rename one.")
        if self.text.count("\n") > MAX_ROWS + header.line:
            raise InputError(f"the table has over {MAX_ROWS:,} rows, which is the limit.")
        body = DelimitedText("\n" * header.line + "".join(self.text.split("\n", header.line)[header.line :]))
        cells, lines = _cells(body.rows(header.separator), header)
        if not lines:
            raise InputError("there are no rows under the names of the columns. Add some.")
        others = [cell.strip() for cell, name in zip(header.cells, named, strict=True) if cell.strip() and not name]
        columns = {name: cells[named.index(name) :: len(named)] for name in named if name}
        return TableColumns(columns, lines, others)

    def header(self, headings: Headings) -> Header:
        """The line, and the separator, that name the most columns. If none names two, the first row of a table."""
        known = {_word(word): name for name, others in headings.items() for word in (name, *others)}
        lines = [(line, text) for line, text in enumerate(self.top(), 1) if text.strip(SEPARATORS + " ")]
        candidates = []
        for separator in SEPARATORS + " ":
            rows = [
                (line, text.startswith(_COMMENTS), cells)
                for line, text in lines
                for _, cells in DelimitedText(text.removeprefix("# ")).rows(separator)
                if cells
            ]
            for index, (line, is_comment, cells) in enumerate(rows):
                below = next((cells for _, skipped, cells in rows[index + 1 :] if not skipped), [])
                named = [known.get(_word(cell), "") for cell in cells]
                if (fits := len(below) == len(cells) > 1) or not is_comment:
                    candidates.append(Header(separator, line, cells, named, fits))
        return max(candidates, key=_header_rank, default=Header(",", 0, [], []))


def _header_rank(header: Header) -> tuple[bool, bool, int, bool]:
    """A comment may mention columns too, but the rows under it do not have its number of cells."""
    count = len(header.names) if len(header.names) > 1 else 0
    return count > 0, header.fits, count, header.separator != " " and len(header.cells) > 2


def read_delimited(path: str | Path) -> DelimitedText:
    """Read a table. Errors in this module do not name the file: callers use `error_location` for that."""
    return to_delimited(read_bytes(path))


def to_delimited(data: bytes | str) -> DelimitedText:
    if isinstance(data, str):
        text = normalize_text(data)
    else:
        text = (workbook_text if is_archive(data) else npy_text if is_npy(data) else decode_text)(data)
    text = re.sub(r"(?m)^```\w*[ \t]*$", "", text) if "```" in text else text  # copied with its Markdown fence
    return DelimitedText(text[5:] if text.startswith("sep=") else text)  # Excel's hint at the separator


def _cells(rows: Iterator[tuple[int, list[str]]], header: Header) -> tuple[list[str], list[int]]:
    """The cells under the header in one flat list, which spares the garbage collector a million small ones."""
    cells: list[str] = []
    lines = []
    headings, width = header.cells, len(header.cells)
    for line, row in rows:
        if len(row) != width or not row[0] or row[0][0] in "#/" or row == headings:
            is_comment = row and (f"{row[0]} ".startswith(_COMMENTS) or (row[0][:1] == "#" and len(row) < width))
            if row == headings or not "".join(row).strip() or is_comment:
                continue
            row = _fitted(row, header, line)
        cells += row
        lines.append(line)
    return cells, lines


def _fitted(row: list[str], header: Header, line: int) -> list[str]:
    """Pad or trim a row to the header's width. Only empty cells at its end may be missing or extra."""
    width = len(header.cells)
    needed = max(index for index, name in enumerate(header.named) if name) + 1
    if len(row) < needed or "".join(row[width:]).strip():
        raise InputError(
            f"line {line} has {len(row)} cells, and the header has {width}. "
            'Give it one for each column, with quotes round any that holds the separator, as in "2,0".'
        )
    return (row + [""] * width)[:width]


def _without_borders(line: str) -> str:
    """A line of a Markdown table without its outer bars, or nothing for the rule under its header."""
    text = line.strip()
    if "--" in text and not text.strip("|-:+ "):
        return ""
    return text[1:-1] if len(text) > 2 and text[0] == text[-1] == "|" and " " in text else text


def _word(heading: str) -> str:
    return _NOT_A_WORD.sub("", heading).casefold().replace("′", "'").replace("’", "'")
