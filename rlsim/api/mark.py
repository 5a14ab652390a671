"""Marking many files at once: `rlsim.mark` checks policies in one world, and `rlsim.grade` marks against a key."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from rlsim.api.checked_call import checked_call
from rlsim.api.display.report import Report, TableData
from rlsim.api.evaluate import SAMPLED_NOTE, PlayedEvaluation, evaluate
from rlsim.api.solve import solve
from rlsim.api.world import World, WorldLike, load
from rlsim.assignments.marking.downloads import find_files
from rlsim.core.errors import InputError
from rlsim.core.explanation import format_number
from rlsim.core.progress import ProgressCallback
from rlsim.core.subject import Capability
from rlsim.files.json_text import json_number

Files = str | Path | Iterable[str | Path]
Item = TypeVar("Item")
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
        columns, rows = self.table()
        cells = ([json_number(cell) if isinstance(cell, float) else cell for cell in row] for row in rows)
        return {"marks": [dict(zip(columns, row, strict=True)) for row in cells]}


class Marks(PerFileReport[Mark]):
    """One `Mark` for each file. A continuous world has no known optimum, so its marks have only a `start_value`."""

    def __init__(self, world: World, marks: Sequence[Mark], optimal_start_value: float | None) -> None:
        self.world, self._marks, self.optimal_start_value = world, marks, optimal_start_value

    @property
    def title(self) -> str:
        if self.optimal_start_value is None:
            return f"{self.world.name}: the mean discounted return of each policy"
        return f"{self.world.name}: {sum(bool(mark.optimal) for mark in self)} of {len(self)} optimal"

    @property
    def notes(self) -> Sequence[str]:
        errors = [f"{mark.file}: {mark.error}" for mark in self if mark.error]
        if self.optimal_start_value is None:
            return [SAMPLED_NOTE, *errors]
        return [f"The optimal value of the start is {format_number(self.optimal_start_value, 6)}.", *errors]

    def summary(self) -> TableData:
        if self.optimal_start_value is None:
            return ("file", "start value"), [(mark.file, mark.start_value) for mark in self]
        rows = [(mark.file, "unread", None, None, None) if mark.error else mark[:-1] for mark in self]
        return ("file", "optimal", "from the start", "start value", "mistakes"), rows

    def data(self) -> dict[str, Any]:
        best = self.optimal_start_value
        return {"optimal_start_value": None if best is None else json_number(best)} | super().data()


@checked_call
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
    best = None if world.subject.has(Capability.OBSERVATIONS) else solve(world, horizon=horizon, seed=seed).start_value
    found = with_progress(find_files(listed(files), [skip], unzip=False), progress)
    return Marks(world, [_mark(world, horizon, seed, file.name, file.path or "") for file in found], best)


def _mark(world: World, horizon: int | None, seed: int, name: str, file: str | Path) -> Mark:
    try:
        judged = evaluate(world, file, horizon=horizon, seed=seed)
    except InputError as error:
        return Mark(name, error=str(error).removeprefix(f"{file}: "))
    if isinstance(judged, PlayedEvaluation):
        return Mark(name, start_value=judged.start_value)
    return Mark(name, judged.optimal, judged.optimal_from_start, judged.start_value, len(judged.mistakes))


def listed(files: Files) -> list[str | Path]:
    paths = list(files) if isinstance(files, Iterable) and not isinstance(files, str) else [files]
    if not all(isinstance(path, str | Path) for path in paths):
        raise InputError(f"files: should be a path or a list of paths, not {files!r:.60}.")
    return paths


def with_progress(items: Sequence[Item], progress: ProgressCallback | None) -> Iterator[Item]:
    for done, item in enumerate(items, 1):
        yield item
        if progress:
            progress(done / len(items))
