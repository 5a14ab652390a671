"""The rows of a map in which each character is a cell, where it matters which spaces are floor."""

import re
from collections.abc import Collection, Sequence

from rlsim.core.errors import InputError

PUNCTUATION = "\"',;\t"  # round a row that was copied from a program or saved by a spreadsheet

_LONG_NUMBER = re.compile(r"[-−+\d]\d")


def character_rows(lines: Sequence[str], drawn: Sequence[int], floors: Collection[str], step: int) -> dict[int, str]:
    """The cells of the `drawn` lines, by line number. Every `step`-th character is a cell.

    Spaces round the drawing are only a margin if it has one of the symbols in `floors` and no space inside.
    """
    rows = {number: lines[number - 1].strip(PUNCTUATION) for number in drawn}
    left = min(len(row) - len(row.lstrip()) for row in rows.values())
    right = max(len(row.rstrip()) for row in rows.values())
    blank = [number for number in range(drawn[0], drawn[-1]) if number not in rows]
    spaces = [number for number in blank if len(lines[number - 1]) >= right]
    text = "".join(row[left:right] for row in rows.values())
    if " " not in text and not set(text.lower()).isdisjoint(floors):
        if spaces:
            raise InputError(f"line {spaces[0]} is blank, and could be floor. Remove it, or write dots on it.")
        return {number: row[left:right:step] for number, row in rows.items()}
    rows |= {number: lines[number - 1] for number in spaces}
    shortest = min(map(len, rows.values()))
    if shortest < right and (empty := [number for number in blank if number not in rows]):
        raise InputError(f"line {empty[0]} is empty, and could be floor. Remove it, or fill it with spaces.")
    # A margin of spaces is floor too, unless it lies outside a side that is all of one symbol, as a wall is.
    if len({row[left : left + 1] for row in rows.values()}) > 1:
        left %= step
    if len({row[right - 1 : right] for row in rows.values()}) > 1:
        right = max(right, shortest)
    return {number: rows[number].ljust(right)[left:right:step] for number in sorted(rows)}


def refuse_long_numbers(rows: dict[int, str]) -> None:
    """Where each character is a cell, −5 would be two cells. A map with many digits has them as its symbols."""
    text = "".join(rows.values())
    if _LONG_NUMBER.search(text) and 4 * sum(map(text.count, "0123456789")) <= len(text):
        for line, row in rows.items():
            if found := _LONG_NUMBER.search(row):
                raise InputError(f"line {line}: {found[0]} could be one number or two cells. Put commas between cells.")
