import pytest
from PySide6.QtCore import QPoint, Qt

import rlsim
from rlsim.drawing.graph.diagram_layout import GraphElement
from rlsim.files.formats.world_file import write_world
from rlsim.gui.canvases.graph import EDITOR
from rlsim.runs.view_state import BoardLayer
from rlsim.worlds.graph import Graph
from rlsim.worlds.graph.transitions import TransitionRow, Transitions
from rlsim.worlds.rewards import Normal

LEFT = Qt.MouseButton.LeftButton


class GraphHarness:
    """A canvas with its palette, and a hand to use them."""

    def __init__(self, session, qtbot, settle):
        self.session, self.qtbot, self.settle = session, qtbot, lambda: settle(session)
        self.canvas = EDITOR.canvas(session)
        self.palette = EDITOR.palette(self.canvas)
        self.told = []
        session.told.connect(lambda message, _: self.told.append(message))
        qtbot.addWidget(self.canvas)
        qtbot.addWidget(self.palette)
        self.canvas.resize(880, 520)
        self.canvas.show()

    @property
    def graph(self):
        return self.session.document.subject

    def at(self, place):
        return (
            place if isinstance(place, QPoint) else self.canvas.diagram.box_of(GraphElement(*place)).center().toPoint()
        )

    def click(self, tool, *place):
        self.palette.tools.choose(tool)
        self.qtbot.mouseClick(self.canvas, LEFT, pos=self.at(place))
        self.settle()

    def drag(self, tool, start, end):
        self.palette.tools.choose(tool)
        start, end = self.at(start), self.at(end)
        self.qtbot.mousePress(self.canvas, LEFT, pos=start)
        for point in (start + end) / 2, end:
            self.qtbot.mouseMove(self.canvas, point)
        self.qtbot.mouseRelease(self.canvas, LEFT, pos=end)
        self.settle()

    def open(self, *place):
        self.palette.tools.choose("select")
        self.qtbot.mouseDClick(self.canvas, LEFT, pos=self.at(place))
        self.qtbot.mouseRelease(self.canvas, LEFT, pos=self.at(place))
        return self.canvas.form

    def type(self, field, text):
        field.selectAll()
        self.qtbot.keyClicks(field, text)
        self.qtbot.keyClick(field, Qt.Key.Key_Return)
        self.settle()


@pytest.fixture
def desk_for(open_session, qtbot, settle):
    return lambda world: GraphHarness(open_session(world), qtbot, settle)


def test_a_graph_is_drawn_and_its_answer_follows(desk_for):
    desk = desk_for(Graph.new())
    desk.drag("action", ["B"], QPoint(740, 440))
    assert desk.graph.transitions[-1] == TransitionRow("B", "a1", "C")
    assert desk.session.board.mdp is None
    desk.type(desk.canvas.form.reward, "20")
    assert "has no actions" in desk.canvas.tooltip(desk.at(["C"]).toPointF())
    desk.click("terminal", "C")
    assert desk.session.board.exact.start_value == pytest.approx(-1 + 0.9 * 20)
    desk.drag("action", ["B", "a1"], ["goal"])
    desk.type(desk.canvas.form.probability, "1/4")
    assert desk.session.board.exact.start_value == pytest.approx(-1 + 0.9 * 15)
    assert desk.session.document.undo_stack.count() == 5


def test_a_dragged_state_follows_the_pointer_in_one_undo_step(desk_for):
    desk = desk_for("football")
    before, other, end = desk.graph, desk.at(["1"]), desk.at(["3"]) + QPoint(30, 90)
    desk.drag("select", ["3"], end)
    assert (desk.at(["3"]) - end).manhattanLength() < 8
    assert desk.at(["1"]) == other
    desk.session.document.undo_stack.undo()
    assert desk.graph is before


def test_a_dragged_label_stays_where_it_is_dropped_and_is_saved(desk_for, tmp_path):
    desk = desk_for(Graph.new())
    for part in ["A", "walk"], ["A", "jump", 1]:
        end = desk.at(part) + QPoint(-10, 60)
        desk.drag("select", part, end)
        assert (desk.at(part) - end).manhattanLength() < 16
    assert desk.session.document.undo_stack.count() == 2
    write_world(tmp_path / "world.json", desk.graph)
    assert rlsim.load(tmp_path / "world.json").subject.label_offsets == desk.graph.label_offsets
    place = desk.at(["A", "walk"])
    desk.type(desk.open("A", "walk").name, "hike")
    assert desk.at(["A", "hike"]) == place
    desk.palette.arrange.click()
    assert not desk.graph.label_offsets


def test_typed_probabilities_are_kept_and_the_others_share_the_rest(desk_for):
    desk = desk_for(Graph.new())
    desk.type(desk.open("A", "jump", 1).probability, "0.4")
    desk.type(desk.open("A", "jump").name, "leap")
    desk.drag("action", ["A", "leap"], ["B"])
    assert desk.graph.transitions.p == (1, 0.4, 0.3, 1, 0.3)
    desk.type(desk.canvas.form.probability, "0.4")
    assert desk.graph.transitions.p == (1, 0.4, 0.2, 1, 0.4)
    desk.type(desk.open("A", "leap", 2).probability, "0.5")
    assert desk.graph.transitions.p == (1, 0.4, 0.5, 1, 0.4)
    assert "sum to 1.3" in desk.graph.faults()[0].message


def test_an_edited_diagram_stays_in_view_and_fills_a_canvas_of_another_shape(desk_for):
    desk = desk_for(Graph.new())
    desk.drag("select", ["B"], QPoint(20, 510))
    diagram = desk.canvas.diagram
    assert diagram.area.contains(diagram.state_box("B"))
    desk.canvas.resize(700, 700)
    unit = desk.canvas.diagram.unit
    desk.palette.fit.click()
    assert desk.canvas.diagram.unit == unit


def test_dragging_the_background_pans_and_fit_undoes_it(desk_for):
    desk = desk_for("football")
    home = desk.at(["3"])
    desk.drag("select", QPoint(100, 60), QPoint(160, 100))
    assert desk.at(["3"]) == home + QPoint(60, 40)
    desk.palette.fit.click()
    assert desk.at(["3"]) == home
    assert not desk.session.document.modified


def test_editing_in_place_refuses_bad_text_and_stays_open(desk_for):
    desk = desk_for("football")
    form = desk.open("3")
    desk.type(form.name, "4")
    assert "already named '4'" in form.problem.text()
    assert form.isVisible()
    desk.type(form.name, "midfield")
    assert (desk.graph.start, form.isVisible()) == ("midfield", False)
    desk.type(desk.open("4", "up").reward, "N(9, 2)")
    assert desk.graph.transitions[-1].reward == Normal(mean=9, sd=2)


def test_erasing_by_tool_and_by_key(desk_for):
    desk = desk_for(Graph.new())
    desk.click("erase", "A", "jump", 2)
    assert desk.graph.transitions[1] == TransitionRow("A", "jump", "goal", 1, 5)
    desk.click("select", "B")
    desk.qtbot.keyClick(desk.canvas, Qt.Key.Key_Delete)
    assert desk.graph.state_names() == ["A", "goal"]


def test_a_policy_is_painted_and_evaluated(desk_for):
    desk = desk_for("football")
    for state, action in ("1", "left"), ("2", "left"), ("3", "right"), ("4", "up"):
        desk.click("policy", state, action)
    assert desk.session.view.layer is BoardLayer.POLICY
    assert desk.session.board.painted.values[1:5] == pytest.approx([-2, -1.8, 2.7, 3])


def test_the_agent_is_driven_by_clicking_states_and_actions(desk_for):
    desk = desk_for("football")
    desk.click("drive", "4")
    desk.click("drive", "2", "right")
    desk.click("drive", "4", "up")
    assert [(move.state, move.reward, move.next_state) for move in desk.session.board.snapshot.moves] == [
        (3, 0, 4),
        (4, 3, 5),
    ]
    assert desk.told == ["the agent is in state '4'. Click one of that state's actions."]


def test_the_tables_edit_sort_and_mark_faults(desk_for, qtmodeltester):
    desk = desk_for("random-walk")
    desk.session.change_view(form="table")
    tables = desk.canvas.tables
    states, rows = tables.states_model, tables.transitions_model
    qtmodeltester.check(states)
    qtmodeltester.check(rows)
    tables.states.sortByColumn(states.VALUE, Qt.SortOrder.DescendingOrder)
    assert [states.index(0, column).data() for column in range(3)] == ["E", "0.833", "step"]

    tables.transitions.sortByColumn(rows.REWARD, Qt.SortOrder.DescendingOrder)
    assert not rows.setData(rows.index(0, rows.REWARD), "lots")
    assert "is not a reward" in desk.told[0]
    assert rows.setData(rows.index(0, rows.P), "0.6")
    assert "sum to 1.1" in rows.index(0, rows.P).data(Qt.ItemDataRole.ToolTipRole)
    tables.transitions.selectRow(0)
    tables.remove.click()
    tables.add.click()
    assert rows.setData(
        rows.index(rows.rowCount() - 1, rows.ENDS), Qt.CheckState.Checked, Qt.ItemDataRole.CheckStateRole
    )
    assert list(desk.graph.transitions)[-2:] == [
        TransitionRow("E", "step", "D"),
        TransitionRow("A", "a1", "A", ends=True),
    ]


def test_a_large_graph_opens_as_tables_sorted_by_number(desk_for):
    rows = (TransitionRow(f"s{state}", "on", f"s{(state + 1) % 200}") for state in range(200))
    desk = desk_for(Graph(transitions=Transitions.of(rows)))
    tables = desk.canvas.tables
    tables.states.sortByColumn(0, Qt.SortOrder.DescendingOrder)
    tables.states.selectRow(1)
    assert tables.isVisible()
    assert desk.session.board.selected == 198
    assert not desk.palette.tools.buttons["state"].isEnabled()


def test_a_hidden_model_cannot_be_read_from_the_editors(desk_for):
    desk = desk_for("football")
    desk.click("drive", "4")
    desk.session.change_view(hidden={"model"})
    assert not desk.open("4", "right").reward.isVisible()
    desk.session.change_view(form="table")
    assert desk.canvas.tables.states.isVisible()
    assert not desk.canvas.tables.transitions.isVisible()


def test_a_state_follows_the_pointer_with_its_edges_and_moves_in_one_edit(desk_for, qtbot):
    desk = desk_for("football")
    start = desk.at(["2"])
    end, beside = start + QPoint(0, 130), QPoint(round(0.85 * desk.canvas.diagram.radius), 0)

    def colours():
        picture = desk.canvas.grab().toImage()
        return [picture.pixelColor(point + beside) for point in (start, end)]

    state, ground = colours()
    assert state != ground
    qtbot.mousePress(desk.canvas, LEFT, pos=start)
    qtbot.mouseMove(desk.canvas, end)
    assert colours() == [ground, state]
    qtbot.mouseRelease(desk.canvas, LEFT, pos=end)
    assert colours() == [ground, state]
    desk.settle()
    assert colours() == [ground, state]
    assert desk.session.document.undo_stack.count() == 1
    desk.session.document.undo_stack.undo()
    desk.settle()
    assert colours() == [state, ground]
