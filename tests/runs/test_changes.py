"""Worlds that change or drift during a run."""

import pickle
import random

import numpy as np
import pytest

import rlsim
from rlsim.core.errors import InputError
from rlsim.core.progress import RunLimit
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.runs.timeline.timeline import Timeline
from tests.running import compared, fingerprint, ran, setup, world

GOAL = {"+": {"reward": 1, "terminal": True}}
LONGER = {"at_step": 300, "set": {"map": ["S#+", "..."]}}  # this one renumbers the states
RICHER = {"at_step": 700, "set": {"legend": {"+": {"reward": 2, "terminal": True}}}}
CHANGING = world("grid", map=["S.+", "..."], legend=GOAL, gamma=0.9, changes=[RICHER, LONGER])
LEARNERS = [
    "q-learning",
    "n-step-sarsa",
    "mc-on-policy",
    "dyna-q:kappa=0.01",
    "mcts:simulations=5",
    "semi-gradient-sarsa",
]


def test_a_change_comes_after_exactly_its_steps():
    rewards = [{"name": "A", "reward": 1}, {"name": "B", "reward": 1}]
    later = [arm | {"reward": 5} for arm in rewards]
    bandit = world("bandit", arms=rewards, changes=[{"at_step": 3, "set": {"arms": later}}])
    assert rlsim.run(bandit, "epsilon-greedy", steps=5).history["return"].tolist() == [1, 1, 1, 5, 5]


@pytest.mark.parametrize("name", LEARNERS)
def test_a_run_a_timeline_and_a_comparison_meet_the_changes_alike(name):
    result = rlsim.run(CHANGING, name, episodes=330, seed=4)
    text, returns = result.snapshot.setup.choice.text, result.history["return"]
    assert (len(returns), returns[0], returns[-1]) == (330, 1, 2)
    assert compared(CHANGING, text, runs=1, episodes=330, options={"seed": 4}).bands[0].mean == pytest.approx(returns)
    steps = result.snapshot.counts.steps
    by_step = compared(CHANGING, text, runs=1, steps=steps, metric="cumulative-reward", options={"seed": 4})
    assert by_step.bands[0].mean[-1] == returns.sum()
    assert name == "mc-on-policy" or not by_step.notes  # which has a time limit of its own

    timeline, moments = Timeline(setup(CHANGING, text, seed=4)), []
    for step in 299, 300, 301, 700, steps:
        timeline.advance(RunLimit(steps=step))
        moments.append(timeline.snapshot())
    assert [each.setup.stage for each in moments] == [0, 0, 1, 1, 2]
    assert fingerprint(moments[-1]) == fingerprint(result.snapshot)
    for moment in *moments[::-1], moments[-1]:
        timeline.seek(moment.counts.ticks)
        assert fingerprint(timeline.snapshot()) == fingerprint(moment)


def test_the_exact_level_follows_the_changes():
    timeline = Timeline(setup(CHANGING, "q-learning"))
    episodes = []
    for step in 300, 700, 2000:
        timeline.advance(RunLimit(steps=step))
        episodes.append(timeline.counts.episodes)
    level = timeline.snapshot().curves["discounted-return"].levels["optimal"]
    jumps = np.flatnonzero(np.diff(level.y))
    assert level.x[jumps].tolist() == episodes[:2]
    assert level.y[[0, *jumps + 1]] == pytest.approx([0.9, 0.9**3, 2 * 0.9**3])

    found = compared(CHANGING, "dyna-q:alpha=1,epsilon=0.5", runs=2, steps=1000, metric="policy-value")
    [line], band = found.optima, found.bands[0]
    assert (found.optimum, line.x.tolist()) == (None, [0, 300, 300, 700, 700, 1000])
    assert np.interp([290, 690, 990], band.x, band.mean) == pytest.approx(line.y[::2])
    [total] = compared(CHANGING, "q-learning", runs=1, steps=1000, metric="cumulative-reward").optima
    assert total.y[-1] == pytest.approx(300 / 2 + 400 / 4 + 2 * 300 / 4)


def test_a_saved_or_pickled_run_keeps_its_stage():
    timeline = Timeline(setup(CHANGING, "dyna-q"))
    timeline.advance(RunLimit(steps=400))
    timeline.change(setup(CHANGING, "dyna-q:alpha=0.5"))
    reopened = Timeline(timeline.setup, timeline.saved())
    assert reopened.setup.stage == pickle.loads(pickle.dumps(timeline.setup)).stage == 1
    assert reopened.saved().tables["model-next-state"] == timeline.saved().tables["model-next-state"]


def test_recipes_and_continuous_worlds_change_too():
    walk = builtin("random-walk-19").changed(changes=[{"at_step": 50, "set": {"size": 5}}])
    assert ran(walk, "q-learning", steps=60).tables.q.shape == (5,)
    car = builtin("mountain-car").changed(changes=[{"at_step": 50, "set": {"gamma": 0.5}}])
    assert ran(car, "semi-gradient-sarsa:features=tiles", steps=60).setup.problem.subject.gamma == 0.5


def test_a_function_is_saved_with_its_changes_as_rows(tmp_path):
    def transitions(state, action, pay=1.0):
        yield 1, state + 1, pay, state == 2

    changes = [{"at_step": 3, "set": {"pay": 5}}, {"at_step": 6, "set": {"pay": 1}}]
    rlsim.from_function(transitions, actions=[0], start=0).changed(changes=changes).save(tmp_path / "saved.json")
    assert rlsim.run(tmp_path / "saved.json", "q-learning", episodes=3).history["return"].tolist() == [3, 15, 3]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"at_step": 0, "set": {}}, "at_step: should be greater"),
        ({"at_step": 5, "set": {"kind": "bandit"}}, "'kind' cannot change"),
        ({"at_step": 5, "set": {"mapp": []}}, "change at step 5: unknown key 'mapp'"),
        ({"at_step": 5, "set": {"slip": 3}}, "change at step 5: slip"),
        ({"at_step": 5, "set": {"map": ["##"]}}, "change at step 5"),
    ],
)
def test_a_bad_change_is_refused_before_the_run(change, message):
    with pytest.raises(InputError, match=message):
        ran(CHANGING.changed(changes=[change]), "q-learning", steps=1)


@pytest.mark.parametrize("name", ["blocking-maze", "shortcut-maze"])
def test_dyna_q_plus_earns_more_in_the_mazes(name):
    asked = dict(builtin(name).opens_with.curves["comparison"])
    plus, plain = compared(name, *asked.pop("algorithms"), **asked).bands
    assert plus.low[-1] > plain.high[-1]
    if name == "shortcut-maze":  # the old way takes 16 steps
        assert np.ptp(plain.mean[plain.x > 5000]) < 1000 / 16 < np.ptp(plus.mean[plus.x > 5000])


def plain_drifting_run(rng, steps, alpha):
    """The total reward, and the share of pulls of the best arm."""
    means, q, total, optimal = [0.0] * 10, [0.0] * 10, 0, 0
    for _ in range(steps):
        means = [mean + rng.gauss(0, 0.2) for mean in means]
        arm = rng.randrange(10) if rng.random() < 0.1 else max(range(10), key=lambda arm: (q[arm], rng.random()))
        reward = rng.gauss(means[arm], 1)
        q[arm] += alpha * (reward - q[arm])
        total, optimal = total + reward, optimal + (means[arm] == max(means))
    return total / steps, optimal / steps


def test_the_drifting_testbed_agrees_with_plain_python():
    testbed, rng = builtin("drifting-testbed").changed(drift=0.2), random.Random(0)
    plain = np.array([plain_drifting_run(rng, 200, 0.3) for _ in range(200)])
    for column, metric in zip(plain.T, ["return", "optimal-action"], strict=True):
        found = compared(testbed, "epsilon-greedy:alpha=0.3", runs=4000, steps=200, metric=metric)
        assert found.bands[0].mean.mean() == pytest.approx(column.mean(), abs=4 * column.std() / np.sqrt(200))
    [line] = compared(testbed, "epsilon-greedy", runs=1, steps=100).optima
    assert line.y[-1] == pytest.approx(1.53875 * 0.2 * 10, rel=0.02)  # the mean of the largest of ten normals


def test_a_snapshot_has_the_means_as_they_have_drifted():
    sure = [{"name": name, "reward": 0} for name in "AB"]
    timeline = Timeline(setup(world("bandit", arms=sure, drift=1), "epsilon-greedy"))
    timeline.advance(RunLimit(steps=50))
    then = timeline.snapshot()
    assert then.moves[-1].reward == then.reference.q[then.moves[-1].pair] != 0
    timeline.advance(RunLimit(steps=500))
    timeline.seek(50)
    assert timeline.snapshot().reference.q.tolist() == then.reference.q.tolist()
    with pytest.raises(InputError, match="cannot drift"):
        ran(builtin("three-armed-bandit").changed(drift=0.1), "epsilon-greedy", steps=1)


def test_a_result_says_which_stage_of_the_world_it_is_for():
    before = "before the change at step 300"
    assert before in rlsim.solve(CHANGING).title
    assert before in rlsim.evaluate(CHANGING, "uniform").title
    assert before in rlsim.run(CHANGING, "value-iteration").title
    assert "after the change at step 700" in rlsim.run(CHANGING, "q-learning", steps=800).title
    assert "as it begins" in rlsim.compare(CHANGING, "value-iteration", sweeps=3, metric="rms-error").notes[-1]


@pytest.mark.parametrize("varying", [CHANGING, "drifting-testbed"])
def test_what_takes_steps_but_cannot_follow_the_changes_is_refused(varying):
    with pytest.raises(InputError, match="does not change or drift"):
        rlsim.run(varying, "rlhf")
    with pytest.raises(InputError, match="does not change or drift"):
        rlsim.environment(varying)


@pytest.mark.parametrize("algorithm", ["epsilon-greedy", "semi-gradient-td"])
def test_a_bandit_may_begin_to_drift_at_a_change_that_also_adds_an_arm(algorithm):
    arms = [{"name": name, "reward": 0} for name in "ABC"]
    bandit = world("bandit", arms=arms[:2], changes=[{"at_step": 5, "set": {"drift": 1, "arms": arms}}])
    timeline = Timeline(setup(bandit, algorithm))
    timeline.advance(RunLimit(steps=20))
    assert [move.reward != 0 for move in timeline.snapshot().moves[-15:]] == [True] * 15
