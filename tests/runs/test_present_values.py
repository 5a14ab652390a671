"""The values that scheduled parameters have now."""

import pytest

from rlsim.runs.present_values import present_values
from tests.running import graph, ran


@pytest.mark.parametrize("algorithm", ["actor-critic:", "reinforce:baseline=true,"])
def test_a_critics_step_by_visits_is_that_of_its_last_update(algorithm):
    world = graph(("a", "left", "end", 1), ("a", "right", "end", 0), terminal=["end"], start="a")
    assert present_values(ran(world, algorithm + "value_alpha=average", episodes=4))["value_alpha"] == 1 / 4


def test_a_reward_models_learning_rate_is_where_its_last_fit_ended():
    snapshot = ran("toy-grid", "rlhf:lr=linear:0.02:0.01:20,updates=11", steps=2)
    assert present_values(snapshot)["lr"] == pytest.approx(0.015)
