"""Where a diagram's states, labels and edges go, in the graph's own units. Points are complex numbers, x + iy.

Each label takes the best place where it covers no state or other label, and its edge is bent to pass through it.
An action with one outcome is a single arrow through its label. One with several forks at its label, and each branch
passes through a label of its own.
"""

from collections import defaultdict, deque
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from rlsim.core.arrays import Floats
from rlsim.core.explanation import format_number
from rlsim.drawing.graph import label_text
from rlsim.drawing.graph.label_text import LINE_HEIGHT, PIN_WIDTH, DiagramStyle
from rlsim.drawing.graph.obstacles import Corners, Obstacles, corners_of
from rlsim.drawing.primitives.text import text_width
from rlsim.worlds.graph import Graph
from rlsim.worlds.graph.auto_layout import MAX_DRAWN_ROWS, ComplexPoints, state_positions
from rlsim.worlds.graph.model import Point
from rlsim.worlds.graph.transitions import TransitionRow, Transitions

NAME_ROOM = 1.62  # the width that a name may have inside a state, in radii
_CLOSEST = 0.6  # states that are placed closer than this are drawn this far apart
_WIDEST_NAME = 4.3  # in ems; states do not grow for a longer one, which goes beside its state
MAX_REFINED_ROWS = 100  # up to here, each label is placed again once all the others are known
_ALONG = np.linspace(0, 1, 25)
_COMPASS = np.exp(1j * np.pi * (np.arange(16) / 8 - 0.5))  # clockwise from straight up
_NEARBY = np.append(0, np.outer([0.4, 0.8, 1.3, 2, 3], _COMPASS))
_SHIFTS, _BENDS = np.array([0, -1, 1, -2, 2, -3, 3]), np.array([0, *np.outer(np.arange(1, 9), [-0.8, 0.8]).ravel()])


class OutcomeEdge(NamedTuple):
    row: int
    transition: TransitionRow
    path: ComplexPoints  # from the action's label to the rim of the target
    middle: complex  # where its label is, if its action has several outcomes


@dataclass(frozen=True, eq=False)
class ActionRoute:
    source: str
    action: str
    hub: complex  # where its label is
    stem: ComplexPoints  # from the rim of the source to the hub
    branches: tuple[OutcomeEdge, ...]
    sizes: list[complex]  # of its label, and then of its outcomes' if it has several

    @property
    def transitions(self) -> list[TransitionRow]:
        return [branch.transition for branch in self.branches]

    def touches(self, state: str) -> bool:
        return state == self.source or any(state == branch.transition.target for branch in self.branches)


class StateNote(NamedTuple):
    """What is written beside a state: a start's pin, a name too long to go inside, a caption."""

    centre: complex
    size: complex
    name: str
    caption: str


@dataclass(frozen=True, eq=False)
class EdgeRouting:
    places: dict[str, complex]  # by state, in the table's order
    radius: float
    names: dict[str, list[str]]  # the lines of each name that fits inside its state
    notes: dict[str, StateNote]
    routes: tuple[ActionRoute, ...]  # by pair, in the table's order
    corners: tuple[complex, complex]  # of a box around it all


class _Drawing(NamedTuple):
    """The parts of a graph that decide its diagram, in a form that can key a cache."""

    transitions: Transitions
    positions: tuple[tuple[str, Point], ...]
    terminal: tuple[str, ...]
    starts: tuple[str, ...]
    captions: tuple[tuple[str, str], ...]
    dragged: tuple[tuple[tuple[str, str, int], Point], ...]


OutcomeRows = list[tuple[int, TransitionRow]]


def route_edges(graph: Graph, style: DiagramStyle, kept: EdgeRouting | None = None) -> EdgeRouting:
    """The routes in `kept` stay as they are, as do the notes of states that have not moved. That makes a drag quick."""
    dragged = (
        ((state, action, index), offset)
        for state, actions in graph.label_offsets.items()
        for action, offsets in actions.items()
        for index, offset in enumerate(offsets)
        if offset
    )
    starts = tuple(name for name, probability in graph.start_probabilities().items() if probability > 0)
    positions, captions = tuple(state_positions(graph).items()), tuple(graph.captions.items())
    drawing = _Drawing(graph.transitions, positions, graph.terminal, starts, captions, tuple(dragged))
    return _EdgeRouter(drawing, style).lay(kept) if kept else _routing(drawing, style)


@lru_cache(maxsize=16)
def _routing(drawing: _Drawing, style: DiagramStyle) -> EdgeRouting:
    return _EdgeRouter(drawing, style).lay()


def label_anchor(places: Mapping[str, complex], rows: list[TransitionRow]) -> complex:
    """The point from which a dragged label's offset is measured: halfway from the state to where the rows lead."""
    return (places[rows[0].source] + sum(places[row.target] for row in rows) / len(rows)) / 2


class _EdgeRouter:
    def __init__(self, drawing: _Drawing, style: DiagramStyle) -> None:
        self._drawing, self._style, self._em = drawing, style, style.em
        self._places, closest = _spread({name: complex(x * style.stretch, y) for name, (x, y) in drawing.positions})
        widest = max((width for name in self._places if (width := text_width(name)) <= _WIDEST_NAME), default=0)
        self._radius = min(self._em * max(2, 1.02 * widest / NAME_ROOM), 0.42 * closest)
        self._slot = {name: slot for slot, name in enumerate(self._places)}
        self._dragged = {key: complex(x * style.stretch, y) for key, (x, y) in drawing.dragged}
        states = np.array(list(self._places.values()), complex)
        self._obstacles = Obstacles(states, self._radius, 2 * (len(states) + len(drawing.transitions)), self._em)
        self._actions: defaultdict[tuple[str, str], OutcomeRows] = defaultdict(list)
        for row, transition in enumerate(drawing.transitions):
            self._actions[transition.source, transition.action].append((row, transition))
        self._parallel: defaultdict[frozenset[str], list[TransitionRow]] = defaultdict(list)
        for (_, only), *others in self._actions.values():
            self._parallel[frozenset((only.source, only.target))] += [] if others else [only]

    def lay(self, kept: EdgeRouting | None = None) -> EdgeRouting:
        routes = {(route.source, route.action): self._restore(route) for route in (kept.routes if kept else ())}
        waiting = sorted((key for key in self._actions if key not in routes), key=self._urgency)
        names = {name: lines for name in self._places if (lines := self._lines_inside(name))}
        unnoted = [name for name, place in self._places.items() if not kept or kept.places.get(name) != place]
        notes = {name: note for name, note in kept.notes.items() if name not in unnoted} if kept else {}
        for name, kept_note in notes.items():
            self._obstacles.put(self._note_slot(name), kept_note.centre, kept_note.size)
        for _ in range(3 if len(self._drawing.transitions) <= MAX_REFINED_ROWS else 1):
            notes |= {name: note for name in unnoted if (note := self._note(name, name in names))}
            for key in waiting:
                if key in routes:
                    self._lift(routes[key])
                routes[key] = self._route_or_recall(self._actions[key])
        ordered = sorted(routes.values(), key=lambda route: (self._slot[route.source], route.branches[0].row))
        paths = [path for route in ordered for path in (route.stem, *(branch.path for branch in route.branches))]
        near, far = corners_of(np.concatenate([self._obstacles.corners(), *paths]))
        margin = self._em * (0.3 + 0.3j)
        return EdgeRouting(self._places, self._radius, names, notes, tuple(ordered), (near - margin, far + margin))

    def _urgency(self, key: tuple[str, str]) -> tuple[bool, bool, float]:
        """Dragged labels choose first, and then short plain arrows, which have the least choice."""
        rows = self._actions[key]
        length = abs(self._places[rows[0][1].target] - self._places[key[0]])
        is_dragged = any((*key, index) in self._dragged for index in range(len(rows) + 1))
        return not is_dragged, len(rows) > 1 or length == 0, length

    def _lines_inside(self, name: str) -> list[str]:
        """A terminal state shows no value, so its name may take two lines."""
        two_lines = name in self._drawing.terminal and not self._style.secretive
        for lines in [name], name.rsplit(" ", 1) if two_lines else [name]:
            if max(2.6, *map(text_width, lines)) * self._em <= NAME_ROOM * self._radius:
                return lines
        return []

    def _note(self, state: str, is_named_inside: bool) -> StateNote | None:
        name = "" if is_named_inside else label_text.shortened(state)
        caption = label_text.shortened(dict(self._drawing.captions).get(state, ""))
        width = text_width(" · ".join(filter(None, [name, caption]))) + PIN_WIDTH * (state in self._drawing.starts)
        if not width:
            return None
        size, slot = self._em * complex(width + 0.2, LINE_HEIGHT), self._note_slot(state)
        self._obstacles.remove(slot)
        offsets = self._around(size, [0.01])[np.r_[8:16, :8]]  # underneath, if nothing tells against it
        centre = self._obstacles.place(
            slot,
            size,
            self._places[state],
            offsets,
            lambda spots: self._obstacles.clutter(spots, size, self._slot[state]),
        )
        return StateNote(centre, size, name, caption)

    def _around(self, size: complex, gaps: list[float]) -> ComplexPoints:
        """Offsets from a state's centre at which a box clears it by each of the gaps, in ems."""
        reach = size / 2 + (1.3 * self._radius + 0.2 * self._em) * (1 + 1j)
        lengths = 1 / np.maximum(np.abs(_COMPASS.real) / reach.real, np.abs(_COMPASS.imag) / reach.imag)
        return np.asarray((np.add.outer(self._em * np.array(gaps), lengths) * _COMPASS).ravel())

    def _route_or_recall(self, rows: OutcomeRows) -> ActionRoute:
        """An edit leaves most actions with the same surroundings as before, and so with the same route."""
        earlier = _earlier_routes(self._givens([transition for _, transition in rows]))
        for route, region, contents in earlier:
            if self._obstacles.contents(region) == contents:
                return self._put(_with_rows(route, rows))
        self._obstacles.region_looked_at()
        self._lift(route := self._route(rows))
        region = self._obstacles.region_looked_at()
        earlier.appendleft((route, region, self._obstacles.contents(region)))
        return self._put(route)

    def _givens(self, rows: list[TransitionRow]) -> Hashable:
        """All that an action's route depends on, apart from the boxes and edges near it."""
        names = rows[0].source, *(row.target for row in rows)
        states = tuple((name, self._places[name], name in self._drawing.terminal) for name in names)
        dragged = tuple(self._dragged.get((rows[0].source, rows[0].action, index)) for index in range(len(names)))
        lane = self._lane(rows[0]) if len(rows) == 1 else 0
        return tuple(rows), states, dragged, lane, self._style, self._radius, self._obstacles.frame

    def _route(self, rows: OutcomeRows) -> ActionRoute:
        (row, first), transitions = rows[0], [transition for _, transition in rows]
        sizes = self._sizes(transitions)
        start, size, slot = self._places[first.source], sizes[0], self._label_slot(row)
        wanted = self._wanted(transitions, 0)
        if len(rows) == 1:
            hub, path = self._wire(slot, size, self._slot[first.source], start, first.target, wanted, self._lane(first))
            split = int(np.abs(path - hub).argmin())
            stem, branches = path[: split + 1], [OutcomeEdge(row, first, self._to_rim(path[split:], first.target), hub)]
            stem = self._to_rim(stem[::-1], first.source)[::-1]
            self._obstacles.trace(stem)
            self._obstacles.trace(branches[0].path)
            return ActionRoute(first.source, first.action, hub, stem, tuple(branches), sizes)
        if wanted is None:
            offsets = self._around(size, [1.5, 3, 5])
            hub = self._obstacles.place(slot, size, start, offsets, lambda spots: self._fork_cost(spots, transitions))
        else:
            hub = self._obstacles.place(slot, size, wanted, self._em * _NEARBY)
        self._obstacles.trace(stem := self._to_rim(hub + (start - hub) * _ALONG, first.source)[::-1])
        branches = []
        for index, ((row, transition), size) in enumerate(zip(rows, sizes[1:], strict=True), 1):
            wanted = self._wanted([transition], index)
            middle, path = self._wire(self._label_slot(row) + 1, size, slot, hub, transition.target, wanted)
            branches.append(OutcomeEdge(row, transition, self._to_rim(path, transition.target), middle))
            self._obstacles.trace(branches[-1].path)
        return ActionRoute(first.source, first.action, hub, stem, tuple(branches), sizes)

    def _wire(
        self,
        slot: int,
        size: complex,
        from_slot: int,
        start: complex,
        target: str,
        wanted: complex | None,
        lane: complex = 0j,
    ) -> tuple[complex, ComplexPoints]:
        """Place a label on the way from `start` to a state. Returns its centre, and the curve through it."""
        end, ends = self._places[target], (from_slot, self._slot[target])

        def cost(spots: ComplexPoints) -> Floats:
            return self._obstacles.edge_cost(_curves(start, spots, end, self._radius), ends)

        if wanted is not None:
            spot = self._obstacles.place(slot, size, wanted, self._em * _NEARBY)
        elif start == end:
            spot = self._obstacles.place(slot, size, start, self._around(size, [1.2, 2.5, 4]), cost)
        else:
            chord = end - start
            offsets = np.add.outer(0.075 * chord * _SHIFTS, 1j * chord / abs(chord) * self._em * _BENDS).ravel()
            spot = self._obstacles.place(slot, size, (start + end) / 2 + lane, offsets, cost)
        return spot, _curves(start, np.array([spot]), end, self._radius)[0]

    def _fork_cost(self, spots: ComplexPoints, rows: list[TransitionRow]) -> Floats:
        """That of straight lines from each spot to the action's states. Each needs room for its label."""
        source, cost = rows[0].source, np.zeros(len(spots))
        targets = dict.fromkeys(row.target for row in rows)
        for name in {source: None} | targets:
            offsets = self._places[name] - spots
            cost += 0.6 * self._obstacles.edge_cost(spots[:, None] + offsets[:, None] * _ALONG, [self._slot[name]])
            if name in targets:
                length = (np.abs(offsets) - self._radius) / self._em
                cost += 0.6 * length / len(targets) + 1.6 * np.maximum((5.5 if name == source else 7) - length, 0)
        return cost

    def _lane(self, row: TransitionRow) -> complex:
        """How far aside an arrow goes among those between the same two states. Those one way lie together."""
        bundle = self._parallel[frozenset((row.source, row.target))]
        if len(bundle) == 1 or row.source == row.target:
            return 0j
        first = min(row.source, row.target)
        chord = self._places[max(row.source, row.target)] - self._places[first]
        across, bundle = 1j * chord / abs(chord), sorted(bundle, key=lambda each: each.source != first)
        sizes = np.array([self._sizes([each])[0] for each in bundle])
        width = (sizes.real * abs(across.real) + sizes.imag * abs(across.imag)).max() + 0.4 * self._em
        return complex(
            across * max(width, 3.2 * self._em * (len(bundle) == 2)) * (bundle.index(row) - (len(bundle) - 1) / 2)
        )

    def _wanted(self, rows: list[TransitionRow], index: int) -> complex | None:
        """Where the user dragged an action's label (index 0) or an outcome's, if they did."""
        offset = self._dragged.get((rows[0].source, rows[0].action, index))
        return None if offset is None else label_anchor(self._places, rows) + offset

    def _sizes(self, rows: list[TransitionRow]) -> list[complex]:
        """Of an action's label, and then of its outcomes' if it has several."""
        style, shared = self._style, label_text.shares_reward(rows, self._style)
        sizes = [label_text.action_size(label_text.action_text(rows, style), style)]
        is_fan = label_text.is_even_fan(rows, style)
        for row in rows if len(rows) > 1 else ():
            reward = "" if shared else label_text.reward_words(row)
            sizes.append(
                0j if is_fan else label_text.outcome_size(label_text.outcome_text(format_number(row.p), reward))
            )
        return [self._em * (size + (1.4 if style.secretive else 0)) for size in sizes]  # room for a question mark

    def _note_slot(self, state: str) -> int:
        return len(self._places) + self._slot[state]

    def _label_slot(self, row: int) -> int:
        """That of the action whose first row this is. The row's own label has the next."""
        return 2 * (len(self._places) + row)

    def _restore(self, route: ActionRoute) -> ActionRoute:
        self._obstacles.put(self._label_slot(route.branches[0].row), route.hub, route.sizes[0])
        for branch, size in zip(route.branches, route.sizes[1:], strict=False):
            self._obstacles.put(self._label_slot(branch.row) + 1, branch.middle, size)
        return route

    def _put(self, route: ActionRoute) -> ActionRoute:
        for path in route.stem, *(branch.path for branch in route.branches):
            self._obstacles.trace(path)
        return self._restore(route)

    def _lift(self, route: ActionRoute) -> None:
        self._obstacles.remove(self._label_slot(route.branches[0].row))
        self._obstacles.trace(route.stem, -1)
        for branch in route.branches:
            self._obstacles.remove(self._label_slot(branch.row) + 1)
            self._obstacles.trace(branch.path, -1)

    def _to_rim(self, path: ComplexPoints, state: str) -> ComplexPoints:
        """A path to a state's centre, as far as its rim: a circle, or a rounded square if it is terminal."""
        offsets, power = path - self._places[state], 6 if state in self._drawing.terminal else 2
        distance = (np.abs(offsets.real) ** power + np.abs(offsets.imag) ** power) ** (1 / power)
        last = int(np.flatnonzero(distance > self._radius).max(initial=0))
        share = (distance[last] - self._radius) / (distance[last] - distance[last + 1])
        return np.append(path[: last + 1], path[last] + share * (path[last + 1] - path[last]))


@lru_cache(maxsize=2 * MAX_DRAWN_ROWS)
def _earlier_routes(givens: Hashable) -> deque[tuple[ActionRoute, Corners, bytes]]:
    """The latest routes of one action, each with the region that it was chosen from and what that held."""
    return deque(maxlen=3)


def _with_rows(route: ActionRoute, rows: OutcomeRows) -> ActionRoute:
    """The same paths, for rows that an edit may have renumbered."""
    branches = (OutcomeEdge(*row, each.path, each.middle) for row, each in zip(rows, route.branches, strict=True))
    return replace(route, branches=tuple(branches))


def _curves(start: complex, spots: ComplexPoints, end: complex, radius: float) -> ComplexPoints:
    """For each spot, a row of points on a parabola from `start` through it to `end`, or on a loop if those are one."""
    spots = spots[:, None]
    before, after = np.abs(spots - start), np.abs(end - spots)
    share = np.clip(np.rint(before / (before + after) * (len(_ALONG) - 1)), 6, 18) / (len(_ALONG) - 1)
    bulge = (spots - start - share * (end - start)) / (share * (1 - share))
    if start == end:
        bulge = bulge * (1 + 1j * (1 - 2 * _ALONG) * 1.9 * radius / before)
    return np.asarray(start + (end - start) * _ALONG + bulge * _ALONG * (1 - _ALONG))


def _spread(places: dict[str, complex]) -> tuple[dict[str, complex], float]:
    """The places, with any that is too close to an earlier one moved aside, and the least distance between two."""
    points, closest = np.array(list(places.values()), complex), np.inf
    for index in range(1, len(points)):
        spots = points[index : index + 1]
        reach = 0.25 * _CLOSEST
        while (distances := np.abs(spots[:, None] - points[:index]).min(axis=1)).max() < _CLOSEST - 1e-9:
            spots, reach = points[index] + reach * _COMPASS, 1.3 * reach
        points[index], closest = spots[distances.argmax()], min(closest, distances.max())
    return dict(zip(places, points.tolist(), strict=True)), float(closest)


def point_along(path: ComplexPoints, share: float) -> complex:
    """The point at a share of a path's length."""
    travelled = np.append(0, np.abs(np.diff(path)).cumsum())
    return complex(np.interp(share * travelled[-1], travelled, path))
