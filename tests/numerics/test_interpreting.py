"""The solver gives the same bits whether Python runs its kernels or they are compiled."""

import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import rlsim
from rlsim.core.errors import InputError
from rlsim.mdp.exact.evaluate import evaluate
from rlsim.mdp.exact.solve import solve, solve_epsilon_soft
from rlsim.mdp.policies import uniform_policy
from rlsim.numerics import interpreting, kernel_cache
from tests.mdp.oracle import random_world

SCRIPT = """
import math, pickle, sys, numba.core.event
from rlsim.numerics import interpreting, kernel_cache
from tests.numerics.test_interpreting import answers

interpreting._PATIENCE_SECONDS = math.inf
with numba.core.event.install_recorder("numba:compile") as compiled:
    found = answers()
sys.stdout.buffer.write(pickle.dumps((len(compiled.buffer), found)))
"""


def answers(random_worlds=60):
    """Of worlds with ties, distant goals, huge rewards and every kind of endless loop."""
    grid = rlsim.load("four-by-three")
    worlds = [rlsim.load(name) for name in ("cliff-walking", "frozen-lake")]
    worlds += [grid, grid.changed(gamma=0), grid.changed(gamma=1 - 1e-9, step_reward=1), grid.changed(step_reward=1e9)]
    worlds.append(grid.changed(map=["+".ljust(30, "."), "." * 30], gamma=0.1, slip=0))
    found = []
    for mdp in [*(world.problem().mdp for world in worlds), *map(random_world, range(random_worlds))]:
        for work in solve, lambda mdp: solve_epsilon_soft(mdp, 0.1), lambda mdp: evaluate(mdp, uniform_policy(mdp)):
            try:
                exact = work(mdp)
                found.append([each.tobytes() for each in (exact.values, exact.q, exact.best, exact.policy)])
            except InputError as error:
                found.append(str(error))
    return found


def test_small_worlds_are_solved_with_no_compiling_to_the_same_bits(tmp_path, monkeypatch):
    environment, root = os.environ | {"RLSIM_CACHE": str(tmp_path)}, Path(__file__).parents[2]
    said = subprocess.check_output([sys.executable, "-W", "error", "-c", SCRIPT], env=environment, cwd=root)
    monkeypatch.setattr(interpreting, "_PATIENCE_SECONDS", 0)
    assert pickle.loads(said) == (0, answers())


@pytest.fixture
def new_kernel(tmp_path, monkeypatch):
    def first(numbers):
        return numbers[0]

    monkeypatch.setattr(kernel_cache, "cache_root", lambda: tmp_path)
    return lambda: interpreting.lazy_kernel(first)


def test_large_arrays_have_a_kernel_compiled_and_from_then_on_it_comes_from_the_cache(new_kernel):
    first, later = new_kernel(), new_kernel()
    assert (first(np.ones(10)), len(first.signatures)) == (1, 0)
    assert (first(np.ones(100_000)), len(first.signatures)) == (1, 1)
    assert (later(np.ones(10)), len(later.signatures)) == (1, 1)


def test_many_calls_have_a_kernel_compiled(new_kernel):
    first = new_kernel()
    assert any(first(np.ones(10)) and first.signatures for _ in range(100_000))
