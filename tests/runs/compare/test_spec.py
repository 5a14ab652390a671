import json

import pytest

import rlsim
from rlsim.algorithms.catalogue import ALGORITHMS
from rlsim.core.errors import InputError
from rlsim.files.formats.builtin_worlds import builtin, builtin_names
from rlsim.files.formats.world_file import subject_data, subject_from_data
from rlsim.optimization.optimizers.catalogue import OPTIMIZERS
from rlsim.runs.compare.defaults import (
    as_study,
    suggested_boards,
    suggested_curves,
    suited_curves,
    usual_study,
    variable_keys,
)
from rlsim.runs.compare.spec import ComparisonSpec, Competitor, CurveComparison
from rlsim.runs.compare.validation import check_comparison
from rlsim.runs.compare.variants import competitor_setups
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.legend_labels import algorithm_labels, board_captions
from rlsim.runs.options import RunOptions
from rlsim.runs.setup import RunSetup
from rlsim.runs.start import suggested_algorithms

SARSA = {"algorithm": "sarsa"}


def setup_of(name):
    return RunSetup(CompiledWorld(builtin(name)), RunOptions(algorithms=("sarsa",)))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({}, "either a comparison"),
        ({"boards": [SARSA]}, "2 to 4 boards"),
        ({"boards": [SARSA] * 5}, "at most 4"),
        ({"boards": [SARSA | {"world": {"slip": 0.1}}, SARSA]}, "first board"),
    ],
)
def test_a_contest_that_cannot_be_shown_is_refused(data, message):
    with pytest.raises(InputError, match=message):
        ComparisonSpec.checked(data)


def test_a_board_has_its_own_variant_of_the_world():
    setup = Competitor(algorithm="value-iteration", world={"step_reward": -2}).setup(setup_of("toy-grid"))
    assert setup.problem.exact.values[0] == pytest.approx(-2.99)
    with pytest.raises(InputError, match=r"board of sarsa.*step_reward"):
        Competitor(algorithm="sarsa", world={"step_rewrd": -2}).setup(setup_of("toy-grid"))


def test_labels_say_only_what_tells_algorithms_apart():
    texts = "sarsa:alpha=0.5,epsilon=0.2", "sarsa:alpha=0.5", "q-learning:alpha=0.3"
    assert algorithm_labels(texts) == ["Sarsa, ε = 0.2", "Sarsa, ε = 0.1", "Q-learning"]
    boards = [Competitor(algorithm="sarsa"), Competitor(algorithm="sarsa", world={"step_reward": -2})]
    assert board_captions(boards, builtin("toy-grid")) == ["Step reward −0.1 · Sarsa", "Step reward −2 · Sarsa"]


@pytest.mark.parametrize("name", [name for name in builtin_names() if name not in builtin_names("landscape")])
def test_every_built_in_world_opens_with_a_comparison_and_a_study_that_fit_it(name):
    setup = setup_of(name)
    curves = suggested_curves(setup.subject, setup.problem.dynamics).comparison
    assert len(curves.algorithms) >= 2
    for asked in curves, curves if curves.studies else as_study(curves, setup.subject).comparison:
        check_comparison(competitor_setups(setup, asked), asked)


@pytest.mark.parametrize(
    "name",
    [
        "cliff-walking",
        "windy-grid",
        "dyna-maze",
        "random-walk",
        "maximization-bias",
        "ten-armed-testbed",
        "blackjack",
        "small-grid",
        "gambler",
    ],
)
def test_the_textbook_worlds_keep_their_comparisons_when_renamed(name):
    setup = setup_of(name)
    assert suggested_curves(setup.subject.changed(name="Mine"), setup.problem.mdp) != suited_curves(setup.problem.mdp)


@pytest.mark.parametrize("name", [name for name, each in ALGORITHMS.items() if each not in OPTIMIZERS])
def test_every_algorithm_can_be_studied(name):
    asked = as_study(CurveComparison(algorithms=(name,), steps=10)).comparison
    assert len({each.choice.text for each in competitor_setups(setup_of("toy-grid"), asked)[0]}) >= 5


def test_a_study_varies_the_parameter_that_the_curves_differ_in():
    asked = as_study(suggested_curves(builtin("dyna-maze"), None).comparison).comparison
    assert (asked.study.parameter, len(asked.algorithms)) == ("planning_steps", 1)


def test_a_study_spaces_its_values_as_the_slider_does():
    def study_of(texts, key, low, high, count):
        return usual_study(key, variable_keys(texts)[key], (low, high), count)

    assert study_of(["sarsa"], "alpha", 0.01, 1, 3).values == (0.01, 0.1, 1)
    assert study_of(["sarsa"], "epsilon", 0, 0.3, 4).values == (0, 0.1, 0.2, 0.3)
    assert study_of(["n-step-sarsa"], "n", 1, 3, 9).values == (1, 2, 3)


def test_a_worlds_file_names_its_algorithm_and_boards():
    assert suggested_algorithms(subject_from_data(subject_data(builtin("dyna-maze")))) == ("dyna-q",)
    assert suggested_algorithms(builtin("bridge")) == suggested_algorithms(builtin("ravine")) == ()
    assert [board.world for board in suggested_boards(builtin("toy-grid"), ["sarsa"]).boards] == [
        {},
        {"step_reward": -2},
    ]
    assert suggested_boards(builtin("bridge"), ["sarsa", "dqn", "dyna-q"]).algorithms == ("sarsa", "dyna-q")


@pytest.mark.parametrize("text", ["agent.py", "agent.PY:alpha=0.5", "sarsa:/../agent.py", "sarza"])
def test_a_worlds_file_can_name_only_built_in_algorithms(text):
    def opening_with(**keys):
        return builtin("bridge").changed(opens_with=keys)

    with pytest.raises(InputError, match=r"opens_with.*own algorithms"):
        suggested_algorithms(opening_with(algorithm=text))
    with pytest.raises(InputError, match=r"opens_with: curves.*own algorithms"):
        suggested_curves(opening_with(curves={"comparison": {"algorithms": [text], "episodes": 1}}), None)
    with pytest.raises(InputError, match=r"opens_with: boards.*own algorithms"):
        suggested_boards(opening_with(boards={"boards": [SARSA, {"algorithm": text}]}), ["sarsa"])


def test_a_policy_file_leaves_out_what_its_world_opens_with(tmp_path):
    rlsim.solve("dyna-maze").save(path := tmp_path / "policy.json")
    assert json.loads(path.read_text())["world"] == subject_data(builtin("dyna-maze").changed(opens_with=None))
