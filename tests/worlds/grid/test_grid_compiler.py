"""The table against the documented rules, followed one move at a time in plain Python."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from rlsim.core.errors import InputError
from rlsim.worlds.grid import Grid, Tile
from rlsim.worlds.rewards import branches

COMPASS = ["up", "up-right", "right", "down-right", "down", "down-left", "left", "up-left"]
COIN = {"distribution": "discrete", "values": [0, 4], "probabilities": [0.75, 0.25]}
LEGEND = {
    "+": {"terminal": True, "reward": {"distribution": "normal", "mean": 1, "sd": 2}},
    "T": {"terminal": True},
    "$": {"reward": COIN},
    "^": {"wind": "up", "wind_strength": 2},
    ">": {"wind": "right", "reward": 3},
    "C": {"jump": "start", "reward": -100},
    "D": {"jump": "0,0"},
    "A": {"jump": "0,0", "jump_on": "leaving", "reward": 10},
    "B": {"jump": "start", "jump_on": "leaving"},
}


@st.composite
def grids(draw):
    height, width = draw(st.integers(1, 4)), draw(st.integers(2, 4))
    row = st.text("....##SS" + "".join(LEGEND), min_size=width, max_size=width)
    grid = Grid(
        map=[draw(row) for _ in range(height)],
        legend=LEGEND,
        step_reward=draw(st.sampled_from([-0.5, COIN])),
        slip=draw(st.sampled_from([0, 0.3, 1])),
        slip_to=draw(st.sampled_from(["sides", "others"])),
        moves=draw(st.sampled_from([4, 8])),
        rewards=draw(st.sampled_from(["on-entry", "in-state"])),
        bump_reward=draw(st.sampled_from([None, -7])),
        move_rewards=draw(st.sampled_from([[], [], [{"from": "0,1", "to": "0,0", "reward": 9}]])),
    )
    assume(not grid.faults())
    return grid


def tile(grid, cell):
    character = grid.map[cell[0]][cell[1]]
    return grid.legend.get(character) or Tile(wall=character == "#", start=character == "S")


def pushed(cell, direction):
    return cell[0] + ("down" in direction) - ("up" in direction), cell[1] + ("right" in direction) - (
        "left" in direction
    )


def landing(grid, cell, direction):
    def clipped(at):
        return min(max(at[0], 0), len(grid.map) - 1), min(max(at[1], 0), len(grid.map[0]) - 1)

    here, ahead = tile(grid, cell), pushed(cell, direction)
    bumped = clipped(ahead) != ahead or tile(grid, ahead).wall
    if not here.wind:
        return (cell if bumped else ahead), bumped
    for way in [direction] + [here.wind] * here.wind_strength:
        cell = cell if tile(grid, clipped(pushed(cell, way))).wall else pushed(cell, way)
    return clipped(cell), bumped


def starts(grid):
    cells = list(np.ndindex(len(grid.map), len(grid.map[0])))
    open_cells = [cell for cell in cells if tile(grid, cell).is_state and not tile(grid, cell).terminal]
    return [cell for cell in cells if tile(grid, cell).start] or open_cells


def results(grid, cell, direction):
    """Each (chance, next cell, reward) of really moving in one direction."""
    landed, bumped = (cell, False) if tile(grid, cell).jump else landing(grid, cell, direction)
    jump = tile(grid, landed).jump if tile(grid, cell).jump or tile(grid, landed).jump_on == "entering" else None
    ends = {None: [landed], "start": starts(grid), "0,0": [(0, 0)]}[jump]
    for end in ends:
        paying = tile(grid, cell if grid.rewards == "in-state" else end)
        unpaid = paying.jump or (grid.rewards == "on-entry" and len(ends) > 1)
        rewards = [
            9 if grid.move_rewards and (cell, end) == ((0, 1), (0, 0)) else None,
            tile(grid, landed).reward if jump else None,
            grid.bump_reward if bumped else None,
            None if unpaid else paying.reward,
            grid.step_reward,
        ]
        yield 1 / len(ends), end, next(reward for reward in rewards if reward is not None)


def expected_outcomes(grid, cell, action):
    if action == "exit":
        return {(cell, *branch[1:], True, None): branch[0] for branch in branches(tile(grid, cell).reward or 0)}
    compass, outcomes = COMPASS[:: 8 // grid.moves], Counter()
    at = compass.index(action)
    sides = [compass[at - 1], compass[(at + 1) % grid.moves]]
    wrong = sides if grid.slip_to == "sides" else [each for each in compass if each != action]
    for direction, slip in {action: 1 - grid.slip, **dict.fromkeys(wrong, grid.slip / len(wrong))}.items():
        for share, end, reward in results(grid, cell, direction):
            over = tile(grid, end).terminal and grid.rewards == "on-entry"
            for chance, mean, spread in branches(reward):
                outcomes[end, mean, spread, over, direction] += slip * share * chance
    return +outcomes


@settings(max_examples=150)
@given(grids())
def test_every_outcome_follows_the_rules(grid):
    mdp = grid.compile()
    table, cells = mdp.table, [tuple(map(int, name.split(","))) for name in mdp.states]
    assert {cells[state] for state in np.flatnonzero(mdp.start)} == set(starts(grid))
    assert mdp.start.sum() == pytest.approx(1)
    for state, cell in enumerate(cells):
        leaving = ["exit"] if grid.rewards == "in-state" else []
        offered = leaving if tile(grid, cell).terminal else COMPASS[:: 8 // grid.moves]
        assert sorted(map(mdp.action_name, mdp.pairs(state))) == sorted(offered)
        for pair in mdp.pairs(state):
            found = Counter()
            for each in mdp.outcomes(pair):
                direction = mdp.action_names[mdp.detail[each]] if mdp.detail[each] >= 0 else None
                key = cells[table.next_state[each]], table.reward[each], table.spread[each], table.ends[each], direction
                found[key] += table.probability[each]
            assert found == pytest.approx(expected_outcomes(grid, cell, mdp.action_name(pair)))
        if mdp.has_state_rewards:
            assert len({table.reward[each] for pair in mdp.pairs(state) for each in mdp.outcomes(pair)}) == 1


def test_states_are_found_by_their_exact_names_only():
    states = Grid(map=["S#", ".."]).compile().states
    assert list(states) == ["0,0", "1,0", "1,1"]
    assert states.find("1,1") == 2
    assert [states.find(name) for name in ("0,1", "0,2", "2,0", "01,1", "1, 1", "-1,0", "1,1\n", "")] == [None] * 8


def test_a_cell_keeps_its_key_through_walls_and_resizing():
    small, large = Grid(map=["S#", ".."]).compile().states, Grid(map=["S..", "#..", "..."]).compile().states
    assert small.keys[small.find("1,1")] == large.keys[large.find("1,1")]
    assert len(set(large.keys)) == len(large)


def test_features_are_coordinates_from_minus_one_to_one():
    assert Grid(map=["S#."]).compile().features().tolist() == [[0, -1], [0, 1]]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"map": []}, "map: it has no cells"),
        ({"map": ["..", "..."]}, "row 1 has 3 cells, but row 0 has 2"),
        ({"map": ["..", ".?"]}, "'?' at 1,1 is not in the legend"),
        ({"map": ["." * 2001] * 2000}, "over the limit of 4,000,000 cells"),
        ({"legend": {"ab": {}}}, "'ab' is not one printable character"),
        ({"legend": {"S": {"reward": 1}}}, "'S' always means the same"),
        ({"legend": {"+": {"terminl": True}}}, "Did you mean 'terminal'?"),
        ({"legend": {"J": {"jump": "top"}}}, "legend.J.jump: 'top' is no cell"),
        ({"legend": {"W": {"wall": True, "reward": 1}}}, "a wall can be nothing else"),
        ({"legend": {"T": {"terminal": True, "start": True}}}, "neither a start nor a jump"),
        ({"slip": 1.5}, "slip: should be less than or equal to 1"),
        ({"moves": 6}, "moves: should be 4 or 8"),
        ({"map": ["##"]}, "no cell to move from"),
        ({"map": ["SJ#"], "legend": {"J": {"jump": "0,2"}}}, "the jump at 0,1 leads to 0,2"),
        ({"move_rewards": [{"from": "0,0", "to": "5,5", "reward": 1}]}, "from 0,0 to 5,5 needs two open cells"),
        ({"map": ["." * 1100] * 1000, "moves": 8, "slip": 0.1, "slip_to": "others"}, "70,400,000 outcomes"),
    ],
)
def test_a_bad_grid_is_refused_with_the_place(keys, message):
    with pytest.raises(InputError) as refusal:
        Grid.checked({"map": ["S."]} | keys).compile()
    assert message in str(refusal.value)


def test_a_rewarded_move_is_paid_when_a_jump_to_any_start_makes_it():
    legend, move = {"C": {"reward": -100, "jump": "start"}}, {"from": "0,1", "to": "0,0", "reward": 9}
    mdp = Grid.checked({"map": ["SSC"], "legend": legend, "move_rewards": [move]}).compile()
    outcomes = mdp.outcomes(mdp.pair_named(mdp.state_named("0,1"), "right"))
    paid = {mdp.states[mdp.table.next_state[each]]: mdp.table.reward[each] for each in outcomes}
    assert paid == {"0,0": 9, "0,1": -100}
