"""Chooses how to draw a graph: as a diagram, as a chart where it has too many edges, or as a table."""

from typing import cast

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from rlsim.core.explanation import TableEntry
from rlsim.drawing.board import Board
from rlsim.drawing.graph.bar_chart import StateBarChart
from rlsim.drawing.graph.diagram import StateDiagram
from rlsim.drawing.graph.edge_routing import route_edges
from rlsim.drawing.graph.label_text import DiagramStyle
from rlsim.drawing.graph.state_table import StateTable
from rlsim.drawing.painter import BoardPainter
from rlsim.drawing.theme import LIGHT, Theme
from rlsim.worlds.graph import Graph
from rlsim.worlds.graph.auto_layout import fits_diagram, has_few_states

PICTURE, TABLE = "picture", "table"


def renderer_for(graph: Graph, form: str) -> type[StateDiagram | StateBarChart | StateTable]:
    if form == TABLE or not has_few_states(graph):
        return StateTable
    return StateDiagram if fits_diagram(graph) else StateBarChart


class GraphPainter(BoardPainter):
    forms = PICTURE, TABLE

    def aspect(self, board: Board) -> float:
        graph = cast(Graph, board.subject)
        if renderer_for(graph, board.view.form) is not StateDiagram:
            return super().aspect(board)
        near, far = route_edges(graph, DiagramStyle()).corners
        return min(max(((far - near).real + 0.5) / ((far - near).imag + 0.2), 0.8), 2.6)

    def _draw(self, qpainter: QPainter, rect: QRectF, board: Board, theme: Theme) -> None:
        qpainter.setClipRect(rect, Qt.ClipOperation.IntersectClip)
        renderer_for(cast(Graph, board.subject), board.view.form)(rect, board, theme).draw(qpainter)

    def entry_at(self, point: QPointF, rect: QRectF, board: Board, theme: Theme = LIGHT) -> TableEntry | None:
        renderer = renderer_for(cast(Graph, board.subject), board.view.form)
        return renderer(rect, board, theme).entry_at(point) if board.mdp else None
