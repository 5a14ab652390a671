from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from rlsim.core.explanation import TableEntry
from rlsim.drawing.board import Board, BoardMark, MarkTone
from rlsim.drawing.grid import PAINTER
from rlsim.drawing.grid.geometry import GridGeometry
from rlsim.drawing.primitives.latex import draw_formula
from rlsim.drawing.theme import DARK, LIGHT, PRINT
from rlsim.files.formats.builtin_worlds import builtin, builtin_names
from rlsim.runs.view_state import BoardLayer, ViewState
from rlsim.worlds.grid import Grid, edits
from rlsim.worlds.grid.maze import generate_maze

AREA = QRectF(0, 0, 800, 520)


@pytest.mark.parametrize("theme", [LIGHT, DARK, PRINT], ids=lambda theme: theme.name)
def test_the_first_screen_has_values_rewards_and_their_colours(picture, board_of, theme):
    drawn = picture(board_of("toy-grid"), theme)
    assert [drawn.texts((0, column)) for column in range(4)] == [["0.62"], ["0.80"], ["1.00"], ["+1"]]
    assert [drawn.fill(cell) for cell in ((0, 3), (1, 3), (1, 1))] == [
        colour.rgb() for colour in (theme.positive, theme.negative, theme.wall)
    ]
    assert "Exact answer V*" in drawn.texts()


@pytest.mark.parametrize("height", [3, 24], ids=["outlines", "one image"])
def test_every_tied_action_has_its_arrow(picture, board_of, height):
    grid = edits.resize(Grid(map=[".+", ".."], legend={"+": {"terminal": True}}, step_reward=-1), height, height)
    drawn = picture(board_of(grid), size=(800, 700))

    def symmetry(cell):
        """How much of the ink stays in place when up and right are swapped."""
        part = drawn.part(cell)[3:-3, 3:-3]
        ink = np.argwhere(part[: len(part) * 2 // 3 if height == 3 else None] != drawn.fill(cell))  # not the number
        ink = {(up, right) for up, right in (ink - [ink[:, 0].max(), ink[:, 1].min()]) * [-1, 1]}
        return len(ink & {point[::-1] for point in ink}) / len(ink)

    assert symmetry((1, 0)) > 0.8 > symmetry((1, 1))


@pytest.mark.parametrize("moves", [4, 8])
def test_each_action_has_its_number_where_a_click_finds_it(picture, board_of, moves):
    board = board_of(builtin("toy-grid").changed(moves=moves), layer="q")
    drawn = picture(board)
    written = [(at, text) for at, text in drawn.written if drawn.geometry.box((1, 2)).contains(at)]
    pairs = [PAINTER.entry_at(at, AREA, board).pair for at, _ in written]
    assert pairs == list(board.mdp.pairs(board.mdp.state_named("1,2")))
    assert [float(text.replace("−", "-")) for _, text in written] == pytest.approx(board.exact.q[pairs], abs=0.005)
    assert PAINTER.entry_at(drawn.geometry.box((1, 1)).center(), AREA, board) is None


def test_whole_exact_values_have_no_decimals_and_a_wide_grid_keeps_them_on_a_small_screen(picture, board_of):
    drawn = picture(board_of("cliff-walking"), size=(480, 380))
    assert (drawn.texts((3, 0)), drawn.texts((3, 1))) == (["−13"], ["−100"])
    assert "−15" in drawn.texts()


def test_a_number_too_long_for_its_place_loses_decimals_but_is_still_there(picture, board_of):
    board = board_of(builtin("cliff-walking").changed(gamma=0.99), layer="q")
    assert picture(board, size=(900, 520)).texts((3, 0)) == ["−12.2", "−112", "−13.1", "−13.1"]


def test_a_board_with_its_own_title_shows_its_own_number_on_a_goal(picture, board_of):
    board = board_of("toy-grid", "q-learning", 1)
    tables = replace(board.snapshot.tables, values=np.full(11, 0.25))
    drawn = picture(replace(board, snapshot=replace(board.snapshot, tables=tables), title="Learned reward"))
    assert drawn.texts((0, 3)) == ["0.25"]
    assert any(text.startswith("Learned reward") for text in drawn.texts())


def test_an_unvisited_cell_is_unknown_rather_than_zero(picture, board_of):
    drawn = picture(board_of("toy-grid", "q-learning", 1))
    assert (drawn.texts((0, 2)), drawn.fill((0, 2))) == (["?"], LIGHT.unknown.rgb())


def test_infinite_values_are_said_in_words(picture, board_of):
    drawn = picture(board_of(Grid(map=[".#S+"], legend={"+": {"terminal": True}}, gamma=1, step_reward=-1)))
    assert drawn.texts((0, 0)) == ["−∞ loses for ever"]


def test_the_update_has_the_formulas_colours(picture, board_of):
    board = board_of("toy-grid", "q-learning", 303)
    drawn, explanation, cell_of = picture(board), board.snapshot.explanation, board.subject.layout.cell_of
    assert drawn.cells_with(LIGHT.updated) == {cell_of(explanation.updated.state)}
    assert drawn.cells_with(LIGHT.source) == {cell_of(source.state) for source in explanation.sources}


def test_a_slip_shows_both_moves(picture, board_of):
    sure, slipping = (builtin("toy-grid").changed(slip=slip) for slip in (0, 1))
    assert {"meant", "slipped"} <= set(picture(board_of(slipping, "q-learning", 1)).texts())
    assert "slipped" not in picture(board_of(sure, "q-learning", 1)).texts()


def test_the_agent_glides_from_cell_to_cell(picture, board_of):
    board = board_of(Grid(map=["...", ".S.", "..."]), "q-learning", 1, hidden=["arrows", "values"])
    move, cell_of = board.snapshot.moves[-1], board.subject.layout.cell_of
    ends = {cell_of(move.state), cell_of(move.next_state)}
    standing = [picture(replace(board, motion=motion)).cells_with(LIGHT.ink) for motion in (0, 0.5, 1)]
    assert standing == [{cell_of(move.state)}, ends, {cell_of(move.next_state)}]


def test_marks_selection_and_faults_are_ringed(picture, board_of):
    drawn = picture(
        replace(board_of("toy-grid"), selected=0, marks=(BoardMark(TableEntry(5), "loses 2", MarkTone.BAD),))
    )
    assert (drawn.cells_with(LIGHT.accent), drawn.cells_with(LIGHT.bad) - {(0, 2)}) == ({(0, 0)}, {(1, 2)})
    assert "loses 2" in drawn.texts()
    assert picture(Board(Grid(map=["SJ#"], legend={"J": {"jump": "0,2"}}))).cells_with(LIGHT.bad) - {(0, 2)} == {(0, 1)}


@pytest.mark.parametrize("layer", BoardLayer)
def test_with_the_model_hidden_two_worlds_look_the_same_until_they_are_explored(picture, board_of, layer):
    toy = builtin("toy-grid")
    other = edits.paint(edits.erase(toy, [(0, 3)]), [(0, 2)], edits.add_keys(reward=50, wind="up"))
    first, second = (picture(board_of(grid, "q-learning", 1, layer=layer, hidden=["model"])) for grid in (toy, other))
    assert np.array_equal(first.pixels, second.pixels)
    assert first.fill((2, 0)) != first.fill((1, 1)) == first.fill((0, 3))


@pytest.mark.parametrize("layer", [BoardLayer.VALUES, BoardLayer.Q, BoardLayer.EXACT, BoardLayer.ERROR])
def test_with_values_and_arrows_hidden_the_discount_leaves_no_trace(picture, board_of, layer):
    grids = [builtin("four-by-three").changed(gamma=gamma) for gamma in (0.1, 1)]
    first, second = (picture(board_of(grid, layer=layer, hidden=["values", "arrows"])) for grid in grids)
    assert np.array_equal(first.pixels, second.pixels)


def test_text_appears_as_the_cells_of_a_large_grid_grow(picture, board_of):
    board = board_of(generate_maze(edits.resize(Grid.new(), 201, 201), 0))
    far = picture(board)
    near = picture(replace(board, view=ViewState(camera={"zoom": 30, "row": 0, "column": 0})))
    assert far.texts((0, 0)) == []
    assert (near.texts((0, 0)), near.fill((1, 1))) == (["−0.40"], LIGHT.wall.rgb())


def test_zooming_keeps_the_cell_under_the_pointer_and_panning_stops_at_the_edge():
    def geometry(camera):
        return GridGeometry(AREA, (300, 500), camera, LIGHT)

    point = QPointF(250, 200)
    zoomed = geometry(geometry({}).zoomed(20, point))
    assert zoomed.cell_at(point) == geometry({}).cell_at(point)
    panned = geometry(zoomed.panned(QPointF(1e6, 1e6)))
    assert (panned.rows.start, panned.columns.start, panned.size) == (0, 0, zoomed.size)


@pytest.mark.parametrize("name", builtin_names("grid"))
def test_every_layer_of_every_grid_stays_inside_any_rect(qapp, board_of, name):
    board, outside = board_of(name, "q-learning", 60), QColor("magenta").rgb()
    for layer, side in zip(BoardLayer, (1, 500, 40, 160, 340, 90), strict=True):
        image = QImage(side + 40, side + 40, QImage.Format.Format_RGB32)
        image.fill(outside)
        with QPainter(image) as qpainter:
            PAINTER.paint(qpainter, QRectF(20, 20, side, side), replace(board, view=ViewState(layer=layer)), LIGHT)
        drawn = np.frombuffer(image.constBits(), np.uint32).reshape(side + 40, -1) != outside
        assert drawn.sum() == drawn[20:-20, 20:-20].sum() >= (side > 1)


def test_a_formula_is_drawn_in_its_colours_and_shrinks_to_fit(qapp):
    image, rect = QImage(120, 80, QImage.Format.Format_RGB32), QRectF(0, 0, 120, 80)
    image.fill(LIGHT.panel)
    with QPainter(image) as qpainter:
        used = draw_formula(qpainter, rect, r"Q \leftarrow {\color{#0a7d38} R + Q}", 90, LIGHT.ink)
    assert used.width() == pytest.approx(120)
    assert {LIGHT.ink.rgb(), 0xFF0A7D38} <= set(np.frombuffer(image.constBits(), np.uint32).tolist())


def test_larger_text_drops_a_decimal_from_small_cells(picture, board_of):
    board = board_of("cliff-walking", "q-learning", 20_000)
    large = picture(board, LIGHT.scaled(1.5), (760, 230)).texts((2, 0))[0]
    assert len(large.partition(".")[2]) == 1
    assert len(picture(board, size=(900, 400)).texts((2, 0))[0].partition(".")[2]) == 2


def test_cells_with_no_arrow_are_explained_only_if_there_are_some(picture, board_of):
    for policy, said in ({"0,0": "right"}, True), ({"0,0": "right", "0,1": "right"}, False):
        board = board_of(Grid(map=("S.+",), legend={"+": {"terminal": True}}, policy=policy), layer="policy")
        assert any("acts at random" in text for text in picture(board).texts()) == said
