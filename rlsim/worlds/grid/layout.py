"""A map as arrays: which tile lies where, which cells are states, and where a move lands."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rlsim.core.arrays import Flags, Floats, Ints
from rlsim.worlds.grid.thin_walls import BELOW, RIGHT, wall_bits
from rlsim.worlds.grid.tiles import DIRECTIONS, STANDARD_TILES, STEPS, Cell, Tile, cell_name, parse_cell, parse_cells


class MapLayout:
    """A map as arrays, which is also the table's `StateNames`. A *place* is a cell's number, counted row by row."""

    def __init__(self, rows: tuple[str, ...], legend: Mapping[str, Tile], thin_walls: tuple[str, ...] = ()) -> None:
        known = {**STANDARD_TILES, **legend}
        codes = np.frombuffer("".join(rows).encode("utf-32-le"), np.uint32)
        index_of = np.zeros(max(map(ord, known)) + 1, np.min_scalar_type(len(known)))
        index_of[[ord(character) for character in known]] = np.arange(len(known))
        self.shape = len(rows), len(rows[0])
        self.tiles = tuple(known.values())
        self.tile_index: Ints = index_of.take(codes)  # per place
        self._thin_rows = thin_walls

    def each(
        self, read: Callable[[Tile], object], places: Ints | slice = slice(None), kind: type = bool
    ) -> NDArray[Any]:
        """An array of `read(tile)` for the tile at each place."""
        return np.array([read(tile) for tile in self.tiles], kind).take(self.tile_index[places], axis=0)

    def contains(self, cell: Cell) -> bool:
        return 0 <= cell[0] < self.shape[0] and 0 <= cell[1] < self.shape[1]

    def place(self, cell: Cell) -> int:
        return cell[0] * self.shape[1] + cell[1]

    def cell(self, place: int) -> Cell:
        return divmod(int(place), self.shape[1])

    def tile(self, cell: Cell) -> Tile:
        return self.tiles[int(self.tile_index[self.place(cell)])]

    def state_in(self, cell: Cell) -> int | None:
        state = int(self.state_at[self.place(cell)]) if self.contains(cell) else -1
        return state if state >= 0 else None

    def cell_of(self, state: int) -> Cell:
        return self.cell(self.places[state])

    @cached_property
    def places(self) -> Ints:
        """Per state: its place."""
        return np.flatnonzero(self.each(lambda tile: tile.is_state)).astype(np.int32)

    @cached_property
    def state_at(self) -> Ints:
        """Per place: its state, or −1."""
        states = np.full(len(self.tile_index), -1, np.int32)
        states[self.places] = np.arange(len(self.places), dtype=np.int32)
        return states

    @cached_property
    def terminal(self) -> Flags:
        """Per state: whether its tile is terminal."""
        return self.each(lambda tile: tile.terminal, self.places)

    @cached_property
    def starts(self) -> Ints:
        """The states that share the start."""
        marked = self.each(lambda tile: tile.start, self.places)
        return np.flatnonzero(marked if marked.any() else ~self.terminal)

    @cached_property
    def landmarks(self) -> Ints:
        """The places of terminal and start tiles."""
        return np.flatnonzero(self.each(lambda tile: tile.terminal or tile.start))

    @cached_property
    def thin_walls(self) -> Ints:
        """Per row and column: the bits `RIGHT` and `BELOW`."""
        return wall_bits(self._thin_rows, self.shape)

    def landings(self, places: Ints, moves: int) -> tuple[Ints, Flags]:
        """For each place and direction: where move and wind lead before any jump, and whether the move bumped."""
        width = self.shape[1]
        steps = np.array([STEPS[direction] for direction in DIRECTIONS[:moves]], np.int32)
        in_fence = places + 2 * (places // width) + (width + 3)
        bumped = self._fenced.take(in_fence[:, None] + (steps[:, 0] * (width + 2) + steps[:, 1]))
        landed = places[:, None] + ~bumped * (steps[:, 0] * width + steps[:, 1])
        if self._thin_rows:
            bumped |= self._crosses_thin_wall(places[:, None], landed)
            landed = np.where(bumped, places[:, None], landed)
        if (windy := self.each(lambda tile: tile.wind is not None, places)).any():
            landed[windy] = self._blown(places[windy], steps)
        return landed, bumped

    @cached_property
    def _walls(self) -> Flags:
        """Per place."""
        return self.each(lambda tile: tile.wall)

    @cached_property
    def _fenced(self) -> Flags:
        """The walls by row and column, with one more all round the edge."""
        return np.pad(self._walls.reshape(self.shape), 1, constant_values=True)

    def _blown(self, places: Ints, steps: Ints) -> Ints:
        """As in the book, the edge only clips the sum of move and wind. A wall stops either one."""
        height, width = self.shape

        def clipped(rows: Ints, columns: Ints) -> Ints:
            return np.asarray(rows.clip(0, height - 1) * width + columns.clip(0, width - 1))

        wind = self.each(lambda tile: STEPS[tile.wind or "up"], places, np.int32)
        strength = self.each(lambda tile: tile.wind_strength, places, np.int32)[:, None]
        gusts = ((wind * (strength > gust))[:, None] for gust in range(strength.max()))
        rows, columns = np.divmod(places[:, None], width)
        for push in (steps, *gusts):
            pushed = clipped(rows + push[..., 0], columns + push[..., 1])
            free = ~self._walls.take(pushed) & ~self._crosses_thin_wall(clipped(rows, columns), pushed)
            rows, columns = rows + free * push[..., 0], columns + free * push[..., 1]
        return clipped(rows, columns)

    def _crosses_thin_wall(self, origins: Ints, targets: Ints) -> Flags:
        """Whether a step to a neighbouring place is blocked. A diagonal one is, if both ways round the corner are."""
        (row, column), (to_row, to_column) = np.divmod(origins, self.shape[1]), np.divmod(targets, self.shape[1])
        bits = self.thin_walls

        def across(in_row: Ints) -> Flags:
            return np.asarray((column != to_column) & (bits[in_row, np.minimum(column, to_column)] & RIGHT > 0))

        def along(in_column: Ints) -> Flags:
            return np.asarray((row != to_row) & (bits[np.minimum(row, to_row), in_column] & BELOW > 0))

        return (across(row) | along(to_column)) & (along(column) | across(to_row))

    def features(self) -> Floats:
        """Per state: its row and column, each from −1 to 1."""
        middle = (np.array(self.shape) - 1) / 2
        return np.asarray((np.column_stack(np.divmod(self.places, self.shape[1])) - middle) / np.maximum(middle, 0.5))

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, state: int) -> str:
        return cell_name(self.cell_of(state))

    def __iter__(self) -> Iterator[str]:
        return (cell_name(divmod(place, self.shape[1])) for place in self.places.tolist())

    def find(self, name: str) -> int | None:
        cell = parse_cell(name)
        return None if cell is None else self.state_in(cell)

    def find_all(self, names: Sequence[str]) -> Ints:
        rows, columns = parse_cells(names).T
        inside = (rows >= 0) & (rows < self.shape[0]) & (columns < self.shape[1])
        return np.where(inside, self.state_at[inside * (rows * self.shape[1] + columns)], -1)

    @cached_property
    def keys(self) -> Ints:
        rows, columns = np.divmod(self.places.astype(np.int64), self.shape[1])
        return np.asarray(rows << 32 | columns)


@lru_cache(maxsize=4)
def layout_of(rows: tuple[str, ...], legend: tuple[tuple[str, Tile], ...], thin_walls: tuple[str, ...]) -> MapLayout:
    """The layout of a map. It is cached outside the model, so that moving a slider does not read the map again."""
    return MapLayout(rows, dict(legend), thin_walls)
