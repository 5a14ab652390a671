"""A class's files, sorted by student."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

from rlsim.assignments.marking.downloads import HandedIn
from rlsim.assignments.marking.roster import Roster, names_of


@dataclass
class StudentFiles:
    """One row of a gradebook: a student with their files, or a file that belongs to no one student."""

    student: str
    variant: int | None = None  # if the roster gives one
    files: list[HandedIn] = field(default_factory=list)
    status: str = ""  # why there is nothing to mark: "absent", "ambiguous" or "not on the roster"
    problems: list[str] = field(default_factory=list)


def sort_by_student(files: Sequence[HandedIn], roster: Roster | None) -> list[StudentFiles]:
    return _by_roster(files, roster) if roster else _by_name(files)


def _by_roster(files: Sequence[HandedIn], roster: Roster) -> list[StudentFiles]:
    rows = {student: StudentFiles(student.shown, student.variant) for student in roster.students}
    strays = []
    for file in files:
        for students in roster.owners(file):
            if len(students) == 1:
                rows[students[0]].files.append(file)
                continue
            fits = f"fits {names_of(students) or 'nobody'} in {roster.name}"
            fix = "It is marked for neither. Add their ids there, or put one in its name." if students else ""
            problem = f"its name {fits}. {fix or 'Rename it after one student there.'}"
            strays.append(StudentFiles("", None, [file], "ambiguous" if students else "not on the roster", [problem]))
            for student in students:
                rows[student].problems.append(f"The name of {file.name} {fits}, so it is marked for neither.")
    for row in rows.values():
        row.status = "" if row.files else "ambiguous" if row.problems else "absent"
    return [*rows.values(), *strays]


def _by_name(files: Sequence[HandedIn]) -> list[StudentFiles]:
    """With no roster, a course site says whose a file is. Any other file stands alone, under its own name."""
    rows: dict[object, StudentFiles] = {}
    for file in files:
        path = PurePath(file.name)
        alone = {file.name: path.stem if path.is_absolute() else file.name.removesuffix(path.suffix)}
        for key, name in ({each: each.name for each in file.submitters} or alone).items():
            rows.setdefault(key, StudentFiles(name)).files.append(file)
    return list(rows.values())
