"""Worksheets with their answer keys, as a folder to hand out and to mark from."""

from collections.abc import Iterator, Mapping
from operator import call
from pathlib import Path
from typing import Any, cast

from rlsim.api.arguments import RunKeywords, build_setup
from rlsim.api.checked_call import checked_call
from rlsim.api.display.report import qt_import_guard
from rlsim.api.world import World, WorldLike, load
from rlsim.assignments.answer_forms import blank_json, blank_workbook, file_name, nested, question_list
from rlsim.assignments.assignment import AnswerKey, Assignment, VariantAnswers
from rlsim.assignments.key_file import is_key, key_text, read_key
from rlsim.assignments.questions.catalogue import with_questions
from rlsim.assignments.variants import Worksheet, solve_variants
from rlsim.core.errors import error_location
from rlsim.core.offload import Offload
from rlsim.core.progress import ProgressCallback
from rlsim.core.subject import Capability
from rlsim.files.atomic_write import write_folder
from rlsim.files.formats.world_file import subject_data
from rlsim.files.json_text import json_text

KEY_PATH = "teacher/key.json"

_TYPED = {"experience": ["experience"], "table": ["values", "q"], "order": ["order"]}


@checked_call
def homework(
    world: WorldLike, folder: str | Path, *, progress: ProgressCallback | None = None, **settings: Any
) -> AnswerKey:
    """Write a new folder: `students/` to hand out, and `teacher/` with the answer keys and the key that marks.

    `experience`, `table` and `order` are as for `run`. The other settings are `questions`, `title`, `variants`, `seed`,
    `sweeps`, `sweep`, `planner`, `transitions`, `learner`, `alpha`, `episodes`, `optimizer`, `optimizer_steps` and
    `tolerance`. Given a key instead of a world, it sets that assignment again, with those settings changed.
    """
    world, assignment = load_assignment(world)
    return write_homework(world, apply_settings(assignment, world, settings), folder, progress)


def load_assignment(source: WorldLike, **reading: Any) -> tuple[World, Assignment]:
    if not (isinstance(source, str | Path) and is_key(source)):
        return load(source, **reading), Assignment()
    key = read_key(source)
    with error_location(source):
        return load(key.world, **reading), key.assignment


def write_homework(
    world: World,
    assignment: Assignment,
    folder: str | Path,
    progress: ProgressCallback | None = None,
    offload: Offload = call,
) -> AnswerKey:
    with qt_import_guard():
        from rlsim.drawing.documents.worksheet import worksheet_pdf
    answers: list[VariantAnswers] = []
    assignment = with_questions(assignment, world.subject)

    def key() -> AnswerKey:
        return AnswerKey(assignment=assignment, world=world.data(), answers=tuple(answers))

    def files() -> Iterator[tuple[str, str | bytes]]:
        if world.subject.has(Capability.TABLE):
            offload(world.problem)  # its faults are reported with the name of its file
        variants = solve_variants(world.subject, assignment)
        while solution := offload(lambda: next(variants, None)):
            answers.append(_answers(solution))
            asked = {name: question.entries for name, question in solution.questions.items()}
            slots = question_list(assignment, solution.variant, answers[-1].world, asked)
            for_students: dict[str, str | bytes] = {
                "worksheet.pdf": worksheet_pdf(solution, solved=False),
                "world.json": json_text(answers[-1].world),
                "answers.json": blank_json(solution),
                "answers.xlsx": blank_workbook(solution),
                "questions.json": json_text(slots.model_dump(mode="json")),
            }
            yield from ((f"students/{file_name(solution, name)}", data) for name, data in for_students.items())
            yield f"teacher/{file_name(solution, 'key.pdf')}", worksheet_pdf(solution, solved=True)
            if progress:
                progress(len(answers) / max(assignment.variants, 1))
        yield KEY_PATH, key_text(key())

    write_folder(folder, files())
    return key()


def _answers(sheet: Worksheet) -> VariantAnswers:
    entries = {name: tuple(question.entries) for name, question in sheet.questions.items() if name != "policy"}
    values, q = (nested((each.path, each.answer) for each in entries.get(name, ())) for name in ("values", "q"))
    world = subject_data(sheet.problem.subject)
    return VariantAnswers(variant=sheet.variant, world=world, values=values, q=q, entries=entries)


def apply_settings(assignment: Assignment, world: World, settings: Mapping[str, Any]) -> Assignment:
    """The assignment with these settings changed. Giving an `order` makes sweeps in-place, unless `sweep` is given."""
    typed = {key: settings[key] for key in _TYPED if key in settings}
    if not typed:
        return assignment.changed(**settings)
    options = build_setup(world, ["value-iteration"], cast(RunKeywords, typed)).options
    changes = {field: getattr(options, field) for key in typed for field in _TYPED[key]}
    implied = {"sweep": "in-place"} if options.order else {}
    return assignment.changed(**implied | {key: settings[key] for key in settings if key not in typed} | changes)
