"""Typed experience: a table with the columns episode, state, action, reward and next_state."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any
from unicodedata import normalize

from rlsim.core.errors import InputError, error_location
from rlsim.files.importers.transition_table import STEP_HEADINGS
from rlsim.files.name_matcher import NameMatcher
from rlsim.files.tables.reader import DelimitedText, TableColumns, read_delimited, to_delimited
from rlsim.files.tables.writer import csv_text
from rlsim.mdp.table import MDP
from rlsim.runs.options import TypedTransition

MAX_STEPS = 1_000_000


def read_experience(path: str | Path, mdp: MDP | None = None) -> tuple[TypedTransition, ...]:
    """Read typed steps. If `mdp` is given, names are matched to its spelling. The run checks that the steps fit it."""
    with error_location(path):
        return _transitions(read_delimited(path), mdp, f"{path}, ")


def parse_experience(text: str, mdp: MDP | None = None) -> tuple[TypedTransition, ...]:
    """Read steps that were typed or pasted."""
    return _transitions(to_delimited(text), mdp, "")


def experience_from_rows(rows: Iterable[Sequence[Any] | Mapping[str, Any]], mdp: MDP) -> tuple[TypedTransition, ...]:
    """Read steps from Python rows of episode, state, action, reward and next state, or dictionaries of those."""
    cells = ([row.get(name) for name in STEP_HEADINGS] if isinstance(row, Mapping) else row for row in rows)
    with error_location("experience"):
        return parse_experience(csv_text(list(STEP_HEADINGS), cells), mdp)


def _transitions(sheet: DelimitedText, mdp: MDP | None, where: str) -> tuple[TypedTransition, ...]:
    if sheet.text.count("\n") > MAX_STEPS:
        raise InputError(f"it has over {MAX_STEPS:,} lines, which is the limit for experience.")
    table = sheet.columns(STEP_HEADINGS)
    table.cells["next_state"] = [cell.strip() or "-" for cell in table.cells["next_state"]]  # after a pull or an exit
    states, actions, targets = map(table.names, ("state", "action", "next_state"))
    if mdp is not None:
        matcher = NameMatcher(mdp)
        states, targets = list(map(matcher.state, states)), list(map(matcher.state, targets))
        actions = list(map(matcher.action, actions))
    places = (where + table.place(row) for row in range(len(table)))
    rows = zip(_episodes(table), states, actions, table.numbers("reward").tolist(), targets, places, strict=True)
    return tuple(TypedTransition.checked(dict(zip((*STEP_HEADINGS, "place"), row, strict=True))) for row in rows)


def _episodes(table: TableColumns) -> list[str]:
    """The episode of each row. A word among numbers is refused, since that typo would split an episode in two."""
    names = [normalize("NFKC", name).removesuffix(".0") for name in table.names("episode")]
    words = [row for row, name in enumerate(names) if not name.isdecimal()]
    if 0 < len(words) < len(names):
        raise InputError(f"{table.place(words[0])}: the episode is {names[words[0]]!r:.60}. Number it like the others.")
    return names
