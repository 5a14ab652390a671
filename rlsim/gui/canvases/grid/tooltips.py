"""A tile in words, for its tooltip."""

from rlsim.drawing.board import Board
from rlsim.gui.canvases.visibility import hidden_at
from rlsim.runs.view_state import Hideable
from rlsim.worlds.grid import Grid
from rlsim.worlds.grid.tiles import TO_START, Cell, cell_name
from rlsim.worlds.reward_text import reward_label


def describe_cell(board: Board, cell: Cell) -> list[str]:
    grid = board.subject
    assert isinstance(grid, Grid)
    if Hideable.MODEL in hidden_at(board, grid.layout.state_in(cell)):
        return []
    tile, name = grid.layout.tile(cell), cell_name(cell)
    target = "the start" if tile.jump == TO_START else tile.jump
    lines = {
        f"{name} is a wall.": tile.wall,
        "Episodes start here.": tile.start,
        "Episodes end here.": tile.terminal,
        f"Wind pushes a move from here {tile.wind} by {tile.wind_strength}.": tile.wind,
        f"On {tile.jump_on} {name}, the agent jumps to {target}.": tile.jump,
    }
    said = [line for line, applies in lines.items() if applies]
    if tile.reward is not None:
        paying = "The jump" if tile.jump else "Arriving" if grid.rewards == "on-entry" else "Any action here"
        said.append(f"{paying} pays {reward_label(tile.reward)}.")
    moves = (move for move in grid.move_rewards if move.origin == name)
    return said + [f"The move to {move.to} pays {reward_label(move.reward)}." for move in moves]
