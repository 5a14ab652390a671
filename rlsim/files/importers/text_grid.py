"""Importing grids that people draw: homework mazes, FrozenLake maps and spreadsheets. The symbols tell them apart."""

from collections.abc import Mapping, Sequence
from itertools import chain, count
from string import ascii_lowercase
from typing import Any

import numpy as np

from rlsim.core.errors import InputError
from rlsim.core.explanation import format_number
from rlsim.files.importers.text_grid_parser import SYMBOLS, TextGrid, TextGridRow, parse_text_grid
from rlsim.files.number_parser import decimal_mark, parse_number
from rlsim.files.read import ImportResult
from rlsim.files.tables.reader import DelimitedText
from rlsim.worlds.grid import Grid

Meanings = Mapping[str, str | float]  # of each distinct cell: its symbol, or its reward

_SIGNS = {"+": 1.0, "-": -1.0}
_MAX_REWARDS = 10_000
_NUMBERS_END = "since every number, even 0, ends the episode. Leave floor empty or write a dot, and write # for a wall."


def import_text_grid(sheet: DelimitedText) -> ImportResult:
    drawing = parse_text_grid(sheet)
    _refuse_numbered_columns(drawing.rows[0])
    meanings = _meanings(drawing.rows)
    used = set(meanings.values())
    rewards = sorted(meaning for meaning in used if isinstance(meaning, float))
    if rewards and (letters := used & set("GFH")):
        raise InputError(f"it has both numbers and {min(map(str, letters))}, whose reward is unknown. Write a number.")
    if not used & set(".SF"):
        raise InputError(f"it has no floor, {_NUMBERS_END}")
    _refuse_ambiguous_symbols(meanings)
    if used & set("FH"):
        kind, grid = "FrozenLake map", frozen_lake(_map(drawing, meanings))
        rules = "moves slip sideways 2/3 of the time, H ends with 0 and G with 1"
    elif "G" in used:
        kind, grid = "maze", _grid(_map(drawing, meanings), {"G": -1.0}, step_reward=-1)
        rules = "each move pays −1, G ends the episode, and nothing slips"
    else:
        letters_of = _letters(rewards)
        lettered = {cell: letters_of.get(meaning, meaning) for cell, meaning in meanings.items()}
        kind, grid = "grid", _grid(_map(drawing, lettered), {letters_of[reward]: reward for reward in rewards})
        _refuse_numbered_floor(grid, letters_of.get(0.0))
        rules = "a number is a terminal reward paid on entry, other moves pay 0, and nothing slips"
    size = f"{len(drawing.rows)}×{len(drawing.rows[0].cells)}"
    return ImportResult(grid, " ".join([f"Read as a {size} {kind}: {rules}.", *_doubts(drawing)]))


def frozen_lake(rows: Sequence[str], slip: float = 2 / 3, rewards: Sequence[float] = (1, 0, 0)) -> Grid:
    """`rewards` are for reaching the goal, a hole and ice, as in Gymnasium."""
    goal, hole, ice = rewards
    return _grid([row.replace("F", ".") for row in rows], {"G": goal, "H": hole}, slip=slip, step_reward=ice)


def _grid(rows: Sequence[str], terminals: Mapping[str, float], **keys: Any) -> Grid:
    legend = {letter: {"reward": reward, "terminal": True} for letter, reward in terminals.items()}
    return Grid.checked({"map": rows, "legend": legend, **keys})


def _map(drawing: TextGrid, meanings: Mapping[str, Any]) -> list[str]:
    return ["".join(map(meanings.__getitem__, row.cells)) for row in drawing.rows]


def _meanings(rows: list[TextGridRow]) -> Meanings:
    distinct = dict.fromkeys(chain.from_iterable(row.cells for row in rows))
    if len(distinct) > _MAX_REWARDS:
        raise InputError(f"the grid has over {_MAX_REWARDS:,} different cells, which is the limit.")
    mark = decimal_mark(distinct)
    meanings = {}
    for cell in distinct:
        try:
            meanings[cell] = _meaning(cell.strip(), mark)
        except InputError as error:
            line, cells = next(row for row in rows if cell in row.cells)
            raise InputError(f"line {line}, cell {cells.index(cell) + 1}: {error}") from None
    return meanings


def _meaning(cell: str, mark: str) -> str | float:
    if symbol := SYMBOLS.get(cell.lower()):
        return _SIGNS.get(symbol, symbol)
    if (reward := parse_number(cell, mark)) is None:
        raise InputError(f"{cell!r:.60} is unknown. Write . for floor, # for a wall, S for the start, G or a number.")
    return reward


def _letters(rewards: list[float]) -> dict[str | float, str]:
    """A map character for each reward: the alphabet first, and then Unicode's long block of CJK characters."""
    return dict(zip(rewards, chain(ascii_lowercase, map(chr, count(0x4E00))), strict=False))


def _refuse_numbered_columns(row: TextGridRow) -> None:
    cells = [cell.strip() for cell in row.cells if cell.strip()]
    numbers = [format_number(index) for index in range(len(cells) + 1)]
    if len(cells) > 2 and cells in (numbers[:-1], numbers[1:]):
        raise InputError(
            f"line {row.line} could be rewards, or the numbers of the columns. "
            "Remove the numbers of rows and columns; if these are rewards, write one with a plus sign."
        )


def _refuse_ambiguous_symbols(meanings: Meanings) -> None:
    """Refuse a map in which a symbol could reasonably have a second meaning."""
    used = set(meanings.values())
    if "F" in used and ("." in used or "G" not in used):
        raise InputError("F could be the finish, or FrozenLake's ice. Write G for the goal, and one symbol for floor.")
    if "H" in used and "G" not in used:
        raise InputError("H could be home, or a hole in a FrozenLake map with no goal. Write G for the goal.")
    walls = sorted({cell.strip().upper() for cell, meaning in meanings.items() if meaning == "#"})
    if len(walls) > 1:
        raise InputError(
            f"{walls[0]} and {walls[1]} could both be walls, or one could be a goal or a trap. "
            "Write # for every wall, and G or a number where an episode ends."
        )
    floors = {cell.strip() for cell, meaning in meanings.items() if meaning == "."}
    if len(floors) > 1 and used <= set(".#S"):
        raise InputError("it has two symbols for floor and no goal. If one of them marks the goal, write G there.")


def _refuse_numbered_floor(grid: Grid, zero: str | None) -> None:
    """Refuse a map whose floor seems to be written as numbers. `zero` is the map's character for a reward of 0."""
    layout, cells = grid.layout, "".join(grid.map)
    floor, terminals = layout.places[~layout.terminal], layout.places[layout.terminal]
    landed, bumped = layout.landings(floor, grid.moves)
    reachable = np.isin(terminals, landed)
    can_walk = np.isin(landed[~bumped], floor).any()
    if zero and cells.count(zero) > cells.count("."):
        raise InputError(f"its zeros could be floor, but are not read so, {_NUMBERS_END}")
    if 2 * reachable.sum() < len(terminals) or not (can_walk or reachable.all()):
        raise InputError(f"some of its numbers could never be reached, {_NUMBERS_END}")


def _doubts(drawing: TextGrid) -> list[str]:
    """Notes on the guesses that were made, which the author may not have intended."""
    rows = [row.cells for row in drawing.rows]
    edges = {"top row": rows[0], "bottom row": rows[-1]}
    edges |= {"first column": [row[0] for row in rows], "last column": [row[-1] for row in rows]}
    empty = [edge for edge, cells in edges.items() if not any(map(str.strip, cells))]
    doubts = [f"The empty {' and '.join(empty)} count{'s' if len(empty) == 1 else ''} as floor."] if empty else []
    if drawing.titles:
        lines = ", ".join(map(str, drawing.titles[:5])) + (", …" if len(drawing.titles) > 5 else "")
        doubts.append(f"Left out as text: line {lines}.")
    return doubts
