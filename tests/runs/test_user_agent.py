"""A student's agent on a timeline, in comparisons, and checked against the built-in algorithms."""

from typing import get_args

import numpy as np
import pytest

import rlsim
from rlsim.algorithms.user_agent.trusted_files import agents_opened
from rlsim.cli.entry import execute
from rlsim.core.errors import InputError
from rlsim.core.progress import RunLimit
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.runs.compare.spec import Metric
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.start import start_run
from rlsim.runs.timeline.timeline import Timeline
from rlsim.runs.user_agent.check import check_updates
from tests.agents import MONTE_CARLO, SARSA, written
from tests.running import compared, fingerprint, graph, q, ran, setup, typed, values

NO_DISCOUNT = {"self.gamma * future": "future"}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("agents")
    paths = {
        "q": written(folder / "q.py"),
        "sarsa": written(folder / "sarsa.py", SARSA),
        "mc": written(folder / "mc.py", source=MONTE_CARLO),
        "wrong": written(folder / "wrong.py", NO_DISCOUNT),
    }
    with agents_opened(paths.values()):
        yield paths


def checked(world, text, against, steps=300, **options):
    return check_updates(setup(world, text, **options), against, steps, lambda share: None)


def test_the_template_finds_the_edge_of_the_cliff(files):
    assert values(ran("cliff-walking", files["q"] + ":alpha=0.5", episodes=500))["3,0"] == pytest.approx(-13, abs=1e-3)


def test_slices_and_going_back_change_nothing(files):
    timeline, seen = Timeline(setup("four-by-three", files["q"], seed=3)), {}
    for tick in 7, 8, 150, 20_000:
        timeline.advance(RunLimit(ticks=tick))
        seen[tick] = fingerprint(timeline.snapshot())
    assert seen[20_000] == fingerprint(ran("four-by-three", files["q"], seed=3, ticks=20_000))
    assert seen[150] != fingerprint(ran("four-by-three", files["q"], seed=4, ticks=150))
    for tick in 150, 7, 20_000, 8:
        timeline.seek(tick)
        assert fingerprint(timeline.snapshot()) == seen[tick]


def test_copies_of_a_large_agent_count_against_the_timelines_memory(tmp_path):
    with agents_opened(
        [path := written(tmp_path / "a.py", {"self.gamma = gamma": "self.gamma, self.big = gamma, [0] * 10**6"})]
    ):
        assert 8e6 < start_run(setup("toy-grid", path)).checkpoint().elsewhere < 9e6


def test_its_table_outlives_edits_and_saving(files):
    timeline = Timeline(first := setup("four-by-three", files["q"]))
    timeline.advance(RunLimit(episodes=50))
    learned = q(timeline.snapshot(), "0,2", "right")
    timeline.change(first.changed(CompiledWorld(builtin("four-by-three").changed(map=["...+", "...-", "S..."]))))
    assert q(timeline.snapshot(), "0,2", "right") == learned > 0
    assert q(Timeline(timeline.setup, timeline.saved()).snapshot(), "0,2", "right") == learned


COUNTER = """
class Agent:
    def __init__(self, actions):
        self.values, self.steps, self.cuts = dict.fromkeys(actions, 0), 0, []

    def learn(self, cut):
        self.steps += 1
        self.cuts += [self.steps] if cut else []
        self.values.update({"0,0": self.steps, "0,1": sum(self.cuts), "1,1": len(self.values), "1,0": -1})
"""


def test_one_object_lives_through_timed_changes_and_hears_of_each_cut(tmp_path):
    changes = [
        {"at_step": 10, "set": {"map": ["S..", "#.."]}},
        {"at_step": 15, "set": {"slip": 0.1}},
        {"at_step": 20, "set": {"map": ["S..", "..#"]}},
    ]
    world = rlsim.load({"kind": "grid", "map": ["S..", ".##"], "changes": changes}).subject
    with agents_opened([path := written(tmp_path / "counter.py", source=COUNTER)]):
        timeline = Timeline(setup(world, path))
        timeline.advance(RunLimit(steps=30))
        learned = values(timeline.snapshot())
        assert [learned[state] for state in ("0,0", "0,1", "1,1")] == [30, 10 + 20, 6]
        timeline.seek(5)
        timeline.advance(RunLimit(steps=30))
        assert values(timeline.snapshot()) == learned


def test_a_timed_change_of_a_states_actions_makes_a_new_object(files):
    world = builtin("four-by-three").changed(changes=[{"at_step": 50, "set": {"moves": 8}}])
    assert q(ran(world, files["q"], steps=500), "2,0", "down-left") < 0


def test_typed_experience_and_a_starting_table(files):
    world = graph(("a", "go", "b", 1), ("b", "go", "end", 0), terminal=["end"], gamma=0.5)
    snapshot = ran(world, files["q"], experience=typed(("1", "a", "go", 2, "b")), q={"b": {"go": 4}})
    assert q(snapshot, "a", "go") == pytest.approx(0.1 * (2 + 0.5 * 4))
    assert snapshot.explanation.equation.arithmetic() == "0 + 0.4"


PREDICTION_OR_LINEAR = ("value-error", "projected-bellman-error", "weight-norm")  # Q-learning has none of these


@pytest.mark.parametrize("metric", [each for each in get_args(Metric) if each not in PREDICTION_OR_LINEAR])
def test_every_metric_matches_the_built_in_where_there_is_no_choice(files, metric):
    world = graph(("a", "go", "a", 1, 0.5), ("a", "go", "b", 2, 0.5), ("b", "go", "end", 3), terminal=["end"])
    length = {"steps" if metric == "episodes" else "episodes": 12}
    mine, theirs = compared(world, files["q"], "q-learning", runs=9, metric=metric, **length).bands
    assert mine.mean == pytest.approx(theirs.mean)
    assert mine.high == pytest.approx(theirs.high)


def test_runs_that_share_a_process_are_those_of_their_seeds(files):
    [band] = compared("cliff-walking", files["q"], runs=16, episodes=3, metric="length", threads=2).bands
    alone = [ran("cliff-walking", files["q"], episodes=3, seed=seed).counts.steps for seed in range(16)]
    assert band.mean.sum() == pytest.approx(np.mean(alone))


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [("q", "q-learning", "sarsa"), ("sarsa", "sarsa", "q-learning"), ("mc", "mc-prediction", "td-prediction")],
)
def test_a_right_agent_agrees_with_its_own_algorithm_only(files, name, right, wrong):
    text = files[name] + ":alpha=0.3" * (name != "mc")
    agreeing = checked("four-by-three", text, right, max_episode_steps=20)
    assert (agreeing.agrees, agreeing.steps) == (True, 300)
    assert not checked("four-by-three", text, wrong).agrees


def test_the_first_difference_has_both_numbers(files):
    world = graph(("a", "go", "b", 0), ("b", "go", "end", 10), terminal=["end"], start="a", gamma=0.5)
    found = checked(world, files["wrong"], "q-learning")
    assert (found.steps, found.difference.name) == (3, "Q(a, go)")
    assert (found.difference.yours, found.difference.expected) == pytest.approx((0.1, 0.05))
    assert found.details[1:] == ["wrong.py: 0.1, from 0", "q-learning: 0.05 = 0 + 0.1 × [0 + 0.5 × 1 − 0]"]


@pytest.mark.parametrize("gamma", [0, 1])
def test_a_forgotten_discount_is_found_even_where_the_world_would_hide_it(tmp_path, gamma):
    with agents_opened([path := written(tmp_path / "a.py", {"self.gamma * future": f"{gamma} * future"})]):
        found = checked(builtin("four-by-three").changed(gamma=gamma), path, "q-learning")
    assert not found.agrees
    assert found.verdict.endswith("if γ is 0.9.")


def test_a_difference_at_an_episodes_end_is_the_first_wrong_update(files):
    world = graph(("a", "go", "b", 1), ("b", "go", "a", 2, 0.5), ("b", "go", "end", 4, 0.5), terminal=["end"], gamma=1)
    rows = typed(
        ("1", "a", "go", 1, "b"), ("1", "b", "go", 2, "a"), ("1", "a", "go", 1, "b"), ("1", "b", "go", 4, "end")
    )
    found = checked(world, files["mc"], "mc-prediction:visits=every", experience=rows).difference
    assert (found.name, found.yours, found.expected) == ("V(b)", 7, 5.5)


def test_a_check_that_shows_nothing_is_refused(files):
    with pytest.raises(InputError, match="no value changed"):
        checked("frozen-lake-8x8", files["wrong"], "q-learning", steps=5)
    with pytest.raises(InputError, match="Check it against td-prediction, mc-prediction"):
        checked("toy-grid", files["mc"], "sarsa")


def test_the_commands_write_a_template_once_and_fail_on_a_difference(tmp_path, capsys):
    path = tmp_path / "mine.py"
    assert execute(["agent", "new", str(path)]) == 0
    edited = written(path, NO_DISCOUNT, path.read_text(encoding="utf-8"))
    assert execute(["agent", "new", edited]) == 2
    assert execute(["agent", "check", edited, "--set", "gamma=0.9"]) == 2
    assert "mine.py first differs from q-learning" in capsys.readouterr().err
