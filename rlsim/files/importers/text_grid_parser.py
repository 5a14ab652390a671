"""Finding the cells of a drawn grid in text: which separator it uses, and which lines are only titles."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from textwrap import dedent
from typing import NamedTuple

from rlsim.core.errors import InputError
from rlsim.files.number_parser import looks_like_number
from rlsim.files.tables.reader import SEPARATORS, DelimitedText
from rlsim.worlds.grid.compiler import MAX_CELLS

# How people spell each symbol. A cell may also hold a number.
SPELLINGS = {
    ".": ("", ".", "_", "·"),
    "#": ("#", "x", "w", "*", "█", "wall"),
    "S": ("s", "start"),
    "G": ("g", "goal"),
    "F": ("f",),
    "H": ("h", "hole"),
    "+": ("+",),
    "-": ("-", "−"),
}
SYMBOLS = {spelling: symbol for symbol, spellings in SPELLINGS.items() for spelling in spellings}

_CHARACTERS = ""  # as a separator: each character is a cell
_WORD = re.compile(r"[^\W\d_]{2,}")
_QUOTED = re.compile(r"""["']([^"'\n]*)["']""")
_SIZE = re.compile(r"(\d{1,9})\D(\d{1,9})")
_LONG_NUMBER = re.compile(r"[-−+\d]\d")
_GAP_IN_RULE = re.compile(r"[+|] +[+|]|[-=_] +[-=_]")
_BOX_DRAWING = re.compile("[\u2500-\u257f]")


class TextGridRow(NamedTuple):
    line: int
    cells: list[str]


class TextGrid(NamedTuple):
    rows: list[TextGridRow]  # equally long
    titles: list[int]  # the lines of text that were left out


def parse_text_grid(sheet: DelimitedText) -> TextGrid:
    if _has_thin_walls(sheet.text):
        raise InputError(
            "its lines may be thin walls between cells, and in a grid a wall fills a whole cell. "
            "Draw it without lines, with # for each wall and a dot for floor."
        )
    sheet = _unlisted(sheet)
    sample = DelimitedText("\n".join(sheet.top()))
    separator = max([*SEPARATORS, " ", _CHARACTERS], key=lambda each: _share_understood(sample, each))
    if _share_understood(sample, separator) < 0.5:
        raise InputError(
            "this is no world file, grid or table of transitions. Draw a grid with S, G, # and dots, "
            "or begin a table with the line: state,action,next_state,probability,reward"
        )
    # Indents and line ends are counted too, so this only keeps the reading quick. The grid checks the exact limit.
    if (sheet.text.count(separator) if separator.strip(" ") else len(sheet.text) / 4) > 2 * MAX_CELLS:
        raise InputError(f"the grid has over {MAX_CELLS:,} cells, which is the limit.")
    rows, titles = _without_titles(list(_rows(sheet, separator)))
    _refuse_size_line(rows, separator)
    if separator == _CHARACTERS:
        _refuse_doubtful_characters(rows, sheet.text.split("\n"))
    return TextGrid(_equally_long(rows, separator), titles)


def _has_thin_walls(text: str) -> bool:
    """Whether it is drawn with lines that are more than a table's borders, which are the same round every cell."""
    if "|" not in text:
        return len(set(_BOX_DRAWING.findall(text))) > 1  # one kind of line may only underline a title
    lines = [line for line in map(str.strip, text.split("\n")) if "|" in line or _is_rule(line)]
    rules = set(filter(_is_rule, lines))
    bars = {line.count("|") for line in lines if line not in rules}
    heights = [len(list(band)) for is_rule, band in groupby(lines, rules.__contains__) if not is_rule]
    # A table's rules frame it, underline its first row, or separate all its rows.
    is_table = len(bars) == 1 and set(heights if len(heights) > 2 else heights[:-1]) <= {1}
    is_framed = bool(rules) or all(line[0] == line[-1] == "|" for line in lines)
    return is_framed and (not is_table or any(map(_GAP_IN_RULE.search, rules)))


def _is_rule(line: str) -> bool:
    """A horizontal line, such as `+--+  +`. With bars it needs a run of dashes, since `| - | + |` holds rewards."""
    return bool(line) and not line.strip("-=_+:| ") and ("|" not in line or "--" in line)


def _refuse_size_line(rows: list[TextGridRow], separator: str) -> None:
    size = len(rows) > 1 and _SIZE.fullmatch(separator.join(rows[0].cells).rstrip(separator))
    if size and sorted(map(int, size.groups())) == sorted([len(rows) - 1, max(len(row.cells) for row in rows[1:])]):
        raise InputError(
            f"line {rows[0].line} could be rewards, or the size of the grid. "
            "Remove the size; if these are rewards, write one with a plus sign."
        )


def _refuse_doubtful_characters(rows: list[TextGridRow], lines: list[str]) -> None:
    """Where each character is a cell, −5 would be two cells, and a row of spaces would be lost."""
    for line, cells in rows:
        if number := _LONG_NUMBER.search("".join(cells)):
            raise InputError(f"line {line}: {number[0]} could be one number or two cells. Put commas between cells.")
    for above, below in pairwise(rows):
        if any(len(line) >= len(above.cells) for line in lines[above.line : below.line - 1]):
            raise InputError(f"the blank line under line {above.line} could be floor. Remove it, or write dots on it.")


def _unlisted(sheet: DelimitedText) -> DelimitedText:
    """A list copied from Python, `["SFF", "FHG"]` or one list for each row, as one row a line."""
    start, end = sheet.text.find("["), sheet.text.rfind("]")
    inside = sheet.text[start + 1 : end] if 0 <= start < end else ""
    if lists := re.findall(r"\[([^\[\]]*)\]", inside):
        return DelimitedText("\n".join(",".join(_QUOTED.findall(row)) or row for row in lists))
    return DelimitedText("\n".join(rows)) if (rows := _QUOTED.findall(inside)) else sheet


def _rows(sheet: DelimitedText, separator: str) -> Iterator[TextGridRow]:
    """Every line but the blank ones. A line of nothing but separators is a row of empty cells."""
    if separator == _CHARACTERS:
        lines = dedent(sheet.text).split("\n")
        rows = ((line, list(text.rstrip().strip("\"',;\t"))) for line, text in enumerate(lines, 1))
        return (TextGridRow(*row) for row in rows if row[1])
    return (TextGridRow(*row) for row in sheet.rows(separator) if len(row[1]) > 1 or "".join(row[1]).strip())


def _share_understood(sample: DelimitedText, separator: str) -> float:
    rows = [row for row in _rows(sample, separator) if not _has_words(row)]
    cells = [cell for row in rows for cell in row.cells[:100]]
    if separator == _CHARACTERS:  # where −5 would be two cells
        return sum(cell.strip().lower() in SYMBOLS for cell in cells) / max(1, len(cells))
    return sum(map(_is_understood, cells)) / max(1, len(cells))


def _is_understood(cell: str) -> bool:
    return cell.strip().lower() in SYMBOLS or looks_like_number(cell)


def _has_words(row: TextGridRow) -> bool:
    """Whether it has a word with two letters that no map uses. One such letter is more likely a typo."""
    text = "".join(row.cells) if len(max(row.cells, key=len)) == 1 else " ".join(row.cells)
    words = set(_WORD.findall(text.lower())).difference(SYMBOLS)
    return any(len(set(word).difference(SYMBOLS)) > 1 for word in words)


def _without_titles(rows: list[TextGridRow]) -> TextGrid:
    """Remove text above and below the grid, with the empty rows between it and the grid."""
    titles = []
    for _ in ("top", "bottom"):
        first = next(index for index, row in enumerate([*rows, None]) if not row or _is_drawn(row))
        width = len(rows[first].cells) if first < len(rows) else 0
        text = [row for row in rows[:first] if _has_words(row) and not _is_misspelt(row, width)]
        if text and not any(_is_misspelt(row, width) for row in rows[:first]) and not _is_floor(rows[first - 1], width):
            titles += [row.line for row in text]
            rows = rows[first:]
        rows.reverse()
    return TextGrid(rows, sorted(titles))


def _is_drawn(row: TextGridRow) -> bool:
    return any(map(str.strip, row.cells)) and not _has_words(row)


def _is_misspelt(row: TextGridRow, width: int) -> bool:
    """Whether a line with words is rather a row of the grid with one bad cell, such as `pit,,5`."""
    filled = [cell for cell in row.cells if cell.strip()]
    return len(row.cells) == width and len(filled) > 1 and sum(not _is_understood(cell) for cell in filled) == 1


def _is_floor(row: TextGridRow, width: int) -> bool:
    """Whether a line that touches the grid is rather floor with one bad cell, such as `,,#DIV/0!`."""
    return len(row.cells) == width and not row.cells[0] and _has_words(row)


def _equally_long(rows: list[TextGridRow], separator: str) -> list[TextGridRow]:
    if not rows:
        raise InputError("it has text but no grid. Draw one with S, G, # and dots.")
    widest = max(rows, key=lambda row: len(row.cells))
    width = len(widest.cells)
    if len(rows) * width > MAX_CELLS:
        raise InputError(f"the grid has {len(rows) * width:,} cells, and the limit is {MAX_CELLS:,}.")
    # Spreadsheets may leave out empty cells at the end of a row. Elsewhere a short row is a mistake.
    if separator not in ("\t", ";") and (short := [row for row in rows if len(row.cells) < width]):
        hint = " Put quotes round a number with a decimal comma." if separator == "," else ""
        raise InputError(
            f"line {short[0].line} has {len(short[0].cells)} cells, and line {widest.line} has {width}. "
            f"Make all rows equally long, with a dot for floor.{hint}"
        )
    return [TextGridRow(line, cells + [""] * (width - len(cells))) for line, cells in rows]
