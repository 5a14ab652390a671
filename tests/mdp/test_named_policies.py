import pytest

from rlsim.core.errors import InputError
from rlsim.mdp.policies import named_policy, painted_policy, policy_from_names
from rlsim.worlds.grid import Grid

MDP = Grid(map=("..#", "...")).compile()
UNUSABLE = [
    ("0,2", "up", "no state '0,2'"),
    ("0,3", "up", "no state '0,3'"),
    ("01,0", "up", "no state '01,0'"),
    ("1,0;1,1", "up", "no state '1,0;1,1'"),
    ("1,0", "jump", "no action 'jump'"),
    ("1,0", {"up": 0.5}, "sum to 1"),
    ("1,0", {"up": 1.5, "down": -0.5}, "at least 0"),
    ("1,0", {}, "sum to 1"),
]


@pytest.mark.parametrize(("name", "choice", "cause"), UNUSABLE)
def test_an_unusable_entry_is_refused_in_a_given_policy_and_ignored_in_a_painted_one(name, choice, cause):
    usable = {"0,0": "left", "1,2": {"right": 0.25, "down": 0.75}}
    with pytest.raises(InputError, match=cause):
        policy_from_names(MDP, usable | {name: choice}, partial=True)
    policy, decided = painted_policy(MDP, usable | {name: choice})
    assert policy.tolist() == [0, 0, 0, 1, *[0.25] * 12, 0, 0.25, 0.75, 0]
    assert named_policy(MDP, policy, decided) == usable
