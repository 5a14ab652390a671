"""A scene with no window: its boards before or after its reveals, for handouts, pictures and thumbnails."""

import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace

from rlsim.core.errors import InputError
from rlsim.core.progress import Stop, Until
from rlsim.drawing.board import Board, Mark, Tone
from rlsim.drawing.charts import chart_figure
from rlsim.drawing.feedback import (
    CLIP_CAPTIONS,
    REWARD_CAPTIONS,
    clip_board,
    feedback_of,
    learned_reward_board,
    true_reward_board,
)
from rlsim.drawing.figures import Figure, board_figure
from rlsim.drawing.posing import posed
from rlsim.drawing.theme import PRINT
from rlsim.files.lesson_file import subject_of
from rlsim.lessons.answers import Asked, ask
from rlsim.lessons.lesson import Moment, Scene
from rlsim.runs.comparing import compare
from rlsim.runs.comparison import Compared
from rlsim.runs.contest import Contest
from rlsim.runs.counting import progress_text
from rlsim.runs.labels import captions_of
from rlsim.runs.plotted import plotted
from rlsim.runs.problem import Problem
from rlsim.runs.race import Standings
from rlsim.runs.setup import Setup
from rlsim.runs.snapshot import Snapshot
from rlsim.runs.timeline import Timeline
from rlsim.runs.view import Layer, View

Meanwhile = Callable[[], object]  # called often during a long run, which it can end by raising

_MOST_SECONDS = 60  # for a reveal's run
_SLICE_SECONDS = 0.05


@dataclass(frozen=True, eq=False)
class Staged:
    live: Board
    boards: tuple[Board, ...]  # all that are in sight, in order
    captions: tuple[str, ...]  # one for each, where there are several
    contest: Contest | None
    asked: Asked | None

    def compared(self, meanwhile: Meanwhile = tuple) -> Compared | None:
        """Its comparison, run to the end."""
        if not (self.contest and self.contest.comparison and self.live.snapshot):
            return None
        results = compare(self.live.snapshot.setup, self.contest.comparison)
        with closing(results):
            while (latest := next(results)).progress < 1:
                meanwhile()
        return latest

    def figure(self, meanwhile: Meanwhile = tuple) -> Figure:
        if self.contest and (compared := self.compared(meanwhile)):
            return chart_figure(plotted(compared, self.contest, exact=not self.live.view.hidden))
        return board_figure(self.boards, self.captions)

    def curve(self, key: str) -> Figure | None:
        """The live run's curve of that key, or else its first. None while it could give something hidden away."""
        snapshot = self.live.snapshot
        if self.contest or self.live.view.hidden or not (snapshot and snapshot.curves):
            return None
        curve = snapshot.curves.get(key) or next(iter(snapshot.curves.values()))
        racing = isinstance(snapshot.extra, Standings)  # a racer keeps its colour when it is also pre-trained
        return chart_figure(curve, len(snapshot.setup.choices) if racing else len(PRINT.series))


def staged(scene: Scene, clicks: int = 0, meanwhile: Meanwhile = tuple) -> Staged:
    """The scene after some of its reveals."""
    timeline, view, contest = _timeline(scene), scene.opening_view, scene.contest
    for count, reveal in enumerate(scene.clicks[:clicks], 1):
        view, contest = reveal.seen(view, last=count == len(scene.clicks)), reveal.contest or contest
        if reveal.changes:
            setup = timeline.setup
            timeline.change(setup.changed(Problem(setup.subject.changed(**reveal.changes), setup.options.seed)))
        if reveal.run_to and not _reaches(timeline, Until(**reveal.run_to), meanwhile):
            raise InputError(f"a reveal of {scene.title!r} runs for over {_MOST_SECONDS} seconds. Shorten its run_to.")
    answered = clicks >= len(scene.clicks)
    live = _board(timeline.snapshot(), view)
    selected = live.mdp.states.find(scene.selected) if live.mdp and scene.selected else None
    live = replace(live, selected=selected, predicting=scene.predicting and not answered)
    asked = ask(scene.poll, live) if scene.poll else None
    live = replace(live, marks=poll_marks(asked, answered)) if asked else live
    if contest and contest.boards:
        rivals = [Timeline(board.setup(timeline.setup), board.saved) for board in contest.boards]
        boards = tuple(_board(rival.snapshot(), view) for rival in rivals)
        return Staged(live, boards, tuple(captions_of(contest.boards, live.subject)), contest, asked)
    pages = [scene.page or "Judge", *(reveal.page for reveal in scene.clicks[:clicks] if reveal.page)]
    if pair := _feedback_boards(live, pages[-1]):
        return Staged(live, tuple(pair.values()), tuple(pair), contest, asked)
    boards = (*(moment_board(pin, view) for pin in scene.pinned), live)
    captions = tuple(progress_text(board.snapshot) for board in boards if board.snapshot)
    if scene.exact_beside:
        boards += (replace(live, view=view.changed(layer=Layer.EXACT), marks=()),)
        captions += ("Exact",)
    return Staged(live, boards, captions if len(boards) > 1 else (), contest, asked)


def scene_figure(scene: Scene, revealed: bool, meanwhile: Meanwhile = tuple) -> Figure:
    """What it shows, without its words, as it opens or after its last reveal."""
    return staged(scene, len(scene.clicks) * revealed, meanwhile).figure(meanwhile)


def moment_board(moment: Moment, view: View) -> Board:
    return _board(_timeline(moment).snapshot(), view)


def poll_marks(asked: Asked, revealed: bool) -> tuple[Mark, ...]:
    """The reason, or until then a ring round what is being asked about."""
    if not revealed:
        return (Mark(asked.about, "?"),) if asked.about else ()
    return tuple(Mark(entry, text, Tone.GOOD if good else Tone.BAD) for entry, text, good in asked.pointers)


def _feedback_boards(live: Board, page: str) -> dict[str, Board]:
    """What a page of human feedback shows in place of the world, by caption."""
    feedback = feedback_of(live)
    if feedback and page == "Judge":
        clips = (clip_board(feedback, each, len(each), live.view) for each in feedback.belief.question.outcomes)
        return dict(zip(CLIP_CAPTIONS, clips, strict=True))
    if feedback and page == "Rewards":
        learned, true = REWARD_CAPTIONS
        boards = {learned: learned_reward_board(feedback, live.view)}
        if not live.view.hidden and live.exact:
            boards[true] = true_reward_board(feedback, live.exact.policy)
        return boards
    return {}


def _reaches(timeline: Timeline, until: Until, meanwhile: Meanwhile) -> bool:
    deadline = time.monotonic() + _MOST_SECONDS
    while timeline.advance(until, _SLICE_SECONDS) is Stop.PAUSED:
        if time.monotonic() > deadline:
            return False
        meanwhile()
    return True


def _timeline(moment: Moment) -> Timeline:
    return Timeline(Setup(Problem(subject_of(moment), moment.options.seed), moment.options), moment.run)


def _board(snapshot: Snapshot, view: View) -> Board:
    return posed(snapshot.setup.problem, view, snapshot)
