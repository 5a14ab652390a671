import math

import numpy as np
import pytest

from rlsim.core.errors import InputError
from rlsim.core.progress import Breakpoints, RunLimit, StopReason
from rlsim.files.formats.builtin_worlds import builtin, builtin_names
from rlsim.optimization.landscapes.loss import LandscapeLoss
from rlsim.optimization.landscapes.model import Landscape
from rlsim.optimization.optimizers.catalogue import OPTIMIZERS
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.options import RunOptions
from rlsim.runs.race.learning_rate_search import default_racers, racer_text
from rlsim.runs.race.run import RaceRun
from rlsim.runs.setup import RunSetup

BOWL = Landscape(formula="x^2 + y^2", steps=50)


def race_on(landscape, *algorithms, seed=0, steps=10**9):
    race = RaceRun(
        RunSetup(CompiledWorld(landscape), RunOptions(algorithms=algorithms or default_racers(landscape), seed=seed))
    )
    race.advance(RunLimit(steps=steps), Breakpoints())
    return race


def paths(race):
    return [lane.path for lane in race.result.lanes]


def test_a_race_steps_and_rewinds():
    race = race_on(BOWL, "sgd:lr=0.25", steps=1)
    first = race.checkpoint()
    assert race.advance(RunLimit(ticks=3), Breakpoints()) == StopReason.REACHED
    assert race.curves()["loss"].series[0].y.tolist() == [2, 0.5, 0.125, 0.03125]
    assert race.advance(RunLimit(), Breakpoints()) == StopReason.EXHAUSTED
    assert race.counts.steps == 50
    race.restore(first)
    assert race.snapshot().explanation.equation.arithmetic() == "1 − 0.25 × 2"


def test_a_change_redraws_the_whole_path_and_a_refused_one_changes_nothing():
    race = race_on(BOWL, "sgd:lr=0.25", steps=2)
    race.change(race.setup.changed(CompiledWorld(BOWL.changed(start=(4, 0)))))
    with pytest.raises(InputError, match="'sarsa' is not an optimizer"):
        race.change(race.setup.changed(algorithms=("sgd", "sarsa")))
    assert paths(race)[0].x[:3].tolist() == [4, 2, 1]
    assert race.counts.steps == 2


def test_one_racer_diverges_and_the_others_go_on():
    race = race_on(BOWL, "sgd:lr=5.5", "adam")
    wild, calm = paths(race)
    # The loss grows a hundredfold at each step, and 10¹² times its start is the limit.
    assert race.snapshot().message == "SGD diverged at step 7."
    assert (wild.steps, calm.steps) == (6, 50)
    assert np.isfinite(wild.trace.theta).all()
    assert race.curves()["loss"].series[0].y.tolist() == [2, 200]
    assert race.snapshot().extra.explanations[0].sentence == "SGD diverged at step 7."
    assert race_on(BOWL, "sgd:lr=5.5", steps=6).snapshot().message == ""
    assert race_on(BOWL, "sgd:lr=5.5").snapshot().stop == StopReason.DIVERGED


def test_a_path_stops_at_the_edge_of_where_the_loss_is_defined():
    race = race_on(Landscape(formula="x + 0*sqrt(x)"), "sgd:lr=0.3")
    assert paths(race)[0].x == pytest.approx([1, 0.7, 0.4, 0.1])
    assert "diverged at step 4, where the loss is undefined" in race.snapshot().message


def test_a_start_where_the_loss_is_undefined_is_said():
    assert "cannot start" in race_on(Landscape(formula="log(-x)"), "sgd").snapshot().message


@pytest.mark.parametrize(("rule", "threshold", "steps"), [("loss", 0.2, 2), ("gradient", 0.2, 4), ("loss", 5, 0)])
def test_stopping_rules(rule, threshold, steps):
    race = race_on(BOWL.changed(stop_on=rule, threshold=threshold), "sgd:lr=0.25")
    assert (race.counts.steps, race.snapshot().stop) == (steps, StopReason.CONVERGED)
    assert f"{rule} threshold at step {steps}" in race.snapshot().message


@pytest.mark.parametrize("optimizer", OPTIMIZERS, ids=lambda optimizer: optimizer.name)
def test_the_explained_arithmetic_gives_the_recorded_results(optimizer):
    race = race_on(
        builtin("linear-regression").changed(noise=0.1), f"{optimizer.name}:lr=inverse:0.1:3,batch=4", steps=5
    )
    explanation = race.snapshot().explanation
    for equation in (*explanation.working, explanation.equation):
        python = equation.template.translate(str.maketrans("[]{}", "()()", "$")).replace("^", "**")
        values = {name: term.value for name, term in equation.terms.items()}
        assert eval(python, {"sqrt": math.sqrt}, values) == pytest.approx(equation.result.value, rel=1e-12)
    assert explanation.equation.result.value == paths(race)[0].x[5]
    assert explanation.working[-1].result.value == paths(race)[0].y[5]
    assert explanation.listing.columns == ("θ", "∇L", *optimizer.keeps)
    assert "on 4 of the 32 points, with noise" in explanation.sentence


def test_noise_has_its_deviation_is_shared_and_follows_the_seed():
    flat = Landscape(noise=0.5, steps=4000)
    first, second = (path.trace.gradient[1:] for path in paths(race_on(flat, "sgd", "adam")))
    assert first.std(0) == pytest.approx([0.5, 0.5], rel=0.05)
    assert (first == second).all()
    assert not np.isin(first, paths(race_on(flat, "sgd", seed=1))[0].trace.gradient).any()


def test_racers_share_batches_and_descend_the_one_that_is_shown():
    landscape = builtin("logistic-regression")
    result, loss = race_on(landscape, "sgd:batch=3", "adam:batch=3", "adam:batch=9").result, LandscapeLoss.of(landscape)
    for step in (1, 2, 77):
        batches = [result.batch(lane, step) for lane in result.lanes]
        assert batches[0].tolist() == batches[1].tolist() == batches[2][:3].tolist()
        for lane, batch in zip(result.lanes, batches, strict=True):
            gradient = loss.on(loss.points[batch]).at(lane.path.trace.theta[step - 1])[1]
            assert lane.path.trace.gradient[step] == pytest.approx(gradient)


def test_a_batch_of_all_or_more_is_the_full_gradient():
    race = race_on(builtin("linear-regression"), "sgd", "sgd:batch=32", "sgd:batch=99", "sgd:batch=31")
    assert [(path.x == paths(race)[0].x).all() for path in paths(race)] == [True, True, True, False]
    assert [lane.label for lane in race.result.lanes[:2]] == ["SGD, batch size = all", "SGD, batch size = 32"]


def test_a_long_race_is_the_short_one_continued():
    """It is computed in several calls, which must leave no seam."""
    landscape = builtin("linear-regression").changed(noise=1, steps=70_000)
    (long,), (short,) = (paths(race_on(landscape.changed(steps=steps), "momentum:batch=2")) for steps in (70_000, 99))
    assert (long.x[:100] == short.x).all()
    assert np.diff(long.x) == pytest.approx(-0.01 * long.trace.m[1:, 0])
    assert long.trace.m[1:] == pytest.approx(0.9 * long.trace.m[:-1] + long.trace.gradient[1:])


@pytest.mark.parametrize(("name", "least", "most"), [("pretraining-helps", 0.9, 1), ("pretraining-misleads", 0, 0.1)])
def test_how_often_pretraining_beats_a_random_start(name, least, most):
    races = [paths(race_on(builtin(name), seed=seed)) for seed in range(100)]
    wins = [pretrained.loss.mean() < scratch.loss.mean() for scratch, pretrained in races]
    assert len({scratch.x[0] for scratch, _ in races}) == 100
    assert least <= np.mean(wins) <= most


@pytest.mark.parametrize("name", builtin_names("landscape"))
def test_every_optimizer_gets_a_rate_that_descends(name):
    landscape = builtin(name)
    race = race_on(landscape, *landscape.racers, *(racer_text(landscape, optimizer.name) for optimizer in OPTIMIZERS))
    assert not any(path.diverged for path in paths(race))
    assert all(path.loss[-1] < path.loss[0] for path in paths(race))


@pytest.mark.parametrize("scale", [1e-3, 1, 1e6])
def test_a_typed_formula_gets_rates_to_its_scale(scale):
    for path in paths(race_on(Landscape(formula=f"{scale}*(x^2 + 3*y^2)"))):
        assert path.loss[-1] < 0.01 * path.loss[0]


def test_an_oversized_race_is_refused_with_its_limit():
    with pytest.raises(InputError, match="at most 875,000"):
        race_on(BOWL.changed(steps=10**6), *["sgd"] * 8)


def test_the_built_in_races_show_what_they_are_said_to():
    def ends(name):
        return [path.trace.theta[-1].round().tolist() for path in paths(race_on(builtin(name)))]

    assert ends("local-minima") == [[-2, 1], [1, 0], [-2, 1], [1, 0]]
    assert ends("plateau") == [[-3, 1], [0, 0], [0, 0], [0, 0]]
    assert len(set(map(tuple, ends("himmelblau")))) == 3
    assert [path.y[15] > 0.3 for path in paths(race_on(builtin("saddle")))] == [False, False, True, True]
    sgd, momentum, *_ = paths(race_on(builtin("ravine")))
    assert (sgd.y[1:] * sgd.y[:-1] < 0).all()
    assert momentum.loss[-1] < sgd.loss[-1] / 100
