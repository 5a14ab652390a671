from PySide6.QtCore import QPoint, QRect, Qt

from rlsim.drawing.visibility import visible_data
from rlsim.gui.widgets.dialogs import TextDialog


def test_a_starting_table_is_typed_from_its_first_row_and_applied_by_key_and_shown(open_window, settle, qtbot):
    window = open_window("toy-grid")
    window.commands["table"].trigger()
    dialog = window.findChild(TextDialog)
    dialog.activateWindow()
    qtbot.waitUntil(dialog.editor.hasFocus)
    qtbot.keyClicks(dialog.editor, "0.5")
    qtbot.keyClick(dialog.editor, Qt.Key.Key_Return, Qt.KeyboardModifier.ControlModifier)
    qtbot.waitUntil(lambda: bool(window.session.options.q))
    assert window.session.options.q == {"0,0": {"up": 0.5}}
    settle(window.session)
    board = window.session.board
    assert (visible_data(board).title, visible_data(board).values[board.mdp.state_named("0,0")]) == ("Starting V", 0.5)


def test_start_states_are_picked_on_a_canvas_that_their_dialog_leaves_in_sight(open_window):
    window = open_window("toy-grid")
    window.resize(1280, 720)
    window.commands["starts"].trigger()
    dialog, canvas, session = window.findChild(TextDialog), window.workspace.boards.canvas, window.session
    assert not dialog.geometry().contains(QRect(canvas.mapToGlobal(QPoint()), canvas.size()).center())
    for name in "0,1", "2,2":
        session.select(session.board.mdp.state_named(name))
    dialog.accept()
    assert session.options.starts == ("0,1", "2,2")
