"""`rlsim.solve`: the exact answer of a world."""

from rlsim.api.result import Result
from rlsim.api.world import WorldLike, load
from rlsim.core.errors import error_location
from rlsim.files.formats.result_tables import ResultTables


def solve(world: WorldLike, *, seed: int = 0) -> Result:
    """The exact optimal values and a policy that earns them. The seed matters only where it draws a bandit's arms."""
    world = load(world)
    problem = world.problem(seed)
    with error_location(world.origin):
        return Result(world, ResultTables.exact(problem))
