import json

import pytest

from benchmarks.worlds import random_mdp
from rlsim.files.formats.world_file import subject_data, subject_from_data, world_text
from rlsim.worlds.graph import Graph
from rlsim.worlds.graph.transitions import TransitionRow, Transitions
from rlsim.worlds.rewards import Normal

AWKWARD = [
    TransitionRow('say "a, b"\n', "\\", "é\0", 1e-7, -1e22, ends=True),
    TransitionRow("Infinity", "go", "NaN", 0.0, 3),
    TransitionRow("A", "go", "B"),
]


@pytest.mark.parametrize(
    "graph",
    [
        Graph(),
        Graph(transitions=Transitions.of(AWKWARD)),
        Graph(transitions=Transitions.of([*AWKWARD, TransitionRow("B", "draw", "A", reward=Normal(mean=1))])),
        random_mdp(700),
    ],
)
def test_a_graphs_text_holds_its_data_and_reads_back(graph):
    data = json.loads(world_text(graph))
    assert list(data.items()) == list(subject_data(graph).items())
    assert subject_from_data(data).transitions == graph.transitions
