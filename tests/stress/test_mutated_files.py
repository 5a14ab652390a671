"""Every spoilt lesson, saved run, key, submission, export and table of points is read or refused, within limits."""

import math
import multiprocessing
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from random import Random

import pytest

from rlsim.core.errors import InputError
from tests.stress.file_mutations import READERS

resource = pytest.importorskip("resource")

MAX_BYTES = 2 * 2**30
MAX_SECONDS = 60  # of processor time for one file, which may have to compile its algorithm


def feed(folder, seed, count):
    """In a process of its own, which the system ends at either limit. The file at fault is then left in the folder."""
    resource.setrlimit(resource.RLIMIT_DATA, (MAX_BYTES, resource.getrlimit(resource.RLIMIT_DATA)[1]))
    warnings.simplefilter("error", RuntimeWarning)
    refusals = {reader.__name__: [] for reader in READERS}
    for reader in READERS:
        for number in range(count):
            deadline = math.ceil(time.process_time()) + MAX_SECONDS
            resource.setrlimit(resource.RLIMIT_CPU, (deadline, resource.getrlimit(resource.RLIMIT_CPU)[1]))
            try:
                reader(Random(seed * count + number), folder)
            except InputError as error:
                refusals[reader.__name__].append(str(error))
    return refusals


def test_spoilt_files_are_read_or_refused(tmp_path, pytestconfig):
    seed, count = map(pytestconfig.getoption, ("seed", "mutants"))
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        refusals = pool.submit(feed, tmp_path, seed, count).result()
    for reader, messages in refusals.items():
        print(f"{reader}: {len(messages):,} of {count:,} refused")
        assert len(messages) < count, "no file got past the first checks"
        assert [message for message in messages if not 0 < len(message) < 1000] == []
