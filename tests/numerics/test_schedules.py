from typing import Annotated

import pytest

from rlsim.core.model import FrozenModel
from rlsim.numerics.nested_arrays import row
from rlsim.numerics.parameter_record import parameter_record
from rlsim.numerics.schedules import Scheduled, scheduled


class Parameters(FrozenModel):
    alpha: Annotated[float | str, Scheduled(most=1, by_visits=True)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0.3", [0.3, 0.3, 0.3]),
        ("linear:1:0.2:4", [1, 0.6, 0.2]),
        ("decay:0.8:0.1:0.5", [0.8, 0.2, 0.1]),
        ("inverse:0.6:2", [0.6, 0.3, 0.12]),
        ("Average", [1, 1 / 3, 1 / 9]),
        ("visits:0.5", [1, 3**-0.5, 1 / 3]),
    ],
)
def test_a_schedule_at_the_start_and_later(text, expected):
    schedule = row(parameter_record(Parameters(alpha=text)), 0).alpha
    assert [scheduled(schedule, time, time + 1) for time in (0, 2, 8)] == pytest.approx(expected)


@pytest.mark.parametrize(
    "text", ["linear:1:0", "linear:2:0:10", "decay:1:0:2", "inverse:1:0", "visits:0", "fast", "inf"]
)
def test_a_bad_schedule_is_refused(text):
    with pytest.raises(ValueError, match="alpha: should be"):
        Parameters.checked({"alpha": text})
