"""Setting, checking and marking homework in the window."""

import json

from PySide6.QtWidgets import QFileDialog, QInputDialog

from rlsim.assignments.key_file import read_key
from rlsim.gui.homework import plugin
from rlsim.gui.homework.marks_dialog import MarksDialog
from rlsim.gui.homework.worksheet_dialog import WorksheetDialog
from tests.agents import written


def test_questions_are_ticked_answered_checked_and_marked(open_window, tmp_path, monkeypatch):
    window = open_window("blackjack")
    window.commands["worksheet"].trigger()
    dialog = window.findChild(WorksheetDialog)
    assert [name for name, box in dialog.questions.items() if box.isChecked()] == ["mc", "q"]
    assert not dialog.form.controls["sweeps"].isVisible()
    dialog.questions["q"].click()
    dialog.questions["optimizer"].click()
    assert dialog.form.controls["optimizer_steps"].isVisible()
    dialog.write(tmp_path / "week")
    entries = read_key(key := tmp_path / "week/teacher/key.json").answers[0].entries
    assert list(entries) == ["mc", "optimizer"]

    mine = tmp_path / "week/students/mine.json"
    mine.write_text(json.dumps({"optimizer": {"x1": entries["optimizer"][0].answer, "y1": "?"}}))
    monkeypatch.setattr(plugin, "ask_open_path", lambda *_: mine)
    window.commands["check-answers"].trigger()
    assert "'?' cannot be read" in str(window.findChildren(MarksDialog)[-1].table.rows.listing.rows)

    monkeypatch.setattr(plugin, "ask_open_path", lambda *_, kinds="": mine if kinds else key)
    window.commands["mark-zip"].trigger()
    marks = window.findChildren(MarksDialog)[-1]
    assert marks.table.rows.listing.rows[0][3] == "1 of 6"
    assert "Missed most:\n  mc: 100%" in marks.notes.text()
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "pages"), ""))
    marks.ask_feedback()
    assert [path.name for path in (tmp_path / "pages").iterdir()] == ["mine-feedback.html"]


def test_a_landscape_offers_only_the_optimizer_question(open_window, tmp_path):
    window = open_window("ravine")
    window.commands["worksheet"].trigger()
    dialog = window.findChild(WorksheetDialog)
    assert [name for name, box in dialog.questions.items() if box.isEnabled()] == ["optimizer"]
    dialog.write(tmp_path / "week")
    assert list(read_key(tmp_path / "week/teacher/key.json").answers[0].entries) == ["optimizer"]


def test_a_folder_of_agents_runs_only_after_consent(open_window, tmp_path, monkeypatch):
    window, trace = open_window("cliff-walking"), tmp_path / "it ran"
    written(tmp_path / "a.py", {"import random": f"import random; open({str(trace)!r}, 'w'); 1 / 0"})
    monkeypatch.setattr(plugin, "ask_folder", lambda *_: tmp_path)
    for agreed in False, True:
        monkeypatch.setattr(QInputDialog, "getItem", lambda *_, agreed=agreed: ("Q-learning", agreed))
        window.commands["mark-agents"].trigger()
        assert trace.exists() == agreed
    assert window.findChild(MarksDialog).table.rows.listing.rows[0][:2] == ("a", "cannot run")


def test_the_next_dialog_opens_in_the_folder_that_was_last_chosen(open_window, tmp_path, monkeypatch):
    window, opened_at = open_window("toy-grid"), []
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "week"), ""))
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda _, title, at, kinds: opened_at.append(at) or ("", ""))
    monkeypatch.setattr(WorksheetDialog, "write", lambda *_: None)
    window.commands["worksheet"].trigger()
    window.findChild(WorksheetDialog).accept()
    window.commands["mark-homework"].trigger()
    assert opened_at == [str(tmp_path)]
