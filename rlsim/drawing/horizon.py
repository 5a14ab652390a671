"""The exact values that a board shows when its view has only so many steps left."""

from threading import Lock

from rlsim.core.world_cache import world_cache
from rlsim.mdp.exact.finite_horizon import FiniteHorizon
from rlsim.mdp.solution import Solution
from rlsim.mdp.table import MDP

MAX_STEPS_SHOWN = 1_000

_MAX_BACKUPS = 20_000_000  # of outcomes. So many take about 50 ms, which a jump of the slider may wait for.
_FEWEST_STEPS = 10

_working = Lock()  # after an edit, the window works the values out in the background


def longest_horizon(mdp: MDP) -> int:
    """The most steps left that can be shown. It is 0 for a bandit, and for a world too large for even a few."""
    steps = min(MAX_STEPS_SHOWN, _MAX_BACKUPS // len(mdp.table.ends))
    return steps if steps >= _FEWEST_STEPS and not mdp.is_bandit else 0


def within_horizon(mdp: MDP, followed: Solution | None, steps: int | None) -> Solution | None:
    """The optimal values with these steps left, or those of the `followed` policy. None if there is no horizon."""
    if steps is None or not (longest := longest_horizon(mdp)):
        return None
    with _working:
        return _answers(mdp, followed).solution(min(steps, longest))


@world_cache(maxsize=4)  # one for each board side by side
def _answers(mdp: MDP, followed: Solution | None) -> FiniteHorizon:
    return FiniteHorizon(mdp, longest_horizon(mdp), (lambda steps: followed.policy) if followed else None)
