"""A bandit: its machines, the plot of their rewards, and the table of what has been seen."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from rlsim.core.explanation import TableEntry, format_number
from rlsim.drawing.bandit.layout import BanditLayout
from rlsim.drawing.bandit.reward_plot import draw_reward_plot
from rlsim.drawing.bandit.slot_machines import draw_machines
from rlsim.drawing.board import Board
from rlsim.drawing.painter import BoardPainter
from rlsim.drawing.primitives.axis import AXIS_WIDTH
from rlsim.drawing.primitives.margins import draw_margins
from rlsim.drawing.primitives.markers import with_callouts
from rlsim.drawing.primitives.shapes import fill_with, inset
from rlsim.drawing.primitives.text import RIGHT, draw_text
from rlsim.drawing.theme import LIGHT, Theme, mixed
from rlsim.runs.snapshot import AgentMove
from rlsim.runs.view_state import BoardLayer, Hideable

UNSEEN = "???"


class BanditPainter(BoardPainter):
    layers = tuple(layer for layer in BoardLayer if layer is not BoardLayer.Q)  # an arm's value is already its Q

    def aspect(self, board: Board) -> float:
        return 1.5

    def _draw(self, qpainter: QPainter, rect: QRectF, board: Board, theme: Theme) -> None:
        layout = BanditLayout(rect, board, theme)
        machines = layout.machines.adjusted(0, -layout.line, 0, 0)  # with the policy's arrows over them
        with with_callouts(qpainter, rect, board, layout.place_of, 12 * theme.scale, theme, [machines]):
            scale = layout.shown.scale if layout.shown and layout.shown.has_values else None
            draw_margins(qpainter, rect, _heading(layout), scale, theme)
            draw_reward_plot(qpainter, layout)
            draw_machines(qpainter, layout)
            if layout.table_rows:
                _draw_table(qpainter, layout)

    def entry_at(self, point: QPointF, rect: QRectF, board: Board, theme: Theme = LIGHT) -> TableEntry | None:
        arm = BanditLayout(rect, board, theme).arm_at(point)
        return None if arm is None or board.mdp is None else TableEntry(0, arm)


def _heading(layout: BanditLayout) -> str:
    shown, board = layout.shown, layout.board
    if shown is None:
        return next((fault.message for fault in board.subject.faults()), "")
    if shown.layer is not BoardLayer.VALUES or Hideable.VALUES in board.view.hidden:
        return shown.title
    if shown.is_exact:
        return "Each arm's true mean" if layout.truth else "No arm is known yet"
    if shown.q is None:
        return f"Learned V = {shown.scale.text(shown.values[0])} (no estimate for each arm)"
    return "Each arm's estimated mean"


def _draw_table(qpainter: QPainter, layout: BanditLayout) -> None:
    """The latest pulls, one to a row. What the other arms would have paid is never known."""
    theme, table, size = layout.theme, layout.table, 13 * layout.theme.scale
    gutter = QRectF(table.left() - AXIS_WIDTH * theme.scale, 0, (AXIS_WIDTH - 8) * theme.scale, layout.line)
    draw_text(qpainter, gutter.translated(0, table.top() - layout.line), "pull", theme.muted, size, True, RIGHT)
    moves = layout.moves[-layout.table_rows :]
    for row in range(layout.table_rows):
        line = QRectF(table.left(), table.top() + row * layout.line, table.width(), layout.line)
        move = moves[row] if row < len(moves) else None
        qpainter.fillRect(QRectF(line.left(), line.top(), line.width(), 1), theme.border)
        count = f"{move.step + 1 if move else row + 1}"
        label = count if len(count) < 8 else f"…{count[-5:]}"
        draw_text(qpainter, gutter.translated(0, line.top()), label, theme.muted, size, align=RIGHT)
        if move:
            _draw_pull(qpainter, layout, line, move)


def _draw_pull(qpainter: QPainter, layout: BanditLayout, line: QRectF, move: AgentMove) -> None:
    theme, size = layout.theme, 14 * layout.theme.scale
    cell, reward = layout.column(move.pair, line), format_number(move.reward, 2)
    if layout.roomy:
        faint = mixed(theme.muted, theme.panel, 0.25)
        for arm in range(len(layout.arms)):
            if arm != move.pair:
                draw_text(qpainter, layout.column(arm, line), UNSEEN, faint, 0.9 * size)
    else:  # no room for columns: the reward goes in a box with one end at its arm
        cell.setWidth(4.8 * size)
        if cell.right() > line.right():
            cell.moveRight(cell.left() + layout.width)
        for rest in QRectF(line.topLeft(), cell.bottomLeft()), QRectF(cell.topRight(), line.bottomRight()):
            draw_text(qpainter, rest, f"{UNSEEN} … {UNSEEN}", theme.muted, 0.9 * size)
    fill_with(qpainter, theme.accent_soft)
    qpainter.drawRoundedRect(inset(cell, 1.5).translated(0, 0.5), 4, 4)
    draw_text(qpainter, inset(cell, 2), reward, theme.ink, size, bold=True)
    if not layout.roomy:
        qpainter.fillRect(inset(layout.column(move.pair, line), 1.5), theme.accent)
