"""Importing grids that people draw: homework mazes, FrozenLake maps and spreadsheets. The symbols decide the rules."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import chain, count
from string import ascii_lowercase
from typing import Any

import numpy as np

from rlsim.core.errors import InputError
from rlsim.core.explanation import format_number
from rlsim.core.phrases import list_phrase
from rlsim.files.importers.map_symbols import NUMBERS_DOUBT, USUAL, doubts, question
from rlsim.files.importers.reading import GAP, NO_READING, SPACE, FileParts, Meaning, OpenQuestion, Reading
from rlsim.files.importers.text_grid_parser import EVERY_SECOND, GridParser, TextGrid, TextGridRow
from rlsim.files.number_parser import decimal_mark, looks_like_number, parse_number
from rlsim.files.read import ImportResult
from rlsim.files.tables.reader import DelimitedText
from rlsim.worlds.grid import Grid
from rlsim.worlds.grid.tiles import TO_START
from rlsim.worlds.reward_text import reward_label

CLIFF_REWARD = -100.0

_MAX_SYMBOLS = 10_000
_CHARACTERS = {"floor": ".", "ice": ".", "wall": "#", "start": "S", "goal": "G", "hole": "H", "cliff": "C"}


def import_text_grid(sheet: DelimitedText, reading: Reading = NO_READING) -> ImportResult:
    drawing = GridParser(reading.symbols).parse(sheet.text)
    trailing = drawing.trailing_separators
    if trailing and reading.symbols.get(SPACE) == GAP:
        drawing = drawing._replace(rows=[row._replace(cells=row.cells[:-trailing]) for row in drawing.rows])
    cells = Counter(chain.from_iterable(row.cells for row in drawing.rows))
    if len(cells) > _MAX_SYMBOLS:
        raise InputError(f"the grid has over {_MAX_SYMBOLS:,} different cells, which is the limit.")
    counts = Counter[str]()
    for cell, times in cells.items():
        counts[cell.strip() or SPACE] += times
    meanings, given = _meanings(drawing, list(counts), {k: v for k, v in reading.symbols.items() if v != GAP})
    listed = meanings | {SPACE: GAP} if drawing.separator in (" ", EVERY_SECOND) else meanings
    if drawing.separator == EVERY_SECOND and SPACE not in reading.symbols:
        raise _spacing_question(drawing, meanings)
    if trailing and SPACE not in reading.symbols:
        raise _trailing_question(drawing, meanings)
    if trailing and reading.symbols[SPACE] == GAP:
        listed = meanings | {SPACE: GAP}
    unknown = [symbol for symbol, meaning in meanings.items() if meaning is None]
    groups = [(unknown, f"{_place(drawing, unknown[0])}: rlsim does not know {{}}.")] if unknown else []
    if groups := groups + [group for group in doubts(meanings, counts, given) if group[0]]:
        raise question(groups, listed, counts)
    kind, grid = _build(drawing, {cell: meanings[cell.strip() or SPACE] or 0.0 for cell in cells})
    numbers = [symbol for symbol, meaning in meanings.items() if isinstance(meaning, float)]
    if numbers and given.keys().isdisjoint(numbers) and not any(map(looks_like_number, given)) and _walled_in(grid):
        raise question([(numbers, NUMBERS_DOUBT)], listed, counts)
    _refuse_numbered_columns(drawing.rows[0], bool(given))
    ends = {_CHARACTERS[meaning]: symbol for symbol, meaning in meanings.items() if meaning in ("goal", "hole")}
    describe = partial(_describe, kind, ends, _remarks(drawing, meanings))
    return ImportResult(grid, describe(grid), parts=FileParts(listed), describe=describe)


def frozen_lake(rows: Sequence[str], slip: float = 2 / 3, rewards: Sequence[float] = (1, 0, 0)) -> Grid:
    """`rewards` are for reaching the goal, a hole and ice, as in Gymnasium."""
    goal, hole, ice = rewards
    drawn, legend = [row.replace("F", ".") for row in rows], _terminals({"G": goal, "H": hole})
    return Grid.checked({"map": drawn, "legend": legend, "slip": slip, "step_reward": ice})


def _terminals(rewards: Mapping[str, float]) -> dict[str, Any]:
    return {letter: {"reward": reward, "terminal": True} for letter, reward in rewards.items()}


def _meanings(
    drawing: TextGrid, symbols: list[str], given: Mapping[str, Meaning]
) -> tuple[dict[str, Meaning | None], dict[str, Meaning]]:
    """What each symbol is taken to mean, and those that the user has named. Naming 0 also names 0.0."""
    mark = decimal_mark(symbols)
    by_number = {parse_number(symbol, "."): given[symbol] for symbol in given if "," not in symbol}
    meanings: dict[str, Meaning | None] = {}
    named = {}
    for symbol in symbols:
        try:
            number = None if symbol in given else parse_number(symbol, mark)
        except InputError as error:
            raise error.located(_place(drawing, symbol)) from None
        if symbol in given or (number is not None and number in by_number):
            named[symbol] = given[symbol] if symbol in given else by_number[number]
        meanings[symbol] = named.get(symbol, USUAL.get(symbol.lower(), number))
    return meanings, named


def _place(drawing: TextGrid, symbol: str) -> str:
    """Where a symbol first occurs."""
    line, cells = next(row for row in drawing.rows if symbol in map(str.strip, row.cells))
    return f"line {line}, cell {list(map(str.strip, cells)).index(symbol) + 1}"


def _spacing_question(drawing: TextGrid, meanings: Mapping[str, Meaning | None]) -> OpenQuestion:
    width = drawing.shape[1]
    cause = f"its spaces could all be floor, in rows of {2 * width - 1} cells, or partly gaps, in rows of {width}."
    advice = f"Add --symbol {SPACE}=floor for the first, or --symbol {SPACE}={GAP} for the second."
    return _about_spaces(cause, advice, meanings)


def _trailing_question(drawing: TextGrid, meanings: Mapping[str, Meaning | None]) -> OpenQuestion:
    width = drawing.shape[1]
    cause = f"every row ends in a separator, so it could have {width} cells, or {width - drawing.trailing_separators}."
    advice = f"Add --symbol {SPACE}=floor if floor follows, or --symbol {SPACE}={GAP} if nothing does."
    return _about_spaces(cause, advice, meanings)


def _about_spaces(cause: str, advice: str, meanings: Mapping[str, Meaning | None]) -> OpenQuestion:
    return OpenQuestion(cause, FileParts({**meanings, SPACE: None}), advice, Reading(symbols={SPACE: GAP}))


def _build(drawing: TextGrid, meanings: Mapping[str, Meaning]) -> tuple[str, Grid]:
    """What kind of map it is, and its grid."""
    used = set(meanings.values())
    rewards = sorted(meaning for meaning in used if isinstance(meaning, float))
    # A character for each reward: the alphabet first, and then Unicode's long block of CJK characters.
    letters = dict(zip(rewards, chain(ascii_lowercase, map(chr, count(0x4E00))), strict=False))
    characters = {
        cell: letters[each] if isinstance(each, float) else _CHARACTERS[each] for cell, each in meanings.items()
    }
    legend = _terminals({letter: reward for reward, letter in letters.items()})
    if "cliff" in used:
        legend["C"] = {"reward": CLIFF_REWARD, "jump": TO_START}
    kind, keys = "grid", dict[str, float]()
    if used & {"ice", "hole"}:
        kind, keys, legend = "FrozenLake map", {"slip": 2 / 3}, _terminals({"G": 1, "H": 0}) | legend
    elif "goal" in used:
        kind, keys, legend = "maze", {"step_reward": -1}, _terminals({"G": -1}) | legend
    rows = ["".join(map(characters.__getitem__, row.cells)) for row in drawing.rows]
    return kind, Grid.checked({"map": rows, "legend": legend, "thin_walls": drawing.thin_walls, **keys})


def _walled_in(grid: Grid) -> bool:
    """Whether terminal cells wall each other in, as they would if a number stood for floor."""
    layout = grid.layout
    floor, terminals = layout.places[~layout.terminal], layout.places[layout.terminal]
    landed, bumped = layout.landings(floor, grid.moves)
    reachable = np.isin(terminals, landed)
    can_walk = np.isin(landed[~bumped], floor).any()
    return bool(2 * reachable.sum() < len(terminals) or not (can_walk or reachable.all()))


def _refuse_numbered_columns(row: TextGridRow, has_named_symbols: bool) -> None:
    cells = [cell.strip() for cell in row.cells if cell.strip()]
    numbers = [str(index) for index in range(len(cells) + 1)]
    if len(cells) > 2 and cells in (numbers[:-1], numbers[1:]) and not (has_named_symbols and row.cells[0].strip()):
        raise InputError(
            f"line {row.line} could be rewards, or the numbers of the columns. "
            "Remove the numbers of rows and columns; if these are rewards, write one with a plus sign."
        )


def _describe(kind: str, ends: Mapping[str, str], remarks: list[str], grid: Grid) -> str:
    """The note of an import, with the rules that the grid has now. `ends` has the file's symbols for G and H."""
    text, step = "".join(grid.map), grid.step_reward
    tiles = {letter: tile for letter, tile in grid.legend.items() if letter in text}
    rules = [f"each move pays {reward_label(step)}"]
    for letter, tile in tiles.items():
        paying = "" if tile.reward is None or tile.reward == step else f" with {reward_label(tile.reward)}"
        if tile.terminal and letter in ends:
            rules.append(f"{ends[letter] if ends[letter].isalpha() else repr(ends[letter])} ends the episode{paying}")
        elif tile.jump == TO_START:
            rules.append(f"the cliff leads back to the start{paying}")
    numbered = [tile for letter, tile in tiles.items() if tile.terminal and letter not in ends]
    if rewards := [reward_label(tile.reward or 0.0) for tile in numbered]:
        rules.append(f"a cell with a reward of its own ({list_phrase(rewards)}) ends the episode")
    if grid.bump_reward is not None:
        rules.append(f"hitting a wall pays {reward_label(grid.bump_reward)}")
    if grid.rewards == "in-state":
        rules.append("a cell's reward is paid on leaving it")
    slipping = f"moves slip with probability {format_number(grid.slip, 3)}" if grid.slip else "nothing slips"
    size, walls = "{}×{}".format(*grid.layout.shape), " with thin walls" if grid.thin_walls else ""
    return " ".join([f"Read as a {size} {kind}{walls}: {', '.join(rules)}, and {slipping}.", *remarks])


def _remarks(drawing: TextGrid, meanings: Mapping[str, Meaning | None]) -> list[str]:
    """What the author may not have intended."""
    rows = [row.cells for row in drawing.rows]
    edges = {"top row": rows[0], "bottom row": rows[-1]}
    edges |= {"first column": [row[0] for row in rows], "last column": [row[-1] for row in rows]}
    empty = [edge for edge, cells in edges.items() if not any(map(str.strip, cells))]
    remarks = []
    if empty and drawing.separator != "|" and meanings[SPACE] == "floor":
        remarks.append(f"The empty {' and '.join(empty)} count{'s' if len(empty) == 1 else ''} as floor.")
    if drawing.size_line:
        remarks.append(f"Line {drawing.size_line} gives the size.")
    if drawing.titles:
        remarks.append(f"Left out as text: line {list_phrase(list(map(str, drawing.titles)))}.")
    return remarks
