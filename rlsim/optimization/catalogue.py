"""Every optimizer, and one rule that applies whichever of them a settings record names."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rlsim.core.arrays import Record
from rlsim.core.errors import InputError, suggestion
from rlsim.numerics.compiling import rule
from rlsim.numerics.schedules import SCHEDULE
from rlsim.numerics.settings import settings
from rlsim.optimization.optimizer import Optimizer, Vector
from rlsim.optimization.optimizers.adagrad import ADAGRAD, adagrad
from rlsim.optimization.optimizers.adam import ADAM, adam
from rlsim.optimization.optimizers.momentum import MOMENTUM, momentum
from rlsim.optimization.optimizers.nesterov import NESTEROV, nesterov
from rlsim.optimization.optimizers.rmsprop import RMSPROP, rmsprop
from rlsim.optimization.optimizers.sgd import SGD, sgd
from rlsim.optimization.optimizers.two_gradients import TWO_GRADIENTS, two_gradients

# In the order of the branches of `update`.
OPTIMIZERS: tuple[Optimizer, ...] = (SGD, MOMENTUM, TWO_GRADIENTS, NESTEROV, ADAGRAD, RMSPROP, ADAM)

# One layout for all, so that choosing another optimizer compiles nothing.
_COEFFICIENTS = [(name, float) for name in ("beta", "beta1", "beta2", "eps")]
SETTINGS = np.dtype([("which", np.int64), ("batch", np.int64), ("lr", SCHEDULE), *_COEFFICIENTS], align=True)


def optimizer_named(name: str) -> Optimizer:
    known = {optimizer.name: optimizer for optimizer in OPTIMIZERS}
    if name not in known:
        raise InputError(f"{name!r:.60} is not an optimizer. {suggestion(name, known)}")
    return known[name]


def optimizer_settings(name: str, **parameters: Any) -> NDArray[np.void]:
    """An array of one `SETTINGS` record, such as `optimizer_settings("adam", lr=0.001)`."""
    optimizer = optimizer_named(name)
    own = settings(optimizer.parameters.checked(parameters, name), which=OPTIMIZERS.index(optimizer))
    record = np.zeros(1, SETTINGS)
    record[list(own.dtype.names or ())] = own
    return record


@rule
def update(optimizer: Record, count: int, theta: Vector, gradient: Vector, m: Vector, s: Vector) -> None:
    """Make the `count`-th update of `theta`, counted from 1. `m` and `s` are like `theta`, and start at 0."""
    if optimizer.which == 0:
        sgd(optimizer, count, theta, gradient, m, s)
    elif optimizer.which == 1:
        momentum(optimizer, count, theta, gradient, m, s)
    elif optimizer.which == 2:
        two_gradients(optimizer, count, theta, gradient, m, s)
    elif optimizer.which == 3:
        nesterov(optimizer, count, theta, gradient, m, s)
    elif optimizer.which == 4:
        adagrad(optimizer, count, theta, gradient, m, s)
    elif optimizer.which == 5:
        rmsprop(optimizer, count, theta, gradient, m, s)
    else:
        adam(optimizer, count, theta, gradient, m, s)
