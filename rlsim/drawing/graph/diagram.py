"""A graph as states joined by labelled arrows."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from rlsim.core.arrays import Floats
from rlsim.core.explanation import Entry, number
from rlsim.drawing.graph.sheet import Label, Part, Sheet, label_width
from rlsim.drawing.margins import draw_margins, elided
from rlsim.drawing.marks import (
    SMALLEST_TEXT,
    Align,
    box_at,
    draw_agent,
    draw_badge,
    draw_pin,
    draw_text,
    fill_with,
    inset,
    pen,
    saved,
    stroke_with,
    text_width,
)
from rlsim.drawing.theme import faded, ink_on, mixed
from rlsim.runs.snapshot import Move
from rlsim.worlds.graph.layout import Places


class Diagram(Sheet):
    def paint(self, qpainter: QPainter) -> None:
        with saved(qpainter):
            qpainter.setClipRect(self.area, Qt.ClipOperation.IntersectClip)
            for pair in sorted(self.pills, key=self._weight):
                self._paint_edges(qpainter, pair)
            for state, name in enumerate(self.names):
                self._paint_state(qpainter, state, name)
            for tag in self.tags:
                self._paint_tag(qpainter, tag)
            for pair, pill in self.pills.items():
                self._paint_pill(qpainter, pair, pill)
            self._paint_remarks(qpainter)
            self._paint_agent(qpainter)
            heading = self.shown.title if self.shown else self._paint_faults(qpainter)
        draw_margins(qpainter, self.rect, heading, self.shown.scale if self.shown else None, self.theme)

    def ring(self, qpainter: QPainter, part: Part, colour: QColor, gap: float = 0, dashed: bool = False) -> None:
        """An outline that follows a part's shape, `gap` outlines away from it."""
        if box := self.box_of(part):
            width = min(max(self.unit * 0.025, 2), 4)
            stroke_with(qpainter, colour, width, dashed)
            self._shape(qpainter, part, inset(box, -width * (0.5 + 1.4 * gap)))

    def _shape(self, qpainter: QPainter, part: Part, box: QRectF) -> None:
        if part.action is not None:
            corner = min(box.height() / 2, 0.8 * self.text_size)
        else:
            corner = box.height() * (0.22 if part.state in self.graph.terminal else 0.5)
        qpainter.drawRoundedRect(box, corner, corner)

    def _weight(self, pair: int) -> float:
        """How far the policy favours an action, from 0 to 1."""
        return float(self.shown.arrows[pair]) if self.shown else 0.0

    def _ink(self, pair: int) -> QColor:
        if self.shown and self.shown.losses is not None and self.shown.losses[pair] > 0:
            return self.theme.bad
        return mixed(mixed(self.theme.muted, self.theme.panel, 0.3), self.theme.ink, self._weight(pair) ** 0.5)

    def _paint_edges(self, qpainter: QPainter, pair: int) -> None:
        colour, thin = self._ink(pair), min(max(self.unit * 0.01, 1), 1.8)
        width = thin * (1 + 1.3 * self._weight(pair))
        stroke_with(qpainter, colour, width)
        qpainter.drawPolyline(self.line(self.routing.routes[pair].stem))
        for branch in self.branches[pair]:
            self._paint_arrow(qpainter, branch.path, colour, width)

    def _paint_arrow(self, qpainter: QPainter, path: Places, colour: QColor, width: float) -> None:
        head, tip = min((4 * width + 4) / self.unit, 0.13), path[-1]
        shaft = path[np.abs(path - tip) > head]
        back = (shaft[-1] if len(shaft) else path[0]) - tip
        back *= head / (abs(back) or 1)
        stroke_with(qpainter, colour, width)
        qpainter.drawPolyline(self.line(np.append(shaft, tip + back)))
        fill_with(qpainter, colour)
        qpainter.drawPolygon(self.line(tip + back * np.array([0, 1 + 0.45j, 1 - 0.45j])))

    def _paint_state(self, qpainter: QPainter, state: int, name: str) -> None:
        theme, box, terminal = self.theme, self.state_box(name), name in self.graph.terminal
        value = self.shown.values[state] if self.shown else np.nan
        fill = theme.wall if terminal else self.shown.scale.colour(value, theme) if self.shown else theme.unknown
        qpainter.setPen(pen(mixed(fill, theme.ink, 0.25), 1.2))
        qpainter.setBrush(fill)
        self._shape(qpainter, Part(name), box)
        if terminal:
            stroke_with(qpainter, ink_on(fill), max(self.radius / 28, 1))
            self._shape(qpainter, Part(name), inset(box, 0.13 * self.radius))
        value_text = self.shown.scale.text(value) if self.shown and not terminal else ""
        self._paint_words(qpainter, name, value_text, ink_on(fill))
        if self.graph.start_chances().get(name, 0) > 0:
            draw_pin(qpainter, box.bottomLeft() + QPointF(0, -0.1 * self.radius), 0.55 * self.radius, theme.muted)

    def _paint_words(self, qpainter: QPainter, name: str, value: str, ink: QColor) -> None:
        """A state's value, with its name over it where that fits, and otherwise beside the state with its caption."""
        radius, centre, theme = self.radius, self.state_box(name).center(), self.theme
        size = radius * (0.4 if value else 0.55) * theme.scale
        inside = min(size, 1.45 * radius / max(text_width(name, True), 0.1)) >= max(SMALLEST_TEXT, 0.34 * radius)
        value = value or ('end' if name in self.graph.terminal and not inside else '')
        if inside:
            line = box_at(centre - QPointF(0, 0.42 * radius * bool(value)), 1.45 * radius, radius)
            draw_text(qpainter, line, name, ink, min(size, 0.6 * radius), bold=not value)
        line = box_at(centre + QPointF(0, 0.2 * radius * inside), 1.65 * radius, radius)
        draw_text(qpainter, line, value, ink, radius * min((0.52 if inside else 0.6) * theme.scale, 0.75), bold=True)
        beside = " · ".join(filter(None, ["" if inside else name, self.graph.captions.get(name)]))
        if beside and self.unit >= 30:
            size, side = self.text_size, -1 if name in self.routing.busy_below else 1
            line = box_at(centre + QPointF(0, side * (radius + 0.9 * size)), 1.1 * self.unit, size)
            draw_text(qpainter, line, elided(beside, 1.4 * self.unit, size), theme.muted, size)

    def _paint_pill(self, qpainter: QPainter, pair: int, pill: Label) -> None:
        theme, edge, box = self.theme, self._ink(pair), pill.box
        fill = edge if self._weight(pair) > 0.5 else theme.panel
        if self.shown and self.q is not None:
            fill = self.shown.scale.colour(self.q[pair], theme)
        qpainter.setPen(pen(edge, 1 + 1.2 * self._weight(pair)))
        qpainter.setBrush(fill)
        self._shape(qpainter, pill.part, box)
        size, ink = self.text_size, ink_on(fill)
        if self.shown and self.q is not None and self.labelled:
            line = box.translated(0, 0.55 * size)
            draw_text(qpainter, line, self.shown.scale.text(self.q[pair]), ink, 1.05 * size, bold=True)
            box = box.translated(0, -0.58 * size)
        _write(qpainter, box, pill, ink, size)

    def _paint_tag(self, qpainter: QPainter, tag: Label) -> None:
        fill_with(qpainter, self.theme.panel)
        self._shape(qpainter, tag.part, tag.box)
        _write(qpainter, tag.box, tag, self.theme.ink, 0.9 * self.text_size)

    def _paint_remarks(self, qpainter: QPainter) -> None:
        """Rings and badges, from the faintest to the most pressing."""
        shown, board, theme = self.shown, self.board, self.theme
        if shown is None:
            return
        for state, trace in _above(shown.traces, 0.01):
            self._ring_entry(qpainter, Entry(state), faded(theme.updated, trace), 1)
        for state, strength in board.flash.items():
            self._ring_entry(qpainter, Entry(state), faded(theme.accent, strength), 2)
        for entry in shown.marked:
            self.ring(qpainter, self.part_of(entry), theme.muted, 1, dashed=True)
        if board.selected is not None:
            self._ring_entry(qpainter, Entry(board.selected), theme.accent, 2)
        for index, (entry, role) in enumerate(shown.highlights):
            repeated = any(later.entry == entry for later in shown.highlights[index + 1 :])
            self._ring_entry(qpainter, entry, theme.role(role), 1.2 if repeated else 0.2)
        for pair, loss in _above(shown.losses, 0):
            route = self.routing.routes[pair]
            self._badge(qpainter, Part(route.source, route.action), f"costs {number(loss, 2)}", theme.bad)
        for mark in board.marks:
            self._ring_entry(qpainter, mark.entry, theme.tone(mark.tone), 1)
            self._badge(qpainter, self.part_of(mark.entry), mark.text, theme.tone(mark.tone))

    def _ring_entry(self, qpainter: QPainter, entry: Entry, colour: QColor, gap: float) -> None:
        self.ring(qpainter, self.part_of(entry), colour, gap)

    def _badge(self, qpainter: QPainter, part: Part, text: str, colour: QColor) -> None:
        if text and (box := self.box_of(part)):
            size = 0.85 * self.text_size
            draw_badge(qpainter, QPointF(box.center().x(), box.top() - 0.8 * size), text, colour, size)

    def _paint_faults(self, qpainter: QPainter) -> str:
        """Mark each fault where it is, and return a heading."""
        faults = self.graph.faults()
        for fault in faults:
            if fault.state is not None:
                part = Part(fault.state, fault.action)
                self.ring(qpainter, part, self.theme.bad, 0.5, dashed=True)
                self._badge(qpainter, part, self._complaint(part), self.theme.bad)
        return f"Unfinished: {len(faults)} to mend before it can run" if faults else ""

    def _complaint(self, part: Part) -> str:
        routes = [route for route in self.routing.routes if route.source == part.state]
        if part.action is None:
            return "!" if routes or part.state in self.graph.terminal else "no way out"
        chances = [each.transition.p for route in routes if route.action == part.action for each in route.branches]
        return "p < 0" if min(chances) < 0 else f"sums to {number(sum(chances), 5)}"

    def _paint_agent(self, qpainter: QPainter) -> None:
        snapshot, motion = self.board.snapshot, self.board.motion
        if snapshot is None or self.shown is None:
            return
        move = snapshot.moves[-1] if snapshot.moves else None
        if move and motion < 1:
            way = self._way(move)
            lengths = np.r_[0, np.abs(np.diff(way)).cumsum()]
            place = complex(np.interp(motion * lengths[-1], lengths, way))
        elif (state := move.next_state if move else snapshot.upcoming) is not None:
            place = self._perch(state)
        else:
            return
        draw_agent(qpainter, self.point(place), max(0.42 * self.radius, 4), self.theme)

    def _perch(self, state: int) -> complex:
        """On a state's shoulder, clear of its numbers."""
        return self.routing.places[self.names[state]] + 0.22 - 0.22j

    def _way(self, move: Move) -> Places:
        """The edges that a move went along."""
        route, mdp = self.routing.routes[move.pair], self.board.mdp
        row = mdp.detail[move.outcome] if mdp and mdp.detail is not None and move.outcome >= 0 else None
        taken = [branch.path for branch in route.branches if branch.row == row]
        return np.concatenate([[self._perch(move.state)], route.stem, *taken, [self._perch(move.next_state)]])


def _above(numbers: Floats | None, least: float) -> list[tuple[int, float]]:
    return [] if numbers is None else [(index, each) for index, each in enumerate(numbers.tolist()) if each > least]


def _write(qpainter: QPainter, box: QRectF, label: Label, ink: QColor, size: float) -> None:
    """A label's text and then its reward in bold, centred together."""
    line = box_at(box.center(), size * label_width(label.text, label.reward) + 1, box.height())
    draw_text(qpainter, line, label.text, ink, size, align=Align.AlignLeft)
    draw_text(qpainter, line, label.reward, ink, size, bold=True, align=Align.AlignRight)
