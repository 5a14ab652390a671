"""The centre of the Compare page: the metric, the plot with its legend, what a line cannot show, and the progress."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QCheckBox, QLabel, QProgressBar, QSizePolicy, QWidget

from rlsim.core.explanation import format_number
from rlsim.core.phrases import count_phrase
from rlsim.gui.compare.document import ComparisonDocument
from rlsim.gui.compare.model import ComparisonModel
from rlsim.gui.session.session import Session
from rlsim.gui.widgets.buttons import action_button, combo_box
from rlsim.gui.widgets.labels import ElidedLabel, accessible, label, legend_key, note
from rlsim.gui.widgets.layouts import column, row
from rlsim.gui.widgets.slider import NumberSlider
from rlsim.runs.compare.plot_data import ComparisonPlot
from rlsim.runs.compare.spec import ComparisonResult
from rlsim.runs.compare.validation import all_predict
from rlsim.runs.metrics import METRICS, metric_title

if TYPE_CHECKING:
    from rlsim.gui.compare.confidence_plot import ConfidenceBandPlot

_SWITCHES = {
    "log_x": ("Log x", "Space the horizontal axis by ratios."),
    "log_y": ("Log y", "Space the vertical axis by ratios."),
    "whole_range": ("Whole range", "Keep in sight early points that flatten the rest."),
}
_SPANS = ("year", 31_557_600), ("day", 86_400), ("hour", 3600), ("minute", 60), ("second", 1)
_NOTCHES = 1000
_SHARPEN_MS = 70
_MAX_LINES = 4  # of notes; more are run together, to leave the plot its room


def progress_text(compared: ComparisonResult | None, running: bool) -> str:
    if compared is None or (running and not compared.progress):
        return "Starting…" if running else "Stopped"
    asked = compared.comparison
    if asked.sweeps and compared.progress == 1:
        return "1 run: planning is exact"
    if running:
        return f"{compared.progress:.0%} · about {duration_text(compared.seconds_left)} left"
    if compared.progress < 1:
        runs = sum(band.runs for band in compared.bands)
        return f"Stopped at {compared.progress:.0%} · {runs:,} runs in all"
    return "1 run, so no bands" if asked.runs == 1 else f"{asked.runs:,} runs · 95% bands"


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
        """`controls` is filled with all that an audience has no use for, buttons for the `actions` included."""
        super().__init__()
        self._session, self._comparisons, self._results = session, comparisons, results
        self.chooser = combo_box("Metric", "What is measured of each run. Only those that fit are offered.")
        self.chooser.setProperty("role", "strong")
        self.chooser.setSizeAdjustPolicy(self.chooser.SizeAdjustPolicy.AdjustToContents)
        self.legend = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True, alignment=Qt.AlignmentFlag.AlignCenter)
        self.plot: ConfidenceBandPlot | None = None
        self.message, self.x_label, self.notes = label("", "sentence", wrap=True), ElidedLabel("note"), note()
        for centred in self.message, self.x_label:
            centred.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.smoothing = NumberSlider("Smoothing", (1, 1000), True, True, "Draw each point as the mean of this many.")
        self.smoothing.put_on_one_line()
        self.smoothing.setMaximumWidth(340)
        self.switches = {key: accessible(QCheckBox(text), text, tip) for key, (text, tip) in _SWITCHES.items()}
        self.bar, self.status = (
            accessible(QProgressBar(maximum=_NOTCHES, textVisible=False), "Progress"),
            ElidedLabel("note"),
        )
        self.bar.setFixedHeight(4)
        self._lay_out(controls, actions)
        self._due = QTimer(self, singleShot=True, interval=_SHARPEN_MS)
        self._due.timeout.connect(self._draw)
        self._drawn: ComparisonResult | None = None
        self.chooser.activated.connect(
            lambda index: comparisons.ask("Choose metric", metric=self.chooser.itemData(index))
        )
        self.smoothing.edited.connect(self._smooth)
        for key, switch in self.switches.items():
            switch.clicked.connect(partial(self._switch, key))
        for signal in comparisons.changed, session.viewChanged, session.pipeline.analysed:
            signal.connect(self._show_contest)
        for signal in results.redrawn, session.themeChanged:
            signal.connect(self._ask)
        results.progressed.connect(self._show_progress)
        self._show_contest()
        self._show_progress()
        self._draw()

    def resizeEvent(self, event: QResizeEvent) -> None:
        fits = self.width() > 560 * self._session.theme.scale
        self._looks.setDirection(QBoxLayout.Direction.LeftToRight if fits else QBoxLayout.Direction.TopToBottom)

    def _lay_out(self, controls: QWidget, actions: tuple[QAction, ...]) -> None:
        self._looks = row(self.smoothing, row(None, *self.switches.values(), spacing=14))
        self._middle = column(self.message, self.x_label, spacing=0)
        self._middle.setStretch(0, 1)
        progress = row(self.status, *map(action_button, actions))
        progress.setStretch(0, 1)
        controls.setLayout(column(self._looks, self.bar, progress))
        layout = column(row(self.chooser, None), self.legend, self._middle, self.notes, controls)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def _smooth(self, window: int, gesture: object) -> None:
        with self.smoothing.problem.reporting():
            self._comparisons.edit("Change smoothing", gesture, smoothing=window)

    def _switch(self, key: str, *_: object) -> None:
        self._comparisons.edit(f"Switch {_SWITCHES[key][0].lower()}", **{key: self.switches[key].isChecked()})

    def _show_contest(self) -> None:
        contest, mdp = self._comparisons.contest, self._session.analysis.mdp
        if not contest or not (asked := contest.comparison):
            return
        by_step = asked.unit == "steps" or (mdp is not None and mdp.is_bandit)
        titles = {name: metric_title(name, by_step) for name in (*self._comparisons.metrics(asked), asked.metric)}
        if list(titles.values()) != [self.chooser.itemText(index) for index in range(self.chooser.count())]:
            self.chooser.clear()
            for name, title in titles.items():
                self.chooser.addItem(title, name)
        self.chooser.setCurrentIndex(self.chooser.findData(asked.metric))
        self.smoothing.set_value(contest.smoothing)
        self.smoothing.setVisible(not asked.study)
        for key, switch in self.switches.items():
            switch.setChecked(getattr(contest, key))

    def _show_progress(self) -> None:
        results = self._results
        self.bar.setValue(round(results.latest.progress * _NOTCHES) if results.latest and results.running else 0)
        self.status.setText("" if results.trouble else progress_text(results.latest, results.running))

    def _ask(self) -> None:
        """Curves that are merely sharper can wait a little, which leaves the cores to the runs."""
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
        notes += ["These faded curves are from before the last change."] * bool(shown and results.outdated)
        self.notes.setText(("\n" if len(notes) <= _MAX_LINES else " ").join(notes))
        self.legend.setText(self._draw_curves(shown) if shown else "")
        if self.plot:
            self.plot.setVisible(shown is not None)

    def _draw_curves(self, shown: ComparisonPlot) -> str:
        """Returns their legend."""
        from rlsim.gui.compare.confidence_plot import ConfidenceBandPlot, band_colours

        if self.plot is None:
            self.plot = ConfidenceBandPlot()
            self._middle.insertWidget(0, self.plot, stretch=1)
        theme, compared = self._session.theme, shown.compared
        self.plot.draw(shown, theme, self._results.outdated, steady=compared.progress < 1)
        labels = [shown.labels[band.label] for band in compared.bands]
        keys = list(map(legend_key, band_colours(shown, theme), labels))
        if compared.optimum is not None:
            keys.append(
                legend_key(theme.ink, f"{_level_name(compared)} {format_number(compared.optimum)}", dashed=True)
            )
        return " &nbsp;&nbsp; ".join(keys)


def _level_name(compared: ComparisonResult) -> str:
    return "exact" if all_predict(compared.comparison) else "optimal"


def _x_label(shown: ComparisonPlot) -> str:
    asked = shown.compared.comparison
    if not asked.study:
        return shown.compared.x_label
    summary = "the total after" if METRICS[asked.metric].cumulative else "the mean over"
    return f"{shown.compared.x_label} (each point is {summary} {asked.length:,} {asked.unit})"
