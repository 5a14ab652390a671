import json
import os
import subprocess
import sys

import rlsim

# Each learner is compiled by a new child, as after a long pause. Their kernels then have the same name.
SCRIPT = """
import numba.core.event, rlsim
from rlsim.gui.compiler import Compiler
from rlsim.numerics.cache import COMPILERS

values = []
with numba.core.event.install_recorder("numba:compile") as compiled:
    for algorithm in "sarsa", "q-learning", "sarsa":
        COMPILERS[:] = [Compiler()]
        values.append(list(rlsim.run("cliff-walking", algorithm, episodes=20).values.values()))
print([len(compiled.buffer), values])
"""


def test_with_an_empty_cache_the_window_compiles_nothing_itself_and_learns_the_same(tmp_path):
    said = subprocess.check_output([sys.executable, "-c", SCRIPT], env=os.environ | {"RLSIM_CACHE": str(tmp_path)})
    runs = [rlsim.run("cliff-walking", algorithm, episodes=20) for algorithm in ("sarsa", "q-learning", "sarsa")]
    assert json.loads(said) == [0, [list(run.values.values()) for run in runs]]
