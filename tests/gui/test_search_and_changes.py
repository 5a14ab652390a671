"""The queue and the tree beside the board, and timed changes set up in the window."""

from dataclasses import replace

import pytest
from PySide6.QtWidgets import QPushButton

from rlsim.drawing.bandit.layout import true_rewards
from rlsim.drawing.export.figure import board_figure, svg_bytes
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.gui.changes.dialog import ChangeDialog
from rlsim.gui.changes.plugin import ChangesPlugin
from rlsim.runs.view_state import Hideable
from rlsim.worlds.changes import stage_of, with_stage
from rlsim.worlds.grid.edits import paint
from rlsim.worlds.grid.tiles import STANDARD_TILES


def walled(grid, cell):
    return paint(grid, [cell], lambda tile: STANDARD_TILES["#"])


def test_the_tree_grows_beside_the_board_with_the_exact_q_unless_that_is_hidden(open_window, settle):
    window = open_window("four-by-three")
    session, boards = window.session, window.workspace.boards
    session.change_options("Choose", algorithms=("mcts:simulations=10",))
    for command, ticks in ("step", 1), ("finish-simulation", 4), ("finish-search", 40), ("finish-search", 81):
        settle(session)
        window.commands[command].trigger()
        settle(session)
        assert boards.companion.view.board.snapshot.counts.ticks == ticks
    session.run.seek(3)
    settle(session)
    board = boards.companion.view.board
    assert b">0.745<" in svg_bytes(board_figure(board))
    hidden = replace(board, view=board.view.changed(hidden={Hideable.EXACT}))
    assert b">0.745<" not in svg_bytes(board_figure(hidden))

    session.change_options("Choose", algorithms=("prioritized-sweeping",))
    settle(session)
    assert boards.companion.caption.text() == "Priority queue"
    session.load(builtin("ten-armed-testbed"))
    settle(session)
    assert boards.companion is None


def test_a_change_is_set_up_edited_in_place_and_removed(open_window, settle):
    window = open_window("dyna-maze")
    session, first = window.session, window.session.subject
    window.commands["add-change"].trigger()
    dialog = window.findChild(ChangeDialog)
    dialog.accept()
    assert "Nothing changes" in dialog.error.text()
    dialog.boards.canvas.edit(walled(dialog.session.subject, (0, 0)), "Paint")
    dialog.step.setValue(40)
    dialog.accept()
    [change] = session.document.subject.changes
    assert (change.at_step, list(change.set), session.subject.map) == (40, ["map"], first.map)

    settle(session)
    session.run.run_to("steps", 41)
    settle(session)
    assert session.board.subject.map[0][:2] == "#."
    canvas = window.workspace.boards.canvas
    canvas.edit(walled(canvas.subject, (0, 1)), "Paint")
    canvas.change("Slide", gamma=0.5)
    settle(session)
    whole = session.document.subject
    assert (session.board.subject.map[0][:2], session.board.snapshot.counts.steps) == ("##", 41)
    assert (whole.map, whole.gamma, list(whole.changes[0].set)) == (first.map, 0.5, ["map"])

    window.plugin(ChangesPlugin).listed.findChildren(QPushButton)[-1].click()
    settle(session)
    assert (session.document.subject.changes, session.board.subject.map) == ((), first.map)
    session.document.undo_stack.undo()
    settle(session)
    session.run.seek(0)
    settle(session)
    assert (session.document.subject, session.subject.map) == (whole, first.map)


def test_the_true_means_on_the_board_follow_the_drift(open_session, settle):
    session = open_session("drifting-testbed")
    session.run.run_to("steps", 500)
    settle(session)
    means = [reward.mean for reward in true_rewards(session.board)]
    assert means == pytest.approx(session.board.exact.q)
    assert len(set(means)) == 10


@pytest.mark.parametrize(
    ("name", "key"), [("football", "transitions"), ("ten-armed-testbed", "arms"), ("blackjack", "card_weights")]
)
def test_any_kind_of_world_can_be_edited_into_a_change(name, key):
    world = builtin(name).changed(changes=[{"at_step": 9, "set": {}}])
    listed = world.model_dump(mode="json")[key]
    other = dict.fromkeys(listed, 2) if isinstance(listed, dict) else listed[::-1]
    edited = stage_of(world, 1).changed(**{key: other})
    assert stage_of(with_stage(world, 1, edited), 1) == edited != stage_of(world, 1)


def test_a_change_is_given_up_when_another_world_opens_beneath_its_dialog(open_window):
    window = open_window("dyna-maze")
    window.commands["add-change"].trigger()
    dialog = window.findChild(ChangeDialog)
    assert dialog.isVisible()
    window.session.load(builtin("blackjack"))
    assert not dialog.isVisible()
