import numpy as np
import pytest

from rlsim.core.errors import InputError
from rlsim.numerics.jit import kernel
from rlsim.optimization.landscapes.descent import descend, step_streams
from rlsim.optimization.landscapes.model import Landscape
from rlsim.optimization.optimizers.catalogue import OPTIMIZERS, optimizer_settings, update

NAMES = [optimizer.name for optimizer in OPTIMIZERS]


def path_of(formula, start, steps, name, **parameters):
    settings = optimizer_settings(name, **parameters)
    return descend(Landscape(formula=formula), settings, np.array(start, float), step_streams(0, steps))


@kernel
def _apply(settings, gradients, theta, m, s):
    for row in range(len(gradients)):
        update(settings[0], row + 1, theta, gradients[row], m, s)


@pytest.mark.parametrize(
    ("name", "third", "fiftieth"),
    [
        ("sgd", (0.970299, 0.729), (0.605006, 0.005154)),
        ("momentum", (0.944379, 0.486), (-0.058453, -0.066680)),
        ("momentum-two-gradients", (0.952479, 0.567), (0.383387, 0.000007)),
        ("rmsprop", (0.927053, 0.927053), (0.459239, 0.459239)),
        ("adam", (0.970010, 0.970010), (0.536821, 0.536821)),
    ],
)
def test_the_reference_paths(name, third, fiftieth):
    theta = path_of("(x^2 + 10*y^2)/2", (1, 1), 50, name, lr=0.01).trace.theta
    assert theta[[3, 50]] == pytest.approx(np.array([third, fiftieth]), abs=1e-6)


# Computed with torch.optim of PyTorch 2.13 in float64. The large eps tells inside the root from outside it.
@pytest.mark.parametrize(
    ("name", "parameters", "end"),
    [
        ("sgd", {"lr": 0.001}, (-0.815452083673, 0.673050726692)),
        ("momentum", {"lr": 0.001, "beta": 0.8}, (-0.265579236144, 0.080915885953)),
        ("nesterov", {"lr": 0.001, "beta": 0.8}, (-0.587788222319, 0.353201894574)),
        ("adagrad", {"lr": 0.1, "eps": 0.5}, (-0.82786971844, 0.693263111637)),
        ("rmsprop", {"lr": 0.01, "beta": 0.8, "eps": 0.5}, (-0.757128518008, 0.755563671526)),
        ("adam", {"lr": 0.1, "beta1": 0.8, "beta2": 0.95, "eps": 0.5}, (-0.70665864897, 0.547056781374)),
    ],
)
def test_25_steps_on_rosenbrock_end_where_pytorch_does(name, parameters, end):
    path = path_of("(1 - x)^2 + 100*(y - x^2)^2", (-0.5, 1), 25, name, **parameters)
    assert path.trace.theta[-1] == pytest.approx(end, abs=1e-9)


def test_adam_counts_from_one():
    assert path_of("x^2/2", (1, 0), 3, "adam", lr=0.1).x[1:] == pytest.approx([0.9, 0.800412, 0.701586], abs=1e-6)


def test_the_two_momenta_part_at_the_third_step():
    usual, lecture = (path_of("x^2", (1, 0), 3, name).x for name in ("momentum", "momentum-two-gradients"))
    assert usual[:3] == pytest.approx(lecture[:3], rel=1e-14)
    assert usual[3] < lecture[3] - 0.01


@pytest.mark.parametrize("name", NAMES)
def test_a_zero_gradient_moves_nothing(name):
    path = path_of("x^2 + y^2", (0, 0), 5, name)
    assert path.trace.theta.tolist() == [[0, 0]] * 6


@pytest.mark.parametrize("optimizer", OPTIMIZERS, ids=NAMES)
def test_every_coefficient_matters(optimizer):
    usual = path_of("x^4 + y^2", (1, 1), 5, optimizer.name).x[-1]
    for key in set(optimizer.parameters.model_fields) - {"batch"}:
        assert path_of("x^4 + y^2", (1, 1), 5, optimizer.name, **{key: 0.05}).x[-1] != usual


def test_a_schedule_sets_each_steps_rate():
    path = path_of("x", (0, 0), 4, "sgd", lr="linear:0.4:0.2:2")
    assert -np.diff(path.x) == pytest.approx([0.4, 0.3, 0.2, 0.2])


@pytest.mark.parametrize("name", NAMES)
def test_a_long_float32_vector_moves_as_its_coordinates_do_alone(name):
    gradients, settings = np.random.default_rng(0).normal(size=(20, 101)), optimizer_settings(name)
    together = np.zeros((3, 101), np.float32)
    _apply(settings, gradients.astype(np.float32), *together)
    for index in (0, 50, 100):
        alone = np.zeros((3, 1))
        _apply.py_func(settings.view(np.recarray), gradients[:, [index]], *alone)
        assert together[0, index] == pytest.approx(alone[0, 0], abs=1e-5)


def test_unused_memory_reaches_zero_without_turning_subnormal():
    gradients = np.zeros((2000, 8), np.float32)
    gradients[0] = 1
    theta, m, s = np.zeros((3, 8), np.float32)
    _apply(optimizer_settings("adam", beta2=0.9), gradients, theta, m, s)
    assert m.tolist() == s.tolist() == [0] * 8


@pytest.mark.parametrize(
    ("name", "parameters", "message"),
    [("adan", {}, "Did you mean 'adam'"), ("adam", {"beta1": 1}, "beta1"), ("rmsprop", {"eps": 0}, "eps")],
)
def test_settings_that_would_divide_by_zero_or_mean_nothing_are_refused(name, parameters, message):
    with pytest.raises(InputError, match=message):
        optimizer_settings(name, **parameters)
