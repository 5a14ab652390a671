"""Which contest is on show, and the undoable edits of it."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any

from PySide6.QtCore import QObject, Signal

from rlsim.algorithms.catalogue import choose
from rlsim.core.errors import InputError
from rlsim.gui.session.document import ReplaceCommand
from rlsim.gui.session.session import Session
from rlsim.runs.compare.defaults import as_boards, as_study, default_boards, default_curves, study_parameters
from rlsim.runs.compare.spec import DEFAULT_LENGTHS, ComparisonSpec, CurveComparison, Metric
from rlsim.runs.compare.validation import competitor_setups, fitting_metrics
from rlsim.runs.metrics import METRICS
from rlsim.runs.options import RunOptions, SavedRun
from rlsim.runs.setup import RunSetup
from rlsim.worlds.world import WorldSpec


class CompareMode(IntEnum):
    CURVES = 0
    STUDY = 1
    BOARDS = 2


def mode_of(contest: ComparisonSpec) -> CompareMode:
    return (
        CompareMode.BOARDS
        if not contest.comparison
        else CompareMode.STUDY
        if contest.comparison.study
        else CompareMode.CURVES
    )


def is_planner(text: str) -> bool:
    """Planners are counted in sweeps and learners are not, so the two cannot share a contest."""
    return choose(text).algorithm.unit == "sweeps"


class ComparisonDocument(QObject):
    """It remembers one contest for each mode, for as long as the world stays open."""

    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.contest: ComparisonSpec | None = None
        self.waiting = False  # a new world has opened, and what suits it is known only once it is compiled
        self._session = session
        self._chosen: dict[CompareMode, ComparisonSpec] = {}
        session.unloading.connect(self._forget)
        session.loaded.connect(self._close_on_landscape)
        session.pipeline.analysed.connect(self._reopen)
        session.optionsChanged.connect(self._follow_live_board)

    def open(self, mode: CompareMode) -> None:
        self._start(self._chosen.get(mode) or self._suggestion(mode))

    def show(self, contest: ComparisonSpec | None) -> None:
        """Replace what is on show; with None, close the page. An `InputError` changes nothing."""
        if contest:
            self._check(contest)
        self._start(contest)
        self._remember()

    def edit(self, text: str, gesture: object = None, **changes: Any) -> None:
        """One undo step. An `InputError` changes nothing."""
        if self.contest and (edited := self.contest.changed(**changes)) != self.contest:
            self._check(edited)
            ReplaceCommand(text, self._put_edit, self.contest, edited, gesture).push_onto(
                self._session.document.undo_stack
            )

    def ask(self, text: str, gesture: object = None, **changes: Any) -> None:
        """Edit the comparison. Its unit, its metric and its study follow where they would no longer fit."""
        if self.contest and self.contest.comparison:
            self.edit(text, gesture, comparison=self._fitted(self.contest.comparison.changed(**changes)))

    def metrics(self, comparison: CurveComparison) -> list[Metric]:
        """Those that fit the world and the algorithms, and give away nothing that is hidden."""
        analysis, hiding = self._session.analysis, bool(self._session.view.hidden)
        if analysis.mdp is None:
            return [comparison.metric]
        setup = RunSetup(analysis.problem, RunOptions(algorithms=comparison.algorithms, seed=analysis.problem.seed))
        return [name for name in fitting_metrics(setup, comparison) if not (hiding and METRICS[name].exact)]

    def _fitted(self, comparison: CurveComparison) -> CurveComparison:
        if is_planner(comparison.algorithms[0]) != (comparison.unit == "sweeps"):
            unit = choose(comparison.algorithms[0]).algorithm.unit
            comparison = comparison.changed(**{comparison.unit: None, unit: DEFAULT_LENGTHS[unit]})
        if (metrics := self.metrics(comparison)) and comparison.metric not in metrics:
            comparison = comparison.changed(metric=metrics[0])
        if comparison.study and comparison.study.parameter not in (shared := study_parameters(comparison.algorithms)):
            if not shared:
                raise InputError("A study needs a parameter that all its algorithms have. Remove one of them first.")
            comparison = as_study(comparison, next(iter(shared))).comparison or comparison
        return comparison

    def _check(self, contest: ComparisonSpec) -> None:
        if not isinstance(self._session.document.subject, WorldSpec):
            raise InputError("Optimizers race on the landscape itself. Compare is for worlds with states and actions.")
        shared = RunSetup(self._session.pipeline.problem, self._session.options.changed(algorithms=contest.algorithms))
        for board in contest.boards:
            board.setup(shared)
        if len({is_planner(board.algorithm) for board in contest.boards}) > 1:
            raise InputError("A planner and a learner cannot step together. Give all the boards one or the other.")
        if contest.comparison:
            competitor_setups(shared, contest.comparison)  # every value of a study must suit every algorithm

    def _suggestion(self, mode: CompareMode) -> ComparisonSpec:
        """The study and the boards begin with the algorithms of the curves."""
        name, own = self._session.document.subject.name, self._chosen.get(CompareMode.CURVES)
        curves = own or default_curves(name, self._session.analysis.mdp)
        if mode is CompareMode.BOARDS:
            return as_boards(own.algorithms) if own else default_boards(name, curves.algorithms)
        asked = curves.comparison and self._fitted(curves.comparison)
        return as_study(asked) if mode is CompareMode.STUDY and asked else curves.changed(comparison=asked)

    def _start(self, contest: ComparisonSpec | None) -> None:
        """Boards begin again, from as far as they are said to have run."""
        saved = [board.saved for board in contest.boards] if contest else []
        if contest and saved:
            contest = contest.changed(boards=[board.changed(saved=None) for board in contest.boards])
        self._put(contest, saved)

    def _put_edit(self, contest: ComparisonSpec) -> None:
        """An undo reopens the page, so that nothing ever changes out of sight."""
        self._put(contest)
        self._remember()

    def _put(self, contest: ComparisonSpec | None, saved: Sequence[SavedRun | None] = ()) -> None:
        session, had_boards = self._session, self.contest and self.contest.boards and not self.waiting
        self.contest, self.waiting = contest, False
        boards = contest.boards if contest else ()
        if boards and session.options.algorithms != (boards[0].algorithm,):
            session.put_options(session.options.changed(algorithms=(boards[0].algorithm,)))
        if boards or had_boards:
            session.pipeline.set_competitors(boards[1:], saved)
        self.changed.emit()

    def _remember(self) -> None:
        if self.contest:
            self._chosen[mode_of(self.contest)] = self.contest

    def _forget(self) -> None:
        self._chosen, self.waiting = {}, self.contest is not None
        self.changed.emit()

    def _close_on_landscape(self) -> None:
        if not isinstance(self._session.document.subject, WorldSpec):
            self._put(None)

    def _reopen(self) -> None:
        if self.contest and self.waiting:
            self.open(mode_of(self.contest))

    def _follow_live_board(self) -> None:
        """Undoing an edit from before the page was opened may give the live board another algorithm."""
        if self.contest and self.contest.boards and not self.waiting:
            (live, *competitors), text = self.contest.boards, self._session.options.algorithms[0]
            if live.algorithm != text:
                alike = [
                    rival if is_planner(rival.algorithm) == is_planner(text) else live.changed(algorithm=text)
                    for rival in competitors
                ]
                self._put(self.contest.changed(boards=[live.changed(algorithm=text), *alike]))
