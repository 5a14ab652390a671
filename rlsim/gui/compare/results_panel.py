"""The centre of the Compare page: the metric, the plot with its legend and notes, and the progress."""

from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QCheckBox, QLabel, QProgressBar, QSizePolicy, QWidget

from rlsim.core.phrases import count_phrase
from rlsim.gui.compare.document import ComparisonDocument
from rlsim.gui.compare.model import ComparisonModel
from rlsim.gui.session.session import Session
from rlsim.gui.widgets.buttons import action_button, combo_box, set_items
from rlsim.gui.widgets.labels import ElidedLabel, accessible, label, legend_key, note
from rlsim.gui.widgets.layouts import column, row, set_horizontal
from rlsim.gui.widgets.slider import NumberSlider
from rlsim.runs.compare.plot_data import ComparisonPlot
from rlsim.runs.compare.points import score_phrase
from rlsim.runs.compare.spec import ComparisonResult
from rlsim.runs.metrics import LOGGED, metric_title

if TYPE_CHECKING:
    from rlsim.gui.compare.confidence_plot import ConfidenceBandPlot

_SWITCHES = {
    "log_x": ("Log x", "Space the horizontal axis by ratios."),
    "log_y": ("Log y", "Space the vertical axis by ratios."),
    "whole_range": ("Whole range", "Keep in sight the points that flatten the rest."),
}
_SPANS = ("year", 31_557_600), ("day", 86_400), ("hour", 3600), ("minute", 60), ("second", 1)
_NOTCHES = 1000
_SHARPEN_MS = 70
_MAX_LINES = 4  # of notes; more are run together, to leave the plot its room


def progress_text(result: ComparisonResult | None, running: bool) -> str:
    if result is None or (running and not result.progress):
        return "Starting…" if running else "Stopped"
    comparison = result.comparison
    if comparison.sweeps and result.progress == 1:
        return "1 run: planning is exact"
    if running:
        return f"{result.progress:.0%} · about {duration_text(result.seconds_left)} left"
    if result.progress < 1:
        runs = sum(band.runs for band in result.bands)
        return f"Stopped at {result.progress:.0%} · {runs:,} runs in all"
    return "1 run, so no bands" if comparison.runs == 1 else f"{comparison.runs:,} runs · 95% bands"


def duration_text(seconds: float) -> str:
    noun, size = next(((noun, size) for noun, size in _SPANS if seconds >= 2 * size), _SPANS[-1])
    return count_phrase(max(1, round(seconds / size)), noun)


class ComparisonResultsPanel(QWidget):
    def __init__(
        self,
        session: Session,
        comparisons: ComparisonDocument,
        results: ComparisonModel,
        controls: QWidget,
        *actions: QAction,
    ) -> None:
        """`controls` is filled with the widgets that a presentation hides, including buttons for the `actions`."""
        super().__init__()
        self._session, self._comparisons, self._results = session, comparisons, results
        tip = "What is measured of each run. Only those that fit are offered."
        self.chooser = combo_box("Metric", tip, role="strong", fit=True)
        self.legend = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True, alignment=Qt.AlignmentFlag.AlignCenter)
        self.plot: ConfidenceBandPlot | None = None
        self.message, self.x_label, self.notes = label("", "sentence", wrap=True), ElidedLabel("note"), note()
        for centred in self.message, self.x_label:
            centred.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.smoothing = NumberSlider("Smoothing", (1, 1000), True, True, "Draw each point as the mean of this many.")
        self.smoothing.put_on_one_line()
        self.smoothing.setMaximumWidth(340)
        self.switches = {key: accessible(QCheckBox(text), text, tip) for key, (text, tip) in _SWITCHES.items()}
        self.bar = accessible(QProgressBar(maximum=_NOTCHES, textVisible=False), "Progress")
        self.status = ElidedLabel("note")
        self.bar.setFixedHeight(4)
        self._lay_out(controls, actions)
        self._due = QTimer(self, singleShot=True, interval=_SHARPEN_MS)
        self._due.timeout.connect(self._draw)
        self._drawn: ComparisonResult | None = None
        self.chooser.activated.connect(
            lambda index: comparisons.edit_comparison("Choose metric", metric=self.chooser.itemData(index))
        )
        self.smoothing.edited.connect(self._smooth)
        for key, switch in self.switches.items():
            switch.clicked.connect(partial(self._switch, key))
        for signal in comparisons.changed, session.viewChanged, session.pipeline.analysed:
            signal.connect(self._show_spec)
        for signal in results.redrawn, session.themeChanged:
            signal.connect(self._schedule_draw)
        results.progressed.connect(self._show_progress)
        self._show_spec()
        self._show_progress()
        self._draw()

    def resizeEvent(self, event: QResizeEvent) -> None:
        set_horizontal(self._plot_options, self.width() > 560 * self._session.theme.scale)

    def _lay_out(self, controls: QWidget, actions: tuple[QAction, ...]) -> None:
        self._plot_options = row(self.smoothing, row(None, *self.switches.values(), spacing=14))
        self._middle = column(self.message, self.x_label, spacing=0, stretch=[1])
        controls.setLayout(
            column(self._plot_options, self.bar, row(self.status, *map(action_button, actions), stretch=[1]))
        )
        top = row(self.chooser, None)
        self.setLayout(column(top, self.legend, self._middle, self.notes, controls, stretch=(0, 0, 1)))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def _smooth(self, window: int, gesture: object) -> None:
        with self.smoothing.problem.reporting():
            self._comparisons.edit("Change smoothing", gesture, smoothing=window)

    def _switch(self, key: str, *_: object) -> None:
        changes: dict[str, Any] = {key: self.switches[key].isChecked()}
        if key == "log_x" and (asked := self._comparisons.comparison) and not (asked.studies or asked.metric in LOGGED):
            changes["comparison"] = asked.changed(by_ratio=changes[key])
        self._comparisons.edit(f"Switch {_SWITCHES[key][0].lower()}", **changes)

    def _show_spec(self) -> None:
        spec, mdp = self._comparisons.spec, self._session.analysis.mdp
        if not spec or not (comparison := spec.comparison):
            return
        by_step = comparison.unit == "steps" or (mdp is not None and mdp.is_bandit)
        metrics = *self._comparisons.metrics(comparison), comparison.metric
        titles: dict[str, str] = {name: metric_title(name, by_step) for name in metrics}
        set_items(self.chooser, titles, comparison.metric)
        self.smoothing.set_value(spec.smoothing)
        self.smoothing.setVisible(not comparison.studies)
        for key, switch in self.switches.items():
            switch.setChecked(getattr(spec, key))

    def _show_progress(self) -> None:
        results = self._results
        self.bar.setValue(round(results.latest.progress * _NOTCHES) if results.latest and results.running else 0)
        self.status.setText("" if results.trouble else progress_text(results.latest, results.running))

    def _schedule_draw(self) -> None:
        """Redraw. If the same curves have only gained runs, wait a little, which leaves the cores to the runs."""
        old, new = self._drawn, self._results.plotted and self._results.plotted.compared
        if not (old and new and old.comparison is new.comparison and old.progress < new.progress < 1):
            self._draw()
        elif not self._due.isActive():
            self._due.start()

    def _draw(self) -> None:
        results = self._results
        shown = None if results.trouble else results.plotted
        self._drawn = shown.compared if shown else None
        self._due.stop()
        waiting = "The curves appear as soon as the first runs finish."
        self.message.setText(results.trouble[:1].upper() + results.trouble[1:] or waiting)
        self.message.setVisible(not shown)
        self.x_label.setText(_x_label(shown) if shown else "")
        notes = list(shown.compared.notes) if shown else []
        if shown and results.outdated:
            notes.append("These faded curves are from before the last change.")
        self.notes.setText(("\n" if len(notes) <= _MAX_LINES else " ").join(notes))
        self.legend.setText(self._draw_curves(shown) if shown else "")
        if self.plot:
            self.plot.setVisible(shown is not None)

    def _draw_curves(self, shown: ComparisonPlot) -> str:
        """Draw the curves and return their legend."""
        from rlsim.gui.compare.confidence_plot import ConfidenceBandPlot

        if self.plot is None:
            self.plot = ConfidenceBandPlot()
            self._middle.insertWidget(0, self.plot, stretch=1)
        theme = self._session.theme
        chart = self.plot.draw(shown, theme, self._results.outdated)
        keys = [legend_key(line.colour(theme), line.label, line.dashed) for line in chart.lines]
        keys += [legend_key(theme.ink, level, dashed=True) for level in chart.levels]
        return " &nbsp;&nbsp; ".join(keys)


def _x_label(shown: ComparisonPlot) -> str:
    comparison = shown.compared.comparison
    score = f" (each point is {score_phrase(comparison)})" if comparison.studies else ""
    return shown.compared.x_label + score
