import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtWidgets import QCheckBox

from rlsim.gui.canvases.grid import GridCanvas, GridPalette
from rlsim.runs.view_state import BoardLayer
from rlsim.worlds.grid import Grid, Tile, edits
from rlsim.worlds.rewards import Normal

Key, Modifier, Button = Qt.Key, Qt.KeyboardModifier, Qt.MouseButton


class GridHarness:
    def __init__(self, qtbot, session, settle):
        self.qtbot, self.session, self.settle = qtbot, session, lambda: settle(session)
        self.canvas = GridCanvas(session)
        self.palette = GridPalette(self.canvas)
        self.told = []
        session.told.connect(lambda message, wrong: self.told.append(message))
        for widget in self.canvas, self.palette:
            qtbot.addWidget(widget)
            widget.show()
        self.canvas.resize(800, 520)

    @property
    def grid(self):
        return self.session.document.subject

    def at(self, cell, side=(0, 0)):
        geometry = self.canvas.grid_geometry
        return (geometry.box(cell).center() + QPointF(*side[::-1]) * 0.3 * geometry.size).toPoint()

    def take(self, tool):
        self.qtbot.mouseClick(self.palette.tools.buttons[tool], Button.LeftButton)

    def drag(self, *cells, side=(0, 0), modifier=Modifier.NoModifier):
        self.qtbot.mousePress(self.canvas, Button.LeftButton, modifier, self.at(cells[0], side))
        for cell in cells[1:]:
            self.qtbot.mouseMove(self.canvas, self.at(cell))
        self.canvas.repaint()
        self.qtbot.mouseRelease(self.canvas, Button.LeftButton, modifier, self.at(cells[-1]))
        self.settle()

    def press(self, *keys, modifier=Modifier.NoModifier):
        for key in keys:
            self.qtbot.keyClick(self.canvas, key, modifier)
        self.settle()

    def type(self, field, text):
        field.selectAll()
        self.qtbot.keyClicks(field, text)
        self.qtbot.keyClick(field, Key.Key_Return)
        self.settle()

    def value(self, name):
        board = self.session.board
        return board.exact.values[board.mdp.state_named(name)]


@pytest.fixture
def user_of(qtbot, open_session, settle):
    return lambda grid: GridHarness(qtbot, open_session(grid), settle)


@pytest.fixture
def user(user_of):
    return user_of("toy-grid")


def test_a_dragged_wall_has_no_gaps_changes_the_answer_and_is_one_undo_step(user):
    user.take("wall")
    user.drag((0, 0), (0, 2))
    assert user.grid.map == ("###+", ".#.-", "S...")
    assert user.value("1,2") == pytest.approx(-1)
    user.session.document.undo_stack.undo()
    assert user.grid.map[0] == "...+"


def test_a_stroke_that_begins_on_its_own_tile_takes_only_that_away(user):
    user.take("wall")
    user.drag((1, 1), (1, 3))
    assert user.grid.map[1] == "...-"


@pytest.mark.parametrize(
    ("tool", "cell", "tile"),
    [
        ("goal", (0, 0), Tile(terminal=True, reward=1)),
        ("pit", (1, 1), Tile(terminal=True, reward=-1)),
        ("reward", (2, 0), Tile(start=True, reward=0.5)),
        ("wind", (0, 0), Tile(wind="up")),
        ("erase", (0, 3), Tile()),
    ],
)
def test_each_tool_paints_its_tile(user, tool, cell, tile):
    user.take(tool)
    user.drag(cell)
    assert user.grid.layout.tile(cell) == tile


def test_the_start_moves_unless_shift_adds_one(user):
    user.take("start")
    user.drag((2, 0), (0, 0))
    user.drag((2, 3), modifier=Modifier.ShiftModifier)
    assert user.grid.map == ("S..+", ".#.-", "...S")


def test_a_brush_takes_a_distribution_and_refuses_nonsense_in_place(user):
    user.take("goal")
    control = user.palette.settings.controls["reward"]
    user.type(control.field, "N(2, 1)")
    user.type(control.field, "lots")
    assert "'lots' is not a reward" in control.problem.text()
    user.drag((0, 0))
    assert user.grid.layout.tile((0, 0)).reward == Normal(mean=2, sd=1)


def test_selected_cells_take_a_reward_and_walls_stay(user):
    user.drag((0, 0), (1, 1))
    user.type(user.palette.selected.reward, "-3")
    assert user.grid.map[:2] == ("$$.+", "$#.-")
    assert user.grid.legend["$"] == Tile(reward=-3)


def test_a_click_selects_the_state(user):
    user.drag((1, 2))
    assert user.session.board.mdp.states[user.session.board.selected] == "1,2"


def test_selected_cells_become_a_cliff(user):
    user.drag((2, 1), (2, 2))
    user.take("jump")
    user.type(user.palette.settings.controls["reward"].field, "-100")
    user.drag((2, 2), (2, 0))
    assert {user.grid.layout.tile((2, column)) for column in (1, 2)} == {Tile(jump="start", reward=-100)}
    assert "jumps to the start" in user.canvas.tooltip(QPointF(user.at((2, 1))))


@pytest.mark.parametrize(
    ("tool", "cells", "message"),
    [
        ("jump", [(0, 0), (1, 1)], "cannot stand in 1,1"),
        ("jump", [(0, 0)], "needs two cells"),
        ("toll", [(0, 0), (2, 2)], "no single move"),
    ],
)
def test_an_impossible_link_is_explained_and_changes_nothing(user, tool, cells, message):
    user.take(tool)
    user.drag(*cells)
    assert message in user.told[-1]
    assert not user.session.document.modified


def test_one_move_gets_a_reward_and_loses_it_again(user):
    user.take("toll")
    user.drag((0, 0), (0, 1))
    assert [(move.origin, move.to, move.reward) for move in user.grid.move_rewards] == [("0,0", "0,1", -1)]
    user.drag((0, 0), (0, 1))
    assert user.grid.move_rewards == ()


def test_a_policy_is_painted_along_a_route_and_by_sides(user):
    user.take("policy")
    user.drag((2, 0), (0, 0), (0, 3))
    user.drag((2, 0), side=(0, 1), modifier=Modifier.ShiftModifier)
    along = dict.fromkeys(["0,0", "0,1", "0,2"], "right")
    assert user.grid.policy == {"2,0": {"up": 0.5, "right": 0.5}, "1,0": "up", **along}
    assert user.session.view.layer is BoardLayer.POLICY
    assert user.session.board.painted.values[0] == pytest.approx(0.62)
    user.take("erase")
    user.drag((2, 0))
    assert ("2,0" in user.grid.policy, user.grid.map[2]) == (False, "S...")


def test_everything_can_be_painted_by_keys(user):
    user.take("wall")
    user.press(Key.Key_Right, modifier=Modifier.ControlModifier)
    user.press(Key.Key_Right, modifier=Modifier.ShiftModifier)
    user.press(Key.Key_Return)
    assert user.grid.map[0] == "##.+"
    user.press(Key.Key_Delete)
    user.take("jump")
    user.press(Key.Key_Return)
    user.press(Key.Key_Down, Key.Key_Down, modifier=Modifier.ControlModifier)
    user.press(Key.Key_Return)
    assert (user.grid.map[0], user.grid.legend["J"]) == ("JJ.+", Tile(jump="2,1"))
    user.take("policy")
    user.press(Key.Key_Return, Key.Key_Return)
    assert user.grid.policy == {"2,1": "right"}


def test_keys_and_clicks_drive_the_agent_to_an_exit(user_of):
    user = user_of(Grid(map=["S.+"], legend={"+": {"terminal": True, "reward": 1}}, rewards="in-state"))
    user.press(Key.Key_Right)
    user.take("drive")
    user.drag((0, 2))
    user.press(Key.Key_Up)
    board = user.session.board
    assert [board.mdp.action_name(move.pair) for move in board.snapshot.moves] == ["right", "right", "exit"]


def test_size_bumps_and_mazes(user):
    controls = user.palette.map.controls
    user.type(controls["rows"].field, "7")
    user.type(controls["bump"].field, "-5")
    user.type(controls["columns"].field, "9999999")
    assert "4,000,000" in controls["columns"].problem.text()
    user.palette.maze_button.click()
    assert (user.grid.layout.shape, user.grid.bump_reward, user.grid.map[1][1]) == ((7, 4), -5, "#")


def test_a_large_grid_zooms_pans_and_takes_a_stroke_when_it_ends(user_of):
    user = user_of(edits.resize(Grid.new(), 120, 120))
    user.press(*[Key.Key_Plus] * 5)
    before = user.at((60, 60))
    user.qtbot.mousePress(user.canvas, Button.RightButton, pos=before)
    user.qtbot.mouseMove(user.canvas, before + QPoint(-50, 20))
    user.qtbot.mouseRelease(user.canvas, Button.RightButton)
    assert user.at((60, 60)) == before + QPoint(-50, 20)
    user.take("wall")
    user.drag((60, 58), (60, 62))
    assert user.grid.map[60][57:64] == ".#####."
    user.press(Key.Key_0)
    assert user.canvas.grid_geometry.zoom == 1


def test_thin_walls_are_painted_along_a_side_and_taken_down_again(user_of):
    user = user_of(Grid(map=("S.G", "...", "..."), legend={"G": Tile(terminal=True)}, step_reward=-1, gamma=1))
    user.take("wall")
    user.palette.settings.findChild(QCheckBox).click()
    user.drag((0, 0), (0, 1), (1, 1), side=(0, 1))  # the mouse strays over the line
    assert (user.grid.thin_walls, user.value("0,0")) == (("|..", "|..", "..."), pytest.approx(-6))
    assert "thin wall blocks the way left" in user.canvas.tooltip(QPointF(user.at((1, 1))))
    box = user.canvas.grid_geometry.box((0, 0))
    on_the_line = QPointF(box.right() + 1, box.center().y()).toPoint()
    assert user.canvas.grab().toImage().pixelColor(on_the_line) == user.canvas.theme.ink
    user.drag((1, 1), side=(0, -1))
    assert user.grid.thin_walls == ("|..", "...", "...")
    user.session.document.undo_stack.undo()
    assert user.grid.thin_walls == ("|..", "|..", "...")
