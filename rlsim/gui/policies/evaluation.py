"""The policies that can be judged and rolled out."""

from collections.abc import Callable
from dataclasses import dataclass

from rlsim.core.arrays import Floats
from rlsim.core.errors import InputError
from rlsim.drawing.board import Board
from rlsim.drawing.visibility import VisibleData
from rlsim.mdp.exact.evaluate import evaluate
from rlsim.mdp.exact.optimality import OptimalityVerdict, check_optimality
from rlsim.mdp.policies import painted_policy, uniform_policy
from rlsim.mdp.rollout import rollout_returns
from rlsim.mdp.solution import Solution
from rlsim.mdp.table import MDP
from rlsim.runs.snapshot import Snapshot
from rlsim.runs.view_state import BoardLayer
from rlsim.worlds.world import WorldSpec

_LONGEST_ROLLOUT = 2000  # steps


def _painted(board: Board, mdp: MDP) -> Floats:
    return painted_policy(mdp, board.subject.policy if isinstance(board.subject, WorldSpec) else {})[0]


def _learned(board: Board, mdp: MDP) -> Floats:
    if not (board.snapshot and board.snapshot.tables and (VisibleData(board, mdp).has_tables or _predicts(board))):
        raise InputError("Nothing is learned yet. Press Play first, or choose another policy.")
    return board.snapshot.tables.policy


POLICIES: dict[str, Callable[[Board, MDP], Floats]] = {
    "My policy": _painted,
    "Learned policy": _learned,
    "Optimal policy": lambda board, mdp: exact_of(board).policy,
    "Random policy": lambda board, mdp: uniform_policy(mdp),
}


@dataclass(frozen=True, eq=False)
class PolicyCheck:
    board: Board
    verdict: OptimalityVerdict
    unpainted: int  # states where a painted policy was taken to be uniformly random


@dataclass(frozen=True, eq=False)
class RolloutResult:
    board: Board
    policy: str  # in words
    returns: Floats
    cut: int
    value: float  # exact, of the selected state or else the start


def shown_policy_name(board: Board) -> str:
    """The one whose arrows the board shows."""
    if board.view.layer is BoardLayer.POLICY:
        return "My policy"
    learning = board.mdp and board.view.layer is not BoardLayer.EXACT and VisibleData(board, board.mdp).has_tables
    return "Learned policy" if learning or _predicts(board) else "Optimal policy"


def learned_name(snapshot: Snapshot) -> str:
    algorithm = snapshot.setup.choice.algorithm
    return f"the policy {'evaluated' if algorithm.predicts else 'learned'} by {algorithm.title}"


def named_policy(board: Board, which: str) -> Floats:
    return POLICIES[which](board, table_of(board))


def check_policy(board: Board, which: str) -> PolicyCheck:
    mdp, world = table_of(board), board.subject
    given = painted_policy(mdp, world.policy)[1] if which == "My policy" and isinstance(world, WorldSpec) else None
    return PolicyCheck(
        board,
        check_optimality(mdp, named_policy(board, which), exact_of(board)),
        0 if given is None else int((~given).sum()),
    )


def roll_out_policy(board: Board, which: str, count: int, seed: int) -> RolloutResult:
    mdp, policy = table_of(board), named_policy(board, which)
    exact = evaluate(mdp, policy)
    value = exact.start_value if board.selected is None else float(exact.values[board.selected])
    learned = which == "Learned policy" and board.snapshot
    name = learned_name(learned) if learned else which if which == "My policy" else f"the {which.lower()}"
    return RolloutResult(
        board, name, *rollout_returns(mdp, policy, board.selected, count, seed, _LONGEST_ROLLOUT), value
    )


def _predicts(board: Board) -> bool:
    """Every layer but My policy then shows the policy that is being evaluated."""
    return board.snapshot is not None and board.snapshot.setup.choice.algorithm.predicts


def table_of(board: Board) -> MDP:
    if board.mdp is None:
        raise InputError("Mend the world's faults first.")
    return board.mdp


def exact_of(board: Board) -> Solution:
    if board.exact is None:
        raise InputError("This world has no exact answer to go by.")
    return board.exact
