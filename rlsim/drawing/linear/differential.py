"""Differential values as a family of lines, over their policy (Sutton and Barto, figure 10.5)."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from rlsim.core.explanation import TableEntry, format_number
from rlsim.drawing.board import Board
from rlsim.drawing.coordinates.panels import PolicyPanel
from rlsim.drawing.coordinates.picture import draw_rings
from rlsim.drawing.coordinates.section import ACROSS, UP, Section
from rlsim.drawing.primitives.line_plot import LinePlot, PlotLine
from rlsim.drawing.primitives.maps import action_styles
from rlsim.drawing.primitives.margins import below_heading, draw_margins
from rlsim.drawing.primitives.markers import with_callouts
from rlsim.drawing.run_forms import RunForm
from rlsim.drawing.theme import Theme, faded
from rlsim.drawing.visibility import visible_data
from rlsim.runs.view_state import BoardLayer

_MAX_LINES, _MAX_COLUMNS = 8, 500
_LAYERS = BoardLayer.VALUES, BoardLayer.EXACT


class DifferentialLines(RunForm):
    """For a world with two axes, one of them short. The exact lines are dashed beside the learned ones."""

    name = "lines"
    aspect = 1.4

    def fits(self, board: Board) -> bool:
        if not (board.mdp and board.mdp.coordinates and board.view.layer in _LAYERS):
            return False
        if not visible_data(board).is_differential:
            return False
        sizes = sorted(map(len, board.mdp.coordinates.lattice.values))
        return len(sizes) == 2 and sizes[0] <= _MAX_LINES and sizes[1] <= _MAX_COLUMNS

    def leads(self, board: Board) -> bool:
        return True

    def draw(self, qpainter: QPainter, rect: QRectF, board: Board, theme: Theme) -> None:
        shown, (plot, policy) = visible_data(board), _panels(rect, board, theme)
        dashes = "" if shown.target is None else "  ·  dashed: exact, shifted to the same mean"
        with with_callouts(qpainter, rect, board, policy.place_of, 11 * theme.scale, theme):
            draw_margins(qpainter, rect, shown.title + dashes, None, theme)
            plot.draw(qpainter)
            policy.draw(qpainter)
            draw_rings(qpainter, board, policy.place_of, theme)

    def entry_at(self, point: QPointF, rect: QRectF, board: Board, theme: Theme) -> TableEntry | None:
        return _panels(rect, board, theme)[1].entry_at(point)


def _panels(rect: QRectF, board: Board, theme: Theme) -> tuple[LinePlot, PolicyPanel]:
    mdp, shown, body = board.mdp, visible_data(board), below_heading(rect, theme)
    assert mdp
    assert mdp.coordinates
    short, long = np.argsort(list(map(len, mdp.coordinates.lattice.values))).tolist()
    section = Section(replace(board, view=board.view.changed(camera={ACROSS: long, UP: short})), mdp, 2)
    lines = []
    for row, value in enumerate(section.y.values.tolist()):
        colour = theme.series_colour(row)
        if shown.target is not None:
            lines.append(PlotLine("", section.of(shown.target)[row], faded(colour, 0.7), 1.3, dashed=True))
        lines.append(PlotLine(f"{section.y.title} {format_number(value)}", section.of(shown.values)[row], colour))
    map_height = min(22 * len(section.y.values), 0.34 * body.height() / theme.scale)
    plot = LinePlot(body, section.x, lines, theme, below=map_height + 66)
    styles = action_styles(mdp.action_names, theme)
    policy, above = PolicyPanel(body, "Policy", section, theme, False, mdp, shown.arrows, styles), plot.plane.area
    below = QRectF(above.left(), above.bottom() + 28 * theme.scale, above.width(), map_height * theme.scale)
    policy.plane.fit(below, np.inf)
    return plot, policy


LINES = DifferentialLines()
