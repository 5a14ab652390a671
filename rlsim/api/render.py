"""Pictures of worlds, policy files, runs and lessons, with no display."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rlsim.api.arguments import PolicyLike, load_named_policy
from rlsim.api.checked_call import checked_call
from rlsim.api.display.report import IMAGE_EXTENSIONS, qt_import_guard
from rlsim.api.optimize import Paths, optimize
from rlsim.api.result import HorizonResult, Result
from rlsim.api.solve import solve
from rlsim.api.world import World, WorldLike, load
from rlsim.core.errors import InputError, did_you_mean, error_location
from rlsim.core.paths import extension_of
from rlsim.core.progress import Breakpoints, ProgressCallback, RunCounts, RunLimit, StopReason, no_progress
from rlsim.core.subject import Capability
from rlsim.files.atomic_write import check_writable, write_atomically
from rlsim.files.formats.function_policy_file import function_for
from rlsim.files.formats.lesson_file import is_lesson, open_lesson
from rlsim.files.importers.open_subject import FROM_POLICY_NOTE
from rlsim.files.importers.policy_replay import read_policy_file, snapshot_from_policy_file
from rlsim.files.json_text import read_json
from rlsim.lessons.lesson import DamagedScene, Lesson
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.metrics import progress_text
from rlsim.runs.options import RunOptions
from rlsim.runs.setup import RunSetup
from rlsim.runs.snapshot import Snapshot
from rlsim.runs.start import start_run
from rlsim.runs.time_slices import TimeSlicer
from rlsim.runs.timeline.timeline import Timeline
from rlsim.runs.view_state import BoardLayer, Hideable, ViewState

with qt_import_guard():
    from rlsim.drawing.board import Board
    from rlsim.drawing.export.figure import FIGURE_FORMATS, Figure, board_figure, png_bytes
    from rlsim.drawing.export.gif import DEFAULT_FRAMES, frame_counts, gif_bytes
    from rlsim.drawing.offscreen_board import blank_board, horizon_board, offscreen_board, solved_board
    from rlsim.drawing.painter import WORLD, painter_for
    from rlsim.drawing.run_forms import run_forms
    from rlsim.drawing.search.boards import with_search_board

if TYPE_CHECKING:
    from rlsim.api.web_page import WebPage

_MIN_SWEEP_FRAMES = 8  # fewer are shown backup by backup


@checked_call
def render(
    source: WorldLike | Result | Paths,
    path: str | Path,
    *,
    blank: bool = False,
    layer: str | None = None,
    form: str | None = None,
    policy: PolicyLike | None = None,
    at: Mapping[str, float] | None = None,
    trajectories: int = 0,
    scene: int | None = None,
    width: int | None = None,
    frames: int = DEFAULT_FRAMES,
    seed: int = 0,
    progress: ProgressCallback | None = None,
) -> None:
    """Draw a world, a policy file, a lesson, or what `solve`, `run` or `optimize` gave, as `path`'s extension says.

    It is drawn solved unless `blank`. A `.gif` plays a run again, and a lesson with no `scene` is a `.pdf` handout.
    A `.html` is a web page that plays a recording. With `blank`, a lesson's answers are left out of it.
    `at` holds some axes of the states at these values. `trajectories` draws so many episodes on a grid or a track.
    """
    extension, report = checked_extension(path), progress or no_progress
    if isinstance(source, str | Path) and is_lesson(source):
        lesson = open_lesson(source)
        lesson = lesson.model_copy(update={"title": lesson.title or Path(source).stem})
        with error_location(source):
            if layer or form or policy is not None or at or trajectories or extension == ".gif":
                raise InputError("a scene is drawn as it was saved. Give no options for its view, and no .gif.")
            data = _lesson(lesson, scene, not blank, extension, width, report)
    elif scene is not None:
        raise InputError("only a lesson has scenes. Name one, or leave the scene out.")
    elif extension == ".html":
        data = page_of(source, blank, layer, form, policy, at, trajectories, seed, report).html.encode()
    else:
        board = _viewed(_board(source, blank, layer, form, policy, seed), at or {}, trajectories)
        if extension == ".gif":
            data = gif_bytes(_replayed(board, frames, report), width)
        else:
            data = _picture(board_figure(*with_search_board(board)), extension, width)
    write_atomically(path, data)


def page_of(
    source: WorldLike | Result | Paths,
    blank: bool = False,
    layer: str | None = None,
    form: str | None = None,
    policy: PolicyLike | None = None,
    at: Mapping[str, float] | None = None,
    trajectories: int = 0,
    seed: int = 0,
    progress: ProgressCallback = no_progress,
) -> "WebPage":
    """A blank figure, a finite horizon and a policy file's tables have no run behind them, and are one picture."""
    from rlsim.api.web_page import web_page

    source = source if isinstance(source, Result | Paths) else load(source)
    board = _viewed(_board(source, blank, layer, form, policy, seed), at or {}, trajectories)
    is_from_file = isinstance(source, World) and source.note == FROM_POLICY_NOTE and board.snapshot
    plays = not (blank or is_from_file or isinstance(source, HorizonResult))
    seed = source.problem.seed if isinstance(source, Result) else seed
    return web_page(board, source.name if isinstance(source, World) else source.title, plays, seed, progress)


def checked_extension(path: str | Path) -> str:
    """The extension of the output path. A path that cannot be written is refused now, before any work is done."""
    extension = extension_of(path, (*IMAGE_EXTENSIONS, ".gif", ".html"))
    check_writable(path)
    return extension


def _picture(figure: Figure, extension: str, width: int | None) -> bytes:
    return png_bytes(figure, width) if extension == ".png" else FIGURE_FORMATS[extension](figure)


def _lesson(
    lesson: Lesson, scene: int | None, revealed: bool, extension: str, width: int | None, report: ProgressCallback
) -> bytes:
    from rlsim.drawing.documents.handout import handout_pdf
    from rlsim.drawing.documents.offscreen_scene import scene_figure
    from rlsim.drawing.web.page import lesson_page

    if scene is None and extension == ".html":
        return lesson_page(lesson, revealed, report).encode()
    if scene is None and extension == ".pdf":
        return handout_pdf(lesson, revealed, report)
    if scene is None or not 1 <= scene <= len(lesson.scenes):
        raise InputError(f"choose a scene from 1 to {len(lesson.scenes)}, or none for a .pdf or .html of them all.")
    if isinstance(chosen := lesson.scenes[scene - 1], DamagedScene):
        raise InputError(chosen.problem)
    if extension == ".html":
        return lesson_page(lesson.model_copy(update={"scenes": (chosen,)}), revealed, report).encode()
    return _picture(scene_figure(chosen, revealed), extension, width)


def _board(
    source: Any, blank: bool, layer: str | None, form: str | None, policy: PolicyLike | None, seed: int
) -> Board:
    if not isinstance(source, Result | Paths):
        source = load(source)
        source = optimize(source, seed=seed) if source.subject.has(Capability.LOSS) else source
    world = source.world if isinstance(source, Result) else source
    painter = painter_for(world.landscape if isinstance(world, Paths) else world.subject)
    chosen, form = (
        _chosen("layer", layer, painter.layers),
        _chosen("form", form, (*painter.forms, WORLD, *(each.name for each in run_forms()))),
    )
    if isinstance(world, Paths):
        race = world.board.snapshot
        assert race is not None
        if blank:  # hiding the exact answer also hides the paths to come
            view = ViewState(form=form, hidden=frozenset({Hideable.EXACT}))
            return Board(world.landscape, snapshot=start_run(race.setup).snapshot(), view=view)
        return solved_board(race.setup.problem, race, form=form)
    snapshot, problem = (source.snapshot, source.problem) if isinstance(source, Result) else (None, world.problem(seed))
    if isinstance(source, World) and policy is None and not blank:
        snapshot, policy = _exported(world, problem, chosen)
    if policy is not None:
        snapshot, problem, chosen = None, _painted(world, policy, seed).problem(seed), chosen or BoardLayer.POLICY
    if snapshot and any(each.needs_curves for each in run_forms() if each.name == form):
        snapshot = _with_curves(snapshot)
    shown = BoardLayer(chosen or BoardLayer.VALUES)
    if isinstance(source, HorizonResult) and policy is None and not blank:
        return horizon_board(problem, source.solution, shown, form)
    return blank_board(problem, shown, form) if blank else solved_board(problem, snapshot, shown, form)


def _with_curves(snapshot: Snapshot) -> Snapshot:
    """The run is played again on a timeline, which samples its curves."""
    timeline = Timeline(snapshot.setup)
    timeline.advance(RunLimit(ticks=snapshot.counts.ticks))
    return replace(snapshot, curves=timeline.snapshot().curves)


def _viewed(board: Board, at: Mapping[str, float], trajectories: int) -> Board:
    painter, coordinates = painter_for(board.subject), board.mdp.coordinates if board.mdp else None
    axes = dict(zip(coordinates.axes, coordinates.lattice.values, strict=True)) if coordinates else {}
    _chosen("form", board.view.form, painter.offered_forms(board))
    if trajectories and not painter.draws_trajectories:
        raise InputError("trajectories: they are drawn only on a grid or a racetrack.")
    view = board.view.changed(camera=board.view.camera | dict(at), trajectories=trajectories)
    for axis in at:
        if axis not in axes:
            raise InputError(f"at: this world has no axis {axis!r:.60}. {did_you_mean(axis, axes)}")
        if view.camera[axis] not in (values := axes[axis]):
            raise InputError(f"at: no state has {axis} = {at[axis]}. It runs from {values[0]:g} to {values[-1]:g}.")
    return replace(board, view=view)


def _exported(world: World, problem: CompiledWorld, layer: str) -> tuple[Snapshot | None, PolicyLike | None]:
    """For a world that was opened from a policy file: the file's learned tables, or else its policy."""
    if problem.simulator and world.note == FROM_POLICY_NOTE:
        setup, data = RunSetup(problem, RunOptions(algorithms=("semi-gradient-sarsa",))), read_json(world.origin)
        with error_location(world.origin):
            function = function_for(data, problem.simulator)
        return Snapshot(setup, RunCounts(ticks=1), StopReason.REACHED, function=function), None
    file = read_policy_file(world.origin) if world.note == FROM_POLICY_NOTE else None
    is_optimum = file and file.source.get("algorithm") == "exact" and "horizon" not in file.source
    if file is None or (is_optimum and layer != BoardLayer.POLICY):
        return None, None
    if layer == BoardLayer.VISITS:
        raise InputError(f"{world.origin}: a policy file holds no visits. Choose another layer.")
    if layer == BoardLayer.POLICY or not file.values:
        return None, world.origin
    with error_location(world.origin):
        return snapshot_from_policy_file(file, problem), None


def _painted(world: World, policy: PolicyLike, seed: int) -> World:
    keyword = policy if isinstance(policy, str) else ""
    if keyword == "painted":
        return world
    if keyword == "uniform":
        return world.changed(policy={})
    named = load_named_policy(solve(world, seed=seed) if keyword == "optimal" else policy, world.problem(seed).mdp)
    return world.changed(policy=named)


def _chosen(what: str, given: str | None, offered: Sequence[str]) -> str:
    wanted = (given or "").lower().replace("-", " ")
    if wanted and wanted not in offered:
        raise InputError(f"{what}: this world has no {what} {given!r:.60}. {did_you_mean(wanted, map(str, offered))}")
    return wanted


def _replayed(board: Board, frames: int, report: ProgressCallback) -> Iterator[Figure]:
    """Frames of the board's run, which is run again from the start with the same seed."""
    if board.snapshot is None or not board.snapshot.counts.steps + board.snapshot.counts.sweeps:
        raise InputError("a GIF shows a run. Give an algorithm and a length, as in -a sarsa --episodes 100.")
    setup, counts = board.snapshot.setup, board.snapshot.counts
    unit = "sweeps" if counts.sweeps >= _MIN_SWEEP_FRAMES else "ticks"
    run, slicer = start_run(setup, measured=False), TimeSlicer(0.05)
    shown = frame_counts(1, getattr(counts, unit), frames)
    for frame, count in enumerate(shown):
        while slicer.slice(run, RunLimit(**{unit: count}), Breakpoints()) is StopReason.PAUSED:
            report(frame / len(shown))
        report(frame / len(shown))
        snapshot = run.snapshot()
        if snapshot.setup.problem is setup.problem:
            now = replace(board, snapshot=replace(snapshot, reference=board.snapshot.reference), still=False)
        else:  # the world changes on the way
            now = offscreen_board(snapshot.setup.problem, board.view, snapshot)
        yield board_figure(*with_search_board(now, progress_text(snapshot)))
