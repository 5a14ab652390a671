"""A class's homework, marked against its key."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from rlsim.api.checked_call import checked_call
from rlsim.api.display.report import TableData
from rlsim.api.mark import Files, PerFileReport, listed, with_progress
from rlsim.assignments.assignment import QUESTION_NAMES, AnswerKey, QuestionName
from rlsim.assignments.key_file import read_key
from rlsim.assignments.marking.class_list import sort_by_student
from rlsim.assignments.marking.downloads import find_files
from rlsim.assignments.marking.feedback import feedback_pages
from rlsim.assignments.marking.gradebook import Grade, MarkedWork, class_statistics, columns_of, mark_student
from rlsim.assignments.marking.marker import VariantMarker
from rlsim.assignments.marking.roster import ROSTER, Roster
from rlsim.core.paths import expand_home
from rlsim.core.phrases import count_phrase, list_phrase
from rlsim.core.progress import ProgressCallback
from rlsim.files.atomic_write import write_folder

_FLAGS = {
    "absent": "Absent",
    "double": "Handed in more than once",
    "unreadable": "Nothing could be marked for",
    "ambiguous": "Not marked, because a name fits two students",
    "not on the roster": "Not on the roster",
}


class Grades(PerFileReport[Grade]):
    """One `Grade` for each student, and one for each file that belongs to no one student."""

    def __init__(
        self, key: AnswerKey, works: Sequence[MarkedWork], asked: Sequence[QuestionName], roster: bool
    ) -> None:
        self.key, self._works, self._asked, self._roster = key, works, asked, roster
        self._marks = [work.grade for work in works]
        self.questions = class_statistics(works)

    @property
    def title(self) -> str:
        errors, handed_in = sum(bool(grade.error) for grade in self), sum(bool(grade.file) for grade in self)
        return f"{self._name}: {count_phrase(handed_in, 'file')} marked, {errors} with errors"

    @property
    def notes(self) -> Sequence[str]:
        missed = [f"  {line}" for line in self._about_questions()]
        return [*self.flags, *(["Missed most:", *missed] if missed else [])]

    @property
    def flags(self) -> list[str]:
        """What the marker should know, or look into."""
        flagged = {status: [each.student or each.file for each in self if each.status == status] for status in _FLAGS}
        lines = [f"{_FLAGS[status]}: {list_phrase(names)}." for status, names in flagged.items() if names]
        return [f"Numbers are right to within {self.key.assignment.tolerance:g}.", *self._about_variants(), *lines]

    def save_feedback(self, folder: str | Path) -> int:
        """Write a web page for each student who handed something in, into a new folder. Returns how many there are."""
        pages = list(feedback_pages(self._works, self._name, self.key.assignment.tolerance))
        write_folder(folder, pages)
        return len(pages)

    def table(self) -> TableData:
        """Of the questions that follow `policy`, only those that were asked have columns."""
        unasked = {column for name in QUESTION_NAMES[3:] if name not in self._asked for column in columns_of(name)}
        columns = [name for name in Grade._fields if name not in unasked]
        return columns, [[getattr(grade, name) for name in columns] for grade in self]

    def summary(self) -> TableData:
        variant = ["variant"] if len(self.key.answers) > 1 else []
        return ("student", *variant, "score", *self._asked, "remarks"), list(map(self._summary_row, self))

    def data(self) -> dict[str, Any]:
        questions = [row._asdict() for row in self.questions]
        return {"tolerance": self.key.assignment.tolerance} | super().data() | {"questions": questions}

    @property
    def _name(self) -> str:
        return str(self.key.assignment.title or self.key.world.get("name") or "Homework")

    def _summary_row(self, grade: Grade) -> Sequence[Any]:
        shares = (_share(*(getattr(grade, column) for column in columns_of(name))) for name in self._asked)
        status = "" if grade.status == "marked" else f"{grade.status.capitalize()}{':' if grade.error else '.'}"
        variant = [grade.variant] if len(self.key.answers) > 1 else []
        remarks = " ".join(filter(None, [status, grade.error, grade.remarks]))
        return grade.student or grade.file, *variant, _share(grade.score, grade.out_of), *shares, remarks

    def _about_questions(self) -> Iterator[str]:
        for row in self.questions:
            entry = f", most often {row.hardest_entry}" if row.hardest_entry else ""
            mistake = f" Usual mistake, by {row.made_by}: {row.usual_mistake}." if row.made_by else ""
            if row.students:
                students = count_phrase(row.students, "student")
                yield f"{row.question}: {row.missed:.0%} of its marks were lost, by {students}{entry}.{mistake}"

    def _about_variants(self) -> Iterator[str]:
        """Without a roster a student could hand in a classmate's variant, so shared variants are pointed out."""
        if len(self.key.answers) == 1:
            return
        if self._roster:
            yield "Variants are taken from the roster."
            return
        yield "Each file's variant is the one that it names."
        counts = Counter(grade.variant for grade in self if grade.variant)
        if shared := [str(variant) for variant, count in sorted(counts.items()) if count > 1]:
            variants = list_phrase(shared)
            yield f"Variants that several files answer: {variants}. A {ROSTER} holds each student to their own."


@checked_call
def grade(
    key: str | Path,
    files: Files,
    *,
    roster: str | Path | None = None,
    tolerance: float | None = None,
    skip: str | Path | None = None,
    progress: ProgressCallback | None = None,
) -> Grades:
    """Mark files, folders and zip archives, except `skip`, against a `key.json`. Nothing in them is ever run.

    The roster is by default the `roster.csv` beside the key, if there is one. An unreadable file gets a row with its
    error.
    """
    read, beside = read_key(key), expand_home(key).with_name(ROSTER)
    roster = roster or (beside if beside.exists() else None)
    students = Roster(roster) if roster else None
    if tolerance is not None:
        read = read.model_copy(update={"assignment": read.assignment.changed(tolerance=tolerance)})
    markers = {answers.variant: VariantMarker(answers, read.assignment, key) for answers in read.answers}
    asked = list(next(iter(markers.values())).asked)
    rows = sort_by_student(find_files(listed(files), [skip, roster, key]), students)
    works = [mark_student(row, markers) for row in with_progress(rows, progress)]
    return Grades(read, works, asked, any(row.variant for row in rows))


def _share(right: int | None, asked: int | None) -> str:
    return "" if right is None else f"{right} of {asked}"
