"""Draws backup diagrams. What is updated, and the estimates that it is computed from, have the formula's colours."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF
from PySide6.QtGui import QColor, QPainter, QPainterPath

from rlsim.core.backup_diagram import BackupLevel, BackupTree
from rlsim.drawing.primitives.shapes import box_at, fill_with, painter_state, pen, stroke_with
from rlsim.drawing.primitives.text import LEFT, draw_text, text_width
from rlsim.drawing.theme import Theme

# Lengths are in multiples of the height of the text.
_STATE_RADIUS, _ACTION_RADIUS = 0.42, 0.26
_LEAF_ROOM, _MARGIN, _LABEL_GAP = 1.15, 0.7, 0.75
_LEAST_RISE, _MOST_RISE, _USUAL_HEIGHT = 1.3, 3.0, 7.0
_WEIGHT_ROOM = 1.3


@dataclass(frozen=True, eq=False)
class BackupNode:
    x: float  # from the tree's axis
    parent: "BackupNode | None" = None


def lay_out(tree: BackupTree) -> list[list[BackupNode]]:
    """The nodes of each level. Branches under branches grow from every node, and a sample only from the middle one."""
    rows = [[BackupNode(0)]]
    for depth, level in enumerate(tree.levels[1:], 1):
        if level.branches:
            below = next((count for count, each in enumerate(tree.levels[depth + 1 :]) if not each.branches), None)
            spacing = _LEAF_ROOM * 2 ** (len(tree.levels) - depth - 1 if below is None else below)
            offsets = (-0.5, 0.5) if len(rows[-1]) > 1 else (-1, 0, 1) if spacing > _LEAF_ROOM else (-1.3, 0, 1.3)
            rows.append([BackupNode(node.x + offset * spacing, node) for node in rows[-1] for offset in offsets])
        else:
            middle = rows[-1][len(rows[-1]) // 2]
            rows.append([BackupNode(middle.x, middle)])
    return rows


def backup_size(trees: Sequence[BackupTree]) -> QSizeF:
    """The room that the diagram needs, in multiples of the height of its text."""
    rises = max((len(tree.levels) - 1 for tree in trees), default=0)
    height = min(max(_USUAL_HEIGHT - _foot(trees) - _MARGIN, rises * _LEAST_RISE), rises * _MOST_RISE)
    return QSizeF(sum(sum(_reach(tree)) for tree in trees), _MARGIN + height + _foot(trees))


def draw_backup(qpainter: QPainter, rect: QRectF, trees: Sequence[BackupTree], theme: Theme) -> None:
    """Draw the trees as large as fits in the middle of `rect`."""
    size = backup_size(trees)
    unit = min(rect.width() / size.width(), rect.height() / size.height())
    box = box_at(rect.center(), unit * size.width(), unit * size.height())
    rise = unit * (size.height() - _MARGIN - _foot(trees)) / max(1, *(len(tree.levels) - 1 for tree in trees))
    lefts = accumulate((unit * sum(_reach(tree)) for tree in trees), initial=box.left())
    with painter_state(qpainter):
        for tree, left in zip(trees, lefts, strict=False):
            root = QPointF(left + unit * _reach(tree)[0], box.top() + unit * _MARGIN)
            _draw_tree(qpainter, tree, root, unit, rise, theme)


def _foot(trees: Sequence[BackupTree]) -> float:
    return _MARGIN + (_WEIGHT_ROOM if any(tree.weight for tree in trees) else 0)


def _reach(tree: BackupTree) -> tuple[float, float]:
    """How far a tree and its words extend to the left and to the right of its axis."""
    rows = lay_out(tree)
    half = max(text_width(tree.weight) / 2 + _MARGIN / 2, *(row[-1].x + _MARGIN for row in rows))
    ends = (row[-1].x + _LABEL_GAP + text_width(text) for row, text in zip(rows, tree.labels, strict=True) if text)
    return half, max([half, *(end + _MARGIN / 2 for end in ends)])


def _draw_tree(qpainter: QPainter, tree: BackupTree, root: QPointF, unit: float, rise: float, theme: Theme) -> None:
    rows, line = lay_out(tree), max(1.2, unit / 11)
    at = {node: root + QPointF(unit * node.x, rise * depth) for depth, row in enumerate(rows) for node in row}
    parents = {node.parent for node in at}
    updated = tree.levels.index(BackupLevel.POLICY) if BackupLevel.POLICY in tree.levels else 0
    for level, row in zip(tree.levels, rows, strict=True):
        stroke_with(qpainter, theme.updated if level is BackupLevel.POLICY else theme.muted, line)
        edges = [QLineF(at[node.parent], at[node]) for node in row if node.parent]
        for edge in edges:
            qpainter.drawLine(edge)
        for top in dict.fromkeys(node.parent for node in row if level is BackupLevel.MAX):
            _draw_arc(qpainter, [QLineF(at[top], at[node]) for node in row if top and node.parent is top])
    for depth, (level, row, text) in enumerate(zip(tree.levels, rows, tree.labels, strict=True)):
        for node in row:
            colour = theme.updated if depth == updated else theme.ink if node in parents else theme.source
            _draw_node(qpainter, level, at[node], unit, rise, colour, theme)
        corner = at[row[-1]] + QPointF(_LABEL_GAP, -0.5) * unit
        draw_text(qpainter, QRectF(corner, QSizeF(99 * unit, unit)), text, theme.ink, unit - 0.5, align=LEFT)
    foot = QPointF(root.x(), at[rows[-1][0]].y() + unit * _WEIGHT_ROOM)
    draw_text(qpainter, box_at(foot, 99 * unit, unit), tree.weight, theme.ink, unit - 0.5)


def _draw_arc(qpainter: QPainter, edges: list[QLineF]) -> None:
    """The arc across a state's actions, which stands for their maximum."""
    first, last = edges[0], edges[-1]
    arc = QPainterPath(first.pointAt(0.45))
    arc.quadTo((first.pointAt(0.7) + last.pointAt(0.7)) / 2, last.pointAt(0.45))
    qpainter.drawPath(arc)


def _draw_node(
    qpainter: QPainter, level: BackupLevel, centre: QPointF, unit: float, rise: float, colour: QColor, theme: Theme
) -> None:
    state, action = unit * _STATE_RADIUS, unit * _ACTION_RADIUS
    if level in (BackupLevel.STATE, BackupLevel.STATES):
        fill_with(qpainter, theme.panel, pen(colour, max(1.5, unit / 8)))
        qpainter.drawEllipse(centre, state, state)
    elif level is BackupLevel.END:
        fill_with(qpainter, theme.muted)
        qpainter.drawRect(box_at(centre, 2 * state, 2 * state))
    elif level is BackupLevel.MORE:
        qpainter.fillRect(box_at(centre, state, min(2 * (rise - state) - unit / 5, 2 * unit)), theme.panel)
        fill_with(qpainter, theme.ink)
        for offset in -1, 0, 1:
            qpainter.drawEllipse(centre + QPointF(0, 0.36 * unit * offset), unit / 11, unit / 11)
    else:
        fill_with(qpainter, colour)
        qpainter.drawEllipse(centre, action, action)
