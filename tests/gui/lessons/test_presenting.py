import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

from rlsim.drawing.documents.offscreen_scene import offscreen_scene
from rlsim.drawing.visibility import visible_data
from rlsim.files.formats.lesson_file import lesson_names
from rlsim.gui.details.plugin import DetailsPlugin
from rlsim.gui.widgets.dialogs import TextDialog
from rlsim.runs.view_state import BoardLayer, Hideable
from tests.gui.classroom import Key, scene

PAINTED = {"1": "left", "2": "left", "3": "right", "4": "up"}


def in_sight(room):
    return {name for name, region in room.window.regions.items() if region.isVisible()}


def right(room):
    return [choice.text for choice in room.polling.panel.choices if choice.right]


def marks(room):
    return {room.board.mdp.states[mark.entry.state]: mark.text for mark in room.board.marks if mark.text}


@pytest.mark.parametrize("name", lesson_names())
def test_the_clicker_plays_the_shipped_scenes_as_they_are_checked(room, lesson_sample, name):
    room.lessons.switch_to(lesson_sample(name))
    room.settle()
    room.presenting.present(True)
    for each in room.model.scenes:
        assert room.model.current is each
        assert room.words == f"{each.text}\n{each.question}"
        room.do(*["next"] * len(each.clicks))
        assert room.words.endswith(each.reveals[-1].text)
        assert not room.window.banners.text("told")
        expected = offscreen_scene(each, len(each.clicks))
        if expected.compare and expected.compare.boards:
            counts = [board.snapshot.counts for _, board in room.comparing.boards]
            assert counts == [board.snapshot.counts for board in expected.boards]
        elif expected.compare:
            assert room.comparing.comparisons.spec == expected.compare
        else:
            assert (room.board.subject, room.board.view) == (expected.live.subject, expected.live.view)
            assert room.board.snapshot.counts == expected.live.snapshot.counts
            assert room.board.marks == expected.live.marks
        room.do("next")


def test_presenting_leaves_only_the_scenes_controls_in_large_type_and_then_gives_all_back(room):
    room.open(scene(controls=["layers"], sliders=["slip", "alpha"]))
    usual = in_sight(room)
    room.press(Key.Key_F5)
    desk = room.presenting.scene_controls
    assert (room.window.isFullScreen(), in_sight(room)) == (True, {"layers"})
    assert [key for form in desk.forms for key, each in form.controls.items() if each.isVisible()] == ["slip", "alpha"]
    assert QGuiApplication.overrideCursor().pixmap().width() >= 44
    desk.forms[1].controls["alpha"].edited.emit(0.7, None)
    assert room.session.options.algorithms == ("q-learning:alpha=0.7",)
    room.window.commands["leave"].trigger()
    room.settle()
    assert (room.window.isFullScreen(), in_sight(room), room.session.theme.scale) == (False, usual, 1)
    assert QGuiApplication.overrideCursor() is None


def test_page_up_takes_each_reveal_back_and_then_turns_back(room):
    reveals = [{"text": "One.", "set": {"gamma": 0.5}}, {"text": "Two.", "run_to": {"episodes": 9}}]
    room.open(scene("A"), scene("B", text="Text.", view={"hidden": ["values"]}, reveals=reveals))
    room.press(*[Key.Key_PageDown] * 3)
    assert (room.words, room.board.snapshot.counts.episodes, room.board.view.hidden) == ("Two.", 9, set())
    room.press(Key.Key_PageUp)
    assert (room.words, room.board.snapshot.counts.ticks, room.board.view.hidden) == ("One.", 0, {Hideable.VALUES})
    room.press(Key.Key_PageUp)
    assert (room.words, room.session.document.subject.gamma, room.session.document.modified) == ("Text.", 0.9, False)
    room.press(Key.Key_PageUp)
    assert room.model.current.title == "A"


def test_clicks_that_come_before_the_scene_is_ready_are_not_lost(room):
    room.open(scene("A"), scene("B", reveals=[{"run_to": {"episodes": 9}}, {"layer": "q"}]))
    for _ in range(3):
        room.clicking.forward()
    room.settle()
    assert (room.board.snapshot.counts.episodes, room.board.view.layer) == (9, BoardLayer.Q)


def test_the_arithmetic_of_a_random_policy_weighs_each_action(room):
    mixed = {**PAINTED, "4": {"up": 0.5, "right": 0.5}}
    room.open(scene(world="football", set={"policy": mixed}, view={"layer": "policy"}))
    room.do("close-lesson", "hide-values")
    room.session.select(4)
    room.press(Key.Key_R)
    assert room.window.banners.text("working") == "V(4) = 0.5 × (7 + 0.9 × 0) + 0.5 × (3 + 0.9 × 0) = 5"


def test_with_no_lesson_states_are_revealed_one_at_a_time_and_the_arithmetic_keeps_the_rest_hidden(room):
    room.open(scene(world="football", set={"policy": PAINTED}, view={"layer": "policy"}))
    room.do("close-lesson", "hide-values")
    room.session.select(3)
    room.press(Key.Key_R)
    assert room.window.banners.text("working") == "V(3) = 0 + 0.9 × V(4) = 2.7"
    room.press(Key.Key_R, Key.Key_R)
    assert room.window.banners.text("working") == "V(2) = 0 + 0.9 × (−2) = −1.8"
    assert np.isnan(visible_data(room.board).values[1:5]).tolist() == [False, False, False, True]
    room.press(Key.Key_PageDown)
    assert (visible_data(room.board).values[4], room.window.banners.text("working")) == (3, "")


@pytest.mark.parametrize(
    ("hidden", "world", "one", "other"),
    [
        (
            ["means"],
            "three-armed-bandit",
            *({"arms": [{"name": "A", "reward": a}, {"name": "B", "reward": 2}]} for a in (1, 9)),
        ),
        (["model"], "toy-grid", {"slip": 0.3}, {"map": ["+...", "..#-", "S..."], "step_reward": -2}),
        (["exact"], "toy-grid", {"gamma": 0.9}, {"gamma": 0.2}),
        (["values", "arrows"], "football", {"gamma": 0.9}, {"gamma": 0}),
    ],
)
def test_worlds_that_differ_only_in_a_secret_look_alike_in_every_layer_and_tab(room, hidden, world, one, other):
    keys = {"view": {"hidden": hidden}, "controls": ["layers", "details", "curve"], "sliders": ["slip", "step_reward"]}
    room.open(scene(world=world, set=one, **keys), scene(world=world, set=other, **keys))
    room.presenting.present(True)
    room.do("restore-scene")
    workspace = room.window.workspace

    def looks():
        room.session.select(0)
        for tab, layer in enumerate(
            [BoardLayer.VALUES, BoardLayer.Q, BoardLayer.EXACT, BoardLayer.ERROR, BoardLayer.POLICY]
        ):
            room.session.change_view(layer=layer)
            workspace.tabs.bar.setCurrentIndex(tab)
            room.settle()
            room.presenting.scene_controls.curve.refresh()
            canvas = workspace.boards.canvas
            corner = canvas.area.bottomLeft() * 0.7 + canvas.area.topRight() * 0.3
            yield (
                workspace.grab().toImage(),
                room.presenting.side.grab().toImage(),
                canvas.tooltip(corner),
            )

    first = list(looks())
    room.do("next-scene")
    assert [new == old for new, old in zip(looks(), first, strict=True)] == [True] * 5
    room.do("reveal-all")
    assert next(looks()) != first[0]


def test_the_pen_marks_the_screen_without_editing_and_the_next_scene_is_clean(room):
    room.open(scene("A"), scene("B"))
    ink, spot = room.presenting.ink, QPoint(400, 400)
    room.press(Key.Key_F5, Key.Key_P)
    assert room.window.centralWidget().childAt(spot) is ink
    QTest.mouseClick(ink, Qt.MouseButton.LeftButton, pos=spot)
    assert room.window.centralWidget().grab().toImage().pixelColor(spot) == room.session.theme.bad
    room.press(Key.Key_P)
    assert room.window.centralWidget().childAt(spot) is not ink
    room.do("next")
    assert not ink.strokes


def test_the_best_action_is_hidden_counted_revealed_and_follows_an_edit(room):
    room.session.select(room.board.mdp.state_named("1,2"))
    room.do("poll-action")
    assert not visible_data(room.board).arrows.any()
    assert (right(room), marks(room), room.polling.panel.reason.text()) == ([], {"1,2": "?"}, "")
    up, to_the_pit, *_ = room.polling.panel.choices
    QTest.keyClicks(up.hands, "30")
    QTest.keyClicks(to_the_pit.hands, "1x0")
    assert (up.percent.text(), to_the_pit.percent.text()) == ("75%", "25%")
    room.press(Key.Key_PageDown)
    assert (right(room), marks(room)) == (["up"], {"1,2": "up: 0.8"})
    room.edit(step_reward=-2)
    assert (right(room), marks(room), up.count) == (["right"], {"1,2": "right: −1"}, 30)


def test_a_policy_that_the_teacher_mends_becomes_optimal(room):
    room.open(scene(world="football", set={"policy": PAINTED}, view={"layer": "policy"}, poll={"kind": "optimal"}))
    assert (marks(room), visible_data(room.board).has_values) == ({}, False)
    room.polling.panel.reveal.click()
    room.settle()
    assert (right(room), set(marks(room)), room.clicking.remaining) == (["No"], {"1", "2", "4"}, ())
    room.edit(policy=dict.fromkeys("1234", "right"))
    assert (right(room), marks(room)) == (["Yes"], {})


def test_a_poll_that_cannot_be_asked_says_why_and_changes_nothing(room):
    view = room.board.view
    room.do("poll-optimal")
    assert (room.polling.poll, room.board.view) == (None, view)
    assert "no policy to ask about" in room.window.banners.text("told")


@pytest.mark.parametrize("algorithm", ["q-learning", "mc-prediction", "value-iteration"])
def test_the_value_after_an_update_is_held_back_until_it_is_revealed(room, algorithm):
    room.open(scene(algorithm=algorithm))
    room.do("poll-update")
    explanation = room.board.snapshot.explanation
    assert (room.board.predicting, right(room), marks(room)) == (True, [], {})
    room.do("step")
    [answer] = right(room)
    assert float(answer.replace("−", "-")) == pytest.approx(explanation.equation.result.value, abs=1e-3)
    assert [text.endswith(f"→ {answer}") for text in marks(room).values()] == [True]


@pytest.mark.parametrize(
    ("typed", "answer", "reason"),
    [
        ("Worth?\nmore\n*less\nBecause of the pit.", "less", "Because of the pit."),
        ("Why?\n*Because of γ\nBecause of ε", "Because of γ", ""),
    ],
)
def test_a_teachers_own_poll_draws_its_answer_on_the_selected_state(room, typed, answer, reason):
    room.window.session.select(2)
    room.do("poll-own")
    dialog = room.window.findChild(TextDialog)
    dialog.editor.setPlainText(typed)
    dialog.accept()
    room.do("add-scene", "restore-scene")
    assert [(mark.entry.state, mark.text) for mark in room.board.marks] == [(2, "?")]
    assert (len(room.polling.panel.choices), room.polling.panel.reason.text()) == (2, "")
    room.do("next")
    assert [(mark.entry.state, mark.text) for mark in room.board.marks] == [(2, answer)]
    assert room.polling.panel.reason.text() == reason


def test_a_table_that_is_on_screen_widens_its_columns_for_the_hall(room):
    inspector = room.window.plugin(DetailsPlugin).inspector
    room.window.session.select(0)
    room.window.workspace.tabs.show_panel(inspector)
    inspector.refresh()
    usual = inspector.table.fontMetrics().horizontalAdvance("Action")
    room.do("present", "larger-text", "larger-text")
    enlarged = inspector.table.fontMetrics().horizontalAdvance("Action")
    assert usual < enlarged <= inspector.table.columnWidth(0) - 10


def test_a_teachers_own_poll_stays_text_and_is_kept_in_a_scene(room):
    room.do("poll-own")
    dialog = room.window.findChild(TextDialog)
    dialog.editor.setPlainText("Which?\nonly one")
    dialog.accept()
    assert "at least two choices" in dialog.problem.text()
    dialog.editor.setPlainText("Which?\n<img src='x.png'>\n* this")
    dialog.accept()
    room.do("add-scene", "restore-scene", "next")
    first = room.polling.panel.choices[0].words
    assert (first.text(), first.textFormat(), right(room)) == ("<img src='x.png'>", Qt.TextFormat.PlainText, ["this"])
