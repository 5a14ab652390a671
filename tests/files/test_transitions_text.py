import json

import pytest

from benchmarks.worlds import random_mdp
from rlsim.files.world_file import subject_data, subject_from, world_text
from rlsim.worlds.graph import Graph
from rlsim.worlds.graph.transitions import Transition, Transitions
from rlsim.worlds.rewards import Normal

AWKWARD = [
    Transition('say "a, b"\n', "\\", "é\0", 1e-7, -1e22, ends=True),
    Transition("Infinity", "go", "NaN", 0.0, 3),
    Transition("A", "go", "B"),
]


@pytest.mark.parametrize(
    "graph",
    [
        Graph(),
        Graph(transitions=Transitions.of(AWKWARD)),
        Graph(transitions=Transitions.of([*AWKWARD, Transition("B", "draw", "A", reward=Normal(mean=1))])),
        random_mdp(700),
    ],
)
def test_a_graphs_text_holds_its_data_and_reads_back(graph):
    data = json.loads(world_text(graph))
    assert list(data.items()) == list(subject_data(graph).items())
    assert subject_from(data).transitions == graph.transitions
