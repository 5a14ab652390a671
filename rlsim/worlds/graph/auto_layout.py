"""Automatic positions for states, so that distances on the page match distances along the transitions."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from rlsim.core.arrays import Flags, Floats
from rlsim.worlds.graph.model import Graph, Point

# A larger graph is shown as a table, since its diagram could not be read.
MAX_DRAWN_STATES, MAX_DRAWN_ROWS = 150, 600

ComplexPoints = NDArray[np.complex128]  # x + iy

_ROUNDS = 120
_MIN_DISTANCE = 1.0


def has_few_states(graph: Graph) -> bool:
    # The first count is at hand, and spares listing a million names.
    return len(graph.transitions.numbered.states) <= MAX_DRAWN_STATES >= len(graph.state_names())


def fits_diagram(graph: Graph) -> bool:
    return len(graph.transitions) <= MAX_DRAWN_ROWS and has_few_states(graph)


def state_positions(graph: Graph) -> dict[str, Point]:
    """A position for every state of a drawable graph, in order: its own where it has one."""
    names = tuple(graph.state_names())
    if all(name in graph.positions for name in names):
        return {name: graph.positions[name] for name in names}
    edges = frozenset(zip(graph.transitions.source, graph.transitions.target, strict=True))
    first = next((name for name in graph.start_probabilities() if name in names), names[0])
    return dict(_arranged(names, edges, tuple(graph.positions.items()), first))


@lru_cache(maxsize=8)
def _arranged(
    names: tuple[str, ...], edges: frozenset[tuple[str, str]], given: tuple[tuple[str, Point], ...], first: str
) -> Mapping[str, Point]:
    fixed = dict(given)
    length = min(max(0.7 * len(edges) / len(names), 1.5), 2.4)  # of an edge: more edges need more room for labels
    distances = length * _hops(names, edges)
    free = np.array([name not in fixed for name in names])
    places = _first_guess(distances)
    places[~free] = [complex(*fixed[name]) for name in names if name in fixed]
    _relax(places, distances, free)
    _separate(places, free)
    if free.all():
        places = _rotated(places, names.index(first))
    found = {name: (round(at.real, 2), round(at.imag, 2)) for name, at in zip(names, places.tolist(), strict=True)}
    return {name: fixed.get(name, found[name]) for name in names}


def _hops(names: tuple[str, ...], edges: frozenset[tuple[str, str]]) -> Floats:
    """How many transitions lie between each two states, whichever way they point. Separate parts lie just apart."""
    number = {name: index for index, name in enumerate(names)}
    hops = np.full((len(names), len(names)), np.inf)
    for source, target in edges:
        hops[number[source], number[target]] = hops[number[target], number[source]] = 1
    np.fill_diagonal(hops, 0)
    for via in range(len(names)):
        np.minimum(hops, hops[:, via, None] + hops[via], out=hops)
    joined = np.isfinite(hops)
    return np.where(joined, hops, hops[joined].max() / 2 + 1)


def _first_guess(distances: Floats) -> ComplexPoints:
    """Classical multidimensional scaling, nudged along a spiral so that no two states coincide."""
    count = len(distances)
    centring = np.eye(count) - 1 / count
    strengths, axes = np.linalg.eigh(-centring @ distances**2 @ centring / 2)
    spread = axes * np.sqrt(np.maximum(strengths, 0))
    return np.asarray(spread[:, -1] + 1j * spread[:, -min(2, count)] + 1e-3 * np.exp(2.4j * np.arange(count)))


def _directions(places: ComplexPoints) -> tuple[ComplexPoints, Floats]:
    offsets = places[:, None] - places
    lengths = np.abs(offsets)
    return offsets / np.maximum(lengths, 1e-9), lengths


def _relax(places: ComplexPoints, distances: Floats, free: Flags) -> None:
    """Stress majorization: move each state toward its ideal distance from the others, weighting near ones most."""
    weights = np.divide(1, distances**2, out=np.zeros_like(distances), where=distances > 0)
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-9)
    for _ in range(_ROUNDS):
        wanted = (weights * (places + distances * _directions(places)[0])).sum(axis=1)
        places[free] += 0.9 * (wanted - places)[free]


def _separate(places: ComplexPoints, free: Flags) -> None:
    for _ in range(_ROUNDS):
        directions, lengths = _directions(places)
        push = (directions * np.maximum(_MIN_DISTANCE - lengths, 0)).sum(axis=1)[free]
        if np.abs(push).max() < 1e-3:
            return
        places[free] += push / 2


def _rotated(places: ComplexPoints, first: int) -> ComplexPoints:
    """Rotate the layout so that its long side is horizontal, with the first state on the left."""
    centred = places - places.mean()
    level = centred * np.exp(-0.5j * np.angle((centred**2).sum()))
    return np.asarray(-level if level[first].real > 1e-3 else level)
