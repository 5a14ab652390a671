"""What a student hands in: a policy, values and action values in any mix, as JSON or as a table."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rlsim.core.errors import InputError
from rlsim.files.formats.policy_file import HEADINGS as OF_POLICIES
from rlsim.files.formats.policy_file import VERSION, PolicyDict, match_policy_names, parse_policy, policy_from_data
from rlsim.files.importers.initial_values import HEADINGS, InitialValues, initial_values_from_data, parse_value_columns
from rlsim.files.json_text import check_version, json_text, parse_json
from rlsim.files.tables.reader import read_delimited
from rlsim.mdp.table import MDP

_VARIANT = re.compile(r"(?<![a-z])variant[\s_-]*(\d{1,9})", re.IGNORECASE)
_POLICY_HEADINGS = {"policy": ("probability", *OF_POLICIES["probability"])}


class Submission:
    """Each part is read by itself, so that a slip in one loses nothing of the others."""

    def __init__(self, path: str | Path) -> None:
        self._sheet = read_delimited(path)
        self._data = parse_json(self._sheet.text) if self._sheet.is_json else {}
        check_version(self._data, VERSION)
        self.world = self._data.get("world")  # that an export holds. It is the student's word, and judges nothing.
        source = self._data.get("source")
        self.algorithm = source.get("algorithm") if isinstance(source, dict) else None

    @property
    def variant(self) -> int | None:
        """The one that it says it answers."""
        if (said := self._data.get("variant")) is not None:
            if not re.fullmatch(r"\d{1,9}", str(said)):
                raise InputError(f"variant: should be a whole number, not {said!r:.60}.")
            return int(said)
        return parse_variant_number(str(self.world.get("name"))) if isinstance(self.world, dict) else None

    def policy(self, mdp: MDP) -> PolicyDict:
        """Empty where none is given."""
        if self._sheet.is_json:
            return match_policy_names(policy_from_data(self._data.get("policy") or {}), mdp)
        named = self._sheet.named(HEADINGS | _POLICY_HEADINGS)
        is_policy = "policy" in named or not named & {"value", "q"}
        return parse_policy(self._sheet.text, mdp) if is_policy else {}

    def table(self, part: str, mdp: MDP) -> InitialValues:
        """Only its "values", or only its "q". Entries that were left blank are left out."""
        has_numbers = self._sheet.named(HEADINGS) & {"value", "q"}
        data = self._data if self._sheet.is_json or not has_numbers else parse_value_columns(self._sheet)
        filled = _filled(data.get(part))
        return initial_values_from_data({part: filled}, mdp) if filled else InitialValues()


def parse_variant_number(text: str) -> int | None:
    """The 7 of "variant-07". In a path, the last such counts."""
    found = _VARIANT.findall(text)
    return int(found[-1]) if found else None


def blank_answers(variant: int, parts: Mapping[str, Mapping[str, Any]]) -> str:
    """A file for the student to fill in, with null for each entry of these tables."""
    blank = {
        part: {state: dict.fromkeys(row) if isinstance(row, dict) else None for state, row in table.items()}
        for part, table in parts.items()
        if table
    }
    return json_text(({"variant": variant} if variant else {}) | blank)


def _filled(table: Any) -> Any:
    if not isinstance(table, dict):
        return table
    rows = {
        state: {action: value for action, value in row.items() if value is not None} if isinstance(row, dict) else row
        for state, row in table.items()
    }
    return {state: row for state, row in rows.items() if row not in (None, {})}
