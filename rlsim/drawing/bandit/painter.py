"""Draws a bandit: its heading, the plot of each arm's rewards, and the table of the latest pulls."""

import math

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPolygonF

from rlsim.core.explanation import TableEntry, format_number
from rlsim.drawing.bandit.beliefs import draw_bonuses, draw_diamond, draw_posteriors, shade
from rlsim.drawing.bandit.layout import BELL_REACH, REACH, TAILS, BanditLayout
from rlsim.drawing.bandit.slot_machines import draw_machines
from rlsim.drawing.board import Board
from rlsim.drawing.painter import BoardPainter
from rlsim.drawing.primitives.axis_ticks import AXIS_WIDTH
from rlsim.drawing.primitives.margins import content_rect, draw_margins
from rlsim.drawing.primitives.markers import with_callouts
from rlsim.drawing.primitives.shapes import box_at, fill_with, inset, painter_state, pen, stroke_with
from rlsim.drawing.primitives.text import LEFT, RIGHT, draw_text, text_width
from rlsim.drawing.theme import LIGHT, Theme, faded, mixed
from rlsim.runs.snapshot import AgentMove
from rlsim.runs.view_state import BoardLayer, Hideable
from rlsim.worlds.rewards import Reward, RewardBranch, branches

UNSEEN = "???"
_MAX_DOTS = 120
_BELL = [(z, math.exp(-z * z / 2)) for z in np.linspace(-TAILS, TAILS, 31).tolist()]
_GOLDEN = 0.618034  # its multiples spread evenly, and keep each dot in one place from frame to frame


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
            if not layout.short:
                _draw_reward_plot(qpainter, layout)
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


def _draw_reward_plot(qpainter: QPainter, layout: BanditLayout) -> None:
    theme, beliefs, plot = layout.theme, layout.beliefs, layout.plot
    layout.axis.draw(qpainter, theme)
    with painter_state(qpainter):  # upright, since over the axis it would seem to name the row of true means
        qpainter.translate(plot.left() - AXIS_WIDTH * theme.scale - 4, plot.bottom())
        qpainter.rotate(-90)
        draw_text(qpainter, QRectF(0, 0, plot.height(), 14 * theme.scale), "reward", theme.muted, 12 * theme.scale)
    for arm, reward in enumerate(layout.truth or ()):
        _draw_truth(qpainter, layout, arm, reward)
    if beliefs and beliefs.posteriors:
        draw_posteriors(qpainter, layout, beliefs)
    else:
        draw_bonuses(qpainter, layout)
        _draw_seen(qpainter, layout)
        for arm in np.flatnonzero(~np.isnan(layout.estimates)).tolist():
            _draw_estimate(qpainter, layout, arm)
    _draw_key(qpainter, layout)


def _draw_truth(qpainter: QPainter, layout: BanditLayout, arm: int, reward: Reward) -> None:
    theme, x, width, y = (layout.theme, layout.arm_x(arm), layout.width, layout.axis.y(layout.means[arm]))
    for branch in branches(reward):
        (_draw_bell if branch.spread else _draw_bar)(qpainter, layout, x, branch)
    qpainter.setPen(pen(theme.ink, 1.6, dashed=layout.roomy))
    qpainter.drawLine(QLineF(x - 0.44 * width, y, x + (BELL_REACH if layout.roomy else 0.44) * width, y))


def _draw_bell(qpainter: QPainter, layout: BanditLayout, x: float, branch: RewardBranch) -> None:
    across = BELL_REACH * layout.width
    bell = [QPointF(x + across * height, layout.axis.y(branch.mean + z * branch.spread)) for z, height in _BELL]
    fill_with(qpainter, faded(layout.theme.muted, 0.25), pen(layout.theme.muted) if layout.roomy else Qt.PenStyle.NoPen)
    qpainter.drawPolygon(QPolygonF(bell))


def _draw_bar(qpainter: QPainter, layout: BanditLayout, x: float, branch: RewardBranch) -> None:
    theme, size = layout.theme, 12 * layout.theme.scale
    bar = QRectF(x, layout.axis.y(branch.mean) - 0.4 * size, branch.probability * REACH * layout.width, 0.8 * size)
    fill_with(qpainter, mixed(theme.panel, theme.muted, 0.35), pen(theme.muted))
    qpainter.drawRect(bar)
    beside = QRectF(bar.right() + 8, bar.top(), x + 0.58 * layout.width - bar.right() - 8, bar.height())
    if layout.width > 100 * theme.scale:
        draw_text(qpainter, beside, f"{branch.probability:.0%}", theme.muted, size, align=LEFT)


def _draw_seen(qpainter: QPainter, layout: BanditLayout) -> None:
    axis, radius = layout.axis, min(max(0.03 * layout.width, 1.2), 3.5 * layout.theme.scale)
    fill_with(qpainter, faded(layout.theme.accent, 0.35))
    for move in layout.moves[-_MAX_DOTS:]:
        if axis.low <= move.reward <= axis.high:
            x = layout.arm_x(move.pair) - layout.width * (0.1 + 0.26 * (move.step * _GOLDEN % 1))
            qpainter.drawEllipse(QPointF(x, axis.y(move.reward)), radius, radius)


def _draw_estimate(qpainter: QPainter, layout: BanditLayout, arm: int) -> None:
    axis, estimate, spread = layout.axis, layout.estimates[arm], 0 if layout.beliefs else layout.uncertainty[arm]
    ends = [axis.y(estimate - spread), axis.y(estimate + spread)] if spread > 0 and math.isfinite(estimate) else []
    radius = min(max(0.1 * layout.width, 2), 6 * layout.theme.scale)
    _draw_error_bar(qpainter, QPointF(layout.arm_x(arm), axis.y(estimate)), ends, radius, layout.theme)


def _draw_error_bar(qpainter: QPainter, centre: QPointF, ends: list[float], radius: float, theme: Theme) -> None:
    if ends:
        x = centre.x()
        qpainter.setPen(pen(theme.accent if radius > 2 else faded(theme.accent, 0.4), radius / 2.8))
        qpainter.drawLines([QLineF(x, ends[0], x, ends[1]), *(QLineF(x - radius, y, x + radius, y) for y in ends)])
    fill_with(qpainter, theme.accent, pen(theme.panel, radius / 4))
    qpainter.drawEllipse(centre, radius, radius)


def _key(layout: BanditLayout) -> dict[str, str]:
    """The words for each sign in the plot."""
    beliefs, truth = layout.beliefs, {"dashes": "true mean"} if layout.truth else {}
    if beliefs and beliefs.posteriors:
        before = {"outline": "before this pull"} if beliefs.before else {}
        draws = {"diamond": "draws: the highest won"} if beliefs.draws else {}
        return {"area": "posterior of the mean"} | before | draws | truth
    estimate = {"dot": "estimate Q", "area": "bonus"} if beliefs else {"bar": "estimate ± standard error"}
    return estimate | {"speck": "recent rewards"} | truth


def _draw_key(qpainter: QPainter, layout: BanditLayout) -> None:
    theme, key, room = layout.theme, _key(layout), content_rect(layout.rect, layout.theme)
    widths = [text_width(each) + 3 for each in key.values()]
    size = min(12 * theme.scale, room.width() / sum(widths))
    x = min(layout.plot.center().x() - size * sum(widths) / 2, room.right() - size * sum(widths))
    y = layout.plot.bottom() + 0.95 * layout.line
    for (sign, text), width in zip(key.items(), widths, strict=True):
        line = QRectF(x + 1.6 * size, y - size, width * size, 2 * size)
        draw_text(qpainter, line, text, theme.muted, size, align=LEFT)
        _draw_sign(qpainter, sign, box_at(QPointF(x + 0.7 * size, y), size, size), theme)
        x += width * size


def _draw_sign(qpainter: QPainter, sign: str, box: QRectF, theme: Theme) -> None:
    centre, size = box.center(), box.width()
    match sign:
        case "dot" | "bar":
            _draw_error_bar(qpainter, centre, [box.top(), box.bottom()] if sign == "bar" else [], 0.33 * size, theme)
        case "speck":
            fill_with(qpainter, faded(theme.accent, 0.35))
            qpainter.drawEllipse(centre, 0.28 * size, 0.28 * size)
        case "area":
            shade(qpainter, theme.accent)
            qpainter.drawRect(box)
        case "outline":
            stroke_with(qpainter, theme.ink, 1.2, dashed=True)
            qpainter.drawEllipse(box)
        case "diamond":
            draw_diamond(qpainter, centre, size / 2, theme, won=True)
        case "dashes":
            qpainter.setPen(pen(theme.ink, 1.6, dashed=True))
            qpainter.drawLine(centre - QPointF(size, 0), centre + QPointF(0.6 * size, 0))
