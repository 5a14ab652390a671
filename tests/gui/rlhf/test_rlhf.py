import numpy as np
import pytest
from PySide6.QtCore import Qt

from rlsim.drawing.rlhf_boards import feedback_of, paid_loop, segment_board
from rlsim.drawing.visibility import visible_data
from rlsim.gui.rlhf.plugin import RLHFPlugin
from rlsim.runs.view_state import Hideable


@pytest.fixture
def judging_on(open_window, settle):
    def open_one(name):
        window = open_window(name)
        judging = window.plugin(RLHFPlugin)
        assert judging.segments.isVisible() == bool(window.session.subject.judgements)
        window.session.change_options("Choose", algorithms=("rlhf",))
        settle(window.session)
        return judging

    return open_one


def test_the_simulated_judge_is_offered_only_if_it_may_be_asked(judging_on):
    judging = judging_on("four-by-three")
    assert judging.hint.isVisible()
    judging.session.change_options("Choose", algorithms=("rlhf:queries=0",))
    assert not judging.hint.isVisible()


def test_the_pair_has_the_keys_whenever_the_canvas_under_it_would(judging_on):
    judging = judging_on("four-by-three")
    window, canvas = judging.window, judging.window.workspace.boards.canvas
    canvas.setFocus()
    assert window.focusWidget() is judging.segments
    judging.bar.setCurrentIndex(judging.bar.count() - 1)
    canvas.setFocus()
    assert window.focusWidget() is canvas


def verdicts(judging):
    judging.window.workspace.tabs.show_panel(judging.list)
    judging.list.refresh()
    return [" ".join(filter(None, row[1:3])) for row in judging.list.table.rows.listing.rows]


def test_judgements_by_button_key_and_hands_are_heard_listed_and_undone(judging_on, qtbot, settle):
    judging = judging_on("four-by-three")
    session, clips = judging.session, judging.segments
    assert clips.isVisible()
    asked = feedback_of(session.board).fitted.question.clips
    clips.buttons["Left is better"].click()
    clips.buttons["Equal"].click()  # too soon: it would judge the same pair again
    settle(session)
    (first,) = session.document.subject.judgements
    assert (first.left, first.right) == asked != feedback_of(session.board).fitted.question.clips
    for key in Qt.Key.Key_Right, Qt.Key.Key_Up:
        qtbot.keyClick(clips, key)
        settle(session)
    clips.hands["left"].setValue(12)
    clips.hands["right"].setValue(5)
    clips.enter.click()
    settle(session)
    assert verdicts(judging) == ["12 left, 5 right", "skipped", "right", "left"]
    session.document.undo_stack.undo()
    settle(session)
    session.run.step()
    settle(session)
    judging.list.refresh()
    judging.list.table.selectRow(0)
    assert not judging.list.remove.isEnabled()
    judging.list.table.selectRow(2)
    judging.list.remove.click()
    settle(session)
    simulated, *by_people = verdicts(judging)
    assert (simulated.split()[-1], by_people) == ("simulated", ["skipped", "left"])


def test_the_learned_reward_is_beside_the_true_one_unless_that_is_hidden(judging_on):
    judging = judging_on("reward-hacking")
    assert judging.session.board.snapshot.counts.steps == 3
    judging.bar.setCurrentIndex(2)
    learned, true = (visible_data(side.view.board).values for side in judging.rewards.sides)
    named = judging.session.board.mdp.state_named
    assert true[[named("0,1"), named("2,2"), named("2,4")]] == pytest.approx([-0.04, -1, 1])
    assert learned[named("0,1")] > 0 > learned[named("2,2")]
    board = judging.rewards.sides[0].view.board
    exploited = [mark.entry.state for mark in board.marks]
    assert exploited
    assert visible_data(board).scale.shares(learned[exploited]).max() > 0.2  # not washed out by the pit
    judging.session.change_view(hidden={Hideable.EXACT})
    judging.rewards.refresh()
    assert [side.isVisible() for side in judging.rewards.sides] == [True, False]


def test_no_loop_is_marked_once_the_agent_walks_to_the_goal(judging_on, settle):
    session = judging_on("reward-hacking").session
    session.run.step("ticks", 60)
    settle(session)
    assert paid_loop(feedback_of(session.board)) == []


@pytest.mark.parametrize("name", ["cliff-walking", "football", "blackjack", "three-armed-bandit"])
def test_each_kind_plays_its_clips_and_shows_no_values(judging_on, name):
    judging = judging_on(name)
    feedback = feedback_of(judging.session.board)
    left = feedback.fitted.question.outcomes[0]
    board = segment_board(feedback, left, len(left), judging.session.view)
    assert [move.outcome for move in board.snapshot.moves] == left.tolist()
    assert np.isnan(visible_data(board).values).all()
    pictures = []
    for page in range(1, 4):
        judging.bar.setCurrentIndex(page)
        pictures.append(judging.window.workspace.boards.grab().toImage())
    assert pictures[0] != pictures[1] != pictures[2]
