"""PPO's phases and its small plot, and the short corridor's exact curve, in the window."""

import pytest

from rlsim.gui.details.plugin import DetailsPlugin
from rlsim.gui.workspace.curve_panel import CurvePanel


def test_ppo_steps_from_its_advantages_to_a_sample_on_the_clipped_objective(open_window, settle, qtbot):
    window = open_window("four-by-three")
    session, panel = window.session, window.plugin(DetailsPlugin).explanation
    session.change_options("Choose algorithm", algorithms=("ppo",))
    settle(session)
    assert [window.commands[f"phase-{index}"].isEnabled() for index in range(2)] == [True, False]
    window.commands["phase-0"].trigger()
    qtbot.waitUntil(lambda: "The rollout of 128 steps is over" in panel.sentence.text(), timeout=60_000)
    assert panel.sketch.isHidden()
    window.commands["step"].trigger()
    qtbot.waitUntil(lambda: panel.sentence.text().startswith("Epoch 1 of 4, batch 1 of 4"))
    assert (panel.sketch.isVisible(), panel.sketch.sketch.ticks) == (True, (0.8, 1.2))
    window.commands["predict"].trigger()
    window.commands["step"].trigger()
    qtbot.waitUntil(lambda: "batch 2 of 4" in panel.sentence.text())
    assert panel.sketch.isHidden()  # it would give the result away


def test_the_corridor_opens_with_the_learner_on_the_exact_curve(open_window, qtbot):
    panel = open_window("short-corridor").findChildren(CurvePanel)[0]
    qtbot.waitUntil(lambda: panel.chart is not None and panel.plot.view.isVisible())
    learner = panel.chart.lines[1]
    assert (learner.x[0], learner.y[0]) == pytest.approx((0.05, -82.1), abs=0.1)
