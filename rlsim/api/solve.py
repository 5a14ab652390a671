"""`rlsim.solve`: the exact answer of a world."""

from rlsim.api.checked_call import checked_call
from rlsim.api.reference_result import ReferenceResult
from rlsim.api.result import HorizonResult, Result
from rlsim.api.text_result import TextResult
from rlsim.api.world import WorldLike, load
from rlsim.core.errors import error_location
from rlsim.core.subject import Capability
from rlsim.files.formats.values_and_policy import ResultTables
from rlsim.mdp.exact.finite_horizon import FiniteHorizon


@checked_call
def solve(world: WorldLike, *, horizon: int | None = None, seed: int = 0) -> Result:
    """The exact optimal values and a policy that earns them. The seed matters only where it draws a bandit's arms.

    With a `horizon`, that many steps are left, and `steps_left(k)` of the result gives the answer with k left.
    A continuous world with two axes has a reference answer in its place, which is close but not exact.
    """
    world = load(world)
    problem = world.problem(seed)
    if horizon is not None:
        return HorizonResult(world, problem, FiniteHorizon(world.table(seed), horizon), int(horizon))
    with error_location(world.origin):
        if problem.simulator:
            return ReferenceResult(world, seed)
        return (TextResult if world.subject.has(Capability.TEXT) else Result)(world, ResultTables.exact(problem))
