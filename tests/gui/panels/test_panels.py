import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLineEdit, QPlainTextEdit, QSlider

from rlsim.core.explanation import Entry, number
from rlsim.drawing.chart_data import curve_chart
from rlsim.files.library import builtin, builtin_names
from rlsim.gui.canvases.describing import describe
from rlsim.gui.features.details import Details
from rlsim.gui.panels.curves import visible_curves
from rlsim.runs.snapshot import Curve, Series


def drive(window, settle, *actions):
    for action in actions:
        window.session.run.drive(action)
    settle(window.session)


def test_a_step_is_explained_and_predict_first_holds_its_result_back(open_window, settle, qtbot):
    window = open_window("football")
    panel = window.feature(Details).explanation
    window.commands["predict"].trigger()
    drive(window, settle, "right")
    drive(window, settle, "right")  # the touchdown: 0.1 × 7
    qtbot.waitUntil(lambda: len(panel.formulas.lines) == 2 and "7" in panel.formulas.lines[1].latex)
    assert "0.7" not in panel.formulas.lines[1].latex + panel.footnote.text()
    assert "0.7" not in describe(window.session.board, window.session.board.snapshot.explanation.updated)
    window.commands["step"].trigger()
    qtbot.waitUntil(lambda: "0.7" in panel.formulas.lines[1].latex)
    assert "Q*(4, right) = 7" in panel.footnote.text()
    assert window.session.board.snapshot.counts.steps == 2
    current = [
        line.text() for line in window.workspace.algorithm.pseudocode.lines if "current" in line.property("role")
    ]
    assert [text[:12] for text in current] == ["Move Q(S, A)"]


def test_driving_piles_up_rows_and_spells_out_the_return(open_window, settle, qtbot):
    window = open_window(builtin("four-by-three").changed(slip=0, gamma=0.5))
    panel = window.feature(Details).experience
    for key in Qt.Key.Key_Up, Qt.Key.Key_Up:
        qtbot.keyClick(window.workspace.boards.canvas, key)
    panel.buttons["right"].click()
    qtbot.waitUntil(lambda: len(panel.table.rows.listing.rows) == 3)
    assert panel.table.rows.listing.rows[2] == ("1", "2", "0,0", "right", "−0.04", "0,1", "−0.01")
    assert panel.total.text().endswith("G = −0.04 + 0.5×(−0.04) + 0.5²×(−0.04) = −0.07")


@pytest.mark.parametrize("secret", ["exact", "values", "model", "means", "arrows"])
def test_nothing_gives_the_exact_answer_away_while_something_is_hidden(open_window, settle, qtbot, secret):
    window = open_window()
    session, details = window.session, window.feature(Details)
    drive(window, settle, "up")
    start = session.board.mdp.state_named("2,0")
    session.select(start)
    settle(session)

    def everything():
        details.inspector.refresh()
        details.explanation.refresh()
        charts = [curve_chart(curve, 1) for curve in visible_curves(session.board).values()]
        said = [text for chart in charts for text in (chart.title, *chart.levels)]
        said += [details.inspector.summary.text(), str(details.inspector.table.rows.listing)]
        return [*said, details.explanation.footnote.text(), describe(session.board, Entry(start))]

    exact = number(session.board.exact.start_value)
    assert sum(exact in text for text in everything()) >= 5
    window.commands[f"hide-{secret}"].trigger()
    assert not [text for text in everything() if exact in text or "RMS" in text]


def test_the_step_reward_slider_marks_where_the_policy_flips(open_window, qtbot):
    world = open_window().workspace.world
    qtbot.waitUntil(lambda: "step_reward" in world.flips, timeout=60_000)
    negative = [point for point in world.flips["step_reward"] if point < -1e-4]
    assert len(negative) == 8
    assert negative[0] == pytest.approx(-1.6497, abs=1e-4)
    assert world.form.controls["step_reward"].number.slider.marks[0] == pytest.approx((2 - 1.6497) / 3, abs=1e-4)


def test_a_pinned_board_stays_while_the_timeline_moves_the_live_one(open_window, settle, qtbot):
    window = open_window()
    session, boards = window.session, window.workspace.boards
    window.commands["stride"].trigger()
    settle(session)
    window.commands["pin"].trigger()
    window.commands["beside"].trigger()
    window.workspace.timeline.slider.setValue(2)
    qtbot.waitUntil(lambda: session.board.snapshot.counts.ticks == 2)
    assert boards.pinned[0].view.board.snapshot.counts.episodes == 1
    assert boards.exact.view.board.view.layer == "exact"
    assert not boards.pinned[0].geometry().intersects(boards.exact.geometry())


def test_only_fitting_algorithms_are_offered_and_their_source_can_be_read(open_window, settle):
    window = open_window()
    panel = window.workspace.algorithm
    assert panel.chooser.findData("adam") == panel.chooser.findData("ucb") == -1
    panel.chooser.activated.emit(panel.chooser.findData("policy-iteration"))
    settle(window.session)
    evaluate, improve = window.commands["phase-0"], window.commands["phase-1"]
    assert (evaluate.text(), evaluate.isEnabled(), improve.isEnabled()) == ("Evaluate", True, False)
    evaluate.trigger()
    settle(window.session)
    assert (evaluate.isEnabled(), improve.isEnabled()) == (False, True)
    panel.show_source()
    assert "policy-iteration" in panel.findChild(QPlainTextEdit).toPlainText()


def test_optimizers_are_ticked_into_the_race_and_edited_one_by_one(open_window, settle, qtbot, qtmodeltester):
    window = open_window("ravine")
    session, panel = window.session, window.workspace.algorithm
    before = session.options.algorithms
    qtbot.waitUntil(lambda: bool(panel.racers.rows.findItems("Nesterov")))
    qtmodeltester.check(panel.racers.rows)
    panel.racers.rows.findItems("Nesterov")[0].setCheckState(Qt.CheckState.Checked)
    panel.form.controls["lr"].edited.emit(0.03, None)
    settle(session)
    assert session.options.algorithms[:-1] == before
    assert session.board.snapshot.setup.choices[-1].text == "nesterov:lr=0.03"
    assert panel.form.controls["batch"].isHidden()


def test_every_kind_opens_from_the_library_and_fits_a_small_screen(open_window, settle, qtmodeltester):
    window = open_window()
    library = window.workspace.library
    qtmodeltester.check(library.shelves)
    assert sum(library.shelves.item(row).rowCount() for row in range(5)) == len(builtin_names())
    for row, kind in enumerate(["grid", "bandit", "blackjack", "graph", "landscape"]):
        library.clicked.emit(library.shelves.item(row).child(0).index())
        settle(window.session)
        assert window.workspace.boards.canvas.board.subject.kind == kind
        assert window.minimumSizeHint().width() <= 1024
        assert window.minimumSizeHint().height() <= 700
    controls = [each for kind in (QSlider, QComboBox, QLineEdit, QAbstractButton) for each in window.findChildren(kind)]
    unnamed = [each for each in controls if each.isVisible() and not each.accessibleName()]
    assert all(isinstance(each, QAbstractButton) and each.text() for each in unnamed)


def test_infinite_values_are_said_in_words_and_left_out_of_the_line(open_window):
    panel = open_window().workspace.curves[0]
    panel._draw(Curve("Return", "episode", (Series(np.arange(4.0), np.array([-np.inf, -np.inf, 1, 3])),), noisy=True))
    assert "−∞ at 2 of 4 points" in panel.legend.text().replace("&nbsp;", " ")
    np.testing.assert_array_equal(panel.plot.lines[1].getData()[1], [np.nan, np.nan, 1, 2])
