"""Writing tables as CSV or LaTeX, and cells as text for people."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import zip_longest
from textwrap import wrap

import numpy as np

from rlsim.core.explanation import format_number

CellValue = str | float | int | bool | None

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def csv_text(columns: Sequence[str], rows: Iterable[Sequence[CellValue]]) -> str:
    """Numbers at full precision, `true` and `false`, and text that no spreadsheet takes for a formula."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_written, columns))
    writer.writerows(map(_written, row) for row in rows)
    return text.getvalue()


def cell_text(cell: CellValue) -> str:
    """A cell for people."""
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    return format_number(cell, 4) if isinstance(cell, float) else "" if cell is None else str(cell)


def _written(cell: CellValue) -> CellValue:
    if isinstance(cell, str):
        return "'" + cell if cell.lstrip(" ").startswith(_FORMULA_STARTS) else cell
    return str(cell).lower() if isinstance(cell, bool | np.bool_) else cell


def unescape_formula(name: str) -> str:
    """Remove the apostrophe that `csv_text` puts before text that a spreadsheet would take for a formula."""
    return name[1:] if name.startswith("'") and name[1:].startswith(_FORMULA_STARTS) else name


# The page of the standard article class, at any of its type sizes. Widths are in em.
_PAGE_WIDTH, _PAGE_LINES = 32.5, 32
_COLUMN_GAP, _WIDEST_CELL = 1.2, 15

_WORDS = {"\\": "backslash", "~": "asciitilde", "^": "asciicircum", "<": "less", ">": "greater", "|": "bar"}
_SYMBOLS = {
    **{"−": "-", "∞": r"\infty", "±": r"\pm", "×": r"\times", "·": r"\cdot", "′": "{}'", "√": r"\surd"},
    **{"≤": r"\leq", "≥": r"\geq", "≈": r"\approx", "Σ": r"\Sigma", "Δ": r"\Delta", "ε": r"\varepsilon"},
    **{"α": r"\alpha", "β": r"\beta", "γ": r"\gamma", "δ": r"\delta", "θ": r"\theta", "λ": r"\lambda", "π": r"\pi"},
    **{"μ": r"\mu", "σ": r"\sigma", "τ": r"\tau", "∇": r"\nabla", "∝": r"\propto", "✓": r"\surd", "⁄": "/"},
    **{"↑": r"\uparrow", "→": r"\rightarrow", "↓": r"\downarrow", "←": r"\leftarrow"},
    **{"↗": r"\nearrow", "↘": r"\searrow", "↙": r"\swarrow", "↖": r"\nwarrow"},
    **{raised: f"^{{{plain}}}" for raised, plain in zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁻ᵖᵗ", "0123456789-pt", strict=True)},
    **{lowered: f"_{digit}" for digit, lowered in enumerate("₀₁₂₃₄₅₆₇₈₉")},
}
_ESCAPES = (
    {character: f"\\{character}" for character in "#$%&_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # after a line's end, they would be options to it
    | {character: f"\\text{word}{{}}" for character, word in _WORDS.items()}
    | {character: f"${symbol}$" for character, symbol in _SYMBOLS.items()}
    | {character: f"{{\\fontencoding{{T1}}\\selectfont {character}}}" for character in "ĄąĘęĮįŲųÐðÞþĐđŊŋ«»"}
)
_KNOWN_TO_PDFLATEX = re.compile("(?![ĦħĸĿŀŉŦŧ])[ -~À-žȘ-ț¡¿£§°½‰€–—‘’“”…]")
# XeLaTeX and LuaLaTeX take any character. pdfLaTeX stops at one that it does not know, so it gets a stand-in.
_STAND_IN = r"\providecommand{\rlsimchar}[2]{\ifdefined\Umathchar#1\else#2\fi}%"


def latex_text(columns: Sequence[str], rows: Iterable[Sequence[CellValue]]) -> str:
    """A `tabular`, or several if one would not fit a page. Each repeats the headings and the first column."""
    body = list(rows)
    numeric = [any(type(row[index]) in (int, float) for row in body) for index in range(len(columns))]
    heading, *cells = ([_wrapped(cell) for cell in row] for row in (columns, *body))
    widths = [max(_width(line) for cell in column for line in cell) for column in zip(heading, *cells, strict=True)]
    tabulars = []
    for group in _column_groups(widths):
        head = _lines(heading, group)
        lines = [line for row in cells for line in _lines(row, group)]
        begin = f"\\begin{{tabular}}{{@{{}}{''.join('r' if numeric[index] else 'l' for index in group)}@{{}}}}"
        for first in range(0, len(lines) or 1, _PAGE_LINES):
            page = lines[first : first + _PAGE_LINES]
            tabulars.append("\n".join([begin, r"\hline", *head, r"\hline", *page, r"\hline", r"\end{tabular}"]))
    text = "\\noindent\n" + "\n\\par\\medskip\\noindent\n".join(tabulars) + "\n"
    return f"{_STAND_IN}\n{text}" if r"\rlsimchar" in text else text


def _column_groups(widths: Sequence[float]) -> Iterator[list[int]]:
    group = [0]
    for index in range(1, len(widths)):
        if len(group) > 1 and sum(widths[each] + _COLUMN_GAP for each in group) + widths[index] > _PAGE_WIDTH:
            yield group
            group = [0]
        group.append(index)
    yield group


def _lines(row: Sequence[Sequence[str]], group: Sequence[int]) -> list[str]:
    lines = zip_longest(*(row[index] for index in group), fillvalue="")
    return [" & ".join("".join(map(_escaped, text)) for text in line) + r" \\" for line in lines]


def _wrapped(cell: CellValue) -> list[str]:
    text = unicodedata.normalize("NFC", re.sub(r"[\s\x00-\x1f\x7f-\x9f]", " ", cell_text(cell)))
    lines, length = [text], len(text)
    while (widest := max(map(_width, lines))) > _WIDEST_CELL:
        length = int(length * _WIDEST_CELL / widest) or 1
        lines = wrap(text, length) or [""]
    return lines


def _width(text: str) -> float:
    """An upper estimate of the text's width in Computer Modern, in em."""
    return sum(map(_character_width, text))


@cache
def _character_width(character: str) -> float:
    if _escaped(character).startswith(r"\rlsimchar"):
        return _width(_stand_in(character))
    if character in "fijlrst.,:;'()[] ":
        return 0.4
    return 0.5 if character in "0123456789acegoz_" else 0.56 if character in "bdhknpquvxy" else 1.03


@cache
def _escaped(character: str) -> str:
    if character in _ESCAPES or _KNOWN_TO_PDFLATEX.match(character):
        return _ESCAPES.get(character, character)
    return f"\\rlsimchar{{{character}}}{{{_stand_in(character)}}}"


def _stand_in(character: str) -> str:
    """A Latin letter without its accents, or else the character's number in Unicode."""
    letter = unicodedata.normalize("NFD", character)[0]
    return letter if letter.isascii() and letter.isalpha() else f"(U+{ord(character):04X})"
