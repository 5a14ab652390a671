"""The picture of the cliff: its routes, its colours, and what its figures state."""

import re
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QRectF

import rlsim
from rlsim.drawing.export.figure import board_figure, figure_image
from rlsim.drawing.grid.paint_context import GridContext
from rlsim.drawing.grid.route import greedy_route
from rlsim.drawing.offscreen_board import solved_board
from rlsim.drawing.shared_scale import shared_limits
from rlsim.drawing.theme import LIGHT
from rlsim.drawing.visibility import visible_data
from rlsim.runs.view_state import BoardLayer, Hideable

RECT = QRectF(0, 0, 900, 400)


def board_of(result):
    return solved_board(result.problem, result.snapshot)


@pytest.fixture
def cliff(qapp):
    return board_of(rlsim.solve("cliff-walking"))


def names(board, route):
    return [board.mdp.states[move.next_state] for move in route.moves]


def test_the_optimal_route_hugs_the_cliff_and_leaves_it_when_moves_slip(cliff):
    route = GridContext(RECT, cliff, LIGHT).route
    assert names(cliff, route) == [*(f"2,{column}" for column in range(12)), "3,11"]
    slippery = board_of(rlsim.solve(rlsim.load("cliff-walking").changed(slip=0.2)))
    safer = names(slippery, GridContext(RECT, slippery, LIGHT).route)
    assert (safer[-1], "2,6" in safer) == ("3,11", False)


def test_a_route_that_comes_back_is_said_to_loop_and_indifference_has_none(cliff):
    mdp = cliff.mdp
    route = greedy_route(mdp, (mdp.action == 0).astype(float))
    assert (names(cliff, route), route.loops) == (["2,0", "1,0", "0,0", "0,0"], True)
    for arrows in np.ones(mdp.pair_count), np.full(mdp.pair_count, 0.25), np.zeros(mdp.pair_count):
        assert not greedy_route(mdp, arrows).moves


@pytest.mark.parametrize("hidden", [Hideable.ARROWS, Hideable.MODEL, Hideable.EXACT])
def test_the_route_gives_nothing_away(cliff, hidden):
    board = replace(cliff, view=cliff.view.changed(hidden={hidden}))
    assert not GridContext(RECT, board, LIGHT).route.moves


def test_the_cliff_has_a_colour_that_no_value_has(cliff):
    context = GridContext(RECT, cliff, LIGHT)
    fills = context.fills.reshape(4, 12)
    assert set(fills[3, 1:11]) == {LIGHT.hazard.rgba()}
    assert LIGHT.hazard.rgba() not in LIGHT.value_pixels(np.linspace(-1, 1, 999))
    assert not context.scale.clipped


def test_boards_share_the_widest_scale_of_the_same_quantity(cliff):
    costly = board_of(rlsim.solve(rlsim.load("cliff-walking").changed(step_reward=-2)))
    visits = replace(cliff, view=cliff.view.changed(layer=BoardLayer.VISITS))
    assert visible_data(cliff).scale.limit == 15
    assert shared_limits([cliff, costly, visits]) == [30, 30, None]
    pinned = [replace(board, colour_limit=30.0) for board in (cliff, costly)]
    assert figure_image(board_figure([cliff, costly]), 400) == figure_image(board_figure(pinned), 400)


def test_a_picture_of_a_result_has_no_agent(qapp):
    board = board_of(rlsim.run("cliff-walking", "q-learning", steps=30))
    empty = replace(board, snapshot=replace(board.snapshot, moves=(), agent=None))
    moving, still, without = (
        figure_image(board_figure(each), 500) for each in (replace(board, still=False), board, empty)
    )
    assert still == without != moving


def test_exported_curves_label_their_axes_and_state_their_parameters_and_smoothing(qapp, tmp_path):
    curves = rlsim.compare("cliff-walking", ["sarsa:alpha=0.5", "q-learning:epsilon=0.2"], episodes=200, runs=2, seed=7)
    curves.save(tmp_path / "curves.svg")
    text = "".join(re.findall(r">([^<]+)</text>", (tmp_path / "curves.svg").read_text("utf-8"))).replace(" ", "")
    for stated in (
        "episode Return",
        "Cliff walking: γ = 1, step reward = −1, slip = 0, seed 7",
        "Sarsa: α = 0.5, ε = 0.1",
        "Q-learning: α = 0.1, ε = 0.2",
        "Each point is the mean of 4 episodes.",
    ):
        assert stated.replace(" ", "") in text
