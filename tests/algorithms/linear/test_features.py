"""Each kind of features against its definition."""

import math
import re
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rlsim.algorithms.features.catalogue import FeatureParameters
from rlsim.algorithms.features.feature_map import FeatureMap
from rlsim.algorithms.features.kind import StateSpace
from rlsim.core.errors import InputError
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.worlds.graph import edits
from tests.running import graph, ran

CAR = StateSpace.of(CompiledWorld(builtin("mountain-car")).dynamics)
CHAIN = ("A", "go", "B", 0), ("A", "stop", "end", 1), ("B", "go", "end", 2)


def features(space, name, actions=0, **sizes):
    space = space if isinstance(space, StateSpace) else StateSpace.of(space.compile())
    return FeatureMap(FeatureParameters.checked({"features": name, **sizes}), space, actions)


def chain(typed):
    return graph(*CHAIN, states=["A", "B", "end"], terminal=["end"], start="A", features=typed)


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.floats(-2, 2), st.floats(-0.1, 0.1))
def test_each_kind_is_what_its_definition_says(position, velocity):
    def x(name, **sizes):
        return features(CAR, name, **sizes).at(np.array([[position, velocity]])).toarray()[0]

    u, v = ((np.array([position, velocity]) - CAR.low) / (CAR.high - CAR.low)).clip(0, 1)
    orders = list(product(range(3), repeat=2))
    assert x("raw").tolist() == [position, velocity, 1]
    assert x("polynomial", degree=2) == pytest.approx([u**i * v**j for i, j in orders])
    assert x("fourier", degree=2) == pytest.approx([math.cos(math.pi * (i * u + j * v)) for i, j in orders])
    assert np.flatnonzero(x("groups", groups=4)).tolist() == [4 * min(int(4 * u), 3) + min(int(4 * v), 3)]
    tiles = x("tiles", tilings=4, tiles=5).reshape(4, 6, 6)
    assert np.argwhere(tiles).tolist() == [[t, int(5 * u + t / 4), int(5 * v + 3 * t % 4 / 4)] for t in range(4)]


def test_ten_groups_of_the_long_walk_are_its_hundreds():
    walk = features(builtin("random-walk-1000"), "groups")
    mdp = walk.space.mdp
    groups = walk.matrix.toarray()[[mdp.state_named(str(number)) for number in range(1, 1001)]].argmax(axis=1)
    assert groups.tolist() == np.repeat(np.arange(10), 100).tolist()


def test_a_world_types_its_features_by_state_or_by_action():
    by_state = features(chain({"A": [1, 0], "B": [0, 2]}), "world", actions=2)
    assert (by_state.matrix.toarray().tolist(), by_state.shape) == ([[1, 0], [0, 2], [0, 0]], (2, 2))
    for typed in {"stop": [3, 4], "go": [1, 2]}, [[1, 2], [3, 4]]:
        by_action = features(chain({"A": typed, "B": [5, 6]}), "world", actions=2)
        assert (by_action.matrix.toarray().tolist(), by_action.shape) == ([[1, 2], [3, 4], [5, 6]], (2,))


def test_typed_features_follow_a_renamed_state_and_action():
    world = chain({"A": {"go": [1], "stop": [2]}, "B": [3]})
    world = edits.rename_action(edits.rename_state(world, "B", "C"), "A", "go", "walk")
    assert world.features == {"A": {"walk": (1,), "stop": (2,)}, "C": (3,)}


@pytest.mark.parametrize(
    ("world", "text", "message"),
    [
        ("cart-pole", "semi-gradient-sarsa:features=tiles,tiles=1000", "16,064,096,064,016 weights"),
        ("cart-pole", "semi-gradient-sarsa:features=fourier,degree=10000000", "more than 10^15 weights"),
        ("cart-pole", "semi-gradient-td:features=fourier,degree=20", "194,481 features active at once"),
        ("cart-pole", "lstd:features=tiles", "at most 2,000. These are 52,488"),
        ("cart-pole", "semi-gradient-sarsa:features=one-hot", "one-hot needs a world with finitely many states"),
        ("toy-grid", "tdc:features=world", "no features of its own"),
        ("short-corridor", "tdc:features=world", "typed for each action"),
        ("baird", "tdc:features=world,weights=1,2,3", "3 are given, and these features have 8"),
        ("baird", "tdc:weights=one", "one number for all the weights"),
        (chain({"A": [1, 0]}), "tdc:features=world", "state 'B': it has none"),
        (chain({"A": [1, 0], "B": [1]}), "tdc:features=world", "state 'B': it has 1 numbers"),
        (chain({"A": {"go": [1]}, "B": [1]}), "differential-sarsa:features=world", "each of its actions, go, stop"),
    ],
)
def test_features_that_cannot_be_made_are_refused(world, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        ran(world, text, steps=1)
