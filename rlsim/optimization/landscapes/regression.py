"""Data for the two-parameter models: making it, fitting it, and putting its landscape in view."""

from functools import lru_cache

import numpy as np

from rlsim.core.arrays import Floats
from rlsim.core.errors import InputError
from rlsim.optimization.landscapes.model import MAX_COORDINATE, MAX_POINTS, Landscape, Point, RegressionData

_NEWTON_STEPS = 20  # a fit that exists takes fewer; where none does, each makes the sigmoid steeper
_LEAST_SPREAD = 1e-4  # inputs that are closer together than this say little of a slope


def predictions(model: str, theta: Floats, inputs: Floats) -> Floats:
    """What the model with the parameters `theta` says at some inputs."""
    scores: Floats = theta[0] * inputs + theta[1]
    return 0.5 + 0.5 * np.tanh(scores / 2) if model == "logistic" else scores


def generate_points(model: str, count: int, seed: int, near: Point | None = None) -> tuple[Point, ...]:
    """Noisy points around a line or sigmoid: any, or one `near` some parameters, as a related task would be.

    The inputs are off centre, which tilts the loss's valley.
    """
    random = np.random.default_rng(seed)
    theta = random.normal(near or (random.choice([-1.4, 1.4]), 0), 0.4)
    inputs = random.uniform(-1.5, 2.5, count)
    truth = predictions(model, theta, inputs)
    targets = random.random(count) < truth if model == "logistic" else truth + random.normal(0, 0.7, count)
    return tuple(map(tuple, np.column_stack([inputs, targets]).round(2).tolist()))


def with_new_points(data: RegressionData, count: int, seed: int) -> RegressionData:
    """`data` with other points, from a task like that of its pre-training if it has any."""
    if not 1 <= count <= MAX_POINTS:
        raise InputError(f"the number of points should be between 1 and {MAX_POINTS:,}.")
    near = best_fit(data.model, data.pretraining) if data.pretraining else None
    return data.changed(points=generate_points(data.model, count, seed, near))


@lru_cache(maxsize=8)
def best_fit(model: str, points: tuple[Point, ...]) -> tuple[float, float]:
    """The weight and bias with the least loss. Where a sigmoid can be ever steeper, one that is steep enough.

    This is Newton's method, which fits a line in one step. SciPy's optimizers would take 23 MB to load.
    """
    inputs, targets = np.transpose(points)
    centre, spread = inputs.mean(), max(inputs.std(), _LEAST_SPREAD)
    features = np.stack([(inputs - centre) / spread, np.ones(len(inputs))])  # standardized, to keep the digits
    theta = np.zeros(2)
    for _ in range(_NEWTON_STEPS):
        predicted = predictions(model, theta, features[0])
        slopes = predicted * (1 - predicted) if model == "logistic" else 1
        theta -= np.linalg.lstsq(features * slopes @ features.T, features @ (predicted - targets))[0]
    return float(theta[0] / spread), float(theta[1] - theta[0] * centre / spread)


def landscape_for_data(landscape: Landscape, data: RegressionData) -> Landscape:
    """The landscape of `data` alone, with its best fit in view and the start some way off. Pre-training is kept."""
    if landscape.data and landscape.data.model == data.model:
        data = data.changed(pretraining=landscape.data.pretraining)
    weight, bias = np.clip(best_fit(data.model, data.points), -MAX_COORDINATE / 4, MAX_COORDINATE / 4).tolist()
    reach = max(3, 1.2 * abs(weight), 1.2 * abs(bias))
    bounds = (weight - reach, weight + reach, bias - reach, bias + reach)
    start = (weight - 0.7 * reach, bias - 0.7 * reach)
    return landscape.changed(data=data, formula="0", hills=(), racers=(), bounds=bounds, start=start)
