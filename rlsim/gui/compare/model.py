"""Runs the comparison on show in the background, again after every change, and holds what there is to draw."""

from contextlib import closing
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from rlsim.core.errors import InputError
from rlsim.gui.compare.document import ComparisonDocument
from rlsim.gui.session.session import Session
from rlsim.runs.compare.parallel import compare
from rlsim.runs.compare.plot_data import ComparisonPlot, comparison_plot
from rlsim.runs.compare.spec import ComparisonResult, ComparisonSpec, CurveComparison
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.metrics import METRICS
from rlsim.runs.options import RunOptions
from rlsim.runs.setup import RunSetup

_PATIENCE_MS = 400
_HIDDEN = "This metric is measured against the exact answer, which View > Hide is keeping secret."


@dataclass(frozen=True)
class _ComparisonRequest:
    problem: CompiledWorld
    options: RunOptions
    comparison: CurveComparison


class ComparisonModel(QObject):
    """The old curves stay until the new ones can replace them all, so a drag never flickers. If that takes long, they
    are `outdated`, and give way to whatever comes first."""

    progressed = Signal()
    redrawn = Signal()
    _found = Signal(object, object, object)  # the era, the question, and a result or a refusal

    def __init__(self, session: Session, comparisons: ComparisonDocument, parent: QObject) -> None:
        super().__init__(parent)
        self.latest: ComparisonResult | None = None  # of the present question, at full length
        self.plotted: ComparisonPlot | None = None
        self.running = False
        self.outdated = False
        self._refusal = ""
        self._session, self._comparisons = session, comparisons
        self._question: _ComparisonRequest | None = None
        self._shown: ComparisonResult | None = None
        self._era = 0  # counts the times that work under way was disowned
        self._patience = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._patience.timeout.connect(self._fade)
        self._counter, self._shaper = session.background(), session.background()
        self._shaper.done.connect(self._receive_plot)
        self._found.connect(self._receive, Qt.ConnectionType.QueuedConnection)
        for signal in comparisons.changed, session.document.changed, session.optionsChanged:
            signal.connect(self._follow)
        comparisons.changed.connect(self._shape)
        session.viewChanged.connect(self._conceal)
        self._exact = not session.view.hidden

    @property
    def trouble(self) -> str:
        """Why there is nothing to draw."""
        concealed = self._question and METRICS[self._question.comparison.metric].exact and not self._exact
        return _HIDDEN if concealed else self._refusal

    @property
    def settled(self) -> bool:
        """Whether `comparison_plot` is all that there will be."""
        return not (self.running or self._shaper.busy or self._comparisons.waiting)

    def restart(self) -> None:
        if self._question:
            self.running, self.latest, self._refusal = True, None, ""
            self._counter.request(partial(self._count, self._era, self._question))
            if not self._patience.isActive():
                self._patience.start()
            self.progressed.emit()
            if self.trouble:
                self.redrawn.emit()

    def stop(self) -> None:
        """At once: the threads notice a moment later, and what they still find is dropped."""
        self._era += 1
        self.running = False
        self._patience.stop()
        if not (self.latest and self._shown and self.latest.bands is self._shown.bands):
            self._fade()
        self.progressed.emit()

    def _follow(self) -> None:
        contest, session = self._comparisons.contest, self._session
        comparison = contest.comparison if contest and not self._comparisons.waiting else None
        question = _ComparisonRequest(session.pipeline.problem, session.options, comparison) if comparison else None
        if question != self._question:
            self._question = question
            if question:
                self.restart()
            else:
                self._clear()

    def _count(self, era: int, question: _ComparisonRequest) -> None:
        """On the background thread. Even a question that has been replaced gets one result, which a drag lives on."""
        if era != self._era:
            return
        try:
            with closing(compare(RunSetup(question.problem, question.options), question.comparison)) as results:
                for compared in results:
                    self._found.emit(era, question, compared)
                    if era != self._era or question is not self._question:
                        return
        except Exception as error:
            self._found.emit(era, question, error)

    def _receive(self, era: int, question: _ComparisonRequest, answer: ComparisonResult | Exception) -> None:
        current = question is self._question
        if era != self._era:
            return
        if isinstance(answer, Exception):
            if current:
                self._refuse(answer)
            return
        if current:
            self.latest, self.running = answer, answer.progress < 1
            self.progressed.emit()
        is_new = not self._shown or answer.bands is not self._shown.bands
        only_partial = self.outdated or not self._shown or not _is_whole(self._shown)
        if is_new and answer.bands and (_is_whole(answer) or (current and only_partial)):
            self._shown, self.outdated = answer, False
            (self._patience.stop if current else self._patience.start)()
            self._shape()

    def _refuse(self, error: Exception) -> None:
        self._refusal = str(error) if isinstance(error, InputError) else ""
        self._clear()
        if not isinstance(error, InputError):
            raise error

    def _clear(self) -> None:
        self._shown = self.plotted = self.latest = None
        self.stop()

    def _fade(self) -> None:
        self.outdated = True
        self.redrawn.emit()

    def _conceal(self) -> None:
        if self._exact != (exact := not self._session.view.hidden):
            self._exact, self.plotted = exact, None
            self._shape()
            self.redrawn.emit()

    def _shape(self) -> None:
        """Off the GUI thread too, since a curve may have millions of points."""
        contest = self._comparisons.contest
        if contest and self._shown and (self._exact or not METRICS[self._shown.comparison.metric].exact):
            self._shaper.request(partial(_shaped, self._shown, contest, self._exact))

    def _receive_plot(self, answer: tuple[bool, ComparisonPlot]) -> None:
        if self._shown and answer[0] == self._exact:
            self.plotted = answer[1]
            self.redrawn.emit()


def _shaped(compared: ComparisonResult, contest: ComparisonSpec, exact: bool) -> tuple[bool, ComparisonPlot]:
    return exact, comparison_plot(compared, contest, exact=exact)


def _is_whole(compared: ComparisonResult) -> bool:
    """Whether every curve has begun, at every point."""
    asked = compared.comparison
    points = len(asked.study.values) if asked.study else 1
    return sum(len(band.x) >= points for band in compared.bands) == len(asked.algorithms)
