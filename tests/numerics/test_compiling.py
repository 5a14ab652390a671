import os
import subprocess
import sys

import numba
import numpy as np
import pytest

from rlsim.algorithms.catalogue import ALGORITHMS
from rlsim.algorithms.learner import Learner
from rlsim.algorithms.memory import Span
from rlsim.numerics import cache
from rlsim.numerics.compiling import kernel
from rlsim.numerics.rows import leaves
from rlsim.runs.cohort import Cohort, Recording
from tests.running import ran, setup


def test_the_episode_loop_counts_no_references():
    ran("toy-grid", "q-learning", steps=1)
    loop = ALGORITHMS["q-learning"].loop
    fresh = numba.jit(**loop.targetoptions)(loop.py_func)  # code that came from the cache cannot be inspected
    fresh.compile(loop.signatures[0])
    code = fresh.inspect_llvm(loop.signatures[0])
    compiled = [part for part in code.split("\ndefine ")[1:] if "advance" in part[:300] and "cpython" not in part[:300]]
    assert compiled
    assert not any("@NRT_" in part.partition("\n}")[0] for part in compiled)


def test_a_kernels_folder_changes_with_any_file_that_it_reaches(tmp_path, monkeypatch):
    (tmp_path / "rlsim").mkdir()
    monkeypatch.setattr(cache, "_ROOT", tmp_path)

    def after_writing(name, source, flags=""):
        (tmp_path / "rlsim" / f"{name}.py").write_text(source)
        cache._read.cache_clear()
        return cache.fingerprint(["rlsim.loop"], flags)

    first = after_writing("loop", "from rlsim.helper import rule\n")
    assert after_writing("unrelated", "x = 1") == first
    assert after_writing("unrelated", "x = 1", flags="bounds") != first
    assert after_writing("helper", "x = 1") != first
    cache._read.cache_clear()


def drawn_means(cache_folder):
    program = (
        "from rlsim.files.library import builtin; from rlsim.runs.problem import Problem;"
        "print(Problem(builtin('ten-armed-testbed')).mdp.table.reward.tolist())"
    )
    return subprocess.check_output([sys.executable, "-c", program], env=os.environ | {"RLSIM_CACHE": str(cache_folder)})


def test_kernels_run_from_a_damaged_cache_and_where_none_can_be_written(tmp_path):
    expected = drawn_means(tmp_path)
    (index,) = tmp_path.rglob("*.nbi")
    index.write_bytes(b"damaged")
    assert drawn_means(tmp_path) == expected
    assert index.read_bytes() != b"damaged"
    assert drawn_means(index) == expected


@pytest.mark.parametrize("name", [name for name, each in ALGORITHMS.items() if isinstance(each, Learner)])
def test_no_array_that_the_episode_loop_writes_to_overlaps_another(name):
    cohort = Cohort(setup("ten-armed-testbed", name), np.arange(2), Recording(4, 4, 1))
    arrays = [array for _, array in leaves(cohort.memory)]
    written = [array for array in arrays if array.size and cohort.blank.span(array) is not Span.GIVEN]
    for array in written:
        assert sum(np.may_share_memory(array, other) for other in [*arrays, *cohort.mdp.table, cohort.stops]) == 1


def test_a_kernel_whose_file_name_leads_nowhere_is_cached_in_the_usual_folder(tmp_path, monkeypatch):
    """As in the packaged app, where the names are relative."""

    def double(number):
        return 2 * number

    double.__code__ = double.__code__.replace(co_filename="rlsim/nowhere.py")
    monkeypatch.setattr(cache, "cache_root", lambda: tmp_path)
    assert kernel(double)(21) == 42
    assert len(list(tmp_path.glob("*/*.nbi"))) == 1
