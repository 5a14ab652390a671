"""Whatever leaves the window is what the window shows, and an honest file is not accused when it comes back."""

import csv
import json

import numpy as np
import pytest

import rlsim
from rlsim.assignments.key_file import read_key
from rlsim.core.explanation import format_number
from rlsim.gui.compare.document import CompareMode
from rlsim.gui.compare.plugin import ComparePlugin
from rlsim.gui.details.experience_panel import ExperiencePanel
from rlsim.gui.details.plugin import DetailsPlugin
from rlsim.gui.export import screen_export
from rlsim.gui.export.plugin import ExportPlugin
from rlsim.gui.files.importing import ImportPlugin
from rlsim.gui.homework.worksheet_dialog import WorksheetDialog
from rlsim.gui.policies.plugin import PoliciesPlugin
from rlsim.runs.compare.spec import ComparisonSpec, Competitor
from rlsim.runs.metrics import progress_text
from tests.stress.export_checks import check_policy_file, check_web_page
from tests.typesetting import typeset


class User:
    def __init__(self, window, qtbot, path):
        self.window, self.session, self.path, self._qtbot, self.told = window, window.session, path, qtbot, []
        self.session.told.connect(lambda message, wrong: self.told.append((message, wrong)))

    def wait(self, condition=None):
        self._qtbot.waitUntil(condition or (lambda: self.session.settled), timeout=120_000)

    def run(self, algorithm, unit, count):
        self.session.change_options("Choose", algorithms=(algorithm,))
        self.wait()
        self.session.run.run_to(unit, count)
        self.wait()

    def edit(self, **changes):
        self.session.document.edit(self.session.subject.changed(**changes), "Edit")
        self.wait()

    def view(self, **changes):
        self.session.change_view(**changes)
        self.wait()

    def answer_to(self, act):
        self.told.clear()
        act()
        self.wait(lambda: bool(self.told))
        return self.told[0]

    def export(self, command="export"):
        """The file, or None if there is none, and the banner."""
        self.path.unlink(missing_ok=True)
        said, _ = self.answer_to(self.window.commands[command].trigger)
        return json.loads(self.path.read_bytes()) if self.path.exists() else None, said

    def open(self, data):
        path = self.path.with_name("handed-in.json")
        path.write_text(json.dumps(data))
        self.session.document.mark_saved(None)
        return self.answer_to(lambda: self.window.plugin(ImportPlugin).open(path))


@pytest.fixture
def user_of(open_window, qtbot, monkeypatch, tmp_path):
    monkeypatch.setattr("rlsim.gui.policies.plugin.ask_save_path", lambda *_: tmp_path / "policy.json")
    return lambda world: User(open_window(world), qtbot, tmp_path / "policy.json")


def test_rewound_past_an_edit_everything_is_of_the_earlier_world(user_of, tmp_path):
    user = user_of("cliff-walking")
    user.run("q-learning", "episodes", 5)
    user.edit(slip=0.3)
    user.session.run.seek(10)
    user.view(layer="exact")
    for command in "export", "export-exact":
        data, said = user.export(command)
        assert data["values"]["3,0"] == pytest.approx(-13)
        assert "the exact optimal policy in the world before the later edits" in said
    (dialog := WorksheetDialog(user.window, user.session)).show()
    dialog.write(tmp_path / "sheets")
    assert not read_key(tmp_path / "sheets/teacher/key.json").world.get("slip")


def test_a_worksheet_is_for_the_stage_on_screen_and_never_changes(user_of, tmp_path):
    user = user_of("football")
    user.edit(changes=[{"at_step": 2, "set": {"gamma": 0.5}}])
    for steps, gamma in (0, 0.9), (5, 0.5):
        user.run("q-learning", "steps", steps)
        (dialog := WorksheetDialog(user.window, user.session)).show()
        dialog.write(tmp_path / f"{steps}")
        [given] = read_key(tmp_path / f"{steps}/teacher/key.json").answers
        assert (given.world["gamma"], "changes" in given.world) == (gamma, False)


def test_the_picture_is_of_the_page_of_human_feedback_that_is_showing(user_of):
    user = user_of("four-by-three")
    user.run("rlhf", "ticks", 1)
    sizes = {}
    for page in "judge", "world":
        user.window.scene_state.parts["page"].restore(page)
        sizes[page] = screen_export.main_figure(user.window).size
    assert sizes["judge"].width() > 1.5 * sizes["world"].width()  # two segments, side by side


def test_my_policy_is_exported_with_its_own_values_unless_they_are_hidden(user_of):
    user, mine = user_of("football"), {"1": "right", "2": "right", "3": "right", "4": "up"}
    user.edit(policy=mine)
    user.view(layer="policy")
    data, said = user.export()
    assert (data["policy"], data["values"]["3"]) == (mine, pytest.approx(2.7))
    assert "Exported My policy" in said
    user.edit(policy={"4": "up"})
    user.view(hidden={"exact"})
    data, said = user.export()
    assert (data["policy"]["4"], "3" in data["unvisited"], {"values", "q"} & set(data)) == ("up", True, set())
    assert "without values" in said
    assert "its policy as My policy" in user.open(data)[0]


@pytest.mark.parametrize("secret", ["exact", "arrows", "model"])
def test_a_hidden_answer_is_neither_exported_nor_copied(user_of, secret):
    user = user_of("football")
    painted = user.session.subject.policy
    user.view(hidden={secret})
    for command in "export", "export-exact", "copy-policy":
        data, said = user.export(command)
        assert (data, "is hidden" in said) == (None, True)
    assert user.session.subject.policy == painted


def test_a_prediction_exports_the_exact_values_that_it_shows(user_of):
    user = user_of("small-grid")
    user.run("td-prediction", "episodes", 2)
    user.view(layer="exact")
    assert user.export()[0]["values"]["0,1"] == pytest.approx(-14)  # Sutton and Barto, figure 4.1
    assert user.export("export-exact")[0]["values"]["0,1"] == pytest.approx(-1)


def test_under_a_kl_penalty_the_exact_layer_exports_the_soft_optimum_that_it_shows(user_of):
    user = user_of("film-reviews")
    user.run("ppo:kl=0.5", "episodes", 1)
    user.view(layer="exact")
    data, converged = user.export()[0], rlsim.run("film-reviews", "soft-value-iteration:kl=0.5")
    assert data["values"] == pytest.approx(dict(converged.values), abs=1e-6)
    assert data["source"] == {"algorithm": "soft-exact", "kl": 0.5}
    user.open(data)
    user.wait()
    assert not [message for message, wrong in user.told if wrong]


def test_the_web_page_of_a_run_that_was_edited_keeps_its_latest_pulls(user_of, monkeypatch, tmp_path):
    user, path = user_of("ten-armed-testbed"), tmp_path / "run.html"
    user.run("epsilon-greedy", "steps", 20)
    user.run("epsilon-greedy:epsilon=1", "steps", 34)
    monkeypatch.setattr("rlsim.gui.export.web_pages.ask_save_path", lambda *_: path)
    user.window.commands["run-page"].trigger()
    assert user.session.board.snapshot.steered
    check_web_page(path, user.session.board)


def test_differential_values_are_exported_as_they_are_shown(user_of):
    user = user_of("recycling-robot")
    user.edit(gamma=1)
    user.run("differential-sarsa", "steps", 1)
    user.view(layer="exact")
    data = user.export()[0]
    assert data["source"]["values"] == "differential"
    assert np.isfinite(list(data["values"].values())).all()
    check_policy_file(user.path, user.session.board)


def test_nothing_is_exported_from_behind_the_curves(user_of):
    user = user_of("football")
    user.window.plugin(ComparePlugin).comparisons.open(CompareMode.CURVES)
    assert user.export()[0] is None


def test_side_by_side_the_highlighted_board_is_exported_and_rolled_out(user_of):
    user = user_of("cliff-walking")
    page, policies = user.window.plugin(ComparePlugin), user.window.plugin(PoliciesPlugin)
    page.show(ComparisonSpec(boards=[Competitor(algorithm=f"{name}:alpha=0.5") for name in ("sarsa", "q-learning")]))
    user.wait()
    user.session.run.run_to("episodes", 500)
    user.wait()
    page.side.list.setCurrentIndex(page.side.competitors.index(1))
    data, said = user.export()
    assert (data["source"]["algorithm"], data["values"]["3,0"]) == ("q-learning", pytest.approx(-13, abs=0.01))
    assert "learned by Q-learning on board 2" in said
    _, rows = screen_export.tables(user.window)["Learned V on board 2"]()
    assert {row[0]: row[-1] for row in rows}["3,0"] == data["values"]["3,0"]
    policies.roll_out()
    user.wait(lambda: policies.rollouts.result is not None)
    assert "learned by Q-learning from the start: mean −13," in policies.rollouts.summary.text()
    policies.judge()
    user.wait(lambda: "From the start it is worth −13." in policies.verdict.reason.text())
    assert (bool(user.session.composer.focus.marks), user.session.board.marks) == (True, ())
    page.side.list.setCurrentIndex(page.side.competitors.index(0))
    assert (policies.rollouts.result, policies.verdict.answer.text()) == (None, "")
    assert user.session.composer.competitors[0].marks == ()
    assert user.export()[0]["source"]["algorithm"] == "sarsa"


@pytest.mark.parametrize(
    ("algorithm", "ticks"), [("value-iteration", 4), ("value-iteration", 25), ("policy-iteration", 40), ("dyna-q", 400)]
)
def test_a_file_from_the_middle_of_a_sweep_or_of_a_steps_updates_is_not_accused(user_of, algorithm, ticks):
    user = user_of("four-by-three")
    user.run(algorithm, "ticks", ticks)
    data, _ = user.export()
    said, wrong = user.open(data)
    assert ("gives the values that the file holds" in said, wrong) == (True, False)
    assert user.session.board.snapshot.tables.values.tolist() == list(data["values"].values())
    data["values"]["2,0"] += 0.01
    said, wrong = user.open(data)
    assert ("other values" in said, wrong) == (True, True)


@pytest.mark.parametrize(
    ("world", "algorithm", "changes"),
    [
        ("blocking-maze", "q-learning", None),
        ("mountain-car", "semi-gradient-sarsa", None),
        ("mountain-car", "semi-gradient-sarsa", [{"at_step": 100, "set": {"gamma": 0.9}}]),
    ],
)
def test_a_file_from_a_changing_or_continuous_world_is_played_again(user_of, world, algorithm, changes):
    world = rlsim.load(world, **{"changes": changes} if changes else {})
    user, data = user_of("football"), rlsim.run(world, algorithm, steps=3000).data()
    assert "changes" not in data["world"]
    said, wrong = user.open(data)
    assert ("gives the values that the file holds" in said, wrong) == (True, False)
    data["source"]["seed"] = 1
    said, wrong = user.open(data)
    assert ("other values" in said, wrong) == (True, True)


def test_a_network_from_another_processor_is_not_accused(user_of):
    user, data = user_of("football"), rlsim.run("four-by-three", "dqn", steps=600).data()
    for apart, expected in (3e-7, "gives the values that the file holds"), (0.1, "proves nothing"):
        said, wrong = user.open(data | {"values": {state: value + apart for state, value in data["values"].items()}})
        assert (expected in said, wrong) == (True, False)


def test_a_run_that_was_edited_on_the_way_says_so(user_of):
    user = user_of("cliff-walking")
    user.run("q-learning", "steps", 100)
    user.edit(slip=0.3)
    user.session.run.seek(99)
    user.wait()
    assert "steered" not in user.export()[0]["source"]
    user.session.run.run_to("steps", 300)
    user.wait()
    said, wrong = user.open(user.export()[0])
    assert ("The file says that its run was edited" in said, wrong) == (True, False)


def test_a_bandits_exact_policy_opens_with_the_arms_that_it_is_for(user_of):
    user, exact = user_of("football"), rlsim.solve("ten-armed-testbed", seed=5)
    user.open(exact.data())
    user.wait()
    assert np.array_equal(user.session.board.exact.q, exact.problem.exact.q)


def test_the_tables_of_a_monte_carlo_run_compile(user_of, monkeypatch, tmp_path):
    user = user_of("four-by-three")
    user.run("mc-prediction", "episodes", 8)
    user.wait(lambda: len(screen_export.tables(user.window)) == 2)

    def save_all(extension):
        path = tmp_path / f"saved{extension}"
        monkeypatch.setattr("rlsim.gui.export.plugin.ask_save_path", lambda *_: path)
        for title, make in screen_export.tables(user.window).items():
            user.window.plugin(ExportPlugin).save_table(make, title)
            yield title, path.read_text("utf-8-sig")

    updates = dict(save_all(".tex"))
    user.window.workspace.tabs.show_panel(user.window.findChild(ExperiencePanel))
    user.wait(lambda: "Moves so far" in screen_export.tables(user.window))
    tables = updates | dict(save_all(".tex"))
    assert len(tables) == 3
    for table in tables.values():
        assert "2,0" in typeset(table, tmp_path)
    assert float(next(csv.DictReader(dict(save_all(".csv"))["Moves so far"].splitlines()))["r"]) == -0.04


def test_a_handout_has_the_edits_of_the_scene_on_screen(room, monkeypatch, tmp_path):
    printed = []
    monkeypatch.setattr("rlsim.gui.lessons.open_save.ask_save_path", lambda *_: tmp_path / "handout.pdf")
    monkeypatch.setattr("rlsim.drawing.documents.handout.handout_pdf", lambda lesson, *_: printed.append(lesson) or b"")
    room.window.commands["add-scene"].trigger()
    room.edit(slip=0.25)
    room.window.commands["handout"].trigger()
    assert printed[0].scenes[0].world["slip"] == 0.25


def test_side_by_side_the_tabs_and_the_timeline_describe_the_highlighted_board(user_of):
    user = user_of("cliff-walking")
    page, details = user.window.plugin(ComparePlugin), user.window.plugin(DetailsPlugin)
    page.show(ComparisonSpec(boards=[Competitor(algorithm=f"{name}:alpha=0.5") for name in ("sarsa", "q-learning")]))
    user.wait()
    user.session.run.run_to("episodes", 20)
    user.wait()
    start, timeline = int(user.session.board.mdp.start.argmax()), user.window.workspace.timeline
    user.session.select(start)
    snapshots = [board.snapshot for _, board in page.boards]
    assert snapshots[0].end != snapshots[1].end
    for row, snapshot in enumerate(snapshots):
        page.side.list.setCurrentIndex(page.side.competitors.index(row))
        for panel in details.explanation, details.inspector, details.experience:
            panel.refresh()
        assert details.explanation.sentence.text() == snapshot.explanation.sentence
        assert f"learned V {format_number(snapshot.tables.values[start])} " in details.inspector.summary.text()
        states = [user.session.board.mdp.states[move.state] for move in snapshot.moves[-50:]]
        assert [cells[2] for cells in details.experience.table.rows.listing.rows[-50:]] == states
        assert timeline.progress.text() == progress_text(snapshot)
        assert timeline.slider.maximum() == snapshot.end
    for tick in snapshots[1].end - 1, snapshots[1].end:
        timeline.slider.setValue(tick)
        user.wait(lambda tick=tick: user.session.settled and user.session.composer.focus.snapshot.counts.ticks == tick)
    assert user.session.board.snapshot.counts.ticks == snapshots[0].end
