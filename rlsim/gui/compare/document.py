"""The comparison that the Compare page shows, and its undoable edits."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any

from PySide6.QtCore import QObject, Signal

from rlsim.algorithms.catalogue import choose
from rlsim.core.errors import InputError
from rlsim.core.subject import Capability, Subject
from rlsim.gui.session.document import ReplaceCommand
from rlsim.gui.session.session import Session
from rlsim.runs.compare.defaults import (
    as_boards,
    as_study,
    first_study,
    suggested_boards,
    suggested_curves,
    variable_keys,
)
from rlsim.runs.compare.spec import DEFAULT_LENGTHS, ComparisonSpec, CurveComparison, Metric, ParameterStudy
from rlsim.runs.compare.validation import fitting_metrics
from rlsim.runs.compare.variants import POLICY, SEED, WORLD, competitor_setups
from rlsim.runs.metrics import METRICS
from rlsim.runs.options import RunOptions, SavedRun
from rlsim.runs.setup import RunSetup


class CompareMode(IntEnum):
    CURVES = 0
    STUDY = 1
    BOARDS = 2


def mode_of(spec: ComparisonSpec) -> CompareMode:
    if spec.comparison is None:
        return CompareMode.BOARDS
    return CompareMode.STUDY if spec.comparison.studies else CompareMode.CURVES


def is_planner(text: str) -> bool:
    """Planners are counted in sweeps and learners are not, so the two cannot be compared."""
    return choose(text).algorithm.plans


def _following(comparison: CurveComparison, texts: Sequence[str]) -> list[ParameterStudy]:
    """The studies of a new list of algorithms. Each keeps its own if it stays in its place, or else a namesake's."""
    if len(texts) == len(comparison.algorithms):
        return list(comparison.own_studies)
    pairs = list(zip(comparison.algorithms, comparison.own_studies, strict=True))
    known = {choose(text).algorithm.name: study for text, study in pairs} | dict(pairs)
    return [known.get(text) or known.get(choose(text).algorithm.name, pairs[0][1]) for text in texts]


def _can_vary(key: str, algorithms: Sequence[str], subject: Subject) -> bool:
    """A key that has no slider, such as the seed, suits any algorithm."""
    keys = variable_keys(algorithms, subject)
    return key == SEED or key.startswith((POLICY, WORLD)) or key in keys


class ComparisonDocument(QObject):
    """The document remembers one comparison for each mode, for as long as the world stays open."""

    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.spec: ComparisonSpec | None = None
        self.waiting = False  # a new world is compiling, and `spec` is still the old world's
        self._session = session
        self._chosen: dict[CompareMode, ComparisonSpec] = {}
        session.unloading.connect(self._forget)
        session.loaded.connect(self._close_on_landscape)
        session.pipeline.analysed.connect(self._reopen)
        session.optionsChanged.connect(self._follow_live_board)

    @property
    def active(self) -> ComparisonSpec | None:
        """The comparison on show, or None while a new world is compiling."""
        return None if self.waiting else self.spec

    @property
    def comparison(self) -> CurveComparison | None:
        """The curves or the study on show."""
        return self.spec.comparison if self.spec else None

    def open(self, mode: CompareMode) -> None:
        try:
            self._start(self._chosen.get(mode) or self._default_spec(mode))
        except InputError as error:  # the comparison in the world's file is wrong
            self._session.tell(str(error))
            self._put(self.active)

    def show(self, spec: ComparisonSpec | None) -> None:
        """Replace what is on show; with None, close the page. An `InputError` changes nothing."""
        if spec:
            self._check(spec)
        self._start(spec)
        if self.spec:
            self._chosen[mode_of(self.spec)] = self.spec

    def edit(self, text: str, gesture: object = None, **changes: Any) -> None:
        """One undo step. An `InputError` changes nothing."""
        if self.spec and (edited := self.spec.changed(**changes)) != self.spec:
            self._check(edited)
            command = ReplaceCommand(text, self._put_edit, self.spec, edited, gesture)
            command.push_onto(self._session.document.undo_stack)

    def edit_comparison(self, text: str, gesture: object = None, **changes: Any) -> None:
        """Edit the curves or the study. The unit, the metric and the studied parameter change if they no longer fit."""
        if self.comparison:
            if self.comparison.own_studies and "algorithms" in changes:
                changes["own_studies"] = _following(self.comparison, changes["algorithms"])
            edited = self._fitted(self.comparison.changed(**changes))
            axis = {} if edited.metric == self.comparison.metric else {"y_range": None}
            self.edit(text, gesture, comparison=edited, **axis)

    def metrics(self, comparison: CurveComparison) -> list[Metric]:
        """The metrics that fit the world and the algorithms, and that reveal nothing hidden."""
        analysis, hiding = self._session.analysis, bool(self._session.view.hidden)
        if analysis.dynamics is None:
            return [comparison.metric]
        setup = RunSetup(analysis.problem, RunOptions(algorithms=comparison.algorithms, seed=analysis.problem.seed))
        return [name for name in fitting_metrics(setup, comparison) if not (hiding and METRICS[name].exact)]

    def _fitted(self, comparison: CurveComparison) -> CurveComparison:
        if is_planner(comparison.algorithms[0]) != (comparison.unit == "sweeps"):
            unit = choose(comparison.algorithms[0]).algorithm.unit
            comparison = comparison.changed(**{comparison.unit: None, unit: DEFAULT_LENGTHS[unit]})
        if (metrics := self.metrics(comparison)) and comparison.metric not in metrics:
            comparison = comparison.changed(metric=metrics[0])
        texts, subject, family = comparison.algorithms, self._session.document.subject, comparison.family
        if family and not _can_vary(family.parameter, texts, subject):
            comparison = comparison.changed(family=None)
        if comparison.study and _can_vary(comparison.study.parameter, texts, subject):
            return comparison
        if comparison.study and variable_keys(texts):
            return comparison.changed(study=first_study(texts, subject), family=None)
        own = [
            study if _can_vary(study.parameter, [text], subject) else first_study([text], subject)
            for study, text in zip(comparison.studies, texts, strict=False)
        ]
        return comparison.changed(study=None, own_studies=own) if own else comparison

    def _check(self, spec: ComparisonSpec) -> None:
        if not self._session.document.subject.has(Capability.EPISODES):
            raise InputError("Optimizers race on the landscape itself. Compare is for worlds with states and actions.")
        shared = RunSetup(self._session.pipeline.problem, self._session.options.changed(algorithms=spec.algorithms))
        for board in spec.boards:
            board.setup(shared)
        if len({is_planner(board.algorithm) for board in spec.boards}) > 1:
            raise InputError("A planner and a learner cannot step together. Give all the boards one or the other.")
        if spec.comparison:
            competitor_setups(shared, spec.comparison)  # every value of a study must suit every algorithm

    def _default_spec(self, mode: CompareMode) -> ComparisonSpec:
        """The study and the boards begin with the algorithms of the curves."""
        subject, own = self._session.document.subject, self._chosen.get(CompareMode.CURVES)
        curves = own or suggested_curves(subject, self._session.analysis.dynamics)
        if mode is CompareMode.BOARDS:
            return as_boards(own.algorithms) if own else suggested_boards(subject, curves.algorithms)
        comparison = curves.comparison and self._fitted(curves.comparison)
        if mode is CompareMode.STUDY and comparison:
            return as_study(comparison, subject)
        return curves.changed(comparison=comparison)

    def _start(self, spec: ComparisonSpec | None) -> None:
        """Show a comparison. Side-by-side boards restart, and run to their saved positions."""
        saved = [board.saved for board in spec.boards] if spec else []
        if spec and saved:
            spec = spec.changed(boards=[board.changed(saved=None) for board in spec.boards])
        self._put(spec, saved)

    def _put_edit(self, spec: ComparisonSpec) -> None:
        """An undo reopens the page, so that nothing ever changes out of sight."""
        self._put(spec)
        self._chosen[mode_of(spec)] = spec

    def _put(self, spec: ComparisonSpec | None, saved: Sequence[SavedRun | None] = ()) -> None:
        session, had_boards = self._session, self.active and self.active.boards
        self.spec, self.waiting = spec, False
        boards = spec.boards if spec else ()
        if boards and session.options.algorithms != (boards[0].algorithm,):
            session.put_options(session.options.changed(algorithms=(boards[0].algorithm,)))
        if boards or had_boards:
            session.pipeline.set_competitors(boards[1:], saved)
        self.changed.emit()

    def _forget(self) -> None:
        self._chosen, self.waiting = {}, self.spec is not None
        self.changed.emit()

    def _close_on_landscape(self) -> None:
        if not self._session.document.subject.has(Capability.EPISODES):
            self._put(None)

    def _reopen(self) -> None:
        if self.spec and self.waiting:
            self.open(mode_of(self.spec))

    def _follow_live_board(self) -> None:
        """Undoing an edit from before the page was opened may give the live board another algorithm."""
        spec, text = self.active, self._session.options.algorithms[0]
        if spec and spec.boards and spec.boards[0].algorithm != text:
            live = spec.boards[0].changed(algorithm=text)
            others = [each if is_planner(each.algorithm) == is_planner(text) else live for each in spec.boards[1:]]
            self._put(spec.changed(boards=[live, *others]))
