"""Marking many files at once: `rlsim.mark` checks policies in one world, and `rlsim.grade` marks against a key."""

import os.path
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from rlsim.api.display.report import Report, TableData
from rlsim.api.evaluate import evaluate
from rlsim.api.solve import solve
from rlsim.api.world import World, WorldLike, load
from rlsim.core.errors import InputError
from rlsim.core.explanation import format_number
from rlsim.core.paths import expand_home, same_file
from rlsim.core.progress import ProgressCallback
from rlsim.files.json_text import json_number

Files = str | Path | Iterable[str | Path]
Row = TypeVar("Row", bound=NamedTuple)


class Mark(NamedTuple):
    file: str
    optimal: bool | None = None
    optimal_from_start: bool | None = None
    start_value: float | None = None
    mistakes: int | None = None
    error: str = ""  # why the file could not be judged; the rest is then None


class PerFileReport(Report, Generic[Row]):
    """A report with one row for each file that was marked."""

    file_format = "marks"
    _marks: Sequence[Row]

    def __getitem__(self, index: int) -> Row:
        return self._marks[index]

    def __iter__(self) -> Iterator[Row]:
        return iter(self._marks)

    def __len__(self) -> int:
        return len(self._marks)

    def table(self) -> TableData:
        return self._marks[0]._fields, self._marks

    def data(self) -> dict[str, Any]:
        rows = [mark._asdict() for mark in self]
        for row in rows:
            row["start_value"] = None if row["start_value"] is None else json_number(row["start_value"])
        return {"marks": rows}


class Marks(PerFileReport[Mark]):
    """One `Mark` for each file."""

    def __init__(self, world: World, marks: Sequence[Mark], optimal_start_value: float) -> None:
        self.world, self._marks, self.optimal_start_value = world, marks, optimal_start_value

    @property
    def title(self) -> str:
        return f"{self.world.name}: {sum(bool(mark.optimal) for mark in self)} of {len(self)} optimal"

    @property
    def notes(self) -> Sequence[str]:
        errors = [f"{mark.file}: {mark.error}" for mark in self if mark.error]
        return [f"The optimal value of the start is {format_number(self.optimal_start_value, 6)}.", *errors]

    def summary(self) -> TableData:
        rows = [(mark.file, "unread", None, None, None) if mark.error else mark[:-1] for mark in self]
        return ("file", "optimal", "from the start", "start value", "mistakes"), rows

    def data(self) -> dict[str, Any]:
        return {"optimal_start_value": json_number(self.optimal_start_value)} | super().data()


def mark(
    world: WorldLike,
    files: Files,
    *,
    horizon: int | None = None,
    seed: int = 0,
    skip: str | Path | None = None,
    progress: ProgressCallback | None = None,
) -> Marks:
    """Evaluate the policies in files and folders, except `skip`. An unreadable file gets a row with its error."""
    world = load(world)
    best = solve(world, horizon=horizon, seed=seed).start_value
    return Marks(world, mark_each(files, skip, partial(_mark, world, horizon, seed), progress), best)


def _mark(world: World, horizon: int | None, seed: int, name: str, file: str | Path) -> Mark:
    try:
        judged = evaluate(world, file, horizon=horizon, seed=seed)
    except InputError as error:
        return Mark(name, error=str(error).removeprefix(f"{file}: "))
    return Mark(name, judged.optimal, judged.optimal_from_start, judged.start_value, len(judged.mistakes))


def mark_each(
    files: Files, skip: str | Path | None, mark_one: Callable[[str, str | Path], Row], progress: ProgressCallback | None
) -> list[Row]:
    """Call `mark_one` with each file's name and path. If only one folder is given, names leave the folder out."""
    given = [files] if isinstance(files, str | Path) else list(files)
    found: list[tuple[str, str | Path]] = []
    for entry in given:
        if not os.path.isdir(folder := expand_home(entry)):  # noqa: PTH112 - it never raises
            found += [] if same_file(entry, skip) else [(str(entry), entry)]
            continue
        for file in sorted(folder.rglob("*")):
            inside = file.relative_to(folder)
            hidden = any(part.startswith((".", "__MACOSX")) for part in inside.parts)
            if not (hidden or file.is_dir() or same_file(file, skip)):
                found.append(((inside if len(given) == 1 else file).as_posix(), file))
    if not found:
        raise InputError(f"{', '.join(map(str, given)) or 'files'}: there is nothing to judge. Name a policy file.")
    rows = []
    for name, path in found:
        rows.append(mark_one(name, path))
        if progress:
            progress(len(rows) / len(found))
    return rows
