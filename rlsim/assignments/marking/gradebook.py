"""Each student's row of marks, and how the class did on each question."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rlsim.assignments.assignment import QuestionName
from rlsim.assignments.marking.class_list import StudentFiles
from rlsim.assignments.marking.downloads import HandedIn
from rlsim.assignments.marking.marker import MarkedQuestion, VariantMarker
from rlsim.assignments.marking.reading import QuestionReading
from rlsim.assignments.marking.roster import ROSTER
from rlsim.assignments.marking.submission import parse_variant_number, read_submission
from rlsim.core.errors import InputError
from rlsim.core.phrases import list_phrase

Readings = dict[QuestionName, QuestionReading]


class Grade(NamedTuple):
    """One student's marks. Its first fields are those of `Mark`. A question that was not handed in has None."""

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
    student: str = ""
    score: int | None = None  # None where it is unclear whose work a file is
    out_of: int | None = None
    status: str = "marked"  # or "double", "absent", "unreadable", "ambiguous", "not on the roster"
    policy_right: int | None = None
    policy_asked: int | None = None
    td_right: int | None = None
    td_asked: int | None = None
    mc_right: int | None = None
    mc_asked: int | None = None
    policy_iteration_right: int | None = None
    policy_iteration_asked: int | None = None
    return_right: int | None = None
    return_asked: int | None = None
    optimizer_right: int | None = None
    optimizer_asked: int | None = None
    linear_right: int | None = None
    linear_asked: int | None = None


def columns_of(question: str) -> tuple[str, str]:
    """The names of a question's two columns."""
    name = question.replace("-", "_")
    return f"{name}_right", f"{name}_asked"


@dataclass(frozen=True)
class MarkedWork:
    grade: Grade
    questions: Mapping[QuestionName, MarkedQuestion] = field(default_factory=dict)


class _ReadFile(NamedTuple):
    file: HandedIn
    marker: VariantMarker
    readings: Readings
    remarks: list[str]


def mark_student(row: StudentFiles, markers: Mapping[int, VariantMarker]) -> MarkedWork:
    """Mark a student's files as one piece of work. Where two answer the same question, the later one counts."""
    usual = markers.get(row.variant or 0) or next(iter(markers.values()))
    grade = Grade("; ".join(file.name for file in row.files), student=row.student)
    if row.status and not row.student:
        return MarkedWork(grade._replace(status=row.status, error=" ".join(row.problems)))
    grade = grade._replace(variant=usual.variant if len(markers) == 1 else row.variant, remarks=" ".join(row.problems))
    if row.status:
        return MarkedWork(
            grade._replace(status=row.status, score=0 if row.status == "absent" else None, out_of=usual.out_of)
        )
    read, errors = [], []
    for file in sorted(row.files, key=lambda file: (file.modified, _natural_order(file.name))):
        try:
            read.append(_read(file, row.variant, markers))
        except InputError as error:
            errors.append(f"{file.name}: {error}" if len(row.files) > 1 else str(error))
    if not read:
        return MarkedWork(grade._replace(status="unreadable", error=" ".join(errors), score=0, out_of=usual.out_of))
    return _marked(grade, read, [*row.problems, *(f"Left out {error}" for error in errors)])


def _natural_order(name: str) -> str:
    """Canvas numbers its uploads in order, and 10 comes after 9."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)


def _read(file: HandedIn, assigned: int | None, markers: Mapping[int, VariantMarker]) -> _ReadFile:
    submission = read_submission(file.read())
    named = submission.variant if submission.variant is not None else parse_variant_number(file.name)
    variant = next(iter(markers)) if len(markers) == 1 else assigned or named
    if variant is None and submission.drawing:
        raise InputError("it is not the form that came with the worksheet, and names no variant.")
    if variant is None:
        raise InputError(f'it names no variant. Add "variant": N to it or variant-N to its name, or use {ROSTER}.')
    if variant not in markers:
        raise InputError(f"there is no variant {variant}. The key has 1 to {len(markers)}.")
    marker, remarks = markers[variant], []
    readings = marker.reader.read(submission)
    if not any(reading.answers for reading in readings.values()):
        raise InputError(" ".join(["it holds none of the answers that were asked for.", *_unknown(readings)]))
    if variant and named not in (None, variant):
        remarks.append(f"It says that it answers variant {named}.")
    if marker.is_altered(submission.world):
        remarks.append("The world in this file differs from the one that was set, which it is marked against.")
    return _ReadFile(file, marker, readings, remarks)


def _marked(grade: Grade, read: Sequence[_ReadFile], remarks: list[str]) -> MarkedWork:
    marker, readings, sources = read[-1].marker, Readings(), dict[QuestionName, _ReadFile]()
    for each in read:
        for name, reading in each.readings.items() if each.marker is marker else ():
            if reading.answers or name not in sources:
                readings[name], sources[name] = reading, each
    used = [each for each in read if any(each is source for source in sources.values())]
    replaced = [
        each for each in read if any(r.answers and sources.get(n) is not each for n, r in each.readings.items())
    ]
    for each in replaced:
        score = sum(question.score for question in each.marker.mark(each.readings).values())
        remarks.insert(0, f"Handed in more than once, and the latest counts. {each.file.name} alone scores {score}.")
    remarks += ["Handed in late."] if any(each.file.late for each in used) else []
    remarks += dict.fromkeys(remark for each in used for remark in each.remarks)
    questions, columns = marker.mark(readings), dict[str, Any]()
    for name, question in questions.items():
        if question.answered:
            columns |= dict(zip(columns_of(name), (question.right, len(question.entries)), strict=True))
            columns |= question.columns
            remarks += _remarks(name, question)
    lost = {name: reading for name, reading in readings.items() if not questions[name].answered}
    grade = grade._replace(
        file="; ".join(each.file.name for each in used),
        variant=marker.variant,
        score=sum(question.score for question in questions.values()),
        out_of=marker.out_of,
        status="double" if replaced else "marked",
        error=" ".join(_unknown(lost)),
        remarks=" ".join([*remarks, *_unknown({name: readings[name] for name in readings if name not in lost})]),
        **columns,
    )
    return MarkedWork(grade, questions)


def _remarks(name: str, question: MarkedQuestion) -> Iterator[str]:
    if wrong := [f"({', '.join(each.entry.path)})" for each in question.entries if not each.right]:
        yield f"Wrong {name}: {list_phrase(wrong)}."
    if unread := [f"{each.given!r} for {each.entry.label}" for each in question.entries if isinstance(each.given, str)]:
        yield f"Could not read {list_phrase(unread)}."


def _unknown(readings: Readings) -> list[str]:
    return [
        f"{name}: nothing was asked of {list_phrase(each.unknown)}." for name, each in readings.items() if each.unknown
    ]


class QuestionStatistics(NamedTuple):
    """How the students whose work was marked did on one question."""

    question: str
    missed: float  # the share of its marks that were lost
    students: int  # who lost any
    usual_mistake: str
    made_by: int  # students
    hardest_entry: str  # where all have the same variant


def class_statistics(works: Sequence[MarkedWork]) -> list[QuestionStatistics]:
    """The questions, with the one that was missed most first."""
    marked, rows = [work for work in works if work.questions], []
    is_one_variant = len({work.grade.variant for work in marked}) == 1
    for name in dict.fromkeys(name for work in marked for name in work.questions):
        questions = [work.questions[name] for work in marked if name in work.questions]
        wrong = [[each for each in question.entries if not each.right] for question in questions]
        made = (dict.fromkeys(part for e in entries for part in e.mistake.split(", or ") if part) for entries in wrong)
        mistake, made_by = next(iter(Counter(part for each in made for part in each).most_common(1)), ("", 0))
        labels = Counter(each.entry.label for entries in wrong for each in entries)
        hardest = labels.most_common(1)[0][0] if labels and is_one_variant else ""
        missed = sum(map(len, wrong)) / sum(len(question.entries) for question in questions)
        rows.append(QuestionStatistics(name, missed, sum(map(bool, wrong)), mistake, made_by, hardest))
    return sorted(rows, key=lambda row: -row.missed)
