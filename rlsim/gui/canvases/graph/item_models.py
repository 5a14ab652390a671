"""A graph's states and transitions as item models."""

from collections.abc import Callable
from typing import Any, cast

from numpy.typing import ArrayLike
from PySide6.QtCore import QObject, Qt

from rlsim.drawing.graph.table import cells, headings
from rlsim.drawing.shown import Shown, shown
from rlsim.drawing.theme import ink_on
from rlsim.files.numerals import typed_number
from rlsim.gui.canvases.graph.sorted_model import Index, Role, SortedModel, ranks
from rlsim.gui.models.session import Session
from rlsim.worlds.graph import Graph, edits
from rlsim.worlds.naming import new_name
from rlsim.worlds.reward_text import reward_text, typed_reward
from rlsim.worlds.rewards import mean


class StatesModel(SortedModel):
    NAME, VALUE, POLICY, START, TERMINAL = range(5)
    typed_columns, ticked_columns = (NAME,), (START, TERMINAL)

    def __init__(self, session: Session, parent: QObject | None = None) -> None:
        super().__init__(session, parent)
        self.titles = "State", "Value", "Policy", "Start", "Terminal"
        self._board = session.board
        self._names: list[str] = []
        self._terminal: set[str] = set()
        self._faults: dict[str | None, str] = {}

    def follow(self) -> None:
        """Catch up with the session's board."""
        board = self._board = self.session.board
        if board.subject is not self.graph:
            self.graph = cast(Graph, board.subject)
            self._names, self._terminal = self.graph.state_names(), set(self.graph.terminal)
            self._faults = {} if board.mdp else {fault.state: fault.message for fault in self.graph.faults()}
        if self._shown and (titles := (*headings(self._shown), "Start", "Terminal")) != self.titles:
            self.titles = titles
            self.headerDataChanged.emit(Qt.Orientation.Horizontal, self.VALUE, self.POLICY)
        self._refresh(len(self._names))

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        seen, theme = self._shown, self.session.theme
        if seen and index.isValid() and role in (Role.BackgroundRole, Role.ForegroundRole):
            state = int(self.order[index.row()])
            roles = {entry.state: theme.role(part) for entry, part in seen.highlights}
            roles |= {mark.entry.state: theme.tone(mark.tone) for mark in self._board.marks}
            fills = {self.NAME: roles.get(state), self.VALUE: seen.scale.colour(seen.values[state], theme)}
            fill = fills.get(index.column())
            return ink_on(fill) if fill and role == Role.ForegroundRole else fill
        if role == Role.TextAlignmentRole and index.column() == self.VALUE:
            return Qt.AlignmentFlag.AlignCenter
        return super().data(index, role)

    @property
    def _shown(self) -> Shown | None:
        return shown(self._board) if self._board.mdp else None

    def _cell(self, item: int, column: int) -> str | bool:
        name, mdp = self._names[item], self._board.mdp
        if column in self.ticked_columns:
            return name in (self._terminal if column == self.TERMINAL else self.graph.start_chances())
        if column == self.NAME:
            return name
        return cells(mdp, shown(self._board), item)[column] if mdp else ""

    def _fault(self, item: int, column: int) -> str | None:
        return self._faults.get(self._names[item])

    def _keys(self, column: int) -> ArrayLike:
        if column == self.VALUE and self._shown:
            return self._shown.values
        return ranks([str(self._cell(item, column)) for item in range(len(self._names))])

    def _edited(self, graph: Graph, item: int, column: int, value: Any) -> Graph:
        if column == self.NAME:
            return edits.rename_state(graph, self._names[item], value)
        return (edits.toggle_start if column == self.START else edits.toggle_terminal)(graph, self._names[item])


_READERS: dict[str, Callable[[Any], Any]] = {
    "source": lambda typed: new_name(typed, (), "state"),
    "action": lambda typed: new_name(typed, (), "action"),
    "target": lambda typed: new_name(typed, (), "state"),
    "p": typed_number,
    "reward": typed_reward,
    "ends": bool,
}


class TransitionsModel(SortedModel):
    """A cell changes alone, so probabilities are marked as a fault until they sum to 1 again."""

    SOURCE, ACTION, TARGET, P, REWARD, ENDS = range(6)
    titles = "From", "Action", "To", "Probability", "Reward", "Ends"
    typed_columns, ticked_columns = range(ENDS), (ENDS,)

    def __init__(self, session: Session, parent: QObject | None = None) -> None:
        super().__init__(session, parent)
        self._faults: dict[tuple[str | None, str | None], str] = {}

    def follow(self) -> None:
        """Catch up with the document."""
        old, new = self.graph, cast(Graph, self.session.subject)
        self.graph = new
        if new.transitions is not old.transitions or new.terminal != old.terminal or new.start != old.start:
            self._faults = {(fault.state, fault.action): fault.message for fault in new.faults()}
            self._refresh(len(new.transitions))

    def _cell(self, item: int, column: int) -> str | bool:
        cell = self.graph.transitions.columns[column][item]
        return reward_text(cell) if column in (self.P, self.REWARD) else cast(str | bool, cell)

    def _fault(self, item: int, column: int) -> str | None:
        source, action, target, *_ = self.graph.transitions[item]
        places = {self.SOURCE: (source, None), self.TARGET: (target, None), self.P: (source, action)}
        return self._faults.get(places[column]) if column in places else None

    def _keys(self, column: int) -> ArrayLike:
        cells = self.graph.transitions.columns[column]
        if column == self.REWARD:
            return [cell if isinstance(cell, float) else mean(cell) for cell in cells]
        return ranks(cells) if column < self.P else cells

    def _edited(self, graph: Graph, item: int, column: int, value: Any) -> Graph:
        field, read = list(_READERS.items())[column]
        return edits.change_row(graph, item, **{field: read(value)})
