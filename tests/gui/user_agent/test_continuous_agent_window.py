"""A student's own agent in a continuous world, in the window."""

from rlsim.gui.user_agent import plugin
from rlsim.gui.user_agent.plugin import UserAgentPlugin


def test_the_template_suits_the_world_and_is_run_and_checked(open_window, settle, qtbot, tmp_path, monkeypatch):
    window = open_window("mountain-car")
    session, panel = window.session, window.plugin(UserAgentPlugin).panel
    monkeypatch.setattr(plugin, "ask_save_path", lambda *_: tmp_path / "car.py")
    window.commands["agent-new"].trigger()
    session.run.run_to("steps", 300)
    settle(session)
    assert session.board.snapshot.function.weights.min() < 0
    assert {"features", "tilings", "own_alpha"} <= window.workspace.algorithm.form.controls.keys()
    assert not window.commands["check-q-learning"].isEnabled()
    window.commands["check-semi-gradient-q-learning"].trigger()
    qtbot.waitUntil(lambda: "agrees with semi-gradient-q-learning" in panel.answer.text(), timeout=120_000)
