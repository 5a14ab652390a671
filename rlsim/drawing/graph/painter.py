"""Chooses how to draw a graph: as a diagram, as a chart where it has too many edges, or as a table."""

from typing import cast

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from rlsim.core.explanation import Entry
from rlsim.drawing.board import Board
from rlsim.drawing.graph.chart import Chart
from rlsim.drawing.graph.diagram import Diagram
from rlsim.drawing.graph.routing import routing
from rlsim.drawing.graph.table import StateTable
from rlsim.drawing.marks import saved
from rlsim.drawing.painter import Painter
from rlsim.drawing.theme import LIGHT, Theme
from rlsim.worlds.graph import Graph
from rlsim.worlds.graph.layout import drawable, few_states

PICTURE, TABLE = "picture", "table"


def picture_of(graph: Graph, form: str) -> type[Diagram | Chart | StateTable]:
    if form == TABLE or not few_states(graph):
        return StateTable
    return Diagram if drawable(graph) else Chart


class GraphPainter(Painter):
    forms = PICTURE, TABLE

    def aspect(self, board: Board) -> float:
        graph = cast(Graph, board.subject)
        if picture_of(graph, board.view.form) is not Diagram:
            return super().aspect(board)
        near, far = routing(graph).corners
        return min(max(((far - near).real + 0.5) / ((far - near).imag + 0.2), 0.8), 2.6)

    def paint(self, qpainter: QPainter, rect: QRectF, board: Board, theme: Theme) -> None:
        with saved(qpainter):
            qpainter.setClipRect(rect, Qt.ClipOperation.IntersectClip)
            _picture(rect, board, theme).paint(qpainter)

    def entry_at(self, point: QPointF, rect: QRectF, board: Board, theme: Theme = LIGHT) -> Entry | None:
        return _picture(rect, board, theme).entry_at(point) if board.mdp else None


def _picture(rect: QRectF, board: Board, theme: Theme) -> Diagram | Chart | StateTable:
    return picture_of(cast(Graph, board.subject), board.view.form)(rect, board, theme)
