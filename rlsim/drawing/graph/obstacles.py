"""What is on a diagram so far, and what it costs to put a label or an edge among it.

Points and sizes are complex numbers, x + iy. A cost is compared only with other costs.
"""

from collections.abc import Callable, Sequence

import numpy as np

from rlsim.core.arrays import Flags, Floats, Ints
from rlsim.worlds.graph.auto_layout import ComplexPoints

Corners = tuple[complex, complex]  # the top left and the bottom right

_GAP = 0.25  # between boxes, as a multiple of the text's size
_CELLS = 512  # along each side of the grid that records the edges; it wraps round
_SHORTLIST = 60
_UNDER_LABEL = (np.linspace(-1, 1, 7)[:, None] + 1j * np.linspace(-0.9, 0.9, 3)).ravel()
_BETWEEN = np.linspace(0, 1, 4, endpoint=False)  # the places along each piece of an edge that are recorded
_THROUGH_STATE, _THROUGH_LABEL, _ALONG_EDGE, _OVER_EDGE = 40, 10, 1.4, 1.8
_TALLER, _WIDER = 0.6, 0.25  # the cost of sticking out beyond the states; most screens have more width to spare


class Obstacles:
    """Each box has a numbered slot, so that it can be taken away and put back. The states have the first slots."""

    def __init__(self, states: ComplexPoints, radius: float, slots: int, em: float) -> None:
        self._em, self._state_count = em, len(states)
        self._centres, self._halves = np.full(slots, np.inf, complex), np.zeros(slots, complex)
        self._centres[: len(states)], self._halves[: len(states)] = states, radius * (1 + 1j)
        self._margin = np.where(np.arange(slots) < len(states), 0.3 * radius + 0.2 * em, _GAP * em)  # for arrowheads
        self._ink = np.zeros(_CELLS**2, np.int16)
        near, far = corners_of(states)
        self._middle, self._reach = (near + far) / 2, (far - near) / 2 + radius * (1 + 1j)
        self._looked_at: list[complex] = []  # corners of the regions on which costs have depended

    @property
    def frame(self) -> tuple[complex, complex]:
        """The middle of the box round the states, and half of its size."""
        return self._middle, self._reach

    def region_looked_at(self) -> Corners:
        """A box round all that any cost has depended on since the last call."""
        points, self._looked_at = self._looked_at, []
        return corners_of(np.array(points))

    def contents(self, region: Corners) -> bytes:
        """The boxes and edges in a region. Costs within it are the same wherever these are."""
        slots = self._overlapping(*region)
        (top, bottom), (left, right) = (self._line(part) for part in (np.imag(region), np.real(region)))
        rows, columns = np.arange(top, bottom + 1)[:_CELLS] % _CELLS, np.arange(left, right + 1)[:_CELLS] % _CELLS
        ink = np.packbits(self._ink[rows[:, None] * _CELLS + columns] > 0)
        return b"".join(each.tobytes() for each in (self._centres[slots], self._halves[slots], ink))

    def put(self, slot: int, centre: complex, size: complex) -> None:
        self._centres[slot], self._halves[slot] = centre, size / 2

    def remove(self, slot: int) -> None:
        self._centres[slot] = np.inf

    def trace(self, path: ComplexPoints, times: int = 1) -> None:
        """Record an edge, or with `times` −1 forget it."""
        between = path[:-1, None] + np.diff(path)[:, None] * _BETWEEN
        self._ink[self._cells(between)] += times

    def place(
        self,
        slot: int,
        size: complex,
        origin: complex,
        offsets: ComplexPoints,
        edge_cost: Callable[[ComplexPoints], Floats] | None = None,
    ) -> complex:
        """Put a box at the cheapest of the offsets from `origin` where it overlaps no other box.

        The offsets grow until one is free, so there is always such a place. With no `edge_cost` the nearest wins.
        """
        while not (free := self._is_free(origin + offsets, size / 2)).any():
            offsets = 1.3 * offsets
        offsets = offsets[free][np.argsort(np.abs(offsets[free]).round(9), kind="stable")[:_SHORTLIST]]
        spots, cost = origin + offsets, 0.8 * np.abs(offsets) / self._em
        if edge_cost:
            cost += edge_cost(spots) + self._label_cost(spots, size / 2)
        self.put(slot, best := complex(spots[cost.round(6).argmin()]), size)
        return best

    def edge_cost(self, curves: ComplexPoints, ends: Sequence[int]) -> Floats:
        """For each row of points: the cost of the boxes that it passes through, but for `ends`, and edges it meets."""
        slots = self._near(curves)
        slots = slots[~np.equal.outer(slots, ends).any(axis=1)]
        halves = self._halves[slots] + self._margin[slots] * (0.8 + 0.8j)
        crossed = _within(curves, self._centres[slots], halves).any(axis=2).T
        on_ink = (np.abs(np.diff(curves)) * (self._ink[self._cells(curves[:, 1:])] > 0)).sum(axis=1) / self._em
        return np.asarray(
            crossed @ np.where(slots < self._state_count, _THROUGH_STATE, _THROUGH_LABEL) + _ALONG_EDGE * on_ink
        )

    def clutter(self, spots: ComplexPoints, size: complex, state: int) -> Floats:
        """The cost of what lies round a box that must be seen to belong to one state."""
        ring = spots[:, None] + np.exp(1j * np.linspace(0, 2 * np.pi, 17)) * self._em
        sides = size.real / 2 * np.sign((ring - spots[:, None]).real)
        return 0.3 * self.edge_cost(ring + sides, [state])

    def corners(self) -> ComplexPoints:
        """Two opposite corners of each box."""
        used = np.isfinite(self._centres)
        halves = self._halves[used] + self._margin[used] * (1 + 1j)
        return np.concatenate([self._centres[used] - halves, self._centres[used] + halves])

    def _label_cost(self, spots: ComplexPoints, half: complex) -> Floats:
        under = spots[:, None] + _UNDER_LABEL.real * half.real + 1j * _UNDER_LABEL.imag * half.imag
        offsets, room = spots - self._middle, self._reach - half
        beyond = _WIDER * np.maximum(np.abs(offsets.real) - room.real, 0)
        beyond += _TALLER * np.maximum(np.abs(offsets.imag) - room.imag, 0)
        return np.asarray(_OVER_EDGE * (self._ink[self._cells(under)] > 0).sum(axis=1) + beyond / self._em)

    def _is_free(self, spots: ComplexPoints, half: complex) -> Flags:
        slots = self._near(spots, half)
        halves = self._halves[slots] + self._margin[slots] * (1 + 1j) + half
        return np.asarray(~_within(spots, self._centres[slots], halves).any(axis=0))

    def _near(self, points: ComplexPoints, half: complex = 0j) -> Ints:
        """The slots of the boxes that come within `half` of the box round some points."""
        near, far = corners_of(points)
        self._looked_at += near - half, far + half
        return self._overlapping(near - half, far + half)

    def _overlapping(self, near: complex, far: complex) -> Ints:
        reach = self._halves + self._margin * (1 + 1j) + (far - near) / 2
        offsets = self._centres - (near + far) / 2
        return np.flatnonzero((np.abs(offsets.real) < reach.real) & (np.abs(offsets.imag) < reach.imag))

    def _cells(self, points: ComplexPoints) -> Ints:
        return np.asarray(self._line(points.imag) % _CELLS * _CELLS + self._line(points.real) % _CELLS)

    def _line(self, places: Floats) -> Ints:
        """The rows or the columns of the grid that records the edges, before it wraps round."""
        return np.asarray(np.rint(places / (0.7 * self._em)).astype(int))


def corners_of(points: ComplexPoints) -> Corners:
    """The top left and bottom right of the box round some points."""
    if not points.size:
        return 0j, 0j
    return complex(points.real.min(), points.imag.min()), complex(points.real.max(), points.imag.max())


def _within(points: ComplexPoints, centres: ComplexPoints, halves: ComplexPoints) -> Flags:
    """[box, point…]. The points come last, since NumPy is quickest along a long last axis."""
    across = np.abs(points.real.ravel() - centres.real[:, None]) < halves.real[:, None]
    down = np.abs(points.imag.ravel() - centres.imag[:, None]) < halves.imag[:, None]
    return np.asarray(across & down).reshape(len(centres), *points.shape)
