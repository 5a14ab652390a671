from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from rlsim.drawing.board import Board
from rlsim.drawing.graph import edge_routing
from rlsim.drawing.graph.diagram import StateDiagram
from rlsim.drawing.graph.label_text import DiagramStyle
from rlsim.drawing.primitives.text import record_text_boxes
from rlsim.drawing.theme import LIGHT
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.view_state import ViewState
from rlsim.worlds.graph import Graph
from rlsim.worlds.graph.auto_layout import state_positions
from rlsim.worlds.graph.transitions import TransitionRow, Transitions

pytestmark = pytest.mark.usefixtures("qapp")

NAMES = ["A", "B", "7", "phone", "class 1", "class 2", "asleep", "W", "left end", "x,y", "waiting for parts", "n" * 40]
ACTIONS = ["a", "study", "recharge the battery"]
POINTS = st.tuples(*[st.integers(-8, 8).map(lambda each: each / 4)] * 2)


@st.composite
def graphs(draw):
    """Up to 12 states, anywhere and even on one another, with loops, parallel arrows and dragged labels."""
    names = draw(st.permutations(NAMES))[: draw(st.integers(1, 12))]
    live, rows = names[: draw(st.integers(max(len(names) - 2, 1), len(names)))], []
    for source in live:
        for action in ACTIONS[: draw(st.integers(1, 3))]:
            targets = draw(st.lists(st.sampled_from(names), min_size=1, max_size=3))
            rewards = st.sampled_from([0.0, 1.0, -123.456])
            rows += [TransitionRow(source, action, each, 1 / len(targets), draw(rewards)) for each in targets]
    return Graph(
        transitions=Transitions.of(rows),
        terminal=tuple(names[len(live) :]),
        start=live[0],
        positions=draw(st.dictionaries(st.sampled_from(names), POINTS)),
        captions=draw(st.dictionaries(st.sampled_from(names), st.just("a few words"), max_size=2)),
        label_offsets=draw(
            st.dictionaries(st.sampled_from(live), st.fixed_dictionaries({"a": st.tuples(POINTS, POINTS)}))
        ),
    )


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    graphs(),
    st.sampled_from([(720, 340), (500, 600), (1800, 950)]),
    st.sampled_from([ViewState(), ViewState(layer="q"), ViewState(hidden={"means"})]),
)
def test_nothing_overlaps_or_leaves_the_canvas(graph, size, view):
    problem, image = CompiledWorld(graph), QImage(*size, QImage.Format.Format_RGB32)
    diagram = StateDiagram(QRectF(image.rect()), Board(graph, problem.mdp, problem.exact, view=view), LIGHT)
    labels = *diagram.action_labels.values(), *diagram.outcome_labels
    notes = [diagram.box_around(note.centre, note.size) for note in diagram.routing.notes.values()]
    boxes = [label.box for label in labels] + notes
    states = [diagram.state_box(name) for name in diagram.names]
    assert len(diagram.action_labels) == problem.mdp.pair_count
    assert not any(one.intersects(other) for one, other in combinations(boxes, 2))
    assert not any(box.intersects(state) for box in boxes for state in states)
    places = diagram.routing.places.values()
    assert all(abs(one - other) > 2 * diagram.routing.radius for one, other in combinations(places, 2))
    assert all(map(diagram.area.contains, boxes + states))
    for route in diagram.routing.routes:
        for path in route.stem, *(branch.path for branch in route.branches):
            assert all(diagram.area.contains(diagram.point(place)) for place in path)
    with record_text_boxes() as written, QPainter(image) as qpainter:
        diagram.draw(qpainter)
    assert not any(one.intersects(other) for one, other in combinations(written, 2))


@settings(max_examples=8, deadline=None, derandomize=True)
@given(graphs(), POINTS)
def test_a_diagram_is_the_same_whatever_was_drawn_before(graph, place):
    def paths(each):
        edge_routing._routing.cache_clear()
        routes = edge_routing.route_edges(each, DiagramStyle()).routes
        return [(branch.row, branch.transition, branch.path.tolist()) for route in routes for branch in route.branches]

    positions = state_positions(graph)
    paths(graph.changed(positions=positions))
    edited = graph.changed(positions=positions | {list(positions)[-1]: place})
    recalled = paths(edited)
    edge_routing._earlier_routes.cache_clear()
    assert recalled == paths(edited)


def test_the_labels_of_a_large_diagram_stay_among_its_states():
    def name(x, y):
        return f"{x},{y}"

    cells = [(x, y) for x in range(9) for y in range(8)]
    ways = [(x, y, min(x + across, 8), min(y + 1 - across, 7)) for x, y in cells for across in (0, 1)]
    rows = [TransitionRow(name(x, y), action, name(*to), 0.5, -1.0) for action in "ab" for x, y, *to in ways]
    graph = Graph(transitions=Transitions.of(rows), start="0,0", positions={name(*at): at for at in cells})
    routing = StateDiagram(QRectF(0, 0, 600, 350), Board(graph), LIGHT).routing
    assert max(abs(route.hub - routing.places[route.source]) for route in routing.routes) < 1.5
