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
    "run": "rlsim.api.running",
    "Evaluation": "rlsim.api.evaluation",
    "evaluate": "rlsim.api.evaluation",
    "Marks": "rlsim.api.marks",
    "mark": "rlsim.api.marks",
    "Curves": "rlsim.api.curves",
    "compare": "rlsim.api.curves",
    "check_agent": "rlsim.api.agents",
    "Paths": "rlsim.api.optimize",
    "optimize": "rlsim.api.optimize",
    "render": "rlsim.api.rendering",
    "homework": "rlsim.api.homework",
    "Grades": "rlsim.api.grades",
    "grade": "rlsim.api.grades",
    "environment": "rlsim.api.playing",
    "player": "rlsim.api.playing",
}

if TYPE_CHECKING:
    from rlsim.api.agents import check_agent as check_agent
    from rlsim.api.curves import Curves as Curves
    from rlsim.api.curves import compare as compare
    from rlsim.api.evaluation import Evaluation as Evaluation
    from rlsim.api.evaluation import evaluate as evaluate
    from rlsim.api.grades import Grades as Grades
    from rlsim.api.grades import grade as grade
    from rlsim.api.homework import homework as homework
    from rlsim.api.marks import Marks as Marks
    from rlsim.api.marks import mark as mark
    from rlsim.api.optimize import Paths as Paths
    from rlsim.api.optimize import optimize as optimize
    from rlsim.api.playing import environment as environment
    from rlsim.api.playing import player as player
    from rlsim.api.rendering import render as render
    from rlsim.api.result import Result as Result
    from rlsim.api.result import solve as solve
    from rlsim.api.running import run as run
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
