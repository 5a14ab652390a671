from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from rlsim.gui.files.importing import ImportPreviewDialog

SAMPLES = Path(__file__).parents[2] / "files/samples"


@pytest.fixture
def paste(open_window, qtbot):
    def preview_of(text):
        window = open_window()
        QGuiApplication.clipboard().setText(text)
        window.commands["paste"].trigger()
        qtbot.waitUntil(lambda: window.findChild(ImportPreviewDialog) is not None, timeout=30_000)
        return window.findChild(ImportPreviewDialog), window.session.document

    return preview_of


def choose(box, text):
    box.setCurrentIndex(box.findText(text))
    box.activated.emit(box.currentIndex())


def test_guessed_symbols_are_pointed_out_and_can_be_changed(paste, qtbot):
    preview, document = paste((SAMPLES / "percent-walls.txt").read_text("utf-8"))
    qtbot.waitUntil(preview.open_button.isEnabled)
    boxes = preview.form.boxes
    listed = {symbol: box.currentText() for symbol, box in boxes.items()}
    assert listed == {"%": "wall", "P": "start", "space": "floor", ".": "goal"}
    assert "%  P  ." in preview.guessed.text()
    for typed in "lava", "10":
        boxes["."].lineEdit().selectAll()
        qtbot.keyClicks(boxes["."].lineEdit(), typed)
        qtbot.keyClick(boxes["."].lineEdit(), Qt.Key.Key_Return)
        assert preview.isVisible()
        assert ("cannot mean" in preview.problem.text()) == (typed == "lava")
    qtbot.waitUntil(preview.open_button.isEnabled)
    preview.open_button.click()
    assert document.subject.layout.tile((1, 4)).reward == 10


def test_a_table_of_bare_numbers_gets_its_columns_named(paste, qtbot):
    preview, document = paste((SAMPLES / "sampled-steps.csv").read_text("utf-8").partition("\n")[2])
    preview.form.as_table.click()
    qtbot.waitUntil(lambda: list(preview.form.boxes) == [0, 1, 2, 3])
    assert not preview.open_button.isEnabled()
    for index, name in enumerate(["state", "action", "reward", "next_state"]):
        choose(preview.form.boxes[index], name)
    qtbot.waitUntil(lambda: "repeats" in preview.problem.text() or preview.open_button.isEnabled())
    if not preview.form.estimate.isChecked():
        preview.form.estimate.click()
    qtbot.waitUntil(preview.open_button.isEnabled)
    assert "Estimated from 4 steps" in preview.note.text()
    preview.open_button.click()
    assert sorted(document.subject.transitions.p) == pytest.approx([1 / 3, 2 / 3, 1])


def test_what_was_previewed_opens_though_a_box_speaks_up_as_the_dialog_closes(paste, qtbot):
    preview, document = paste((SAMPLES / "percent-walls.txt").read_text("utf-8"))
    qtbot.waitUntil(preview.open_button.isEnabled)
    preview.accepted.connect(lambda: choose(preview.form.boxes["."], "goal"))
    preview.accept()
    assert document.subject.layout.tile((1, 4)).terminal


def test_a_meaning_that_is_still_being_typed_is_previewed_before_anything_opens(paste, qtbot):
    preview, document = paste((SAMPLES / "percent-walls.txt").read_text("utf-8"))
    qtbot.waitUntil(preview.open_button.isEnabled)
    preview.form.boxes["."].lineEdit().selectAll()
    qtbot.keyClicks(preview.form.boxes["."].lineEdit(), "10")
    preview.accept()
    assert preview.isVisible()
    qtbot.waitUntil(preview.open_button.isEnabled)
    preview.accept()
    assert document.subject.layout.tile((1, 4)).reward == 10
