import numpy as np
import pytest

from rlsim.core.number_phrases import standard_error


@pytest.mark.parametrize("scale", [0, 1, 1e300])
def test_it_holds_at_any_scale(scale):
    assert standard_error(scale * np.array([1.0, 3.0])) == pytest.approx(scale)
