"""Pictures of states with coordinates, and trajectories."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

import rlsim
from rlsim.core.explanation import TableEntry
from rlsim.drawing.colour_scale import ColourScale
from rlsim.drawing.coordinates.section import ACROSS, UP, Section, shown_axes
from rlsim.drawing.offscreen_board import offscreen_board
from rlsim.drawing.painter import painter_for
from rlsim.drawing.primitives.maps import action_styles, draw_heat_map, draw_policy_map
from rlsim.drawing.primitives.plane import Plane, PlaneAxis
from rlsim.drawing.racetrack.painter import TrackPicture
from rlsim.drawing.theme import LIGHT
from rlsim.drawing.trajectories import sampled_trajectories
from rlsim.runs.policy_history import earlier_policies
from rlsim.runs.view_state import BoardLayer, ViewState

pytestmark = pytest.mark.usefixtures("qapp")

RECT = QRectF(0, 0, 900, 600)


def board_of(world, snapshot=None, **view):
    return offscreen_board(rlsim.load(world).problem(), ViewState(**view), snapshot)


def painted(draw, rect=RECT):
    image = QImage(rect.size().toSize(), QImage.Format.Format_RGB32)
    image.fill(LIGHT.panel)
    with QPainter(image) as qpainter:
        draw(qpainter)
    return image


def image_of(board, rect=RECT):
    return painted(lambda qpainter: painter_for(board.subject).paint(qpainter, rect, board, LIGHT), rect)


def picture_of(board):
    return painter_for(board.subject).picture(RECT, board, board.mdp, LIGHT)


def corner_colour(image, cell):
    return image.pixelColor(int(cell.left() + 0.2 * cell.width()), int(cell.top() + 0.2 * cell.height()))


def test_maps_of_plain_arrays_have_their_first_row_at_the_bottom():
    plane = Plane(RECT, PlaneAxis("position", np.linspace(-1.2, 0.6, 3)), PlaneAxis("speed", np.array([-1, 1])), LIGHT)
    styles, scale = action_styles(["left", "right"], LIGHT), ColourScale(2)
    heat = painted(lambda qpainter: draw_heat_map(qpainter, plane, np.array([[-2, 0, np.nan], [0, 0, 2]]), scale))
    policy = painted(lambda qpainter: draw_policy_map(qpainter, plane, np.array([[0, 0, 0], [0, 0, 1]]), styles))
    found = [corner_colour(heat, plane.cell(*cell)) for cell in [(0, 0), (0, 2), (1, 2)]]
    assert found == [LIGHT.negative, LIGHT.unknown, LIGHT.positive]
    assert plane.cell(0, 0).top() > plane.cell(1, 0).top()
    assert [corner_colour(policy, plane.cell(row, 2)) for row in (0, 1)] == [style.colour for style in styles]
    assert tuple(plane.project(0.6, 1)) == pytest.approx(plane.cell(1, 2).center().toTuple())


@pytest.mark.parametrize("form", ["heat map", "policy map", "surface"])
def test_a_state_is_found_where_it_is_drawn(form):
    board = board_of("easy21", form=form, camera={"elevation": 90})
    picture, entry = picture_of(board), TableEntry(board.mdp.state_named("3,17"))
    assert picture.entry_at(picture.place_of(entry).center()) == entry


def test_the_gamblers_tied_stakes_each_have_a_dot():
    board = board_of("gambler")
    stakes, image, state = picture_of(board).panels[1], image_of(board), board.mdp.state_named("64")
    centres = {pair: stakes.place_of(TableEntry(state, pair)).center() for pair in board.mdp.pairs(state)}
    dotted = [
        pair for pair, centre in centres.items() if image.pixelColor(int(centre.x()), int(centre.y())) == LIGHT.ink
    ]
    assert list(map(board.mdp.action_name, dotted)) == ["11", "14", "36"]


def test_car_rental_shows_the_five_policies_of_figure_4_2():
    result = rlsim.run("car-rental", "policy-iteration:theta=1e-4", policy="painted")
    mdp, board = result.problem.mdp, board_of(result.world, result.snapshot)
    policies = earlier_policies(mdp, result.snapshot.tables)
    assert len(policies) == 5
    assert {mdp.action_name(pair) for pair in np.flatnonzero(policies[0])} == {"0"}
    np.testing.assert_array_equal(policies[-1], board.exact.best)
    assert len(picture_of(board).panels) == 6


@pytest.mark.parametrize(
    ("axes", "camera", "shown"),
    [
        ("abc", {}, [1, 0]),
        ("xyz", {}, [0, 1]),
        ("abc", {"a": 3}, [2, 1]),
        ("abc", {ACROSS: 0}, [0, 1]),
        ("abc", {UP: 1}, [0, 1]),
        ("abc", {ACROSS: 2, UP: 2}, [2, 1]),
        ("abc", {ACROSS: 7.5}, [1, 0]),
    ],
)
def test_the_axes_that_are_shown(axes, camera, shown):
    assert shown_axes(tuple(axes), camera, 2) == shown


def test_taxi_is_a_map_for_one_passenger_and_destination():
    gymnasium = pytest.importorskip("gymnasium")
    name = next(name for name in gymnasium.registry if name.startswith("Taxi"))
    board, env = (
        board_of(f"gymnasium:{name}", camera={"passenger": 4, "destination": 1}),
        gymnasium.make(name).unwrapped,
    )
    expected = [[env.encode(row, column, 4, 1) for column in range(5)] for row in range(5)]
    assert Section(board, board.mdp, 2).states[::-1].tolist() == expected
    following = replace(board, view=ViewState(), selected=env.encode(0, 0, 2, 3))
    assert Section(following, board.mdp, 2).caption == "passenger = 2, destination = 3"


@pytest.mark.parametrize("name", ["easy21", "random-walk-19", "recycling-robot", "access-control", "racetrack"])
def test_every_form_and_layer_can_be_drawn_and_hides_what_is_hidden(name):
    world = rlsim.load(name, **{"track": ["...F", "S..#"]} if name == "racetrack" else {})
    first, second = (rlsim.run(world, "q-learning", steps=300, seed=seed).snapshot for seed in (0, 1))
    first, second = (replace(each, agent=None, upcoming=None, explanation=None, moves=()) for each in (first, second))
    for form in painter_for(world.subject).forms_for(board_of(world)):
        for layer in BoardLayer:
            image_of(board_of(world, first, form=form, layer=layer), QRectF(0, 0, 150, 90))
        assert image_of(board_of(world, first, form=form)) != image_of(board_of(world, second, form=form))
        hidden = [image_of(board_of(world, each, form=form, hidden={"values", "arrows"})) for each in (first, second)]
        assert hidden[0] == hidden[1]


def test_a_cell_of_the_track_stands_for_the_speed_that_a_learner_knows_best():
    world = rlsim.load("racetrack", track=["S.........F"])
    snapshot = rlsim.run(world, "mc-on-policy", episodes=200).snapshot
    picture = TrackPicture(RECT, board_of(world, snapshot), LIGHT)
    shown = picture.entry_at(picture.planes[0].cell(0, 6).center()).state
    there = [state for state, name in enumerate(world.states) if name.startswith("0,6,")]
    assert snapshot.tables.visits[shown] == snapshot.tables.visits[there].max()
    assert snapshot.tables.values[shown] < snapshot.tables.values[there].max()


def test_trajectories_follow_the_policy_that_is_shown():
    def routes(world, **view):
        board = board_of(world, **view)
        return [[board.mdp.states[state] for state in each] for each in sampled_trajectories(board, 2)]

    along_the_edge = ["3,0", *(f"2,{column}" for column in range(12)), "3,11"]
    assert routes("cliff-walking") == [along_the_edge] * 2
    assert routes(rlsim.load("cliff-walking", policy={"3,0": "up"}), layer="policy") == [["3,0", "2,0"]] * 2
    assert routes("cliff-walking", hidden={"arrows"}) == []
    assert image_of(board_of("cliff-walking", trajectories=1)) != image_of(board_of("cliff-walking"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"at": {"dealers card": 1}}, "Did you mean"),
        ({"at": {"dealer's card": 11}}, "runs from 1 to 10"),
        ({"trajectories": 3}, "only on a grid or a racetrack"),
        ({"form": "policies"}, "no form 'policies'"),
    ],
)
def test_render_refuses_a_view_that_the_world_lacks(tmp_path, options, message):
    with pytest.raises(rlsim.InputError, match=message):
        rlsim.render("easy21", tmp_path / "picture.png", **options)
