"""Reading a student's submission, as JSON or as a table, and marking it against its variant in the answer key."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from rlsim.assignments.assignment import Assignment, VariantAnswers, flatten_table, wrong_entries
from rlsim.assignments.key_file import ROSTER
from rlsim.core.errors import InputError, error_location
from rlsim.core.phrases import list_phrase
from rlsim.files.formats.policy_file import HEADINGS as POLICY_HEADINGS
from rlsim.files.formats.policy_file import VERSION, PolicyDict, match_policy_names, parse_policy, policy_from_data
from rlsim.files.formats.world_file import subject_data, subject_from_data
from rlsim.files.importers.initial_values import HEADINGS, InitialValues, initial_values_from_data, parse_value_columns
from rlsim.files.json_text import check_version, json_text, parse_json
from rlsim.files.tables.reader import read_delimited
from rlsim.mdp.exact.optimality import check_optimality
from rlsim.mdp.table import MDP
from rlsim.runs.compiled_world import CompiledWorld

# These keys do not change a world's table.
_HARMLESS_KEYS = {"policy", "name", "positions", "label_offsets", "judgements", "opens_with"}
_VARIANT = re.compile(r"(?<![a-z])variant[\s_-]*(\d{1,9})", re.IGNORECASE)
_PROBABILITY_HEADINGS = {"policy": ("probability", *POLICY_HEADINGS["probability"])}


class Submission:
    """One student's file. The policy, V and Q are read separately, so an error in one does not lose the others."""

    def __init__(self, path: str | Path) -> None:
        self._sheet = read_delimited(path)
        self._data = parse_json(self._sheet.text) if self._sheet.is_json else {}
        check_version(self._data, VERSION)
        self.world = self._data.get("world")  # an exported file holds one, which is never used for marking
        source = self._data.get("source")
        self.algorithm = source.get("algorithm") if isinstance(source, dict) else None

    @property
    def variant(self) -> int | None:
        """The variant that the file says it answers."""
        if (said := self._data.get("variant")) is not None:
            if not re.fullmatch(r"\d{1,9}", str(said)):
                raise InputError(f"variant: should be a whole number, not {said!r:.60}.")
            return int(said)
        return parse_variant_number(str(self.world.get("name"))) if isinstance(self.world, dict) else None

    def policy(self, mdp: MDP) -> PolicyDict:
        """The submitted policy, which is empty if there is none."""
        if self._sheet.is_json:
            return match_policy_names(policy_from_data(self._data.get("policy") or {}), mdp)
        named = self._sheet.named(HEADINGS | _PROBABILITY_HEADINGS)
        is_policy = "policy" in named or not named & {"value", "q"}
        return parse_policy(self._sheet.text, mdp) if is_policy else {}

    def table(self, part: str, mdp: MDP) -> InitialValues:
        """One part, "values" or "q", without the entries that were left blank."""
        has_numbers = self._sheet.named(HEADINGS) & {"value", "q"}
        data = self._data if self._sheet.is_json or not has_numbers else parse_value_columns(self._sheet)
        filled = _filled(data.get(part))
        return initial_values_from_data({part: filled}, mdp) if filled else InitialValues()


def parse_variant_number(text: str) -> int | None:
    """The number in a name such as "variant-07". If a path has several, the last one counts."""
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


class Grade(NamedTuple):
    """The marks of one file. Its first fields are those of `Mark`. A missing or unreadable part is None."""

    file: str
    optimal: bool | None = None
    optimal_from_start: bool | None = None
    start_value: float | None = None
    mistakes: int | None = None
    error: str = ""
    variant: int | None = None
    values_right: int | None = None
    values_asked: int | None = None
    q_right: int | None = None
    q_asked: int | None = None
    remarks: str = ""  # where it is wrong, and anything odd


def grade_file(name: str, file: str | Path, markers: Mapping[int, "VariantMarker"], roster: Mapping[str, int]) -> Grade:
    try:
        submission = Submission(file)
        named = submission.variant if submission.variant is not None else parse_variant_number(name)
        variant = next(iter(markers)) if len(markers) == 1 else _on_roster(name, roster) if roster else named
        if variant is None:
            raise InputError(f'it names no variant. Add "variant": N to it or variant-N to its name, or use {ROSTER}.')
        if variant not in markers:
            raise InputError(f"there is no variant {variant}. The key has 1 to {len(markers)}.")
    except InputError as error:
        return Grade(name, error=str(error))
    other = [f"It says that it answers variant {named}."] if variant and named not in (None, variant) else []
    return markers[variant].grade(Grade(name, variant=variant), submission, other)


def _on_roster(name: str, roster: Mapping[str, int]) -> int:
    """The variant of the student whose whole name is in the file's path. If ann and ann-marie fit, the longer wins."""
    path, spaced = _spaced(name), {student: _spaced(student) for student in roster}
    fitting = {words for words in spaced.values() if words in path}
    longest = {words for words in fitting if not any(words in other for other in fitting - {words})}
    found = [student for student in roster if spaced[student] in longest]
    if len({roster[student] for student in found}) != 1:
        students = list_phrase(found) or "nobody"
        raise InputError(f"its name fits {students} in {ROSTER}. Rename it after one student there.")
    return roster[found[0]]


def _spaced(text: str) -> str:
    """The text's words in lower case, with a space on each side, and accents in one Unicode form."""
    letters = unicodedata.normalize("NFKD", text).casefold()
    words = "".join(letter if unicodedata.category(letter)[0] in "LMN" else " " for letter in letters).split()
    return f" {' '.join(words)} "


class VariantMarker:
    """Marks the submissions for one variant. Its world is compiled and solved once, when it is first needed."""

    def __init__(self, answers: VariantAnswers, assignment: Assignment, key: str | Path) -> None:
        self._answers, self._assignment, self._key = answers, assignment, key

    @cached_property
    def _world(self) -> CompiledWorld:
        with error_location(f"{self._key}, variant {self._answers.variant}"):
            world = CompiledWorld(subject_from_data(self._answers.world))
            _ = world.mdp
            return world

    def grade(self, grade: Grade, submission: Submission, remarks: list[str]) -> Grade:
        if self._is_altered(submission.world):
            remarks.append("The world in this file differs from the one that was set, which it is marked against.")
        parts: dict[str, Callable[[Submission, str], tuple[dict[str, Any], list[str]]]]
        parts, errors = {"policy": self._policy, "values": self._table, "q": self._table}, []
        unmarked = grade
        for part, mark in parts.items():
            try:
                columns, wrong = mark(submission, part)
            except InputError as error:
                errors.append(f"{part}: {error}")
                continue
            grade = grade._replace(**columns)
            remarks += [f"Wrong {part}: {list_phrase(wrong)}."] if wrong else []
        if grade == unmarked and not errors:
            errors.append("it holds none of the answers that were asked for.")
        return grade._replace(error=" ".join(errors), remarks=" ".join(remarks))

    def _is_altered(self, theirs: Any) -> bool:
        """Whether the world in a submission differs from the one that was set, in a way that changes its table."""
        own = subject_data(self._world.subject)
        keys = own.keys() | theirs.keys() if isinstance(theirs, dict) else set()
        return any(own.get(key) != theirs.get(key) for key in keys - _HARMLESS_KEYS)

    def _policy(self, submission: Submission, part: str) -> tuple[dict[str, Any], list[str]]:
        if not (policy := submission.policy(self._world.mdp)):
            return {}, []
        judged = check_optimality(self._world.mdp, self._world.policy(policy), self._world.exact)
        columns = {key: getattr(judged, key) for key in ("optimal", "optimal_from_start", "start_value")}
        wrong = [f"({self._world.mdp.states[mistake.state]})" for mistake in judged.mistakes]
        return columns | {"mistakes": len(judged.mistakes)}, wrong

    def _table(self, submission: Submission, part: str) -> tuple[dict[str, Any], list[str]]:
        """Mark V or Q. An exported run holds both, but only the one that its algorithm was asked for is marked."""
        right = getattr(self._answers, part)
        algorithm = self._assignment.planner if part == "values" else self._assignment.learner
        if not right or submission.algorithm not in (None, algorithm):
            return {}, []
        if not (given := getattr(submission.table(part, self._world.mdp), part)):
            return {}, []
        wrong, asked = wrong_entries(given, right, self._assignment.tolerance), len(flatten_table(right))
        return {f"{part}_right": asked - len(wrong), f"{part}_asked": asked}, [f"({', '.join(key)})" for key in wrong]
