from rlsim.gui.policies.plugin import PoliciesPlugin


def test_a_world_with_no_end_is_judged_by_its_average_reward(open_window, settle, qtbot):
    window = open_window("small-grid")
    document, verdict = window.session.document, window.plugin(PoliciesPlugin).verdict
    endless = document.subject.changed(map=["So"], legend={"o": {"reward": 2}}, policy={"0,0": "left", "0,1": "right"})
    document.edit(endless, "Remove the ends")
    settle(window.session)
    document.edit(document.subject.changed(step_reward=1), "Pay for each step")
    settle(window.session)
    verdict.which.setCurrentText("My policy")
    verdict.ask()
    qtbot.waitUntil(lambda: verdict.answer.text() == "No: 1 state is at fault.", timeout=60_000)
    assert verdict.reason.text() == "From the start its average reward per step is 1, where the best is 2."
    assert verdict.mistakes.rows.listing.rows == (("0,0", "left", "right", "1"),)
