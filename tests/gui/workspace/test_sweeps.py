"""Planning in the window, sweep by sweep, and what the first screen calls its numbers."""

import numpy as np
import pytest

from rlsim.core.explanation import TermRole
from rlsim.drawing.visibility import visible_data
from rlsim.gui.details.plugin import DetailsPlugin
from rlsim.gui.export.screen_export import main_figure


@pytest.fixture
def plan(open_window, settle):
    def open_one(algorithm, world="small-grid", **counts):
        window = open_window(world)
        window.session.change_options("Choose", algorithms=(algorithm,))
        settle(window.session)
        for unit, count in counts.items():
            window.session.run.run_to(unit, count)
            settle(window.session)
        return window

    return open_one


def current_tab(window):
    bar = window.workspace.layers.layers
    return bar.tabText(bar.currentIndex())


def outlined(frame):
    shown = visible_data(frame.view.board)
    return {
        each.entry.state: shown.values[each.entry.state] for each in shown.highlights if each.role is TermRole.SOURCE
    }


def test_the_tabs_tell_the_exact_answer_from_what_is_learned(open_window, settle):
    window = open_window()
    assert current_tab(window) == "Exact answer"
    window.workspace.layers.layers.setCurrentIndex(0)
    assert not visible_data(window.session.board).has_values
    window.commands["step"].trigger()
    settle(window.session)
    assert (current_tab(window), visible_data(window.session.board).title) == ("Values", "Learned V")


def test_a_planner_starts_from_zero(plan, settle):
    window = plan("value-iteration")
    shown = visible_data(window.session.board)
    assert (shown.title, shown.values.tolist(), shown.arrows.any()) == ("V₀, the initial values", [0] * 16, False)
    window.commands["step"].trigger()
    settle(window.session)
    assert visible_data(window.session.board).values.tolist() == [0, -1] + [0] * 14


def test_figure_4_1(plan):
    window = plan("policy-evaluation", sweeps=2)
    boards, mdp = window.workspace.boards, window.session.board.mdp
    assert [frame.caption.text() for frame in boards.frames] == ["V₁", "V₂"]
    rows = [visible_data(frame.view.board).values[:4].tolist() for frame in boards.frames]
    assert rows == [[0, -1, -1, -1], [0, -1.75, -2, -2]]
    window.commands["sweeps-greedy"].trigger()
    assert [frame.caption.text() for frame in boards.frames] == ["V₂", "Greedy policy"]
    arrows = visible_data(boards.sweep.view.board).arrows
    best = [{mdp.action_name(pair) for pair in mdp.pairs(state) if arrows[pair]} for state in (1, 2, 3, 5)]
    assert best == [{"left"}, {"left"}, {"up", "down", "left", "right"}, {"up", "left"}]
    assert main_figure(window)


def test_beside_the_greedy_policy_value_iteration_draws_no_older_arrows(plan):
    window = plan("value-iteration", sweeps=1)
    assert visible_data(window.session.board).arrows.any()
    window.commands["sweeps-greedy"].trigger()
    assert [visible_data(frame.view.board).arrows.any() for frame in window.workspace.boards.frames] == [False, True]


@pytest.mark.parametrize("sweep", ["synchronous", "in-place"])
def test_each_state_of_a_finished_sweep_is_explained_from_the_outlined_numbers(plan, sweep):
    window = plan(f"policy-evaluation:sweep={sweep}", sweeps=3)
    session, boards = window.session, window.workspace.boards
    table = session.board.mdp.table
    for state in range(1, 15):
        session.select(state)
        read = outlined(boards.sweep) | outlined(boards.live)
        expected = np.mean([-1 + read.get(int(table.next_state[pair]), 0) for pair in session.board.mdp.pairs(state)])
        assert session.explanation.updated.state == state
        assert session.explanation.equation.result.value == pytest.approx(expected)
    assert window.workspace.tabs.current is window.plugin(DetailsPlugin).explanation


def test_one_board_outlines_no_number_that_the_backup_did_not_read(plan):
    window = plan("policy-evaluation", ticks=14 + 6)
    window.commands["sweeps-nothing"].trigger()
    assert list(outlined(window.workspace.boards.live).values()) == [-1, -1]  # those above and to the left are now −2


def test_values_from_before_an_edit_say_so(plan, settle):
    window = plan("value-iteration", sweeps=100)
    session = window.session
    for changes, outdated in ({"name": "Renamed"}, False), ({"gamma": 0.5}, True), ({"name": "Again"}, True):
        session.document.edit(session.subject.changed(**changes), "Edit")
        settle(session)
        assert visible_data(session.board).title.startswith("Out of date") == outdated
    window.commands["stride"].trigger()
    settle(session)
    assert visible_data(session.board).title == "V₅, after 5 sweeps"


def test_policy_iteration_counts_the_improvements_that_change_the_policy(plan):
    window = plan("policy-iteration", sweeps=10_000)  # figure 4.1: the random policy's greedy policy is optimal
    assert window.workspace.timeline.progress.text().endswith(" · 1 improvement")
    assert window.session.board.snapshot.message.endswith("It made 1 policy improvement.")


def test_a_schedule_has_labelled_fields_and_shows_its_present_value(plan, qtbot):
    window = plan("q-learning:epsilon=linear:1:0:50", "four-by-three", episodes=10)
    schedule = window.workspace.algorithm.form.controls["epsilon"].schedule
    fields = [(name.text(), field.text()) for name, field in zip(schedule.labels, schedule.fields, strict=True)]
    assert (fields, schedule.now.text()) == ([("From", "1"), ("To", "0"), ("Over (episodes)", "50")], "Now ε = 0.8")
    schedule.fields[2].typed.emit("20")
    qtbot.waitUntil(lambda: schedule.now.text() == "Now ε = 0.5")
    schedule.fields[0].typed.emit("7")
    assert "between 0 and 1" in window.workspace.algorithm.form.controls["epsilon"].problem.text()
    assert window.session.options.algorithms == ("q-learning:epsilon=linear:1:0:20",)
