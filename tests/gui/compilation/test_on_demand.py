import json
import os
import pickle
import subprocess
import sys

import pytest
from numba.core.serialize import dumps

import rlsim
from rlsim.algorithms.catalogue import ALGORITHMS

# Each learner is compiled by a new child, as after a long pause. Their kernels then have the same name.
SCRIPT = """
import numba.core.event, rlsim
from rlsim.gui.compilation.on_demand import ChildCompiler
from rlsim.numerics.kernel_cache import COMPILERS

values = []
with numba.core.event.install_recorder("numba:compile") as compiled:
    for algorithm in "sarsa", "q-learning", "sarsa":
        COMPILERS[:] = [ChildCompiler()]
        values.append(list(rlsim.run("cliff-walking", algorithm, episodes=20).values.values()))
    rlsim.optimize("ravine", "adam")
print([len(compiled.buffer), values])
"""


def test_with_an_empty_cache_the_window_compiles_nothing_itself_and_learns_the_same(tmp_path):
    said = subprocess.check_output([sys.executable, "-c", SCRIPT], env=os.environ | {"RLSIM_CACHE": str(tmp_path)})
    runs = [rlsim.run("cliff-walking", algorithm, episodes=20) for algorithm in ("sarsa", "q-learning", "sarsa")]
    assert json.loads(said) == [0, [list(run.values.values()) for run in runs]]


@pytest.mark.parametrize("name", [name for name, each in ALGORITHMS.items() if getattr(each, "loop", None)])
def test_a_loop_reaches_the_child_with_the_very_rules_that_it_calls(name):
    def rules(function):
        cells = [cell.cell_contents for cell in function.__closure__]
        named = [function.__globals__.get(each) for each in function.__code__.co_names]
        return list(filter(callable, cells + named))

    loop = ALGORITHMS[name].loop.py_func
    assert rules(pickle.loads(dumps(loop))) == rules(loop)
