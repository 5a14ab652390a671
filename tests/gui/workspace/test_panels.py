import re

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLineEdit, QPlainTextEdit, QSlider
from sympy import sympify

from rlsim.core.explanation import TableEntry, format_number
from rlsim.drawing.charts.data import curve_chart
from rlsim.drawing.hiding import visible_curves
from rlsim.files.formats.builtin_worlds import builtin, builtin_names, library_title
from rlsim.gui.canvases.state_tooltip import entry_tooltip
from rlsim.gui.details.plugin import DetailsPlugin
from rlsim.runs.snapshot import CurveSeries, LearningCurve


def drive(window, settle, *actions):
    for action in actions:
        window.session.run.drive(action)
    settle(window.session)


def test_a_step_is_explained_and_predict_first_holds_its_result_back(open_window, settle, qtbot):
    window = open_window("football")
    panel = window.plugin(DetailsPlugin).explanation
    window.commands["predict"].trigger()
    drive(window, settle, "right")
    drive(window, settle, "right")  # the touchdown: 0.1 × 7
    qtbot.waitUntil(lambda: len(panel.formulas.lines) == 2 and "7" in panel.formulas.lines[1].latex)
    assert "0.7" not in panel.formulas.lines[1].latex + panel.footnote.text()
    assert "0.7" not in entry_tooltip(window.session.board, window.session.board.snapshot.explanation.updated)
    window.commands["step"].trigger()
    qtbot.waitUntil(lambda: "0.7" in panel.formulas.lines[1].latex)
    assert "Q*(4, right) = 7" in panel.footnote.text()
    assert window.session.board.snapshot.counts.steps == 2
    current = [
        line.accessibleName()
        for line in window.workspace.algorithm.pseudocode.lines
        if "current" in line.property("role")
    ]
    assert current == ["Q(S, A) ← Q(S, A) + α [R + γ max_{a} Q(S′, a) − Q(S, A)]"]


def test_driving_piles_up_rows_and_spells_out_the_return(open_window, settle, qtbot):
    window = open_window(builtin("four-by-three").changed(slip=0, gamma=0.5))
    panel = window.plugin(DetailsPlugin).experience
    for key in Qt.Key.Key_Up, Qt.Key.Key_Up:
        qtbot.keyClick(window.workspace.boards.canvas, key)
    panel.buttons["right"].click()
    qtbot.waitUntil(lambda: len(panel.table.rows.listing.rows) == 3)
    assert panel.table.rows.listing.rows[2] == ("1", "2", "0,0", "right", "−0.04", "0,1", "−0.01")
    assert panel.total.text().endswith("G = −0.04 + 0.5×(−0.04) + 0.5²×(−0.04) = −0.07")


@pytest.mark.parametrize("secret", ["exact", "values", "model", "means"])
def test_nothing_gives_the_exact_answer_away_while_something_is_hidden(open_window, settle, qtbot, secret):
    window = open_window()
    session, details = window.session, window.plugin(DetailsPlugin)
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
        return [*said, details.explanation.footnote.text(), entry_tooltip(session.board, TableEntry(start))]

    exact = format_number(session.board.exact.start_value)
    assert sum(exact in text for text in everything()) >= 5
    window.commands[f"hide-{secret}"].trigger()
    assert not [text for text in everything() if exact in text or ("RMS" in text and secret != "values")]


def test_hiding_the_best_actions_leaves_the_values_and_hiding_the_values_leaves_the_flips(open_window, settle, qtbot):
    window = open_window()
    session, inspector, world = window.session, window.plugin(DetailsPlugin).inspector, window.workspace.world
    session.select(session.board.mdp.state_named("2,0"))
    qtbot.waitUntil(lambda: "step_reward" in world.flips, timeout=60_000)
    slider = world.form.controls["step_reward"].number.slider
    session.change_view(hidden={"arrows"})
    inspector.refresh()
    assert "exact V* 0.745" in inspector.summary.text()
    assert inspector.table.rows.listing.columns[:2] == ("Action", "Exact Q*")  # nothing has been learned yet
    assert {row[1] for row in inspector.table.rows.listing.rows} == {"hidden"}
    assert ("rms-error" in visible_curves(session.board), list(slider.marks)) == (True, [])
    session.change_view(hidden={"values"})
    assert len(slider.marks) >= 8


def test_a_painted_policy_is_inspected_and_worked_out_with_its_own_values(open_window, settle, qtbot):
    window = open_window(builtin("football").changed(policy={"1": "left", "2": "left", "3": "right", "4": "up"}))
    session, details = window.session, window.plugin(DetailsPlugin)
    session.change_view(layer="policy")
    settle(session)
    session.select(session.board.mdp.state_named("3"))
    details.inspector.refresh()
    details.explanation.refresh()
    assert "exact Vπ 2.7" in details.inspector.summary.text()
    assert "Exact Vπ = 2.7" in entry_tooltip(session.board, TableEntry(session.board.selected))
    qtbot.waitUntil(lambda: len(details.explanation.formulas.lines) == 2)
    assert re.findall(r"[\d.]+", details.explanation.formulas.lines[1].latex) == ["2.7", "0", "0.9", "3"]


def test_the_first_screen_works_out_the_exact_value_of_the_start(open_window, qtbot):
    window = open_window()
    panel = window.plugin(DetailsPlugin).explanation
    qtbot.waitUntil(lambda: len(panel.formulas.lines) == 2, timeout=60_000)
    result, arithmetic = panel.formulas.lines[1].latex.split(" = ")
    arithmetic = arithmetic.replace(r"\times", "*").translate(str.maketrans("[]{}", "()()"))
    assert (result, float(sympify(arithmetic))) == ("{0.745}", pytest.approx(0.745, abs=1e-3))
    assert "Play draws" in window.workspace.curves[0].plot.words.text()


def test_a_planners_sums_get_the_room_that_they_need_and_give_it_back(open_window, settle, qtbot):
    window = open_window()
    window.resize(1280, 720)
    panel, card = window.plugin(DetailsPlugin).explanation, window.regions["details"]
    window.session.change_options("Choose", algorithms=("value-iteration",))
    settle(window.session)
    window.commands["step"].trigger()
    qtbot.waitUntil(lambda: len(panel.listing.rows.listing.rows) == 4 and len(panel.formulas.lines) == 2)
    qtbot.waitUntil(lambda: card.height() > 250 and panel.listing.visibleRegion().boundingRect().height() > 70)
    window.session.change_options("Choose", algorithms=("sarsa",))
    qtbot.waitUntil(lambda: card.height() < 230, timeout=60_000)


def test_only_the_parameter_of_the_chosen_way_to_explore_is_offered(open_window):
    controls = open_window().workspace.algorithm.form.controls
    assert (controls["epsilon"].isVisible(), controls["temperature"].isHidden()) == (True, True)
    controls["exploration"].edited.emit("softmax", None)
    assert (controls["epsilon"].isHidden(), controls["temperature"].isVisible()) == (True, True)


def test_the_palette_is_in_the_menus(open_window):
    window = open_window()
    menu = window.commands.menu("Edit/Tools")
    menu.aboutToShow.emit()
    actions = {action.text(): action for action in menu.actions()}
    actions["Wall"].trigger()
    assert window.workspace.boards.canvas.tool == "wall"
    actions["Generate a maze"].trigger()
    assert window.session.document.undo_stack.undoText() == "Generate a maze"


def test_a_long_name_is_whole_in_the_header_of_a_small_screen(open_window, qtbot):
    window = open_window("football")
    window.resize(1024, 768)
    title = window.header.title
    qtbot.waitUntil(lambda: window.header.width() == 1024 and title.height() >= title.heightForWidth(title.width()))
    assert title.text() == window.session.subject.name


def test_the_sliders_go_back_in_time_with_the_canvas(open_window, settle):
    window = open_window()
    session, world, algorithm = window.session, window.workspace.world.form, window.workspace.algorithm.form
    for count, form, key in (10, world, "slip"), (20, algorithm, "alpha"):
        session.run.run_to("steps", count)
        settle(session)
        form.controls[key].edited.emit(0.5, None)
        settle(session)
    session.run.seek(5)
    settle(session)
    assert (world.controls["slip"].number.value, algorithm.controls["alpha"].number.value) == (0.2, 0.1)
    world.controls["gamma"].edited.emit(0.7, None)
    settle(session)
    setup = session.board.snapshot.setup
    assert (setup.subject.slip, setup.subject.gamma, setup.choice.text) == (0.2, 0.7, "q-learning")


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
    items = {item.text(): item for item in library.found if item.parent().text() != "Lessons"}
    assert sorted(items) == sorted(map(library_title, builtin_names()))
    for kind in "grid", "bandit", "blackjack", "graph", "landscape":
        library.clicked.emit(items[library_title(builtin_names(kind)[0])].index())
        settle(window.session)
        assert window.workspace.boards.canvas.board.subject.kind == kind
        assert window.minimumSizeHint().width() <= 1024
        assert window.minimumSizeHint().height() <= 700
    controls = [each for kind in (QSlider, QComboBox, QLineEdit, QAbstractButton) for each in window.findChildren(kind)]
    unnamed = [each for each in controls if each.isVisible() and not each.accessibleName()]
    assert all(isinstance(each, QAbstractButton) and each.text() for each in unnamed)


def test_infinite_values_are_said_in_words_and_left_out_of_the_line(open_window):
    panel = open_window().workspace.curves[0]
    panel._draw(
        LearningCurve(
            "Return", "episode", (CurveSeries(np.arange(4.0), np.array([-np.inf, -np.inf, 1, 3])),), noisy=True
        )
    )
    assert "−∞ at 2 of 4 points" in panel.legend.text().replace("&nbsp;", " ")
    np.testing.assert_array_equal(panel.plot.lines[1].getData()[1], [np.nan, np.nan, 1, 2])


def test_three_blackjack_boards_stand_in_a_row(open_window):
    window = open_window("blackjack")
    window.commands["pin"].trigger()
    window.commands["beside"].trigger()
    frames = window.workspace.boards.frames
    assert (len({each.x() for each in frames}), len({each.y() for each in frames})) == (3, 1)


def test_a_fault_is_told_clear_of_the_graph_that_has_it(open_window, settle):
    window = open_window("football")
    window.session.document.edit(window.session.subject.changed(terminal=["0", "5"]), "Edit")
    settle(window.session)
    assert "'6'" in window.banners.text("trouble")
    assert window.banners.parentWidget() is window.regions["details"]
    assert window.workspace.timeline.status.text() == ""
    window.session.document.undo_stack.undo()
    settle(window.session)
    assert window.banners.parentWidget() is window.workspace.boards


def test_a_world_that_holds_judgements_opens_on_learning_from_them(open_window):
    assert open_window("reward-hacking").workspace.timeline.progress.text() == "3 judgements"


@pytest.mark.parametrize("name", ["cliff-walking", "football", "ravine"])
def test_the_same_keys_zoom_every_canvas(open_window, qtbot, name):
    window = open_window(name)
    canvas = window.workspace.boards.canvas
    whole = canvas.grab().toImage()
    qtbot.keyClick(canvas, Qt.Key.Key_Plus)
    assert canvas.grab().toImage() != whole
    qtbot.keyClick(canvas, Qt.Key.Key_Home)
    assert canvas.grab().toImage() == whole


def test_a_pull_is_explained_and_counted_as_one(open_window, settle):
    window = open_window("three-armed-bandit")
    drive(window, settle, "B")
    assert window.workspace.tabs.current is window.plugin(DetailsPlugin).explanation
    assert window.workspace.timeline.progress.text() == "1 pull"


def test_the_boards_can_be_resized_halfway_through_a_load(open_window, settle):
    window = open_window("toy-grid")
    boards = window.workspace.boards
    window.session.unloading.connect(lambda: boards.resize(300, 200))
    window.session.load(builtin("football"))
    settle(window.session)
    assert boards.live.size() == boards.size()


def test_the_tools_menu_leaves_out_buttons_whose_part_of_the_palette_is_hidden(open_window, settle):
    window = open_window("himmelblau")
    menu, offered = window.commands.menu("Edit/Tools"), []
    for name in "himmelblau", "linear-regression":
        window.session.load(builtin(name))
        settle(window.session)
        menu.aboutToShow.emit()
        offered.append("Pre-train on these" in [action.text() for action in menu.actions()])
    assert offered == [False, True]


def test_a_half_typed_number_does_not_follow_the_user_into_another_world(room):
    field = room.window.workspace.world.form.controls["gamma"].findChild(QLineEdit)
    field.setFocus()
    field.selectAll()
    field.insert("0.5")
    room.do("new-graph")
    assert (room.board.subject.kind, room.session.document.modified) == ("graph", False)


def test_a_half_typed_number_in_a_scenes_own_slider_is_dropped_too(room):
    room.open({"world": "toy-grid", "options": {"algorithms": ["sarsa"]}, "sliders": ["slip"]})
    room.do("present")
    field = room.presenting.scene_controls.forms[0].controls["slip"].findChild(QLineEdit)
    field.setFocus()
    field.selectAll()
    field.insert("0.5")
    room.do("new-bandit")
    assert (room.board.subject.kind, room.session.document.modified) == ("bandit", False)


def test_a_chosen_algorithm_takes_the_worlds_defaults_and_the_form_shows_them(open_window, settle):
    window = open_window("cliff-walking")
    panel = window.workspace.algorithm
    panel.chooser.activated.emit(panel.chooser.findData("mc-off-policy"))
    settle(window.session)
    parameters = window.session.choices[0].parameters
    assert (parameters.initial, parameters.epsilon) == (-38000, 0.3)
    assert [panel.form.controls[name].number.field.text() for name in ("initial", "epsilon")] == ["−38000", "0.3"]
