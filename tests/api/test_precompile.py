import os
import subprocess
import sys
from pathlib import Path

import pytest

from rlsim.algorithms.catalogue import ALGORITHMS
from rlsim.api.precompile import compile_jobs, forms
from rlsim.core.errors import InputError

# Uses the folder that it is given as the packaged app uses its own, and prints what it has to wait for.
SCRIPT = """
import pathlib, sys, rlsim
from rlsim.core.compiling import WATCHERS
from rlsim.mdp.solver.large import iterative_evaluation, layered_sweeps
from rlsim.numerics import kernel_cache

kernel_cache.SHIPPED = pathlib.Path(sys.argv[1])
WATCHERS.append(lambda title: print(title or "ready"))
rlsim.solve("four-by-three")
rlsim.run("windy-grid", "q-learning", episodes=5)
rlsim.optimize("beale", "sgd")
print("then")
rlsim.run("windy-grid", "value-iteration")
assert not (layered_sweeps.guess_values.signatures or iterative_evaluation._follow.signatures)  # for large worlds
"""


def test_what_is_compiled_ahead_needs_no_compiler_and_anything_else_is_announced(tmp_path):
    def python(cache, *arguments):
        environment = os.environ | {"RLSIM_CACHE": str(tmp_path / cache)}
        return subprocess.check_output([sys.executable, *arguments], env=environment, text=True)

    python("ahead", "-m", "rlsim", "check", "--compile", "q-learning", "adam")
    (tmp_path / "unwritable").touch()  # a file, so that no cache can be made in it
    said = python("unwritable", "-c", SCRIPT, tmp_path / "ahead/kernels")
    assert said.splitlines() == ["then", "the algorithm", "ready"]
    compiled = {path.name.partition("-")[0] for path in (tmp_path / "ahead/kernels").iterdir()}
    assert "_fill" in compiled  # which only painting needs
    assert "_eliminate" in compiled  # which Python could run itself on so small a world
    assert "warm" not in compiled  # the stamp for when everything is


def test_nothing_that_is_shipped_needs_a_kernel_that_compiling_ahead_leaves_out(request):
    if not request.config.getoption("every_kernel"):
        pytest.skip("it takes minutes, so it needs --every-kernel")
    assert subprocess.check_output([sys.executable, Path(__file__).with_name("every_kernel.py")], text=True) == ""


@pytest.mark.parametrize(
    "form", ["sarsa", "reinforce:hidden=8", "ppo:hidden=none", "td-prediction:updating=batch", "lstd:updating=expected"]
)
def test_the_forms_of_an_algorithm_include_those_with_a_kernel_of_their_own(form):
    assert form in forms(ALGORITHMS[form.partition(":")[0]])


def test_a_misspelt_algorithm_is_refused_before_anything_is_compiled():
    with pytest.raises(InputError, match="q-learning"):
        compile_jobs(["q-lerning"])
