import json

import pytest

from rlsim.files.overwrite_guard import protecting_inputs
from rlsim.gui.policies.plugin import PoliciesPlugin

POLICY = {"policy": {"1": "right", "2": "right", "3": "right", "4": "up"}}


@pytest.mark.parametrize(("name", "cause"), [("policy.json", "has read as an input"), ("lesson.json", "a lesson file")])
def test_an_export_destroys_no_input_and_no_lesson(open_window, settle, monkeypatch, tmp_path, qtbot, name, cause):
    (tmp_path / "policy.json").write_text(json.dumps(POLICY))
    (tmp_path / "lesson.json").write_text('{"format": "rlsim-lesson", "scenes": []}')
    window, before = open_window("football"), (tmp_path / name).read_text()
    monkeypatch.setattr("rlsim.gui.policies.plugin.ask_save_path", lambda *_: tmp_path / name)
    with protecting_inputs():
        window.plugin(PoliciesPlugin).import_policy(tmp_path / "policy.json")
        settle(window.session)
        window.commands["export"].trigger()
        qtbot.waitUntil(lambda: cause in window.banners.text("told"), timeout=30_000)
    assert (tmp_path / name).read_text() == before
