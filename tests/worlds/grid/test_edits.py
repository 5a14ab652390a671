import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import label

from rlsim.core.errors import InputError
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.files.formats.world_file import subject_data, subject_from_data
from rlsim.worlds.grid import Grid, Tile, edits
from rlsim.worlds.grid.maze import generate_maze
from rlsim.worlds.grid.tiles import FLOOR, START, WALL

TOY = builtin("toy-grid")
TILES = [FLOOR, WALL, START, Tile(reward=2), Tile(terminal=True, reward=1), Tile(wind="up"), Tile(jump="start")]
CELLS = st.lists(st.tuples(st.integers(0, 2), st.integers(0, 3)), max_size=5)


@given(st.lists(st.tuples(CELLS, st.sampled_from(TILES)), max_size=6))
def test_painting_changes_just_its_cells_and_leaves_a_grid_that_can_be_saved(strokes):
    grid, expected = TOY, {cell: TOY.layout.tile(cell) for cell in np.ndindex(3, 4)}
    for cells, tile in strokes:
        grid = edits.paint(grid, cells, edits.replace_with(tile))
        expected |= dict.fromkeys(cells, tile)
    reopened = subject_from_data(subject_data(grid), "saved")
    assert {cell: reopened.layout.tile(cell) for cell in expected} == expected
    assert set(grid.legend) == set("".join(grid.map)) - set(".#S")


def test_an_edit_that_changes_nothing_gives_the_same_grid():
    assert edits.paint(TOY, [(1, 1)], edits.replace_with(WALL)) is TOY
    assert edits.erase(TOY, [(0, 0)]) is TOY
    assert edits.move_start(TOY, [(2, 0)]) is TOY
    assert edits.resize(TOY, 3, 4) is TOY
    assert edits.paint_policy(TOY, {(1, 1): ["up"], (0, 3): ["up"]}) is TOY


def test_a_tile_keeps_what_it_can_of_what_it_was():
    grid = edits.paint(TOY, [(2, 0), (0, 3), (1, 1)], edits.add_keys(wind="left"))
    assert grid.layout.tile((2, 0)) == Tile(start=True, wind="left")
    assert grid.layout.tile((1, 1)) == Tile(wind="left")
    assert edits.paint(grid, [(2, 0), (0, 3)], edits.remove_keys("wind")).map[::2] == TOY.map[::2]


def test_hundreds_of_different_rewards_each_get_a_character():
    grid = Grid(map=["." * 300])
    for column in range(300):
        grid = edits.paint(grid, [(0, column)], edits.add_keys(reward=column))
    table = subject_from_data(subject_data(grid), "saved").compile().table
    assert table.reward[::4].tolist() == list(range(300))


def test_the_cliff_follows_the_start():
    mdp = edits.move_start(builtin("cliff-walking"), [(0, 5)]).compile()
    fall = mdp.outcomes(mdp.pair_named(mdp.state_named("2,3"), "down"))[0]
    assert mdp.states[mdp.table.next_state[fall]] == mdp.states[mdp.start.argmax()] == "0,5"


def test_what_refers_to_a_cell_goes_with_it():
    grid = edits.paint_policy(edits.set_move_reward(TOY, (2, 2), (2, 3), 5), {(2, 3): ["up"], (0, 0): ["up", "right"]})
    for smaller in edits.resize(grid, 3, 3), edits.paint(grid, [(2, 3)], edits.replace_with(WALL)):
        assert (smaller.move_rewards, smaller.policy) == ((), {"0,0": {"up": 0.5, "right": 0.5}})
    assert edits.erase(grid, [(2, 2)]).move_rewards == ()


def test_resizing_adds_floor_and_has_limits():
    assert edits.resize(TOY, 4, 5).map == ("...+.", ".#.-.", "S....", ".....")
    with pytest.raises(InputError, match="4,000,000"):
        edits.resize(TOY, 10**9, 10**9)
    with pytest.raises(InputError, match="at least one row"):
        edits.resize(TOY, 0, 3)


@given(st.integers(1, 14), st.integers(3, 14), st.integers(0, 99))
def test_a_maze_has_exactly_one_way_between_any_two_cells(height, width, seed):
    made = generate_maze(edits.resize(TOY, height, width), seed)
    passages = np.array([list(row) for row in made.map]) != "#"
    doors = (passages[1:] & passages[:-1]).sum() + (passages[:, 1:] & passages[:, :-1]).sum()
    assert (passages.shape, label(passages)[1], doors) == ((height, width), 1, passages.sum() - 1)
    assert ["".join(made.map).count(mark) for mark in "S+"] == [1, 1]


def test_the_seed_fixes_the_maze():
    grid = edits.resize(TOY, 9, 9)
    assert generate_maze(grid, 1) == generate_maze(grid, 1) != generate_maze(grid, 2)
    with pytest.raises(InputError, match="at least 3"):
        generate_maze(edits.resize(TOY, 2, 2), 0)
