"""The forms for a comparison's number of runs and their length, and for the values of a study."""

from PySide6.QtWidgets import QWidget

from rlsim.algorithms.catalogue import choose
from rlsim.core.errors import InputError
from rlsim.files.number_parser import require_number
from rlsim.gui.compare.document import ComparisonDocument
from rlsim.gui.widgets.buttons import combo_box, set_items
from rlsim.gui.widgets.labels import ErrorLabel, label
from rlsim.gui.widgets.layouts import column, row
from rlsim.gui.widgets.slider import LineEdit, NumberSlider
from rlsim.runs.compare.defaults import as_study, study_of, study_parameters
from rlsim.runs.compare.spec import CurveComparison
from rlsim.runs.legend_labels import knob_titles

_MAX_VALUES = 200


class RunLengthForm(QWidget):
    def __init__(self, comparisons: ComparisonDocument) -> None:
        super().__init__()
        self._comparisons = comparisons
        self.runs = NumberSlider("Runs", (1, 10_000), True, True, "How many seeds each mean is taken over.")
        self.length = NumberSlider("Length", (10, 100_000), True, True, "How long each run is.")
        self.unit = combo_box("What the length counts")
        for slider in self.runs, self.length:
            slider.put_on_one_line()
        units = row(label("Counted in"), self.unit, stretch=(9, 11))
        self.setLayout(column(self.runs, self.length, units, spacing=4))
        self.runs.edited.connect(self._set_runs)
        self.length.edited.connect(self._set_length)
        self.unit.textActivated.connect(self._set_unit)

    def show_comparison(self, comparison: CurveComparison) -> None:
        self.runs.set_value(comparison.runs)
        self.runs.setVisible(not comparison.sweeps)
        self.length.set_value(comparison.length)
        units = ["sweeps"] if comparison.sweeps else ["episodes", "steps"]
        set_items(self.unit, {unit: unit for unit in units}, comparison.unit)

    def _set_runs(self, runs: int, gesture: object) -> None:
        with self.runs.problem.reporting():
            self._comparisons.edit_comparison("Change runs", gesture, runs=runs)

    def _set_length(self, length: int, gesture: object) -> None:
        with self.length.problem.reporting():
            self._comparisons.edit_comparison("Change length", gesture, **{self.unit.currentText(): length})

    def _set_unit(self, unit: str) -> None:
        if current := self._comparisons.comparison:
            self._comparisons.edit_comparison("Change length", **{current.unit: None} | {unit: current.length})


class StudyForm(QWidget):
    def __init__(self, comparisons: ComparisonDocument) -> None:
        super().__init__()
        self._comparisons = comparisons
        self.parameter = combo_box("Parameter to study", "Those that all the algorithms have.")
        self.fields = LineEdit("Lowest value"), LineEdit("Highest value"), LineEdit("Number of values")
        self.problem = ErrorLabel()
        low, high, count = self.fields
        count.digits = 5
        top = row(label("Vary"), self.parameter, stretch=(0, 1))
        span = row(label("from"), low, label("to"), high, label("in"), count, label("values"), spacing=4)
        self.setLayout(column(top, span, self.problem))
        self.parameter.activated.connect(self._choose)
        for field in self.fields:
            field.typed.connect(self._set_span)

    def show_comparison(self, comparison: CurveComparison) -> None:
        self.setVisible(comparison.study is not None)
        if study := comparison.study:
            titles = knob_titles(choose(comparison.algorithms[0]).algorithm.parameters)
            shared = study_parameters(comparison.algorithms)
            set_items(self.parameter, {key: titles[key] for key in shared}, study.parameter)
            span = min(study.values), max(study.values), len(study.values)
            for field, value in zip(self.fields, span, strict=True):
                field.show_text(f"{value:g}")
            self.problem.say("")

    def _choose(self, index: int) -> None:
        if current := self._comparisons.comparison:
            with self.problem.reporting():
                study = as_study(current, self.parameter.itemData(index))
                self._comparisons.edit("Choose parameter", comparison=study.comparison, log_x=study.log_x)

    def _set_span(self, _: str) -> None:
        with self.problem.reporting():
            low, high, count = (require_number(field.text()) for field in self.fields)
            if not (count.is_integer() and 2 <= count <= _MAX_VALUES):
                raise InputError(f"A study takes from 2 to {_MAX_VALUES} values.")
            if not 0 < high - low < float("inf"):
                raise InputError("The range must go from a lower number to a higher one.")
            if (current := self._comparisons.comparison) and current.study:
                study = study_of(current.algorithms, current.study.parameter, low, high, int(count))
                self._comparisons.edit_comparison("Change the range", study=study)
                self.problem.say("")
