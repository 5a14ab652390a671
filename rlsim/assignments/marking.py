"""One submission marked against its own variant, as the key holds it."""

import unicodedata
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from rlsim.assignments.assignment import Assignment, VariantAnswers, flatten_table, wrong_entries
from rlsim.assignments.key_file import ROSTER
from rlsim.assignments.submission import Submission, parse_variant_number
from rlsim.core.errors import InputError, error_location
from rlsim.core.phrases import list_phrase
from rlsim.files.formats.world_file import subject_data, subject_from_data
from rlsim.mdp.exact.optimality import check_optimality
from rlsim.runs.compiled_world import CompiledWorld

_HARMLESS_KEYS = {"policy", "name", "positions", "judgements", "opens_with"}  # they do not change a world's table


class Grade(NamedTuple):
    """It begins as a `Mark` does. A part that was not handed in, or could not be read, is None."""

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
    other = [f"It says that it answers variant {named}."] * (bool(variant) and named not in (None, variant))
    return markers[variant].grade(Grade(name, variant=variant), submission, other)


def _on_roster(name: str, roster: Mapping[str, int]) -> int:
    """The student whose name stands whole in the file's path. Of ann and ann-marie, the longer one counts."""
    path, spaced = _spaced(name), {student: _spaced(student) for student in roster}
    fitting = {words for words in spaced.values() if words in path}
    longest = {words for words in fitting if not any(words in other for other in fitting - {words})}
    found = [student for student in roster if spaced[student] in longest]
    if len({roster[student] for student in found}) != 1:
        raise InputError(
            f"its name fits {list_phrase(found) or 'nobody'} in {ROSTER}. Rename it after one student there."
        )
    return roster[found[0]]


def _spaced(text: str) -> str:
    """Its words, each between spaces. Accents count, whether they are joined to their letters or not, as on macOS."""
    letters = unicodedata.normalize("NFKD", text).casefold()
    words = "".join(letter if unicodedata.category(letter)[0] in "LMN" else " " for letter in letters).split()
    return f" {' '.join(words)} "


class VariantMarker:
    """Of one variant. Its world is compiled and solved once, and only if somebody answers it."""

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
            remarks += [f"Wrong {part}: {list_phrase(wrong)}."] * bool(wrong)
        if grade == unmarked and not errors:
            errors.append("it holds none of the answers that were asked for.")
        return grade._replace(error=" ".join(errors), remarks=" ".join(remarks))

    def _is_altered(self, theirs: Any) -> bool:
        """Painting a policy on a world, or renaming it, alters nothing."""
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
        """An export holds both tables whatever made it, so it answers only the question of its own algorithm."""
        right = getattr(self._answers, part)
        algorithm = self._assignment.planner if part == "values" else self._assignment.learner
        if not right or submission.algorithm not in (None, algorithm):
            return {}, []
        if not (given := getattr(submission.table(part, self._world.mdp), part)):
            return {}, []
        wrong, asked = wrong_entries(given, right, self._assignment.tolerance), len(flatten_table(right))
        return {f"{part}_right": asked - len(wrong), f"{part}_asked": asked}, [f"({', '.join(key)})" for key in wrong]
