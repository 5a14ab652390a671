"""Pictures of worlds, policy files, runs and lessons, with no display."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from rlsim.api.arguments import PolicyLike, named_policy
from rlsim.api.optimize import Paths, optimize
from rlsim.api.pictured import PICTURES, loading_qt
from rlsim.api.result import Result, solve
from rlsim.api.world import World, WorldLike, load
from rlsim.core.errors import InputError, located, suggestion
from rlsim.core.paths import extension_of
from rlsim.core.progress import Progress, Stop, Until, Watch
from rlsim.files.atomic import check_writable, write_atomically
from rlsim.files.exported import exported_snapshot, read_export
from rlsim.files.lesson_file import is_lesson, open_lesson
from rlsim.files.opening import FROM_POLICY
from rlsim.lessons.lesson import Damaged, Lesson
from rlsim.optimization.landscape import Landscape
from rlsim.runs.counting import progress_text
from rlsim.runs.pace import Pace
from rlsim.runs.problem import Problem
from rlsim.runs.snapshot import Snapshot
from rlsim.runs.start import start
from rlsim.runs.view import Layer, Secret, View

with loading_qt():
    from rlsim.drawing.board import Board
    from rlsim.drawing.figures import FORMATS, Figure, board_figure, png_bytes
    from rlsim.drawing.film import USUAL_FRAMES, gif_bytes, moments
    from rlsim.drawing.painter import painter_for
    from rlsim.drawing.posing import blank, still

_NO_PATHS = frozenset({Secret.EXACT})
_FEWEST_SWEEPS_FILMED = 8  # fewer are shown backup by backup


def render(
    source: WorldLike | Result | Paths,
    path: str | Path,
    *,
    blank: bool = False,
    layer: str | None = None,
    form: str | None = None,
    policy: PolicyLike | None = None,
    scene: int | None = None,
    width: int | None = None,
    frames: int = USUAL_FRAMES,
    seed: int = 0,
    progress: Progress | None = None,
) -> None:
    """Draw a world, a policy file, a lesson, or what `solve`, `run` or `optimize` gave, as `path`'s extension says.

    It is drawn solved unless `blank`. A `.gif` plays a run again, and a lesson with no `scene` is a `.pdf` handout.
    """
    extension, report = checked_extension(path), progress or (lambda share: None)
    if isinstance(source, str | Path) and is_lesson(source):
        with located(source):
            if layer or form or policy or extension == ".gif":
                raise InputError("a scene is drawn as it was saved. Give no layer, form or policy, and no .gif.")
        data = _lesson(open_lesson(source), str(source), scene, not blank, extension, width, report)
    elif scene is not None:
        raise InputError("only a lesson has scenes. Name one, or leave the scene out.")
    else:
        board = _board(source, blank, layer, form, policy, seed)
        if extension == ".gif":
            data = gif_bytes(_replayed(board, frames, report), width)
        else:
            data = _picture(board_figure(board), extension, width)
    write_atomically(path, data)


def checked_extension(path: str | Path) -> str:
    """Refuses a path that is sure to fail, before any work is done."""
    extension = extension_of(path, (*PICTURES, ".gif"))
    check_writable(path)
    return extension


def _picture(figure: Figure, extension: str, width: int | None) -> bytes:
    return png_bytes(figure, width) if extension == ".png" else FORMATS[extension](figure)


def _lesson(
    lesson: Lesson, name: str, scene: int | None, revealed: bool, extension: str, width: int | None, report: Progress
) -> bytes:
    from rlsim.drawing.handout import handout_pdf
    from rlsim.drawing.scene import scene_figure

    with located(name):
        if scene is None and extension == ".pdf":
            return handout_pdf(lesson, revealed, report)
        if scene is None or not 1 <= scene <= len(lesson.scenes):
            raise InputError(f"choose a scene from 1 to {len(lesson.scenes)}, or none for a .pdf handout of them all.")
        if isinstance(chosen := lesson.scenes[scene - 1], Damaged):
            raise InputError(chosen.problem)
        return _picture(scene_figure(chosen, revealed), extension, width)


def _board(
    source: Any, unsolved: bool, layer: str | None, form: str | None, policy: PolicyLike | None, seed: int
) -> Board:
    if not isinstance(source, Result | Paths):
        source = load(source)
        source = optimize(source, seed=seed) if isinstance(source.subject, Landscape) else source
    world = (
        World(source.landscape) if isinstance(source, Paths) else source if isinstance(source, World) else source.world
    )
    painter = painter_for(world.subject)
    chosen, form = _chosen("layer", layer, painter.layers), _chosen("form", form, painter.forms)
    if isinstance(source, Paths):
        race = source.board.snapshot
        assert race is not None
        if unsolved:  # with the exact answer hidden, the paths to come are too
            return Board(world.subject, snapshot=start(race.setup).snapshot(), view=View(form=form, hidden=_NO_PATHS))
        return still(race.setup.problem, race, form=form)
    snapshot, problem = (source.snapshot, source.problem) if isinstance(source, Result) else (None, world.problem(seed))
    if isinstance(source, World) and policy is None and not unsolved:
        snapshot, policy = _exported(world, problem, chosen)
    if policy is not None:
        snapshot, problem, chosen = None, _painted(world, policy, seed).problem(seed), chosen or Layer.POLICY
    shown = Layer(chosen or Layer.VALUES)
    return blank(problem, shown, form) if unsolved else still(problem, snapshot, shown, form)


def _exported(world: World, problem: Problem, layer: str) -> tuple[Snapshot | None, PolicyLike | None]:
    """Of a world that came in a policy file: what that had learned, or else its policy."""
    file = read_export(world.origin) if world.note == FROM_POLICY else None
    if file is None or (file.source.get("algorithm") == "exact" and layer != Layer.POLICY):
        return None, None
    if layer == Layer.VISITS:
        raise InputError(f"{world.origin}: a policy file holds no visits. Choose another layer.")
    if layer == Layer.POLICY or not file.values:
        return None, world.origin
    with located(world.origin):
        return exported_snapshot(file, problem), None


def _painted(world: World, policy: PolicyLike, seed: int) -> World:
    if policy == "painted":
        return world
    if policy == "uniform":
        return world.changed(policy={})
    named = named_policy(solve(world, seed=seed) if policy == "optimal" else policy, world.problem(seed).mdp)
    return world.changed(policy=named)


def _chosen(what: str, given: str | None, offered: Sequence[str]) -> str:
    wanted = (given or "").lower().replace("-", " ")
    if wanted and wanted not in offered:
        raise InputError(f"{what}: this world has no {what} {given!r:.60}. {suggestion(wanted, map(str, offered))}")
    return wanted


def _replayed(board: Board, frames: int, report: Progress) -> Iterator[Figure]:
    """The board's run from its start. It is the same run, since the seed is the same."""
    if board.snapshot is None or not board.snapshot.counts.steps + board.snapshot.counts.sweeps:
        raise InputError("a GIF shows a run. Give an algorithm and a length, as in -a sarsa --episodes 100.")
    setup, counts = board.snapshot.setup, board.snapshot.counts
    unit = "sweeps" if counts.sweeps >= _FEWEST_SWEEPS_FILMED else "ticks"
    run, pace = start(setup, measured=False), Pace(0.05)
    shown = moments(1, getattr(counts, unit), frames)
    for frame, count in enumerate(shown):
        while pace.slice(run, Until(**{unit: count}), Watch()) is Stop.PAUSED:
            report(frame / len(shown))
        report(frame / len(shown))
        snapshot = replace(run.snapshot(), reference=board.snapshot.reference)
        yield board_figure(replace(board, snapshot=snapshot), [progress_text(snapshot)])
