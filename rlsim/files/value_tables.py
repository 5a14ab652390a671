"""Values and action values by name, as a run starts from them: from a policy file, or from a table."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import Field

from rlsim.core.errors import InputError, located
from rlsim.core.model import Model
from rlsim.files.json_text import check_version, parse_json
from rlsim.files.policy_file import VERSION
from rlsim.files.reading import read_bytes
from rlsim.files.spelling import Spelling
from rlsim.files.tables import Columns, Sheet, sheet_from
from rlsim.mdp.table import MDP

HEADINGS = {"state": ("s", "cell"), "action": ("a", "move"), "value": ("v", "values"), "q": ("q_value",)}


class ValueTables(Model):
    values: dict[str, float] = Field(default={}, description="By state.")
    q: dict[str, dict[str, float]] = Field(default={}, description="By state and action.")


def read_value_tables(path: str | Path, mdp: MDP) -> ValueTables:
    with located(path):
        return parse_value_tables(read_bytes(path), mdp)


def parse_value_tables(data: bytes | str, mdp: MDP) -> ValueTables:
    sheet = sheet_from(data)
    return value_tables_in(_from_json(parse_json(sheet.text)) if sheet.is_json else tables_in_sheet(sheet), mdp)


def value_tables_in(data: Mapping[str, Any], mdp: MDP) -> ValueTables:
    """Names come back in the world's spelling, and unknown ones are refused."""
    tables = ValueTables.checked(data)
    if not (tables.values or tables.q):
        raise InputError('it holds no values. Give "values" or "q", or the columns state,value or state,action,q.')
    spelling = Spelling(mdp)
    values = spelling.by_state(tables.values)
    q = {state: spelling.by_action(row) for state, row in spelling.by_state(tables.q).items()}
    for name in values | q:
        state = mdp.state_named(name)
        for action in q.get(name, ()):
            mdp.pair_named(state, action)
    return ValueTables(values=values, q=q)


def _from_json(data: dict[str, Any]) -> dict[str, Any]:
    check_version(data, VERSION)
    return {key: data[key] for key in ValueTables.model_fields if key in data}


def tables_in_sheet(sheet: Sheet) -> dict[str, Any]:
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


def _entries(table: Columns, column: str, *keys: str) -> dict[tuple[str, ...], float]:
    if column not in table.cells:
        return {}
    table, entries = table.having(column), dict[tuple[str, ...], float]()
    names = zip(*map(table.names, keys), strict=True)
    for row, (key, value) in enumerate(zip(names, table.numbers(column).tolist(), strict=True)):
        if entries.setdefault(key, value) != value:
            raise InputError(f"{table.place(row)}: {', '.join(key)} has another value above. Remove one.")
    return entries
