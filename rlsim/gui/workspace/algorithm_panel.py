"""The panel in which the user chooses the algorithm and sets its parameters."""

from PySide6.QtWidgets import QWidget

from rlsim.algorithms.catalogue import with_defaults
from rlsim.core.subject import Capability
from rlsim.gui.race.optimizer_list import OptimizerList
from rlsim.gui.session.session import Session
from rlsim.gui.widgets.buttons import button, combo_box, set_items
from rlsim.gui.widgets.dialogs import show_text
from rlsim.gui.widgets.knob_form import KnobForm
from rlsim.gui.widgets.labels import heading, label
from rlsim.gui.widgets.layouts import column, container, row
from rlsim.gui.widgets.python_highlighter import highlight_python
from rlsim.gui.workspace.algorithm_chooser import AlgorithmChooser
from rlsim.gui.workspace.option_models import EpisodeOptions, SeedOptions
from rlsim.gui.workspace.pseudocode_view import PseudocodeView
from rlsim.worlds.world import behaviour_of

_POLICIES = {"uniform": "Random", "optimal": "Optimal", "painted": "My policy"}
_BEHAVIOURS = {"same": "On-policy", **_POLICIES, "world": "The world's own"}


class AlgorithmPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.chooser = AlgorithmChooser(session, "Algorithm")
        self.policy = combo_box("Policy", "The policy to evaluate, or to start from.")
        self.behaviour = combo_box("Behaviour", "The policy that acts. Any other than the one evaluated is off-policy.")
        self.racers = OptimizerList(session)
        self.form = KnobForm(session.change_parameters, more="More parameters, seed", wide=True)
        self.options_form = KnobForm(session.merge_options, more="")
        self.extras = column()  # for other plugins to fill; it collapses with the seed
        self.form.fold.contents.addWidget(container(column(self.options_form, self.extras)))
        self.above_parameters = column()  # for other plugins too, and always in sight
        self.pseudocode = PseudocodeView()
        self._heading = heading("Optimizers in the race")
        self._policy_title = label("Policy")
        self._policy_row = container(row(self._policy_title, self.policy, spacing=10, stretch=(8, 11)))
        self._behaviour_row = container(row(label("Behaviour"), self.behaviour, spacing=10, stretch=(8, 11)))
        self._copy = button("", "mdi6.plus", self.racers.copy, "Race a copy of the highlighted optimizer")
        source = button("", "mdi6.code-tags", self.show_source, "Show this algorithm's source")
        top = row(self._heading, self.chooser, None, self._copy, source, spacing=2, stretch=(0, 100))
        above = top, self.racers, self._policy_row, self._behaviour_row, self.above_parameters, self.form
        self.setLayout(column(*above, self.pseudocode, stretch=(*[0] * len(above), 1)))
        self.chooser.activated.connect(self._choose)
        self.policy.activated.connect(self._choose_policy)
        self.behaviour.activated.connect(self._choose_behaviour)
        session.optionsChanged.connect(self._show_options)
        session.themeChanged.connect(self._show_options)
        session.viewChanged.connect(self._follow_racer)
        session.pipeline.analysed.connect(self._show_choice)
        session.boardChanged.connect(self._show_line)
        self._show_options()

    def show_source(self) -> None:
        source = self._choice.algorithm.source
        page = show_text(self, source.name, source.read_text(encoding="utf-8"))
        highlight_python(page.document(), self._session.theme)

    def _choose(self, index: int) -> None:
        name = self.chooser.itemData(index)
        if name != self._choice.algorithm.name:
            with self._session.reporting():
                text = with_defaults(name, self._session.analysis.dynamics)
                self._session.change_options("Choose algorithm", algorithms=(text,))

    def _choose_policy(self, index: int) -> None:
        if name := self.policy.itemData(index):
            self._session.change_options("Choose policy", policy=name)

    def _choose_behaviour(self, index: int) -> None:
        if name := self.behaviour.itemData(index):
            self._session.change_options("Choose behaviour", behaviour=None if name == "same" else name)

    def _follow_racer(self) -> None:
        if self._session.selected_algorithm != self._racer:
            self._show_options()

    def _show_options(self) -> None:
        session, options = self._session, self._session.shown_options
        self._racer, racing = session.selected_algorithm, session.editor.new_racer is not None
        self._choice = session.choices[self._racer]
        algorithm = self._choice.algorithm
        self._heading.setVisible(racing)
        self._copy.setVisible(racing)
        self.chooser.setVisible(not racing)
        kind = SeedOptions if algorithm.plans or racing else EpisodeOptions
        self.options_form.show_model(kind.picked_from(dict(options)))
        self.pseudocode.show_algorithm(self._choice, session.theme)
        self._policy_title.setText(algorithm.policy_title)
        has_policies = session.subject.has(Capability.POLICY)
        has_reference = algorithm.regularized and session.subject.has(Capability.TEXT)
        self._policy_row.setVisible(algorithm.takes_policy and has_policies and not has_reference)
        self._behaviour_row.setVisible(algorithm.takes_behaviour and has_policies)
        name = options.policy if isinstance(options.policy, str) else ""
        set_items(self.policy, _POLICIES if name else _POLICIES | {"": "From a file"}, name)
        acting = "" if isinstance(options.behaviour, dict) else options.behaviour or "same"
        offered = {key: text for key, text in _BEHAVIOURS.items() if key != "world" or behaviour_of(session.subject)}
        set_items(self.behaviour, offered if acting else offered | {"": "From a file"}, acting)
        self._show_choice()

    def _show_choice(self) -> None:
        self.form.show_model(self._choice.parameters, without=self._session.editor.unused(self._session.subject))
        self.chooser.show_algorithm(self._choice.algorithm)

    def _show_line(self) -> None:
        run, explanation = self._session.run, self._session.explanation
        self.form.show_present(self._session.present_values)
        self.pseudocode.point_at(explanation.line if explanation and (run.frame.paced or not run.playing) else None)
