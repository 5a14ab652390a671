"""The policies and Q-tables that students' own programs save: arrays, tables with a column for each action, and more.

`rlsim.mdp.arrays` says what the numbers in an array mean. This module only finds them.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from rlsim.core.arrays import Floats
from rlsim.core.errors import InputError
from rlsim.core.phrases import list_phrase
from rlsim.files.name_matcher import NameMatcher
from rlsim.files.number_parser import decimal_mark, looks_like_number, parse_number
from rlsim.files.tables.reader import SEPARATORS, DelimitedText
from rlsim.mdp.arrays import action_array
from rlsim.mdp.policies import first_action_policy
from rlsim.mdp.table import MDP

# The four moves in some languages of courses, without accents, in the order up, right, down, left.
_LANGUAGES = (
    "u r d l",
    "n e s w",
    "arriba derecha abajo izquierda",
    "haut droite bas gauche",
    "oben rechts unten links",
    "hoch rechts runter links",
    "su destra giu sinistra",
    "cima direita baixo esquerda",
    "yukari sag asagi sol",
    "gora prawo dol lewo",
    "atas kanan bawah kiri",
    "вверх вправо вниз влево",
    "上 右 下 左",
)
MOVE_WORDS = [dict(zip(words.split(), ("up", "right", "down", "left"), strict=True)) for words in _LANGUAGES]
_PLAIN_LETTERS = str.maketrans("ıł", "il", "".join(map(chr, range(0x300, 0x370))))


class SavedNumbers(NamedTuple):
    array: Floats  # in the world's numbering
    names_actions: bool = False  # the file did, so their order cannot be mistaken
    missing: Sequence[str] = ()  # the states that the file has no row for


def plain_word(word: str) -> str:
    return unicodedata.normalize("NFD", word.strip().lower()).translate(_PLAIN_LETTERS)


def cell_rows(sheet: DelimitedText) -> list[list[str]]:
    """The rows of a table or of a printed list, without the titles above it. Its last lines tell the separator."""
    text = sheet.text.strip("\n")
    if "[" in text and (listed := re.fullmatch(r"[^\[\n]*\[(.*)\][^\]\n]*\s*", text, re.DOTALL)):
        rows = re.findall(r"\[([^\[\]]*)\]", listed[1]) or [listed[1]]
        return [re.findall(r"[^\s,'\"]+", row) for row in rows]
    sample = DelimitedText("\n".join(line[:2_000] for line in text.rsplit("\n", 5)[-5:]))

    def fit(separator: str) -> tuple[float, bool]:
        cells = [cell for _, row in sample.rows(separator) for cell in row if cell.strip()]
        return sum(map(looks_like_number, cells)) / max(len(cells), 1), separator in sample.text

    # In 0,1 a comma separates, and in 0,5;1,5 it is a decimal mark.
    separator = max(SEPARATORS + " ", key=fit)
    rows = [row for _, row in DelimitedText(re.sub(r"(?m)^# ", "", text)).rows(separator) if "".join(row).strip()]
    first = next((index for index, row in enumerate(rows) if len(row) == len(rows[-1])), 0)
    return without_trailing_separators(rows[first:])


def without_trailing_separators(rows: list[list[str]]) -> list[list[str]]:
    """The rows without the columns on the right that are empty in all of them."""
    filled = (next((at for at in range(len(row), 0, -1) if row[at - 1].strip()), 0) for row in rows)
    width = max(filled, default=0)
    return [row[:width] for row in rows]


def number_table(rows: list[list[str]], mdp: MDP) -> SavedNumbers:
    """A table of numbers, whose columns may have headings and whose rows may begin with their states."""
    if not (rows and all(rows)):
        raise InputError("it is empty.")
    first = next((index for index, row in enumerate(rows) if looks_like_number(row[-1])), 0)
    above = [row for row in rows[:first] if _named_columns(row, mdp)] or rows[:first]
    rows = above[-1:] + rows[first:]  # without titles, or a line of units under the headings
    header = rows[0] if len(rows) > 1 and _is_header(rows[0], len(rows) - 1, mdp) else []
    body, width = rows[1:] if header else rows, len(rows[0])
    if uneven := [row for row in body if len(row) != width]:
        raise InputError(f"the row {','.join(uneven[0])!r:.60} has {len(uneven[0])} cells, and the first has {width}.")
    named, action_count = _named_columns(header, mdp), len(mdp.numbering.actions)
    labels = [row[max(min(named, default=0) - 1, 0)].strip() for row in body]
    is_index = len(body) >= len(mdp.numbering.states) > 1 and labels == list(map(str, range(len(body))))
    if named:
        has_labels = 0 not in named
    elif width == 2 == action_count:
        has_labels = is_index and bool(header)
    else:
        has_labels = width in (2, action_count + 1) and (is_index or bool(header) or not looks_like_number(labels[0]))
    array = _numbers([[row[index] for index in named] if named else row[has_labels:] for row in body])
    if header and not named and array.shape[1] == action_count > 1:
        _require_numbered(header[has_labels:], mdp)
    if has_labels and not (is_index and mdp.numbering.state(0)):
        return _in_state_order(labels, array, bool(named), mdp)
    is_list = array.shape[1] == 1 or len(array) == 1 < mdp.state_count
    return SavedNumbers(array.ravel() if is_list else array, bool(named))


def keyed_table(data: Mapping[str, Any], mdp: MDP) -> SavedNumbers:
    """JSON that gives each state a list of numbers, or a number for each action by name."""
    matcher, actions, rows = NameMatcher(mdp), mdp.numbering.actions, []
    for state, row in data.items():
        if isinstance(row, Mapping):
            row = matcher.by_action(row)
            if unknown := [action for action in row if action not in actions]:
                raise InputError(f"state {state!r:.60}: there is no action {unknown[0]!r:.60}.")
            row = [row.get(action, np.nan) for action in actions]
        if len(row) != len(actions):
            raise InputError(f"state {state!r:.60} has {len(row)} numbers, and there are {len(actions)} actions.")
        rows.append(list(map(str, row)))
    return _in_state_order(list(data), _numbers(rows), all(isinstance(row, Mapping) for row in data.values()), mdp)


def is_keyed_table(data: Mapping[str, Any]) -> bool:
    rows = [list(row.values()) if isinstance(row, dict) else row for row in data.values()]
    return bool(rows) and all(isinstance(row, list) and row and set(map(type, row)) <= {int, float} for row in rows)


def _is_header(row: list[str], rows_below: int, mdp: MDP) -> bool:
    """Words head the columns, or pandas has numbered them."""
    top = [cell.strip() for cell in row]
    numbers = top[0 if top[0] == "0" else 1 :]
    if numbers and numbers == list(map(str, range(len(numbers)))) and (top[0] == "0" or not looks_like_number(top[0])):
        is_state = top[0] != "0" and mdp.states.find(NameMatcher(mdp).state(top[0])) is not None
        return rows_below == len(mdp.numbering.states) if top[0] == "0" else not is_state
    return not any(map(looks_like_number, top))


def _named_columns(header: Sequence[str], mdp: MDP) -> list[int]:
    """The column of each action in the order of their numbers, or none unless the header names them all."""
    words = [re.sub(r"(?i)^q[_ (]+|\)$", "", cell.strip()) for cell in header]
    matcher, actions = NameMatcher(mdp), mdp.numbering.actions
    own = [word if looks_like_number(word) else matcher.action(word) for word in words]
    translated = [[moves.get(plain_word(word), "") for word in words] for moves in MOVE_WORDS]
    for names in [own, *translated]:
        if set(actions) <= set(names):  # the last of two is the action, where s heads the states and means south
            return [len(names) - 1 - names[::-1].index(action) for action in actions]
    return []


def _require_numbered(headings: Sequence[str], mdp: MDP) -> None:
    """Headings such as a0, a1 and a2 only count the columns. Any others could be the actions in another order."""
    numbers = [re.sub(r"^\D+|\D+$", "", heading) for heading in headings]
    if not any(numbers == [str(first + index) for index in range(len(numbers))] for first in (0, 1)):
        found, actions = list_phrase([f"{each.strip()!r:.60}" for each in headings]), list_phrase(mdp.numbering.actions)
        raise InputError(
            f"the headings {found} do not say which column is which action. Rename them {actions}, in any order. "
            "If the columns are in that order already, you can number them from 0 instead."
        )


def _numbers(rows: list[list[str]]) -> Floats:
    """An empty cell is NaN."""
    with suppress(ValueError):
        return np.array(rows, float)
    distinct = {cell for row in rows for cell in row}
    mark = decimal_mark(distinct)
    read = {cell: parse_number(cell, mark) if cell.strip() else np.nan for cell in distinct}
    for number, row in enumerate(rows, 1):
        if strange := [cell for cell in row if read[cell] is None]:
            raise InputError(f"row {number} holds {strange[0]!r:.60}, which is no number.")
    return np.array([[read[cell] for cell in row] for row in rows], float)


def _in_state_order(labels: list[str], rows: Floats, names_actions: bool, mdp: MDP) -> SavedNumbers:
    """A state that has no row gets one that takes its first action, which leaves probabilities probabilities."""
    row_of = NameMatcher(mdp).by_state(dict(zip(labels, range(len(labels)), strict=True)))
    if len(set(labels)) < len(labels):
        raise InputError(f"state {Counter(labels).most_common(1)[0][0]!r:.60} has two rows. Remove one.")
    states = list(map(mdp.state_named, row_of))
    array = action_array(mdp, first_action_policy(mdp, np.ones(mdp.pair_count, bool)), 0.0)
    array = array if rows.shape[1] > 1 else array.argmax(axis=1, keepdims=True).astype(float)
    array[mdp.numbering.rows[states]] = rows[list(row_of.values())]
    missing = [mdp.states[state] for state in np.setdiff1d(np.flatnonzero(mdp.live), states).tolist()]
    return SavedNumbers(array if rows.shape[1] > 1 else array[:, 0], names_actions, missing)
