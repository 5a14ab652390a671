import gc
import math
import threading
import weakref

import numpy as np
import pytest

import rlsim
from rlsim.core.errors import InputError
from rlsim.core.progress import StopReason
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.gui.session.run_client import RunClient
from rlsim.mdp.exact.solve import solve
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.options import RunOptions
from rlsim.runs.setup import RunSetup
from rlsim.worlds.graph import edits
from rlsim.worlds.grid import Tile
from rlsim.worlds.grid.edits import paint, replace_with


def edit(session, **keys):
    session.document.edit(session.document.subject.changed(**keys), "Edit")


def q_of(session):
    return session.board.snapshot.tables.q


def test_the_exact_answer_follows_the_newest_edit_and_no_board_mixes_two_worlds(open_session, settle):
    session, boards = open_session("four-by-three"), []
    session.boardChanged.connect(lambda: boards.append(session.board))
    for width in range(2, 9):
        edit(session, map=["S" + "." * width + "+"], slip=0)
    settle(session)
    assert session.board.exact.start_value == pytest.approx(1 - 8 * 0.04)
    for board in boards:
        assert board.mdp is None or board.mdp.state_count == board.subject.compile().state_count
        assert board.snapshot is None or board.snapshot.setup.problem.mdp is board.mdp


def test_stepping_playing_and_the_api_give_the_same_table(open_session, settle, qtbot):
    session = open_session("four-by-three")
    session.change_options("Choose", algorithms=("sarsa",))
    for _ in range(5):
        session.run.step()
    session.run.set_speed(1000)
    session.run.play()
    qtbot.waitUntil(lambda: session.board.snapshot.counts.ticks > 40, timeout=60_000)
    session.run.run_to("episodes", 2000)
    settle(session)
    assert not session.run.playing
    expected = rlsim.run(rlsim.load("four-by-three"), "sarsa", episodes=2000)
    mdp = session.board.mdp
    assert list(q_of(session)[mdp.pairs(mdp.state_named("2,0"))]) == list(expected.q["2,0"].values())


def test_a_learner_keeps_what_it_knows_through_an_edit_until_it_is_reset(open_session, settle):
    session = open_session("four-by-three")
    session.run.run_to("episodes", 50)
    settle(session)
    learned = q_of(session)
    edit(session, step_reward=-1)
    session.change_options("Change", algorithms=("q-learning:alpha=0.5",))
    settle(session)
    assert session.board.subject.step_reward == -1
    assert session.board.snapshot.setup.choice.parameters.alpha == 0.5
    assert np.array_equal(q_of(session), learned)
    session.pipeline.reset()
    settle(session)
    assert not q_of(session).any()


def test_the_past_shows_the_world_as_it_was(open_session, settle):
    session = open_session("four-by-three")
    session.run.step("ticks", 10)
    settle(session)
    early = q_of(session)
    session.run.step("ticks", 10)
    edit(session, slip=0.5)
    settle(session)
    session.run.step("ticks", 10)
    session.run.seek(11)
    session.run.back()
    settle(session)
    assert (session.board.subject.slip, session.board.snapshot.end) == (0.2, 30)
    assert np.array_equal(q_of(session), early)


def test_running_to_a_count_that_is_past_goes_back(open_session, settle):
    session = open_session("four-by-three")
    session.run.run_to("episodes", 100)
    settle(session)
    session.run.run_to("episodes", 30)
    settle(session)
    assert session.board.snapshot.counts.episodes == 30


def test_a_world_with_faults_stops_the_run_which_comes_back_when_it_is_mended(open_session, settle):
    session = open_session("football")
    session.run.step("ticks", 7)
    settle(session)
    edit(session, terminal=[])
    settle(session)
    assert session.board.subject is session.document.subject
    assert (session.board.mdp, session.board.snapshot) == (None, None)
    assert session.analysis.trouble
    session.document.undo_stack.undo()
    settle(session)
    assert session.board.snapshot.counts.ticks == 7


def test_bad_options_change_nothing_and_good_ones_can_be_undone(open_session):
    session = open_session("four-by-three")
    before = session.options
    with pytest.raises(InputError, match="alpha"):
        session.change_options("Change", algorithms=("sarsa:alpha=7",))
    assert session.options is before
    session.change_options("Change", seed=3)
    assert not session.document.modified
    session.document.undo_stack.undo()
    assert session.options is before


def test_a_capture_loads_as_it_was(open_session, settle):
    session = open_session("four-by-three")
    session.change_view(layer="q", hidden={"arrows"})
    session.run.run_to("episodes", 40)
    settle(session)
    captured, learned = session.capture(), q_of(session)
    session.load(builtin("football"))
    session.load(*captured)
    settle(session)
    assert (session.board.view, session.board.snapshot.counts.episodes) == (captured.view, 40)
    assert np.array_equal(q_of(session), learned)


def test_a_breakpoint_pauses_on_the_selected_state_which_outlives_edits(open_session, settle):
    session = open_session("four-by-three")
    session.select(session.board.mdp.state_named("0,2"))
    edit(session, map=["#..+", ".#.-", "S..."])
    settle(session)
    session.composer.set_breakpoints(on_update=True, on_policy_change=False)
    session.run.set_speed(math.inf)
    session.run.play()
    settle(session)
    snapshot = session.board.snapshot
    assert (snapshot.stop, session.run.playing) == (StopReason.BREAKPOINT, False)
    assert session.board.mdp.states[snapshot.explanation.updated.state] == "0,2"


def test_an_edit_redraws_a_whole_race(open_session, settle):
    session = open_session("ravine")
    edit(session, start=(1, 1))
    settle(session)
    assert session.board.snapshot.stop.final
    session.run.seek(0)
    settle(session)
    assert session.board.subject.start == (1, 1)


def test_several_timelines_step_together_off_the_gui_thread(qtbot):
    run, problem, threads = RunClient(), CompiledWorld(builtin("four-by-three")), []
    run.start([RunSetup(problem, RunOptions(algorithms=(name,))) for name in ("sarsa", "q-learning")])
    run.step("episodes", 5)
    run.send(lambda playback: threads.append(threading.current_thread()))
    qtbot.waitUntil(lambda: run.settled, timeout=120_000)
    run.close()
    assert [snapshot.counts.episodes for snapshot in run.frame.snapshots] == [5, 5]
    assert threads != [threading.main_thread()]


@pytest.mark.parametrize(
    "act",
    [
        lambda session: session.change_options("Change", algorithms=("q-learning:alpha=0.5",)),
        lambda session: session.run.drive("up"),
    ],
    ids=["parameter", "driving"],
)
def test_a_change_in_the_past_carries_on_in_the_world_on_screen(open_session, settle, act):
    session = open_session("four-by-three")
    first = session.document.subject
    session.run.run_to("steps", 300)
    settle(session)
    edit(session, map=["..#+", ".#.-", "S..."])
    walled = session.document.subject
    settle(session)
    session.run.seek(290)
    settle(session)
    walled_in = session.board.mdp.pairs(session.board.mdp.state_named("0,2"))
    learned = q_of(session)[walled_in]
    act(session)
    settle(session)
    assert session.document.subject is session.board.snapshot.setup.subject is first
    assert session.board.snapshot.end < 300
    assert learned.any()
    assert np.count_nonzero(q_of(session)[walled_in] != learned) <= 1
    while session.document.subject is first:
        session.document.undo_stack.undo()
    assert session.document.subject is walled


@pytest.mark.parametrize(
    "rename",
    [
        lambda graph: edits.rename_state(graph, "4", "red zone"),
        lambda graph: edits.rename_action(graph, "4", "right", "go"),
    ],
    ids=["state", "action"],
)
def test_renaming_part_of_a_graph_keeps_what_was_learned_there(open_session, settle, rename):
    session = open_session("football")
    session.run.run_to("episodes", 2000)
    settle(session)
    learned = q_of(session)
    session.document.edit(rename(session.subject), "Rename")
    settle(session)
    assert learned.max() > 6
    np.testing.assert_array_equal(q_of(session), learned)


def test_options_that_are_mended_before_their_refusal_has_arrived_start_the_run(open_session, settle):
    session, held = open_session("toy-grid"), threading.Event()
    session.run.send(lambda playback: held.wait())
    session.change_options("Start nowhere", starts=("nowhere",), algorithms=("sarsa",))
    session.change_options("Start somewhere", starts=("2,0",))
    held.set()
    settle(session)
    assert session.board.snapshot.setup.options.starts == ("2,0",)


@pytest.fixture
def huge(open_session, settle, monkeypatch):
    """A session whose small world counts as huge, 300 steps into Q-learning."""
    monkeypatch.setattr("rlsim.gui.session.edit_pipeline._MAX_STATES_FOLLOWED", 5)
    monkeypatch.setattr("rlsim.runs.timeline.error_curves._MAX_PAIRS_EVALUATED", 5)
    session = open_session("four-by-three")
    session.change_options("Choose", algorithms=("q-learning",))
    session.run.step("steps", 300)
    settle(session)
    return session


def test_a_recipes_table_is_let_go_once_another_kind_of_world_is_open(open_session, settle):
    session = open_session(builtin("gambler"))
    settle(session)
    rewards = weakref.ref(session.board.mdp.table.reward)
    session.load(builtin("toy-grid"))
    settle(session)
    gc.collect()
    assert rewards() is None


def test_a_huge_world_is_let_go_before_its_edit_is_solved_and_what_was_learned_is_kept(huge, settle, monkeypatch):
    def q_by_name():
        mdp, q = huge.board.mdp, huge.board.snapshot.tables.q
        return {name: q[mdp.pairs(state)].tolist() for state, name in enumerate(mdp.states)}

    def solve_once_it_is_gone(mdp):
        assert gone.wait(30)
        return solve(mdp)

    before, errors, gone = q_by_name(), huge.board.snapshot.curves["rms-error"].series[0].y, threading.Event()
    weakref.finalize(huge.board.mdp, gone.set)
    monkeypatch.setattr("rlsim.runs.compiled_world.solve", solve_once_it_is_gone)
    huge.document.edit(paint(huge.subject, [(0, 1)], replace_with(Tile(wall=True))), "Paint wall")
    settle(huge)
    del before["0,1"]
    assert q_by_name() == before
    assert huge.board.snapshot.counts.steps == 300
    assert huge.board.snapshot.curves["rms-error"].series[0].y[:5].tolist() == errors[:5].tolist()


def test_a_run_goes_on_to_its_goal_through_edits_of_a_huge_world(huge, qtbot, monkeypatch):
    asked = threading.Event()
    monkeypatch.setattr("rlsim.runs.compiled_world.solve", lambda mdp: asked.wait(30) and solve(mdp))
    huge.run.set_speed(1)
    huge.run.play()
    edit(huge, gamma=0.5)
    qtbot.waitUntil(lambda: huge.run.snapshot is None, timeout=30_000)
    assert huge.run.playing
    edit(huge, gamma=0.6)
    huge.run.run_to("steps", 1000)
    asked.set()
    qtbot.waitUntil(lambda: huge.settled, timeout=30_000)
    assert (huge.board.mdp.gamma, huge.board.snapshot.counts.steps) == (0.6, 1000)


def test_a_reset_while_a_huge_world_is_being_solved_holds(huge, settle):
    edit(huge, gamma=0.5)
    huge.pipeline.reanalyse()
    huge.pipeline.reset()
    settle(huge)
    assert (huge.board.mdp.gamma, huge.board.snapshot.counts.steps) == (0.5, 0)
