"""Typing a world's own features, and switching the parts of the deadly triad on and off."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QCheckBox

from rlsim.core.subject import Capability
from rlsim.files.importers.typed_features import features_text, is_typed_by_action, parse_features
from rlsim.gui.shell.plugin import Plugin
from rlsim.gui.widgets.buttons import button
from rlsim.gui.widgets.dialogs import TextDialog
from rlsim.gui.widgets.labels import accessible, label
from rlsim.gui.widgets.layouts import column, container, row
from rlsim.mdp.table import MDP
from rlsim.mdp.typed_features import typed_count
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.linear.fit import linear_learner
from rlsim.runs.linear.triad import Triad, triad_of, with_part
from rlsim.runs.setup import RunSetup

_TYPING = (
    "Type each state's features after its colon, the same number on every line. They are saved with the world, and "
    "a linear method uses them when its Features are “world”. With no numbers, the world has none."
)
_PARTS = {
    "Approximation": "Off, each state has a weight of its own, as in a table.",
    "Bootstrapping": "Off, the target is the whole return (λ = 1), taken in expectation.",
    "Off-policy": "Off, the policy that is evaluated also acts.",
}


class LinearPlugin(Plugin):
    def plug_in(self) -> None:
        panel = self.window.workspace.algorithm
        typing = self.commands.add("Edit", "features", "The world's features…", self.ask_features)
        self._typing = button("Type features…", slot=typing.trigger, tip="Give each state features of your own.")
        self.switches = [accessible(QCheckBox(name), name, tip) for name, tip in _PARTS.items()]
        self.triad = container(row(label("Deadly triad"), column(*self.switches, spacing=0), stretch=(8, 11)))
        panel.above_parameters.addWidget(self.triad)
        panel.extras.addWidget(self._typing)
        for part, switch in zip(Triad._fields, self.switches, strict=True):
            switch.clicked.connect(partial(self._switch, part, switch))
        self.session.optionsChanged.connect(self._show_options)
        self.session.subjectChanged.connect(self._show_options)
        self._show_options()

    def ask_features(self) -> None:
        with self.session.reporting():
            mdp = self._problem.mdp
            text = features_text(mdp, by_action := is_typed_by_action(mdp))
            dialog = TextDialog(self.window, "The world's features", _TYPING, text, self._take_features)
            each_action = QCheckBox("A line for each state and action")
            each_action.setChecked(by_action)
            each_action.toggled.connect(partial(self._lay_out_lines, dialog, mdp))
            dialog.add_control(each_action)
            self.session.loaded.connect(dialog.reject)
            dialog.show()

    @property
    def _problem(self) -> CompiledWorld:
        newest, subject = self.session.pipeline.problem, self.session.subject
        return newest if newest.subject is subject else CompiledWorld(subject)

    def _lay_out_lines(self, dialog: TextDialog, mdp: MDP, by_action: bool) -> None:
        """What has been typed so far stays, as far as it can be read."""
        with dialog.problem.reporting():
            typed = parse_features(dialog.editor.toPlainText(), mdp, whole=False)
            dialog.editor.setPlainText(features_text(replace(mdp, typed_features=typed), by_action))

    def _take_features(self, text: str) -> None:
        """A linear method that can use them starts afresh with them, in the same undo step."""
        session, mdp = self.session, self._problem.mdp
        subject = session.subject.changed(features=(typed := parse_features(text, mdp)))
        choice, stack, mdp = session.choices[0], session.document.undo_stack, replace(mdp, typed_features=typed)
        stack.beginMacro("Type features")
        session.document.edit(subject, "Type features")
        if linear_learner(choice.algorithm):
            usable = typed and not (choice.algorithm.predicts and is_typed_by_action(mdp))
            settings, count = dict(choice.parameters), typed_count(mdp) if usable else 0
            if usable or settings["features"] == "world":
                weights = settings["weights"] if len(settings["weights"].split()) in (1, count) else "0"
                chosen = choice.changed(features="world" if usable else "one-hot", weights=weights)
                session.change_options("Type features", algorithms=(chosen.text,))
            session.pipeline.restart()
        stack.endMacro()

    def _switch(self, part: str, switch: QCheckBox) -> None:
        session = self.session
        with session.reporting():
            options = with_part(session.shown_options, part, switch.isChecked())
            session.pipeline.restart()
            session.change_options("Switch the triad", algorithms=options.algorithms, behaviour=options.behaviour)
        self._show_options()

    def _show_options(self) -> None:
        session = self.session
        has_table = session.subject.has(Capability.TABLE)
        self.commands["features"].setEnabled(has_table)
        self._typing.setVisible(has_table and linear_learner(session.choices[0].algorithm) is not None)
        triad = triad_of(RunSetup(self._problem, session.shown_options))
        self.triad.setVisible(triad is not None)
        for switch, is_on in zip(self.switches, triad or (), strict=False):
            switch.setChecked(is_on)
