"""The commands that move a run, and their buttons in the header."""

from functools import partial

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QAbstractButton, QApplication, QWidget

from rlsim.gui.shell.plugin import Plugin
from rlsim.gui.shell.run_controls import RunToControl, SpeedControl
from rlsim.gui.widgets.icons import set_icon
from rlsim.gui.widgets.layouts import container, row

_STRIDES = {"episodes": "Episode", "sweeps": "Sweep"}
_MAX_PHASES = 2


class RunMenuPlugin(Plugin):
    def plug_in(self) -> None:
        run, add = self.session.run, partial(self.commands.add, "Run")
        self._play = add("play", "Play", self.toggle, ["Space"], tip="Play or pause.")
        self._play.setProperty("role", "primary")
        add("reset", "Reset", self.reset, ["Ctrl+R"], "mdi6.restore", "Forget what was learned and start again.")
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

    def reset(self) -> None:
        self.session.pipeline.reset()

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
