"""Playing hands, painting a policy on the charts, and turning the surfaces."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent

from rlsim.core.explanation import format_number
from rlsim.core.progress import RunCounts
from rlsim.drawing.blackjack.card_table import hand_in_play
from rlsim.drawing.blackjack.charts import mistake_costs
from rlsim.drawing.blackjack.painter import STRATEGY, SURFACE, TABLE, BlackjackRenderer, form_of
from rlsim.drawing.board import Board
from rlsim.drawing.primitives.surface3d import OrbitCamera
from rlsim.drawing.theme import Theme
from rlsim.drawing.visibility import visible_data
from rlsim.gui.canvases.canvas import ENTER, NUDGES, POLICY, SELECT, Canvas, Key, next_action
from rlsim.gui.session.session import Session
from rlsim.runs.view_state import BoardLayer
from rlsim.worlds.blackjack import Blackjack
from rlsim.worlds.blackjack.strategy_chart import strategy_charts

_ACTIONS = {Key.Key_S: "stay", Key.Key_H: "hit", Key.Key_D: "double"}
_ACTIONS |= dict(zip((Key.Key_1, Key.Key_2, Key.Key_3), _ACTIONS.values(), strict=True))
_TURN_PER_KEY = 20  # as a drag of so many pixels


class BlackjackCanvas(Canvas):
    handChanged = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._dealt: tuple[str, RunCounts] | None = None  # a hand that the run learns of only with its first move
        self._brush: str | None = None  # the action that a drag paints; None erases
        self._pointer = QPointF()
        self.setAccessibleDescription("N deals a hand, S stays, H hits and D doubles. Arrow keys select a cell.")

    @property
    def offered(self) -> list[str]:
        """The actions that the hand on the table can take."""
        mdp, state = self.board.mdp, self._state_to_play()
        return [] if mdp is None or state is None else mdp.actions_of(state)

    @property
    def can_deal(self) -> bool:
        """Whether the run plays hands, and is between two."""
        snapshot = self.session.board.snapshot
        return snapshot is not None and snapshot.agent is None and snapshot.upcoming is not None

    def deal(self, state: int | None = None) -> None:
        """Put a new hand on the table: the given state's, or the one that the run has drawn."""
        mdp, snapshot = self.session.board.mdp, self.session.board.snapshot
        if mdp and snapshot and snapshot.upcoming is not None and self.can_deal:
            self._dealt = mdp.states[snapshot.upcoming if state is None else state], snapshot.counts
            self.session.run.pause()
            self._show_table()

    def play(self, action: str) -> None:
        state = self._state_to_play()
        if self.board.mdp and state is not None and action in self.offered:
            self._show_table()
            self.session.run.drive(action, self.board.mdp.states[state] if self.can_deal else None)

    def set_tool(self, tool: str) -> None:
        self.tool = tool
        if tool != SELECT:
            self.show_policy()

    def show_policy(self) -> None:
        form = STRATEGY if form_of(self.board) == SURFACE else form_of(self.board)
        self.session.change_view(layer=BoardLayer.POLICY, form=form)

    def show_board(self, board: Board, theme: Theme) -> None:
        snapshot, before = board.snapshot, self.board
        if self._dealt and snapshot and board.mdp:
            name, counts = self._dealt
            if snapshot.counts != counts:
                self._dealt = None
            elif snapshot.agent is None:
                board = replace(board, snapshot=replace(snapshot, agent=board.mdp.states.find(name)))
        super().show_board(board, theme)
        if board.motion in (0, 1) or board.snapshot is not before.snapshot:
            self.handChanged.emit()

    def tooltip(self, point: QPointF) -> str:
        entry, board = self.entry_at(point), self.board
        if entry is None or board.mdp is None:
            return "Drag to rotate" if form_of(board) == SURFACE else ""
        lines = [super().tooltip(point), *(mark.text for mark in board.marks if mark.entry.state == entry.state)]
        if cost := mistake_costs(visible_data(board), board.mdp)[entry.state]:
            lines.append(f"Its action is wrong, and loses {format_number(cost)}")
        return "\n".join(filter(None, lines))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pointer, entry = event.position(), self.entry_at(event.position())
        if event.button() != Qt.MouseButton.LeftButton:
            return
        if self._on_table(event.position()):
            if not self.offered:
                self.deal()
        elif not self._painting:
            super().mousePressEvent(event)
        elif entry:
            self._start_painting(entry.state)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        entry = self.entry_at(event.position())
        if entry and self.tool == SELECT:
            self.deal(entry.state)
        else:
            self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() != Qt.MouseButton.LeftButton:
            return
        if form_of(self.board) == SURFACE:
            self._turn(event.position() - self._pointer)
        elif self._painting and self.entry_at(self._pointer):
            line = QLineF(self._pointer, event.position())  # a quick drag skips no cell
            entries = (self.entry_at(line.pointAt(share)) for share in np.linspace(1, 0, int(line.length() // 4) + 1))
            self._paint([entry.state for entry in entries if entry])
        self._pointer = event.position()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, selected = Key(event.key()), self.board.selected
        if event.modifiers() & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier):
            event.ignore()
        elif key in _ACTIONS:
            self.play(_ACTIONS[key])
        elif key == Key.Key_N:
            self.deal()
        elif key in NUDGES and form_of(self.board) == SURFACE:
            self._turn(QPointF(*NUDGES[key]) * _TURN_PER_KEY)
        elif key in NUDGES:
            self._move_selection(*NUDGES[key])
        elif key in ENTER and selected is not None:
            (self._start_painting if self._painting else self.deal)(selected)
        else:
            super().keyPressEvent(event)

    @property
    def _painting(self) -> bool:
        return self.tool != SELECT and form_of(self.board) != SURFACE

    def _show_table(self) -> None:
        self.session.change_view(form=TABLE)
        self.setFocus()

    def _state_to_play(self) -> int | None:
        snapshot = self.board.snapshot
        play = hand_in_play(self.board) if snapshot and snapshot.upcoming is not None else None
        return play.state if play and not play.over else None

    def _on_table(self, point: QPointF) -> bool:
        mdp = self.board.mdp
        table = BlackjackRenderer(self.area, self.board, mdp, self.theme).layout.table if mdp else None
        return table is not None and table.contains(point)

    def _turn(self, by: QPointF) -> None:
        self.move_camera(**OrbitCamera.of(self.session.view.camera).dragged(by)._asdict())

    def _move_selection(self, right: int, down: int) -> None:
        """Down from the hard chart's last row leads on to the soft one."""
        if self.board.mdp and isinstance(self.board.subject, Blackjack):
            states = np.vstack([chart.states for chart in strategy_charts(self.board.subject)])
            place = 0, 0
            for row, column in np.argwhere(states == self.board.selected).tolist():
                place = (row + down) % len(states), (column + right) % 10
            self.session.select(int(states[place]))

    def _start_painting(self, state: int) -> None:
        """The first cell takes its next action, and the rest of a drag the same one."""
        mdp = self.board.mdp
        assert mdp is not None
        following = next_action(mdp.actions_of(state), self.subject.policy.get(mdp.states[state]))
        self._brush = following if self.tool == POLICY else None
        self.show_policy()
        self._paint([state])

    def _paint(self, states: list[int]) -> None:
        mdp, policy = self.board.mdp, dict(self.subject.policy)
        assert mdp is not None
        for state in states:
            if self._brush is None:
                policy.pop(mdp.states[state], None)
            elif self._brush in mdp.actions_of(state):
                policy[mdp.states[state]] = self._brush
        if policy != self.subject.policy:
            self.change("Paint the policy", policy=policy)
