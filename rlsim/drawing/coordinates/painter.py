"""Chooses how to draw a world by its coordinates. One that a function describes may have none, and is then a graph."""

from dataclasses import replace
from functools import lru_cache

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from rlsim.core.explanation import TableEntry
from rlsim.drawing.board import Board
from rlsim.drawing.coordinates.picture import HEAT_MAP, LINE, MAPS, POLICIES, POLICY_MAP, SURFACE, CoordinatesPicture
from rlsim.drawing.coordinates.section import can_be_mapped
from rlsim.drawing.graph.diagram import StateDiagram
from rlsim.drawing.graph.painter import PICTURE, TABLE
from rlsim.drawing.graph.state_table import StateTable
from rlsim.drawing.painter import BoardPainter
from rlsim.drawing.theme import LIGHT, Theme
from rlsim.mdp.table import MDP
from rlsim.worlds.function.rows import graph_of
from rlsim.worlds.graph.auto_layout import MAX_DRAWN_ROWS, MAX_DRAWN_STATES
from rlsim.worlds.world import policy_of

_graph_of = lru_cache(maxsize=2)(graph_of)


class CoordinatesPainter(BoardPainter):
    forms: tuple[str, ...] = MAPS, POLICIES, HEAT_MAP, POLICY_MAP, SURFACE, LINE, PICTURE, TABLE
    values_form = HEAT_MAP

    def forms_for(self, board: Board) -> tuple[str, ...]:
        """Once policy iteration has begun, its policies come first."""
        if (mdp := board.mdp) is None:
            return ()
        graph = (PICTURE, TABLE) if _fits_diagram(mdp) else (TABLE,)
        if mdp.coordinates is None or not can_be_mapped(mdp.coordinates):
            return graph
        if len(mdp.coordinates.axes) == 1:
            return LINE, *graph
        policies = (POLICIES,) if board.learned and board.learned.policy_history is not None else ()
        return *policies, MAPS, HEAT_MAP, POLICY_MAP, SURFACE, LINE, TABLE

    def form_of(self, board: Board) -> str:
        forms = self.forms_for(board)
        return board.view.form if board.view.form in forms else next(iter(forms), "")

    def aspect(self, board: Board) -> float:
        return {MAPS: 2.0, POLICIES: 1.5, LINE: 1.5}.get(self.form_of(board), super().aspect(board))

    def _draw(self, qpainter: QPainter, rect: QRectF, board: Board, theme: Theme) -> None:
        qpainter.setClipRect(rect, Qt.ClipOperation.IntersectClip)
        if board.mdp:
            self.picture(rect, board, board.mdp, theme).draw(qpainter)

    def entry_at(self, point: QPointF, rect: QRectF, board: Board, theme: Theme = LIGHT) -> TableEntry | None:
        return self.picture(rect, board, board.mdp, theme).entry_at(point) if board.mdp else None

    def picture(
        self, rect: QRectF, board: Board, mdp: MDP, theme: Theme
    ) -> CoordinatesPicture | StateDiagram | StateTable:
        form = self.form_of(board)
        if form == PICTURE:
            graph = _graph_of(mdp).model_copy(update={"policy": policy_of(board.subject)})
            return StateDiagram(rect, replace(board, subject=graph), theme)
        return StateTable(rect, board, theme) if form == TABLE else CoordinatesPicture(rect, board, mdp, theme, form)


def _fits_diagram(mdp: MDP) -> bool:
    return mdp.state_count <= MAX_DRAWN_STATES and len(mdp.table.reward) <= MAX_DRAWN_ROWS
