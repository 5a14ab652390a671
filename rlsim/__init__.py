"""rlsim: a simulator for teaching reinforcement learning.

world = rlsim.load("cliff-walking")
result = rlsim.run(world, "sarsa", episodes=500, alpha=0.5)
rlsim.evaluate(world, result.policy).optimal
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "1.0.0"

# Each name is imported on first use, so that `rlsim --help` and the window need not wait for numba.
_HOMES = {
    "InputError": "rlsim.core.errors",
    "World": "rlsim.api.world",
    "load": "rlsim.api.world",
    "Result": "rlsim.api.result",
    "solve": "rlsim.api.result",
    "run": "rlsim.api.run",
    "Evaluation": "rlsim.api.evaluate",
    "evaluate": "rlsim.api.evaluate",
    "Marks": "rlsim.api.mark",
    "mark": "rlsim.api.mark",
    "Curves": "rlsim.api.compare",
    "compare": "rlsim.api.compare",
    "check_agent": "rlsim.api.check_agent",
    "Paths": "rlsim.api.optimize",
    "optimize": "rlsim.api.optimize",
    "render": "rlsim.api.render",
    "homework": "rlsim.api.homework",
    "Grades": "rlsim.api.grade",
    "grade": "rlsim.api.grade",
    "environment": "rlsim.api.gymnasium_bridge",
    "player": "rlsim.api.gymnasium_bridge",
}

if TYPE_CHECKING:
    from rlsim.api.check_agent import check_agent as check_agent
    from rlsim.api.compare import Curves as Curves
    from rlsim.api.compare import compare as compare
    from rlsim.api.evaluate import Evaluation as Evaluation
    from rlsim.api.evaluate import evaluate as evaluate
    from rlsim.api.grade import Grades as Grades
    from rlsim.api.grade import grade as grade
    from rlsim.api.gymnasium_bridge import environment as environment
    from rlsim.api.gymnasium_bridge import player as player
    from rlsim.api.homework import homework as homework
    from rlsim.api.mark import Marks as Marks
    from rlsim.api.mark import mark as mark
    from rlsim.api.optimize import Paths as Paths
    from rlsim.api.optimize import optimize as optimize
    from rlsim.api.render import render as render
    from rlsim.api.result import Result as Result
    from rlsim.api.result import solve as solve
    from rlsim.api.run import run as run
    from rlsim.api.world import World as World
    from rlsim.api.world import load as load
    from rlsim.core.errors import InputError as InputError
else:
    __all__ = list(_HOMES)

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'rlsim' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)

    def __dir__():
        return [*_HOMES, "__version__"]
