"""The built-in textbook worlds, against figures that were computed independently."""

import pickle
from random import Random

import numpy as np
import pytest

import rlsim
from rlsim.assignments.random_worlds import randomize_world
from rlsim.files.formats import builtin_worlds


def values(world, *states, **keys):
    found = rlsim.solve(rlsim.load(world, **keys)).values
    return [found[state] for state in states]


def test_car_rental():
    assert values("car-rental", "0,0", "20,20") == pytest.approx([421.414063, 636.989607], abs=1e-6)
    assert rlsim.load("car-rental").actions == [str(moved) for moved in range(-5, 6)]


def test_car_rental_with_the_options_of_exercise_4_7():
    found = values("car-rental", "0,0", "20,20", free_moves=1, parking_cost=4)
    assert found == pytest.approx([429.946305, 603.536701], abs=1e-6)


def test_the_student():
    states = "phone", "class 1", "class 2", "class 3"
    assert values("student", *states) == pytest.approx([6, 6, 8, 10])
    uniform = rlsim.evaluate("student", "uniform").values
    assert [uniform[state] for state in states] == pytest.approx([-2.3, -1.3, 2.7, 7.4], abs=0.05)


@pytest.mark.parametrize(
    ("name", "value"), [("discount-grid", 2.928910), ("easy21", 0.063076), ("infinite-variance", 1)]
)
def test_the_value_of_the_start(name, value):
    assert rlsim.solve(name).start_value == pytest.approx(value, abs=1e-6)


def test_a_gambler_with_good_odds_bets_one_at_a_time():
    odds = 0.45 / 0.55  # the classical formula for the gambler's ruin
    assert values("gambler", "10", p=0.55) == pytest.approx([(1 - odds**10) / (1 - odds**100)])


def test_the_gambler_takes_the_keys_that_it_had_as_a_graph():
    world = rlsim.load("gambler", start="50", captions={"50": "half"})
    assert rlsim.solve(world).start_value == pytest.approx(0.4)
    assert world.states == [str(capital) for capital in range(101)]


def test_the_short_walk_is_linear():
    assert values("random-walk-19", *map(str, range(1, 20))) == pytest.approx(np.arange(-9, 10) / 10)


def test_the_long_walk():
    assert values("random-walk-1000", "1") == pytest.approx([-0.921960], abs=1e-6)
    mdp = rlsim.load("random-walk-1000").problem().mdp
    moves = np.zeros((1002, 1002))
    np.add.at(
        moves, (np.arange(1000).repeat(np.diff(mdp.table.first_outcome)), mdp.table.next_state), mdp.table.probability
    )
    assert mdp.start @ np.linalg.solve(np.eye(1002) - moves, mdp.live) == pytest.approx(83.152, abs=1e-3)


def test_the_recycling_robot_searches_when_high_and_recharges_when_low():
    high = 2 / (1 - 0.9 * 0.8 - 0.9 * 0.2 * 0.9)
    assert values("recycling-robot", "high", "low") == pytest.approx([high, 0.9 * high])


def test_the_best_chance_of_right_in_the_short_corridor():
    right = 2 - 2**0.5
    policy = {state: {"right": right, "left": 1 - right} for state in "123"}
    assert rlsim.evaluate("short-corridor", policy).values["1"] == pytest.approx(-11.656854, abs=1e-6)


def test_the_best_average_reward_of_access_control():
    arrays = rlsim.load("access-control").arrays()
    relative = np.zeros(len(arrays["R"]))
    for _ in range(2000):
        relative = (arrays["R"] + (arrays["P"] @ (relative - relative[0])).T).max(axis=1)
    assert relative[0] == pytest.approx(2.747642, abs=1e-6)


def test_bairds_star():
    world = rlsim.load("baird")
    dashed, solid = world.arrays()["P"]
    assert (world.states, world.gamma) == (list("1234567"), 0.99)
    assert dashed == pytest.approx(np.tile([1 / 6] * 6 + [0], (7, 1)))
    assert solid[:, 6].tolist() == [1] * 7


def test_a_car_gains_speed_along_a_straight():
    assert rlsim.solve(rlsim.load("racetrack", track=["S.....F"], noise=0)).start_value == -3  # 1 + 2 + 3 cells


def test_a_car_cannot_jump_a_wall():
    assert rlsim.solve(rlsim.load("racetrack", track=["S...#F"])).start_value == -np.inf


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"recipe": "car-rentl"}, "Did you mean 'car-rental'"),
        ({"recipe": "model"}, "no recipe 'model'"),
        ({}, '"recipe" is missing'),
        ({"recipe": "gambler", "p": 2}, "p: should be less than or equal to 1"),
        ({"recipe": "racetrack", "track": ["S.x"]}, "row 0 has 'x'"),
        ({"recipe": "racetrack", "track": ["..F"]}, "no starting line"),
    ],
)
def test_a_bad_recipe_is_refused(keys, message):
    with pytest.raises(rlsim.InputError, match=message):
        rlsim.solve({"kind": "recipe"} | keys)


def test_a_recipe_is_saved_and_pickled_as_its_name_and_keys(tmp_path):
    world = rlsim.load("gambler", p=0.25)
    world.save(tmp_path / "mine.json")
    assert (tmp_path / "mine.json").stat().st_size < 1000
    assert rlsim.load(tmp_path / "mine.json").subject == world.subject == pickle.loads(pickle.dumps(world)).subject


def test_a_small_recipe_has_homework_variants():
    robot = rlsim.load("recycling-robot")
    variant = randomize_world(robot.subject, Random(0), ())
    assert rlsim.load(variant).states == robot.states
    assert rlsim.solve(variant).start_value != rlsim.solve(robot).start_value


def test_a_recipe_with_no_world_file_is_a_built_in_world(monkeypatch, tmp_path):
    monkeypatch.setattr(builtin_worlds, "_FOLDER", tmp_path)
    monkeypatch.setattr(builtin_worlds, "_data", builtin_worlds._data.__wrapped__)
    assert "recycling-robot" in builtin_worlds.builtin_topics()["More worlds"]
    assert builtin_worlds.library_title("fine-maze").startswith("Fine maze")
    assert values("gambler", "50") == pytest.approx([0.4])
