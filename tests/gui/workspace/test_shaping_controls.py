from rlsim.gui.workspace.algorithm_panel import AlgorithmPanel
from rlsim.gui.workspace.world_editor_panel import WorldEditorPanel
from tests.gui.conftest import PATIENCE_MS


def test_shaping_is_chosen_judged_and_undone(open_window, settle, qtbot):
    window = open_window("dyna-maze")
    panel = window.findChild(WorldEditorPanel)
    panel.form.fold.toggle.click()
    fields = panel.form.controls["shaping"].fields
    for index, text, verdict in (1, "potential:auto:1", "unchanged"), (2, "bonus:auto:1", "worth 0,"):
        fields.rule.activated.emit(index)
        settle(window.session)
        assert window.session.subject.shaping == text
        qtbot.waitUntil(lambda verdict=verdict: verdict in fields.effect.text(), timeout=PATIENCE_MS)
        assert fields.effect.isVisible()
    for _ in range(2):
        window.commands["undo"].trigger()
    settle(window.session)
    assert (fields.rule.currentText(), fields.effect.isVisible()) == ("None", False)


def test_the_behaviour_is_chosen_and_comes_back_with_a_scene(open_window, settle):
    window = open_window("infinite-variance")
    session, box = window.session, window.findChild(AlgorithmPanel).behaviour
    assert (box.isVisible(), box.currentData()) == (True, "uniform")
    scene = session.capture()
    box.activated.emit(box.findData("same"))
    assert session.options.behaviour is None
    session.load(*scene)
    settle(session)
    assert (session.options.behaviour, box.currentData()) == ("uniform", "uniform")
