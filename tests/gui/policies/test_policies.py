import json

import pytest

from rlsim.gui.policies.plugin import PoliciesPlugin
from rlsim.gui.widgets.dialogs import TextDialog


def type_into(window, command, text):
    window.commands[command].trigger()
    dialog = window.findChildren(TextDialog)[-1]
    dialog.editor.setPlainText(text)
    dialog.accept()
    return dialog


def test_the_export_says_whether_it_is_exact_or_learned(open_window, settle, monkeypatch, tmp_path, qtbot):
    window, path = open_window("cliff-walking"), tmp_path / "policy.json"
    monkeypatch.setattr("rlsim.gui.policies.plugin.ask_save_path", lambda *_: path)
    window.commands["export"].trigger()
    qtbot.waitUntil(lambda: "exact optimal policy" in window.banners.text("told"), timeout=30_000)
    assert json.loads(path.read_text())["values"]["3,0"] == pytest.approx(-13)
    document = window.session.document
    rows = list(document.subject.map)
    rows[2] = rows[2][:5] + "#" + rows[2][6:]
    document.edit(document.subject.changed(map=rows), "Paint a wall")
    settle(window.session)
    window.session.run.run_to("episodes", 3000)
    settle(window.session)
    window.commands["export"].trigger()
    qtbot.waitUntil(lambda: "learned by Q-learning" in window.banners.text("told"), timeout=30_000)
    exported = json.loads(path.read_text())
    assert exported["source"]["episodes"] == 3000
    assert exported["values"]["3,0"] == pytest.approx(-15, abs=0.01)


def test_an_imported_policy_is_judged_and_rolled_out(open_window, settle, tmp_path, qtbot):
    window, path = open_window("football"), tmp_path / "policy.json"
    policies = window.plugin(PoliciesPlugin)
    path.write_text('{"policy": {"9": "up"}}')
    policies.import_policy(path)
    assert "'9'" in window.banners.text("told")
    assert not window.session.document.modified
    path.write_text('{"policy": {"1": "right", "2": "right", "3": "right", "4": "up"}}')
    policies.import_policy(path)
    settle(window.session)
    window.commands["judge"].trigger()
    qtbot.waitUntil(lambda: policies.verdict.answer.text() == "No: 1 state is at fault.", timeout=60_000)
    assert policies.verdict.mistakes.rows.listing.rows == (("4", "up", "right", "4"),)
    assert "worth 2.7, where the best is 6.3" in policies.verdict.reason.text()
    assert [mark.text for mark in window.session.board.marks] == ["loses 4"]
    window.commands["roll-out"].trigger()
    qtbot.waitUntil(lambda: policies.rollouts.result is not None, timeout=60_000)
    assert "mean 2.7" in policies.rollouts.summary.text()


def test_typed_experience_is_replayed_and_a_bad_row_changes_nothing(open_window, settle):
    window, header = open_window("football"), "episode,state,action,reward,next_state\n"
    dialog = type_into(window, "experience", header + "1,3,right,0,4\n1,4,punt,7,6")
    assert "line 3" in dialog.problem.text()
    assert window.session.options.experience == ()
    type_into(window, "experience", header + "1,3,right,0,4\n1,4,right,7,6")
    type_into(window, "table", "state,action,q\n4,right,10\n4,up,")
    window.session.run.run_to("episodes", 5)
    settle(window.session)
    values, mdp = window.session.board.snapshot.tables.values, window.session.board.mdp
    assert [values[mdp.state_named(name)] for name in "34"] == pytest.approx([0.9, 9.7])


def test_the_sweep_order_and_start_states_are_typed(open_window, settle):
    window = open_window("football")
    session = window.session
    type_into(window, "starts", "1")
    settle(session)
    assert session.board.mdp.states[session.board.snapshot.upcoming] == "1"
    session.change_options("Choose", algorithms=("value-iteration:sweep=in-place",), starts=())
    assert "line 2" in type_into(window, "order", "4\nx").problem.text()
    type_into(window, "order", "4\n3\n2\n1")
    window.commands["stride"].trigger()
    settle(session)
    assert session.board.snapshot.tables.values == pytest.approx(session.board.exact.values)
