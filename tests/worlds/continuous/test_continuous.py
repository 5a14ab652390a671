"""The continuous worlds against Gymnasium's, and learning, playing and exporting policies on them."""

import json
import re

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import rlsim
from rlsim.core.errors import InputError

PAIRS = [("mountain-car", "MountainCar-v0"), ("cart-pole", "CartPole-v1")]


def pump(observation):
    return 2 if observation[1] >= 0 else 0


@pytest.fixture(scope="module")
def learned():
    return rlsim.run("mountain-car", "semi-gradient-sarsa", episodes=300)


@pytest.mark.parametrize(("name", "theirs"), PAIRS)
def test_it_starts_and_steps_exactly_as_gymnasium_s_does(name, theirs):
    mine, theirs = rlsim.environment(f"gymnasium:{theirs}"), gymnasium.make(theirs).unwrapped
    assert (mine.observation_space, mine.action_space) == (theirs.observation_space, theirs.action_space)
    random = np.random.default_rng(0)
    for seed in 3, None, None, None:
        observation, terminated = mine.reset(seed=seed)[0], False
        np.testing.assert_equal(observation, theirs.reset(seed=seed)[0])
        while not terminated:
            action = pump(observation) if name == "mountain-car" and random.random() < 0.8 else random.integers(2)
            observation, _, terminated, *_ = step = mine.step(action)
            np.testing.assert_equal(step, theirs.step(action))
            assert mine.state == pytest.approx(theirs.state, rel=1e-12, abs=1e-15)


def test_the_keys_are_the_physics():
    mine = rlsim.environment(rlsim.load("cart-pole", force=4, pole_length=3, gravity=2, cart_mass=2, pole_mass=1))
    theirs = gymnasium.make("CartPole-v1").unwrapped
    vars(theirs).update(force_mag=4, length=1.5, gravity=2, masspole=1, total_mass=3, polemass_length=1.5)
    mine.reset(seed=0), theirs.reset(seed=0)
    for action in 1, 1, 0, 1:
        assert mine.step(action)[0] == pytest.approx(theirs.step(action)[0])
    strong = rlsim.rollout(rlsim.load("mountain-car", force=0.004), lambda observation: "right", max_episode_steps=99)
    assert not strong.truncated.any()


@pytest.mark.filterwarnings("ignore:.*(infinity|alternative render modes)")
@pytest.mark.parametrize("name", ["mountain-car", "cart-pole", "puddle-world"])
def test_it_passes_gymnasium_s_own_check(name):
    check_env(rlsim.environment(name))


@pytest.mark.parametrize(
    ("state", "action", "reached", "reward", "terminated"),
    [
        ((0.2, 0.2), 0, (0.2, 0.25), -1, False),
        ((0.3, 0.65), 0, (0.3, 0.7), -21, False),  # 0.05 from the edge of the level puddle
        ((0.53, 0.36), 3, (0.48, 0.36), -21, False),  # 0.05 from the lower end of the upright one
        ((0.4, 0.75), 1, (0.45, 0.75), -41, False),  # the middle of both counts once
        ((0.98, 0.02), 2, (0.98, 0), -1, False),
        ((0.98, 0.92), 1, (1, 0.92), -1, True),
    ],
)
def test_a_puddle_costs_by_its_depth(state, action, reached, reward, terminated):
    env = rlsim.environment(rlsim.load("puddle-world", noise=0))
    env.reset()
    env.state = state
    observation, *outcome, _, _ = env.step(action)
    assert (*observation, *outcome) == pytest.approx((*reached, reward, terminated))


def test_puddle_world_starts_outside_its_goal_and_its_moves_are_noisy():
    world = rlsim.load("puddle-world", goal_size=0.5)
    steps = [
        steps[0] for steps in rlsim.rollout(world, lambda _: "up", episodes=3000, max_episode_steps=1).trajectories
    ]
    starts, ends = np.array([[step.state, step.next_state] for step in steps]).transpose(1, 0, 2)
    moves = (ends - starts)[((starts > 0.1) & (starts < 0.9)).all(axis=1)]
    assert 1.45 < starts.sum(axis=1).max() < 1.5
    assert (*moves.mean(axis=0), *moves.std(axis=0)) == pytest.approx((0, 0.05, 0.01, 0.01), abs=0.001)


def test_a_learned_policy_plays_in_gymnasium_from_its_result_and_from_its_file(learned, tmp_path):
    learned.save(file := tmp_path / "policy.json")
    env, lengths = gymnasium.make("MountainCar-v0"), []
    act = rlsim.player(file, env)
    for seed in range(10):
        (observation, _), over, steps = env.reset(seed=seed), False, 0
        while not over:
            assert act(observation) == learned.act(observation) == learned.action_values(observation).argmax()
            observation, _, terminated, truncated, _ = env.step(act(observation))
            over, steps = terminated or truncated, steps + 1
        lengths.append(steps)
    assert np.mean(lengths) < 125
    assert json.loads(file.read_text())["weights"] == learned.weights.tolist()
    assert rlsim.load(file).data()["system"] == "mountain-car"
    assert rlsim.evaluate("mountain-car", file).start_value == learned.policy_value
    assert learned.history["length"].sum() == learned.source["steps"]


def test_policy_files_are_marked_by_playing_them(tmp_path):
    learned = rlsim.run("cart-pole", "semi-gradient-sarsa", episodes=2)
    learned.save(tmp_path / "ann.json")
    (tmp_path / "bob.json").write_text("{}")
    marks = rlsim.mark("cart-pole", tmp_path)
    assert marks[0][1:] == (None, None, learned.policy_value, None, "")
    assert marks.notes[1] == f"bob.json: {marks[1].error}"
    assert marks.data()["optimal_start_value"] is None
    with pytest.raises(rlsim.InputError, match="no exact answer, so no mistakes"):
        _ = rlsim.evaluate("cart-pole", learned).mistakes


def test_a_roll_out_lists_the_steps_that_it_summed():
    played = rlsim.rollout("cart-pole", "uniform", episodes=20, seed=4, max_episode_steps=20)
    assert 0 < played.truncated.sum() < 20
    for steps, total, cut in zip(played.trajectories, played.discounted_returns, played.truncated, strict=True):
        assert total == pytest.approx(sum(0.99**time * step.reward for time, step in enumerate(steps)))
        assert [step.next_state for step in steps[:-1]] == [step.state for step in steps[1:]]
        assert steps[-1].terminated != cut


def test_cart_pole_s_episodes_are_cut_at_500_steps():
    balanced = rlsim.rollout("cart-pole", lambda s: int(s @ [0.1, 0.5, 10, 2] > 0), episodes=3)
    assert balanced.returns.tolist() == [500] * 3


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"weights": [[1.0]] * 3}, "call for 3 rows of 648 numbers"),
        ({"weights": [[None] * 648] * 3}, "the run had diverged"),
        ({"features": {"kind": "tiles", "tiles": 10**6, "low": [0, 0], "high": [1, 1]}}, "the limit is 4,000,000"),
        ({"features": {"kind": "tiles", "low": [0], "high": [1, 1]}}, "one number for each axis"),
        ({"policy": {"A": "left"}}, "no policy for a continuous world"),
    ],
)
def test_a_damaged_policy_file_is_refused(learned, change, message):
    with pytest.raises(InputError, match=message):
        rlsim.rollout("mountain-car", learned.data() | change)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda result: rlsim.solve("cart-pole"), "no exact answer"),
        (lambda result: rlsim.run("cart-pole", "sarsa", steps=1), "semi-gradient-sarsa"),
        (lambda result: rlsim.run("cart-pole", "tdc", steps=1, starts=["A"]), "starts: this goes by named states"),
        (lambda result: rlsim.run("cart-pole", "tdc", sweeps=1, updating="expected"), "finitely many states"),
        (lambda result: rlsim.run("cart-pole", "tdc", steps=1, groups=3), "does nothing unless features=groups"),
        (lambda result: rlsim.compare("cart-pole", "tdc", metric="rms-error"), "no exact answer"),
        (lambda result: rlsim.rollout("cart-pole", result), "is for 2 numbers in an observation and 3 actions"),
        (lambda result: rlsim.load({"kind": "continuous", "system": "cartpole"}), "Did you mean 'cart-pole'?"),
        (lambda result: result.act([0.1]), "2 finite numbers"),
        (lambda result: result.values, "Use act, value or action_values"),
    ],
)
def test_what_does_not_fit_is_refused_with_the_cause(learned, call, message):
    with pytest.raises(InputError, match=re.escape(message)):
        call(learned)


class Recorded(gymnasium.Wrapper):
    """Keeps each step as (observation, action, reward, next observation, terminated)."""

    def reset(self, **keywords):
        self.steps = getattr(self, "steps", [])
        self.last, info = self.env.reset(**keywords)
        return self.last, info

    def step(self, action):
        answer = self.env.step(action)
        self.steps.append((self.last, action, answer[1], answer[0], answer[2]))
        self.last = answer[0]
        return answer


def test_on_an_outside_environment_it_learns_from_the_very_steps_that_were_taken():
    env = Recorded(gymnasium.make("CartPole-v1", max_episode_steps=15))
    result = rlsim.run(env, "semi-gradient-q-learning", features="raw", alpha=0.01, epsilon=0.5, steps=1500)
    weights = np.zeros((2, 5))
    for state, action, reward, next_state, terminated in env.steps:
        x, next_x = np.append(state, 1), np.append(next_state, 1)
        target = reward + (0 if terminated else 0.99 * (weights @ next_x).max())
        weights[action] += 0.01 * (target - weights[action] @ x) * x
    assert len(env.steps) == 1500
    assert 0 < result.source["cut"] < result.source["episodes"]
    assert result.weights == pytest.approx(weights)


def test_an_outside_environment_s_features_cover_its_box_or_else_the_given_bounds(tmp_path):
    env = gymnasium.make("CartPole-v1")
    world = rlsim.load(env)
    assert world.subject.bounds[0] == pytest.approx((-4.8, 4.8))
    assert 1 < world.subject.bounds[1][1] < 10
    assert "Set `bounds`" in world.note
    result = rlsim.run(world.changed(bounds=[[-1, 2]] * 4), "semi-gradient-sarsa", episodes=5)
    result.save(file := tmp_path / "policy.json")
    assert json.loads(file.read_text())["features"]["high"] == [2] * 4
    played = rlsim.rollout(env, file, episodes=3)
    assert played.returns.tolist() == list(map(len, played.trajectories))
    assert all(int(step.action) == result.act(step.state) for steps in played.trajectories for step in steps)
    [band] = rlsim.compare(env, "semi-gradient-sarsa", runs=2, episodes=4).values()
    singles = [rlsim.run(env, "semi-gradient-sarsa", episodes=4, seed=seed).history["return"] for seed in (0, 1)]
    assert band.mean == pytest.approx(np.mean(singles, axis=0))
