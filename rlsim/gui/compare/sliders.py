"""A presented scene's sliders, while it shows a comparison."""

from collections.abc import Collection
from functools import partial

from PySide6.QtWidgets import QWidget

from rlsim.algorithms.catalogue import choose
from rlsim.core.model import FrozenModel
from rlsim.gui.compare.document import ComparisonDocument
from rlsim.gui.widgets.knob_form import KnobForm
from rlsim.gui.widgets.layouts import column, share_row
from rlsim.gui.widgets.slider import NumberSlider

RUNS = "runs"  # the key of the slider for the number of runs


def runs_slider(comparisons: ComparisonDocument) -> NumberSlider:
    def set_runs(runs: int, gesture: object) -> None:
        with slider.problem.reporting():
            comparisons.edit_comparison("Change runs", gesture, runs=runs)

    slider = NumberSlider("Runs", (1, 10_000), True, True, "How many seeds each mean is taken over.")
    slider.edited.connect(set_runs)
    return slider


class ComparisonSliders(QWidget):
    """A slider belongs to the first algorithm that has its parameter. Others with the same value move with it."""

    def __init__(self, comparisons: ComparisonDocument) -> None:
        super().__init__()
        self._comparisons = comparisons
        self.forms: list[KnobForm] = []  # one for each algorithm
        self.runs = runs_slider(comparisons)
        self._followers: dict[str, list[int]] = {}  # for each parameter, the rows that its slider moves
        self._gesture: object = None
        self._parts = column(self.runs, spacing=4)
        self.setLayout(self._parts)

    @property
    def shown_count(self) -> int:
        return sum(form.shown_count for form in self.forms) + (not self.runs.isHidden())

    def set_across(self, across: bool) -> None:
        """Put the sliders side by side, or one under another."""
        for form in self.forms:
            form.set_across(across)
        share_row(self._parts, {self.runs: 1, **{form: form.shown_count for form in self.forms}}, across)

    def offer(self, keys: Collection[str]) -> None:
        """Show the sliders of these keys, leaving out those that a study or a family varies."""
        spec, comparison, left = self._comparisons.active, self._comparisons.comparison, set(keys)
        texts = spec.algorithms if spec else ()
        while len(self.forms) < len(texts):
            self.forms.append(KnobForm(partial(self._apply, len(self.forms)), more=""))
            self._parts.insertWidget(len(self.forms) - 1, self.forms[-1])
        for row, form in enumerate(self.forms):
            parameters = choose(texts[row]).parameters if row < len(texts) else FrozenModel()
            names = {field.alias or name: name for name, field, _ in parameters.knobs()}
            fixed = {*(comparison.varied_by(row) if comparison else ()), *parameters.idle_knobs()}
            own = (left & names.keys()) - fixed
            left -= own
            form.setVisible(bool(own))
            if own:
                form.show_model(parameters, without=[name for key, name in names.items() if key not in own])
        self.runs.setVisible(RUNS in keys and comparison is not None and not comparison.sweeps)
        if comparison:
            self.runs.set_value(comparison.runs)
        self.setVisible(not all(part.isHidden() for part in (*self.forms, self.runs)))

    def _apply(self, row: int, parameters: FrozenModel, text: str, gesture: object) -> None:
        if not (spec := self._comparisons.active):
            return
        values = [choose(each).parameters.model_dump() for each in spec.algorithms]
        if gesture is None or gesture != self._gesture:  # a drag must not pick up the curves that it passes
            self._followers, self._gesture = {}, gesture
        texts = list(spec.algorithms)
        for key, value in parameters.model_dump().items():
            if value != (old := values[row][key]):
                alike = [place for place, each in enumerate(values) if key in each and each[key] == old]
                for place in self._followers.setdefault(key, alike):
                    texts[place] = choose(texts[place], **{key: value}).text
        moved = iter(texts)
        edited = spec.with_algorithms(lambda _: next(moved))
        self._comparisons.edit(text, gesture, comparison=edited.comparison, boards=edited.boards)
