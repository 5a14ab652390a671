"""Which algorithm runs, its parameters, and its pseudocode with the current line."""

import re
from typing import Annotated

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from rlsim.algorithms.catalogue import with_defaults
from rlsim.core.algorithm import Algorithm
from rlsim.core.model import FrozenModel, Knob
from rlsim.gui.race.optimizer_list import OptimizerList
from rlsim.gui.session.session import Session
from rlsim.gui.widgets.buttons import button, combo_box
from rlsim.gui.widgets.dialogs import show_text
from rlsim.gui.widgets.knob_form import KnobForm
from rlsim.gui.widgets.labels import heading, label, plain_tooltip, set_role
from rlsim.gui.widgets.layouts import column, container, discard, row, scroll_area
from rlsim.gui.widgets.python_highlighter import PythonHighlighter
from rlsim.runs.options import RunOptions, Seed

_POLICIES = {"uniform": "Random", "optimal": "Optimal", "painted": "My policy"}


class SeedOptions(FrozenModel):
    seed: Seed = 0


class EpisodeOptions(SeedOptions):
    max_episode_steps: Annotated[int | None, Knob()] = RunOptions.model_fields["max_episode_steps"]  # type: ignore[assignment]


class PseudocodeView(QWidget):
    """Where it is too long for its room, it scrolls to keep the current line in sight."""

    changed = Signal()  # to another algorithm's

    def __init__(self) -> None:
        super().__init__(accessibleName="Pseudocode")
        self.lines: list[QLabel] = []
        self._algorithm: Algorithm | None = None
        self._column = column(spacing=0)
        self._scroll = scroll_area(column(self._column, None))
        self._scroll.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setLayout(column(self._scroll))
        self.setMinimumHeight(90)
        self._scroll.verticalScrollBar().rangeChanged.connect(self._keep_in_sight)

    def show_algorithm(self, algorithm: Algorithm) -> None:
        if algorithm is self._algorithm:
            return
        for line in self.lines:
            discard(line)
        self._algorithm, self.lines = (
            algorithm,
            [label(_kept_whole(text), "line", True) for text in algorithm.pseudocode],
        )
        for line in self.lines:
            self._column.addWidget(line)
        self._indent()
        self.changed.emit()

    def point_at(self, current: int | None) -> None:
        for index, line in enumerate(self.lines):
            set_role(line, "current-line" if index == current else "line")
        self._keep_in_sight()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._indent()

    def _indent(self) -> None:
        for line, text in zip(self.lines, self._algorithm.pseudocode if self._algorithm else (), strict=True):
            line.setIndent(self.fontInfo().pixelSize() * (len(text) - len(text.lstrip())) * 6 // 13)

    def _keep_in_sight(self) -> None:
        for line in self.lines:
            if line.property("role") == "current-line":
                self._scroll.ensureWidgetVisible(line, 0, 12)


def _kept_whole(line: str) -> str:
    """So that it never wraps inside Q(S, A)."""
    return re.sub(r"(?<=\w)\([^()]*\)", lambda call: call[0].replace(" ", "\N{NO-BREAK SPACE}"), line.strip())


class AlgorithmPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.chooser, self.policy = (
            combo_box("Algorithm"),
            combo_box("Policy", "The policy to evaluate, or to start from."),
        )
        self.chooser.setProperty("role", "strong")
        self.racers = OptimizerList(session)
        self.form = KnobForm(session.change_parameters, more="More parameters, seed", wide=True)
        self.options_form = KnobForm(session.merge_options, more="")
        self.extras = column()  # folded away with the seed
        self.form.fold.contents.addWidget(container(column(self.options_form, self.extras)))
        self.pseudocode = PseudocodeView()
        self._heading = heading("Optimizers in the race")
        policy_row = row(label("Policy"), self.policy, spacing=10)
        policy_row.setStretch(0, 8)
        policy_row.setStretch(1, 11)
        self._policy_row = container(policy_row)
        self._copy = button("", "mdi6.plus", self.racers.copy, "Race a copy of the highlighted optimizer")
        source = button("", "mdi6.code-tags", self.show_source, "Show this algorithm's source")
        top = row(self._heading, self.chooser, None, self._copy, source, spacing=2)
        top.setStretch(1, 100)
        layout = column(top, self.racers, self._policy_row, self.form)
        layout.addWidget(self.pseudocode, stretch=1)
        self.setLayout(layout)
        self._offered: tuple[Algorithm, ...] = ()
        self.chooser.activated.connect(self._choose)
        self.policy.activated.connect(self._choose_policy)
        session.optionsChanged.connect(self._show_options)
        session.viewChanged.connect(self._follow_racer)
        session.pipeline.analysed.connect(self._offer)
        session.boardChanged.connect(self._show_line)
        self._show_options()

    def show_source(self) -> None:
        source = self._choice.algorithm.source
        page = show_text(self, source.name, source.read_text(encoding="utf-8"))
        PythonHighlighter(page.document(), self._session.theme)

    def _choose(self, index: int) -> None:
        name = self.chooser.itemData(index)
        if name != self._choice.algorithm.name:
            with self._session.reporting():
                text = with_defaults(name, self._session.analysis.mdp)
                self._session.change_options("Choose algorithm", algorithms=(text,))

    def _choose_policy(self, index: int) -> None:
        if index < len(_POLICIES):
            self._session.change_options("Choose policy", policy=list(_POLICIES)[index])

    def _follow_racer(self) -> None:
        if self._session.racer != self._racer:
            self._show_options()

    def _show_options(self) -> None:
        session, options = self._session, self._session.shown_options
        self._racer, racing = session.racer, session.editor.new_racer is not None
        self._choice = session.choices[self._racer]
        algorithm = self._choice.algorithm
        self._heading.setVisible(racing)
        self._copy.setVisible(racing)
        self.chooser.setVisible(not racing)
        kind = EpisodeOptions if algorithm.unit != "sweeps" and not racing else SeedOptions
        self.options_form.show_model(kind.picked_from(dict(options)))
        self.pseudocode.show_algorithm(algorithm)
        self._policy_row.setVisible(algorithm.takes_policy)
        self.policy.clear()
        self.policy.addItems([*_POLICIES.values(), *([] if isinstance(options.policy, str) else ["From a file"])])
        self.policy.setCurrentText(_POLICIES[options.policy] if isinstance(options.policy, str) else "From a file")
        self._offer()

    def _offer(self) -> None:
        self.form.show_model(self._choice.parameters, without=self._session.editor.unused(self._session.subject))
        current = self._choice.algorithm
        fitting = self._session.analysis.fitting
        offered = fitting if current in fitting else (current, *fitting)
        if offered != self._offered:
            self._offered = offered
            self.chooser.clear()
            for before, algorithm in zip((offered[0], *offered), offered, strict=False):
                if before.family != algorithm.family:
                    self.chooser.insertSeparator(self.chooser.count())
                self.chooser.addItem(algorithm.title, algorithm.name)
                tip = plain_tooltip(f"{algorithm.family}. {algorithm.summary}")
                self.chooser.setItemData(self.chooser.count() - 1, tip, Qt.ItemDataRole.ToolTipRole)
        self.chooser.setCurrentIndex(self.chooser.findData(current.name))
        self.chooser.setToolTip(plain_tooltip(current.summary))

    def _show_line(self) -> None:
        run, explanation = self._session.run, self._session.explanation
        self.pseudocode.point_at(explanation.line if explanation and (run.frame.paced or not run.playing) else None)
