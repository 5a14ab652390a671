"""Reward shaping, against its theorem and against rewards worked by hand."""

import numpy as np
import pytest

import rlsim
from rlsim.worlds.graph.edits import rename_state
from tests.running import graph

UNCHANGED = "Shaping leaves the best actions unchanged in every state."
CHAIN = [("A", "on", "B", 0), ("B", "on", "goal", 1), ("B", "back", "A", 0), ("B", "fall", "pit", -1)]


def chain(**keys):
    return graph(*CHAIN, terminal=["goal", "pit"], start="A", gamma=0.5, **keys)


@pytest.mark.parametrize(
    ("shaping", "rewards"),
    [
        ("potential:distance:2", [3, 3, 0, 1]),
        ("bonus:distance:2", [2, 3, 0, -1]),
        ("potential:closeness", [0, 0.5, -0.375, -1.5]),
        ("potential:optimal", [0, 0, -0.75, -2]),
        ("potential:world", [2, -3, -4, -5]),
        ("bonus:world", [4, 6, 0, -1]),
        ("none", [0, 1, 0, -1]),
    ],
)
def test_the_shaped_rewards(shaping, rewards):
    assert chain(shaping=shaping, potentials={"B": 4, "goal": 9}).compile().table.reward == pytest.approx(rewards)


@pytest.mark.parametrize(
    "name",
    [
        "four-by-three",
        "cliff-walking",
        "frozen-lake",
        "jump-grid",
        "student",
        "blackjack",
        "gambler",
        "ten-armed-testbed",
    ],
)
def test_any_potential_shifts_every_action_value_of_a_state_alike(name):
    world = rlsim.load(name)
    mdp, plain = world.table(), world.problem().exact
    phi = np.random.default_rng(0).normal(size=mdp.state_count)
    shaped = world.changed(shaping="potential:world", potentials=dict(zip(mdp.states, phi.tolist(), strict=True)))
    assert shaped.problem().exact.q == pytest.approx(plain.q - phi[mdp.state_of], abs=1e-8)
    assert rlsim.solve(shaped).notes[-1] == UNCHANGED


def test_a_naive_bonus_is_farmed_and_the_goal_is_never_reached():
    answer = rlsim.solve(rlsim.load("dyna-maze", shaping="bonus"))
    assert rlsim.evaluate("dyna-maze", answer).start_value == 0
    assert "changes the best actions" in answer.notes[-1]
    assert "the new policy is worth 0, where the best is 0.513." in answer.notes[-1]


def test_learning_with_shaping_is_learning_from_the_potential():
    """Wiewiora's equivalence, on the same moves."""
    phi = {"A": 0.25, "B": 4}
    options = {"episodes": 50, "epsilon": 1}
    shaped = rlsim.run(chain(shaping="potential:world", potentials=phi), "q-learning", **options)
    table = {"A": {"on": 0.25}, "B": dict.fromkeys(("on", "back", "fall"), 4)}
    started = rlsim.run(chain(), "q-learning", table={"q": table}, **options)
    for state, action, _, _ in CHAIN:
        assert shaped.q[state][action] + phi[state] == pytest.approx(started.q[state][action])


@pytest.mark.parametrize("name", ["dyna-maze", "cliff-walking"])
def test_the_default_potential_speeds_learning(name):
    plain, shaped = (
        rlsim.compare(rlsim.load(name, shaping=each), "q-learning", runs=20, episodes=30, metric="length")["q-learning"]
        for each in ("none", "potential")
    )
    assert shaped.mean.sum() < plain.mean.sum() / 2


def test_a_function_is_saved_with_its_shaping_applied_once(tmp_path):
    def transitions(state, action):
        yield 1, max(state + action, 0), -1, state + action == 3

    world = rlsim.from_function(transitions, actions=[1, -1], start=0, gamma=1).changed(shaping="potential")
    world.save(tmp_path / "world.json")
    assert rlsim.solve(tmp_path / "world.json").start_value == rlsim.solve(world).start_value == 0


def test_a_renamed_state_keeps_its_potential():
    assert rename_state(chain(potentials={"B": 4}), "B", "C").potentials == {"C": 4}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"shaping": "potential:far"}, "WHAT is one of auto, distance"),
        ({"shaping": "bonus:distance:nan"}, "Try potential:distance:1"),
        ({"shaping": "potential:world"}, "no potentials of its own"),
        ({"shaping": "potential:world", "potentials": {"9,9": 1}}, "shaping: potentials: this world has no state"),
        ({"shaping": "potential:optimal", "gamma": 1}, "infinite"),
    ],
)
def test_bad_shaping_is_refused(keys, message):
    with pytest.raises(rlsim.InputError, match=message):
        rlsim.solve(rlsim.load("jump-grid", **keys))
