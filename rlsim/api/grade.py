"""A class's homework, marked against its key."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from rlsim.api.display.report import TableData
from rlsim.api.mark import Files, PerFileReport, mark_each
from rlsim.assignments.assignment import AnswerKey
from rlsim.assignments.key_file import ROSTER, read_key, read_roster
from rlsim.assignments.marking import Grade, VariantMarker, grade_file
from rlsim.core.phrases import count_phrase, list_phrase
from rlsim.core.progress import ProgressCallback


class Grades(PerFileReport[Grade]):
    """One `Grade` for each file."""

    def __init__(self, key: AnswerKey, grades: Sequence[Grade], roster: bool) -> None:
        self.key, self._marks, self._roster = key, grades, roster

    @property
    def title(self) -> str:
        name = self.key.assignment.title or self.key.world.get("name") or "Homework"
        errors = sum(bool(grade.error) for grade in self)
        return f"{name}: {count_phrase(len(self), 'file')} marked, {errors} with errors"

    @property
    def notes(self) -> Sequence[str]:
        return [f"Numbers are right to within {self.key.assignment.tolerance:g}.", *self._about_variants()]

    def _about_variants(self) -> Iterator[str]:
        """Without a roster a student could hand in a classmate's variant, so shared variants are pointed out."""
        if len(self.key.answers) == 1:
            return
        if self._roster:
            yield f"Variants are taken from {ROSTER}."
            return
        yield "Each file's variant is the one that it names."
        counts = Counter(grade.variant for grade in self if grade.variant)
        if shared := [str(variant) for variant, count in sorted(counts.items()) if count > 1]:
            variants = list_phrase(shared)
            yield f"Variants that several files answer: {variants}. A {ROSTER} holds each student to their own."

    def summary(self) -> TableData:
        return ("file", "variant", "optimal", "values", "q", "remarks"), list(map(_summary_row, self))

    def data(self) -> dict[str, Any]:
        return {"tolerance": self.key.assignment.tolerance} | super().data()


def grade(
    key: str | Path,
    files: Files,
    *,
    tolerance: float | None = None,
    skip: str | Path | None = None,
    progress: ProgressCallback | None = None,
) -> Grades:
    """Mark files and folders, except `skip`, against a `key.json`. An unreadable file gets a row with its error."""
    read, roster = read_key(key), read_roster(key)
    if tolerance is not None:
        read = read.model_copy(update={"assignment": read.assignment.changed(tolerance=tolerance)})
    markers = {answers.variant: VariantMarker(answers, read.assignment, key) for answers in read.answers}
    grades = mark_each(files, skip, lambda name, file: grade_file(name, file, markers, roster), progress)
    return Grades(read, grades, bool(roster))


def _summary_row(grade: Grade) -> Sequence[Any]:
    shares = _share(grade.values_right, grade.values_asked), _share(grade.q_right, grade.q_asked)
    return grade.file, grade.variant or None, grade.optimal, *shares, f"{grade.error} {grade.remarks}".strip()


def _share(right: int | None, asked: int | None) -> str:
    return "" if right is None else f"{right} of {asked}"
