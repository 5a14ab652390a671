"""The tree of next words. A branch is as wide as the probability of getting that far."""

import heapq
from dataclasses import dataclass, field

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from rlsim.core.explanation import TableEntry
from rlsim.drawing.primitives.margins import content_rect, draw_margins
from rlsim.drawing.primitives.markers import draw_ring, ringed_entries, with_callouts
from rlsim.drawing.primitives.shapes import box_at, fill_with, inset, pen
from rlsim.drawing.primitives.text import LEFT, LEGIBLE_TEXT, draw_text, elided, text_width
from rlsim.drawing.text.context import TextContext, percent, take_bottom
from rlsim.drawing.theme import faded, text_colour_on
from rlsim.runs.view_state import BoardLayer

_ROW, _MAX_ROWS, _WIDEST_BRANCH = 27, 28, 26
_NARROWEST_COLUMN = 58
_KEY = "Width is probability: blue now, grey before tuning. Click a word to see all that can follow it."


@dataclass(eq=False)
class _Node:
    entry: TableEntry  # the state reached; for the end mark, the state and its pair
    label: str
    depth: int
    share: float  # the probability of getting here
    share_before: float
    step: float = 1.0  # the probability of this word, given those before
    children: list["_Node"] = field(default_factory=list)
    box: QRectF = field(default_factory=QRectF)


class TreeLayout:
    """The likeliest branches that there are rows for, with those that lead to the selected and the updated state."""

    def __init__(self, rect: QRectF, context: TextContext) -> None:
        self._context, unit = context, context.unit
        self.area = content_rect(rect, context.theme)
        self.footnote = take_bottom(self.area, 22 * unit)
        self._policy = context.reference if context.policy is None else context.policy
        self._deepest = max(1, int(self.area.width() / (_NARROWEST_COLUMN * unit)) - 2)
        self.nodes: list[_Node] = []
        self._roots = self._grow(int(np.clip(self.area.height() // (_ROW * unit), 2, _MAX_ROWS)))
        self._place()

    def box_of(self, entry: TableEntry) -> QRectF | None:
        """An action is drawn as the word that it adds."""
        entry = entry if entry.pair is None else self._entry_after(entry.pair)
        return next((node.box for node in self.nodes if node.entry == entry), None)

    def entry_at(self, point: QPointF) -> TableEntry | None:
        return next((node.entry for node in self.nodes if inset(node.box, -2).contains(point)), None)

    def _entry_after(self, pair: int) -> TableEntry:
        mdp = self._context.mdp
        state, arrival = int(mdp.state_of[pair]), int(mdp.table.next_state[pair])
        return TableEntry(state, pair) if arrival == state else TableEntry(arrival)

    def _wanted(self) -> set[TableEntry]:
        board, mdp, snapshot = self._context.board, self._context.mdp, self._context.board.snapshot
        entries = [entry for entry, _ in self._context.shown.highlights[-1:]] + [mark.entry for mark in board.marks[:3]]
        if board.selected is not None:
            entries = [
                TableEntry(board.selected),
                *(TableEntry(board.selected, pair) for pair in mdp.pairs(board.selected)),
            ]
        elif snapshot and snapshot.agent is not None and not board.still:
            entries.append(TableEntry(snapshot.agent))
        wanted = {entry if entry.pair is None else self._entry_after(entry.pair) for entry in entries}
        for state in {entry.state for entry in entries}:
            wanted.add(TableEntry(state))
            while state >= len(self._context.responses.prompts):
                state = int(mdp.state_of[(mdp.table.next_state == state).argmax()])
                wanted.add(TableEntry(state))
        return wanted

    def _grow(self, rows: int) -> list[_Node]:
        """Best first. A node's first child shares its row, and so is free."""
        context, wanted = self._context, self._wanted()
        top = _Node(TableEntry(-1), "", -1, 1, 1)
        waiting: list[tuple[bool, float, int, int, _Node, _Node]] = []

        def offer(parent: _Node, node: _Node) -> None:
            priority = node.share + 0.25 * node.share_before
            order = node.entry.state, node.entry.pair or 0
            heapq.heappush(waiting, (node.entry not in wanted, -priority, *order, parent, node))

        for state, prompt in enumerate(context.responses.prompts):
            offer(top, _Node(TableEntry(state), prompt, 0, context.mdp.start[state], context.mdp.start[state]))
        while waiting:
            *_, parent, node = heapq.heappop(waiting)
            if parent.children and rows <= 1:
                continue
            rows -= bool(parent.children)
            parent.children.append(node)
            self.nodes.append(node)
            if node.entry.pair is None and (node.depth < self._deepest or node.entry in wanted):
                for pair in context.mdp.pairs(node.entry.state):
                    step, before = self._policy[pair], node.share_before * context.reference[pair]
                    word = context.mdp.action_name(pair)
                    offer(node, _Node(self._entry_after(pair), word, node.depth + 1, node.share * step, before, step))
        return top.children

    def _place(self) -> None:
        area, unit = self.area, self._context.unit
        widths = np.zeros(max(node.depth for node in self.nodes) + 1)
        np.maximum.at(widths, [n.depth for n in self.nodes], [min(text_width(n.label), 9) + 0.9 for n in self.nodes])
        height = min(area.height() / sum(not node.children for node in self.nodes), 2 * _ROW * unit)
        self.size = max(min(area.width() / (widths.sum() + 2.6 * len(widths)), 16 * unit, 0.56 * height), LEGIBLE_TEXT)
        widths = np.minimum(widths * self.size, 0.9 * area.width() * widths / widths.sum())
        self.gap = (area.width() - widths.sum()) / max(len(widths) - 1, 3)
        centres = area.left() + (widths + self.gap).cumsum() - self.gap - widths / 2
        next_row = area.center().y() - height * (sum(not node.children for node in self.nodes) - 1) / 2

        def place(node: _Node) -> float:
            nonlocal next_row
            node.children.sort(key=lambda child: -child.share_before)  # which tuning does not change
            if node.children:
                y = float(np.mean([place(child) for child in node.children]))
            else:
                y, next_row = next_row, next_row + height
            node.box = box_at(QPointF(centres[node.depth], y), widths[node.depth], 1.55 * self.size)
            return y

        for root in sorted(self._roots, key=lambda node: node.entry.state):
            place(root)


def draw_tree(qpainter: QPainter, rect: QRectF, context: TextContext) -> None:
    layout, theme, shown, board = TreeLayout(rect, context), context.theme, context.shown, context.board
    draw_margins(qpainter, rect, f"Colour: {shown.title}", shown.scale if shown.has_values else None, theme)
    context.write(qpainter, layout.footnote, _KEY, theme.muted, 12)
    widest = _WIDEST_BRANCH * context.unit / max(node.share_before for node in layout.nodes)
    branches = [(node, child) for node in layout.nodes for child in node.children]
    for parent, child in branches:
        _draw_branch(qpainter, parent, child, faded(theme.muted, 0.28), max(widest * child.share_before, 1))
    for parent, child in branches if context.policy is not None else ():
        if widest * child.share > 0.05:
            _draw_branch(qpainter, parent, child, faded(theme.accent, 0.55), max(widest * child.share, 0.6))
    with with_callouts(qpainter, layout.area, board, layout.box_of, layout.size, theme):
        for node in layout.nodes:
            _draw_word(qpainter, node, layout, context)
        for entry, colour in ringed_entries(board, theme, "selected", "formula", "marks"):
            if box := layout.box_of(entry):
                draw_ring(qpainter, inset(box, -3), colour, 2.5, 0.5 * layout.size)


def _draw_branch(qpainter: QPainter, parent: _Node, child: _Node, colour: QColor, width: float) -> None:
    start, end = (
        QPointF(parent.box.right() - 3, parent.box.center().y()),
        QPointF(child.box.left() + 3, child.box.center().y()),
    )
    middle, path = (start.x() + end.x()) / 2, QPainterPath(start)
    path.cubicTo(QPointF(middle, start.y()), QPointF(middle, end.y()), end)
    qpainter.strokePath(path, QPen(colour, width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.FlatCap))


def _draw_word(qpainter: QPainter, node: _Node, layout: TreeLayout, context: TextContext) -> None:
    """The end mark and a last word have no value of their own, so they are plain."""
    theme, shown, size, state = context.theme, context.shown, layout.size, node.entry.state
    is_live = node.entry.pair is None and context.mdp.live[state]
    value = shown.values[state] if is_live else np.nan
    fill = shown.scale.colour(value, theme) if is_live else theme.panel
    fill_with(qpainter, fill, pen(theme.border))
    qpainter.drawRoundedRect(node.box, 0.35 * size, 0.35 * size)
    ink = text_colour_on(fill) if node.entry.pair is None else theme.muted
    draw_text(qpainter, inset(node.box, 1), elided(node.label, node.box.width() - 4, LEGIBLE_TEXT), ink, size)
    if node.children and node.entry.state == context.board.selected and context.policy is not None:
        for child in node.children:
            above = QRectF(child.box.left() - 3.2 * size, child.box.top() - 0.4 * size, 3.1 * size, size)
            draw_text(qpainter, above, percent(child.step), theme.ink, 0.85 * size, bold=True)
    if is_live and not node.children and shown.layer is not BoardLayer.POLICY:
        draw_text(qpainter, node.box.translated(node.box.width() + 3, 0), "…", theme.muted, size, align=LEFT)
