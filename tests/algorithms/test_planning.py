import numpy as np
import pytest

from rlsim.core.progress import Breakpoints, RunLimit, StopReason
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.mdp.exact.evaluate import evaluate
from rlsim.runs.start import start_run
from tests.running import graph, ran, setup, values, world

GOAL = {"+": {"reward": 1, "terminal": True}}


def test_five_synchronous_sweeps_of_the_book_grid():
    found = values(
        ran(builtin("four-by-three").changed(rewards="in-state", step_reward=0, gamma=0.9), "value-iteration", sweeps=5)
    )
    book = [0.507617, 0.715522, 0.840852, 1, 0.268739, 0.55324, -1, 0, 0.222083, 0.369801, 0.132083]
    assert list(found.values()) == pytest.approx(book, abs=1e-6)


def test_policy_evaluation_of_the_small_grid():
    assert ran("small-grid", "policy-evaluation", sweeps=3).tables.values[:4] == pytest.approx(
        [0, -2.4375, -2.9375, -3]
    )
    assert ran("small-grid", "policy-evaluation").tables.values[:4] == pytest.approx([0, -14, -20, -22], abs=1e-6)


def test_an_in_place_sweep_follows_the_chosen_order():
    corridor = world("grid", map=["S..+"], legend=GOAL)
    forwards = ran(corridor, "value-iteration:sweep=in-place", sweeps=1)
    backwards = ran(corridor, "value-iteration:sweep=in-place", sweeps=1, order=["0,2", "0,1"])
    assert forwards.tables.values == pytest.approx([0, 0, 1, 0])
    assert backwards.tables.values == pytest.approx([0.81, 0.9, 1, 0])


@pytest.mark.parametrize("sweep", ["synchronous", "in-place"])
@pytest.mark.parametrize("name", ["value-iteration", "policy-iteration"])
@pytest.mark.parametrize("gamma", [0, 0.99, 1])
@pytest.mark.parametrize(
    "subject", ["small-grid", "four-by-three", "cliff-walking", "frozen-lake", "gambler", "blackjack"]
)
def test_planners_agree_with_the_exact_answer_and_export_a_policy_that_earns_it(subject, gamma, name, sweep):
    found = ran(builtin(subject).changed(gamma=gamma), f"{name}:sweep={sweep}")
    problem = found.setup.problem
    assert found.stop is StopReason.CONVERGED
    assert "differs" not in found.message
    assert found.tables.values == pytest.approx(problem.exact.values, abs=1e-6)
    assert evaluate(problem.mdp, found.tables.policy).values == pytest.approx(problem.exact.values, abs=1e-6)


def test_policy_iteration_stops_on_ties_and_shows_both():
    empty = world("grid", map=["S..", "...", "..+"], legend={"+": {"terminal": True}}, step_reward=-1)
    found = ran(empty, "policy-iteration")
    assert (found.stop, found.tables.values[0]) == (StopReason.CONVERGED, pytest.approx(-3.439))
    assert list(found.tables.arrows[:4]) == [0, 1, 1, 0]


def test_policy_iteration_recovers_from_a_policy_that_never_ends():
    always_up = {f"{row},{column}": "up" for row in range(4) for column in range(4) if 0 < row + column < 6}
    assert ran("small-grid", "policy-iteration", policy=always_up).tables.values[:4] == pytest.approx([0, -1, -2, -3])
    stuck = ran("small-grid", "policy-evaluation:max_sweeps=500", policy=always_up)
    assert stuck.stop is StopReason.EXHAUSTED
    assert "worth −∞" in stuck.message


def test_each_policy_of_policy_iteration_is_no_worse_than_the_last():
    run, worth = start_run(setup("frozen-lake-8x8", "policy-iteration")), []
    while not run.stop.final:
        assert run.snapshot().phase == "Evaluate"
        run.advance(RunLimit(phases=run.counts.phases + 1), Breakpoints())
        assert run.snapshot().phase == "Improve"
        run.advance(RunLimit(phases=run.counts.phases + 1), Breakpoints())
        worth.append(evaluate(run.mdp, run.snapshot().tables.policy).values)
    assert len(worth) > 2
    assert (np.diff(worth, axis=0) > -1e-6).all()


def test_value_iteration_says_when_a_free_loop_fools_it():
    loop = graph(("A", "wait", "A", 0), ("A", "go", "B", 1), ("B", "pay", "end", -2), terminal=["end"], gamma=1)
    found = ran(loop, "value-iteration")
    assert values(found)["A"] == 1
    assert "A has 1 here, but is worth 0" in found.message


def test_terminal_rewards_count_in_the_residual():
    corridor = world("grid", map=["S.+"], legend=GOAL, rewards="in-state")
    assert ran(corridor, "value-iteration").tables.values == pytest.approx([0.81, 0.9, 1])


@pytest.mark.parametrize("sweep", ["synchronous", "in-place"])
@pytest.mark.parametrize("rewards", ["on-entry", "in-state"])
def test_each_listed_sum_comes_to_its_action_value(rewards, sweep):
    run = start_run(
        setup(builtin("four-by-three").changed(rewards=rewards, gamma=0.9), f"value-iteration:sweep={sweep}")
    )
    for tick in range(1, 40):
        run.advance(RunLimit(ticks=tick), Breakpoints())
        explanation = run.snapshot().explanation
        assert explanation.equation.general.startswith("R(s)") == (rewards == "in-state")
        for _, total, value in explanation.listing.rows:
            as_python = str.maketrans("−×[]", "-*()")
            assert eval(total.translate(as_python)) == pytest.approx(float(value.translate(as_python)), abs=1.5e-3)
