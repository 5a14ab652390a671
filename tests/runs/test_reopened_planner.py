"""Policy iteration's count of improvements outlives its file."""

from rlsim.core.progress import Breakpoints, RunLimit
from rlsim.runs.start import start_run
from tests.running import setup


def test_converged_policy_iteration_reopens_with_its_count_of_improvements():
    run = start_run(given := setup("toy-grid", "policy-iteration"))
    run.advance(RunLimit(), Breakpoints())
    made, saved = run.snapshot().extra.improvements, run.saved()
    assert made == run.counts.phases // 2 - 1 > 0
    older = saved.changed(counts={name: count for name, count in saved.counts.items() if name != "improvements"})
    assert saved.agrees_with(older)
    for file in saved, older:
        (reopened := start_run(given)).resume(file)
        assert reopened.snapshot().extra.improvements == made
