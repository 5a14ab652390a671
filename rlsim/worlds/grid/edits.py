"""Edits of a grid, random mazes included. Each gives a new grid, or the same one if there was nothing to change."""

import string
from collections.abc import Callable, Iterable, Mapping
from itertools import chain, compress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rlsim.core.errors import InputError
from rlsim.mdp.policies import NamedPolicy
from rlsim.worlds.grid.compiler import Grid, check_size
from rlsim.worlds.grid.layout import MapLayout
from rlsim.worlds.grid.thin_walls import side_of, wall_bits, wall_rows
from rlsim.worlds.grid.tiles import DIRECTIONS, FLOOR, STANDARD_TILES, Cell, MoveReward, Tile, cell_name, parse_cell
from rlsim.worlds.rewards import Reward, reward_mean

TileEdit = Callable[[Tile], Tile]

_SPARE_CHARACTERS = string.ascii_letters + string.digits


def replace_with(tile: Tile) -> TileEdit:
    return lambda _: tile


def add_keys(**keys: Any) -> TileEdit:
    """Adds to what a tile already is, or replaces a tile that cannot be both."""
    alone = Tile.checked(keys)

    def change(tile: Tile) -> Tile:
        try:
            return tile.changed(**keys)
        except InputError:
            return alone

    return change


def remove_keys(*keys: str) -> TileEdit:
    return lambda tile: Tile.checked({key: value for key, value in tile if key not in keys})


def except_walls(change: TileEdit) -> TileEdit:
    return lambda tile: tile if tile.wall else change(tile)


def paint(grid: Grid, cells: ArrayLike, change: TileEdit) -> Grid:
    """Changes the tile in each cell. The legend gains the tiles that are new, and drops those painted away."""
    rows, columns = np.asarray(cells, np.intp).reshape(-1, 2).T
    touched, among_touched = np.unique(rows, return_inverse=True)
    text = "".join(grid.map[row] for row in touched)
    codes = np.frombuffer(text.encode("utf-32-le"), np.uint32).reshape(-1, len(grid.map[0])).copy()
    old_codes, which = np.unique(codes[among_touched, columns], return_inverse=True)

    known = {**STANDARD_TILES, **grid.legend}
    old = [chr(code) for code in old_codes]
    new = [_character_for(change(known[character]), character, known) for character in old]
    if new == old:
        return grid
    codes[among_touched, columns] = np.array([ord(character) for character in new])[which]
    drawn = list(grid.map)
    for row, line in zip(touched, codes, strict=True):
        drawn[row] = line.tobytes().decode("utf-32-le")
    return with_map(grid, drawn, known)


def with_map(grid: Grid, rows: Iterable[str], tiles: Mapping[str, Tile]) -> Grid:
    """The grid with another map, and without what referred to cells that are gone."""
    drawn = tuple(rows)
    text = "".join(drawn)
    legend = {key: tile for key, tile in tiles.items() if key not in STANDARD_TILES and key in text}

    def tile_at(name: str) -> Tile:
        cell = parse_cell(name)
        inside = cell is not None and cell[0] < len(drawn) and cell[1] < len(drawn[0])
        character = drawn[cell[0]][cell[1]] if cell and inside else "#"
        return legend.get(character) or STANDARD_TILES[character]

    moves = tuple(move for move in grid.move_rewards if tile_at(move.origin).is_walkable and tile_at(move.to).is_state)
    policy = _on_walkable_cells(grid.policy, MapLayout(drawn, legend)) if grid.policy else grid.policy
    thin_walls, shape = grid.thin_walls, (len(drawn), len(drawn[0]))
    if thin_walls and shape != grid.layout.shape:
        thin_walls = wall_rows(wall_bits(thin_walls, shape))
    keys = {"map": drawn, "legend": legend, "thin_walls": thin_walls, "move_rewards": moves, "policy": policy}
    potentials = {name: value for name, value in grid.potentials.items() if tile_at(name).is_state}
    return grid.model_copy(update=keys | {"potentials": potentials} if grid.potentials else keys)


def _on_walkable_cells(policy: NamedPolicy, layout: MapLayout) -> NamedPolicy:
    states = layout.find_all(list(policy))
    kept = np.append(layout.each(lambda tile: tile.is_walkable, layout.places), False)[states]
    return policy if kept.all() else dict(compress(policy.items(), kept.tolist()))


def _character_for(tile: Tile, current: str, known: dict[str, Tile]) -> str:
    """The character that stands for a tile. One that is new is added to `known`."""
    for character in chain(current, known):
        if known[character] == tile:
            return character
    others = filter(str.isalpha, map(chr, range(0xC0, 0xD000)))
    character = next(each for each in chain(_readable_characters(tile), _SPARE_CHARACTERS, others) if each not in known)
    known[character] = tile
    return character


def _readable_characters(tile: Tile) -> str:
    """Characters that would make the saved map easy to read."""
    if tile.terminal:
        return "T" if tile.reward is None else "+G" if reward_mean(tile.reward) > 0 else "-X"
    if tile.jump:
        return "JK"
    return {"up": "^", "right": ">", "down": "v", "left": "<", None: "$"}[tile.wind]


def thin_wall_sides(grid: Grid, cell: Cell) -> list[str]:
    """The sides of a cell on which there is a thin wall."""
    held = {side: side_of(np.array(cell), side) for side in DIRECTIONS[:4]}
    return [side for side, (index, bit) in held.items() if grid.layout.thin_walls[index] & bit]


def set_thin_walls(grid: Grid, cells: ArrayLike, sides: Mapping[str, bool]) -> Grid:
    """Builds (True) or removes (False) the thin wall on each of these sides of the cells."""
    bits = grid.layout.thin_walls.copy()
    for side, built in sides.items():
        index, bit = side_of(np.asarray(cells, np.intp).reshape(-1, 2), side)
        bits[index] = bits[index] | bit if built else bits[index] & ~np.uint8(bit)
    rows = wall_rows(bits)
    return grid if rows == grid.thin_walls else grid.model_copy(update={"thin_walls": rows})


def erase(grid: Grid, cells: ArrayLike) -> Grid:
    """Back to plain floor, with no thin wall round it and no rewarded move out of it."""
    if grid.thin_walls:
        grid = set_thin_walls(grid, cells, dict.fromkeys(DIRECTIONS[:4], False))
    grid, erased = paint(grid, cells, replace_with(FLOOR)), np.asarray(cells).reshape(-1, 2)
    moves = tuple(move for move in grid.move_rewards if not (erased == parse_cell(move.origin)).all(axis=1).any())
    return grid if moves == grid.move_rewards else grid.model_copy(update={"move_rewards": moves})


def move_start(grid: Grid, cells: ArrayLike) -> Grid:
    """These cells become the only starts."""
    layout = grid.layout
    old = np.column_stack(np.divmod(np.flatnonzero(layout.each(lambda tile: tile.start)), layout.shape[1]))
    moved = paint(paint(grid, old, remove_keys("start")), cells, add_keys(start=True))
    return grid if moved == grid else moved


def resize(grid: Grid, height: int, width: int) -> Grid:
    """Cuts rows and columns off the bottom and the right, or adds floor there."""
    if min(height, width) < 1:
        raise InputError("a grid needs at least one row and one column.")
    check_size(height, width)
    if (height, width) == grid.layout.shape:
        return grid
    rows = [row[:width].ljust(width, ".") for row in grid.map[:height]]
    return with_map(grid, rows + ["." * width] * (height - len(rows)), grid.legend)


def set_move_reward(grid: Grid, origin: Cell, to: Cell, reward: Reward | None) -> Grid:
    """Sets what the move between two cells pays, or with None takes its own reward away."""
    ends = cell_name(origin), cell_name(to)
    if not (grid.layout.tile(origin).is_walkable and grid.layout.tile(to).is_state):
        raise InputError(f"the agent cannot move from {ends[0]} to {ends[1]}. Choose two open cells.")
    moves = [move for move in grid.move_rewards if (move.origin, move.to) != ends]
    if reward is not None:
        moves.append(MoveReward.checked({"from": ends[0], "to": ends[1], "reward": reward}))
    return grid if tuple(moves) == grid.move_rewards else grid.model_copy(update={"move_rewards": tuple(moves)})


def painted_actions(grid: Grid, cell: Cell) -> list[str]:
    choice = grid.policy.get(cell_name(cell), {})
    return [choice] if isinstance(choice, str) else list(choice)


def paint_policy(grid: Grid, actions: Mapping[Cell, Iterable[str]]) -> Grid:
    """Each cell takes its actions with equal probabilities. With none, its arrow is taken away."""
    policy, layout = dict(grid.policy), grid.layout
    for cell, offered in actions.items():
        chosen = list(offered)
        if not chosen:
            policy.pop(cell_name(cell), None)
        elif layout.tile(cell).is_walkable:
            policy[cell_name(cell)] = chosen[0] if len(chosen) == 1 else dict.fromkeys(chosen, 1 / len(chosen))
    return grid if policy == grid.policy else grid.model_copy(update={"policy": policy})
