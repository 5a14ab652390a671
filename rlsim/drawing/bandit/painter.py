"""A bandit: its machines, the plot of their rewards, and the table of what has been seen."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from rlsim.core.explanation import Entry, number
from rlsim.drawing.axis import AXIS_WIDTH
from rlsim.drawing.bandit.arcade import Arcade
from rlsim.drawing.bandit.machines import paint_machines
from rlsim.drawing.bandit.plot import paint_plot
from rlsim.drawing.board import Board
from rlsim.drawing.callouts import calling_out
from rlsim.drawing.margins import draw_margins
from rlsim.drawing.marks import Align, draw_text, fill_with, inset, saved
from rlsim.drawing.painter import Painter
from rlsim.drawing.theme import LIGHT, Theme, mixed
from rlsim.runs.snapshot import Move
from rlsim.runs.view import Layer, Secret

UNSEEN = "???"


class BanditPainter(Painter):
    layers = Layer.VALUES, Layer.VISITS, Layer.EXACT, Layer.ERROR, Layer.POLICY  # an arm's value is its Q

    def aspect(self, board: Board) -> float:
        return 1.5

    def paint(self, qpainter: QPainter, rect: QRectF, board: Board, theme: Theme) -> None:
        arcade = Arcade(rect, board, theme)
        machines = arcade.machines.adjusted(0, -arcade.line, 0, 0)  # with the policy's arrows over them
        with saved(qpainter), calling_out(qpainter, rect, board, arcade.place_of, 12 * theme.scale, theme, [machines]):
            scale = arcade.shown.scale if arcade.shown and arcade.shown.has_values else None
            draw_margins(qpainter, rect, _heading(arcade), scale, theme)
            paint_plot(qpainter, arcade)
            paint_machines(qpainter, arcade)
            if arcade.table_rows:
                _paint_table(qpainter, arcade)

    def entry_at(self, point: QPointF, rect: QRectF, board: Board, theme: Theme = LIGHT) -> Entry | None:
        arm = Arcade(rect, board, theme).arm_at(point)
        return None if arm is None or board.mdp is None else Entry(0, arm)


def _heading(arcade: Arcade) -> str:
    shown, board = arcade.shown, arcade.board
    if shown is None:
        return next((fault.message for fault in board.subject.faults()), "")
    if shown.layer is not Layer.VALUES or Secret.VALUES in board.view.hidden:
        return shown.title
    if shown.is_exact:
        return "Each arm's true mean" if arcade.truth else "No arm is known yet"
    if shown.q is None:
        return f"Learned V = {shown.scale.text(shown.values[0])} (no estimate for each arm)"
    return "Each arm's estimated mean"


def _paint_table(qpainter: QPainter, arcade: Arcade) -> None:
    """The latest pulls, one to a row. What the other arms would have paid is never known."""
    theme, table, size = arcade.theme, arcade.table, 13 * arcade.theme.scale
    gutter = QRectF(table.left() - AXIS_WIDTH * theme.scale, 0, (AXIS_WIDTH - 8) * theme.scale, arcade.line)
    draw_text(
        qpainter, gutter.translated(0, table.top() - arcade.line), "pull", theme.muted, size, True, Align.AlignRight
    )
    moves = arcade.moves[-arcade.table_rows :]
    for row in range(arcade.table_rows):
        line = QRectF(table.left(), table.top() + row * arcade.line, table.width(), arcade.line)
        move = moves[row] if row < len(moves) else None
        qpainter.fillRect(QRectF(line.left(), line.top(), line.width(), 1), theme.border)
        count = f"{move.step + 1 if move else row + 1}"
        label = count if len(count) < 8 else f"…{count[-5:]}"
        draw_text(qpainter, gutter.translated(0, line.top()), label, theme.muted, size, align=Align.AlignRight)
        if move:
            _paint_pull(qpainter, arcade, line, move)


def _paint_pull(qpainter: QPainter, arcade: Arcade, line: QRectF, move: Move) -> None:
    theme, size = arcade.theme, 14 * arcade.theme.scale
    cell, reward = arcade.column(move.pair, line), number(move.reward, 2)
    if arcade.roomy:
        faint = mixed(theme.muted, theme.panel, 0.25)
        for arm in range(len(arcade.arms)):
            if arm != move.pair:
                draw_text(qpainter, arcade.column(arm, line), UNSEEN, faint, 0.9 * size)
    else:  # no room for columns: the reward goes in a box with one end at its arm
        cell.setWidth(4.8 * size)
        if cell.right() > line.right():
            cell.moveRight(cell.left() + arcade.width)
        for rest in QRectF(line.topLeft(), cell.bottomLeft()), QRectF(cell.topRight(), line.bottomRight()):
            draw_text(qpainter, rest, f"{UNSEEN} … {UNSEEN}", theme.muted, 0.9 * size)
    fill_with(qpainter, theme.accent_soft)
    qpainter.drawRoundedRect(inset(cell, 1.5).translated(0, 0.5), 4, 4)
    draw_text(qpainter, inset(cell, 2), reward, theme.ink, size, bold=True)
    if not arcade.roomy:
        qpainter.fillRect(inset(arcade.column(move.pair, line), 1.5), theme.accent)
