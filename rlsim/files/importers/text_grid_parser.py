"""Finding the cells of a drawn grid in text: what separates them, and which lines are only titles or its size."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import compress
from typing import NamedTuple

from rlsim.core.errors import InputError
from rlsim.files.importers.character_rows import PUNCTUATION, character_rows, refuse_long_numbers
from rlsim.files.importers.lined_maps import is_lined, read_lined, with_plain_lines
from rlsim.files.importers.map_symbols import USUAL
from rlsim.files.importers.reading import GAP, SPACE, Meaning
from rlsim.files.number_parser import looks_like_number
from rlsim.files.tables.reader import SEPARATORS, DelimitedText
from rlsim.worlds.grid.compiler import MAX_CELLS
from rlsim.worlds.grid.thin_walls import wall_rows

CHARACTERS = ""  # as a separator: each character is a cell
EVERY_SECOND = "  "  # and this: every second character is, and may be blank

_WORD = re.compile(r"[^\W\d_]{2,}")
_QUOTED = re.compile(r"""["']([^"'\n]*)["']""")
_SIZE = re.compile(r'(?m)^[ \t"]*(\d{1,7})(?:(?:[ \t"]*[,;x×\n][ \t"]*|[ \t]+)(\d{1,7}))?[ \t",;]*$')
_NO_GRID = (
    "this is no world file, grid or table of transitions. Draw a grid with S, G, # and dots, "
    "or begin a table with the line: state,action,next_state,probability,reward"
)


class TextGridRow(NamedTuple):
    line: int
    cells: list[str]


class TextGrid(NamedTuple):
    rows: list[TextGridRow]  # equally long
    titles: list[int]  # the lines of text that were left out
    separator: str
    thin_walls: tuple[str, ...] = ()
    size_line: int = 0  # the line that gives its size, if one does

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.rows[0].cells)

    @property
    def trailing_separators(self) -> int:
        """The empty columns at the right of a table, unless its size says that they are cells."""
        if self.size_line or self.separator not in (",", ";", "\t"):
            return 0
        columns = enumerate(reversed(range(self.shape[1])))
        return next((count for count, at in columns if any(row.cells[at].strip() for row in self.rows)), 0)


class GridParser:
    """Finds the cells. The symbols that the user has named help to tell cells from words."""

    def __init__(self, symbols: Mapping[str, Meaning]) -> None:
        self._space = symbols.get(SPACE)
        self._known = USUAL | {symbol.lower(): meaning for symbol, meaning in symbols.items()}

    def parse(self, text: str) -> TextGrid:
        """A line of one or two whole numbers above the grid is its size, if they match it."""
        size = _SIZE.search(text, 0, 2_000)
        above = [line for line in text[: size.start() if size else 0].split("\n") if line.strip(SEPARATORS + " ")]
        if not size or not all(map(self._has_words, above)):
            return self._parse(text)
        line, stated = text.count("\n", 0, size.start()) + 1, [int(number) for number in size.groups() if number]
        try:
            rest = self._parse(text[: size.start()] + "\n" * size[0].count("\n") + text[size.end() :])
        except InputError:
            return self._parse(text)
        height, width = rest.shape
        if set(stated) == {height, width}:
            if rest.separator and len(next(DelimitedText(size[0]).rows(rest.separator[0]))[1]) == width:
                raise InputError(
                    f"line {line} could be rewards, or the size of the grid. "
                    "Remove the size; if these are rewards, write one with a plus sign."
                )
            return rest._replace(size_line=line)
        with suppress(InputError):
            if (whole := self._parse(text)).separator or all(
                re.fullmatch(rf"\d{{{width}}}", row) for row in size[0].split()
            ):
                return whole
        raise InputError(
            f"line {line} gives the size as {' by '.join(map(str, stated))}, but the map has {height} rows of "
            f"{width} cells. Correct the size, or remove it."
        )

    def _parse(self, text: str) -> TextGrid:
        if is_lined(text := with_plain_lines(text)):
            lined, walls, titles = read_lined(text)
            return TextGrid([TextGridRow(*row) for row in lined], titles, "|", wall_rows(walls))
        sheet = self._unlisted(text)
        separator = self._separator(DelimitedText("\n".join(sheet.top())))
        # Indents and line ends are counted too, so this only keeps the reading quick. The grid checks the exact limit.
        if (sheet.text.count(separator) if separator.strip(" ") else len(sheet.text) / 4) > 2 * MAX_CELLS:
            raise InputError(f"the grid has over {MAX_CELLS:,} cells, which is the limit.")
        rows, titles = self._without_titles(list(_rows(sheet, separator)), separator)
        if not rows:
            raise InputError(_NO_GRID)
        if (size := len(rows) * max(len(row.cells) for row in rows)) > MAX_CELLS:
            raise InputError(f"the grid has {size:,} cells, and the limit is {MAX_CELLS:,}.")
        if separator in (CHARACTERS, EVERY_SECOND):
            floors = [symbol for symbol, meaning in self._known.items() if meaning in ("floor", "ice")]
            texts = character_rows(sheet.text.split("\n"), [row.line for row in rows], floors, 2 if separator else 1)
            if not separator and not any(map(str.isdecimal, self._known)):
                refuse_long_numbers(texts)
            rows = [TextGridRow(line, list(text)) for line, text in texts.items()]
        return TextGrid(_equally_long(rows, separator), titles, separator)

    def _unlisted(self, text: str) -> DelimitedText:
        """A list copied from Python, `["SFF", "FHG"]` or one list for each row, as one row a line."""
        start, end = text.find("["), text.rfind("]")
        inside = text[start + 1 : end] if 0 <= start < end else ""
        if lists := re.findall(r"\[([^\[\]]*)\]", inside):
            return DelimitedText("\n".join(",".join(_QUOTED.findall(row)) or row for row in lists))
        return DelimitedText("\n".join(_QUOTED.findall(inside)) or text)

    def _separator(self, sample: DelimitedText) -> str:
        """The one that cuts most of the text into what look like cells. Otherwise each character is a cell."""
        drawn = {
            separator: [row.cells for row in _rows(sample, separator) if not self._has_words(" ".join(row.cells))]
            for separator in SEPARATORS + " "
        }
        shares = {separator: self._share_of_cells(rows) for separator, rows in drawn.items()}
        splitting = [separator for separator, rows in drawn.items() if any(len(row) > 1 for row in rows)]
        if not splitting:  # one cell a line, if characters would make uneven rows
            is_column = shares["\t"] == 1 and len({len(row[0].strip()) for row in drawn["\t"]}) > 1
            return "\t" if is_column else CHARACTERS
        if (best := max(splitting, key=shares.__getitem__)) == " ":
            return self._spacing(sample, drawn[best]) if shares[best] > 0.9 else CHARACTERS
        return best if shares[best] >= 0.5 else CHARACTERS

    def _share_of_cells(self, rows: list[list[str]]) -> float:
        cells = [cell.strip() for row in rows for cell in row[:100]]
        lengths = [len(cell) + 1 for cell in cells]
        return sum(compress(lengths, map(self._is_cell, cells))) / max(sum(lengths), 1)

    def _spacing(self, sample: DelimitedText, rows: list[list[str]]) -> str:
        """The separator of cells that have spaces between them, some of which may be floor."""
        cells = {cell.lower() for row in rows for cell in row}
        if max(map(len, cells)) > 1:
            return " "
        if self._space not in (None, GAP):
            return CHARACTERS
        lines = [line for line in sample.top() if line.strip() and not self._has_words(line)]
        is_wide = any("   " in line.strip() for line in lines)
        # A symbol that is not known may be the floor. So may a digit, unless there is room for blank cells.
        unknown = {cell for cell in cells - self._known.keys() if not (is_wide and cell in "123456789")}
        has_floor = bool(unknown) or any(self._known.get(cell) in ("floor", "ice", -1) for cell in cells)
        if has_floor and len(set(map(len, rows))) == 1:
            return " "
        indent = min((len(line) - len(line.lstrip()) for line in lines), default=0)
        if any(line[indent + 1 :: 2].strip() for line in lines):
            return " " if self._space == GAP else CHARACTERS
        return " " if has_floor and not is_wide else EVERY_SECOND

    def _is_cell(self, cell: str) -> bool:
        return len(cell) <= 1 or cell.lower() in self._known or looks_like_number(cell)

    def _has_words(self, text: str) -> bool:
        """Whether it has a word with two letters that are no symbols. One such letter is more likely a new symbol."""
        words = set(_WORD.findall(text.lower())).difference(self._known)
        return any(len(set(word).difference(self._known)) > 1 for word in words)

    def _without_titles(self, rows: list[TextGridRow], separator: str) -> tuple[list[TextGridRow], list[int]]:
        """Remove text above and below the grid, with the empty rows between it and the grid."""

        def is_text(row: TextGridRow) -> bool:
            return self._has_words(("" if separator in (CHARACTERS, EVERY_SECOND) else " ").join(row.cells))

        def has_one_bad_cell(row: TextGridRow, width: int) -> bool:
            """Whether a line with words is rather a row of the grid, such as `pit,,5`."""
            filled = [cell.strip() for cell in row.cells if cell.strip()]
            strange = sum(not self._is_cell(cell) for cell in filled)
            is_row = strange == 1 if separator else len(filled) == width
            return len(row.cells) == width and len(filled) > 1 and is_row

        titles = []
        for _ in ("top", "bottom"):
            drawn = (at for at, row in enumerate(rows) if any(map(str.strip, row.cells)) and not is_text(row))
            if (first := next(drawn, None)) is None:
                is_block = len(rows) > 1 and not separator and len({len(row.cells) for row in rows}) == 1
                return rows if is_block else [], []
            width, text = len(rows[first].cells), list(filter(is_text, rows[:first]))
            # A line that touches the grid may be floor with one bad cell, such as `,,#DIV/0!`.
            is_floor = first > 0 and len(rows[first - 1].cells) == width and not rows[first - 1].cells[0]
            is_floor = is_floor and is_text(rows[first - 1])
            if text and not is_floor and not any(has_one_bad_cell(row, width) for row in text):
                titles += [row.line for row in text]
                rows = rows[first:]
            rows.reverse()
        return rows, sorted(titles)


def _rows(sheet: DelimitedText, separator: str) -> Iterator[TextGridRow]:
    """Every line but the blank ones. A line of nothing but separators is a row of empty cells."""
    if separator in (CHARACTERS, EVERY_SECOND):
        rows = ((line, list(text.strip().strip(PUNCTUATION))) for line, text in enumerate(sheet.text.split("\n"), 1))
        return (TextGridRow(*row) for row in rows if row[1])
    return (TextGridRow(*row) for row in sheet.rows(separator) if len(row[1]) > 1 or "".join(row[1]).strip())


def _equally_long(rows: list[TextGridRow], separator: str) -> list[TextGridRow]:
    widest = max(rows, key=lambda row: len(row.cells))
    width = len(widest.cells)
    # Spreadsheets may leave out empty cells at the end of a row. Elsewhere a short row is a mistake.
    if separator not in ("\t", ";") and (short := [row for row in rows if len(row.cells) < width]):
        hint = " Put quotes round a number with a decimal comma." if separator == "," else ""
        raise InputError(
            f"line {short[0].line} has {len(short[0].cells)} cells, and line {widest.line} has {width}. "
            f"Make all rows equally long, with a dot for floor.{hint}"
        )
    return [TextGridRow(line, cells + [""] * (width - len(cells))) for line, cells in rows]
