"""A student's check that their answer file can be read. It has no answers to give away."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from rlsim.api.display.report import Report, TableData
from rlsim.assignments.assignment import QuestionList, Slot
from rlsim.assignments.marking.reading import AnswerReader, QuestionReading
from rlsim.assignments.marking.submission import parse_variant_number, read_submission
from rlsim.core.errors import InputError, error_location
from rlsim.core.explanation import format_number
from rlsim.core.paths import expand_home
from rlsim.core.phrases import count_phrase, list_phrase
from rlsim.files.formats.world_file import subject_from_data
from rlsim.files.json_text import check_version, read_json
from rlsim.files.read import read_bytes
from rlsim.runs.compiled_world import CompiledWorld


class ReadAnswer(NamedTuple):
    question: str
    asked: str
    read_as: str
    problem: str


class AnswerCheck(Report):
    """How each answer in a file was read. It is `ready` if all of them were."""

    def __init__(self, name: str, answers: Sequence[ReadAnswer], warnings: Sequence[str]) -> None:
        self._name, self.answers, self._warnings = name, answers, warnings
        self.ready = not any(answer.problem for answer in answers)

    @property
    def title(self) -> str:
        read = sum(not answer.problem for answer in self.answers)
        return f"{self._name}: {read} of {count_phrase(len(self.answers), 'answer')} can be read"

    @property
    def notes(self) -> Sequence[str]:
        advice = "It is ready to hand in." if self.ready else "Each of the others would lose its one mark."
        return [*self._warnings, f"{advice} This check does not say whether an answer is right."]

    def table(self) -> TableData:
        return ("question", "asked", "read as", "problem"), self.answers

    def data(self) -> dict[str, Any]:
        return {
            "ready": self.ready,
            "answers": [each._asdict() for each in self.answers],
            "notes": list(self._warnings),
        }


def check_answers(file: str | Path, questions: str | Path | None = None) -> AnswerCheck:
    """Read an answer file as the marker will. `questions` is the questions.json that came with the worksheet, which
    is by default looked for beside the file."""
    with error_location(file):
        submission = read_submission(read_bytes(file))
    variant = submission.variant or parse_variant_number(Path(file).name)
    data = read_json(questions := questions or _beside(file, variant))
    with error_location(questions):
        if data.get("format") != "rlsim-questions":
            raise InputError("this is no list of questions. Name the questions.json that came with the worksheet.")
        check_version(data, 1)
        asked = QuestionList.checked(data)
        reader = AnswerReader(asked, CompiledWorld(subject_from_data(asked.world)))
    with error_location(file):
        readings = reader.read(submission)
    answers = [
        ReadAnswer(name, slot.label, *_read_as(slot, readings.get(name, QuestionReading())))
        for name, slots in asked.slots.items()
        for slot in slots
    ]
    warnings = [
        f"{name}: nothing is asked of {list_phrase(each.unknown)}." for name, each in readings.items() if each.unknown
    ]
    if asked.variant and variant != asked.variant:
        warnings.append(f"These questions are variant {asked.variant}. Put variant-{asked.variant} in the file's name.")
    return AnswerCheck(Path(file).name, answers, warnings)


def _beside(file: str | Path, variant: int | None) -> Path:
    found = sorted(expand_home(file).parent.glob("*questions.json"))
    fitting = [path for path in found if parse_variant_number(path.name) == variant] or found
    if len(fitting) != 1:
        raise InputError(
            f"{file}: put the questions.json that came with your worksheet, and no other, in the same folder."
        )
    return fitting[0]


def _read_as(slot: Slot, reading: QuestionReading) -> tuple[str, str]:
    if (answer := reading.answers.get(slot.path)) is not None:
        return " or ".join(answer) if isinstance(answer, tuple) else format_number(answer, 10), ""
    if slot.path not in reading.unreadable:
        return "", "It is missing."
    wanted = f"one of {list_phrase(slot.actions)}" if slot.actions else "a number, such as -0.25"
    return "", f"{reading.unreadable[slot.path]!r} cannot be read. Write {wanted}."
