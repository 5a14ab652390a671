from rlsim.gui.files.importing import ImportPlugin


def test_an_environment_with_no_table_is_refused_in_words(open_window, qtbot, monkeypatch):
    window, told = open_window("toy-grid"), []
    monkeypatch.setattr(window.session, "tell", told.append)
    window.plugin(ImportPlugin).open("gymnasium:Blackjack-v1")
    qtbot.waitUntil(lambda: bool(told), timeout=30_000)
    assert "only reset and step" in told[0]
    assert window.session.subject.kind == "grid"
