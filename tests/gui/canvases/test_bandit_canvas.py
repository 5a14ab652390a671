import pytest
from PySide6.QtCore import QPointF, Qt

from rlsim.files.formats.builtin_worlds import builtin
from rlsim.gui.canvases.bandit import EDITOR
from rlsim.gui.canvases.bandit.canvas import drag_handles
from rlsim.worlds.bandit import Bandit
from rlsim.worlds.bandit.model import RandomMeanNormal
from rlsim.worlds.rewards import Bernoulli

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def show(open_session, qtbot):
    def show_one(world):
        canvas = EDITOR.canvas(open_session(world))
        palette = EDITOR.palette(canvas)
        canvas.resize(880, 600)
        for widget in canvas, palette:
            qtbot.addWidget(widget)
            widget.show()
        return canvas, palette

    return show_one


@pytest.fixture
def drag(qtbot, settle):
    def drag_one(canvas, arm, handle, value=None, right=0):
        start = [each.at for each in drag_handles(canvas.arm_layout) if each.arm == arm][handle]
        end = QPointF(start.x() + right, start.y() if value is None else canvas.arm_layout.axis.y(value))
        qtbot.mousePress(canvas, LEFT, pos=start.toPoint())
        for point in (start + end) / 2, end:
            qtbot.mouseMove(canvas, point.toPoint())
            settle(canvas.session)
        qtbot.mouseRelease(canvas, LEFT, pos=end.toPoint())
        return canvas.subject.arms[arm].reward

    return drag_one


def test_machines_are_pulled_by_click_and_by_key(show, qtbot, settle):
    canvas, _ = show("three-armed-bandit")
    for _ in range(2):
        qtbot.mouseClick(canvas, LEFT, pos=canvas.arm_layout.machine_rect(2).center().toPoint())
    qtbot.keyClick(canvas, Qt.Key.Key_Left)
    qtbot.keyClick(canvas, Qt.Key.Key_Return)
    settle(canvas.session)
    assert canvas.arm_layout.pulls.tolist() == [0, 1, 2]
    assert canvas.arm_layout.estimates[2] == sum(move.reward for move in canvas.arm_layout.moves[:2]) / 2


def test_the_truth_is_hidden_until_asked_for(show):
    canvas, palette = show("three-armed-bandit")
    over_the_best = canvas.arm_layout.machine_rect(2).center()
    assert (list(drag_handles(canvas.arm_layout)), palette.reward.text(), palette.kind.currentText()) == ([], "", "")
    assert "1.8" not in canvas.tooltip(over_the_best)
    palette.reveal.click()
    assert (palette.reward.text(), palette.kind.currentText()) == ("0 (10%), 1 (90%)", "Discrete")
    assert "1.8" in canvas.tooltip(over_the_best)


def test_dragging_a_mean_and_a_spread(show, drag):
    canvas, palette = show(Bandit.new())
    palette.reveal.click()
    assert drag(canvas, 0, 0, value=3).mean == pytest.approx(3, abs=0.1)
    assert canvas.board.exact.best.tolist() == [True, False, False]
    assert drag(canvas, 1, 1, value=-0.5).sd == pytest.approx(2, abs=0.1)
    assert canvas.session.document.undo_stack.count() == 2


def test_dragging_a_discrete_reward_changes_its_value_or_its_chance(show, drag):
    canvas, palette = show("three-armed-bandit")
    palette.reveal.click()
    assert drag(canvas, 2, 2, value=4).values == pytest.approx((0, 4), abs=0.03)
    reward = drag(canvas, 1, 1, right=-20)
    assert reward.values == (0, 2, 3)
    assert reward.probabilities[0] < 0.3
    assert reward.probabilities[1] / reward.probabilities[2] == pytest.approx(1.5)


def test_the_palette_adds_types_and_converts_arms(show, qtbot, settle):
    canvas, palette = show(Bandit.new())
    palette.reveal.click()
    palette.add.click()
    for text in "Bernoulli(0.25)", "Bernoulli(7)":
        settle(canvas.session)
        palette.reward.selectAll()
        qtbot.keyClicks(palette.reward, text + "\r")
    assert "less than or equal to 1" in palette.problem.text()
    assert (canvas.subject.arms[3].name, canvas.subject.arms[3].reward) == ("D", Bernoulli(p=0.25))
    qtbot.keyClick(palette.kind, Qt.Key.Key_End)
    assert isinstance(canvas.subject.arms[3].reward, RandomMeanNormal)


def test_new_arms_are_drawn_from_the_next_seed(show, settle):
    canvas, palette = show("ten-armed-testbed")
    palette.reveal.click()
    before = canvas.arm_layout.means
    palette.redraw.click()
    settle(canvas.session)
    assert canvas.arm_layout.means == pytest.approx(canvas.board.exact.q)
    assert canvas.arm_layout.means != before


def test_on_the_policy_layer_a_click_paints(show, qtbot, settle):
    canvas, _ = show("three-armed-bandit")
    canvas.session.change_view(layer="policy")
    qtbot.mouseClick(canvas, LEFT, pos=canvas.arm_layout.machine_rect(1).center().toPoint())
    settle(canvas.session)
    assert canvas.subject.policy == {"bandit": "B"}
    assert canvas.board.painted.start_value == pytest.approx(1.2)


def test_another_kind_of_world_can_take_over(show, settle):
    canvas, palette = show("three-armed-bandit")
    canvas.hide()
    canvas.session.load(builtin("football"))
    settle(canvas.session)
    assert (canvas.session.board.mdp.state_count, palette.name.text()) == (7, "A")
