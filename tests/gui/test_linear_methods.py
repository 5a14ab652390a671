"""The linear methods and continuous worlds in the window."""

import json

import numpy as np

import rlsim
from rlsim.core.progress import StopReason
from rlsim.gui.compare.plugin import ComparePlugin
from rlsim.gui.workspace.algorithm_panel import AlgorithmPanel


def test_a_class_can_switch_off_each_part_of_the_deadly_triad(open_window, settle):
    window = open_window("baird")
    session, panel = window.session, window.findChild(AlgorithmPanel)

    def largest_value_after(unit, count):
        settle(session)
        session.pipeline.reset()
        session.run.run_to(unit, count)
        settle(session)
        return np.abs(session.board.snapshot.tables.values).max()

    largest_value_after("steps", 100_000)
    assert session.board.snapshot.stop is StopReason.DIVERGED
    panel.behaviour.activated.emit(panel.behaviour.findData("same"))
    assert largest_value_after("steps", 20_000) < 12
    panel.behaviour.activated.emit(panel.behaviour.findData("world"))
    panel.form.controls["features"].edited.emit("one-hot", None)
    assert largest_value_after("steps", 20_000) < 12
    panel.form.controls["features"].edited.emit("world", None)
    panel.form.controls["updating"].edited.emit("expected", None)
    assert round(largest_value_after("sweeps", 1000)) == 677
    for beside in "previous", "greedy":
        window.commands[f"sweeps-{beside}"].trigger()
        window.grab()
    panel.form.controls["lambda_"].edited.emit(1, None)
    assert largest_value_after("sweeps", 3000) < 0.1


def test_a_policy_exported_after_a_rewind_is_that_moment_s(open_window, settle, monkeypatch, tmp_path, qtbot):
    window, path = open_window("mountain-car"), tmp_path / "policy.json"
    monkeypatch.setattr("rlsim.gui.policies.plugin.ask_save_path", lambda *_: path)
    assert not window.commands["export"].isEnabled()
    window.session.run.run_to("steps", 5000)
    settle(window.session)
    window.session.run.seek(3000)
    settle(window.session)
    window.commands["export"].trigger()
    qtbot.waitUntil(lambda: "Exported" in window.banners.text("told"), timeout=30_000)
    expected = rlsim.run("mountain-car", "semi-gradient-sarsa", steps=3000)
    assert json.loads(path.read_text())["weights"] == expected.weights.tolist()


def test_a_continuous_world_opens_a_comparison_that_fits_it(open_window, qtbot):
    page = open_window("puddle-world").plugin(ComparePlugin)
    page.commands["compare"].trigger()
    qtbot.waitUntil(lambda: page.session.settled and page.results.settled, timeout=120_000)
    assert [band.mean[-50:].mean() > band.mean[:10].mean() for band in page.results.latest.bands] == [True, True]
