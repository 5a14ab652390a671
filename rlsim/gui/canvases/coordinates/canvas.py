"""Selecting states, painting a policy, driving the agent and turning a surface."""

from typing import cast

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QMouseEvent, QResizeEvent

from rlsim.core.explanation import TableEntry
from rlsim.drawing.coordinates.painter import CoordinatesPainter
from rlsim.drawing.coordinates.picture import POLICIES, SURFACE
from rlsim.drawing.graph.painter import TABLE
from rlsim.drawing.primitives.surface3d import OrbitCamera
from rlsim.gui.canvases.canvas import DRIVE, POLICY, SELECT, Canvas, next_action
from rlsim.gui.canvases.graph.canvas import drive_toward
from rlsim.gui.canvases.graph.table_views import GraphTablesPanel
from rlsim.gui.session.session import Session


class CoordinatesCanvas(Canvas):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.brush: str | None = None  # the action to paint; with none, a click moves a state on to its next action
        self._stroke: str | None = None  # the action that this drag paints
        self._pointer = QPointF()
        self.tables = GraphTablesPanel(session, self) if self.subject.kind == "graph" else None
        session.boardChanged.connect(self._show_tables)
        self._show_tables()

    @property
    def form(self) -> str:
        return cast(CoordinatesPainter, self.painter).form_of(self.board)

    def set_tool(self, tool: str) -> None:
        super().set_tool(tool)
        self.setCursor(Qt.CursorShape.ArrowCursor if tool == SELECT else Qt.CursorShape.CrossCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pointer, self._stroke = event.position(), self.brush
        if self.tool == SELECT:
            super().mousePressEvent(event)
        elif event.button() == Qt.MouseButton.LeftButton and self.tool == DRIVE:
            if entry := self.entry_at(event.position()):
                with self.session.reporting():
                    drive_toward(self.session, entry)
        else:
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        moved, self._pointer = event.position() - self._pointer, event.position()
        if self.tool == POLICY and event.buttons() and (entry := self.entry_at(event.position())):
            self._paint(entry, erasing=bool(event.buttons() & Qt.MouseButton.RightButton))
        elif self.tool == SELECT and event.buttons() & Qt.MouseButton.LeftButton and self.form in (SURFACE, POLICIES):
            self.move_camera(**OrbitCamera.of(self.board.view.camera).dragged(moved)._asdict())

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.tables:
            self.tables.setGeometry(self.rect())

    def _paint(self, entry: TableEntry, erasing: bool) -> None:
        """An action that is drawn on its own paints itself."""
        mdp, policy = self.board.mdp, dict(self.subject.policy)
        if mdp is None or not (offered := mdp.actions_of(entry.state)):
            return
        name = mdp.states[entry.state]
        self._stroke = self._stroke or next_action(offered, policy.get(name))
        action = self._stroke if entry.pair is None else mdp.action_name(entry.pair)
        if erasing:
            policy.pop(name, None)
        elif action in offered:
            policy[name] = action
        if policy != self.subject.policy:
            self.change("Paint the policy", policy=policy)

    def _show_tables(self) -> None:
        """A world that is held as rows can be edited in them, and must be while it has faults."""
        if self.tables:
            self.tables.setAutoFillBackground(True)
            self.tables.setVisible(self.form == TABLE or bool(self.board.mdp is None and self.session.analysis.trouble))
