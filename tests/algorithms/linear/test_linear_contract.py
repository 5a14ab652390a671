"""What every linear method must do, on a finite world and on a continuous one."""

import pickle

import numpy as np
import pytest

from rlsim.algorithms.catalogue import ALGORITHMS, choose, with_defaults
from rlsim.algorithms.linear.learner import LinearLearner
from rlsim.core.progress import Breakpoints, RunLimit, StopReason
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.options import SavedRun
from rlsim.runs.start import start_run
from rlsim.runs.timeline.timeline import Timeline
from tests.algorithms.test_contract import worked_out
from tests.running import compared, q, ran, setup

LINEAR = [name for name, each in ALGORITHMS.items() if isinstance(each, LinearLearner)]
VARIANTS = "semi-gradient-td:lambda=0.5", "semi-gradient-sarsa:n=3", "semi-gradient-q-learning:replay=2,buffer=50"
every_run = pytest.mark.parametrize(
    ("world", "text"),
    [
        *((world, text) for world in ("four-by-three", "cart-pole") for text in (*LINEAR, *VARIANTS)),
        ("baird", "tdc:updating=expected"),
    ],
)


def small(world, text, gamma=0.9, **more):
    chosen = choose(text, **{"features": "tiles", "tiles": 2, "tilings": 3, "weights": 0.2} | more)
    subject = builtin(world).changed(gamma=gamma)
    if world != "four-by-three":
        return setup(subject, chosen.text, max_episode_steps=25)
    leaning = subject.changed(policy={"2,0": {"up": 0.6, "right": 0.4}})  # and elsewhere uniform
    return setup(leaning, chosen.text, max_episode_steps=25, policy="painted", behaviour="uniform")


def moment(snapshot):
    observations = b"" if snapshot.observations is None else snapshot.observations.tobytes()
    return snapshot.counts, snapshot.function.weights.tobytes(), snapshot.moves, observations, snapshot.explanation


@every_run
def test_slicing_and_going_back_change_nothing(world, text):
    straight, timeline = start_run(small(world, text)), Timeline(small(world, text))
    straight.advance(RunLimit(ticks=1500), Breakpoints())
    for ticks in 1, 2, 3, 137:
        timeline.advance(RunLimit(ticks=ticks))
        then = timeline.snapshot()
    timeline.advance(RunLimit(ticks=1500))
    assert moment(timeline.snapshot()) == moment(straight.snapshot())
    assert timeline.seek(137)
    assert moment(timeline.snapshot()) == moment(then)


@every_run
def test_a_saved_run_reopens_with_its_weights(world, text):
    timeline = Timeline(small(world, text))
    timeline.advance(RunLimit(ticks=100))
    before = timeline.snapshot().function.weights
    timeline.change(small(world, text, gamma=0.5))  # so that playing it again cannot give these weights
    np.testing.assert_equal(timeline.snapshot().function.weights, before)
    timeline.advance(RunLimit(ticks=300))
    reopened = Timeline(timeline.setup, SavedRun.model_validate_json(timeline.saved().model_dump_json()))
    assert reopened.counts == timeline.counts
    np.testing.assert_equal(reopened.snapshot().function.weights, timeline.snapshot().function.weights)
    reopened.advance(RunLimit(ticks=400))


@every_run
def test_the_worked_update_is_the_change_to_the_weights(world, text):
    run, checked = start_run(small(world, text)), 0
    for tick in range(1, 70):
        before = run.snapshot().function.weights.ravel()
        run.advance(RunLimit(ticks=tick), Breakpoints())
        after = run.snapshot()
        explanation, weights = after.explanation, after.function.weights.ravel()
        assert 0 <= explanation.line < len(run.setup.choice.algorithm.pseudocode)
        for equation in filter(None, (*explanation.working, explanation.equation)):
            assert worked_out(equation) == pytest.approx(equation.result.value, rel=1e-9, abs=1e-11)
        if explanation.equation:
            checked += 1
            rows = [[float(cell.replace("−", "-")) for cell in row] for row in explanation.listing.rows]
            listed = [int(row[0]) - 1 for row in rows]
            shown = listed[explanation.listing.current]
            assert explanation.equation.result.value == weights[shown]
            assert explanation.equation.terms["w"].value == pytest.approx(before[shown], abs=1e-11)
            assert [row[-1] for row in rows] == pytest.approx((weights - before)[listed], rel=0.01, abs=1e-11)
            assert len(listed) == 64 or not np.delete(weights - before, listed).round(12).any()
    assert checked > 20


@every_run
def test_other_features_start_the_weights_afresh(world, text):
    timeline = Timeline(small(world, text))
    timeline.advance(RunLimit(ticks=110))
    for features in "polynomial", "fourier":  # as many of one as of the other
        timeline.change(small(world, text, features=features, degree=1))
        assert set(timeline.snapshot().function.weights.ravel()) == {0.2}
        timeline.advance(RunLimit(ticks=timeline.counts.ticks + 110))
        assert len(set(timeline.snapshot().function.weights.ravel())) > 1


def test_one_hot_weights_follow_their_states_into_an_edited_world():
    grid = builtin("four-by-three")
    timeline = Timeline(setup(grid, "semi-gradient-q-learning"))
    timeline.advance(RunLimit(episodes=200))
    before = timeline.snapshot()
    timeline.change(setup(grid.changed(map=["#" + grid.map[0][1:], *grid.map[1:]]), "semi-gradient-q-learning"))
    for state, action in ("0,2", "right"), ("2,0", "up"), ("1,2", "up"):
        assert q(timeline.snapshot(), state, action) == q(before, state, action) != 0


def _with_its_wall_moved(algorithm):
    """The same number of states, of which 1,1 is new. Those between it and 0,0 get other numbers."""
    grid = builtin("four-by-three")
    run = start_run(setup(grid, algorithm))
    run.advance(RunLimit(episodes=200), Breakpoints())
    run.change(setup(grid.changed(map=["#..+", "...-", "S..."]), algorithm))
    return run


def test_a_new_state_starts_at_the_first_weights_when_a_wall_is_moved():
    assert q(_with_its_wall_moved("semi-gradient-q-learning:weights=5").snapshot(), "1,1", "up") == 5


def test_lstd_does_not_apply_one_states_statistics_to_another_when_a_wall_is_moved():
    run = _with_its_wall_moved("lstd:epsilon=0.5")
    assert run.checkpoint().arrays["inverse"][0] == pytest.approx(np.eye(9) / 0.5)
    assert np.count_nonzero(run.snapshot().function.weights) == 8


def test_divergence_stops_the_run_and_can_be_rewound():
    timeline = Timeline(setup("mountain-car", "semi-gradient-q-learning:features=tiles,alpha=1"))
    assert timeline.advance(RunLimit(episodes=100)) is StopReason.DIVERGED
    assert timeline.snapshot().message.startswith(f"The weights diverged at step {timeline.counts.steps:,}.")
    assert timeline.seek(3)
    timeline.change(setup("mountain-car", "semi-gradient-q-learning:features=tiles,alpha=0.05"))
    assert timeline.advance(RunLimit(episodes=20)) is StopReason.REACHED


def test_a_car_can_be_driven_and_its_moves_number_its_observations():
    timeline = Timeline(setup("mountain-car", "semi-gradient-sarsa:features=tiles"))
    timeline.advance(RunLimit(steps=3000))
    for action in "left", "right", "right":
        timeline.drive(action)
    snapshot = timeline.snapshot()
    assert [move.pair for move in snapshot.moves[-3:]] == [0, 2, 2]
    for move in snapshot.moves:
        (position, _), (reached, velocity) = snapshot.observations[[move.state, move.next_state]]
        assert reached == -1.2 or reached == pytest.approx(position + velocity)


@pytest.mark.parametrize("text", ["semi-gradient-sarsa", "semi-gradient-q-learning:replay=1,buffer=40"])
def test_a_comparison_is_the_mean_of_single_runs(text):
    text = with_defaults(text, CompiledWorld(builtin("mountain-car")).dynamics)
    [band] = compared("mountain-car", text, runs=9, episodes=5, metric="length").bands
    steps = [ran("mountain-car", text, episodes=5, seed=seed).counts.steps for seed in range(9)]
    assert band.mean.sum() == pytest.approx(np.mean(steps))


@pytest.mark.parametrize("text", ["gradient-mc:features=fourier", "semi-gradient-sarsa:features=groups"])
def test_a_comparison_reads_each_run_s_own_weights(text):
    [band] = compared("four-by-three", text, runs=16, episodes=3, metric="rms-error").bands
    runs = [ran("four-by-three", text, episodes=3, seed=seed) for seed in range(16)]
    live = runs[0].setup.problem.mdp.live
    errors = [(run.tables.values - run.setup.reference().values)[live] for run in runs]
    assert band.mean[-1] == pytest.approx(np.sqrt(np.square(errors).mean(axis=1)).mean())


def test_a_choice_that_sweeps_still_does_in_another_process():
    assert pickle.loads(pickle.dumps(choose("tdc:updating=expected"))).algorithm.plans
