"""A block of selected cells."""

from typing import NamedTuple

import numpy as np

from rlsim.core.arrays import Ints
from rlsim.worlds.grid.tiles import Cell, cell_name


class CellRange(NamedTuple):
    anchor: Cell
    cursor: Cell  # the opposite corner, which the mouse or the keys move

    @property
    def rows(self) -> range:
        return range(min(self.anchor[0], self.cursor[0]), max(self.anchor[0], self.cursor[0]) + 1)

    @property
    def columns(self) -> range:
        return range(min(self.anchor[1], self.cursor[1]), max(self.anchor[1], self.cursor[1]) + 1)

    @property
    def cells(self) -> Ints:
        corner = self.rows.start, self.columns.start
        return np.asarray(np.indices((len(self.rows), len(self.columns))).reshape(2, -1).T + corner)

    @property
    def title(self) -> str:
        count = len(self.rows) * len(self.columns)
        return f"Cell {cell_name(self.anchor)}" if count == 1 else f"{count:,} cells"

    def holds(self, cell: Cell) -> bool:
        return cell[0] in self.rows and cell[1] in self.columns
