"""Worlds that the user writes in Python, as a function or as a file."""

import enum
import json
import pickle
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
import pytest

import rlsim
from rlsim.files.formats import world_hash
from rlsim.worlds.function import python_file, search

RIVER = Path(__file__).parents[2] / "files" / "samples" / "river.py"


def walk(state, action, p=0.9, cost=1):
    yield p, state + action, -cost, state + action == 5
    yield 1 - p, state, -cost, False


def walker():
    return rlsim.from_function(walk, actions=lambda state: [1, -1] if state else [1], start=0, gamma=1)


def written(tmp_path, text):
    (path := tmp_path / "mine.py").write_text(text)
    return path


def test_the_search_stops_at_a_terminated_outcome():
    world = walker()
    assert (world.states, world.actions) == (list("012345"), ["1", "-1"])
    assert rlsim.solve(world).values["0"] == pytest.approx(-5 / 0.9)


def test_keyword_defaults_are_keys():
    assert rlsim.solve(walker().changed(p=0.5, cost=2.5)).start_value == pytest.approx(-25)
    with pytest.raises(rlsim.InputError, match="Did you mean 'cost'"):
        walker().changed(cots=2)


def test_a_slider_limits_its_key():
    def coin(state, action, p: Annotated[float, rlsim.Slider("Heads", 0, 1)] = 0.5):
        return [(p, "heads", 1, True), (1 - p, "tails", 0, True)]

    with pytest.raises(rlsim.InputError, match="p: should be less than or equal to 1"):
        rlsim.from_function(coin, ["toss"], "ready").changed(p=2)


def test_forest_management_has_the_values_of_mdptoolbox():
    def forest(age, action, fire=0.1):
        if action == "cut":
            yield 1, 0, age, False
        else:
            yield fire, 0, 4 * (age == 2), False
            yield 1 - fire, min(age + 1, 2), 4 * (age == 2), False

    found = rlsim.solve(rlsim.from_function(forest, ["wait", "cut"], 0)).values.array
    assert found == pytest.approx([26.244, 29.484, 33.484])


def test_outcomes_as_arrays_make_the_same_table():
    def one_by_one(state, action):
        return [(0.25, (each % 2, each // 2), each * action, each == 3) for each in range(4)]

    def at_once(state, action):
        each = np.arange(4)
        yield np.full(4, 0.25), np.c_[each % 2, each // 2], each * action, each == 3

    first, second = (rlsim.from_function(each, [1, 2], (0, 0)).data() for each in (one_by_one, at_once))
    assert first == second


def test_states_may_be_anything_hashable():
    class Place(NamedTuple):
        x: int
        y: int

    class Light(enum.Enum):
        RED = 1

    world = rlsim.from_function(
        lambda *_: [(1, Light.RED, 0, True)], [None], Place(3, np.int64(4)), states=[Place(0, 0)]
    )
    coordinates = world.problem().mdp.coordinates
    assert (world.states, coordinates.axes) == (["0,0", "3,4", "RED"], ("x", "y"))
    np.testing.assert_array_equal(coordinates.points, [[0, 0], [3, 4], [np.nan, np.nan]])


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("yield 0.5, 0, 0, False", r"state '0', action 'go', line 4 of mine.py: .*0\.5"),
        ("yield 1, 1 // state, 0, False", "state '0', action 'go', line 4 of mine.py: ZeroDivisionError"),
        ("yield 1, 0, 0", r"action 'go', line 4 of mine.py: it should yield \(probability, next state"),
        ("yield 1, [0], 0, False", "line 4 of mine.py: .*Use a tuple"),
        ("yield 1, 0, float('nan'), False", "line 4 of mine.py: a reward is infinite or NaN"),
        ("yield 1, state + 1, 0, False", "state '99', action 'go', line 4 of mine.py: .*limit of 100"),
        ("while True: pass", "state '0', action 'go', line 4 of mine.py: this ran for too long"),
        ("raise SystemExit", "line 4 of mine.py: SystemExit"),
        ("return None", "line 3 of mine.py: it should yield"),
        ("yield 1 0", "line 4 of mine.py: SyntaxError"),
    ],
)
def test_a_mistake_is_told_with_its_state_action_and_line(tmp_path, monkeypatch, body, message):
    monkeypatch.setattr(search, "MAX_STATES", 100)
    monkeypatch.setattr(python_file, "PATIENCE", 0.3 if "while" in body else 10)
    path = written(tmp_path, f"actions = ['go']\nstart = 0\ndef transitions(state, action):\n    {body}\n")
    with pytest.raises(rlsim.InputError, match=message):
        rlsim.solve(path)


def test_a_file_that_is_no_world_is_not_run(tmp_path):
    with pytest.raises(rlsim.InputError, match="If it is an agent"):
        rlsim.load(written(tmp_path, f"# learns from transitions\nopen({str(tmp_path / 'ran')!r}, 'w')"))
    assert not (tmp_path / "ran").exists()


def test_a_file_has_keys_too():
    assert rlsim.load(RIVER, length=8).states == list("01234567")
    assert rlsim.load(RIVER).gamma == 0.95


def test_it_is_saved_and_pickled_as_rows(tmp_path):
    world = rlsim.load(RIVER, progress=0.5)
    world.save(tmp_path / "world.json")
    rlsim.solve(world).save(tmp_path / "policy.json")
    assert json.loads((tmp_path / "world.json").read_text())["kind"] == "graph"
    for again in (
        *(rlsim.load(tmp_path / name) for name in ("world.json", "policy.json")),
        pickle.loads(pickle.dumps(world)),
    ):
        assert (again.states, again.actions) == (world.states, world.actions)
        assert rlsim.solve(again).q.array == pytest.approx(rlsim.solve(world).q.array)
        assert again.problem().mdp.coordinates.axes == ("state",)


def test_no_world_file_can_name_code():
    for data in {"kind": "function"}, {"kind": "recipe", "recipe": str(RIVER)}:
        with pytest.raises(rlsim.InputError, match="there is no"):
            rlsim.load(data)


def test_a_world_stays_the_same_when_a_variable_changes():
    prize = [1]
    world = rlsim.from_function(lambda *_: [(1, "end", prize[0], True)], ["take"], "start")
    prize[0] = 2
    assert rlsim.solve(world.changed(gamma=0.5)).start_value == 1


def test_a_policy_file_holds_the_hash_of_a_large_world(tmp_path, monkeypatch):
    monkeypatch.setattr(world_hash, "MAX_STORED_OUTCOMES", 10)
    world, policy = rlsim.load(RIVER), tmp_path / "policy.json"
    rlsim.solve(world).save(policy)
    assert "world" not in json.loads(policy.read_text())
    with pytest.raises(rlsim.InputError, match="world, 'river', was too large"):
        rlsim.load(policy)
    assert rlsim.evaluate(world, policy).optimal
    assert "another world" not in " ".join(rlsim.evaluate(world.data(), policy).notes)
    assert "another world" in " ".join(rlsim.evaluate(world.changed(progress=0.351), policy).notes)
    rlsim.solve("gambler").save(policy)
    assert rlsim.load(policy).subject.kind == "recipe"


def test_a_function_that_hangs_is_stopped():
    def hang(state, action):
        while True:
            pass

    with pytest.raises(rlsim.InputError, match=r"state '0', action 'go'.*ran for too long"):
        rlsim.from_function(hang, ["go"], 0, patience=0.1)
    with pytest.raises(rlsim.InputError, match="patience"):
        rlsim.from_function(hang, ["go"], 0, patience=0)


def featured(features):
    return rlsim.from_function(walk, lambda state: [1, -1] if state else [1], 0, 1, features=features)


def test_a_function_gives_each_state_its_features_and_takes_the_worlds_keys():
    world = featured(lambda state, cost: [1, cost * state]).changed(cost=2)
    learned = rlsim.run(world, "semi-gradient-td", alpha=0.1, experience=[(1, "3", "1", -2, "4")])
    assert learned.weights == pytest.approx([-0.2, -1.2])


def test_features_of_a_state_and_an_action_share_their_weights_and_are_saved(tmp_path):
    world = featured(lambda state, action: np.array([1, state + action, action > 0]))
    world.save(tmp_path / "walk.json")
    for each in world, tmp_path / "walk.json":
        learned = rlsim.run(each, "semi-gradient-q-learning", alpha=0.1, experience=[(1, "3", "-1", -1, "2")])
        assert learned.weights == pytest.approx([-0.1, -0.2, 0])


@pytest.mark.parametrize(
    ("features", "message"),
    [
        ([1, 2], "features: should be a function"),
        (lambda state: [1 / (state - 2)], r"features of state '2', line \d+ of .*ZeroDivisionError"),
        (lambda state, action: {"bias": 1}, "state '0', action '1', line .* a list of numbers"),
        (lambda state: [1] * (state + 1), "it gave 2 numbers, and the first list had 1"),
        (lambda state: [np.nan], "NaN"),
        (lambda state: np.ones(5_000_001), "limit of 5,000,000 numbers"),
    ],
)
def test_wrong_features_are_refused_with_their_place(features, message):
    with pytest.raises(rlsim.InputError, match=message):
        featured(features)
