import pytest
from PySide6.QtCore import Qt

import rlsim
from rlsim.drawing.visibility import visible_data
from rlsim.gui.policies.board_policy import check_policy, shown_policy
from rlsim.gui.workspace.horizon_control import HorizonControl


def test_the_slider_shows_checks_and_exports_the_answer_with_steps_left(open_window, settle, qtbot):
    window = open_window("frozen-lake")
    session, control = window.session, window.findChild(HorizonControl)
    window.commands["step"].trigger()
    settle(session)
    assert (control.isVisible(), control.slider.isVisible()) == (True, False)
    control.switch.click()
    control.slider.field.selectAll()
    qtbot.keyClicks(control.slider.field, "7")
    qtbot.keyClick(control.slider.field, Qt.Key.Key_Return)
    right, seen = rlsim.solve("frozen-lake", horizon=7), visible_data(session.board)
    assert seen.title == "Exact answer V* with 7 steps left"
    assert seen.values == pytest.approx(right.values.array)
    assert shown_policy(session, session.board).answer.source["horizon"] == 7
    verdict = check_policy(session.board, "Optimal policy").verdict
    assert (verdict.optimal, verdict.start_value) == (True, pytest.approx(right.start_value))
    control.switch.click()
    assert visible_data(session.board).values == pytest.approx(rlsim.solve("frozen-lake").values.array)


@pytest.mark.parametrize("name", ["ten-armed-testbed", "ravine"])
def test_it_is_offered_only_where_steps_follow_one_another(open_window, name):
    control = open_window(name).findChild(HorizonControl)
    assert control.isHidden()
    assert control.switch_row.isHidden()


def test_no_steps_left_is_refused_with_the_range(open_window, qtbot):
    control = open_window("frozen-lake").findChild(HorizonControl)
    control.switch.click()
    control.slider.field.selectAll()
    qtbot.keyClicks(control.slider.field, "0")
    qtbot.keyClick(control.slider.field, Qt.Key.Key_Return)
    assert "Choose from 1 to" in control.slider.problem.text()
