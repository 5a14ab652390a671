"""What a run can be given by hand: its experience, its starting table, the order of its sweeps and its start states."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QTextCursor

from rlsim.files.experience import parse_experience
from rlsim.files.value_tables import ValueTables, parse_value_tables
from rlsim.gui.features.feature import Feature
from rlsim.gui.typed import experience_text, has_entries, parse_states, table_text
from rlsim.gui.widgets.buttons import button
from rlsim.gui.widgets.dialogs import TextDialog
from rlsim.mdp.table import MDP
from rlsim.runs.setup import Setup
from rlsim.runs.start import start

Move = QTextCursor.MoveOperation

_MARGIN = 10
_EXPERIENCE = (
    "One transition a line, replayed in place of sampling. Put a state's name in quotes if it holds a comma, as in "
    '1,"2,0",up,-0.04,"1,0". '
    "With no rows, the agent gathers its own experience again."
)
_TABLE = "Type a number at the end of each line that should have one. The others take the initial value."
_ORDER = (
    "One state a line. A sweep takes these first, in this order, and then the others. "
    "The values depend on the order only if Sweep is set to in place."
)
_STARTS = "One state a line. Each episode begins in one of them. With none, episodes begin at the world's own start."


class Beginnings(Feature):
    def plug_in(self) -> None:
        self._buttons = {}
        for name, text, slot in (
            ("experience", "Typed experience…", self.ask_experience),
            ("table", "Starting table…", self.ask_table),
            ("order", "Sweep order…", lambda: self._ask_states("order", "Sweep order", _ORDER)),
            ("starts", "Start states…", lambda: self._ask_states("starts", "Start states", _STARTS)),
        ):
            self._buttons[name] = button(text, slot=self.commands.add("Edit", name, text, slot).trigger)
            self.window.workspace.algorithm.extras.addWidget(self._buttons[name])
        self.session.optionsChanged.connect(self._offer)
        self._offer()

    def ask_experience(self) -> None:
        def parse(text: str) -> dict[str, Any]:
            return {"experience": parse_experience(text, self._mdp) if has_entries(text) else ()}

        self._ask("Typed experience", _EXPERIENCE, experience_text(self.session.options.experience), parse).offer_file()

    def ask_table(self) -> None:
        def parse(text: str) -> dict[str, Any]:
            return (parse_value_tables(text, self._mdp) if has_entries(text) else ValueTables()).model_dump()

        snapshot = self.session.board.snapshot
        learns = self.session.choices[0].algorithm.unit != "sweeps"
        by_action = bool(learns and snapshot and snapshot.tables and snapshot.tables.q is not None)
        with self.session.reporting():
            text = table_text(self.session.options, self._mdp, by_action)
            dialog = self._ask("Starting table", _TABLE, text, parse)
            dialog.offer_file()
            for move in Move.Start, Move.NextBlock, Move.EndOfBlock:  # to where the first number goes
                dialog.editor.moveCursor(move)

    @property
    def _mdp(self) -> MDP:
        return self.session.runner.problem.mdp

    def _ask_states(self, key: str, title: str, help_text: str) -> None:
        def parse(text: str) -> dict[str, Any]:
            return {key: parse_states(text, self._mdp)}

        def append_selected() -> None:
            if name := self.session.board.selected_name:
                dialog.editor.appendPlainText(name)

        text = "\n".join(getattr(self.session.options, key))
        dialog = self._ask(title, f"{help_text} Selecting a state on the canvas adds it.", text, parse)
        self.session.selectionChanged.connect(append_selected)
        once = Qt.ConnectionType.SingleShotConnection
        dialog.finished.connect(lambda: self.session.selectionChanged.disconnect(append_selected), once)

    def _ask(self, title: str, help_text: str, text: str, parse: Callable[[str], dict[str, Any]]) -> TextDialog:
        def apply(typed: str) -> None:
            changes = parse(typed)
            setup = Setup(self.session.runner.problem, self.session.options.changed(**changes))
            self.session.aside(lambda: start(setup))  # to be refused here
            if setup.subject is self.session.document.subject:
                self.session.change_options(f"Change {title.lower()}", **changes)

        dialog = TextDialog(self.window, title, help_text, text, apply)
        self.session.loaded.connect(dialog.reject)
        # At the window's right edge, so that the states can be seen and selected.
        room = self.window.geometry()
        dialog.move(room.right() - dialog.width() - _MARGIN, room.center().y() - dialog.height() // 2)
        dialog.show()
        return dialog

    def _offer(self) -> None:
        options, racing = self.session.options, self.session.editor.added is not None
        sweeps = self.session.choices[0].algorithm.unit == "sweeps"
        for name, fits, count in (
            ("experience", not sweeps, len(options.experience)),
            ("table", True, len(options.values) + sum(map(len, options.q.values()))),
            ("order", sweeps, len(options.order)),
            ("starts", not sweeps, len(options.starts)),
        ):
            offered = (fits or count > 0) and not racing
            self.commands[name].setEnabled(offered)
            self._buttons[name].setVisible(offered)
            self._buttons[name].setText(self.commands[name].text().replace("…", f" ({count:,})…" if count else "…"))
