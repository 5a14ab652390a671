import json
from pathlib import Path

import numpy as np
import pytest

import rlsim
from rlsim.algorithms.catalogue import ALGORITHMS, choose, with_defaults
from rlsim.algorithms.engine.world_traits import WorldTraits
from rlsim.core.progress import RunLimit
from rlsim.files.formats.builtin_worlds import builtin, builtin_names
from rlsim.files.formats.lesson_file import open_lesson, subject_of, write_lesson
from rlsim.files.importers.policy_replay import read_replay
from rlsim.runs.compare.defaults import suggested_curves
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.run_to_end import run_to_end
from rlsim.runs.setup import RunSetup

FROZEN = Path(__file__).parents[1] / "files" / "frozen-runs"  # saved before defaults depended on the world


@pytest.mark.parametrize(
    ("world", "algorithm", "least"),
    [
        ("cliff-walking", "mc-off-policy", -39),
        ("small-grid", "mc-off-policy", -3.6),
        ("cliff-walking", "mc-exploring-starts", -39),
        ("windy-grid", "mc-exploring-starts", -45),
        ("windy-grid", "reinforce", -45),
        ("gambler", "sarsa", 0.39),
        ("frozen-lake", "true-online-sarsa", 0.49),
        ("three-armed-bandit", "semi-gradient-q-learning", 1.79),
        ("car-rental", "q-learning", 557),  # 90% of the way from a random policy's 499 to the optimum's 564
    ],
)
def test_most_seeds_learn_with_the_defaults(world, algorithm, least):
    values = [rlsim.run(world, algorithm, steps=2_000_000, seed=seed).policy_value for seed in range(3)]
    assert np.median(values) >= least


@pytest.mark.parametrize("algorithm", ["tdc", "emphatic-td"])
@pytest.mark.parametrize(("world", "episodes"), [("random-walk-1000", 1000), ("windy-grid", 500)])
def test_on_policy_the_stable_methods_keep_near_td_however_long_episodes_are(world, episodes, algorithm):
    own, td = (rlsim.run(world, each, episodes=episodes).fit.value_error for each in (algorithm, "semi-gradient-td"))
    assert own < 1.7 * td


def test_off_policy_tdc_keeps_its_correction():
    given = {"policy": "painted", "behaviour": "world", "steps": 30_000}
    assert rlsim.run("baird", "tdc:weights=1,1,1,1,1,1,10,1", **given).fit.value_error < 2


def test_a_roll_out_on_the_cliff_is_long_enough_to_cost_more_than_a_fall():
    cliff, wind = (choose(with_defaults("mcts", builtin(name).compile())) for name in ("cliff-walking", "windy-grid"))
    assert (cliff.parameters.depth, wind.parameters.depth) == (300, 100)


@pytest.mark.parametrize(
    ("world", "algorithm", "said"),
    [
        ("short-corridor", "actor-critic", "cannot tell the states apart"),
        ("puddle-world", "dqn:hidden=8", "can stay stuck"),
        ("access-control", "q-learning", "differential-sarsa"),
        ("four-by-three", "mcts", "random roll-outs"),
    ],
)
def test_a_run_names_the_limit_of_its_method(world, algorithm, said):
    assert said in rlsim.run(world, algorithm, steps=100, max_episode_steps=10).snapshot.message


def test_thompson_sampling_does_not_give_up_the_wildest_arm():
    assert WorldTraits(builtin("three-armed-bandit").compile()).reward_deviation == pytest.approx(
        6 * (0.3 * 0.7) ** 0.5
    )
    curves = rlsim.compare("three-armed-bandit", "thompson", runs=200, steps=5000, metric="policy-value")
    assert curves["thompson"].mean[-1] == pytest.approx(1.8)


@pytest.mark.parametrize("name", [name for kind in ("grid", "graph", "bandit") for name in builtin_names(kind)])
def test_defaults_are_valid_and_depend_on_neither_name_nor_seed(name):
    own, other = CompiledWorld(builtin(name)), CompiledWorld(builtin(name).changed(name="Mine"), seed=7)
    for algorithm in ALGORITHMS:
        text = with_defaults(algorithm, own.mdp)
        assert text == with_defaults(algorithm, other.mdp) == with_defaults(text, own.mdp)
        assert choose(choose(text).full_text).parameters.model_dump() == choose(text).parameters.model_dump()


def test_a_given_parameter_wins_even_at_its_standard_value():
    result = rlsim.run("cliff-walking", "mc-off-policy:initial=0", steps=10)
    assert (result.source["parameters"]["initial"], result.source["parameters"]["epsilon"]) == (0, 0.3)
    assert "mc-off-policy:initial=0.0,epsilon=0.3 after" in result.title
    assert rlsim.run("frozen-lake", "sarsa", alpha=0.1, steps=10).source["parameters"]["alpha"] == 0.1


def test_a_comparison_runs_what_a_single_run_does():
    curves = rlsim.compare("windy-grid", "mc-exploring-starts", runs=1, episodes=5, metric="length")
    result = rlsim.run("windy-grid", "mc-exploring-starts", episodes=5)
    assert curves["mc-exploring-starts"].mean.sum() == result.source["steps"]
    assert "mc-exploring-starts ran as mc-exploring-starts:episode_limit=280." in curves.notes


def test_the_books_comparisons_keep_its_settings():
    spec = suggested_curves(builtin("maximization-bias"), builtin("maximization-bias").compile())
    assert [choose(text).parameters.alpha for text in spec.algorithms] == [0.1, 0.1]


def test_a_run_reports_what_its_policy_is_worth():
    learned, untrained = (rlsim.run("cliff-walking", "q-learning:alpha=0.5", episodes=count) for count in (1000, 0))
    assert (learned.policy_value, untrained.policy_value, untrained.start_value) == (-13, -np.inf, 0)
    assert learned.notes[1] == "Exact value of its policy: −13, where the optimum is −13"
    assert not any("never ends" in note for note in learned.notes)
    assert "This policy never ends an episode." in untrained.notes
    assert "This policy never ends an episode." in rlsim.run("dyna-maze", "sarsa", steps=0).notes


@pytest.mark.parametrize("place", range(3))
def test_files_saved_under_the_standard_parameters_run_as_they_did(place, tmp_path):
    write_lesson(tmp_path / "again.json", open_lesson(FROZEN / "lesson.json"))
    scene, again = (open_lesson(path).scenes[place] for path in (FROZEN / "lesson.json", tmp_path / "again.json"))
    replay = read_replay(FROZEN / f"{scene.world}.json")
    for options in scene.options, again.options, replay.options:
        snapshot = run_to_end(RunSetup(CompiledWorld(subject_of(scene), 11), options), RunLimit(**scene.run.counts))
        assert snapshot.tables.values == pytest.approx(replay.values, rel=1e-9)


def test_a_lesson_is_saved_with_every_parameter(tmp_path):
    write_lesson(tmp_path / "again.json", open_lesson(FROZEN / "lesson.json"))
    [text] = json.loads((tmp_path / "again.json").read_text())["scenes"][2]["options"]["algorithms"]
    assert text == "q-learning:alpha=0.1,initial=0,epsilon=0.3,exploration=epsilon-greedy"
