import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.envs.toy_text import FrozenLakeEnv, TaxiEnv
from gymnasium.utils.env_checker import check_env

import rlsim
from rlsim.files.importers.gymnasium_worlds import env_names


@pytest.mark.parametrize("name", ["FrozenLake-v1", "FrozenLake8x8-v1", "CliffWalking-v1", "CliffWalkingSlippery-v1"])
def test_imported_grids_obey_the_environments_own_table(name):
    world, env = rlsim.load(f"gymnasium:{name}"), gymnasium.make(name)
    exact, names = rlsim.solve(world), env_names(env)
    assert world.subject.kind == "grid"
    for state, actions in env.unwrapped.P.items():
        for action, outcomes in actions.items() if names.state(state) in exact.q else ():
            q = sum(p * (r + 0.9 * (not end) * exact.values[names.state(to)]) for p, to, r, end in outcomes)
            assert exact.q[names.state(state)][names.actions[action]] == pytest.approx(q, abs=1e-5)


def test_terminated_belongs_to_a_transition():
    assert rlsim.solve(rlsim.load("gymnasium:Taxi-v4", gamma=0.99)).start_value == pytest.approx(6.327464)


@pytest.fixture
def load_made_by(monkeypatch):
    def load(make):
        monkeypatch.setitem(gymnasium.registry, "Mine-v0", EnvSpec("Mine-v0", make))
        return rlsim.load("gymnasium:Mine-v0")

    return load


class LakeWithToll(FrozenLakeEnv):
    def step(self, action):
        state, reward, *rest = super().step(action)
        return state, reward - 1, *rest


class OnlyATable(gymnasium.Env):
    def __init__(self):
        self.observation_space = self.action_space = gymnasium.spaces.Discrete(1)
        self.P = {0: {0: [(1.0, 0, 1.0, False)]}}


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: TaxiEnv(fickle_passenger=True), "fickle passenger"),
        (lambda: gymnasium.wrappers.TransformReward(FrozenLakeEnv(), lambda reward: -reward), "TransformReward"),
        (LakeWithToll, "paid -1"),
    ],
)
def test_a_rule_that_the_table_leaves_out_is_refused(load_made_by, make, cause):
    with pytest.raises(rlsim.InputError, match=f"leaves out .*{cause}"):
        load_made_by(make)


@pytest.mark.parametrize(
    ("make", "start_value"),
    [
        (lambda: FrozenLakeEnv(desc=["SFG"], is_slippery=False, reward_schedule=(10, 0, -1)), -1 + 0.9 * 10),
        (lambda: FrozenLakeEnv(desc=["SG"], success_rate=0.5), 0.5 / (1 - 0.9 * 0.5)),
        (OnlyATable, 10),
    ],
)
def test_options_are_read_from_the_table_and_not_from_the_registry(load_made_by, make, start_value):
    assert rlsim.solve(load_made_by(make)).start_value == pytest.approx(start_value)


def episode(env, act):
    (state, _), total, over = env.reset(), 0, False
    while not over:
        state, reward, terminated, cut, _ = env.step(act(state))
        total, over = total + reward, terminated or cut
    return total


def test_an_exported_policy_plays_in_the_original(tmp_path):
    rlsim.solve("gymnasium:CliffWalking-v1").save(file := tmp_path / "policy.json")
    env = gymnasium.make("CliffWalking-v1", max_episode_steps=50)
    assert episode(env, rlsim.player(file, env)) == -13


def test_a_name_never_imports_a_module(tmp_path, monkeypatch):
    (tmp_path / "planted.py").write_text("")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(rlsim.InputError, match="no such environment"):
        rlsim.load("gymnasium:planted:Taxi-v4")
    assert "planted" not in sys.modules


def test_an_environment_without_a_table_is_refused():
    with pytest.raises(rlsim.InputError, match="no transition table"):
        rlsim.load("gymnasium:Pendulum-v1")


@pytest.mark.filterwarnings("ignore:.*render modes")
@pytest.mark.parametrize("name", ["four-by-three", "bridge", "gambler", "ten-armed-testbed", "blackjack"])
def test_every_kind_of_world_passes_check_env(name):
    env = rlsim.environment(name)
    check_env(env)
    assert env.observation_space.n == len(rlsim.load(name).states)


def test_returns_in_the_environment_average_to_the_exact_value():
    env = rlsim.environment("four-by-three")
    env.reset(seed=0)
    act = rlsim.player(rlsim.solve("four-by-three"), env)
    returns = [episode(env, act) for _ in range(600)]
    assert abs(np.mean(returns) - 0.745308) < 4 * np.std(returns) / 600**0.5
