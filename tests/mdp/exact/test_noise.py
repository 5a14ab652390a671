"""Where rewards cancel, the exact answer is 0 and not what rounding leaves."""

import pytest

import rlsim
from tests.running import graph


def test_the_middle_of_a_symmetric_walk_is_worth_exactly_nothing():
    assert rlsim.solve("random-walk-19").start_value == 0
    assert rlsim.evaluate("random-walk-19", "uniform").start_value == 0


def test_a_value_that_is_truly_tiny_stays():
    world = graph(("a", "go", "b", 0), ("b", "go", "end", 1), terminal=["end"], start="a", gamma=1e-20)
    assert rlsim.solve(world).start_value == pytest.approx(1e-20, abs=0, rel=1e-9)
