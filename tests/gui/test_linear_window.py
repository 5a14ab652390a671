"""Linear methods on finite worlds, in the window."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QCheckBox

from rlsim.core.errors import InputError
from rlsim.core.progress import RunLimit
from rlsim.drawing.hiding import visible_curves
from rlsim.drawing.linear.spread import spread_of
from rlsim.drawing.run_forms import shown_run_form
from rlsim.drawing.visibility import visible_data
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.files.importers.typed_features import features_text, parse_features
from rlsim.gui.linear.plugin import LinearPlugin
from rlsim.gui.widgets.dialogs import TextDialog


@pytest.fixture
def advance(settle):
    def run(session, **limit):
        settle(session)
        session.run.send(lambda playback: playback.timelines[0].advance(RunLimit(**limit)))
        settle(session)
        return session.board.snapshot

    return run


def test_without_any_one_part_of_the_triad_baird_does_not_diverge(open_window, advance, settle):
    window = open_window("baird")
    session, switches = window.session, window.plugin(LinearPlugin).switches
    assert all(switch.isVisible() and switch.isChecked() for switch in switches)
    assert advance(session, ticks=3000).tables.values.max() > 1000
    opening = session.choices[0].parameters
    for switch in switches:
        for bounded in True, False:
            switch.click()
            settle(session)
            assert session.board.snapshot.counts.ticks == 0
            assert session.board.snapshot.tables.values.tolist() == [3] * 6 + [12]
            largest = np.abs(advance(session, ticks=3000).tables.values).max()
            assert largest <= 12 if bounded else largest > 1000
        assert session.choices[0].parameters == opening


def test_a_switch_of_the_triad_leaves_the_other_parts_settings(open_window):
    window = open_window("baird")
    session, (approximation, _, off_policy) = window.session, window.plugin(LinearPlugin).switches
    session.change_options("Sweep", algorithms=(session.choices[0].changed(updating="expected", n=2).text,))
    chosen = session.choices[0].parameters
    approximation.click()
    off_policy.click()
    assert session.choices[0].parameters == chosen.changed(features="one-hot")


def test_the_walk_opens_on_its_fit_and_hides_it_when_asked(open_window, advance, qtbot):
    window = open_window("random-walk-1000")
    session, canvas = window.session, window.workspace.boards.canvas
    curves = advance(session, episodes=20).curves
    assert shown_run_form(session.board).name == "fit"
    assert list(curves)[:3] == ["value-error", "projected-bellman-error", "weights"]
    assert list(curves["value-error"].levels.values()) == pytest.approx([0.054377, 0.116735], abs=1e-6)
    assert [series.y[-1] for series in curves["weights"].series] == session.board.snapshot.function.weights.tolist()
    qtbot.mouseClick(canvas, Qt.MouseButton.LeftButton, pos=canvas.rect().center())
    assert 400 < int(session.board.selected_name) < 600
    session.change_view(hidden={"exact", "values"})
    assert not visible_curves(session.board).keys() & {"value-error", "projected-bellman-error", "weights"}


def test_the_spread_is_what_an_update_really_changes(open_session, advance):
    session = open_session("random-walk-19")
    session.change_options(
        "Choose", algorithms=("semi-gradient-td:features=tiles,tiles=3,tilings=4,weights=0.3,lambda=0",)
    )
    session.change_options("Start", starts=("1",))
    after = advance(session, episodes=2)
    last = after.counts.steps
    session.run.send(lambda playback: playback.timelines[0].seek(last - 1))
    before = advance(session, ticks=last - 1).tables.values
    changes = advance(session, ticks=last).tables.values - before
    spread = spread_of(session.board, session.board.snapshot.function)
    assert np.count_nonzero(changes) > 1
    assert spread.snapshot.tables.values == pytest.approx(changes / changes[after.moves[-1].state])


def test_a_click_in_a_learners_form_never_edits_the_world(open_window, settle, qtbot):
    window = open_window("four-by-three")
    session, canvas = window.session, window.workspace.boards.canvas
    session.change_options("Choose", algorithms=("semi-gradient-sarsa",))
    settle(session)
    session.change_view(form="features")
    canvas.set_tool("wall")
    qtbot.mouseClick(canvas, Qt.MouseButton.LeftButton, pos=QPoint(canvas.width() // 3, canvas.height() // 4))
    assert session.subject == builtin("four-by-three")
    assert session.board.selected is not None


def test_features_are_typed_for_states_or_for_their_actions(open_window, settle):
    window = open_window("student")
    session = window.session
    session.change_options("Choose", algorithms=("semi-gradient-sarsa",))
    window.commands["features"].trigger()
    dialog = window.findChild(TextDialog)
    dialog.editor.setPlainText(
        "\n".join(f"{line} 1 {n}" for n, line in enumerate(dialog.editor.toPlainText().splitlines()))
    )
    dialog.findChild(QCheckBox).click()
    lines = dialog.editor.toPlainText().splitlines()
    dialog.editor.setPlainText("\n".join([lines[0] + " 5", *lines[1:]]))
    dialog.accept()
    assert dialog.problem.text()
    dialog.editor.setPlainText("\n".join([lines[0].replace(": 1", ": -7"), *lines[1:]]))
    dialog.accept()
    settle(session)
    features = session.board.snapshot.function.features
    assert features.by_action
    assert features.matrix.toarray()[:3].tolist() == [[-7, 0], [1, 0], [1, 1]]
    session.document.undo_stack.undo()
    settle(session)
    assert (session.subject.features, session.board.snapshot.function.features.name) == ({}, "one-hot")


@pytest.mark.parametrize(
    ("text", "cause"),
    [("1 2", "colon"), ("9: 1", "no state"), ("1, up: 1", "no action"), ("1: x", "numbers"), ("1: 1\n1: 2", "line 2")],
)
def test_mistyped_features_name_the_cause(text, cause):
    mdp = builtin("baird").compile()
    assert parse_features(features_text(mdp, False), mdp)["7"] == [0, 0, 0, 0, 0, 0, 1, 2]
    with pytest.raises(InputError, match=cause):
        parse_features(text, mdp)


def test_access_control_shows_finite_values(open_session, advance):
    session = open_session("access-control")
    assert shown_run_form(session.board).name == "lines"
    assert "2.7476" in visible_data(session.board).title
    curve = advance(session, steps=2000).curves["policy-value"]
    assert curve.levels["optimal"] == pytest.approx(2.747642, abs=1e-6)
    assert (curve.series[0].y <= 2.747643).all()
    for layer in "values", "exact", "error":
        session.change_view(layer=layer)
        assert np.nanmax(np.abs(visible_data(session.board).values)) < 100
