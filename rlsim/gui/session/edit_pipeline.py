"""Keeps the exact answer and the run in step with the subject and the options."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from rlsim.core.errors import InputError
from rlsim.core.subject import Subject
from rlsim.gui.session.analysis import ExactAnalysis, analyse
from rlsim.gui.session.background import BackgroundWorker
from rlsim.gui.session.editor_spec import EditorSpec
from rlsim.gui.session.playback import Playback
from rlsim.gui.session.run_client import RunClient
from rlsim.runs.compare.spec import Competitor
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.options import RunOptions, SavedRun
from rlsim.runs.setup import RunSetup, can_continue
from rlsim.runs.view_state import BoardLayer, ViewState

# These options say how a run begins, so changing one restarts it.

# A larger world is solved only when a drag pauses. Answers from halfway would arrive too late, and fill memory.
_MAX_STATES_FOLLOWED, _DEBOUNCE_MS = 100_000, 300
_REFINE_MS = 120


class EditPipeline(QObject):
    """An edited world is solved in the background and then handed to the run, so the run never waits for the solver."""

    analysed = Signal()

    def __init__(
        self, run: RunClient, subject: Subject, options: RunOptions, editor: EditorSpec, parent: QObject
    ) -> None:
        super().__init__(parent)
        self.problem = CompiledWorld(subject, options.seed)
        self.analysis = ExactAnalysis(self.problem)  # during a drag, it may be of an earlier `problem`
        self._run, self._options = run, options
        self._competitors: Sequence[Competitor] = ()  # the boards that step side by side with the main one
        self._setups: list[RunSetup] = []  # what the run was last given; none until it has started
        self._saved: Sequence[SavedRun | None] = ()
        self._editor = editor
        self._with_painted = False
        self._steps_left: int | None = None
        self._is_large = False  # judged by the last analysis that had a table
        self._open_count = 0  # tells apart an analysis of a subject that has since been closed
        self._background = BackgroundWorker(self, self._receive)
        self._debounce = QTimer(self, singleShot=True, interval=_DEBOUNCE_MS)
        self._debounce.timeout.connect(self.reanalyse)
        self._refiner = BackgroundWorker(self, self._show_refined)  # of a coarse reference answer, once a drag rests
        self._rest = QTimer(self, singleShot=True, interval=_REFINE_MS)
        self._rest.timeout.connect(self._refine)

    @property
    def busy(self) -> bool:
        return self._background.busy or self._debounce.isActive()

    def open(self, problem: CompiledWorld, options: RunOptions, saved: SavedRun | None, editor: EditorSpec) -> None:
        self._open_count += 1
        self._options, self._editor, self._is_large = options, editor, False
        self._competitors, self._setups, self._saved = (), [], [saved] if saved else ()
        self.problem, self.analysis = problem, ExactAnalysis(problem)
        self._run.start(())
        self.reanalyse()

    def follow(self, subject: Subject, options: RunOptions) -> None:
        self._options = options
        if subject is not self.problem.subject or options.seed != self.problem.seed:
            self.problem = CompiledWorld(subject, options.seed)
            (self._debounce.start if self._is_large else self.reanalyse)()
        elif not self.busy:  # otherwise the run is updated when the pending analysis arrives
            self._update_run()

    def set_competitors(self, competitors: Sequence[Competitor], saved: Sequence[SavedRun | None] = ()) -> None:
        """Run more boards beside the main one. `saved` has an entry for every board, and restarts each from it."""
        if saved or len(competitors) != len(self._competitors):
            self._setups, self._saved = [], saved
        self._competitors = competitors
        self._update_run(competitors_changed=True)

    def prepare_for(self, view: ViewState) -> None:
        """Have each analysis also work out what only some views show: the painted policy's values, or a horizon's."""
        self._steps_left = view.steps_left
        if (wanted := view.layer is BoardLayer.POLICY) != self._with_painted:
            self._with_painted = wanted
            self.reanalyse()

    def reset(self) -> None:
        if self.analysis.fitting and self._prepare():
            self._run.start(self._setups)
        elif self.busy:  # the run restarts when the pending analysis arrives
            self._setups = []
            self._run.start(())

    def restart(self) -> None:
        """Start the run afresh, with every edit so far and any change of options that follows at once."""
        self._setups = []
        self.reanalyse()

    def reanalyse(self) -> None:
        """Solve the subject in the background, and find which algorithms can run on it."""
        self._debounce.stop()
        if self._is_large and self.analysis.problem is not self.problem:
            self._release_old_world()
        open_count, job = self._open_count, partial(analyse, self.problem, self._with_painted, self._steps_left)
        self._background.request(lambda: (open_count, job()))

    def _release_old_world(self) -> None:
        """Drop the old world's table and exact answer, so that memory never holds two large worlds."""
        self.analysis = ExactAnalysis(self.problem)
        self._setups = [RunSetup(CompiledWorld(old.subject, old.options.seed), old.options) for old in self._setups]
        self._run.send(Playback.park)

    def _receive(self, answer: tuple[int, ExactAnalysis]) -> None:
        open_count, analysis = answer
        if open_count != self._open_count:
            return
        self._is_large = analysis.mdp.state_count > _MAX_STATES_FOLLOWED if analysis.mdp else self._is_large
        if analysis.problem is self.problem or not self._is_large:
            self.analysis = analysis
            self._update_run()
            self.analysed.emit()
            if analysis.problem.reference_so_far:
                self._rest.start()

    def _refine(self) -> None:
        if (problem := self.analysis.problem) is self.problem and problem.reference_so_far:
            self._refiner.request(problem.reference_answer)

    def _show_refined(self, reference: object) -> None:
        if reference is self.analysis.problem.reference_so_far:
            self.analysed.emit()

    def _update_run(self, competitors_changed: bool = False) -> None:
        problem, last, options = self.analysis.problem, self._setups, self._options
        is_current = last and last[0].problem is problem and last[0].options is options and not competitors_changed
        if not self.analysis.fitting:
            self._run.pause()
        elif problem.seed == options.seed and not is_current and self._prepare():
            setups = self._setups
            if last and self._editor.reruns_on_edit:
                self._run.send(lambda playback: playback.rerun(setups))
            elif last and all(map(can_continue, last, setups)):
                self._run.send(lambda playback: playback.change(setups))
            else:
                self._run.start(setups, self._saved, 0 if self._saved else self._editor.head_start)
                self._saved = ()

    def _prepare(self) -> bool:
        """Make every board's setup. Returns False if an edit has made a competitor's variant of the world invalid."""
        live = RunSetup(self.analysis.problem, self._options)
        try:
            self._setups = [live, *(competitor.setup(live) for competitor in self._competitors)]
        except InputError as error:
            self._run.refused.emit(str(error))
            return False
        return True
