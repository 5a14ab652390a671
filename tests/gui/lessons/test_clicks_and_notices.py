import json

import pytest
from PySide6.QtCore import QPoint, QRect

from rlsim.drawing.documents.offscreen_scene import offscreen_scene
from rlsim.files.formats.lesson_file import FORMAT, lesson_names, open_lesson, scene_data, scene_from_data
from rlsim.gui.lessons.authoring.scene_dialog import SceneDialog
from rlsim.runs.view_state import BoardLayer
from tests.gui.classroom import scene


def choose(box, key):
    box.setCurrentIndex(box.findData(key))


def open_dialog(room):
    room.do("edit-scene")
    return next(dialog for dialog in room.window.findChildren(SceneDialog) if dialog.isVisible())


def test_a_click_is_made_to_change_numbers_run_and_turn_a_layer(room):
    room.open(scene())
    before = room.board.subject.gamma, room.session.choices[0].parameters.epsilon
    dialog = open_dialog(room)
    click = dialog.clicks[0]
    for (key, value), (name, text) in zip(click.changes, [("gamma", "1/2"), ("epsilon", "0.7")], strict=True):
        choose(key, name)
        value.setText(text)
    click.count.setText("12")
    choose(click.layer, "q")
    dialog.accept()
    room.do("next")
    board = room.board
    assert (board.subject.gamma, board.snapshot.setup.choice.parameters.epsilon) == (0.5, 0.7)
    assert (board.snapshot.counts.episodes, board.view.layer) == (12, BoardLayer.Q)
    printed = offscreen_scene(scene_from_data(scene_data(room.model.current)), 1).live
    assert printed.snapshot.tables.q.tolist() == board.snapshot.tables.q.tolist()
    room.session.change_options("Seed", seed=5)  # an edit of the scene, which must not take in the click's numbers
    room.model.gathering.emit()
    assert "0.7" not in room.model.current.options.algorithms[0]
    room.do("previous")
    assert (room.board.subject.gamma, room.session.choices[0].parameters.epsilon) == before


@pytest.mark.parametrize(
    ("field", "text", "cause"), [("value", "5", "gamma"), ("count", "1.5", "whole number"), ("state", "9,9", "9,9")]
)
def test_a_wrong_click_is_named_and_the_dialog_stays(room, field, text, cause):
    room.open(scene(reveals=[{"text": "One"}, {"set": {"gamma": 0.5}}]))
    dialog = open_dialog(room)
    click = dialog.clicks[1]
    {"value": click.changes[0][1], "count": click.count, "state": click.state}[field].setText(text)
    dialog.accept()
    assert (dialog.isVisible(), dialog.tabs.currentIndex(), room.model.modified) == (True, 1, False)
    assert dialog.problem.text().startswith("Click 2")
    assert cause in dialog.problem.text()
    dialog.reject()


def test_the_dialog_keeps_every_click_of_the_shipped_lessons(room):
    for each in (each for name in lesson_names() for each in open_lesson(name).scenes if each.reveals):
        applied = []
        dialog = SceneDialog(room.window, each, {}, room.authoring._click_choices(each), applied.append)
        dialog.accept()
        assert not dialog.problem.text()
        assert applied[0].reveals == each.reveals


def test_a_poll_typesets_its_formulas(room):
    long = r"$\displaystyle \gamma" + r"\phantom{}" * 6 + "$"
    room.open(scene(poll={"kind": "own", "question": "Which?", "choices": [long, "γ"], "right": [0]}))
    formula, plain = (choice.words for choice in room.polling.panel.choices)
    assert formula.heightForWidth(100) < 1.5 * plain.heightForWidth(100)  # as text it would take several lines
    image = formula.grab().toImage()
    inked = [x for x in range(image.width()) for y in range(image.height()) if image.pixelColor(x, y).lightness() < 150]
    assert 0 < max(inked) < 20


def test_an_untitled_lessons_handout_takes_its_files_name(room, tmp_path, monkeypatch, qtbot):
    path, suggested = tmp_path / "Week 3.json", []
    path.write_text(json.dumps({"format": FORMAT, "scenes": [scene()]}))
    room.lessons.open(path)
    qtbot.waitUntil(lambda: room.model.path == path)
    target = tmp_path / "out.pdf"
    monkeypatch.setattr(
        "rlsim.gui.lessons.open_save.ask_save_path", lambda *asked: suggested.append(asked[2]) or target
    )
    room.do("handout")
    assert suggested == ["Week 3 handout.pdf"]
    assert any("Week 3".encode(encoding) in target.read_bytes() for encoding in ("utf-16-be", "ascii"))


def test_notices_leave_when_they_no_longer_apply(room):
    banners = room.window.banners
    for move in "step", "layer-visits", "hide-values":
        room.session.tell("Press Play first.")
        room.do(move)
        assert not banners.text("told")
    room.open(scene(), scene(world="nowhere"))
    assert banners.text("damaged")
    room.model.remove(1)
    assert not banners.text("damaged")


def test_no_notice_covers_a_presentation(room, qtbot):
    window, banners = room.window, room.window.banners
    room.open(scene(), scene(world="nowhere"))
    room.do("present")
    assert not banners.isVisible()
    room.session.tell("Something to read. " * 12)

    def place(widget):
        return QRect(widget.mapTo(window, QPoint()), widget.size())

    qtbot.waitUntil(lambda: banners.isVisible() and window.rect().contains(place(banners)))
    qtbot.waitUntil(lambda: not place(banners).intersects(place(window.pages)))
    assert not banners.shown["damaged"].isVisible()
    room.do("leave")
    assert (banners.shown["damaged"].isVisible(), banners.strip.isVisible()) == (True, False)
