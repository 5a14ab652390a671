"""A student's own agent in the window."""

import pytest

from rlsim.core.errors import InputError
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.gui.compare.plugin import ComparePlugin
from rlsim.gui.user_agent import plugin
from rlsim.gui.user_agent.plugin import UserAgentPlugin
from rlsim.runs.user_agent.check import check_updates
from tests.agents import TARGET_LINE, doing, written

PATIENCE_MS = 120_000


def test_write_run_check_edit_and_compare(open_window, settle, qtbot, tmp_path, monkeypatch):
    window, path = open_window(), tmp_path / "mine.py"
    session, feature = window.session, window.plugin(UserAgentPlugin)
    monkeypatch.setattr(plugin, "ask_save_path", lambda *_: path)
    window.commands["agent-new"].trigger()
    session.run.run_to("episodes", 300)
    settle(session)
    assert window.workspace.algorithm.chooser.currentText() == "mine.py"
    assert session.board.snapshot.tables.values.max() > 0.5
    assert "policy-value" in session.board.snapshot.curves

    window.workspace.algorithm.form.controls["own_epsilon"].edited.emit(0.3, None)
    assert session.options.algorithms == (f"{path}:epsilon=0.3",)
    edits = {", epsilon=0.1": "", "= epsilon": "= 0.1; print('made')", "target = reward": "target = 1 + reward"}
    with qtbot.waitSignal(feature.files.reloaded):
        written(path, edits)
    settle(session)
    assert session.board.snapshot.counts.ticks == 0
    assert list(window.workspace.algorithm.form.controls) == ["own_alpha"]
    qtbot.waitUntil(lambda: "made" in feature.panel.output.toPlainText())

    window.commands["check-q-learning"].trigger()
    qtbot.waitUntil(
        lambda: "first differs from q-learning at step 1" in feature.panel.answer.text(), timeout=PATIENCE_MS
    )
    assert "mine.py: 0.096, from 0\nq-learning: −0.004 =" in feature.panel.detail.text()
    assert [mark.text for mark in session.board.marks] == ["differs"]

    with qtbot.waitSignal(feature.files.reloaded):
        written(path)
    assert (session.board.marks, feature.panel.answer.text()) == ((), "")
    window.commands["agent-compare"].trigger()
    results = window.plugin(ComparePlugin).results
    qtbot.waitUntil(lambda: results.settled, timeout=PATIENCE_MS)
    assert [band.runs for band in results.latest.bands] == [20, 20]


def test_a_crash_leaves_the_window_alive_and_saving_mends_it(open_window, settle, qtbot, tmp_path):
    window, path = open_window(), tmp_path / "mine.py"
    session, feature = window.session, window.plugin(UserAgentPlugin)
    feature.open(doing(path, "import faulthandler; faulthandler._sigsegv()"))
    session.run.step()
    settle(session)
    assert f"mine.py, line {TARGET_LINE}: its process crashed" in window.banners.text("told")
    with qtbot.waitSignal(feature.files.reloaded):
        doing(path, "oops(")
    assert "SyntaxError" in window.banners.text("told")
    with qtbot.waitSignal(feature.files.reloaded):
        written(path)
    session.run.step()
    settle(session)
    assert session.board.snapshot.counts.steps == 1
    [process] = feature.latest.program.processes
    window.close()
    assert process.child.poll() is not None


def test_a_scene_asks_before_it_runs_even_an_agent_that_was_open(open_window, settle, tmp_path):
    window, trace = open_window(), tmp_path / "it ran"
    session = window.session
    window.plugin(UserAgentPlugin).open(
        written(tmp_path / "a.py", {"import random": f"import random; open({str(trace)!r}, 'w')"})
    )
    settle(session)
    scene = session.capture()
    trace.unlink()
    session.load(*scene)
    session.run.play()
    settle(session)
    assert not trace.exists()
    window.banners.shown["agent"].buttons["Run it"].click()
    settle(session)
    assert trace.exists()
    assert (window.banners.text("agent"), session.board.snapshot.setup.choice.algorithm.title) == ("", "a.py")


def test_another_world_can_be_opened_while_a_check_is_under_way(open_window, settle, tmp_path):
    window = open_window()
    feature = window.plugin(UserAgentPlugin)
    feature.open(written(tmp_path / "mine.py"))
    settle(window.session)
    window.workspace.boards.show_exact_beside(True)
    asked = window.session.board.snapshot.setup
    feature.check()
    window.session.load(builtin("toy-grid"))
    settle(window.session)
    assert window.workspace.boards.live.caption.text() == "Now: before the run"
    with pytest.raises(InputError, match=r"mine\.py"):  # as when the check's thread was slow to begin
        check_updates(asked, "q-learning", 10, print)
