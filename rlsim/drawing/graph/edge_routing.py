"""Where a diagram's edges run, in the graph's own units. Points are complex numbers, x + iy.

Every action has a hub, where its label sits. A stem joins its state to the hub, and a branch joins the hub to each
outcome's state. An action with one outcome reads as a single arrow through its label.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import compress
from typing import NamedTuple

import numpy as np

from rlsim.core.arrays import Floats
from rlsim.worlds.graph import Graph
from rlsim.worlds.graph.auto_layout import ComplexPoints, state_positions
from rlsim.worlds.graph.model import Point
from rlsim.worlds.graph.transitions import TransitionRow, Transitions

RADIUS = 0.25  # of a state
_CLEARANCE = 0.45  # between a state's centre and an edge that passes it
_ARCH = 0.37
_ALONG = np.linspace(0, 1, 25)
_BENDS = np.array([0, 0.3, -0.3, 0.6, -0.6, 0.9, -0.9])
_AROUND = np.outer([0.66, 0.95, 1.3], np.exp(1j * np.pi * (np.arange(16) / 8 - 0.5))).ravel()  # from straight up


class OutcomeEdge(NamedTuple):
    row: int
    transition: TransitionRow
    path: ComplexPoints  # from the hub to the rim of the target
    middle: complex


@dataclass(frozen=True, eq=False)
class ActionRoute:
    source: str
    action: str
    hub: complex
    stem: ComplexPoints  # from the rim of the source to the hub
    branches: tuple[OutcomeEdge, ...]

    def touches(self, state: str) -> bool:
        return state == self.source or any(state == branch.transition.target for branch in self.branches)


@dataclass(frozen=True, eq=False)
class EdgeRouting:
    places: dict[str, complex]  # by state, in the table's order
    routes: tuple[ActionRoute, ...]  # by pair, in the table's order
    busy_below: frozenset[str]  # states with more room for words over them than under them
    corners: tuple[complex, complex]  # of a box around it all


OutcomeRows = list[tuple[int, TransitionRow]]


def route_edges(graph: Graph) -> EdgeRouting:
    return _routing(graph.transitions, tuple(state_positions(graph).items()), graph.terminal)


@lru_cache(maxsize=8)
def _routing(transitions: Transitions, places: tuple[tuple[str, Point], ...], terminal: tuple[str, ...]) -> EdgeRouting:
    router = _EdgeRouter({name: complex(*at) for name, at in places}, set(terminal))
    routes = router.lay(enumerate(transitions))
    order = {name: index for index, name in enumerate(router.places)}
    routes.sort(key=lambda route: (order[route.source], route.branches[0].row))
    taken = np.array(router.taken)
    busy = _crowding(router.states + 0.4j, taken, 0.35) > _crowding(router.states - 0.4j, taken, 0.35) + 0.05
    return EdgeRouting(router.places, tuple(routes), frozenset(compress(order, busy)), _corners(router.states, taken))


def reroute_state(old: EdgeRouting, terminal: tuple[str, ...], state: str, to: complex) -> EdgeRouting:
    """With one state elsewhere. Only its own edges are laid again, so others may cross it."""
    router, rows = _EdgeRouter(old.places | {state: to}, set(terminal)), list[tuple[int, TransitionRow]]()
    for route in old.routes:
        if route.touches(state):
            rows += [(branch.row, branch.transition) for branch in route.branches]
        else:
            router.take(route)
    new = {(route.source, route.action): route for route in router.lay(sorted(rows))}
    return replace(old, places=router.places, routes=tuple(new.get((it.source, it.action), it) for it in old.routes))


class _EdgeRouter:
    """Lays edges one after another, each clear of the states and of those before it."""

    def __init__(self, places: dict[str, complex], terminal: set[str]) -> None:
        self.places = places
        self.states: ComplexPoints = np.array(list(self.places.values()), complex)
        self.taken: list[complex] = []  # points along the edges so far
        self._terminal = terminal

    def lay(self, rows: Iterable[tuple[int, TransitionRow]]) -> list[ActionRoute]:
        actions: defaultdict[tuple[str, str], OutcomeRows] = defaultdict(list)
        for row, transition in rows:
            actions[transition.source, transition.action].append((row, transition))
        bundles: defaultdict[frozenset[str], list[OutcomeRows]] = defaultdict(list)
        forks: list[OutcomeRows] = []
        for outcomes in actions.values():
            ends = frozenset((outcomes[0][1].source, outcomes[0][1].target))
            (bundles[ends] if len(outcomes) == 1 and len(ends) == 2 else forks).append(outcomes)
        routes = [route for bundle in bundles.values() for route in self._side_by_side(bundle)]
        return [*routes, *map(self._fork, forks)]

    def take(self, route: ActionRoute) -> ActionRoute:
        self.taken += [route.hub, route.hub, *(branch.middle for branch in route.branches)]  # a hub counts double
        return route

    def _side_by_side(self, bundle: list[OutcomeRows]) -> list[ActionRoute]:
        """The certain actions between two states, in lanes, with those that go the same way together."""
        one, other = sorted((bundle[0][0][1].source, bundle[0][0][1].target), key=lambda name: self.places[name].real)
        start, end = self.places[one], self.places[other]
        middle = (start + end) / 2 + self._bend(start, end) / 2
        bundle = sorted(bundle, key=lambda each: each[0][1].source != one)
        lanes = _lanes(end - start, len(bundle), forward=bundle[0][0][1].source == one)
        routes = []
        for lane, [(row, transition)] in zip(lanes, bundle, strict=True):
            hub, chord = middle + lane, self.places[transition.target] - self.places[transition.source]
            lead = chord * (0.25 if len(bundle) <= 2 else 0.4)
            routes.append(self._route(hub, hub - lead, [self._branch(row, transition, hub, hub + lead)]))
        return routes

    def _fork(self, outcomes: OutcomeRows) -> ActionRoute:
        """An action with several outcomes, or one that stays put."""
        source = outcomes[0][1].source
        start = self.places[source]
        hub = self._free_spot(start, [self.places[each.target] for _, each in outcomes if each.target != source])
        beside = 0.3j * _direction(hub - start)
        crowding = _crowding((hub + start) / 2 + np.array([beside, -beside]), np.array(self.taken), 0.5)
        beside *= 1 if crowding[0] <= crowding[1] else -1  # the side on which a branch comes back
        branches, repeats = [], defaultdict[str, int](int)
        for row, transition in outcomes:
            end = self.places[transition.target]
            bend = 0.5j * repeats[transition.target] * _direction(end - hub)
            repeats[transition.target] += 1
            if transition.target == source:
                control = (hub + beside if len(outcomes) == 1 else (hub + start) / 2 + 2 * beside) - bend
            else:
                control = (hub + end) / 2 + self._bend(hub, end) + bend
            branches.append(self._branch(row, transition, hub, control))
        return self._route(hub, hub - beside if len(outcomes) == 1 else (start + hub) / 2, branches)

    def _free_spot(self, start: complex, targets: list[complex]) -> complex:
        """A place near a state for a hub: uncrowded, and on the way to the targets."""
        spots, taken = start + _AROUND, np.array(self.taken)
        cost = 1.2 * np.abs(_AROUND) + 1e-3 * np.arange(len(spots))
        cost += 12 * _crowding(spots, self.states, 0.65) + 5 * _crowding(spots, taken, 0.5)
        for target in targets:
            halfway, length = (spots + target) / 2, np.abs(target - spots)
            others = self.states[self.states != target]
            blocked = _crowding(halfway, others, _CLEARANCE) + _crowding(halfway, taken, 0.4)
            cost += (0.6 * np.maximum(length, 1.1) + 6 * np.maximum(1.1 - length, 0) + 8 * blocked) / len(targets)
        return complex(spots[cost.argmin()])

    def _bend(self, start: complex, end: complex) -> complex:
        """How far to pull a curve's control point aside so that it misses the states in between."""
        others = self.states[(self.states != start) & (self.states != end)]
        bends = -2j * _BENDS * _direction(end - start)
        for bend in bends:
            if not _crowding(_curve(start, (start + end) / 2 + bend, end)[4:-4], others, 0.8 * _CLEARANCE).any():
                return complex(bend)
        return 0j

    def _branch(self, row: int, transition: TransitionRow, hub: complex, control: complex) -> OutcomeEdge:
        path = self._to_rim(hub, control, transition.target)
        return OutcomeEdge(row, transition, path, point_along(path, 0.52))

    def _route(self, hub: complex, control: complex, branches: list[OutcomeEdge]) -> ActionRoute:
        source, action = branches[0].transition[:2]
        return self.take(ActionRoute(source, action, hub, self._to_rim(hub, control, source)[::-1], tuple(branches)))

    def _to_rim(self, hub: complex, control: complex, state: str) -> ComplexPoints:
        """The curve from a hub to where it meets a state: a circle, or a rounded square if it is terminal."""
        centre, power = self.places[state], 6 if state in self._terminal else 2
        path = _curve(hub, control, centre)
        distance = (np.abs((path - centre).real) ** power + np.abs((path - centre).imag) ** power) ** (1 / power)
        inside = int(np.argmax(distance <= RADIUS))
        if inside == 0:
            return path[:2]
        share = (distance[inside - 1] - RADIUS) / (distance[inside - 1] - distance[inside])
        return np.append(path[:inside], path[inside - 1] + share * (path[inside] - path[inside - 1]))


def point_along(path: ComplexPoints, share: float) -> complex:
    """The point at a share of a path's length."""
    travelled = np.append(0, np.abs(np.diff(path)).cumsum())
    return complex(np.interp(share * travelled[-1], travelled, path))


def _lanes(chord: complex, count: int, forward: bool) -> list[complex]:
    """How far aside each of some parallel edges goes. Labels are wider than they are high."""
    across = 1j * _direction(chord)
    if count == 1:  # it arches only where its label would not fit between the states
        cramped = abs(chord.real) < 1.25 and abs(chord.imag) < 0.6 * abs(chord.real)
        return [across * cramped * (-_ARCH if forward else _ARCH)]
    width = 2 * _ARCH if count == 2 else 0.3 + 0.3 * abs(across.real)
    return [across * width * (lane - (count - 1) / 2) for lane in range(count)]


def _curve(start: complex, control: complex, end: complex) -> ComplexPoints:
    return np.asarray((1 - _ALONG) ** 2 * start + 2 * _ALONG * (1 - _ALONG) * control + _ALONG**2 * end)


def _direction(offset: complex) -> complex:
    return offset / abs(offset) if offset else 1


def _crowding(points: ComplexPoints, obstacles: ComplexPoints, reach: float) -> Floats:
    """Per point: how deep it lies within `reach` of the obstacles."""
    centre = points.sum() / max(len(points), 1)
    near = obstacles[np.abs(obstacles - centre) < reach + np.abs(points - centre).max(initial=0)]
    return np.asarray(np.maximum(reach - np.abs(points[:, None] - near), 0).sum(axis=1))


def _corners(states: ComplexPoints, edges: ComplexPoints) -> tuple[complex, complex]:
    around_state, around_label = 0.5 + 0.5j, 0.4 + 0.2j
    points = np.r_[states - around_state, states + around_state, edges - around_label, edges + around_label]
    if not len(points):
        return -around_state, around_state
    return complex(points.real.min(), points.imag.min()), complex(points.real.max(), points.imag.max())
