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
from rlsim.runs.compare.spec import ComparisonResult, CurveComparison
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.metrics import METRICS
from rlsim.runs.options import RunOptions
from rlsim.runs.setup import RunSetup

_FADE_MS = 150
_HIDDEN = "This metric is measured against the exact answer, which View > Hide is keeping secret."


@dataclass(frozen=True)
class _ComparisonRequest:
    problem: CompiledWorld
    options: RunOptions
    comparison: CurveComparison


class ComparisonModel(QObject):
    """The old curves stay until there are new ones for every algorithm, so a drag never flickers.

    If that takes long, the old curves become `outdated`, and the first partial result replaces them.
    """

    progressed = Signal()
    redrawn = Signal()
    _result_ready = Signal(object, object, object)  # the generation, the request, and a result or an error

    def __init__(self, session: Session, comparisons: ComparisonDocument, parent: QObject) -> None:
        super().__init__(parent)
        self.latest: ComparisonResult | None = None  # the result of the current request, with every point
        self.plotted: ComparisonPlot | None = None
        self.running = False
        self.outdated = False
        self._error = ""
        self._session, self._comparisons = session, comparisons
        self._request: _ComparisonRequest | None = None
        self._shown: ComparisonResult | None = None
        self._generation = 0  # raised to discard the results of work under way
        self._fade_timer = QTimer(self, singleShot=True, interval=_FADE_MS)
        self._fade_timer.timeout.connect(self._fade)
        self._runner, self._plotter = session.background(), session.background(self._receive_plot)
        self._result_ready.connect(self._receive, Qt.ConnectionType.QueuedConnection)
        for signal in comparisons.changed, session.document.changed, session.optionsChanged:
            signal.connect(self._follow)
        comparisons.changed.connect(self._prepare_plot)
        session.viewChanged.connect(self._follow_hiding)
        self._exact = not session.view.hidden

    @property
    def trouble(self) -> str:
        """Why there is nothing to draw."""
        concealed = self._request and METRICS[self._request.comparison.metric].exact and not self._exact
        return _HIDDEN if concealed else self._error

    @property
    def settled(self) -> bool:
        """Whether `plotted` is final."""
        return not (self.running or self._plotter.busy or self._comparisons.waiting)

    def restart(self) -> None:
        if self._request:
            self.running, self.latest, self._error = True, None, ""
            self._runner.request(partial(self._run, self._generation, self._request))
            if not self._fade_timer.isActive():
                self._fade_timer.start()
            self.progressed.emit()
            if self.trouble:
                self.redrawn.emit()

    def stop(self) -> None:
        """Stop at once. The threads notice a moment later, and their remaining results are dropped."""
        self._generation += 1
        self.running = False
        self._fade_timer.stop()
        if not (self.latest and self._shown and self.latest.bands is self._shown.bands):
            self._fade()
        self.progressed.emit()

    def _follow(self) -> None:
        spec, session = self._comparisons.active, self._session
        comparison = spec.comparison if spec else None
        request = _ComparisonRequest(session.pipeline.problem, session.options, comparison) if comparison else None
        if request != self._request:
            self._request = request
            if request:
                self.restart()
            else:
                self._clear()

    def _run(self, generation: int, request: _ComparisonRequest) -> None:
        """Runs on the background thread. A replaced request still gets one result, so that a drag shows curves."""
        if generation != self._generation:
            return
        try:
            with closing(compare(RunSetup(request.problem, request.options), request.comparison)) as results:
                for result in results:
                    self._result_ready.emit(generation, request, result)
                    if generation != self._generation or request is not self._request:
                        return
        except Exception as error:
            self._result_ready.emit(generation, request, error)

    def _receive(self, generation: int, request: _ComparisonRequest, answer: ComparisonResult | Exception) -> None:
        current = request is self._request
        if generation != self._generation:
            return
        if isinstance(answer, Exception):
            if current:
                self._fail(answer)
            return
        if current:
            self.latest, self.running = answer, answer.progress < 1
            self.progressed.emit()
        is_new = not self._shown or answer.bands is not self._shown.bands
        only_partial = self.outdated or not self._shown or not _is_complete(self._shown)
        if is_new and answer.bands and (_is_complete(answer) or (current and only_partial)):
            self._shown, self.outdated = answer, False
            (self._fade_timer.stop if current else self._fade_timer.start)()
            self._prepare_plot()

    def _fail(self, error: Exception) -> None:
        self._error = str(error) if isinstance(error, InputError) else ""
        self._clear()
        if not isinstance(error, InputError):
            raise error

    def _clear(self) -> None:
        self._shown = self.plotted = self.latest = None
        self.stop()

    def _fade(self) -> None:
        self.outdated = True
        self.redrawn.emit()

    def _follow_hiding(self) -> None:
        if self._exact != (exact := not self._session.view.hidden):
            self._exact, self.plotted = exact, None
            self._prepare_plot()
            self.redrawn.emit()

    def _prepare_plot(self) -> None:
        """Prepare the plot off the GUI thread, since a curve may have millions of points."""
        spec = self._comparisons.spec
        if spec and self._shown and (self._exact or not METRICS[self._shown.comparison.metric].exact):
            shown, exact = self._shown, self._exact
            self._plotter.request(lambda: (exact, comparison_plot(shown, spec, exact=exact)))

    def _receive_plot(self, answer: tuple[bool, ComparisonPlot]) -> None:
        if self._shown and answer[0] == self._exact:
            self.plotted = answer[1]
            self.redrawn.emit()


def _is_complete(result: ComparisonResult) -> bool:
    """Whether every algorithm has a curve, and in a study a result for every value."""
    comparison = result.comparison
    points = [len(comparison.studies[curve.row].values) if comparison.studies else 1 for curve in comparison.curves]
    return len(result.bands) == len(points) and all(
        len(band.x) >= wanted for band, wanted in zip(result.bands, points, strict=True)
    )
