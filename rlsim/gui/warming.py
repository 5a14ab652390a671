"""Compiles the kernels in a child process, so that the first use of an algorithm does not have to wait."""

import os
import sys
from contextlib import suppress
from pathlib import Path

import rlsim
from rlsim.core.errors import InputError
from rlsim.core.progress import Until
from rlsim.files.library import builtin, builtin_names
from rlsim.gui.compiler import start_child
from rlsim.numerics.cache import cache_root
from rlsim.runs.options import Options
from rlsim.runs.problem import Problem
from rlsim.runs.setup import Setup
from rlsim.runs.start import fitting
from rlsim.runs.timeline import Timeline

_FIRST = "q-learning", "value-iteration", "sarsa"


def warm_in_child() -> None:
    """Unless these very sources were compiled on an earlier launch. `RLSIM_WARM=0` turns it off."""
    if os.environ.get("RLSIM_WARM") != "0" and (root := cache_root()):
        newest_source = max(path.stat().st_mtime_ns for path in Path(rlsim.__file__).parent.rglob("*.py"))
        stamp = root / f"warm-{rlsim.__version__}-{newest_source}"
        if not stamp.exists():
            start_child(warm, stamp)


def warm(stamp: Path) -> None:
    """Take a few steps with each algorithm on a world that it fits."""
    if sys.platform != "win32":
        os.nice(19)
    done: set[str] = set()
    # A landscape comes first, since its kernels are also needed to paint it.
    for world in *builtin_names("landscape")[:1], "four-by-three", "three-armed-bandit":
        problem = Problem(builtin(world))
        names = [algorithm.name for algorithm in fitting(problem) if algorithm.name not in done]
        for name in sorted(names, key=lambda name: name not in _FIRST):
            with suppress(InputError):
                Timeline(Setup(problem, Options(algorithms=(name,)))).advance(Until(ticks=3))
        done.update(names)
    _warm_the_rest()
    stamp.touch()


def _warm_the_rest() -> None:
    """The solver's ways with large worlds, comparisons and rollouts."""
    from rlsim.mdp.evaluate import evaluate
    from rlsim.mdp.policies import uniform_policy
    from rlsim.mdp.rollout import rollout_returns
    from rlsim.runs.comparing import compare
    from rlsim.runs.comparison import Comparison

    large = Problem(builtin("four-by-three").changed(map=["+".ljust(100, "."), *["." * 100] * 100]))
    rollout_returns(large.mdp, large.exact.policy, None, count=1, seed=0, max_steps=1)
    evaluate(large.mdp, uniform_policy(large.mdp))
    comparison = Comparison(algorithms=("epsilon-greedy",), runs=1, steps=1)
    list(compare(Setup(Problem(builtin("ten-armed-testbed")), Options(algorithms=comparison.algorithms)), comparison))
