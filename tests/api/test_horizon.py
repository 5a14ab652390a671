import json

import gymnasium
import numpy as np
import pytest

import rlsim
from rlsim.cli.entry import execute
from rlsim.mdp.exact import finite_horizon


def backward_induction(horizon, gamma, policy=None):
    """The lake's values with each number of steps left, straight from Gymnasium's `P`."""
    table, values = gymnasium.make("FrozenLake-v1").unwrapped.P, [np.zeros(16)]
    for _ in range(horizon):
        after = gamma * values[-1]
        q = np.array(
            [[sum(p * (r + (not end) * after[to]) for p, to, r, end in table[s][a]) for a in range(4)] for s in table]
        )
        values.append(q.max(axis=1) if policy is None else q[range(16), policy])
    return values


@pytest.fixture
def lake():
    return rlsim.load("gymnasium:FrozenLake-v1", gamma=1)


@pytest.mark.parametrize("kept", [10**6, 200])
@pytest.mark.parametrize("gamma", [1, 0.9])
def test_values_at_every_number_of_steps_left(lake, gamma, kept, monkeypatch):
    monkeypatch.setattr(finite_horizon, "_VALUES_KEPT", kept)
    result, right = rlsim.solve(lake.changed(gamma=gamma), horizon=100), backward_induction(100, gamma)
    for steps in 100, 0, 37, 38, 6, 99, 1:
        assert result.steps_left(steps).values.array == pytest.approx(right[steps], abs=1e-12)
    with pytest.raises(rlsim.InputError, match="from 0 to 100"):
        result.steps_left(101)


def test_a_fixed_policy_falls_short_of_one_that_counts_its_steps(lake):
    fixed, timed = rlsim.solve(lake).policy.array.argmax(axis=1), rlsim.solve(lake, horizon=100)
    judged = rlsim.evaluate(lake, fixed, horizon=100)
    assert judged.values.array == pytest.approx(backward_induction(100, 1, fixed)[100])
    assert judged.optimal_start_value == timed.policy_value == pytest.approx(0.74419, abs=1e-5)
    assert (judged.optimal, judged.optimal_from_start, bool(judged.mistakes)) == (False, False, True)
    for best in timed, "optimal":
        assert (judged := rlsim.evaluate(lake, best, horizon=100)).optimal
        assert not judged.mistakes


def test_a_rollout_plays_by_the_steps_left(lake):
    played = rlsim.rollout(lake, rlsim.solve(lake, horizon=20), episodes=100_000)
    assert played.lengths.max() == 20
    assert played.returns.mean() == pytest.approx(backward_induction(20, 1)[20][0], abs=0.005)


def test_a_horizon_needs_no_infinite_answer():
    see_saw = {0: {0: [(1, 1, 1, False)]}, 1: {0: [(1, 0, -1, False)]}}
    assert rlsim.solve(rlsim.load(see_saw, gamma=1), horizon=3).values.array.tolist() == [1, -1]


def test_the_commands(capfd, tmp_path):
    given = ["gymnasium:FrozenLake-v1", "--set", "gamma=1", "--horizon", "10"]
    file = str(tmp_path / "policy.json")
    assert execute(["solve", *given, "-o", file]) == 0
    assert "10 steps left" in capfd.readouterr().out
    for files in [file], [file, file]:
        assert execute(["evaluate", "--json", *given[1:], given[0], *files]) == 0
        assert json.loads(capfd.readouterr().out)["optimal_start_value"] == pytest.approx(
            backward_induction(10, 1)[10][0]
        )
