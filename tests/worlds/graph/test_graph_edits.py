from itertools import combinations
from math import dist

import pytest

from rlsim.core.errors import InputError
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.worlds.graph import Graph, edits
from rlsim.worlds.graph.auto_layout import fits_diagram, state_positions
from rlsim.worlds.graph.transitions import TransitionRow, Transitions


def joined(*edges):
    return Graph(transitions=Transitions.of(TransitionRow(str(one), f"to {other}", str(other)) for one, other in edges))


def test_a_new_state_is_a_fault_until_it_has_an_action():
    graph = edits.add_state(Graph.new(), (3, 1))
    assert [fault.state for fault in graph.faults()] == ["C"]
    assert not edits.add_action(graph, "C", "goal").faults()
    assert not edits.toggle_terminal(graph, "C").faults()


def test_renaming_a_state_follows_it_everywhere():
    football = builtin("football").changed(policy={"3": "left"})
    renamed = edits.rename_state(edits.rename_state(football, "3", " middle "), "6", "win")
    assert renamed.state_names() == ["0", "1", "2", "middle", "4", "5", "win"]
    assert (renamed.start, renamed.policy, renamed.captions["win"]) == ("middle", {"middle": "left"}, "touchdown")
    assert edits.rename_state(edits.rename_state(renamed, "middle", "3"), "win", "6") == football


def test_renaming_an_action_follows_it_into_the_policy():
    graph = edits.rename_action(Graph.new().changed(policy={"A": "jump"}), "A", "jump", "leap")
    assert graph.transitions.action == ("walk", "leap", "leap", "walk")
    assert graph.policy == {"A": "leap"}


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda graph: edits.rename_state(graph, "A", "B"), "already named 'B'"),
        (lambda graph: edits.rename_state(graph, "A", " "), "needs a name"),
        (lambda graph: edits.rename_action(graph, "A", "jump", "walk"), "action of state 'A' is already named 'walk'"),
        (lambda graph: edits.set_probability(graph, 1, 1.5), "between 0 and 1"),
    ],
)
def test_a_bad_edit_is_refused(edit, message):
    with pytest.raises(InputError, match=message):
        edit(Graph.new())


def test_outcomes_keep_summing_to_one():
    graph = edits.add_outcome(Graph.new(), "A", "jump", "B")
    assert graph.transitions.p == pytest.approx((1, 1 / 3, 1 / 3, 1, 1 / 3))
    graph = edits.set_probability(graph, 1, 0.8)
    assert graph.transitions.p == pytest.approx((1, 0.8, 0.1, 1, 0.1))
    assert edits.delete_rows(graph, [1]).transitions.p == pytest.approx((1, 0.5, 1, 0.5))


def test_deleting_a_state_takes_its_edges_and_its_start():
    graph = edits.delete_state(Graph.new(), "A")
    assert (graph.state_names(), len(graph.transitions), graph.start) == (["B", "goal"], 1, None)


def test_a_state_outlives_its_last_edge():
    assert edits.delete_rows(joined("AB"), [0]).state_names() == ["A", "B"]


def test_starts_share_equally():
    both = edits.toggle_start(Graph.new(), "B")
    assert both.start == {"A": 0.5, "B": 0.5}
    assert edits.toggle_start(both, "A").start == edits.toggle_terminal(both, "A").start == "B"


def test_a_chain_is_laid_out_level_and_in_order():
    x, y = zip(*state_positions(joined("AB", "BC", "CD")).values(), strict=True)
    assert list(x) == sorted(x)
    assert max(y) - min(y) < 0.05


@pytest.mark.parametrize(
    "edges",
    [["AA"], ["AB", "CD", "EE"], [(0, leaf) for leaf in range(1, 25)], list(combinations(range(12), 2))],
    ids=["one", "parts", "star", "complete"],
)
def test_laid_out_states_keep_apart(edges):
    graph = joined(*edges)
    places = state_positions(graph)
    assert list(places) == graph.state_names()
    assert all(dist(one, other) > 0.9 for one, other in combinations(places.values(), 2))


def test_moving_one_state_leaves_the_others_where_the_layout_put_them():
    graph = joined("AB", "BC", "CA").changed(positions={"A": (5, 5)})
    assert state_positions(graph)["A"] == (5, 5)
    assert state_positions(edits.move_state(graph, "B", (9, 9))) == state_positions(graph) | {"B": (9, 9)}


def test_the_gambler_is_too_dense_for_a_diagram():
    assert fits_diagram(builtin("football"))
    assert not fits_diagram(builtin("gambler").as_graph())


@pytest.mark.parametrize("change", [{"reward": 7.0}, {"target": "goal"}, {"action": "run"}])
def test_an_edit_of_a_compiled_graph_compiles_as_a_fresh_one_does(change):
    graph = Graph.new()
    graph.compile()
    edited = edits.change_row(graph, 0, **change)
    ours, fresh = edited.compile(), edited.changed(transitions=Transitions.of(edited.transitions)).compile()
    assert ours.action_names == fresh.action_names
    assert [column.tolist() for column in ours.table] == [column.tolist() for column in fresh.table]
