from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage, QPainter

from rlsim.core.explanation import TableEntry
from rlsim.core.progress import RunLimit
from rlsim.drawing.bandit.layout import BanditLayout
from rlsim.drawing.board import Board, BoardMark, MarkTone
from rlsim.drawing.graph.bar_chart import StateBarChart
from rlsim.drawing.graph.diagram import StateDiagram
from rlsim.drawing.graph.edge_routing import route_edges
from rlsim.drawing.graph.label_text import DiagramStyle
from rlsim.drawing.painter import painter_for
from rlsim.drawing.theme import DARK, LIGHT
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.options import RunOptions
from rlsim.runs.setup import RunSetup
from rlsim.runs.timeline.timeline import Timeline
from rlsim.runs.view_state import ViewState
from rlsim.worlds.bandit import Bandit
from rlsim.worlds.bandit.edits import set_reward
from rlsim.worlds.graph import Graph, edits
from rlsim.worlds.graph.transitions import TransitionRow, Transitions

pytestmark = pytest.mark.usefixtures("qapp")

RECT = QRectF(0, 0, 880, 520)


class Pen(QPainter):
    """A painter that remembers what it wrote."""

    def drawText(self, *arguments):
        self.words.append(arguments[-1])
        super().drawText(*arguments)


def draw(board, theme=LIGHT, rect=RECT):
    image = QImage(rect.size().toSize(), QImage.Format.Format_RGB32)
    image.fill(theme.panel)
    with Pen(image) as pen:
        pen.words = []
        painter_for(board.subject).paint(pen, rect, board, theme)
    return image, pen.words


def has_colour(image, colour):
    return (np.frombuffer(image.constBits(), np.uint32) == colour.rgba()).any()


def board_of(world, ticks=0, seed=0, algorithm="q-learning", **view):
    problem, snapshot = CompiledWorld(builtin(world) if isinstance(world, str) else world, seed), None
    if ticks:
        timeline = Timeline(RunSetup(problem, RunOptions(algorithms=(algorithm,), seed=seed)))
        timeline.advance(RunLimit(ticks=ticks), None)
        snapshot = timeline.snapshot()
    return Board(problem.subject, problem.mdp, problem.exact, snapshot, view=ViewState(**view))


def chain(count):
    rows = (TransitionRow(f"s{state}", "on", f"s{state + 1}", reward=-1.0) for state in range(count))
    return Graph(transitions=Transitions.of(rows), terminal=(f"s{count}",))


def many_arms():
    return Bandit.checked({"arms": [{"name": arm, "reward": {"distribution": "normal"}} for arm in range(100)]})


def test_football_shows_its_values_actions_and_rewards():
    assert {"5.10", "5.67", "6.30", "7.00", "up", "+3", "−2", "touchdown"} <= set(draw(board_of("football"))[1])


def test_values_are_revealed_one_state_at_a_time():
    words = draw(board_of("football", hidden={"values"}, revealed=("4",)))[1]
    assert "7.00" in words
    assert words.count("?") == 3


def test_a_hidden_model_shows_only_where_the_agent_has_been():
    assert not {"+7", "+3", "−2", "touchdown", "up"} & set(draw(board_of("football", hidden={"model"}))[1])
    assert {"+3", "field goal"} <= set(draw(board_of("football", 2000, hidden={"model"}))[1])


@pytest.mark.parametrize("name", ["football", "random-walk", "maximization-bias"])
@pytest.mark.parametrize("layer", ["values", "q"])
@pytest.mark.parametrize("rect", [RECT, QRectF(0, 0, 490, 350)], ids=["large", "small"])
def test_every_label_is_clear_of_the_others_and_can_be_clicked(name, layer, rect):
    board = board_of(name, layer=layer)
    diagram = StateDiagram(rect, board, LIGHT)
    boxes = [label.box for label in (*diagram.action_labels.values(), *diagram.outcome_labels)]
    assert all(sum(box.intersects(other) for other in boxes) == 1 and diagram.area.contains(box) for box in boxes)
    for pair in range(board.mdp.pair_count):
        assert diagram.entry_at(diagram.action_labels[pair].box.center()) == TableEntry(board.mdp.state_of[pair], pair)
    for state, each in enumerate(board.mdp.states):
        assert diagram.entry_at(diagram.state_box(each).center()) == TableEntry(state)


def test_an_edge_goes_round_a_state_in_its_way():
    graph = edits.add_action(chain(2).changed(positions={"s0": (0, 0), "s1": (1, 0), "s2": (2, 0)}), "s0", "s2")
    routing = route_edges(graph, DiagramStyle())
    route = next(route for route in routing.routes if route.action == "a1")
    assert np.abs(np.r_[route.stem, route.branches[0].path] - 1).min() > routing.radius


def test_faults_are_marked_in_place():
    image, words = draw(Board(edits.change_row(edits.add_state(Graph.new(), (3, 1)), 1, p=0.7)))
    assert {"sums to 1.2", "no way out"} <= set(words)
    assert has_colour(image, LIGHT.bad)


def test_the_gambler_is_a_chart_of_stakes_against_capital():
    board = board_of(builtin("gambler").as_graph().changed(axes=()))
    chart, mdp = StateBarChart(RECT, board, LIGHT), board.mdp
    image = draw(board)[0]
    x = chart.below.left() + 64.5 * chart.width
    spots = [QPointF(x, chart.below.bottom() - (stake - 0.5) * chart.height) for stake in range(1, 37)]
    dotted = [chart.entry_at(spot) for spot in spots if image.pixelColor(int(spot.x()), int(spot.y())) == LIGHT.ink]
    assert [(mdp.states[each.state], mdp.action_name(each.pair)) for each in dotted] == [
        ("64", stake) for stake in ("11", "14", "36")
    ]


def test_a_large_graph_is_a_table_that_turns_to_the_selected_state():
    words = draw(replace(board_of(chain(400)), selected=399))[1]
    assert {"s399", "−1.00"} <= set(words)
    assert "s0" not in words


@pytest.mark.parametrize("world", ["football", "gambler", chain(200), "ten-armed-testbed", many_arms()], ids=range(5))
def test_each_layer_has_a_picture_of_its_own_at_any_size(world):
    board = board_of(world, 300)
    layers = painter_for(board.subject).layers
    boards = [replace(board, view=ViewState(layer=layer), motion=0.5) for layer in layers]
    images = [draw(each, DARK)[0] for each in boards]  # an image's bits are freed with it
    assert len({bytes(image.constBits()) for image in images}) == len(layers)
    assert all(draw(each, LIGHT.scaled(2), QRectF(0, 0, 60, 40))[0].width() == 60 for each in boards)


@pytest.mark.parametrize("name", ["football", "three-armed-bandit"])
def test_the_update_and_marks_take_their_colours(name):
    board = replace(board_of(name, 1), marks=(BoardMark(TableEntry(0), "look here", MarkTone.BAD),))
    image, words = draw(board)
    assert "look here" in words
    assert has_colour(image, LIGHT.bad)
    assert has_colour(image, LIGHT.updated)
    assert has_colour(image, LIGHT.source) == (name == "football")  # a pull has no next state


def test_the_table_has_one_reward_and_unknowns_in_each_row():
    board = board_of("three-armed-bandit", 4, hidden={"means"})
    assert draw(board)[1].count("???") == 4 * 2
    assert BanditLayout(RECT, board, LIGHT).pulls.sum() == 4


@pytest.mark.parametrize("layer", ["values", "visits", "exact", "error", "policy"])
@pytest.mark.parametrize("ticks", [0, 30])
def test_nothing_drawn_depends_on_hidden_means(layer, ticks):
    """The same experience beside another truth."""
    board = board_of("three-armed-bandit", ticks)
    other = CompiledWorld(set_reward(board.subject, 0, 50.0))
    twin = replace(board, subject=other.subject, mdp=other.mdp, exact=other.exact)
    for hidden, same in ({"means"}, True), (set(), False):
        view = ViewState(layer=layer, hidden=hidden)
        assert (draw(replace(board, view=view))[0] == draw(replace(twin, view=view))[0]) == same


def test_the_testbed_shows_the_means_of_its_own_seed():
    boards = [board_of("ten-armed-testbed", seed=seed) for seed in (0, 1)]
    means = [BanditLayout(RECT, board, LIGHT).means for board in boards]
    assert means == [pytest.approx(board.exact.q) for board in boards]
    assert means[0] != means[1]


def coins():
    return Bandit.checked({"arms": [{"name": n, "reward": {"distribution": "bernoulli", "p": 0.6}} for n in "ABC"]})


def test_thompson_sampling_shows_each_posterior_and_the_one_before():
    board = board_of(coins(), 20, algorithm="thompson", hidden={"means"})

    def named(moves):
        paid = [[move.reward for move in moves if move.pair == arm] for arm in range(3)]
        return [f"Beta({1 + each.count(1)}, {1 + each.count(0)})" for each in paid]

    for shown, moves in (board, board.snapshot.moves), (replace(board, predicting=True), board.snapshot.moves[:-1]):
        assert [word for word in draw(shown)[1] if word.startswith("Beta")] == named(moves)
    assert np.argmax(board.snapshot.tables.beliefs.draws) == board.snapshot.moves[-1].pair
    assert not any("Beta" in word for word in draw(replace(board, view=ViewState(hidden={"values"})))[1])


@pytest.mark.parametrize("world", [coins(), "three-armed-bandit"], ids=["beta", "normal"])
def test_a_posterior_is_a_density_and_before_is_the_last_moment(world):
    earlier, now = (board_of(world, ticks, algorithm="thompson").snapshot.tables.beliefs for ticks in (29, 30))
    assert np.array(now.before) == pytest.approx(np.array(earlier.posteriors))
    for posterior in now.posteriors:
        means = np.linspace(*posterior.span, 2001)
        weights = posterior.density(means) * (means[1] - means[0])
        assert (weights.sum(), weights @ means) == pytest.approx((1, posterior.mean), abs=0.01)


def test_ucb_shows_each_bonus_and_marks_the_arm_that_it_pulls_next():
    board, after = (board_of("three-armed-bandit", ticks, algorithm="ucb", hidden={"means"}) for ticks in (12, 13))
    layout = BanditLayout(RECT, board, LIGHT)
    assert layout.bounds - layout.estimates == pytest.approx(2 * np.sqrt(np.log(13) / layout.pulls))
    assert f"{round(layout.bounds[after.snapshot.moves[-1].pair], 2):g} next" in draw(board)[1]


@pytest.mark.parametrize("algorithm", ["ucb", "thompson"])
@pytest.mark.parametrize("world", ["ten-armed-testbed", many_arms(), coins()], ids=range(3))
def test_beliefs_are_drawn_from_the_first_pull_at_any_size(algorithm, world):
    first, later = (board_of(world, ticks, algorithm=algorithm) for ticks in (1, 200))
    assert draw(first)[0] != draw(later, DARK)[0]
    assert draw(replace(first, predicting=True), LIGHT.scaled(2), QRectF(0, 0, 300, 500))[0].width() == 300


@pytest.mark.parametrize("size", [(720, 340), (700, 460), (800, 450), (900, 480), (1000, 520), (1100, 600), (500, 760)])
def test_doubling_down_keeps_blackjacks_numbers(size):
    for double_down, cells in (False, 210), (True, 290):
        words = draw(board_of(builtin("blackjack").changed(double_down=double_down)), rect=QRectF(0, 0, *size))[1]
        assert sum("." in word for word in words) >= 0.95 * cells
