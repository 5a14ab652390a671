import os
import subprocess
import sys

import numba
import numpy as np
import pytest

from rlsim.algorithms.catalogue import ALGORITHMS
from rlsim.algorithms.engine.allocator import ArrayKind
from rlsim.algorithms.engine.learner import Learner
from rlsim.algorithms.user_agent.callback_loop import callback_loop
from rlsim.numerics import kernel_cache
from rlsim.numerics.fingerprint import fingerprint
from rlsim.numerics.jit import kernel
from rlsim.numerics.nested_arrays import named_arrays, put_record
from rlsim.runs.start import batch_class
from rlsim.runs.tabular.run_batch import LogSizes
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


RULES = """
from typing import NamedTuple
from rlsim.numerics.jit import rule

FACTOR = 2

class Pair(NamedTuple):
    first: int
    second: int

@rule
def scaled(pair):
    return FACTOR * pair.first
"""
PROGRAM = """
import numba.core.event, rules
from rlsim.numerics.jit import kernel

@kernel
def loop(pair):
    return rules.scaled(pair)

with numba.core.event.install_recorder("numba:compile") as compiled:
    print(loop(rules.Pair(3, 5)), bool(compiled.buffer))
"""


def test_a_kernel_is_compiled_again_when_a_rule_outside_the_package_changes_and_only_then(tmp_path):
    def result_and_whether_compiled(rules):
        (tmp_path / "rules.py").write_text(rules)
        (tmp_path / "program.py").write_text(PROGRAM)
        environment = os.environ | {"RLSIM_CACHE": str(tmp_path)}
        return subprocess.check_output([sys.executable, "-B", tmp_path / "program.py"], env=environment).split()

    assert result_and_whether_compiled(RULES) == [b"6", b"True"]
    assert result_and_whether_compiled("# A comment moves every line.\n" + RULES) == [b"6", b"False"]
    assert result_and_whether_compiled(RULES.replace("FACTOR *", "FACTOR +")) == [b"5", b"True"]
    assert result_and_whether_compiled(RULES.replace("FACTOR = 2", "FACTOR = 4")) == [b"12", b"True"]
    swapped = RULES.replace("first: int\n    second: int", "second: int\n    first: int")
    assert result_and_whether_compiled(swapped) == [b"10", b"True"]


def test_every_form_of_a_students_loop_has_its_own_fingerprint():
    loops = [callback_loop(acts, needs_next_action) for acts in (True, False) for needs_next_action in (True, False)]
    assert len({fingerprint(loop.py_func, (), "any processor") for loop in loops}) == 4


def drawn_means(cache_folder):
    program = (
        "from rlsim.files.formats.builtin_worlds import builtin; from rlsim.runs.compiled_world import CompiledWorld;"
        "print(CompiledWorld(builtin('ten-armed-testbed')).mdp.table.reward.tolist())"
    )
    return subprocess.check_output([sys.executable, "-c", program], env=os.environ | {"RLSIM_CACHE": str(cache_folder)})


def test_kernels_run_from_a_damaged_cache_and_where_none_can_be_written(tmp_path):
    expected = drawn_means(tmp_path)
    (path,) = tmp_path.rglob("*.nbc")
    whole = path.read_bytes()
    for damaged in whole[:1024] + bytes(4096) + whole[5120:], whole[:100]:
        path.write_bytes(damaged)
        assert drawn_means(tmp_path) == expected
        assert path.read_bytes() != damaged
    assert drawn_means(path) == expected


@pytest.mark.parametrize("name", [name for name, each in ALGORITHMS.items() if isinstance(each, Learner)])
def test_no_array_that_the_episode_loop_writes_to_overlaps_another(name):
    chosen = setup("ten-armed-testbed", name)
    batch = batch_class(chosen)(chosen, np.arange(2), LogSizes(4, 4, 1))
    arrays = [array for _, array in named_arrays(batch.run_state)]
    written = [array for array in arrays if array.size and batch.allocator.kind(array) is not ArrayKind.GIVEN]
    for array in written:
        assert sum(np.may_share_memory(array, other) for other in [*arrays, *batch.mdp.table, batch.stops]) == 1


def test_a_kernel_whose_file_name_leads_nowhere_is_cached_in_the_usual_folder(tmp_path, monkeypatch):
    """As in the packaged app, where the names are relative."""

    def double(number):
        return 2 * number

    double.__code__ = double.__code__.replace(co_filename="rlsim/nowhere.py")
    monkeypatch.setattr(kernel_cache, "cache_root", lambda: tmp_path)
    assert kernel(double)(21) == 42
    assert len(list(tmp_path.glob("*.nbc"))) == 1


def test_a_variable_that_only_one_branch_assigns_is_compiled_rightly():
    @kernel
    def total(numbers, wanted):
        if wanted:
            extra = numbers[0]
        result = 0.0
        for number in numbers:
            result += number + extra if wanted else number
        return result

    assert [total(np.array([1.0, 2.0]), wanted) for wanted in (True, False)] == [5, 3]


def test_a_record_is_copied_whole_and_its_neighbours_are_left_alone():
    @kernel
    def copy_first(records):
        put_record(records, 1, records[0])

    records = np.array([(1, 2.5, 3), (0, 0, 0), (7, 8, 9)], np.dtype("i1,f8,i2", align=True))
    copy_first(records)
    assert records.tolist() == [(1, 2.5, 3), (1, 2.5, 3), (7, 8, 9)]
