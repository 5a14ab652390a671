import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlsim.core.errors import InputError
from rlsim.core.progress import Breakpoints, RunLimit, StopReason
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.runs.options import SavedRun
from rlsim.runs.start import start_run
from rlsim.runs.timeline import error_curves
from rlsim.runs.timeline.checkpoints import CheckpointHistory
from rlsim.runs.timeline.timeline import Timeline
from tests.running import fingerprint, q, ran, setup, typed, values

GRID = builtin("four-by-three").changed(gamma=0.9)
WORLDS = [
    GRID,
    GRID.changed(slip=0),
    GRID.changed(step_reward=-1),
    GRID.changed(map=["...+", "...-", "S.#."]),
    GRID.changed(map=["..+", "S.-"], rewards="in-state"),
    GRID.changed(map=["....", "S..."]),
]
NAMES = [
    "q-learning",
    "sarsa",
    "n-step-sarsa",
    "sarsa-lambda",
    "dyna-q",
    "mc-on-policy",
    "reinforce",
    "policy-iteration",
]
EVENTS = st.one_of(
    st.tuples(st.just("play"), st.integers(1, 400)),
    st.tuples(st.just("jump"), st.floats(0, 1)),
    st.tuples(st.just("edit"), st.integers(0, len(WORLDS) - 1)),
    st.tuples(st.just("drive"), st.sampled_from(["up", "right"])),
)


def played(subject, name, **counts):
    timeline = Timeline(setup(subject, name))
    timeline.advance(RunLimit(**counts))
    return timeline


def straight(name, inputs, tick):
    """The same inputs given to a run that never goes back."""
    run = start_run(setup(GRID, name, max_episode_steps=60))
    for when, kind, value in [*(each for each in inputs if each[0] <= tick), (tick, "stop", None)]:
        while run.counts.ticks < when:
            assert not run.advance(RunLimit(ticks=when), Breakpoints()).final or run.counts.ticks == when
        if kind == "edit" and when == 0:
            run = start_run(value)
        elif kind == "edit":
            run.change(value)
        elif kind == "drive":
            run.drive(value, None)
    return run.snapshot()


@given(st.sampled_from(NAMES), st.lists(EVENTS, max_size=14))
def test_any_mix_of_steps_edits_and_jumps_equals_a_straight_run(name, events):
    timeline, inputs = Timeline(setup(GRID, name, max_episode_steps=60)), []
    for kind, value in events:
        tick = timeline.counts.ticks
        if kind == "play":
            timeline.advance(RunLimit(ticks=tick + value))
        elif kind == "jump":
            assert timeline.seek(round(value * timeline.end))
        else:
            value = setup(WORLDS[value], name, max_episode_steps=60) if kind == "edit" else value
            try:
                timeline.change(value) if kind == "edit" else timeline.drive(value)
            except InputError:  # a planner has no agent, and an exit has no "up"
                continue
            inputs = [*(each for each in inputs if each[0] <= tick), (tick, kind, value)]
        assert fingerprint(timeline.snapshot()) == fingerprint(straight(name, inputs, timeline.counts.ticks))


def test_a_learner_keeps_what_it_knows_through_an_edit():
    timeline = played(GRID, "q-learning:initial=0.25", ticks=3001)
    before = timeline.snapshot()
    timeline.change(setup(WORLDS[3], "q-learning:initial=0.25"))
    after = timeline.snapshot()
    assert q(after, "0,2", "right") == q(before, "0,2", "right") != 0.25
    assert q(after, "1,1", "up") == 0.25
    assert not after.tables.known[after.setup.problem.mdp.state_named("1,1")]
    assert (after.counts.episodes, after.counts.cut) == (before.counts.episodes + 1, 1)


def test_a_converged_planner_carries_on_after_an_edit():
    timeline = played(GRID, "value-iteration")
    timeline.change(setup(WORLDS[2], "value-iteration"))
    assert timeline.advance(RunLimit()) is StopReason.CONVERGED
    assert timeline.snapshot().tables.values == pytest.approx(timeline.setup.problem.exact.values, abs=1e-6)


def test_a_refused_edit_changes_nothing():
    timeline = played(GRID, "q-learning", ticks=50)
    before = fingerprint(timeline.snapshot())
    with pytest.raises(InputError, match="start states: this world has no state '9,9'"):
        timeline.change(setup(GRID, "q-learning", starts=["9,9"]))
    assert fingerprint(timeline.snapshot()) == before


def test_changing_the_past_leaves_the_old_curve_faded():
    timeline = played(GRID, "q-learning", episodes=100)
    old = timeline.snapshot().curves["length"].series[0]
    timeline.seek(200)
    timeline.change(setup(GRID, "q-learning:epsilon=1"))
    live, faded = timeline.snapshot().curves["length"].series
    assert timeline.end == 200
    assert faded.faded
    assert list(faded.y) == list(old.y)
    assert list(live.y) == list(old.y[: len(live.y)])


def test_curves_keep_their_totals_as_their_bins_merge():
    timeline = played("cliff-walking", "q-learning", episodes=5000)
    series = timeline.snapshot().curves["length"].series[0]
    assert len(series.x) <= 512
    assert np.diff(series.x, prepend=0) @ series.y == pytest.approx(timeline.counts.steps)


def test_the_references_are_the_right_ones():
    prediction = played("small-grid", "td-prediction", episodes=5).snapshot()
    assert (prediction.reference_name, prediction.reference.values[1]) == ("Vπ", pytest.approx(-14))
    on_policy, off_policy = (played("cliff-walking", name, episodes=5).snapshot() for name in ("sarsa", "q-learning"))
    assert on_policy.curves["return"].levels == {"optimal": -13, "best ε-soft": on_policy.soft_reference.start_value}
    assert on_policy.soft_reference.start_value < -15
    assert off_policy.soft_reference is None


def test_sampled_curves_hold_the_values_of_their_moments():
    snapshot = played("football", "td-prediction", episodes=10).snapshot(Breakpoints(state=0))
    name, exact = snapshot.setup.problem.mdp.states[0], snapshot.reference.values
    then = ran("football", "td-prediction", episodes=4)
    assert list(snapshot.curves["watched"].series[0].x) == list(range(11))
    assert snapshot.curves["watched"].series[0].y[4] == values(then)[name]
    assert snapshot.curves["rms-error"].series[0].y[4] == pytest.approx(
        np.sqrt(((then.tables.values - exact) ** 2).sum() / 4)
    )


@pytest.mark.parametrize("name", ["q-learning", "mc-prediction", "value-iteration"])
def test_a_run_pauses_when_the_watched_state_is_updated(name):
    timeline = Timeline(setup(GRID, name))
    assert timeline.advance(RunLimit(), watch=Breakpoints(2, pause_on_update=True)) is StopReason.BREAKPOINT
    snapshot = timeline.snapshot()
    assert (snapshot.explanation.updated.state, snapshot.tables.visits[2]) == (2, 1)


def test_a_run_pauses_when_the_greedy_policy_changes():
    timeline = played(GRID, "q-learning", ticks=2000)
    before = timeline.snapshot().tables.arrows
    assert timeline.advance(RunLimit(), watch=Breakpoints(pause_on_policy_change=True)) is StopReason.BREAKPOINT
    assert (timeline.snapshot().tables.arrows != before).any()
    timeline.seek(timeline.counts.ticks - 1)
    assert (timeline.snapshot().tables.arrows == before).all()


def test_sarsa_waits_for_the_driver_to_choose_the_next_action():
    timeline = Timeline(setup("football", "sarsa:alpha=0.5", q={"4": {"left": 2, "up": 6}}))
    assert timeline.drive("right") is StopReason.NEEDS_INPUT
    assert q(timeline.snapshot(), "3", "right") == 0
    timeline.drive("left")
    snapshot = timeline.snapshot()
    assert q(snapshot, "3", "right") == snapshot.explanation.equation.result.value == 0.9
    assert [snapshot.setup.problem.mdp.action_name(move.pair) for move in snapshot.moves] == ["right", "left"]


def test_history_stays_within_its_budget_and_reaches_the_start():
    run = start_run(setup("cliff-walking", "q-learning"))
    history = CheckpointHistory(run.checkpoint(), budget=2**20)
    for tick in range(1000, 300_001, 1000):
        run.advance(RunLimit(ticks=tick), Breakpoints())
        history.add(run.checkpoint())
        assert history.size <= 2**20
    assert history.begin == 0
    assert history.before(299_500).counts.ticks == 299_000
    assert max(tick - history.before(tick).counts.ticks for tick in range(0, 300_000, 1000)) < 40_000


def test_many_edits_start_the_timeline_later_and_leave_room_for_checkpoints():
    run = start_run(setup("cliff-walking", "q-learning"))
    history = CheckpointHistory(run.checkpoint(), budget=2**20)
    for tick in range(1000, 120_001, 1000):
        run.advance(RunLimit(ticks=tick), Breakpoints())
        (history.branch if tick <= 100_000 else history.add)(run.checkpoint())
        assert history.size <= 2**20
    assert 0 < history.begin < 95_000
    assert history.before(119_500).counts.ticks == 119_000


def test_a_short_saved_run_reopens_with_its_past():
    timeline = played(GRID, "q-learning", ticks=30)
    reopened = Timeline(timeline.setup, timeline.saved()).snapshot()
    assert (reopened.begin, reopened.explanation) == (0, timeline.snapshot().explanation)
    assert Timeline(timeline.setup, SavedRun(counts={"episodes": 7})).counts.episodes == 7


@pytest.mark.parametrize("table", [{"q": [1, 2]}, {"agent.progress": [1]}, {"nothing": []}, {"agent-random": ["x"]}])
def test_a_damaged_saved_table_is_refused(table):
    timeline = played(GRID, "q-learning", ticks=30)
    with pytest.raises(InputError, match="does not fit"):
        Timeline(timeline.setup, timeline.saved().changed(tables=table))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([("1", "9", "left", 0, "2")], "row 1: this world has no state '9'"),
        ([("1", "3", "right", 0, "4"), ("1", "4", "rihgt", 0, "3")], "row 2: .* Did you mean 'right'"),
        ([("1", "3", "right", 0, "4"), ("1", "2", "left", 0, "1")], "row 2: episode '1' has a gap"),
        ([("1", "4", "up", 3, "5"), ("1", "3", "left", 0, "2")], "row 2: episode '1' ended on the row before"),
        ([("1", "3", "left", 0, "2"), ("2", "3", "left", 0, "2"), ("1", "2", "left", 0, "1")], "row 3: .* together"),
    ],
)
def test_bad_experience_is_refused_with_its_row(rows, message):
    with pytest.raises(InputError, match=message):
        start_run(setup("football", "q-learning", experience=typed(*rows)))


@pytest.mark.parametrize("name", ["sarsa", "q-learning"])
def test_going_back_restores_what_had_become_zero(name):
    """At γ = 0 the discount is 0 from an episode's second step, where a run that has not begun holds 1."""
    timeline, past = Timeline(setup(GRID.changed(gamma=0), name)), []
    for tick in range(1, 30):
        timeline.advance(RunLimit(ticks=tick))
        timeline.change(timeline.setup)  # which keeps a checkpoint
        past.append(timeline._run.progress.tobytes())
    for tick in range(28, 0, -1):
        timeline.seek(tick)
        assert timeline._run.progress.tobytes() == past[tick - 1]


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_saved_run_with_vast_numbers_still_has_its_curves():
    timeline = played(GRID, "q-learning", ticks=30)
    saved = timeline.saved()
    vast = {"q": [1e300] * len(saved.tables["q"])}
    saved = saved.changed(counts=saved.counts | {"episodes": 2**60 + 1}, tables=saved.tables | vast)
    curves = Timeline(timeline.setup, saved).snapshot().curves
    assert curves["return"].series[0].x[-1] == 2.0**60


def test_a_curve_reaches_the_end_of_the_run_when_there_is_no_time_for_samples(monkeypatch):
    monkeypatch.setattr(error_curves, "_MAX_CREDIT", 0)
    timeline = Timeline(setup("four-by-three", "value-iteration"))
    assert timeline.advance(RunLimit()) is StopReason.CONVERGED
    [values] = timeline.snapshot().curves["policy-value"].series
    assert (values.x[-1], values.y[-1]) == (timeline.counts.sweeps, pytest.approx(0.745308, abs=1e-6))


def test_a_saved_weight_too_large_for_a_network_is_refused():
    timeline = played(GRID, "dqn", ticks=5)
    huge = np.full(np.shape(timeline.saved().tables["online-rest"]), 1e300).tolist()
    with pytest.raises(InputError, match="'online-rest' does not fit"):
        Timeline(timeline.setup, timeline.saved().changed(tables={"online-rest": huge}))
