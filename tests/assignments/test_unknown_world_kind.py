"""A kind of world that homework has never heard of."""

from typing import Literal

import pytest

from rlsim.assignments.assignment import Assignment
from rlsim.assignments.variants import solve_variants
from rlsim.assignments.world_description import describe_world
from rlsim.core.errors import InputError
from rlsim.worlds.world import WorldSpec
from tests.assignments.sheets import answers
from tests.running import graph


class Coin(WorldSpec):
    kind: Literal["coin"] = "coin"

    def _build(self):
        return graph(("a", "toss", "a", -1, 0.75), ("a", "toss", "end", 2, 0.25), terminal=["end"]).compile()


def test_its_rules_are_its_table_read_out():
    assert describe_world(Coin())[0] == (
        "In a, toss leads to a and pays −1 with probability 0.75, or ends and pays +2 with probability 0.25."
    )


def test_it_is_worked_but_not_varied():
    [worked] = solve_variants(Coin(), Assignment(sweeps=1))
    assert answers(worked, "values") == {"a": -0.25}
    with pytest.raises(InputError, match="only 1 solvable"):
        list(solve_variants(Coin(), Assignment(variants=2, transitions=0)))
