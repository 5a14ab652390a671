import pytest
from PySide6.QtCore import QPoint, Qt

from rlsim.core.explanation import TableEntry
from rlsim.drawing.blackjack.card_table import hand_in_play
from rlsim.drawing.blackjack.painter import BlackjackRenderer
from rlsim.gui.canvases.blackjack import EDITOR
from rlsim.runs.view_state import BoardLayer, Hideable

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def session(open_session):
    return open_session("blackjack")


@pytest.fixture
def canvas(session, qtbot):
    canvas = EDITOR.canvas(session)
    qtbot.addWidget(canvas)
    canvas.resize(880, 520)
    return canvas


@pytest.fixture
def palette(canvas, qtbot):
    palette = EDITOR.palette(canvas)
    qtbot.addWidget(palette)
    return palette


def cell(canvas, name):
    board = canvas.board
    picture = BlackjackRenderer(canvas.area, board, board.mdp, canvas.theme)
    return picture.place_of(TableEntry(board.mdp.state_named(name))).center().toPoint()


def drag(qtbot, canvas, start, end):
    qtbot.mousePress(canvas, LEFT, pos=start)
    qtbot.mouseMove(canvas, end)
    qtbot.mouseRelease(canvas, LEFT, pos=end)


def test_the_hand_that_is_dealt_is_the_one_that_is_played(session, canvas, palette, settle):
    for hand in range(3):
        dealt = hand_in_play(canvas.board)
        assert not palette.deal.isEnabled()
        palette.moves["stay"].click()
        settle(session)
        assert hand_in_play(canvas.board).deal.player == dealt.deal.player
        assert (session.board.snapshot.counts.episodes, session.board.snapshot.moves[-1].state) == (
            hand + 1,
            dealt.state,
        )
        assert not palette.moves["stay"].isEnabled()
        palette.deal.click()
        settle(session)


def test_a_chosen_hand_is_played_by_keys_and_learned_from(session, canvas, qtbot, settle):
    qtbot.mouseDClick(canvas, LEFT, pos=cell(canvas, "soft 13 vs 2"))
    for key in "dhs":
        qtbot.keyClick(canvas, key)
        settle(session)
    session.run.step()
    settle(session)
    mdp, snapshot = session.board.mdp, session.board.snapshot
    first, last = snapshot.moves
    assert [mdp.states[first.state], mdp.action_name(first.pair), mdp.action_name(last.pair)] == [
        "soft 13 vs 2",
        "hit",
        "stay",
    ]
    assert snapshot.tables.pair_visits[last.pair] == 1


def test_clicks_cycle_a_cell_and_a_drag_is_one_edit(session, canvas, palette, qtbot, settle):
    palette.tools.choose("policy")
    assert session.view.layer is BoardLayer.POLICY
    qtbot.mouseClick(canvas, LEFT, pos=cell(canvas, "hard 16 vs 7"))
    assert canvas.subject.policy == {"hard 16 vs 7": "stay"}
    drag(qtbot, canvas, cell(canvas, "hard 16 vs 7"), cell(canvas, "hard 16 vs 10"))
    assert canvas.subject.policy == {f"hard 16 vs {card}": "hit" for card in (7, 8, 9, 10)}
    session.document.undo_stack.undo()
    assert canvas.subject.policy == {"hard 16 vs 7": "stay"}
    palette.tools.choose("erase")
    qtbot.mouseClick(canvas, LEFT, pos=cell(canvas, "hard 16 vs 7"))
    assert canvas.subject.policy == {}


def test_the_policy_can_be_painted_by_keys(canvas, palette, qtbot):
    palette.tools.choose("policy")
    for key in Qt.Key.Key_Down, Qt.Key.Key_Down, Qt.Key.Key_Left, Qt.Key.Key_Return:
        qtbot.keyClick(canvas, key)
    assert canvas.subject.policy == {"hard 20 vs 10": "stay"}


def test_the_books_policy_is_one_click_and_one_undo(session, canvas, palette, settle):
    palette.cautious.click()
    settle(session)
    assert session.options.policy == "painted"
    assert session.board.painted.start_value == pytest.approx(-0.35011115)
    session.document.undo_stack.undo()
    assert (canvas.subject.policy, session.options.policy) == ({}, "uniform")


def test_copying_the_chart_takes_only_what_is_shown(session, canvas, palette):
    session.change_view(hidden={Hideable.ARROWS}, revealed=("hard 12 vs 3",))
    palette.copy.click()
    assert canvas.subject.policy == {"hard 12 vs 3": "hit"}


def test_dragging_turns_the_surfaces_and_edits_nothing(session, canvas, palette, qtbot):
    palette.tools.choose("policy")
    session.change_view(form="surface", camera={"azimuth": 10, "elevation": 30})
    drag(qtbot, canvas, QPoint(200, 250), QPoint(250, 275))
    assert session.view.camera == pytest.approx({"azimuth": 30, "elevation": 40})
    assert canvas.subject.policy == {}


def test_the_exact_answer_follows_the_card_weights(session, canvas, palette, settle):
    for slider in palette.deck.sliders[:9]:
        slider.field.typed.emit("0")
    settle(session)
    assert session.board.exact.start_value == 0  # all tens: 20 against 20
    palette.deck.sliders[9].field.typed.emit("-1")
    assert (palette.deck.sliders[9].problem.text(), canvas.subject.card_weights[9]) == ("A weight is 0 or more.", 4)
    palette.deck.sliders[9].field.typed.emit("0")
    settle(session)
    assert (canvas.board.mdp, canvas.offered) == (None, [])
    palette.deck.usual.click()
    settle(session)
    assert session.board.exact.start_value == pytest.approx(-0.04311311)
