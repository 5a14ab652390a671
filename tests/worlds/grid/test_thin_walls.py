import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlsim.core.errors import InputError
from rlsim.worlds.grid import Grid, Tile, edits
from rlsim.worlds.grid.tiles import STEPS

OPEN = Grid(map=("S..", "...", "..."))


def lands(grid, cell, action):
    mdp = grid.compile()
    (outcome,) = mdp.outcomes(mdp.pair_named(mdp.state_named("{},{}".format(*cell)), action))
    return grid.layout.cell_of(mdp.table.next_state[outcome]), mdp.table.reward[outcome]


@given(st.lists(st.text(".|_J", min_size=3, max_size=3), min_size=3, max_size=3))
def test_moves_agree_with_a_plain_walk(rows):
    grid = OPEN.changed(thin_walls=rows, moves=8, bump_reward=-1)

    def is_open(one, other):
        (row, column), (to_row, _) = sorted([one, other])
        return one == other or rows[row][column] not in ("|J" if row == to_row else "_J")

    mdp = grid.compile()
    for cell in np.ndindex(3, 3):
        for action, (down, right) in STEPS.items():
            to = cell[0] + down, cell[1] + right
            corners = (cell[0], to[1]), (to[0], cell[1])
            free = grid.layout.contains(to) and any(is_open(cell, via) and is_open(via, to) for via in corners)
            (outcome,) = mdp.outcomes(mdp.pair_named(grid.layout.state_in(cell), action))
            landed = grid.layout.cell_of(mdp.table.next_state[outcome])
            assert (landed, mdp.table.reward[outcome]) == ((to, 0) if free else (cell, -1))


def test_wind_does_not_blow_through_one():
    grid = Grid(map=("...", "...", "^.."), legend={"^": Tile(wind="up", wind_strength=2)})
    assert lands(grid, (2, 0), "right")[0] == (0, 1)
    assert lands(edits.set_thin_walls(grid, (1, 1), {"up": True}), (2, 0), "right")[0] == (1, 1)


def test_edits_keep_them_until_they_are_erased():
    grid = edits.set_thin_walls(OPEN, (1, 1), dict.fromkeys(["up", "right", "down", "left"], True))
    assert grid.thin_walls == ("._.", "|J.", "...")
    assert edits.paint(grid, (1, 1), edits.add_keys(reward=1)).thin_walls == grid.thin_walls
    assert edits.resize(grid, 2, 4).thin_walls == ("._..", "||..")
    assert edits.erase(grid, (1, 1)) == OPEN
    assert edits.set_thin_walls(OPEN, (0, 0), {"up": True, "left": True}) is OPEN


@pytest.mark.parametrize(("rows", "cause"), [(["|.."], "3 rows of 3"), (["...", ".x.", "..."], "'x' at 1,1")])
def test_bad_rows_are_refused(rows, cause):
    with pytest.raises(InputError, match=cause):
        OPEN.changed(thin_walls=rows)
