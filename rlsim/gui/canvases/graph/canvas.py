"""The graph's canvas: what each tool does with a click or a drag, and how the view zooms and pans."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, cast

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication

from rlsim.core.errors import InputError
from rlsim.core.explanation import TableEntry
from rlsim.drawing.graph.bar_chart import StateBarChart
from rlsim.drawing.graph.diagram import StateDiagram, draw_drag_preview
from rlsim.drawing.graph.diagram_layout import GraphElement
from rlsim.drawing.graph.edge_routing import label_anchor
from rlsim.drawing.graph.painter import renderer_for
from rlsim.drawing.graph.state_table import StateTable
from rlsim.drawing.primitives.shapes import draw_arrow
from rlsim.gui.canvases.canvas import DELETE, ENTER, POLICY, SELECT, ZOOMS, Canvas, Key, next_action, wheel_zoom
from rlsim.gui.canvases.graph.popup_editor import GraphPopupEditor
from rlsim.gui.canvases.graph.table_views import GraphTablesPanel
from rlsim.gui.session.session import Session
from rlsim.mdp.table import MDP
from rlsim.worlds.graph import Graph, edits
from rlsim.worlds.graph.model import Point
from rlsim.worlds.world import WorldSpec

_SNAP = 20  # states settle on this many lines to a unit, so that rows and columns are easy to keep straight
_UNITS = 12, 600  # pixels between neighbours, zoomed right out and right in

_ANYWHERE = frozenset({SELECT, POLICY, "drive"})
_TOOLS = {
    StateDiagram: _ANYWHERE | {"state", "action", "start", "terminal", "erase"},
    StateBarChart: _ANYWHERE,
    StateTable: frozenset({SELECT}),
}


class _HeldPart(NamedTuple):
    part: GraphElement
    before: Graph
    after: Graph


class GraphCanvas(Canvas):
    pictureChanged = Signal()  # between diagram, chart and tables

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.part: GraphElement | None = None  # what Delete and F2 act on
        self.form, self.tables = GraphPopupEditor(session, self), GraphTablesPanel(session, self)
        self._picture = renderer_for(self.subject, session.view.form)
        self._pressed: QPointF | None = None
        self._pointer: QPointF | None = None  # once a press has become a drag
        self._grip = 0j  # the place that was pressed, from the centre of its part if it has one
        self._held: _HeldPart | None = None  # until the board has caught up with it
        self.tables.setVisible(self._picture is StateTable)
        session.boardChanged.connect(self._choose_picture)
        session.boardChanged.connect(self._drop_state)

    @property
    def usable_tools(self) -> frozenset[str]:
        return _TOOLS[self._picture]

    @property
    def diagram(self) -> StateDiagram:
        """That of the newest graph, which the board may not have caught up with."""
        current = self.board.subject is self.subject
        board = self.board if current else replace(self.board, subject=self.subject, mdp=None)
        return StateDiagram(self.area, board, self.theme)

    def set_tool(self, tool: str) -> None:
        super().set_tool(tool)
        self.setCursor(Qt.CursorShape.ArrowCursor if tool == SELECT else Qt.CursorShape.CrossCursor)

    def fit(self) -> None:
        self.session.change_view(camera={})

    def arrange(self) -> None:
        self.change("Arrange the states", positions={}, label_offsets={})
        self.fit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.form.hide()
        if event.button() != Qt.MouseButton.LeftButton:
            return
        point = event.position()
        if self._picture is StateDiagram:
            diagram = self.diagram
            self.part, self._pressed, self._held = diagram.part_at(point), point, None
            box = diagram.box_of(self.part) if self.part else None
            self._grip = diagram.place(point) - (diagram.place(box.center()) if box else 0)
        if self.tool == SELECT:
            super().mousePressEvent(event)
        with self.session.reporting():
            self._click(point)
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed is None or self._picture is not StateDiagram:
            return
        point = event.position()
        if self._pointer is None and (point - self._pressed).manhattanLength() < QApplication.startDragDistance():
            return
        self._pointer = point
        if self.part is None:
            self._move_camera_to(self._grip, point, self.diagram.unit)
        elif self.tool in (SELECT, "state") and self.diagram.box_of(self.part):
            self._freeze_camera()
            with self.session.reporting():
                self._held = _HeldPart(self.part, self.subject, self._moved(self.part, point))
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        dragged, self._pressed, self._pointer = self._pointer is not None, None, None
        if dragged and self.tool == "action" and self.part and self._picture is StateDiagram:
            with self.session.reporting():
                self._connect(self.part, event.position())
        elif dragged and self._held and self._held.before is self.subject:
            self.edit(self._held.after, "Move a state" if self._on_state else "Move a label")
        self._drop_state()
        self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.tool not in (SELECT, "action", "state"):
            self.mousePressEvent(event)
        elif self._picture is StateDiagram:
            self.part = self.diagram.part_at(event.position())
            self._open_form()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self._picture is StateDiagram:
            self._zoom(wheel_zoom(event), event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        chosen = self.part if self._picture is StateDiagram and self.part and self.diagram.box_of(self.part) else None
        if chosen and event.key() in DELETE:
            self._erase(chosen)
        elif chosen and event.key() in (Key.Key_F2, *ENTER):
            self._open_form()
        elif self._picture is StateDiagram and event.key() in ZOOMS:
            self._zoom(ZOOMS[event.key()], self.diagram.area.center())
        elif self._picture is not StateTable:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.tables.setGeometry(self.rect())
        self.form.hide()

    def draw_board(self, qpainter: QPainter) -> None:
        if self._held and self._picture is StateDiagram and self._held.before is self.board.subject:
            draw_drag_preview(qpainter, self.area, self.board, self.theme, self._held.part, self._held.after)
        elif self._picture is not StateTable:  # the table's widgets cover the canvas
            super().draw_board(qpainter)

    def draw_overlay(self, qpainter: QPainter) -> None:
        if self._picture is not StateDiagram or self.part is None or self._held:
            return
        diagram, accent = self.diagram, self.theme.accent
        if self.tool == SELECT and (self.part.action is not None or self.board.mdp is None):
            diagram.ring(qpainter, self.part, accent, 2 if self._on_state else 0.3)
        if self.tool == "action" and self._pointer and (box := diagram.box_of(self.part)):
            draw_arrow(qpainter, box.center(), self._pointer, accent, 3.5)
            if (target := diagram.state_at(self._pointer)) is not None:
                diagram.ring(qpainter, GraphElement(target), accent, 1)

    def tooltip(self, point: QPointF) -> str:
        if self.board.mdp or self._picture is not StateDiagram or not (part := self.diagram.part_at(point)):
            return super().tooltip(point)
        return "\n".join(fault.message for fault in self.subject.faults() if (fault.state, fault.action) == part[:2])

    @property
    def _on_state(self) -> bool:
        return self.part is not None and self.part.action is None

    def _click(self, point: QPointF) -> None:
        part, entry = self.part, self.entry_at(point)
        match self.tool:
            case "state" if part is None:
                self.part, self._grip = self._add_state(point), 0j
            case "start" if part:
                self._apply("Change the start", edits.toggle_start, part.state)
            case "terminal" if part and self._on_state:
                self._apply("Change a terminal state", edits.toggle_terminal, part.state)
            case "erase" if part:
                self._erase(part)
            case "policy" | "drive" if self.board.mdp is None:
                raise InputError("the graph is unfinished. Mend what is marked in red first.")
            case "policy" if entry:
                paint_policy(self.session, entry)
            case "drive" if entry:
                drive_toward(self.session, entry)

    def _add_state(self, point: QPointF) -> GraphElement:
        self._freeze_camera()
        self.edit(edits.add_state(self.subject, self._snapped(point)), "Add a state")
        return GraphElement(self.subject.states[-1])

    def _connect(self, part: GraphElement, point: QPointF) -> None:
        """A drag that ends on nothing makes a state there."""
        self._freeze_camera()
        target = self.diagram.state_at(point) or self._add_state(point).state
        if part.action is None:
            self.edit(edits.add_action(self.subject, part.state, target), "Add an action")
            self.part = GraphElement(part.state, self.subject.transitions.action[-1])
        else:
            added = edits.add_outcome(self.subject, part.state, part.action, target, self.form.typed_rows())
            self.edit(added, "Add an outcome")
            self.part = GraphElement(part.state, part.action, len(self.subject.transitions) - 1)
        self._open_form()

    def _erase(self, part: GraphElement) -> None:
        self._freeze_camera()
        self.part, self._pressed = None, None
        if part.action is None:
            self._apply("Delete a state", edits.delete_state, part.state)
        elif part.row is None:
            self._apply("Delete an action", edits.delete_rows, edits.rows_of(self.subject, part.state, part.action))
        else:
            self._apply("Delete an outcome", edits.delete_rows, [part.row], self.form.typed_rows())

    def _apply(self, text: str, edit: Callable[..., Graph], *arguments: object) -> None:
        with self.session.reporting():
            self.edit(edit(self.subject, *arguments), text)

    def _open_form(self) -> None:
        if self._picture is StateDiagram and self.part and (box := self.diagram.box_of(self.part)):
            self.form.open(self.part, box)

    def _moved(self, part: GraphElement, point: QPointF) -> Graph:
        """The graph with a state or a label dragged to `point`."""
        graph, diagram = self.subject, self.diagram
        if part.action is None:
            return edits.move_state(graph, part.state, self._snapped(point, self._grip))
        rows = edits.rows_of(graph, part.state, part.action) if part.row is None else [part.row]
        anchor = label_anchor(diagram.routing.places, [graph.transitions[row] for row in rows])
        return edits.move_label(graph, part.state, part.action, part.row, self._snapped(point, self._grip + anchor))

    def _snapped(self, point: QPointF, grip: complex = 0j) -> Point:
        diagram = self.diagram
        x, y = diagram.position(diagram.place(point) - grip)
        return round(x * _SNAP) / _SNAP, round(y * _SNAP) / _SNAP

    def _zoom(self, factor: float, about: QPointF) -> None:
        diagram = self.diagram
        self.form.hide()
        if factor:
            self._move_camera_to(diagram.place(about), about, min(max(diagram.unit * factor, _UNITS[0]), _UNITS[1]))
        else:
            self.fit()

    def _freeze_camera(self) -> None:
        """Stop fitting the graph to the canvas, which would move it from under the pointer."""
        if self._held is None and not (diagram := self.diagram).is_panned:
            self.session.change_view(camera=diagram.held_camera())

    def _move_camera_to(self, place: complex, point: QPointF, unit: float) -> None:
        self.session.change_view(camera=self.diagram.camera_with(place, point, unit))

    def _drop_state(self) -> None:
        if self._pointer is None and self.board.subject is self.subject:
            self._held = None

    def _choose_picture(self) -> None:
        subject, form = self.session.board.subject, self.session.view.form
        if isinstance(subject, Graph) and (picture := renderer_for(subject, form)) is not self._picture:
            self._picture, self.part = picture, None
            self.form.hide()
            self.tables.setVisible(picture is StateTable)
            self.pictureChanged.emit()


def paint_policy(session: Session, entry: TableEntry) -> None:
    """An action becomes its state's choice, or stops being it. A click on a state moves on to its next action."""
    mdp, world = cast(MDP, session.board.mdp), cast(WorldSpec, session.subject)
    state, offered = mdp.states[entry.state], mdp.actions_of(entry.state)
    if not offered:
        return
    policy = dict(world.policy)
    old = policy.pop(state, None)
    if entry.pair is None:
        policy[state] = next_action(offered, old)
    elif (action := mdp.action_name(entry.pair)) != old:
        policy[state] = action
    session.document.edit(world.changed(policy=policy), "Paint the policy")


def drive_toward(session: Session, entry: TableEntry) -> None:
    """Take the action that was clicked, or the one most likely to lead to the state that was clicked."""
    mdp, snapshot = cast(MDP, session.board.mdp), session.board.snapshot
    if snapshot is None:
        return
    pair = entry.pair
    if pair is None and snapshot.upcoming is not None:
        pair = _likeliest_way(mdp, snapshot.upcoming, entry.state)
    if pair is None:
        raise InputError("choose an algorithm that learns from experience, and then choose its actions.")
    state = int(mdp.state_of[pair])
    if snapshot.agent not in (None, state):
        raise InputError(f"the agent is in state {mdp.states[snapshot.agent]!r}. Click one of that state's actions.")
    session.run.drive(mdp.action_name(pair), mdp.states[state])


def _likeliest_way(mdp: MDP, state: int, target: int) -> int:
    table = mdp.table
    probabilities = {
        pair: sum(table.probability[outcome] for outcome in mdp.outcomes(pair) if table.next_state[outcome] == target)
        for pair in mdp.pairs(state)
    }
    if not any(probabilities.values()):
        raise InputError(f"no action leads from {mdp.states[state]!r} to {mdp.states[target]!r}. Click an action.")
    return max(probabilities, key=probabilities.__getitem__)
