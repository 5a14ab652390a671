"""What every algorithm that runs on a world must do."""

import math
import re

import numpy as np
import pytest

from rlsim.algorithms.catalogue import ALGORITHMS, choose
from rlsim.algorithms.engine.learner import Learner
from rlsim.algorithms.engine.planner import Planner
from rlsim.algorithms.linear.learner import LinearLearner
from rlsim.algorithms.policy_gradient.learner import ClippedLearner
from rlsim.algorithms.policy_gradient.parameters import PolicyParameters
from rlsim.core.errors import InputError
from rlsim.core.progress import Breakpoints, RunLimit, StopReason
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.options import SavedRun
from rlsim.runs.start import fitting_algorithms, start_run
from rlsim.runs.timeline.timeline import Timeline
from tests.running import fingerprint, ran, setup

# An update of weights is no step on one entry, so the methods that keep weights have contracts of their own.
TABULAR = {
    name: each
    for name, each in ALGORITHMS.items()
    if isinstance(each, Learner | Planner) and not isinstance(each, LinearLearner | ClippedLearner) and name != "dqn"
}
every_algorithm = pytest.mark.parametrize("name", TABULAR)
TICKS = 1500


def home(name):
    if TABULAR[name].family == "Bandit":
        return builtin("ten-armed-testbed")
    return builtin("four-by-three").changed(gamma=0.95)


@every_algorithm
def test_a_seed_fixes_the_run(name):
    first, again, other = (fingerprint(ran(home(name), name, seed=seed, ticks=TICKS)) for seed in (3, 3, 4))
    assert first == again
    assert (first == other) == isinstance(TABULAR[name], Planner)


@every_algorithm
def test_slicing_and_watching_do_not_change_the_run(name):
    sliced = start_run(setup(home(name), name))
    for ticks in [*range(1, 60), 61, 200, 201, 777]:
        sliced.advance(RunLimit(ticks=ticks), Breakpoints())
        sliced.snapshot()
    while sliced.advance(RunLimit(ticks=TICKS), Breakpoints(0, True, True)) is StopReason.BREAKPOINT:
        pass
    played = Timeline(setup(home(name), name))
    played.advance(RunLimit(ticks=TICKS))
    straight = fingerprint(ran(home(name), name, ticks=TICKS))
    assert fingerprint(sliced.snapshot()) == straight == fingerprint(played.snapshot())


@every_algorithm
def test_going_back_gives_the_same_moment(name):
    timeline = Timeline(setup(home(name), name))
    timeline.advance(RunLimit(ticks=137))
    then = timeline.snapshot()
    timeline.advance(RunLimit(ticks=TICKS))
    assert timeline.seek(137)
    assert fingerprint(timeline.snapshot()) == fingerprint(then)
    assert timeline.snapshot().explanation == then.explanation


@every_algorithm
def test_a_saved_run_reopens_with_its_tables(name):
    timeline = Timeline(setup(home(name), name))
    timeline.advance(RunLimit(ticks=100))
    timeline.change(setup(home(name).changed(gamma=0.5), name))  # so that playing it again cannot give these tables
    timeline.advance(RunLimit(ticks=300))
    saved = SavedRun.model_validate_json(timeline.saved().model_dump_json())
    reopened = Timeline(timeline.setup, saved)
    assert reopened.counts == timeline.counts
    for table in ("values", "q", "policy", "visits", "uncertainty"):
        np.testing.assert_equal(getattr(reopened.snapshot().tables, table), getattr(timeline.snapshot().tables, table))


# A parameter that only matters together with another is tried with that one.
WITH = {"temperature": {"exploration": "softmax"}, "traces": {"lambda": 0.9}, "initial": {"alpha": 0.1}}
OTHER = {"theta": 0.1, "max_sweeps": 3, "evaluation_sweeps": 1, "initial": 0.7, "prior": 30, "lambda": 0.5}
OTHER |= {"kappa": 0.01, "depth": 2}


def another(key, field, value):
    if key in OTHER:
        return OTHER[key]
    if isinstance(value, bool):
        return not value
    options = [each for each in getattr(field.annotation, "__args__", ()) if isinstance(each, str) and each != value]
    return (
        options[0] if options else 0.4 if isinstance(value, str) else value + 2 if isinstance(value, int) else value / 2
    )


@pytest.mark.parametrize(
    ("name", "attribute"),
    [
        (name, key)
        for name, each in TABULAR.items()
        for key in each.parameters.model_fields
        if key not in PolicyParameters.model_fields
    ],
)
def test_each_parameter_matters_and_is_offered(name, attribute):
    parameters = TABULAR[name].parameters
    field = parameters.model_fields[attribute]
    key = field.alias or attribute
    others = {each.alias or other for other, each in parameters.model_fields.items()}
    usual = choose(name, **{other: value for other, value in WITH.get(key, {}).items() if other in others})
    other = usual.changed(**{key: another(key, field, getattr(usual.parameters, attribute))})
    assert choose(other.text) == other
    is_off_policy = TABULAR[name].takes_behaviour and key in ("sampling", "initial")
    options = {"policy": "optimal", "behaviour": "uniform"} if is_off_policy else {}
    first, second = (fingerprint(ran(home(name), each.text, ticks=TICKS, **options)) for each in (usual, other))
    assert first != second
    assert attribute in [knob for knob, _, _ in parameters.knobs()]
    assert field.title
    assert field.description


def worked_out(equation):
    """The value of the right side, from the very LaTeX that is typeset."""
    text = equation.numbers({}, digits=17).partition(" = ")[2]
    text = re.sub(r" \\times 10\^\{(-?\d+)\}", r"e\1", text)
    for old, new in {r"\times": "*", "\\": "", "^": "**"}.items():
        text = text.replace(old, new)
    names = {
        "__builtins__": {},
        "max": lambda *values: max(values),
        "min": min,
        "sqrt": math.sqrt,
        "exp": math.exp,
        "log": math.log,
    }
    return eval(text.translate(str.maketrans("[]{}", "()()")), names)


@pytest.mark.parametrize("rewards", ["on-entry", "in-state"])
@every_algorithm
def test_the_displayed_arithmetic_gives_the_new_value(name, rewards):
    subject = home(name) if TABULAR[name].family == "Bandit" else home(name).changed(rewards=rewards)
    run, checked = start_run(setup(subject, name)), 0
    for tick in range(1, 400):
        before = run.snapshot().tables
        if run.advance(RunLimit(ticks=tick), Breakpoints()).final:
            break
        after = run.snapshot()
        explanation = after.explanation
        assert 0 <= explanation.line < len(TABULAR[name].pseudocode)
        for equation in filter(None, (*explanation.working, explanation.equation)):
            assert worked_out(equation) == pytest.approx(equation.result.value, rel=1e-9, abs=1e-12)
        if explanation.equation:
            checked += 1
            check_against_table(name, explanation, before, after)
    assert checked > 20


def check_against_table(name, explanation, before, after):
    state, pair, result = explanation.updated.state, explanation.updated.pair, explanation.equation.result.value
    old = explanation.equation.terms.get("old")
    if pair is None:
        assert (explanation.before, result) == (before.values[state], after.tables.values[state])
    elif name == "thompson":  # its equation is of the posterior
        assert result in after.tables.beliefs.posteriors[pair]
    elif name == "double-q-learning":  # the canvas shows the mean of two tables
        assert (result - old.value) / 2 == pytest.approx(after.tables.q[pair] - before.q[pair], abs=1e-12)
    elif after.tables.q is not None:
        assert (explanation.before, result) == (before.q[pair], after.tables.q[pair])
    else:  # preferences sum to 0 in each state, so they are the centred logarithms of the policy
        logs = np.log(after.tables.policy[after.setup.problem.mdp.pairs(state)])
        assert result == pytest.approx(np.log(after.tables.policy[pair]) - logs.mean(), abs=1e-9)


@pytest.mark.parametrize("subject", ["football", "gambler", "blackjack", "three-armed-bandit", "jump-grid", "bridge"])
def test_every_algorithm_that_fits_a_world_runs_there(subject):
    names = [each.name for each in fitting_algorithms(CompiledWorld(builtin(subject))) if each.name in TABULAR]
    assert ("ucb" in names) == (subject == "three-armed-bandit")
    for name in names:
        timeline = Timeline(setup(subject, name, max_episode_steps=100))
        timeline.advance(RunLimit(ticks=300))
        snapshot = timeline.snapshot()
        mdp = snapshot.setup.problem.mdp
        assert mdp.per_state(np.add, snapshot.tables.policy) == pytest.approx(mdp.live.astype(float))
        assert snapshot.tables.visits.any()
        assert not snapshot.tables.values[~mdp.live].any()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sarza", "Did you mean 'sarsa'"),
        ("sarsa:alfa=0.5", "unknown key 'alfa'. Did you mean 'alpha'"),
        ("sarsa:alpha=2", "alpha: should be between 0 and 1"),
        ("sarsa:alpha=nan", "alpha: should be between 0 and 1"),
        ("sarsa:epsilon=average", "linear:START:END:TIME"),
        ("sarsa:alpha", "has no value"),
        ("sarsa:alpha=0.1,alpha=0.2", "given twice"),
        ("n-step-sarsa:n=0", "n: should be greater than or equal to 1"),
        ("value-iteration:sweep=async", "'synchronous' or 'in-place'"),
    ],
)
def test_a_bad_choice_names_the_place_and_the_fix(text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        choose(text)


def test_an_algorithm_that_does_not_fit_is_refused_with_those_that_do():
    with pytest.raises(InputError, match=r"needs a bandit.*q-learning"):
        start_run(setup("toy-grid", "ucb"))
