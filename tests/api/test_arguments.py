import copy

import numpy as np
import pytest

import rlsim


def test_a_policy_may_be_keyed_by_cells_or_by_numpy_numbers():
    by_cell = {tuple(np.array(name.split(","), int)): move for name, move in rlsim.solve("toy-grid").policy.items()}
    assert rlsim.evaluate("toy-grid", by_cell).optimal
    bold = {capital: min(capital, 100 - capital) for capital in np.arange(1, 100)}
    assert rlsim.evaluate("gambler", bold).values["50"] == pytest.approx(0.4)


def test_experience_may_be_dictionaries():
    step = {"reward": 3, "episode": 1, "state": 4, "action": "up", "next_state": 5}
    assert rlsim.run("football", "mc-prediction", experience=[step]).values["4"] == 3


def test_a_testbed_policy_is_judged_only_on_its_own_arms(tmp_path):
    exact = rlsim.solve("ten-armed-testbed", seed=3)
    exact.save(file := tmp_path / "policy.json")
    for policy in exact, file:
        assert rlsim.evaluate("ten-armed-testbed", policy, seed=3).optimal
        with pytest.raises(rlsim.InputError, match="seed 3 draws, not seed 0"):
            rlsim.evaluate("ten-armed-testbed", policy)


def test_a_world_can_be_copied_for_another_process():
    world = rlsim.load("football", gamma=0.5)
    assert rlsim.solve(world).start_value == rlsim.solve(copy.deepcopy(world)).start_value == 3.5
