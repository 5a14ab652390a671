import pytest

from rlsim.files.formats.builtin_worlds import builtin
from rlsim.mdp.exact.policy_flips import flip_points
from tests.mdp.tables import four_by_three, graph


def test_the_step_rewards_of_four_by_three_and_its_turn_to_infinity():
    negative = [-1.649707, -1.564259, -0.731138, -0.452624, -0.084989, -0.044833, -0.027357, -0.022145]
    assert flip_points(four_by_three, -2, 1) == pytest.approx([*negative, 0], abs=2e-6)


def test_the_slip_at_which_the_bridge_is_worth_crossing():
    bridge = builtin("bridge")
    flips = flip_points(lambda slip: bridge.changed(slip=slip).compile(), 0, 1)
    assert pytest.approx(0.016955, abs=2e-6) in flips


def test_a_flip_that_falls_on_a_probe_is_found_once():
    def near_or_far(gamma):
        return graph({"A": {"near": [(1, None, 1)], "far": [(1, "B", 0)]}, "B": {"go": [(1, None, 2)]}}, gamma)

    assert flip_points(near_or_far, 0, 1) == [0.5]


def test_a_point_with_no_total_is_one_flip():
    def see_saw(back):
        return graph({"A": {"go": [(1, "B", 1)]}, "B": {"go": [(1, "A", back)]}})

    assert flip_points(see_saw, -2, 0) == [-1]


def test_ties_at_no_discount_are_no_flip():
    football = builtin("football")
    assert flip_points(lambda gamma: football.changed(gamma=gamma).compile(), 0.9, 1) == []
    assert flip_points(lambda gamma: four_by_three(0, gamma, 0), 0, 1) == []
