from itertools import combinations

import numpy as np
import pytest

from rlsim.core.errors import InputError
from rlsim.files.formats.builtin_worlds import builtin, builtin_names
from rlsim.files.formats.world_file import subject_data, subject_from_data
from rlsim.optimization.landscapes.descent import batch_indices, step_streams
from rlsim.optimization.landscapes.edits import with_points
from rlsim.optimization.landscapes.loss import LandscapeLoss
from rlsim.optimization.landscapes.model import Landscape, RegressionData
from rlsim.optimization.landscapes.regression import best_fit, landscape_for_data, with_new_points

BUILT_IN = builtin_names("landscape")


@pytest.mark.parametrize("name", BUILT_IN)
def test_gradients_agree_with_finite_differences(name):
    loss = LandscapeLoss.of(builtin(name))
    for point in np.random.default_rng(0).uniform(-2, 2, (5, 2)):
        differences = [(loss.at(point + h)[0] - loss.at(point - h)[0]) / 2e-6 for h in 1e-6 * np.eye(2)]
        assert loss.at(point)[1] == pytest.approx(differences, rel=1e-6, abs=1e-7)


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_landscape_survives_its_file(name):
    assert subject_from_data(subject_data(builtin(name))) == builtin(name)


@pytest.mark.parametrize(("name", "minimum"), [("rosenbrock", (1, 1)), ("himmelblau", (3, 2)), ("beale", (3, 0.5))])
def test_the_classics_have_their_known_minima(name, minimum):
    value, gradient = LandscapeLoss.of(builtin(name)).at(minimum)
    assert (value, *gradient) == (0, 0, 0)


def test_a_hill_is_a_bell_on_top_of_the_formula():
    loss = LandscapeLoss.of(Landscape(formula="y", hills=[{"x": 1, "y": 2, "height": -3, "width": 0.5}]))
    assert [loss.at((x, 2))[0] for x in (1, 1.5)] == pytest.approx([-1, 2 - 3 * np.exp(-0.5)])


def test_the_regression_losses_by_hand():
    line = LandscapeLoss.of(Landscape(data=RegressionData(points=[(0, 1), (2, 2)])))
    assert line.at((1, 2))[0] == (1 + 4) / 2
    sigmoid = LandscapeLoss.of(Landscape(data=RegressionData(model="logistic", points=[(1, 1)])))
    assert sigmoid.at((0, 0))[0] == pytest.approx(np.log(2))
    assert (sigmoid.at((-1000, 0))[0], *sigmoid.at((-1000, 0))[1]) == (1000, -1, -1)


@pytest.mark.parametrize("name", ["linear-regression", "logistic-regression"])
def test_the_gradients_of_all_batches_average_to_the_full_one(name):
    loss = LandscapeLoss.of(builtin(name))
    gradients = [loss.on(loss.points[list(pair)]).at((0.3, -1))[1] for pair in combinations(range(32), 2)]
    assert np.mean(gradients, 0) == pytest.approx(loss.at((0.3, -1))[1])


def test_batches_hold_no_point_twice_and_favour_none():
    draws = step_streams(0, 4000)
    batches = np.array([batch_indices(draws, step, 3, 10) for step in range(1, 4001)])
    assert (np.diff(np.sort(batches), axis=1) > 0).all()
    assert np.bincount(batches.ravel()) == pytest.approx([1200] * 10, abs=4 * np.sqrt(4000 * 0.3 * 0.7))


def test_the_best_line_is_that_of_least_squares():
    points = builtin("linear-regression").data.points
    assert best_fit("linear", points) == pytest.approx(np.polyfit(*np.transpose(points), 1), abs=1e-6)


@pytest.mark.parametrize(
    "data",
    [
        RegressionData(points=[(1000 + 10 * i, 50_000 + 300 * i) for i in range(9)]),
        RegressionData(points=[(1, 1)]),
        RegressionData(model="logistic", points=[(-1, 0), (1, 1)]),
    ],
)
def test_any_data_gets_its_best_fit_in_view(data):
    landscape = landscape_for_data(Landscape(), data)
    (left, right, bottom, top), (weight, bias) = landscape.bounds, best_fit(data.model, data.points)
    assert left < weight < right
    assert bottom < bias < top
    assert LandscapeLoss.of(landscape).at((weight, bias))[0] < 1e-4


def test_points_generated_after_pretraining_are_of_a_related_task():
    data = RegressionData(points=[(0, 0)], pretraining=[(0, 10), (1, 30)])
    assert best_fit("linear", with_new_points(data, 100, 1).points) == pytest.approx((20, 10), abs=2)


def test_a_moved_point_stays_in_a_class_and_the_last_cannot_go():
    landscape = Landscape(data=RegressionData(model="logistic", points=[(0, 0)]))
    assert with_points(landscape, 0, (2, 0.8)).data.points == ((2, 1),)
    with pytest.raises(InputError, match="at least one point"):
        with_points(landscape, 0)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"formula": "x + q"}, "formula: position 5"),
        ({"bounds": [1, 1, 0, 2]}, "bounds: give the lowest x"),
        ({"steps": 10**7}, "steps: .* 1000000"),
        ({"hills": [{"x": 0, "y": 0, "height": 1, "width": 0}]}, r"hills\[0\].width"),
        ({"data": {"model": "logistic", "points": [[0, 1], [1, 2]]}}, "point 2 has the target 2"),
    ],
)
def test_a_bad_landscape_is_refused_by_key(keys, message):
    with pytest.raises(InputError, match=message):
        Landscape.checked(keys)
