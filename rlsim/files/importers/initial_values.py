"""Reading the values or action values that a run starts from, out of a policy file or a table."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import Field

from rlsim.core.errors import InputError, error_location
from rlsim.core.model import FrozenModel
from rlsim.files.formats.policy_file import VERSION
from rlsim.files.importers.saved_tables import (
    SavedNumbers,
    cell_rows,
    is_keyed_table,
    keyed_table,
    number_table,
)
from rlsim.files.json_text import check_version, parse_json
from rlsim.files.name_matcher import NameMatcher
from rlsim.files.read import read_bytes
from rlsim.files.tables.reader import DelimitedText, TableColumns, to_delimited
from rlsim.mdp.arrays import tables_from_array
from rlsim.mdp.table import MDP

HEADINGS = {"state": ("s", "cell"), "action": ("a", "move"), "value": ("v", "values"), "q": ("q_value",)}


class InitialValues(FrozenModel):
    values: dict[str, float] = Field(default={}, description="By state.")
    q: dict[str, dict[str, float]] = Field(default={}, description="By state and action.")


def read_initial_values(path: str | Path, mdp: MDP) -> InitialValues:
    with error_location(path):
        return parse_initial_values(read_bytes(path), mdp)


def parse_initial_values(data: bytes | str, mdp: MDP) -> InitialValues:
    sheet = to_delimited(data)
    if not sheet.is_json:
        named = sheet.header(HEADINGS).named
        if "value" in named or named.count("q") == 1 or {"state", "action"} <= set(named):  # Q(up), Q(down) are two
            return initial_values_from_data(parse_value_columns(sheet), mdp)
        return _from_numbers(number_table(cell_rows(sheet), mdp), mdp)
    check_version(members := parse_json(sheet.text), VERSION)
    tables = {key: members[key] for key in InitialValues.model_fields if key in members}
    if not tables and "policy" not in members and is_keyed_table(members):
        return _from_numbers(keyed_table(members, mdp), mdp)
    return initial_values_from_data(tables, mdp)


def _from_numbers(numbers: SavedNumbers, mdp: MDP) -> InitialValues:
    ((kind, table),) = tables_from_array(mdp, numbers.array).items()
    if kind == "q" and not numbers.names_actions:
        mdp.numbering.require_certain()
    for state in numbers.missing:
        del table[state]
    return initial_values_from_data({kind: table}, mdp)


def initial_values_from_data(data: Mapping[str, Any], mdp: MDP) -> InitialValues:
    """Names come back in the world's spelling, and unknown ones are refused."""
    tables = InitialValues.checked(data)
    if not (tables.values or tables.q):
        raise InputError('it holds no values. Give "values" or "q", or the columns state,value or state,action,q.')
    matcher = NameMatcher(mdp)
    values = matcher.by_state(tables.values)
    rows = matcher.by_state(tables.q)  # a whole table has rows for terminal states too, which have no actions
    q = {state: matcher.by_action(row) for state, row in rows.items() if mdp.live[mdp.state_named(state)]}
    for name in values | q:
        state = mdp.state_named(name)
        for action in q.get(name, ()):
            mdp.pair_named(state, action)
    return InitialValues(values=values, q=q)


def parse_value_columns(sheet: DelimitedText) -> dict[str, Any]:
    """With an action column and no q column, the value column holds action values."""
    table = sheet.columns(HEADINGS, ["action", "value", "q"])
    if "q" in table.cells and "action" not in table.cells:
        raise InputError("there is a q column but no action column. Add one.")
    q_column = "q" if "q" in table.cells else "value" if "action" in table.cells else ""
    q: dict[str, dict[str, float]] = {}
    for (state, action), value in _entries(table, q_column, "state", "action").items():
        q.setdefault(state, {})[action] = value
    values = _entries(table, "value" if q_column != "value" else "", "state")
    return {"values": {state: value for (state,), value in values.items()}, "q": q}


def _entries(table: TableColumns, column: str, *keys: str) -> dict[tuple[str, ...], float]:
    if column not in table.cells:
        return {}
    table, entries = table.rows_with(column), dict[tuple[str, ...], float]()
    names = zip(*map(table.names, keys), strict=True)
    for row, (key, value) in enumerate(zip(names, table.numbers(column).tolist(), strict=True)):
        if entries.setdefault(key, value) != value:
            raise InputError(f"{table.place(row)}: {', '.join(key)} has another value above. Remove one.")
    return entries
