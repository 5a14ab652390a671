"""A scene with no window: its boards before or after its reveals, for handouts, pictures and thumbnails."""

import time
from contextlib import closing
from dataclasses import dataclass, replace

from rlsim.core.errors import InputError
from rlsim.core.progress import CancelCheck, RunLimit, StopReason, never_cancelled
from rlsim.drawing.board import Board
from rlsim.drawing.charts.data import ChartData, curve_chart
from rlsim.drawing.charts.renderer import chart_data_figure, chart_figure
from rlsim.drawing.documents.poll_questions import PollQuestion, build_question
from rlsim.drawing.export.figure import Figure, board_figure
from rlsim.drawing.offscreen_board import offscreen_board
from rlsim.drawing.painter import painter_for
from rlsim.drawing.rlhf_boards import page_boards
from rlsim.drawing.search.boards import search_board
from rlsim.drawing.sweep_boards import with_sweep_board
from rlsim.drawing.theme import PRINT
from rlsim.files.formats.lesson_file import subject_of
from rlsim.lessons.lesson import SavedBoard, Scene
from rlsim.lessons.reveal_keys import with_reveals
from rlsim.runs.compare.parallel import compare
from rlsim.runs.compare.plot_data import comparison_plot
from rlsim.runs.compare.spec import ComparisonResult, ComparisonSpec
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.legend_labels import board_captions
from rlsim.runs.metrics import progress_text
from rlsim.runs.race.run import RaceSnapshot
from rlsim.runs.setup import RunSetup, can_continue
from rlsim.runs.snapshot import LearningCurve, Snapshot
from rlsim.runs.timeline.timeline import Timeline
from rlsim.runs.view_state import BoardLayer, ViewState

_MAX_SECONDS = 60  # for a reveal's run
_SLICE_SECONDS = 0.05


@dataclass(frozen=True, eq=False)
class OffscreenScene:
    live: Board
    boards: tuple[Board, ...]  # all that are in sight, in order
    captions: tuple[str, ...]  # one for each, where there are several
    compare: ComparisonSpec | None
    asked: PollQuestion | None

    def compared(self, meanwhile: CancelCheck = never_cancelled) -> ComparisonResult | None:
        """Its comparison, run to the end."""
        if not (self.compare and self.compare.comparison and self.live.snapshot):
            return None
        results = compare(self.live.snapshot.setup, self.compare.comparison)
        with closing(results):
            while (latest := next(results)).progress < 1:
                meanwhile()
        return latest

    def figure(self, meanwhile: CancelCheck = never_cancelled) -> Figure:
        if self.compare and (compared := self.compared(meanwhile)):
            return chart_figure(comparison_plot(compared, self.compare, exact=not self.live.view.hidden))
        return board_figure(self.boards, self.captions)

    def curve(self, key: str) -> Figure | None:
        """The live run's curve of that key, or else its first. None while it could give something hidden away."""
        snapshot = self.live.snapshot
        if self.compare or self.live.view.hidden or not (snapshot and snapshot.curves):
            return None
        return chart_data_figure(run_chart(snapshot.curves.get(key) or next(iter(snapshot.curves.values())), snapshot))


def run_chart(curve: LearningCurve, snapshot: Snapshot) -> ChartData:
    racing = isinstance(snapshot.extra, RaceSnapshot)  # a racer keeps its colour when it is also pre-trained
    return curve_chart(curve, len(snapshot.setup.choices) if racing else len(PRINT.series), snapshot)


class SceneRun:
    """A scene's runs and its view, as its reveals leave them. Its timelines may be moved to other moments."""

    def __init__(self, scene: Scene, timeline: Timeline | None = None, on_screen: Snapshot | None = None) -> None:
        """A `timeline` takes the place of the scene's own world and run. `on_screen` is the moment that the scene was
        made from, which still has the latest moves and update, where a run that is saved as its tables does not."""
        self._on_screen = on_screen
        self.scene, self.timeline, self.clicks = scene, timeline or _timeline(scene), 0
        self.view, self.compare = scene.opening_view, scene.compare
        self._pinned = [_timeline(pin).snapshot() for pin in scene.pinned]
        self._competitors: list[Timeline] = []

    @property
    def answered(self) -> bool:
        return self.clicks >= len(self.scene.clicks)

    @property
    def timelines(self) -> list[Timeline]:
        """Those of the boards that stand side by side, or else the scene's own."""
        if self.compare and not self._competitors:
            self._competitors = [Timeline(each.setup(self.timeline.setup), each.saved) for each in self.compare.boards]
        return self._competitors or [self.timeline]

    def reveal(self, meanwhile: CancelCheck = never_cancelled) -> None:
        """Make the next reveal."""
        reveal, timeline = self.scene.clicks[self.clicks], self.timeline
        self.clicks += 1
        self.view, self.compare = reveal.seen(self.view, last=self.answered), reveal.compare or self.compare
        if reveal.compare or reveal.changes:
            self._competitors = []
        if reveal.changes:
            setting = timeline.setup.subject, timeline.setup.options
            subject, options = with_reveals(setting, setting, {}, reveal.changes)
            setup = RunSetup(CompiledWorld(subject, options.seed), options)
            if can_continue(timeline.setup, setup):
                timeline.change(setup)
            else:
                self.timeline = timeline = Timeline(setup)
        for each in dict.fromkeys([timeline, *self.timelines]) if reveal.run_to else ():
            if not _reaches(each, RunLimit(**reveal.run_to), meanwhile):
                title = self.scene.title
                raise InputError(f"a reveal of {title!r} runs for over {_MAX_SECONDS} seconds. Shorten its run_to.")

    def shown(self, view: ViewState | None = None, asking: bool = True) -> OffscreenScene:
        """What is in sight now. Unless it is `asking`, there is no poll and no result is held back."""
        scene, view, spec = self.scene, view or self.view, self.compare
        live = _board(self._on_screen if self._on_screen and asking else self.timeline.snapshot(), view)
        selected = live.mdp.states.find(scene.selected) if live.mdp and scene.selected else None
        live = replace(live, selected=selected, predicting=asking and scene.predicting and not self.answered)
        asked = build_question(scene.poll, live) if scene.poll and asking else None
        live = replace(live, marks=asked.marks(self.answered)) if asked else live
        if spec and spec.boards:
            boards = tuple(replace(_board(each.snapshot(), view), still=True) for each in self.timelines)
            return OffscreenScene(live, boards, tuple(board_captions(spec.boards, live.subject)), spec, asked)
        pages = [scene.page or "judge", *(reveal.page for reveal in scene.clicks[: self.clicks] if reveal.page)]
        if pair := page_boards(live, pages[-1]):
            return OffscreenScene(live, tuple(pair.values()), tuple(filter(None, pair)), spec, asked)
        boards = (*(replace(_board(pin, view), still=True) for pin in self._pinned), live)
        captions = tuple(progress_text(board.snapshot) for board in boards if board.snapshot)
        if not scene.pinned and (sweeps := with_sweep_board(live)):
            boards, captions = sweeps
        if search := search_board(live):
            boards, captions = (*boards, search), (*captions, search.title)
        if scene.exact_beside:
            boards += (replace(live, view=view.changed(layer=BoardLayer.EXACT), marks=()),)
            captions += (painter_for(live.subject).exact_title.removesuffix(" answer"),)
        return OffscreenScene(live, boards, captions if len(boards) > 1 else (), spec, asked)


def offscreen_scene(scene: Scene, clicks: int = 0, meanwhile: CancelCheck = never_cancelled) -> OffscreenScene:
    """The scene after some of its reveals."""
    run = SceneRun(scene)
    for _ in scene.clicks[:clicks]:
        run.reveal(meanwhile)
    return run.shown()


def scene_figure(scene: Scene, revealed: bool, meanwhile: CancelCheck = never_cancelled) -> Figure:
    """What it shows, without its words, as it opens or after its last reveal."""
    return offscreen_scene(scene, len(scene.clicks) if revealed else 0, meanwhile).figure(meanwhile)


def saved_board(moment: SavedBoard, view: ViewState) -> Board:
    return _board(_timeline(moment).snapshot(), view)


def _reaches(timeline: Timeline, until: RunLimit, meanwhile: CancelCheck) -> bool:
    deadline = time.monotonic() + _MAX_SECONDS
    while timeline.advance(until, _SLICE_SECONDS) is StopReason.PAUSED:
        if time.monotonic() > deadline:
            return False
        meanwhile()
    return True


def _timeline(moment: SavedBoard) -> Timeline:
    return Timeline(RunSetup(CompiledWorld(subject_of(moment), moment.options.seed), moment.options), moment.run)


def _board(snapshot: Snapshot, view: ViewState) -> Board:
    return offscreen_board(snapshot.setup.problem, view, snapshot)
