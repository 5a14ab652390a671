"""A diagram with one state in the hand. Only that state and its edges are routed and painted for each frame."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from rlsim.drawing.board import Board
from rlsim.drawing.graph.diagram import StateDiagram
from rlsim.drawing.graph.edge_routing import reroute_state
from rlsim.drawing.primitives.pixmap_cache import draw_cached
from rlsim.drawing.theme import Theme


def paint_drag_preview(qpainter: QPainter, rect: QRectF, board: Board, theme: Theme, state: str, to: complex) -> None:
    draw_cached(qpainter, rect, _paint_the_rest, rect.getRect(), board, theme, state)
    diagram = StateDiagram(rect, board, theme)
    diagram.routing = reroute_state(diagram.routing, diagram.graph.terminal, state, to)
    diagram.states = {state}
    diagram.pairs = [pair for pair in diagram.pairs if diagram.routing.routes[pair].touches(state)]
    diagram.paint_parts(qpainter)


def _paint_the_rest(
    qpainter: QPainter, box: tuple[float, float, float, float], board: Board, theme: Theme, state: str
) -> None:
    diagram = StateDiagram(QRectF(*box), board, theme)
    diagram.states -= {state}
    diagram.pairs = [pair for pair in diagram.pairs if not diagram.routing.routes[pair].touches(state)]
    diagram.paint(qpainter)
