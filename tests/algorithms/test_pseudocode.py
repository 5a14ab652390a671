"""Pseudocode and backup diagrams follow the settings."""

from itertools import pairwise

import pytest

from rlsim.algorithms.catalogue import ALGORITHMS, choose
from rlsim.core.backup_diagram import parse_backup
from rlsim.drawing.backup_diagram import lay_out


@pytest.mark.parametrize(
    ("text", "shown", "absent"),
    [
        ("q-learning", "Q(S, A) ← Q(S, A) + α [R + γ max_{a} Q(S′, a) − Q(S, A)]", "softmax"),
        ("sarsa", "ε-greedy", "max"),
        ("sarsa:exploration=softmax", "softmax", "ε"),
        ("q-learning:initial=-2.5", "Q(s, a) ← −2.5", "← 0"),
        ("dqn", "Q(S′, argmax_{a} Q(S′, a; θ); θ^{−})", "γ max"),
        ("dqn:double=false", "γ max_{a} Q(S′, a; θ^{−})", "argmax"),
        ("dqn:target_network=false,replay=false", "γ max_{a} Q(S′, a; θ)", "θ^{−}"),
        ("td-prediction", "V(S) ← V(S) + α [R + γ V(S′) − V(S)]", "z"),
        ("td-prediction:lambda=0.5,traces=replacing", "z(S) ← 1", "z(S) + 1"),
        ("mc-prediction:visits=every", "V(S) ← V(S) + α [G − V(S)]", "first visit"),
        ("reinforce:baseline=false", "δ ← G", "V(S)"),
        ("value-iteration", "V_{k+1}(s) ← max_{a}", "γ V(s′)"),
        ("value-iteration:sweep=in-place", "γ V(s′)", "V_{k}"),
        ("sgd", "θ ← θ − lr·∇L", "G"),
    ],
)
def test_pseudocode_follows_the_settings(text, shown, absent):
    lines = "\n".join(choose(text).pseudocode)
    assert shown in lines
    assert absent not in lines


@pytest.mark.parametrize("name", ALGORITHMS)
def test_every_name_is_filled_in_and_every_diagram_has_room_for_its_nodes(name):
    choice = choose(name)
    assert "$" not in "".join(choice.pseudocode)
    for row in (row for tree in choice.backup for row in lay_out(tree)):
        assert all(right.x - left.x > 1 for left, right in pairwise(row))


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        ("state max states", [1, 3, 6]),
        ("action (state actions)*2", [1, 1, 3, 1, 3]),
        ("action (state action)*9", [1] * 6),
        ("state max states max states action ... end", [1, 3, 6, 12, 24, 1, 1, 1]),
    ],
)
def test_branches_grow_from_every_branch_and_a_sample_from_one(text, counts):
    [tree] = parse_backup(text)
    assert list(map(len, lay_out(tree))) == counts


def test_the_diagram_follows_n_and_lambda():
    assert [tuple(tree.levels) for tree in choose("n-step-sarsa:n=1").backup] == [("action", "state", "action")]
    assert [tree.weight for tree in choose("td-prediction").backup] == [""]
    assert [tree.weight for tree in choose("td-prediction:lambda=0.5").backup][:2] == ["1−λ", "(1−λ)λ"]
