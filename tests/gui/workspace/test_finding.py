from pathlib import Path

from PySide6.QtCore import QCoreApplication, QEvent, QPoint, Qt
from PySide6.QtWidgets import QApplication, QFileDialog

from rlsim.files.formats.builtin_worlds import builtin
from rlsim.gui.widgets.dialogs import ask_open_path, ask_save_path

Key = Qt.Key


def titles(tree):
    return [item.text() for item in tree.found]


def test_the_library_is_searched_by_title_kind_and_topic_and_enter_opens_the_best_match(open_window, settle, qtbot):
    window = open_window()
    library = window.workspace.library
    everything = titles(library)
    for typed, wanted, unwanted in (
        ("LAKE froz", "Frozen lake 8×8", "Bridge"),
        ("landscape", "Beale", "Bridge"),
        ("td learning", "Windy grid", "Beale"),
    ):
        library.search.setText(typed)
        assert wanted in [title.partition(" (Example")[0] for title in titles(library)]
        assert unwanted not in titles(library)
    library.search.setText("(.*zzz")
    qtbot.keyClick(library.search, Key.Key_Return)
    assert (titles(library), window.session.document.title) == ([], "Four by three")
    qtbot.keyClick(library.search, Key.Key_Escape)
    assert titles(library) == everything
    assert library.selectedIndexes()[0].data() == "Four by three"
    qtbot.keyClicks(library.search, "frozen")
    qtbot.keyClick(library.search, Key.Key_Down)
    qtbot.keyClick(library.search, Key.Key_Return)
    settle(window.session)
    assert window.session.document.subject == builtin("frozen-lake-8x8")


def test_a_bandits_own_algorithms_come_first_and_typing_finds_one(open_window, settle, qtbot):
    window = open_window("ten-armed-testbed")
    qtbot.waitUntil(window.isActiveWindow)
    chooser = window.workspace.algorithm.chooser
    assert {chooser.itemData(row) for row in range(4)} == {"epsilon-greedy", "ucb", "thompson", "gradient-bandit"}
    qtbot.keyClick(chooser, "u")
    tree = QApplication.activePopupWidget().tree
    assert window.session.choices[0].algorithm.name == "epsilon-greedy"
    qtbot.keyClicks(tree.search, "cb")
    assert titles(tree) == ["Upper confidence bound"]
    qtbot.keyClick(tree.search, Key.Key_Return)
    settle(window.session)
    assert (window.session.choices[0].algorithm.name, QApplication.activePopupWidget()) == ("ucb", None)


def test_the_transport_stays_put_whatever_the_title(open_window, settle, qtbot):
    window, places = open_window(), set()
    for name in "A", "A very long title for a world " * 4, "Four by three":
        window.session.document.edit(window.session.subject.changed(name=name), "Rename")
        settle(window.session)
        qtbot.wait(20)
        transport = window.regions["transport"]
        places.add((transport.mapTo(window, QPoint()).x(), transport.width()))
    assert len(places) == 1


def test_dialogs_open_where_the_last_file_was_chosen_even_after_a_restart(open_window, tmp_path, monkeypatch):
    folder, opened_in = tmp_path / "week 3", []
    folder.mkdir()
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(folder / "a.json"), ""))
    monkeypatch.setattr(QFileDialog, "exec", lambda dialog: opened_in.append(Path(dialog.selectedFiles()[0])))
    first = open_window("toy-grid")
    ask_open_path(first, "Open", "Worlds (*.json)")
    first.close()
    second = open_window("toy-grid")
    ask_save_path(second, "Save", "My world.json", "Worlds")
    ask_save_path(second, "Save", tmp_path / "own.json", "Worlds")
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)  # Windows keeps a folder that a dialog watches
    folder.rmdir()
    ask_save_path(second, "Save", "My world.json", "Worlds")
    assert opened_in == [folder / "my-world.json", tmp_path / "own.json", Path.cwd() / "my-world.json"]
