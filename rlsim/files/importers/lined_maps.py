"""Maps that are drawn with lines, as in `+--+  +` or `|_ _|`. Unless every line is drawn, the lines are thin walls."""

import re
from itertools import groupby, pairwise
from math import gcd

import numpy as np

from rlsim.core.arrays import Flags, Ints
from rlsim.core.errors import InputError
from rlsim.worlds.grid.compiler import check_size
from rlsim.worlds.grid.thin_walls import BELOW, RIGHT

_PLAIN_LINES = dict.fromkeys(range(0x2500, 0x2580), "+") | str.maketrans("─━═│┃║", "---|||")
_GAP_IN_RULE = re.compile(r"[+|] +[+|]|[-=_] +[-=_]")
_UNDERSCORED_WALL = re.compile(r"\|.*(_[ .]?_|\|_ | _\|)")  # and not a cell of a table, whose floor is _
_ADVICE = "Draw each wall as in +--+ or |, with a line of corners (+) between the rows, and one symbol in a cell."


def with_plain_lines(text: str) -> str:
    """The text with - | and + in the place of Unicode's box-drawing characters."""
    return text.translate(_PLAIN_LINES) if re.search("[│┃║]", text) else text


def is_lined(text: str) -> bool:
    """Whether it has lines that are more than the borders of a table with one line of text for each row."""
    if "|" not in text:
        return False
    lines = [line for line in map(str.strip, text.split("\n")) if "|" in line or _is_rule(line)]
    if set(lines[0]) <= set("_. ") and any(map(_UNDERSCORED_WALL.search, lines[1:])):
        return True
    rules = set(filter(_is_rule, lines))
    bars = {line.count("|") for line in lines if line not in rules}
    heights = [len(list(band)) for is_rule, band in groupby(lines, rules.__contains__) if not is_rule]
    # A table's rules frame it, underline its first row, or separate all its rows.
    is_table = len(bars) == 1 and set(heights if len(heights) > 2 else heights[:-1]) <= {1}
    is_framed = bool(rules) or all(line[0] == line[-1] == "|" for line in lines)
    return is_framed and (not is_table or any(map(_GAP_IN_RULE.search, rules)))


def _is_rule(line: str) -> bool:
    """A horizontal line, such as `+--+  +`. Between bars it needs dashes in a row, as `| - | + |` holds rewards."""
    if line.startswith("+-") and line.endswith("+"):
        return True
    if "__" in line and not line.strip("_. "):  # the top of a maze of underscores, with dots at the corners
        return True
    is_lines = bool(line) and not line.strip("-=_+:| ")
    return is_lines and (line[0] == "+" or "|" not in line or re.search(r"--|-\+|\+-", line) is not None)


def read_lined(text: str) -> tuple[list[tuple[int, list[str]]], Ints, list[int]]:
    """Each row's line number and cells, the bits of its thin walls, and the lines of text above and below it."""
    numbered = [(number, line.rstrip()) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    drawn = [index for index, (_, line) in enumerate(numbered) if "|" in line or _is_rule(line.strip())]
    titles = [number for number, _ in numbered[: drawn[0]] + numbered[drawn[-1] + 1 :]]
    numbers, lines = zip(*numbered[drawn[0] : drawn[-1] + 1], strict=True)
    rules = [index for index, line in enumerate(lines) if _is_rule(line.strip())]
    if not any("-" in lines[index] or "=" in lines[index] for index in rules):
        return *_read_underscored(numbers, lines), titles
    width = max(map(len, lines))
    check_size(len(lines) // 3, width // 5)  # roughly, before any work
    # One more blank line serves as the rule above and below a drawing that has none there.
    picture = np.array([line.ljust(width) for line in (*lines, "")]).view("U1").reshape(-1, width)
    sides = np.flatnonzero((picture == "|").any(axis=0) | (picture[rules] == "+").any(axis=0)).tolist()
    rules = sorted({*rules, 0 if rules[0] == 0 else -1, len(lines) - 1 if rules[-1] == len(lines) - 1 else len(lines)})
    if len(sides) < 2 or 1 in np.diff(sides) or 1 in np.diff(rules):
        raise InputError(f"its lines do not meet in even rows and columns. {_ADVICE}")
    if _has_gaps(*_walls(picture, rules, sides)):  # a whole line may be missing between walls that are further apart
        rules, sides = _evenly(rules), _evenly(sides)
    for index, line in enumerate(lines):
        on_lines = line if index in rules else "".join(picture[index, sides])
        if stray := on_lines.strip("-=+:| ")[:1]:
            raise InputError(f"line {numbers[index]}: {stray!r} lies on a line between cells. {_ADVICE}")
    rows = [(numbers[top + 1], _cells(lines[top + 1 : bottom], sides)) for top, bottom in pairwise(rules)]
    return rows, _bits(*_walls(picture, rules, sides)), titles


def _read_underscored(numbers: tuple[int, ...], lines: tuple[str, ...]) -> tuple[list[tuple[int, list[str]]], Ints]:
    """A maze such as `|_ _|`, where the wall under a cell is drawn in the cell's own last line."""
    if "_" not in lines[0] or "|" in lines[0] or len(lines) < 2:
        raise InputError(f"it has lines between its cells, but its rows cannot be told apart. {_ADVICE}")
    width = max(map(len, lines))
    check_size(len(lines) // 2, width // 4)  # roughly, before any work
    picture = np.array([line.ljust(width) for line in lines]).view("U1").reshape(-1, width)
    bars = np.flatnonzero((picture == "|").any(axis=0))
    height = gcd(*np.flatnonzero((picture == "_").any(axis=1)).tolist(), len(lines) - 1)
    spacing = gcd(*np.diff(bars).tolist())
    # Bars may be several cells apart. The cells are the widest ones of which none has half a wall under it.
    for pitch in (pitch for pitch in range(spacing, 1, -1) if spacing % pitch == 0):
        floors = picture[::height, bars[0] : bars[-1]].reshape(len(picture[::height]), -1, pitch)[..., 1:]
        if not ((floors == "_").any(axis=2) & (floors == " ").any(axis=2)).any():
            break
    else:
        raise InputError(f"its lines do not meet in even rows and columns. {_ADVICE}")
    sides = list(range(bars[0], bars[-1] + 1, pitch))
    for number, line, drawn in zip(numbers, lines, picture, strict=True):
        on_lines = line if number == numbers[0] else "".join([line[: sides[0]], *drawn[sides], line[sides[-1] :]])
        if stray := on_lines.strip("_.| ")[:1]:
            raise InputError(f"line {number}: {stray!r} lies on a line between cells. {_ADVICE}")
    plain = tuple(line.replace("_", " ") for line in lines)
    rows = [(numbers[top], _cells(plain[top : top + height], sides)) for top in range(1, len(lines), height)]
    return rows, _bits(picture[height::height, sides[1:]] == "|", np.asarray((floors[1:] == "_").any(axis=2)))


def _walls(picture: np.ndarray, rules: list[int], sides: list[int]) -> tuple[Flags, Flags]:
    """Whether each cell has a wall on its right, and one below it."""
    tops, lefts = np.array(rules[:-1]) + 1, np.array(sides[:-1]) + 1
    right = picture[np.ix_(tops, sides[1:])] == "|"
    below = np.isin(picture[np.ix_(rules[1:], (lefts + sides[1:]) // 2)], ["-", "="])
    return right, below


def _has_gaps(right: Flags, below: Flags) -> bool:
    return not (right[:, :-1].all() and below[:-1].all())


def _bits(right: Flags, below: Flags) -> Ints:
    """The bits of each cell's walls. If no wall inside the map is missing, the lines are only borders."""
    return np.asarray((right * RIGHT + below * BELOW) * _has_gaps(right, below))


def _evenly(positions: list[int]) -> list[int]:
    """With the positions that are missing, if every distance between them is a multiple of the smallest."""
    distances = np.diff(positions).tolist()
    step = min(distances)
    return list(range(positions[0], positions[-1] + 1, step)) if gcd(*distances) == step else positions


def _cells(band: tuple[str, ...], sides: list[int]) -> list[str]:
    """The text between the sides, in a row that may be several lines high."""
    lines = ([line[left + 1 : right].strip() for left, right in pairwise(sides)] for line in band)
    return list(map("".join, zip(*lines, strict=True)))
