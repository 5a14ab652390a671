"""Compiles the kernels in a child process, so that the first use of an algorithm does not have to wait."""

import os
import sys
from contextlib import suppress
from pathlib import Path

import rlsim
from rlsim.core.errors import InputError
from rlsim.core.progress import RunLimit
from rlsim.files.formats.builtin_worlds import builtin, builtin_names
from rlsim.gui.compilation.on_demand import start_child
from rlsim.numerics.kernel_cache import cache_root
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.options import RunOptions
from rlsim.runs.setup import RunSetup
from rlsim.runs.start import fitting_algorithms
from rlsim.runs.timeline.timeline import Timeline

_FIRST = "q-learning", "value-iteration", "sarsa"


def warm_up_in_child() -> None:
    """Start compiling, unless an earlier launch compiled the same sources. `RLSIM_WARM=0` turns this off."""
    if os.environ.get("RLSIM_WARM") != "0" and (root := cache_root()):
        newest_source = max(path.stat().st_mtime_ns for path in Path(rlsim.__file__).parent.rglob("*.py"))
        stamp = root / f"warm-{rlsim.__version__}-{newest_source}"
        if not stamp.exists():
            start_child(warm_up, stamp)


def warm_up(stamp: Path) -> None:
    """Take a few steps with each algorithm on a world that it fits."""
    if sys.platform != "win32":
        os.nice(19)
    done: set[str] = set()
    # A landscape comes first, since its kernels are also needed to paint it.
    for world in *builtin_names("landscape")[:1], "four-by-three", "three-armed-bandit":
        problem = CompiledWorld(builtin(world))
        names = [algorithm.name for algorithm in fitting_algorithms(problem) if algorithm.name not in done]
        for name in sorted(names, key=lambda name: name not in _FIRST):
            with suppress(InputError):
                Timeline(RunSetup(problem, RunOptions(algorithms=(name,)))).advance(RunLimit(ticks=3))
        done.update(names)
    _warm_up_other_kernels()
    stamp.touch()


def _warm_up_other_kernels() -> None:
    """Compile the kernels for large worlds, comparisons and roll-outs."""
    from rlsim.mdp.exact.evaluate import evaluate
    from rlsim.mdp.policies import uniform_policy
    from rlsim.mdp.rollout import rollout_returns
    from rlsim.runs.compare.parallel import compare
    from rlsim.runs.compare.spec import CurveComparison

    large = CompiledWorld(builtin("four-by-three").changed(map=["+".ljust(100, "."), *["." * 100] * 100]))
    rollout_returns(large.mdp, large.exact.policy, None, count=1, seed=0, max_steps=1)
    evaluate(large.mdp, uniform_policy(large.mdp))
    comparison = CurveComparison(algorithms=("epsilon-greedy",), runs=1, steps=1)
    setup = RunSetup(CompiledWorld(builtin("ten-armed-testbed")), RunOptions(algorithms=comparison.algorithms))
    list(compare(setup, comparison))
