from .api.check_agent import check_agent as check_agent
from .api.compare import Curves as Curves
from .api.compare import compare as compare
from .api.evaluate import Evaluation as Evaluation
from .api.evaluate import evaluate as evaluate
from .api.flip_points import flip_points as flip_points
from .api.from_function import from_function as from_function
from .api.grade import Grades as Grades
from .api.grade import grade as grade
from .api.gymnasium_bridge import environment as environment
from .api.gymnasium_bridge import player as player
from .api.homework import homework as homework
from .api.mark import Marks as Marks
from .api.mark import mark as mark
from .api.optimize import Paths as Paths
from .api.optimize import optimize as optimize
from .api.render import render as render
from .api.result import Result as Result
from .api.rollout import Rollout as Rollout
from .api.rollout import rollout as rollout
from .api.run import run as run
from .api.solve import solve as solve
from .api.world import World as World
from .api.world import load as load
from .core.errors import InputError as InputError
from .worlds.function.keys import Slider as Slider

__version__: str
