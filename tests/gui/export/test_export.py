import csv
import json
from pkgutil import resolve_name

import pytest
from PIL import Image
from PySide6.QtCore import QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QProgressDialog, QPushButton

import rlsim
from rlsim.assignments.key_file import read_key
from rlsim.drawing.theme import DARK
from rlsim.files.formats.lesson_file import open_lesson
from rlsim.gui.files.importing import ImportPlugin
from rlsim.gui.homework.marks_dialog import MarksDialog
from rlsim.gui.homework.plugin import HomeworkPlugin
from rlsim.gui.homework.worksheet_dialog import WorksheetDialog
from rlsim.gui.lessons.open_save import LessonFilesPlugin
from tests.gui.classroom import scene


@pytest.fixture
def saving(tmp_path, monkeypatch):
    """`saving("x.svg")` is the path that the next question about one is answered with."""
    (tmp_path / "out").mkdir()

    def answer(name):
        for module in "export.plugin", "lessons.open_save", "homework.marks_dialog":
            monkeypatch.setattr(f"rlsim.gui.{module}.ask_save_path", lambda *_: tmp_path / "out" / name)
        return tmp_path / "out" / name

    return answer


@pytest.fixture
def swept(open_window, settle):
    """Football after two sweeps."""
    window = open_window("football")
    window.session.change_options("Choose", algorithms=("value-iteration",))
    settle(window.session)
    window.session.run.run_to("sweeps", 2)
    settle(window.session)
    return window


def choose_first(window, title):
    menu = window.commands.menu(f"File/Figures/{title}")
    menu.aboutToShow.emit()
    menu.actions()[0].trigger()


def test_the_picture_is_copied_on_white_whatever_the_theme(swept):
    swept.session.set_theme(DARK)
    assert swept.commands["copy-picture"].shortcut().toString() == "Ctrl+Shift+C"
    swept.commands["copy-picture"].trigger()
    image = QGuiApplication.clipboard().image()
    assert (image.width() > 1000, image.pixelColor(0, 0).name()) == (True, "#ffffff")


def test_a_saved_picture_has_every_board_and_a_saved_plot_its_title(swept, saving):
    swept.workspace.boards.show_exact_beside(True)
    path = saving("figure.svg")
    swept.commands["save-picture"].trigger()
    assert all(words in path.read_text("utf-8") for words in (">2 sweeps", ">Exact<", ">5.67<"))
    swept.workspace.curves[0].refresh()
    choose_first(swept, "Save a plot")
    assert f">{swept.workspace.curves[0].curve.title}<" in path.read_text("utf-8")


def test_a_table_holds_what_is_shown_and_nothing_hidden(swept, saving):
    path = saving("table.csv")
    swept.session.change_view(hidden={"values"}, revealed=("3",))
    choose_first(swept, "Save a table")
    rows = list(csv.DictReader(path.read_text("utf-8").splitlines()))
    assert {row["state"]: row["value"] for row in rows if row["value"] or row["q"]} == {"3": "6.3"}


def test_a_gif_plays_the_timeline_and_puts_it_back(swept, saving, settle):
    swept.session.run.seek(3)
    settle(swept.session)
    path = saving("run.gif")
    swept.commands["save-gif"].trigger()
    settle(swept.session)
    with Image.open(path) as film:
        assert film.n_frames == 8
    assert swept.session.board.snapshot.counts.ticks == 3


def test_cancelling_leaves_no_file(swept, saving, settle):
    path = saving("run.gif")

    def cancel_halfway():
        if swept.session.board.snapshot.counts.ticks == 4:
            swept.findChildren(QProgressDialog)[-1].findChild(QPushButton).click()

    swept.session.boardChanged.connect(cancel_halfway)
    swept.commands["save-gif"].trigger()
    settle(swept.session)
    assert not list(path.parent.iterdir())
    assert swept.session.board.snapshot.counts.ticks == 8


@pytest.mark.parametrize(
    ("command", "name", "maker"),
    [("save-gif", "run.gif", "export.gif.gif_bytes"), ("handout", "handout.pdf", "documents.handout.handout_pdf")],
)
def test_cancelling_during_the_last_of_the_work_leaves_no_file(swept, saving, monkeypatch, command, name, maker):
    path, make = saving(name), resolve_name(f"rlsim.drawing.{maker}")

    def make_and_press_cancel(*arguments, **keys):
        data = make(*arguments, **keys)
        QTimer.singleShot(0, swept.findChildren(QProgressDialog)[-1].findChild(QPushButton).click)
        return data

    swept.commands["add-scene"].trigger()
    monkeypatch.setattr("rlsim.gui.widgets.progress_dialog._QUIET_SECONDS", 0)
    monkeypatch.setattr(f"rlsim.drawing.{maker}", make_and_press_cancel)
    assert swept.commands[command].isEnabled()
    swept.commands[command].trigger()
    swept.plugin(LessonFilesPlugin).model.mark_saved(path)
    assert not path.exists()


def test_a_run_that_is_reset_as_its_gif_is_asked_for_is_not_filmed(swept, saving, settle, monkeypatch):
    path = saving("run.gif")
    monkeypatch.setattr("rlsim.gui.export.plugin.check_writable", lambda path: settle(swept.session))
    swept.commands["reset"].trigger()
    swept.commands["save-gif"].trigger()
    assert "Press Play first" in swept.banners.text("told")
    assert not path.exists()


def test_a_handout_of_the_open_lesson(open_window, saving):
    window, path = open_window("toy-grid"), saving("handout.pdf")
    assert not window.commands["handout"].isEnabled()
    tour = open_lesson("tour")
    window.plugin(LessonFilesPlugin).switch_to(tour.changed(scenes=tour.scenes[:1]))
    window.commands["handout"].trigger()
    assert path.read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    "endless",
    [
        {"compare": {"comparison": {"algorithms": ["sarsa"], "runs": 10**9, "episodes": 100}}},
        {"reveals": [{"run_to": {"episodes": 10**15}}]},
    ],
)
def test_a_handout_can_be_cancelled_in_the_middle_of_a_long_scene(room, saving, endless):
    room.open(scene(), scene(algorithm="sarsa", **endless))
    path, turns = saving("answers.pdf"), []

    def cancel_in_time():
        for dialog in room.window.findChildren(QProgressDialog):
            turns.extend([dialog] * (dialog.value() > 0))
            if len(turns) > 5:
                dialog.cancel()

    timer = QTimer(interval=0)
    timer.timeout.connect(cancel_in_time)
    timer.start()
    room.window.commands["handout-answers"].trigger()
    timer.stop()
    assert len(turns) > 5
    assert not path.exists()


def test_homework_is_set_with_the_windows_order_and_marked(swept, saving, tmp_path):
    swept.session.change_options("Order", order=("4", "3", "2", "1"))
    swept.commands["worksheet"].trigger()
    dialog = swept.findChild(WorksheetDialog)
    dialog.write(tmp_path)
    assert "exists already" in dialog.problem.text()
    dialog.write(tmp_path / "week")
    key = tmp_path / "week/teacher/key.json"
    assert read_key(key).answers[0].values["1"] == pytest.approx(5.103)

    (tmp_path / "in").mkdir()
    answers = {"values": {"4": 7, "3": 6.3, "2": 0, "1": 0}, "policy": dict(rlsim.solve("football").policy)}
    (tmp_path / "in/ann.json").write_text(json.dumps(answers))
    swept.plugin(HomeworkPlugin).mark(tmp_path / "in", key)
    marks, path = swept.findChild(MarksDialog), saving("marks.csv")
    assert marks.table.rows.listing.rows[0][-1] == "Wrong values: (2), (1)."
    marks.save()
    assert next(csv.DictReader(path.read_text("utf-8").splitlines()))["values_right"] == "2"


@pytest.mark.parametrize(("seed", "said"), [(7, "the values that the file holds"), (8, "other values")])
def test_a_students_file_is_played_again_from_its_seed(open_window, qtbot, tmp_path, seed, said):
    window, told = open_window("toy-grid"), []
    result = rlsim.run("four-by-three", "q-learning:alpha=0.3", episodes=20, seed=7)
    data = result.data()
    data["source"]["seed"] = seed
    (tmp_path / "ann.json").write_text(json.dumps(data))
    window.session.told.connect(lambda message, _: told.append(message))
    window.plugin(ImportPlugin).open(tmp_path / "ann.json")
    qtbot.waitUntil(lambda: bool(told), timeout=120_000)
    assert said in told[0]
    assert (window.session.options.seed, window.session.choices[0].parameters.alpha) == (seed, 0.3)
    assert window.session.document.subject.policy == dict(result.policy)
    assert window.session.document.path is None
