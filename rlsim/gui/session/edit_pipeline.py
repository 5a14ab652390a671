"""Keeps the exact answer and the run in step with the subject and the options."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from rlsim.core.errors import InputError
from rlsim.core.subject import Subject
from rlsim.gui.session.analysis import ExactAnalysis, analyse
from rlsim.gui.session.background import BackgroundWorker
from rlsim.gui.session.editor_spec import EditorSpec
from rlsim.gui.session.run_client import RunClient
from rlsim.runs.compare.spec import Competitor
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.options import RunOptions
from rlsim.runs.setup import RunSetup
from rlsim.runs.timeline.timeline import SavedRun

# A run cannot carry on through a change of these, since they say how it began.
_INITIAL_CONDITIONS = ("seed", "experience", "values", "q")

# A larger world is solved when a drag rests: an answer from halfway would come too late to show, and fill memory.
_MAX_STATES_FOLLOWED, _REST_MS = 100_000, 300


class EditPipeline(QObject):
    """An edit is solved in the background first, and only then handed to the run, which so never waits for it."""

    analysed = Signal()

    def __init__(
        self, run: RunClient, subject: Subject, options: RunOptions, editor: EditorSpec, parent: QObject
    ) -> None:
        super().__init__(parent)
        self.problem = CompiledWorld(subject, options.seed)
        self.analysis = ExactAnalysis(self.problem)  # the latest to arrive: during a drag, not always of `problem`
        self._run, self._options = run, options
        self._competitors: Sequence[Competitor] = ()  # the boards that step together with the live one
        self._setups: list[RunSetup] = []  # what the run was last given; none until it has started
        self._saved: Sequence[SavedRun | None] = ()
        self._editor = editor
        self._with_painted = False
        self._huge = False  # as the last answer that had a table found the world
        self._opening = 0  # counts the subjects opened, by which an answer for a closed one is known
        self._background = BackgroundWorker(self)
        self._background.done.connect(self._receive)
        self._rest = QTimer(self, singleShot=True, interval=_REST_MS)
        self._rest.timeout.connect(self._analyse)

    @property
    def busy(self) -> bool:
        return self._background.busy or self._rest.isActive()

    def open(self, subject: Subject, options: RunOptions, saved: SavedRun | None, editor: EditorSpec) -> None:
        self._opening += 1
        self._options, self._editor, self._huge = options, editor, False
        self._competitors, self._setups, self._saved = (), [], [saved] if saved else ()
        self.problem = CompiledWorld(subject, options.seed)
        self.analysis = ExactAnalysis(self.problem)
        self._run.start(())
        self._analyse()

    def follow(self, subject: Subject, options: RunOptions) -> None:
        self._options = options
        if subject is not self.problem.subject or options.seed != self.problem.seed:
            self.problem = CompiledWorld(subject, options.seed)
            (self._rest.start if self._huge else self._analyse)()
        elif not self.busy:  # or the answer that is on its way will see to it
            self._update_run()

    def set_competitors(self, competitors: Sequence[Competitor], saved: Sequence[SavedRun | None] = ()) -> None:
        """Run more boards beside the live one. With `saved`, one for every board, they all begin again from there."""
        if saved or len(competitors) != len(self._competitors):
            self._setups, self._saved = [], saved
        self._competitors = competitors
        self._update_run(competitors_changed=True)

    def evaluate_painted(self, wanted: bool) -> None:
        """Whether each analysis also evaluates the painted policy, which only one layer shows."""
        if wanted != self._with_painted:
            self._with_painted = wanted
            self._analyse()

    def reanalyse(self) -> None:
        """For when there are other algorithms that might fit."""
        self._analyse()

    def reset(self) -> None:
        if self.analysis.fitting and self._prepare():
            self._run.start(self._setups)
        elif self.busy:  # the run may be parked, and begins afresh once the answer has come
            self._setups = []
            self._run.start(())

    def _analyse(self) -> None:
        self._rest.stop()
        if self._huge and self.analysis.problem is not self.problem:
            self._make_room()
        self._background.request(partial(_numbered_analysis, self._opening, self.problem, self._with_painted))

    def _make_room(self) -> None:
        """Let go of the old world's table and exact answer, so that memory never holds two huge worlds."""
        self.analysis = ExactAnalysis(self.problem)
        self._setups = [RunSetup(CompiledWorld(old.subject, old.options.seed), old.options) for old in self._setups]
        self._run.park()

    def _receive(self, answer: tuple[int, ExactAnalysis]) -> None:
        opening, analysis = answer
        if opening != self._opening:
            return
        self._huge = analysis.mdp.state_count > _MAX_STATES_FOLLOWED if analysis.mdp else self._huge
        if analysis.problem is self.problem or not self._huge:
            self.analysis = analysis
            self._update_run()
            self.analysed.emit()

    def _update_run(self, competitors_changed: bool = False) -> None:
        problem, last = self.analysis.problem, self._setups
        is_current = last and _is_for(last[0], problem, self._options) and not competitors_changed
        if not self.analysis.fitting:
            self._run.pause()
        elif problem.seed == self._options.seed and not is_current and self._prepare():
            if last and self._editor.reruns_on_edit:
                self._run.redo(self._setups)
            elif last and all(map(can_continue, last, self._setups)):
                self._run.change(self._setups)
            else:
                self._run.start(self._setups, self._saved, 0 if self._saved else self._editor.head_start)
                self._saved = ()

    def _prepare(self) -> bool:
        """Make every board's setup, unless an edit has left a rival's variant of the world impossible."""
        live = RunSetup(self.analysis.problem, self._options)
        try:
            self._setups = [live, *(rival.setup(live) for rival in self._competitors)]
        except InputError as error:
            self._run.refused.emit(str(error))
            return False
        return True


def _numbered_analysis(number: int, problem: CompiledWorld, with_painted: bool) -> tuple[int, ExactAnalysis]:
    return number, analyse(problem, with_painted)


def _is_for(setup: RunSetup, problem: CompiledWorld, options: RunOptions) -> bool:
    return setup.problem is problem and setup.options is options


def can_continue(old: RunSetup, new: RunSetup) -> bool:
    """Whether a run keeps what it has learned through this change."""
    same_algorithms = [choice.algorithm for choice in old.choices] == [choice.algorithm for choice in new.choices]
    return same_algorithms and all(
        getattr(old.options, key) == getattr(new.options, key) for key in _INITIAL_CONDITIONS
    )
