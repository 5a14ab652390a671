"""Which contest is on show, and the undoable edits of it."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any

from PySide6.QtCore import QObject, Signal

from rlsim.algorithms.catalogue import choose
from rlsim.core.errors import InputError
from rlsim.gui.models.document import Replace
from rlsim.gui.models.session import Session
from rlsim.runs.comparable import entrants, fitting_metrics
from rlsim.runs.comparison import USUAL_LENGTHS, Comparison, Metric
from rlsim.runs.contest import Contest
from rlsim.runs.metrics import METRICS
from rlsim.runs.options import Options
from rlsim.runs.saved import Saved
from rlsim.runs.setup import Setup
from rlsim.runs.telling import as_boards, as_study, studiable, telling_boards, telling_curves
from rlsim.worlds.world import World


class Mode(IntEnum):
    CURVES = 0
    STUDY = 1
    BOARDS = 2


def mode_of(contest: Contest) -> Mode:
    return Mode.BOARDS if not contest.comparison else Mode.STUDY if contest.comparison.study else Mode.CURVES


def plans(text: str) -> bool:
    """Planners are counted in sweeps and learners are not, so the two cannot share a contest."""
    return choose(text).algorithm.unit == "sweeps"


class Contests(QObject):
    """It remembers one contest for each mode, for as long as the world stays open."""

    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.contest: Contest | None = None
        self.waiting = False  # a new world has opened, and what suits it is known only once it is compiled
        self._session = session
        self._chosen: dict[Mode, Contest] = {}
        session.unloading.connect(self._forget)
        session.loaded.connect(self._close_on_landscape)
        session.runner.analysed.connect(self._reopen)
        session.optionsChanged.connect(self._follow_live_board)

    def open(self, mode: Mode) -> None:
        self._start(self._chosen.get(mode) or self._suggestion(mode))

    def show(self, contest: Contest | None) -> None:
        """Replace what is on show; with None, close the page. An `InputError` changes nothing."""
        if contest:
            self._check(contest)
        self._start(contest)
        self._remember()

    def edit(self, text: str, gesture: object = None, **changes: Any) -> None:
        """One undo step. An `InputError` changes nothing."""
        if self.contest and (edited := self.contest.changed(**changes)) != self.contest:
            self._check(edited)
            Replace(text, self._put_edit, self.contest, edited, gesture).push_onto(self._session.document.undo_stack)

    def ask(self, text: str, gesture: object = None, **changes: Any) -> None:
        """Edit the comparison. Its unit, its metric and its study follow where they would no longer fit."""
        if self.contest and self.contest.comparison:
            self.edit(text, gesture, comparison=self._fitted(self.contest.comparison.changed(**changes)))

    def metrics(self, comparison: Comparison) -> list[Metric]:
        """Those that fit the world and the algorithms, and give away nothing that is hidden."""
        analysis, hiding = self._session.analysis, bool(self._session.view.hidden)
        if analysis.mdp is None:
            return [comparison.metric]
        setup = Setup(analysis.problem, Options(algorithms=comparison.algorithms, seed=analysis.problem.seed))
        return [name for name in fitting_metrics(setup, comparison) if not (hiding and METRICS[name].exact)]

    def _fitted(self, comparison: Comparison) -> Comparison:
        if plans(comparison.algorithms[0]) != (comparison.unit == "sweeps"):
            unit = choose(comparison.algorithms[0]).algorithm.unit
            comparison = comparison.changed(**{comparison.unit: None, unit: USUAL_LENGTHS[unit]})
        if (metrics := self.metrics(comparison)) and comparison.metric not in metrics:
            comparison = comparison.changed(metric=metrics[0])
        if comparison.study and comparison.study.parameter not in (shared := studiable(comparison.algorithms)):
            if not shared:
                raise InputError("A study needs a parameter that all its algorithms have. Remove one of them first.")
            comparison = as_study(comparison, next(iter(shared))).comparison or comparison
        return comparison

    def _check(self, contest: Contest) -> None:
        if not isinstance(self._session.document.subject, World):
            raise InputError("Optimizers race on the landscape itself. Compare is for worlds with states and actions.")
        shared = Setup(self._session.runner.problem, self._session.options.changed(algorithms=contest.algorithms))
        for board in contest.boards:
            board.setup(shared)
        if len({plans(board.algorithm) for board in contest.boards}) > 1:
            raise InputError("A planner and a learner cannot step together. Give all the boards one or the other.")
        if contest.comparison:
            entrants(shared, contest.comparison)  # every value of a study must suit every algorithm

    def _suggestion(self, mode: Mode) -> Contest:
        """The study and the boards begin with the algorithms of the curves."""
        name, own = self._session.document.subject.name, self._chosen.get(Mode.CURVES)
        curves = own or telling_curves(name, self._session.analysis.mdp)
        if mode is Mode.BOARDS:
            return as_boards(own.algorithms) if own else telling_boards(name, curves.algorithms)
        asked = curves.comparison and self._fitted(curves.comparison)
        return as_study(asked) if mode is Mode.STUDY and asked else curves.changed(comparison=asked)

    def _start(self, contest: Contest | None) -> None:
        """Boards begin again, from as far as they are said to have run."""
        saved = [board.saved for board in contest.boards] if contest else []
        if contest and saved:
            contest = contest.changed(boards=[board.changed(saved=None) for board in contest.boards])
        self._put(contest, saved)

    def _put_edit(self, contest: Contest) -> None:
        """An undo reopens the page, so that nothing ever changes out of sight."""
        self._put(contest)
        self._remember()

    def _put(self, contest: Contest | None, saved: Sequence[Saved | None] = ()) -> None:
        session, had_boards = self._session, self.contest and self.contest.boards and not self.waiting
        self.contest, self.waiting = contest, False
        boards = contest.boards if contest else ()
        if boards and session.options.algorithms != (boards[0].algorithm,):
            session.put_options(session.options.changed(algorithms=(boards[0].algorithm,)))
        if boards or had_boards:
            session.runner.set_rivals(boards[1:], saved)
        self.changed.emit()

    def _remember(self) -> None:
        if self.contest:
            self._chosen[mode_of(self.contest)] = self.contest

    def _forget(self) -> None:
        self._chosen, self.waiting = {}, self.contest is not None
        self.changed.emit()

    def _close_on_landscape(self) -> None:
        if not isinstance(self._session.document.subject, World):
            self._put(None)

    def _reopen(self) -> None:
        if self.contest and self.waiting:
            self.open(mode_of(self.contest))

    def _follow_live_board(self) -> None:
        """Undoing an edit from before the page was opened may give the live board another algorithm."""
        if self.contest and self.contest.boards and not self.waiting:
            (live, *rivals), text = self.contest.boards, self._session.options.algorithms[0]
            if live.algorithm != text:
                alike = [
                    rival if plans(rival.algorithm) == plans(text) else live.changed(algorithm=text) for rival in rivals
                ]
                self._put(self.contest.changed(boards=[live.changed(algorithm=text), *alike]))
