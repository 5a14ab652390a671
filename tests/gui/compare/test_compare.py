import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication

import rlsim
from rlsim.core.errors import InputError
from rlsim.drawing.bandit.layout import BanditLayout
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.gui.compare.competitors_panel import CompetitorsPanel
from rlsim.gui.compare.document import CompareMode
from rlsim.gui.compare.plugin import ComparePlugin
from rlsim.gui.compare.results_panel import duration_text
from rlsim.runs.compare.spec import ComparisonSpec, Competitor, CurveComparison
from rlsim.runs.view_state import Hideable

PAIR = "sarsa:alpha=0.5", "q-learning:alpha=0.5"


def curves(*algorithms, **asked):
    return ComparisonSpec(
        comparison=CurveComparison(algorithms=algorithms or PAIR, **{"runs": 8, "episodes": 40} | asked)
    )


def boards(*algorithms):
    return ComparisonSpec(boards=tuple(Competitor(algorithm=text) for text in algorithms))


def type_in(qtbot, field, text):
    field.selectAll()
    qtbot.keyClicks(field, text)
    qtbot.keyClick(field, Qt.Key.Key_Return)


@pytest.fixture
def finish(qtbot):
    def wait(page):
        qtbot.waitUntil(lambda: page.session.settled and page.results.settled, timeout=120_000)
        return page

    return wait


@pytest.fixture
def open_page(open_window, finish):
    def open_one(spec, world="cliff-walking"):
        page = open_window(world).plugin(ComparePlugin)
        page.show(spec)
        return finish(page)

    return open_one


def test_it_opens_on_the_figure_from_the_book_and_follows_the_library(open_page, finish):
    page = open_page(None)
    page.commands["compare"].trigger()
    sarsa, q_learning = finish(page).results.latest.bands
    assert -32 < sarsa.mean[400:].mean() < -23
    assert -54 < q_learning.mean[400:].mean() < -46
    assert "optimal&nbsp;−13" in page.centre.legend.text()
    assert -150 < page.centre.plot.y_range[0] < -60
    assert page.window.workspace.boards.canvas.isVisible()
    assert not page.window.regions["transport"].isVisible()

    page.session.load(builtin("windy-grid"))
    assert 150 < finish(page).results.latest.bands[0].mean[-1] < 175

    page.session.load(builtin("ravine"))
    assert page.capture() is None
    assert not page.commands["compare"].isEnabled()
    assert page.window.regions["transport"].isVisible()


def test_edits_restart_it_without_blanking_and_the_export_is_that_of_the_api(open_page, finish, qtbot, tmp_path):
    page = open_page(curves())
    plots = []
    page.results.redrawn.connect(lambda: plots.append(page.plotted))
    type_in(qtbot, page.side.form.controls["epsilon"].number.field, "0.3")
    type_in(qtbot, page.window.workspace.world.form.controls["step_reward"].number.field, "-2")
    assert finish(page).plotted.compared.optimum == -26
    assert all(each and len(each.compared.bands) == 2 for each in plots)

    latest = page.results.latest
    type_in(qtbot, page.centre.smoothing.field, "5")
    assert finish(page).results.latest is latest
    assert page.plotted.compared.bands[0].mean[20] == pytest.approx(latest.bands[0].mean[18:23].mean())

    with qtbot.waitSignal(page.session.told):
        page.export(tmp_path / "curves.csv")
    world, texts = rlsim.load("cliff-walking").changed(step_reward=-2), ["sarsa:alpha=0.5,epsilon=0.3", PAIR[1]]
    assert (tmp_path / "curves.csv").read_bytes().decode() == rlsim.compare(world, texts, runs=8, episodes=40).to_csv()


def test_the_list_is_a_sound_model_whose_edits_can_be_undone(open_page, finish, qtmodeltester):
    page = open_page(curves())
    side, undo = page.side, page.session.document.undo_stack
    qtmodeltester.check(side.competitors)
    side.adder.click()
    tree = QApplication.activePopupWidget().tree
    offered = {item.text(): item.index() for item in tree.found}
    assert not {"Value iteration", "Adam", "Thompson sampling"} & offered.keys()
    tree.clicked.emit(offered["Expected Sarsa"])
    assert page.capture().algorithms == (*PAIR, "expected-sarsa:alpha=0.5")
    assert not side.competitors.setData(side.competitors.index(0), "sarsa:alfa=1")
    assert "alpha" in page.window.banners.text("told")
    side.list.setCurrentIndex(side.competitors.index(0))
    side.remover.click()
    assert [side.competitors.index(row).data() for row in range(2)] == ["Q-learning", "Expected Sarsa"]

    assert side.competitors.setData(side.competitors.index(0), "value-iteration")
    chooser = finish(page).centre.chooser
    assert [chooser.itemData(index) for index in range(2)] == ["rms-error", "policy-value"]
    assert chooser.findData("return") == -1
    assert page.plotted.compared.bands[0].mean[-1] == 0

    page.show(None)
    undo.setIndex(0)
    assert page.capture() == curves()


def test_a_huge_request_tells_its_time_and_stops_at_once(open_page, finish, qtbot):
    page = open_page(curves())
    type_in(qtbot, page.side.lengths.runs.field, "1e10")
    assert "1000000000" in page.side.lengths.runs.problem.text()
    type_in(qtbot, page.side.lengths.runs.field, "1e9")
    qtbot.waitUntil(lambda: " left" in page.centre.status.text())
    page.commands["compare-stop"].trigger()
    assert page.centre.status.text().startswith("Stopped")
    stopped = page.results.latest
    assert finish(page).results.latest is stopped
    assert page.commands["compare-stop"].text() == "Run again"


@pytest.mark.parametrize(
    ("seconds", "text"), [(0.2, "1 second"), (90, "90 seconds"), (600, "10 minutes"), (3e5, "3 days")]
)
def test_durations_are_round(seconds, text):
    assert duration_text(seconds) == text


def test_what_goes_wrong_is_said_in_words(open_page, finish):
    page = open_page(curves("sarsa", episodes=3, metric="policy-value"))
    assert "no finite value" in page.centre.notes.text()
    page.show(curves())
    page.session.change_options("Cut", max_episode_steps=5)
    assert "Sarsa: 8 of 8 runs had episodes cut short" in finish(page).centre.notes.text()
    page.session.document.undo_stack.undo()
    page.show(curves("sarsa-lambda:alpha=1,lambda=1,traces=accumulating"))
    assert "8 of 8 runs diverged" in finish(page).centre.notes.text()
    page.show(curves("ucb"))
    assert "Choose from" in finish(page).centre.message.text()
    assert not page.centre.plot.isVisible()
    assert not page.commands["compare-export"].isEnabled()
    with pytest.raises(InputError, match="no algorithm"):
        page.show(curves("sarsaa"))
    assert page.capture() == curves("ucb")


def test_nothing_hidden_is_given_away(open_page, finish):
    page = open_page(curves(metric="regret"))
    page.session.change_view(hidden={Hideable.EXACT})
    assert page.plotted is None
    assert not page.centre.plot.isVisible()
    assert not page.commands["compare-export"].isEnabled()
    page.show(curves())
    assert finish(page).plotted.compared.optimum is None
    assert "optimal" not in page.centre.legend.text()
    assert page.centre.chooser.findData("regret") == -1
    page.show(curves(metric="rms-error"))
    assert "keeping secret" in finish(page).centre.message.text()
    assert not page.centre.plot.isVisible()
    page.session.change_view(hidden=set())
    assert finish(page).plotted.compared.title.startswith("RMS error")


def test_a_study_plots_the_typed_range_and_its_values_can_be_read(open_page, finish, qtbot):
    page = open_page(curves())
    page.side.modes.setCurrentIndex(CompareMode.STUDY)
    low, high, count = page.side.study.fields
    type_in(qtbot, count, "3")
    type_in(qtbot, high, "7")
    assert "alpha" in page.side.study.problem.text()
    type_in(qtbot, high, "1")
    band = finish(page).plotted.compared.bands[1]
    assert (low.text(), band.x.tolist()) == ("0.01", [0.01, 0.1, 1])
    alone = rlsim.compare("cliff-walking", "q-learning:alpha=1", runs=8, episodes=40)["q-learning:alpha=1"]
    assert band.mean[2] == pytest.approx(alone.mean.mean())

    plot = page.centre.plot
    qtbot.keyClick(plot, Qt.Key.Key_End)
    assert "Step size α 1<" in plot.readout.text()
    qtbot.mouseClick(plot.view.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(plot.width() // 2, 50))
    assert "Step size α 0.1<" in plot.readout.text()


def snapshots(page):
    return [board.snapshot for _, board in page.boards]


def test_boards_step_together_and_come_back_as_they_were(open_page, finish):
    page = open_page(boards(*PAIR))
    page.commands["stride"].trigger()
    ticks = np.array([each.counts.ticks for each in snapshots(finish(page))])
    assert ticks[0] != ticks[1]
    for command, moved in ("step", 1), ("back", 0), ("back", -1):
        page.commands[command].trigger()
        assert [each.counts.ticks for each in snapshots(finish(page))] == (ticks + moved).tolist()
    page.session.run.run_to("episodes", 30)
    learned = [each.tables.q for each in snapshots(finish(page))]
    assert np.array_equal(learned[1], rlsim.run("cliff-walking", PAIR[1], episodes=30).snapshot.tables.q)

    captured, spec = page.session.capture(), ComparisonSpec.model_validate_json(page.capture().model_dump_json())
    page.session.load(builtin("toy-grid"))
    finish(page).session.load(*captured)
    page.show(spec)
    assert np.array_equal([each.tables.q for each in snapshots(finish(page))], learned)
    page.show(None)
    assert (finish(page).boards, len(page.session.run.frame.snapshots)) == ([], 1)


def test_prediction_methods_see_the_same_episodes(open_page, finish):
    page = open_page(boards("td-prediction", "mc-prediction"), "random-walk")
    page.session.run.run_to("episodes", 5)
    td, mc = snapshots(finish(page))
    assert td.moves == mc.moves
    assert td.counts.episodes == 5


def test_variants_of_a_world_follow_its_edits_and_their_own(open_page, finish, qtbot):
    page = open_page(None, "toy-grid")
    page.commands["compare-boards"].trigger()
    finish(page).session.run.run_to("sweeps", 100)
    assert [each.tables.values[0] for each in snapshots(finish(page))] == pytest.approx([0.62, -2.99])
    assert page.window.workspace.boards.competitors[0].remark.text().startswith("converged")

    document = page.session.document
    document.edit(document.subject.changed(gamma=1), "Change discount")
    page.side.list.setCurrentIndex(page.side.competitors.index(1))
    type_in(qtbot, page.side.variant.controls["step_reward"].number.field, "-0.5")
    assert [board.exact.values[0] for _, board in finish(page).boards] == pytest.approx([0.8, 0])
    assert page.boards[1][0] == "Step reward −0.5 · Value iteration"

    page.side.competitors.add("policy-iteration", beside=0)
    page.side.competitors.remove(0)
    assert [board.subject.step_reward for _, board in finish(page).boards] == [-0.5, -0.1]
    document.undo_stack.undo()
    assert [board.subject.step_reward for _, board in finish(page).boards] == [-0.1, -0.5, -0.1]


def test_four_bandits_fit_a_small_screen(open_page, finish):
    page = open_page(boards(*["epsilon-greedy"] * 4), "three-armed-bandit")
    page.window.resize(1024, 768)
    page.session.run.run_to("steps", 20)
    area = finish(page).window.workspace.boards
    for framed in area.live, *area.competitors:
        arm_layout = BanditLayout(framed.view.area, framed.view.board, framed.view.theme)
        assert area.rect().contains(framed.geometry())
        assert (
            arm_layout.machines.bottom() + 2 * arm_layout.line <= arm_layout.table.top()
        )  # the counts under the machines


def test_the_form_offers_only_parameters_that_matter(open_page):
    controls = open_page(curves()).window.findChild(CompetitorsPanel).form.controls
    assert (controls["epsilon"].isVisible(), controls["temperature"].isVisible()) == (True, False)


def pick(box, key):
    box.setCurrentIndex(box.findData(key))
    box.activated.emit(box.currentIndex())


def test_a_study_of_the_world_has_a_curve_for_each_value_of_a_parameter(open_page, finish, qtbot):
    page = open_page(curves("sarsa:alpha=0.5", runs=3, episodes=5, metric="discounted-return"), "four-by-three")
    page.side.modes.setCurrentIndex(CompareMode.STUDY)
    pick(page.side.study.parameter, "gamma")
    pick(page.side.family.parameter, "epsilon")
    type_in(qtbot, page.side.family.values, "0.1, 7")
    assert "epsilon" in page.side.family.problem.text()
    type_in(qtbot, page.side.family.values, "0.1, 0.5")
    shown = finish(page).plotted
    assert list(shown.labels.values()) == ["ε = 0.1", "ε = 0.5"]
    assert page.centre.x_label.text().startswith("Discount γ")
    assert "optimal" in page.centre.legend.text()
    assert not page.side.form.controls["epsilon"].isVisible()
    pick(page.side.study.parameter, "epsilon")
    assert page.capture().comparison.family is None


def test_each_algorithm_keeps_its_own_study_as_the_list_changes(open_page, finish, qtbot):
    def varied():
        return [study.parameter for study in page.capture().comparison.own_studies]

    page = open_page(curves("epsilon-greedy", "ucb", "thompson", runs=3, episodes=5), "three-armed-bandit")
    page.side.modes.setCurrentIndex(CompareMode.STUDY)
    assert varied()[:2] == ["epsilon", "c"]
    page.side.list.setCurrentIndex(page.side.competitors.index(1))
    pick(page.side.study.parameter, "initial")
    page.side.list.setCurrentIndex(page.side.competitors.index(2))
    page.side.study.own.click()
    assert page.side.study.own.isChecked()  # the others lack Thompson sampling's parameter
    page.side.remover.click()
    assert varied() == ["epsilon", "initial"]
    qtbot.keyClick(finish(page).centre.plot, Qt.Key.Key_Home)
    assert page.centre.plot.readout.text().count("<tr>") == 1
