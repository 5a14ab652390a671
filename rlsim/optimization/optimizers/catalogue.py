"""Every optimizer, and one rule that applies whichever of them a settings record names."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rlsim.core.arrays import Record
from rlsim.core.errors import InputError, did_you_mean
from rlsim.numerics.jit import rule
from rlsim.numerics.parameter_record import parameter_record
from rlsim.numerics.schedules import SCHEDULE
from rlsim.optimization.optimizers.adagrad import ADAGRAD
from rlsim.optimization.optimizers.adam import ADAM
from rlsim.optimization.optimizers.arithmetic import Vector
from rlsim.optimization.optimizers.base import Optimizer, OptimizerParameters, Update
from rlsim.optimization.optimizers.momentum import MOMENTUM
from rlsim.optimization.optimizers.nesterov import NESTEROV
from rlsim.optimization.optimizers.rmsprop import RMSPROP
from rlsim.optimization.optimizers.sgd import SGD
from rlsim.optimization.optimizers.two_gradient_momentum import TWO_GRADIENTS

OPTIMIZERS: tuple[Optimizer, ...] = (SGD, MOMENTUM, TWO_GRADIENTS, NESTEROV, ADAGRAD, RMSPROP, ADAM)

# One layout for all, so that choosing another optimizer compiles nothing.
_COEFFICIENTS = {
    (name, float)
    for each in OPTIMIZERS
    for name in each.parameters.model_fields
    if name not in OptimizerParameters.model_fields
}
SETTINGS = np.dtype([("which", np.int64), ("batch", np.int64), ("lr", SCHEDULE), *sorted(_COEFFICIENTS)], align=True)


def optimizer_named(name: str) -> Optimizer:
    known = {optimizer.name: optimizer for optimizer in OPTIMIZERS}
    if name not in known:
        raise InputError(f"{name!r:.60} is not an optimizer. {did_you_mean(name, known)}")
    return known[name]


def optimizer_settings(name: str, **parameters: Any) -> NDArray[np.void]:
    """An array of one `SETTINGS` record, such as `optimizer_settings("adam", lr=0.001)`."""
    optimizer = optimizer_named(name)
    own = parameter_record(optimizer.parameters.checked(parameters, name), which=OPTIMIZERS.index(optimizer))
    record = np.zeros(1, SETTINGS)
    record[list(own.dtype.names or ())] = own
    return record


def _update_from(place: int) -> Update:
    """Compiled code cannot index a list of functions. So each rule here is one branch: this optimizer, or the rest."""
    own = OPTIMIZERS[place].update
    if place + 1 == len(OPTIMIZERS):
        return own
    rest = _update_from(place + 1)

    def either(optimizer: Record, count: int, theta: Vector, gradient: Vector, m: Vector, s: Vector) -> None:
        if optimizer.which == place:
            own(optimizer, count, theta, gradient, m, s)
        else:
            rest(optimizer, count, theta, gradient, m, s)

    either.__qualname__ += f"_{own.__name__}"  # numba tells machine code apart by name
    return rule(either)


update = _update_from(0)
