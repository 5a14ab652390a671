"""Environments that have only `reset` and `step`."""

import json
import pickle
import threading

import gymnasium
import numpy as np
import pytest
from gymnasium.spaces import Discrete, MultiDiscrete

import rlsim
from rlsim.core.paths import RESOURCES


class Corridor(gymnasium.Env):
    """Cells 1 to 4, with the actions −1 and 0 for left and right. Each step costs 1, and cell 4 ends the episode."""

    observation_space, action_space = Discrete(4, start=1), Discrete(2, start=-1)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.cell = 1
        return self.cell, {}

    def step(self, action):
        self.cell = max(1, self.cell + 2 * action + 1)
        return self.cell, -1, self.cell == 4, False, {}


CORRIDOR = {s: {a: [(1, max(1, s + 2 * a + 1), -1, s + 2 * a + 1 == 4)] for a in (-1, 0)} for s in (1, 2, 3)}


@pytest.mark.parametrize("algorithm", ["q-learning", "sarsa", "dyna-q", "mc-on-policy", "reinforce", "td-prediction"])
def test_a_learner_does_exactly_what_it_does_on_the_same_worlds_table(algorithm):
    stepped = rlsim.run(Corridor(), algorithm, episodes=30, seed=1, max_episode_steps=6)
    parameters = stepped.source["parameters"]
    tabled = rlsim.run(rlsim.load(CORRIDOR, start=1), algorithm, episodes=30, seed=1, max_episode_steps=6, **parameters)
    assert stepped.values.array[:3].tolist() == tabled.values.array[:3].tolist()
    assert stepped.history["return"].tolist() == tabled.history["return"].tolist()
    assert stepped.source.get("cut") == tabled.source.get("cut")


def test_the_environments_time_limit_truncates_and_so_bootstraps():
    env = gymnasium.wrappers.TimeLimit(Corridor(), 1)
    result = rlsim.run(env, "q-learning", episodes=1, alpha=1, initial=10)
    assert (result.source["cut"], min(result.q[1].values())) == (1, 8)


def test_compare_repeats_single_runs_on_any_number_of_threads():
    world = rlsim.load("gymnasium:Blackjack-v1")
    singles = [rlsim.run(world, "q-learning", episodes=30, seed=seed).history["return"] for seed in range(10)]
    for threads in 1, 3:
        curves = rlsim.compare(world, "q-learning", runs=10, episodes=30, threads=threads)
        assert curves["q-learning"].mean == pytest.approx(np.mean(singles, axis=0))
        assert curves.optimum is None


def test_export_play_roll_out_and_pickle(tmp_path):
    result = pickle.loads(pickle.dumps(rlsim.run(rlsim.load(Corridor, gamma=1), "q-learning", episodes=200)))
    result.save(file := tmp_path / "policy.json")
    assert json.loads(file.read_text())["policy"]["1"] == "0"
    assert rlsim.player(file, Corridor())(1) == rlsim.player(result.q.array, Corridor())(1) == 0
    played = rlsim.rollout(Corridor(), file, episodes=2)
    assert (played.returns.tolist(), played.discounted_returns[0]) == ([-3, -3], pytest.approx(-2.71))
    assert played.trajectories[1][-1] == ("3", "0", -1, "4", True)
    assert "no exact answer" in result._repr_html_() + result.world._repr_html_()


def test_an_agent_of_ones_own_runs_on_it():
    result = rlsim.run(Corridor(), RESOURCES / "agents/template.py", episodes=40, alpha=1)
    assert result.start_value == pytest.approx(-2.71)


@pytest.mark.parametrize(
    "ask",
    [
        rlsim.solve,
        lambda env: rlsim.solve(env, horizon=3),
        lambda env: rlsim.evaluate(env, "uniform"),
        lambda env: rlsim.rollout(env, "optimal"),
        lambda env: rlsim.load(env).arrays(),
        lambda env: rlsim.run(env, "sarsa", episodes=1).policy_value,
        lambda env: rlsim.compare(env, "sarsa", episodes=1, metric="policy-value"),
    ],
)
def test_no_exact_answer_is_made_up(ask):
    with pytest.raises(rlsim.InputError, match="no exact answer"):
        ask(Corridor())


@pytest.mark.parametrize(
    ("algorithm", "options"),
    [
        ("value-iteration", {}),
        ("mc-exploring-starts", {"episodes": 1}),
        ("sarsa", {"episodes": 1, "starts": [2]}),
        ("sarsa", {"experience": [(1, 1, 0, -1, 2)]}),
    ],
)
def test_what_needs_a_table_is_refused(algorithm, options):
    with pytest.raises(rlsim.InputError, match=r"table of their transitions|own reset and step"):
        rlsim.run(Corridor(), algorithm, **options)


def test_a_wrapper_that_changes_the_rules_is_stepped_and_not_solved():
    env = gymnasium.wrappers.TransformReward(gymnasium.make("CliffWalking-v1"), lambda reward: 2 * reward)
    assert rlsim.rollout(env, rlsim.solve("gymnasium:CliffWalking-v1").policy.array, episodes=1).returns == -26
    with pytest.raises(rlsim.InputError, match="leaves out the wrapper TransformReward"):
        rlsim.solve(env)


class OldStyle:
    observation_space, action_space = MultiDiscrete([2, 3]), Discrete(2)

    def __init__(self, answer=None):
        self.answer, self.lock = answer, threading.Lock()

    def reset(self):
        return np.array([1, 2])

    def step(self, action):
        return self.answer or (np.array([0, 0]), action, True, {})


def test_the_older_interface_and_an_environment_that_cannot_be_copied():
    assert rlsim.run(OldStyle(), "q-learning", episodes=50, alpha=1, epsilon=1).q[1, 2] == {"0": 0, "1": 1}
    with pytest.raises(rlsim.InputError, match="Give a function"):
        rlsim.compare(OldStyle(), "q-learning", runs=2, episodes=1)
    assert rlsim.compare(OldStyle, "q-learning", runs=2, episodes=1, metric="length")["q-learning"].mean == 1


@pytest.mark.parametrize(
    ("answer", "message"),
    [(((2, 0), 0, True, {}), "not in its observation_space"), (((0, 0), np.nan, True, {}), "finite"), (7, "return")],
)
def test_a_wrong_answer_is_named(answer, message):
    with pytest.raises(rlsim.InputError, match=message):
        rlsim.run(OldStyle(answer), "q-learning", episodes=1)
