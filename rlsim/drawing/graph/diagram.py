"""Draws a graph as states joined by labelled arrows, at rest or while a state or a label is dragged."""

from dataclasses import replace
from functools import cached_property

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from rlsim.core.explanation import TableEntry, format_number
from rlsim.core.phrases import count_phrase
from rlsim.drawing.board import Board
from rlsim.drawing.colour_scale import number_formats
from rlsim.drawing.graph.diagram_layout import DiagramLayout, EdgeLabel, GraphElement, edge_shapes
from rlsim.drawing.graph.edge_routing import point_along, route_edges
from rlsim.drawing.graph.label_text import PIN_WIDTH, is_even_fan
from rlsim.drawing.primitives.margins import draw_margins
from rlsim.drawing.primitives.markers import badge_box, draw_agent, draw_badge, draw_pin, nearest_free, with_callouts
from rlsim.drawing.primitives.pixmap_cache import Box, draw_cached
from rlsim.drawing.primitives.shapes import box_at, fill_with, inset, painter_state, pen, stroke_with
from rlsim.drawing.primitives.text import LEFT, RIGHT, draw_first_fitting, draw_text
from rlsim.drawing.theme import Theme, faded, mixed, text_colour_on
from rlsim.drawing.visibility import entries_above
from rlsim.runs.snapshot import AgentMove
from rlsim.worlds.graph import Graph
from rlsim.worlds.graph.auto_layout import ComplexPoints


class StateDiagram(DiagramLayout):
    def draw(self, qpainter: QPainter) -> None:
        with with_callouts(qpainter, self.area, self.board, self.place_of, self._badge_size, self.theme, self._taken):
            self.draw_parts(qpainter)
        scale = self.shown.scale if self.shown and self.shown.has_values else None
        heading = self.shown.title if self.shown else self._unfinished()
        heading += "" if self.labelled else " · zoom in for the labels"
        draw_margins(qpainter, self.rect, heading, scale, self.theme, self.legend_below)

    def draw_parts(self, qpainter: QPainter) -> None:
        with painter_state(qpainter, clip=self.area):
            self._draw_traces(qpainter)
            self._draw_edges(qpainter)
            for state, name in enumerate(self.names):
                if name in self.states:
                    self._draw_state(qpainter, state, name)
            for label in self.outcome_labels:
                self._draw_outcome_label(qpainter, label)
            for pair, label in self.action_labels.items():
                self._draw_action_label(qpainter, pair, label)
            self._draw_highlights(qpainter)
            self._draw_agent(qpainter)
            if self.shown is None:
                self._draw_faults(qpainter)

    def ring(self, qpainter: QPainter, part: GraphElement, ink: QColor, gap: float = 0, dashed: bool = False) -> None:
        """An outline that follows a part's shape, `gap` outlines away from it."""
        if box := self.box_of(part):
            width = min(max(self.text_size * 0.15, 2), 4)
            stroke_with(qpainter, ink, width, dashed)
            self._shape(qpainter, part, inset(box, -width * (0.5 + 1.4 * gap)))

    @cached_property
    def _taken(self) -> list[QRectF]:
        """The boxes that a badge must keep off."""
        labels = *self.action_labels.values(), *self.outcome_labels
        notes = (self.box_around(note.centre, note.size) for note in self.routing.notes.values())
        return [*map(self.state_box, self.states), *(label.box for label in labels), *notes]

    @property
    def _badge_size(self) -> float:
        return min(max(0.85 * self.text_size, 10), 16 * self.theme.scale)

    def _shape(self, qpainter: QPainter, part: GraphElement, box: QRectF) -> None:
        if part.action is not None:
            corner = min(box.height() / 2, 0.8 * self.text_size)
        else:
            corner = box.height() * (0.22 if part.state in self.terminal else 0.5)
        qpainter.drawRoundedRect(box, corner, corner)

    def _weight(self, pair: int) -> float:
        """How far the policy favours an action, from 0 to 1."""
        return float(self.shown.arrows[pair]) if self.shown else 0.0

    def _ink(self, pair: int) -> QColor:
        if self.shown and self.shown.losses is not None and self.shown.losses[pair] > 0:
            return self.theme.bad
        return mixed(mixed(self.theme.muted, self.theme.panel, 0.12), self.theme.ink, self._weight(pair) ** 0.5)

    def _draw_traces(self, qpainter: QPainter) -> None:
        """A halo that shrinks as a state's eligibility fades."""
        fill_with(qpainter, faded(self.theme.updated, 0.22))
        for state, trace in entries_above(self.shown.traces if self.shown else None, 0.01):
            radius = self.radius * (1.05 + 0.5 * min(trace, 1))
            if box := self.box_of(GraphElement(self.names[state])):
                qpainter.drawEllipse(box.center(), radius, radius)

    def _draw_edges(self, qpainter: QPainter) -> None:
        """Those of the policy go on top, and are thicker unless the graph is so small that they would blot it."""
        thin = min(max(self.text_size * 0.095, 1), 2.2)
        with painter_state(qpainter):
            qpainter.translate(self.point(0j))
            qpainter.scale(self.unit, self.unit)
            for pair in sorted(self.action_labels, key=self._weight):
                colour, (stem, arrows) = self._ink(pair), edge_shapes(self.routing.routes[pair], 0.8 * self.style.em)
                qpainter.setPen(pen(colour, thin * (1 + 1.3 * self._weight(pair) * self.labelled) / self.unit))
                qpainter.drawPolyline(stem)
                if self._is_faint(pair):
                    colour = faded(colour, 0.22)
                    qpainter.setPen(pen(colour, thin / self.unit))
                for branch in self.branches[pair]:
                    qpainter.drawPolyline(arrows[branch.row].shaft)
                fill_with(qpainter, colour)
                for branch in self.branches[pair]:
                    qpainter.drawConvexPolygon(arrows[branch.row].head)

    def _is_faint(self, pair: int) -> bool:
        """An even fan of outcomes is, unless its state is selected or the agent has just taken it."""
        route, snapshot, selected = self.routing.routes[pair], self.board.snapshot, self.board.selected
        is_taken = snapshot and snapshot.moves and snapshot.moves[-1].pair == pair and not self.board.still
        is_selected = selected is not None and self.names[selected] == route.source
        return is_even_fan(route.transitions, self.style) and not (is_taken or is_selected)

    def _draw_state(self, qpainter: QPainter, state: int, name: str) -> None:
        theme, box, terminal = self.theme, self.state_box(name), name in self.terminal
        value = self.shown.values[state] if self.shown else np.nan
        fill = theme.wall if terminal else self.shown.scale.colour(value, theme) if self.shown else theme.unknown
        fill_with(qpainter, fill, pen(mixed(fill, theme.ink, 0.25), 1.2))
        self._shape(qpainter, GraphElement(name), box)
        if terminal:
            stroke_with(qpainter, text_colour_on(fill), max(self.radius / 28, 1))
            self._shape(qpainter, GraphElement(name), inset(box, 0.13 * self.radius))
        spellings = list(number_formats(value, self.shown.scale)) if self.shown and not terminal else []
        self._draw_words(qpainter, name, spellings, text_colour_on(fill))

    def _draw_words(self, qpainter: QPainter, name: str, value: list[str], ink: QColor) -> None:
        """A spelling of a state's value, with its name over it where that fits."""
        radius, centre, size = self.radius, self.state_box(name).center(), self.text_size
        lines = self.routing.names.get(name, []) if self.labelled else []
        for row, text in enumerate(lines):
            lift = 0.55 * size if value else 1.2 * size * ((len(lines) - 1) / 2 - row)
            draw_text(qpainter, box_at(centre - QPointF(0, lift), 1.75 * radius, size), text, ink, size)
        if name in self.terminal and not lines:
            value = ["end"]
        line = box_at(centre + QPointF(0, 0.65 * size if lines else 0), 1.7 * radius, radius)
        draw_first_fitting(qpainter, line, value, ink, (1.15 if lines else 1.35) * size, bold=True)
        if note := self.routing.notes.get(name):
            box = self.box_around(note.centre, note.size)
            if self.graph.start_probabilities().get(name, 0) > 0:
                draw_pin(qpainter, QPointF(box.left() + 0.7 * size, box.center().y()), 1.3 * size, self.theme.muted)
                box.setLeft(box.left() + PIN_WIDTH * size)
            words = " · ".join(filter(None, [note.name, note.caption if name in self.known else ""]))
            draw_text(qpainter, box, words, self.theme.ink if note.name else self.theme.muted, size)

    def _draw_action_label(self, qpainter: QPainter, pair: int, label: EdgeLabel) -> None:
        theme, edge, box = self.theme, self._ink(pair), label.box
        fill = edge if self._weight(pair) > 0.5 else theme.panel
        if self.shown and self.q is not None:
            fill = self.shown.scale.colour(self.q[pair], theme)
        fill_with(qpainter, fill, pen(edge, 1 + 1.2 * self._weight(pair)))
        self._shape(qpainter, label.part, box)
        size, ink = self.text_size, text_colour_on(fill)
        if self.shown and self.q is not None and self.labelled:
            line = box.translated(0, 0.55 * size)
            draw_text(qpainter, line, self.shown.scale.text(self.q[pair]), ink, 1.05 * size, bold=True)
            box = box.translated(0, -0.58 * size)
        _write(qpainter, box, label, ink, size)

    def _draw_outcome_label(self, qpainter: QPainter, label: EdgeLabel) -> None:
        fill_with(qpainter, self.theme.panel)
        self._shape(qpainter, label.part, label.box)
        _write(qpainter, label.box, label, self.theme.ink, self.text_size)

    def _draw_highlights(self, qpainter: QPainter) -> None:
        """Rings and badges, from the faintest to the most pressing."""
        shown, board, theme = self.shown, self.board, self.theme
        if shown is None:
            return
        for state, strength in board.flash.items():
            self.ring(qpainter, self.part_of(TableEntry(state)), faded(theme.accent, strength), 2)
        for entry in shown.marked:
            self.ring(qpainter, self.part_of(entry), theme.muted, 1, dashed=True)
        if board.selected is not None:
            self.ring(qpainter, self.part_of(TableEntry(board.selected)), theme.accent, 2)
        for index, (entry, role) in enumerate(shown.highlights):
            repeated = any(later.entry == entry for later in shown.highlights[index + 1 :])
            self.ring(qpainter, self.part_of(entry), theme.role(role), 1.4 if repeated else 0.4)
        for pair, loss in entries_above(shown.losses, 0):
            route = self.routing.routes[pair]
            part = GraphElement(route.source, route.action)
            self._badge(qpainter, part, f"costs {format_number(loss, 2)}", theme.bad)
        for mark in board.marks:
            self.ring(qpainter, self.part_of(mark.entry), theme.tone(mark.tone), 1)

    def _badge(self, qpainter: QPainter, part: GraphElement, text: str, colour: QColor) -> None:
        if box := self.box_of(part):
            size = self._badge_size
            over = badge_box(QPointF(box.center().x(), box.top() - 0.9 * size), text, size)
            free = nearest_free(over, self.area.intersected(inset(over, -4 * size)), self._taken) or over
            self._taken.append(draw_badge(qpainter, free.center(), text, colour, size))

    def _draw_faults(self, qpainter: QPainter) -> None:
        for fault in self.graph.faults():
            if fault.state is not None:
                part = GraphElement(fault.state, fault.action)
                self.ring(qpainter, part, self.theme.bad, 0.5, dashed=True)
                self._badge(qpainter, part, self._fault_text(part), self.theme.bad)

    def _unfinished(self) -> str:
        faults = self.graph.faults()
        return f"Unfinished: {count_phrase(len(faults), 'fault')} to mend before it can run" if faults else ""

    def _fault_text(self, part: GraphElement) -> str:
        routes = [route for route in self.routing.routes if route.source == part.state]
        if part.action is None:
            return "!" if routes or part.state in self.graph.terminal else "no way out"
        branches = (each for route in routes if route.action == part.action for each in route.branches)
        probabilities = [branch.transition.p for branch in branches]
        return "p < 0" if min(probabilities) < 0 else f"sums to {format_number(sum(probabilities), 5)}"

    def _draw_agent(self, qpainter: QPainter) -> None:
        snapshot, motion = self.board.snapshot, self.board.motion
        if snapshot is None or self.shown is None or self.board.still:
            return
        move = snapshot.moves[-1] if snapshot.moves else None
        state = move.next_state if move else snapshot.upcoming
        if state is not None and self.names[state] in self.states:
            place = point_along(self._path_of(move), motion) if move and motion < 1 else self._agent_position(state)
            draw_agent(qpainter, self.point(place), max(0.36 * self.radius, 4), self.theme)

    def _agent_position(self, state: int) -> complex:
        """On a state's shoulder, clear of its numbers."""
        return self.routing.places[self.names[state]] + self.routing.radius * (0.92 - 0.92j)

    def _path_of(self, move: AgentMove) -> ComplexPoints:
        """The edges that a move went along."""
        route, mdp = self.routing.routes[move.pair], self.board.mdp
        row = mdp.detail[move.outcome] if mdp and mdp.detail is not None and move.outcome >= 0 else None
        taken = [branch.path for branch in route.branches if branch.row == row]
        start, end = self._agent_position(move.state), self._agent_position(move.next_state)
        return np.concatenate([[start], route.stem, *taken, [end]])


def _write(qpainter: QPainter, box: QRectF, label: EdgeLabel, ink: QColor, size: float) -> None:
    """A label's text and then its reward in bold, centred together."""
    size = int(size)  # rounded up, a long text would run into its reward
    line = box_at(box.center(), size * label.words.width + 1, box.height())
    draw_text(qpainter, line, label.words.text, ink, size, align=LEFT)
    draw_text(qpainter, line, label.words.reward, ink, size, bold=True, align=RIGHT)


def draw_drag_preview(
    qpainter: QPainter, rect: QRectF, board: Board, theme: Theme, part: GraphElement, moved: Graph
) -> None:
    """The board's diagram with one part where `moved` has it. Only that part's edges are routed and drawn afresh."""
    draw_cached(qpainter, rect, _draw_the_rest, rect.getRect(), board, theme, part)
    diagram = StateDiagram(rect, board, theme)
    diagram.states, diagram.pairs = _moving_with(diagram, part)
    kept = tuple(route for pair, route in enumerate(diagram.routing.routes) if pair not in diagram.pairs)
    diagram.routing = route_edges(moved, diagram.style, replace(diagram.routing, routes=kept))
    diagram.draw_parts(qpainter)


def _draw_the_rest(qpainter: QPainter, box: Box, board: Board, theme: Theme, part: GraphElement) -> None:
    diagram = StateDiagram(QRectF(*box), board, theme)
    states, pairs = _moving_with(diagram, part)
    diagram.states, diagram.pairs = diagram.states - states, [pair for pair in diagram.pairs if pair not in pairs]
    diagram.draw(qpainter)


def _moving_with(diagram: StateDiagram, part: GraphElement) -> tuple[set[str], list[int]]:
    """The states and the pairs that a drag of `part` moves."""
    routes = enumerate(diagram.routing.routes)
    if part.action is None:
        return {part.state}, [pair for pair, route in routes if route.touches(part.state)]
    return set(), [pair for pair, route in routes if (route.source, route.action) == part[:2]]
