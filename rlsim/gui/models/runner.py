"""Keeps the exact answer and the run in step with the subject and the options."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from rlsim.core.subject import Subject
from rlsim.gui.canvases.editor import Editor
from rlsim.gui.models.analysis import Analysis, analyse
from rlsim.gui.models.background import Background
from rlsim.gui.models.run import RunModel
from rlsim.runs.options import Options
from rlsim.runs.problem import Problem
from rlsim.runs.setup import Setup
from rlsim.runs.timeline import Saved

# A run cannot carry on through a change of these, since they say how it began.
_BEGINNINGS = ("seed", "experience", "values", "q")


class Runner(QObject):
    """An edit is solved in the background first, and only then handed to the run, which so never waits for it."""

    analysed = Signal()

    def __init__(self, run: RunModel, subject: Subject, options: Options, editor: Editor, parent: QObject) -> None:
        super().__init__(parent)
        self.problem = Problem(subject, options.seed)
        self.analysis = Analysis(self.problem)  # the latest to arrive: during a drag, not always of `problem`
        self._run, self._options = run, options
        self._setup: Setup | None = None  # what the run was last given; None until it has started
        self._saved: Saved | None = None
        self._editor = editor
        self._with_painted = False
        self._opening = 0  # counts the subjects opened, by which an answer for a closed one is known
        self._background = Background(self)
        self._background.done.connect(self._receive)

    @property
    def busy(self) -> bool:
        return self._background.busy

    def open(self, subject: Subject, options: Options, saved: Saved | None, editor: Editor) -> None:
        self._opening += 1
        self._options, self._setup, self._saved, self._editor = options, None, saved, editor
        self.problem = Problem(subject, options.seed)
        self.analysis = Analysis(self.problem)
        self._run.start(())
        self._analyse()

    def follow(self, subject: Subject, options: Options) -> None:
        self._options = options
        if subject is not self.problem.subject or options.seed != self.problem.seed:
            self.problem = Problem(subject, options.seed)
            self._analyse()
        else:
            self._update_run()

    def evaluate_painted(self, wanted: bool) -> None:
        """Whether each analysis also evaluates the painted policy, which only one layer shows."""
        if wanted != self._with_painted:
            self._with_painted = wanted
            self._analyse()

    def reset(self) -> None:
        if self.analysis.fitting:
            self._setup = Setup(self.analysis.problem, self._options)
            self._run.start([self._setup])

    def _analyse(self) -> None:
        self._background.request(partial(_numbered_analysis, self._opening, self.problem, self._with_painted))

    def _receive(self, answer: tuple[int, Analysis]) -> None:
        if answer[0] == self._opening:
            self.analysis = answer[1]
            self._update_run()
            self.analysed.emit()

    def _update_run(self) -> None:
        problem, last = self.analysis.problem, self._setup
        if not self.analysis.fitting:
            self._run.pause()
        elif problem.seed == self._options.seed and not (last and _is_for(last, problem, self._options)):
            self._setup = Setup(problem, self._options)
            was_refused = self._run.settled and not self._run.snapshot
            if last and not was_refused and self._editor.redraws:
                self._run.redo([self._setup])
            elif last and not was_refused and _can_carry_on(last, self._setup):
                self._run.change([self._setup])
            else:
                self._start(self._setup)

    def _start(self, setup: Setup) -> None:
        self._run.start([setup], [self._saved], 0 if self._saved else self._editor.head_start)
        self._saved = None


def _numbered_analysis(number: int, problem: Problem, with_painted: bool) -> tuple[int, Analysis]:
    return number, analyse(problem, with_painted)


def _is_for(setup: Setup, problem: Problem, options: Options) -> bool:
    return setup.problem is problem and setup.options is options


def _can_carry_on(old: Setup, new: Setup) -> bool:
    same_algorithms = [choice.algorithm for choice in old.choices] == [choice.algorithm for choice in new.choices]
    return same_algorithms and all(getattr(old.options, key) == getattr(new.options, key) for key in _BEGINNINGS)
