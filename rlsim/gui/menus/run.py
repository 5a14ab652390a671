"""The Run menu, and the header's controls for playing, stepping, the speed and where to stop."""

import math
from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QAbstractButton, QApplication, QLineEdit, QToolTip, QWidget

from rlsim.core.algorithm import Algorithm
from rlsim.core.errors import InputError
from rlsim.core.progress import NEVER
from rlsim.files.number_parser import require_integer, require_number
from rlsim.gui.session.run_client import RunClient
from rlsim.gui.shell.plugin import Plugin
from rlsim.gui.widgets.buttons import button, combo_box, set_items
from rlsim.gui.widgets.icons import set_icon
from rlsim.gui.widgets.labels import label, plain_tooltip, with_role
from rlsim.gui.widgets.layouts import container, row
from rlsim.gui.widgets.slider import LineEdit, MarkedSlider

SPEEDS = 1, 2, 3, 5, 10, 20, 50, 100, 300, 1000, 10_000, 100_000, math.inf
_UNITS = {"episodes": ["episodes", "steps"], "steps": ["steps"], "sweeps": ["sweeps"]}
_STRIDES = {"episodes": "Episode", "sweeps": "Sweep"}
_MAX_PHASES = 2


class RunMenuPlugin(Plugin):
    def plug_in(self) -> None:
        run, add = self.session.run, partial(self.commands.add, "Run")
        self._play = add("play", "Play", self.toggle, ["Space"], tip="Play or pause.")
        self._play.setProperty("role", "primary")
        tip = "Forget what was learned and start again."
        add("reset", "Reset", self.session.pipeline.reset, ["Ctrl+R"], "mdi6.restore", tip)
        add("back", "Back", run.back, [","], "mdi6.step-backward", "Take back the last update.")
        add("step", "Step", self.step, ["."], "mdi6.step-forward", "Make one update.")
        self._stride = add("stride", "Episode", self.stride, ["Shift+."], "mdi6.skip-next", "Finish this round.")
        self._phases = [
            add(f"phase-{index}", "", partial(run.step, "phases"), ["Ctrl+."]) for index in range(_MAX_PHASES)
        ]
        self.speed, self.run_to = SpeedControl(run), RunToControl(run)
        add("faster", "Faster", partial(self.speed.nudge, 1), ["]"])
        add("slower", "Slower", partial(self.speed.nudge, -1), ["["])
        add("run-to", "Run to…", self.run_to.take_focus, ["Ctrl+G"])
        self.commands.menu("Run").addSeparator()
        self._fill_header()
        run.stateChanged.connect(self._show_playing)
        self.session.optionsChanged.connect(self._show_algorithm)
        self.session.boardChanged.connect(self._enable)
        if isinstance(application := QApplication.instance(), QApplication):
            application.focusChanged.connect(self._release_space_key)
        self._show_playing()
        self._show_algorithm()

    def toggle(self) -> None:
        run = self.session.run
        (run.pause if run.playing else run.play)()

    def step(self) -> None:
        """Show a result that "predict first" holds back, or else make the next update."""
        if not self.session.composer.reveal():
            self.session.run.step()

    def stride(self) -> None:
        self.session.run.step(self.session.choices[0].algorithm.unit)

    def _fill_header(self) -> None:
        header = self.window.header
        ranks = {"reset": 3, "back": 3, "step": 1, "stride": 1, "phase-0": 0, "phase-1": 0, "play": 0}
        buttons_in_order = [header.button(self.commands[name], rank) for name, rank in ranks.items()]
        buttons = container(row(*buttons_in_order, spacing=2))
        regions = {"transport": buttons, "speed": self.speed, "run-to": self.run_to}
        for widget in regions.values():
            header.middle.addWidget(widget)
        header.dispensable.append(self.speed.caption)
        self.window.regions |= regions

    def _show_playing(self) -> None:
        playing = self.session.run.playing
        self._play.setText("Pause" if playing else "Play")
        set_icon(self._play, "mdi6.pause" if playing else "mdi6.play")

    def _show_algorithm(self) -> None:
        algorithm = self.session.choices[0].algorithm
        self._stride.setVisible(algorithm.unit in _STRIDES)
        self._stride.setText(_STRIDES.get(algorithm.unit, ""))
        for action, phase in zip(self._phases, (*algorithm.phases, "", ""), strict=False):
            action.setText(phase)
            action.setToolTip(f"Finish the {phase} phase.")
            action.setVisible(bool(phase))
        self.run_to.offer(algorithm)
        self._enable()

    def _enable(self) -> None:
        snapshot = self.session.board.snapshot
        self.commands.enable(snapshot, "step", "stride")
        self._play.setEnabled(snapshot is not None or self.session.run.playing)
        self.run_to.setEnabled(snapshot is not None)
        self.commands.enable(self.session.analysis.fitting, "reset")
        self.commands["back"].setEnabled(snapshot is not None and snapshot.counts.ticks > snapshot.begin)
        for action in self._phases:
            action.setEnabled(snapshot is not None and snapshot.phase == action.text() and not snapshot.stop.final)

    def _release_space_key(self, _: QWidget | None, focused: QWidget | None) -> None:
        """While a button has the keyboard focus, Space presses that button instead of Play."""
        by_keyboard = isinstance(focused, QAbstractButton) and not focused.underMouse()
        self._play.setShortcut(QKeySequence("" if by_keyboard else "Space"))


class SpeedControl(QWidget):
    def __init__(self, run: RunClient) -> None:
        super().__init__(toolTip="The speed, in steps a second. At the right end it goes as fast as it can.")
        self._run = run
        self.caption = label("Speed", "note")
        self.slider = with_role(MarkedSlider("Speed", len(SPEEDS) - 1), "short")
        self.field = with_role(LineEdit("Steps a second"), "number")
        self.field.digits = 6
        self.setLayout(row(self.caption, self.slider, self.field))
        self.slider.valueChanged.connect(lambda notch: run.set_speed(SPEEDS[notch]))
        self.field.typed.connect(self._type)
        run.stateChanged.connect(self._show_speed)
        self._show_speed()

    def nudge(self, notches: int) -> None:
        self.slider.setValue(self.slider.value() + notches)

    def _type(self, text: str) -> None:
        try:
            self._run.set_speed(min(max(require_number(text.partition("/")[0].replace("k", "e3")), 0.1), 1e9))
        except InputError as error:
            _show_error(self.field, str(error))
            self._show_speed()

    def _show_speed(self) -> None:
        speed = self._run.speed
        self.field.show_text(f"{speed:g}/s".replace("000/", "k/") if math.isfinite(speed) else "max")
        with QSignalBlocker(self.slider):
            self.slider.setValue(sum(each < speed for each in SPEEDS))


class RunToControl(QWidget):
    def __init__(self, run: RunClient) -> None:
        super().__init__()
        self._run = run
        self.count = LineEdit("Count to run to")
        self.count.show_text("100")
        self.unit = combo_box("What to count", fit=True)
        self.go = button("Run to", slot=self._go, tip="Go to this count at full speed, forwards or back.")
        self.setLayout(row(self.go, self.count, self.unit, spacing=4))
        self.count.returnPressed.connect(self._go)

    def offer(self, algorithm: Algorithm) -> None:
        titles = {unit: f"{algorithm.step_name}s" if unit == "steps" else unit for unit in _UNITS[algorithm.unit]}
        if self.unit.itemText(0) != titles[algorithm.unit]:
            set_items(self.unit, titles, algorithm.unit)

    def take_focus(self) -> None:
        self.count.setFocus()
        self.count.selectAll()

    def _go(self) -> None:
        try:
            if not 0 <= (count := require_integer(self.count.text())) < NEVER:
                raise InputError("Type a count from 0 up, such as 500 or 10,000.")
            self._run.run_to(self.unit.currentData(), count)
        except InputError as error:
            _show_error(self.count, str(error))


def _show_error(field: QLineEdit, message: str) -> None:
    QToolTip.showText(field.mapToGlobal(field.rect().bottomLeft()), plain_tooltip(message), field)
