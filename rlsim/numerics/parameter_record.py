"""A parameter model as a record that kernels can read."""

from typing import Any, Literal, get_args, get_origin

import numpy as np
from numpy.typing import NDArray

from rlsim.core.model import FrozenModel
from rlsim.numerics.schedules import SCHEDULE, Scheduled, parse_schedule


def parameter_record(parameters: FrozenModel, **more: float) -> NDArray[np.void]:
    """An array of one record with a field for each number, switch, schedule and choice, and for each of `more`.

    A choice becomes one switch per option, so a rule reads `parameter_record.sweep.in_place`. Free text is left out.
    """
    fields: list[tuple[str, Any, Any]] = [(name, float, value) for name, value in more.items()]
    for name, field in type(parameters).model_fields.items():
        value = getattr(parameters, name)
        if any(isinstance(mark, Scheduled) for mark in field.metadata):
            fields.append((name, SCHEDULE, parse_schedule(value)))
        elif get_origin(field.annotation) is Literal:
            options = get_args(field.annotation)
            switches = [(option.replace("-", "_"), bool) for option in options]
            fields.append((name, switches, tuple(option == value for option in options)))
        elif field.annotation in (bool, int, float):
            fields.append((name, field.annotation, value))
    layout = np.dtype([(name, kind) for name, kind, _ in fields], align=True)
    return np.array([tuple(value for _, _, value in fields)], layout)
