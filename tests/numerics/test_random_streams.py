import numpy as np
import pytest
from scipy import stats

from rlsim.numerics.jit import kernel
from rlsim.numerics.random_streams import StreamPurpose, beta, normal, random_streams, uniform


@kernel
def fill(stream, draws):
    for row in draws:
        row[0], row[1], row[2] = uniform(stream), normal(stream), beta(stream, 1.0, 4.5)


@pytest.fixture(scope="module")
def draws():
    drawn = np.empty((1_000_000, 3))
    fill(random_streams(0, StreamPurpose.WORLD)[0], drawn)
    return drawn.T


def test_draws_follow_their_distributions(draws):
    for drawn, distribution in zip(draws, (stats.uniform, stats.norm, stats.beta(1, 4.5)), strict=True):
        assert stats.kstest(drawn, distribution.cdf).pvalue > 0.001


def test_the_normal_has_its_far_tail(draws):
    assert (np.abs(draws[1]) > 3.7).sum() == pytest.approx(2e6 * stats.norm.sf(3.7), abs=50)


def test_the_generator_is_splitmix64():
    with np.errstate(over="ignore"):
        assert uniform(np.zeros(1, np.uint64)) == (0xE220A8397B1DCDAF >> 11) / 2**53


def test_seeds_and_purposes_have_streams_of_their_own():
    assert len(np.unique([random_streams(range(1000), purpose) for purpose in StreamPurpose])) == 1000 * len(
        StreamPurpose
    )
