"""The right of the Compare page: the kind of comparison, its algorithms and their parameters, and its length."""

from functools import partial

from PySide6.QtCore import QModelIndex, QSignalBlocker, QSize, Qt
from PySide6.QtWidgets import QListView, QWidget

from rlsim.algorithms.catalogue import choose, with_defaults
from rlsim.core.algorithm import Algorithm, AlgorithmChoice
from rlsim.core.errors import InputError
from rlsim.core.model import FrozenModel
from rlsim.gui.compare.competitor_list import CompetitorListModel
from rlsim.gui.compare.document import CompareMode, ComparisonDocument, mode_of
from rlsim.gui.compare.sliders import runs_slider
from rlsim.gui.compare.study_form import FamilyForm, StudyForm
from rlsim.gui.session.session import Session
from rlsim.gui.widgets.buttons import button, combo_box, set_items, tab_bar
from rlsim.gui.widgets.knob_form import KnobForm
from rlsim.gui.widgets.labels import accessible, heading, label, note
from rlsim.gui.widgets.layouts import card, column, container, row, scroll_area
from rlsim.gui.widgets.slider import NumberSlider
from rlsim.gui.workspace.algorithm_chooser import AlgorithmChooser, AlgorithmPopup, offered_algorithms
from rlsim.gui.workspace.option_models import EpisodeOptions, PredictionOptions
from rlsim.runs.compare.spec import CurveComparison
from rlsim.runs.legend_labels import knob_titles
from rlsim.worlds.continuous.simulator import Dynamics

MODE_TITLES = {CompareMode.CURVES: "Curves", CompareMode.STUDY: "Study", CompareMode.BOARDS: "Side by side"}


class RunLengthForm(QWidget):
    def __init__(self, comparisons: ComparisonDocument) -> None:
        super().__init__()
        self._comparisons = comparisons
        self.runs = runs_slider(comparisons)
        self.length = NumberSlider("Length", (10, 100_000), True, True, "How long each run is.")
        self.unit = combo_box("What the length counts")
        for slider in self.runs, self.length:
            slider.put_on_one_line()
        units = row(label("Counted in"), self.unit, stretch=(9, 11))
        self.setLayout(column(self.runs, self.length, units, spacing=4))
        self.length.edited.connect(self._set_length)
        self.unit.textActivated.connect(self._set_unit)

    def show_comparison(self, comparison: CurveComparison) -> None:
        self.runs.set_value(comparison.runs)
        self.runs.setVisible(not comparison.sweeps)
        self.length.set_value(comparison.length)
        units = ["sweeps"] if comparison.sweeps else ["episodes", "steps"]
        set_items(self.unit, {unit: unit for unit in units}, comparison.unit)

    def _set_length(self, length: int, gesture: object) -> None:
        with self.length.problem.reporting():
            self._comparisons.edit_comparison("Change length", gesture, **{self.unit.currentText(): length})

    def _set_unit(self, unit: str) -> None:
        if current := self._comparisons.comparison:
            self._comparisons.edit_comparison("Change length", **{current.unit: None} | {unit: current.length})


class CompetitorsPanel(QWidget):
    def __init__(self, session: Session, comparisons: ComparisonDocument) -> None:
        super().__init__()
        self._session, self._comparisons = session, comparisons
        self.row = 0  # the highlighted one
        self.modes = tab_bar("Kind of comparison")
        for title in MODE_TITLES.values():
            self.modes.addTab(title)
        self.competitors = CompetitorListModel(session, comparisons, self)
        self.list = accessible(QListView(), "Algorithms being compared")
        self.list.setIconSize(QSize(14, 4))
        self.list.setModel(self.competitors)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.adder = button("", "mdi6.plus", self._offer_additions, "Add an algorithm")
        self.copier = button("", "mdi6.content-copy", lambda: self._add(self._choice.text), "Copy the highlighted one")
        self.remover = button("", "mdi6.minus", self._remove, "Remove the highlighted algorithm")
        self.chooser = AlgorithmChooser(session, "The highlighted algorithm")
        self.form = KnobForm(self._set_parameters, more="More parameters", wide=True)
        self.variant = KnobForm(self._set_variant, more="More of its world", wide=True)
        self.lengths = RunLengthForm(comparisons)
        self.study, self.family = StudyForm(session, comparisons), FamilyForm(session, comparisons)
        self.options = KnobForm(session.merge_options, more="Seed, longest episode", wide=True)
        self._lay_out()
        self.modes.currentChanged.connect(lambda index: comparisons.open(CompareMode(index)))
        self.chooser.activated.connect(self._choose)
        self.list.selectionModel().currentChanged.connect(self._highlight)
        for signal in comparisons.changed, session.optionsChanged, session.pipeline.analysed, session.themeChanged:
            signal.connect(self._show)
        self._show()

    def _lay_out(self) -> None:
        self._first_note = note("The first board is the world itself, so its sliders are on the left.")
        self._world = container(column(heading("This board's world"), self._first_note, self.variant))
        self._runs = container(column(self.study, self.family, self.lengths))
        listed = column(row(heading("Algorithms"), None, self.adder, self.copier, self.remover), self.list, spacing=2)
        shared = column(heading("For all of them"), self._runs, self.options)
        parameters = column(self.chooser, self.form)
        parts = column(listed, parameters, self._world, shared, None, spacing=14, margins=(11, 4, 10, 8))
        close = button("", "mdi6.close", partial(self._comparisons.show, None), "Close Compare")
        top = row(self.modes, None, close, margins=(8, 8, 8, 0))
        self.setLayout(column(card(column(top, scroll_area(parts)), margin=2)))

    @property
    def _choice(self) -> AlgorithmChoice:
        return choose(self.competitors.rows[self.row].algorithm)

    def _show(self) -> None:
        spec, competitors = self._comparisons.active, self.competitors
        if spec is None:
            return
        with QSignalBlocker(self.modes):
            self.modes.setCurrentIndex(mode_of(spec))
        self.row = min(self.row, len(competitors.rows) - 1)
        self.list.setCurrentIndex(competitors.index(self.row))
        self._session.composer.highlight(self.row)
        self.list.setFixedHeight(sum(map(self.list.sizeHintForRow, range(len(competitors.rows)))) + 4)
        self.adder.setEnabled(competitors.can_add)
        self.copier.setEnabled(competitors.can_add)
        self.remover.setEnabled(competitors.can_remove)
        self._runs.setVisible(spec.comparison is not None)
        if spec.comparison:
            self.lengths.show_comparison(spec.comparison)
            self.study.show_comparison(spec.comparison, self.row)
            self.family.show_comparison(spec.comparison)
        self._show_choice(spec.comparison.varied_by(self.row) if spec.comparison else [])
        self._show_variant()
        self._show_options()

    def _show_choice(self, studied: list[str]) -> None:
        choice, session = self._choice, self._session
        self.chooser.show_algorithm(choice.algorithm)
        varied = [key for key, _ in choice.parameters if key.rstrip("_") in studied]
        self.form.show_model(choice.parameters, without=[*session.editor.unused(session.document.subject), *varied])

    def _show_variant(self) -> None:
        subject = self._session.document.subject
        self._world.setVisible(self.competitors.on_boards and any(subject.knobs()))
        self._first_note.setVisible(self.row == 0)
        self.variant.setVisible(self.row > 0)
        if self.competitors.on_boards and self.row:
            # Only its knobs are read, so a large world need not be validated again.
            self.variant.show_model(subject.model_copy(update=self.competitors.rows[self.row].world))

    def _show_options(self) -> None:
        options = self._session.options
        takes_policy = any(choose(each.algorithm).algorithm.takes_policy for each in self.competitors.rows)
        kind = PredictionOptions if takes_policy and isinstance(options.policy, str) else EpisodeOptions
        self.options.show_model(kind.picked_from(dict(options)))

    def _highlight(self, index: QModelIndex) -> None:
        if index.isValid() and index.row() != self.row:
            self.row = index.row()
            self._show()

    def _offer_additions(self) -> None:
        choice, mdp = self._choice, self._session.analysis.dynamics
        alike = [each for each in offered_algorithms(self._session) if each.plans == choice.algorithm.plans]
        AlgorithmPopup(self.adder, alike, lambda algorithm: self._add(_with_shared_parameters(choice, algorithm, mdp)))

    def _add(self, text: str) -> None:
        with self._session.reporting():
            self.competitors.add(text, self.row)
            self.list.setCurrentIndex(self.competitors.index(len(self.competitors.rows) - 1))

    def _remove(self) -> None:
        with self._session.reporting():
            self.competitors.remove(self.row)

    def _choose(self, index: int) -> None:
        algorithm = choose(self.chooser.itemData(index)).algorithm
        with self._session.reporting():
            text = _with_shared_parameters(self._choice, algorithm, self._session.analysis.dynamics)
            self.competitors.change(self.row, "Choose algorithm", algorithm=text)
        self._show()

    def _set_parameters(self, parameters: FrozenModel, text: str, gesture: object) -> None:
        choice = AlgorithmChoice(self._choice.algorithm, parameters)
        self.competitors.change(self.row, text, gesture, algorithm=choice.text)

    def _set_variant(self, variant: FrozenModel, text: str, gesture: object) -> None:
        subject, world = self._session.document.subject, self.competitors.rows[self.row].world
        knobs = {name: getattr(variant, name) for name, _, _ in subject.knobs()}
        differing = {name: value for name, value in knobs.items() if value != getattr(subject, name)}
        others = {key: value for key, value in world.items() if key not in knobs}
        self.competitors.change(self.row, text, gesture, world=others | differing)


def _with_shared_parameters(choice: AlgorithmChoice, algorithm: Algorithm, mdp: Dynamics | None) -> str:
    """The text for `algorithm`, keeping the parameters that the user set on `choice` if the two are of one family."""
    usual = choose(with_defaults(choice.algorithm.name, mdp)).parameters.model_dump()
    chosen = choice.parameters.model_dump() if algorithm.family == choice.algorithm.family else {}
    titles = knob_titles(algorithm.parameters)
    shared = {key: value for key, value in chosen.items() if value != usual[key] and key in titles}
    try:
        return with_defaults(choose(algorithm.name, **shared).spelled_out(shared), mdp)
    except InputError:
        return with_defaults(algorithm.name, mdp)
