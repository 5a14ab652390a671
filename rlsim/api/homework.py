"""Worksheets with their answer keys, as a folder to hand out and to mark from."""

from collections.abc import Iterator, Mapping
from operator import call
from pathlib import Path
from typing import Any, cast

from rlsim.api.arguments import RunOptions, setup_for
from rlsim.api.pictured import loading_qt
from rlsim.api.world import World, WorldLike, load
from rlsim.core.aside import Aside
from rlsim.core.errors import located
from rlsim.core.progress import Progress
from rlsim.files.atomic import write_folder
from rlsim.files.json_text import json_text
from rlsim.files.key_file import is_key, key_text, read_key
from rlsim.files.submission import blank_answers
from rlsim.files.world_file import subject_data
from rlsim.lessons.homework.assignment import Answers, Assignment, Key
from rlsim.lessons.homework.variants import worked_variants

KEY = "teacher/key.json"

_TYPED = {"experience": ["experience"], "table": ["values", "q"], "order": ["order"]}


def homework(world: WorldLike, folder: str | Path, *, progress: Progress | None = None, **settings: Any) -> Key:
    """Write a new folder: `students/` to hand out, and `teacher/` with the answer keys and the key that marks.

    `experience`, `table` and `order` are as for `run`. The other settings are `title`, `variants`, `seed`, `sweeps`,
    `sweep`, `planner`, `transitions`, `learner`, `alpha` and `tolerance`. Given a key instead of a world, it sets that
    assignment again, with the settings that are given changed.
    """
    world, assignment = assignment_in(world)
    return write_homework(world, with_settings(assignment, world, settings), folder, progress)


def assignment_in(source: WorldLike) -> tuple[World, Assignment]:
    if not (isinstance(source, str | Path) and is_key(source)):
        return load(source), Assignment()
    key = read_key(source)
    with located(source):
        return load(key.world), key.assignment


def write_homework(
    world: World, assignment: Assignment, folder: str | Path, progress: Progress | None = None, aside: Aside = call
) -> Key:
    with loading_qt():
        from rlsim.drawing.worksheet import worksheet_pdf
    answers: list[Answers] = []

    def key() -> Key:
        return Key(assignment=assignment, world=world.data(), answers=tuple(answers))

    def files() -> Iterator[tuple[str, str | bytes]]:
        aside(world.problem)  # its faults are reported with the name of its file
        variants = worked_variants(world.subject, assignment)
        while worked := aside(lambda: next(variants, None)):
            data, values, q = subject_data(worked.problem.subject), worked.values, worked.q
            answers.append(Answers(variant=worked.variant, world=data, values=values, q=q))
            name = f"variant-{worked.variant:0{len(str(assignment.variants))}}-" if worked.variant else ""
            parts: dict[str, Mapping[str, Any]] = {"values": values, "q": q, "policy": dict.fromkeys(worked.choosing)}
            yield f"students/{name}worksheet.pdf", worksheet_pdf(worked, solved=False)
            yield f"students/{name}world.json", json_text(data)
            yield f"students/{name}answers.json", blank_answers(worked.variant, parts)
            yield f"teacher/{name}key.pdf", worksheet_pdf(worked, solved=True)
            if progress:
                progress(len(answers) / max(assignment.variants, 1))
        yield KEY, key_text(key())

    write_folder(folder, files())
    return key()


def with_settings(assignment: Assignment, world: World, settings: Mapping[str, Any]) -> Assignment:
    """Typed experience, tables and orders are read in the world's own names. An order matters only in place."""
    typed = {key: settings[key] for key in _TYPED if key in settings}
    options = setup_for(world, ["value-iteration"], cast(RunOptions, typed)).options
    changes = {field: getattr(options, field) for key in typed for field in _TYPED[key]}
    implied = {"sweep": "in-place"} if options.order else {}
    return assignment.changed(**implied | {key: settings[key] for key in settings if key not in typed} | changes)
