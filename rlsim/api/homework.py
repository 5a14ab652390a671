"""Worksheets with their answer keys, as a folder to hand out and to mark from."""

from collections.abc import Iterator, Mapping
from operator import call
from pathlib import Path
from typing import Any, cast

from rlsim.api.arguments import RunKeywords, build_setup
from rlsim.api.display.report import qt_import_guard
from rlsim.api.world import World, WorldLike, load
from rlsim.assignments.assignment import AnswerKey, Assignment, VariantAnswers
from rlsim.assignments.key_file import is_key, key_text, read_key
from rlsim.assignments.marking import blank_answers
from rlsim.assignments.variants import solve_variants
from rlsim.core.errors import error_location
from rlsim.core.offload import Offload
from rlsim.core.progress import ProgressCallback
from rlsim.files.atomic_write import write_folder
from rlsim.files.formats.world_file import subject_data
from rlsim.files.json_text import json_text

KEY_PATH = "teacher/key.json"

_TYPED = {"experience": ["experience"], "table": ["values", "q"], "order": ["order"]}


def homework(
    world: WorldLike, folder: str | Path, *, progress: ProgressCallback | None = None, **settings: Any
) -> AnswerKey:
    """Write a new folder: `students/` to hand out, and `teacher/` with the answer keys and the key that marks.

    `experience`, `table` and `order` are as for `run`. The other settings are `title`, `variants`, `seed`, `sweeps`,
    `sweep`, `planner`, `transitions`, `learner`, `alpha` and `tolerance`. Given a key instead of a world, it sets that
    assignment again, with the settings that are given changed.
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

    def key() -> AnswerKey:
        return AnswerKey(assignment=assignment, world=world.data(), answers=tuple(answers))

    def files() -> Iterator[tuple[str, str | bytes]]:
        offload(world.problem)  # its faults are reported with the name of its file
        variants = solve_variants(world.subject, assignment)
        while solution := offload(lambda: next(variants, None)):
            data, values, q = subject_data(solution.problem.subject), solution.values, solution.q
            answers.append(VariantAnswers(variant=solution.variant, world=data, values=values, q=q))
            decisions = solution.decision_states
            name = f"variant-{solution.variant:0{len(str(assignment.variants))}}-" if solution.variant else ""
            parts: dict[str, Mapping[str, Any]] = {"values": values, "q": q, "policy": dict.fromkeys(decisions)}
            yield f"students/{name}worksheet.pdf", worksheet_pdf(solution, solved=False)
            yield f"students/{name}world.json", json_text(data)
            yield f"students/{name}answers.json", blank_answers(solution.variant, parts)
            yield f"teacher/{name}key.pdf", worksheet_pdf(solution, solved=True)
            if progress:
                progress(len(answers) / max(assignment.variants, 1))
        yield KEY_PATH, key_text(key())

    write_folder(folder, files())
    return key()


def apply_settings(assignment: Assignment, world: World, settings: Mapping[str, Any]) -> Assignment:
    """The assignment with these settings changed. Giving an `order` makes sweeps in-place, unless `sweep` is given."""
    typed = {key: settings[key] for key in _TYPED if key in settings}
    options = build_setup(world, ["value-iteration"], cast(RunKeywords, typed)).options
    changes = {field: getattr(options, field) for key in typed for field in _TYPED[key]}
    implied = {"sweep": "in-place"} if options.order else {}
    return assignment.changed(**implied | {key: settings[key] for key in settings if key not in typed} | changes)
