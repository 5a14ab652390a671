"""Dialogs for what the user can give a run: its experience, starting table, sweep order and start states."""

from collections.abc import Callable, Iterator, Sequence
from itertools import compress
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QTextCursor

from rlsim.core.errors import error_location
from rlsim.core.subject import Capability
from rlsim.files.importers.experience import parse_experience
from rlsim.files.importers.initial_values import InitialValues, parse_initial_values
from rlsim.files.tables.writer import csv_text
from rlsim.gui.shell.plugin import Plugin
from rlsim.gui.widgets.buttons import button
from rlsim.gui.widgets.dialogs import TextDialog
from rlsim.mdp.table import MDP
from rlsim.runs.options import RunOptions, TypedTransition
from rlsim.runs.setup import RunSetup
from rlsim.runs.start import start_run

CursorMove = QTextCursor.MoveOperation

_MARGIN = 10
_MAX_LISTED_PAIRS = 400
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


class InitialConditionsPlugin(Plugin):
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
        self.session.optionsChanged.connect(self._update_buttons)
        self._update_buttons()

    def ask_experience(self) -> None:
        def parse(text: str) -> dict[str, Any]:
            return {"experience": parse_experience(text, self._mdp) if has_entries(text) else ()}

        self._ask("Typed experience", _EXPERIENCE, experience_text(self.session.options.experience), parse).offer_file()

    def ask_table(self) -> None:
        def parse(text: str) -> dict[str, Any]:
            return (parse_initial_values(text, self._mdp) if has_entries(text) else InitialValues()).model_dump()

        snapshot = self.session.board.snapshot
        learns = not self.session.choices[0].algorithm.plans
        by_action = bool(learns and snapshot and snapshot.tables and snapshot.tables.q is not None)
        with self.session.reporting():
            text = table_text(self.session.options, self._mdp, by_action)
            dialog = self._ask("Starting table", _TABLE, text, parse)
            dialog.offer_file()
            for move in CursorMove.Start, CursorMove.NextBlock, CursorMove.EndOfBlock:  # to where the first number goes
                dialog.editor.moveCursor(move)

    @property
    def _mdp(self) -> MDP:
        return self.session.pipeline.problem.mdp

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
            setup = RunSetup(self.session.pipeline.problem, self.session.options.changed(**changes))
            self.session.aside(lambda: start_run(setup))  # so that the dialog shows any error
            if setup.subject is self.session.document.subject:
                self.session.change_options(f"Change {title.lower()}", **changes)

        dialog = TextDialog(self.window, title, help_text, text, apply)
        self.session.loaded.connect(dialog.reject)
        # At the window's right edge, so that the states can be seen and selected.
        room = self.window.geometry()
        dialog.move(room.right() - dialog.width() - _MARGIN, room.center().y() - dialog.height() // 2)
        dialog.show()
        return dialog

    def _update_buttons(self) -> None:
        options, is_race = self.session.options, not self.session.subject.has(Capability.EPISODES)
        sweeps = self.session.choices[0].algorithm.plans
        for name, applies, count in (
            ("experience", not sweeps, len(options.experience)),
            ("table", True, len(options.values) + sum(map(len, options.q.values()))),
            ("order", sweeps, len(options.order)),
            ("starts", not sweeps, len(options.starts)),
        ):
            offered = (applies or count > 0) and not is_race
            self.commands[name].setEnabled(offered)
            self._buttons[name].setVisible(offered)
            self._buttons[name].setText(self.commands[name].text().replace("…", f" ({count:,})…" if count else "…"))


def experience_text(experience: Sequence[TypedTransition]) -> str:
    columns = "episode", "state", "action", "reward", "next_state"
    return csv_text(columns, ([getattr(step, column) for column in columns] for step in experience))


def table_text(options: RunOptions, mdp: MDP, by_action: bool) -> str:
    """The starting table as CSV. In a small world, entries with no value are listed too, to be filled in."""
    small = mdp.pair_count <= _MAX_LISTED_PAIRS
    if options.q or (by_action and not options.values):
        listed = range(mdp.pair_count if small else 0)
        pairs = [(mdp.states[mdp.state_of[pair]], mdp.action_name(pair)) for pair in listed]
        q = {(state, action): value for state, row in options.q.items() for action, value in row.items()}
        entries: dict[tuple[str, str], float | str] = {**dict.fromkeys(pairs, ""), **q}
        return csv_text(("state", "action", "q"), ([*pair, value] for pair, value in entries.items()))
    states = compress(mdp.states, mdp.live) if small else ()
    values: dict[str, float | str] = {**dict.fromkeys(states, ""), **options.values}
    return csv_text(("state", "value"), map(list, values.items()))


def has_entries(text: str) -> bool:
    """Whether any row under the table's header has been filled in."""
    return text.lstrip().startswith("{") or any(not line.endswith(",") for _, line in list(_lines(text))[1:])


def parse_states(text: str, mdp: MDP) -> tuple[str, ...]:
    for place, line in _lines(text):
        with error_location(place):
            mdp.state_named(line)
    return tuple(dict.fromkeys(line for _, line in _lines(text)))


def _lines(text: str) -> Iterator[tuple[str, str]]:
    return ((f"line {number}", line.strip()) for number, line in enumerate(text.splitlines(), 1) if line.strip())
