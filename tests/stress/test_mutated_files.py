"""Every spoilt file is read or refused, within limits of time and memory."""

import math
import multiprocessing
import sys
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from random import Random

from rlsim.core.errors import InputError
from tests.stress import file_mutations, import_mutations, marking_mutations

READERS = *file_mutations.READERS, *import_mutations.READERS, *marking_mutations.READERS

MAX_BYTES = 2 * 2**30
MAX_SECONDS = 60  # of processor time for one file, which may have to compile its algorithm


def limit(name, amount):
    """Windows has no such limits."""
    if sys.platform != "win32":
        import resource

        which = getattr(resource, name)
        resource.setrlimit(which, (amount, resource.getrlimit(which)[1]))


def feed(folder, seed, count):
    """In a process of its own, which the system ends at either limit. The file at fault is then left in the folder."""
    limit("RLIMIT_DATA", MAX_BYTES)
    warnings.simplefilter("error", RuntimeWarning)
    refusals = {reader.__name__: [] for reader in READERS}
    for reader in READERS:
        for number in range(count):
            limit("RLIMIT_CPU", math.ceil(time.process_time()) + MAX_SECONDS)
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
