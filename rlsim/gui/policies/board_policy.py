"""The policies of a board: which one it shows, and how to export, check and roll out each."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from rlsim.core.arrays import Floats
from rlsim.core.errors import InputError
from rlsim.core.phrases import count_phrase
from rlsim.core.subject import Capability
from rlsim.drawing.board import Board
from rlsim.drawing.visibility import VisibleData, visible_data
from rlsim.files.formats.values_and_policy import ResultTables
from rlsim.gui.session.session import Session
from rlsim.mdp.exact.differential import differential_solution
from rlsim.mdp.exact.evaluate import evaluate
from rlsim.mdp.exact.finite_horizon import FiniteHorizon, PolicyByStepsLeft, check_within_horizon
from rlsim.mdp.exact.optimality import OptimalityVerdict, check_optimality
from rlsim.mdp.policies import painted_policy, uniform_policy
from rlsim.mdp.rollout import rollout_returns
from rlsim.mdp.solution import Solution
from rlsim.mdp.table import MDP
from rlsim.runs.setup import RunSetup
from rlsim.runs.snapshot import Snapshot
from rlsim.runs.view_state import HIDING_EXACT, BoardLayer, Hideable
from rlsim.worlds.world import policy_of

_LONGEST_ROLLOUT = 2000  # steps


def _learned(board: Board, mdp: MDP) -> Floats:
    if not (board.snapshot and board.snapshot.tables and (VisibleData(board, mdp).has_tables or _predicts(board))):
        raise InputError("Nothing is learned yet. Press Play first, or choose another policy.")
    return board.snapshot.tables.policy


POLICIES: dict[str, Callable[[Board, MDP], Floats]] = {
    "My policy": lambda board, mdp: painted_policy(mdp, policy_of(board.subject))[0],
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
    policy: str  # its name in a sentence
    returns: Floats
    truncated: int  # how many episodes were cut short
    value: float  # the exact value of the selected state, or else of the start


def shown_policy_name(board: Board) -> str:
    """The key in `POLICIES` of the policy whose arrows the board shows."""
    if board.view.layer is BoardLayer.POLICY:
        return "My policy"
    learning = board.mdp and board.view.layer is not BoardLayer.EXACT and VisibleData(board, board.mdp).has_tables
    return "Learned policy" if learning or _predicts(board) else "Optimal policy"


def learned_name(snapshot: Snapshot) -> str:
    algorithm = snapshot.setup.choice.algorithm
    return f"the policy {'evaluated' if algorithm.predicts else 'learned'} by {algorithm.title}"


def check_policy(board: Board, which: str) -> PolicyCheck:
    mdp = table_of(board)
    unpainted = int((~painted_policy(mdp, policy_of(board.subject))[1]).sum()) if which == "My policy" else 0
    if steps := _steps_left(board):
        return PolicyCheck(board, check_within_horizon(mdp, _by_steps_left(board, mdp, which), steps), unpainted)
    return PolicyCheck(board, check_optimality(mdp, POLICIES[which](board, mdp), exact_of(board)), unpainted)


def roll_out_policy(board: Board, which: str, count: int, seed: int) -> RolloutResult:
    mdp = table_of(board)
    if steps := _steps_left(board):
        policy_with = _by_steps_left(board, mdp, which)
        policy = np.array([policy_with(left) for left in range(steps, 0, -1)])
        exact = FiniteHorizon(mdp, steps, policy_with).solution(steps)
    else:
        exact = evaluate(mdp, policy := POLICIES[which](board, mdp))
    value = exact.start_value if board.selected is None else float(exact.values[board.selected])
    learned = which == "Learned policy" and board.snapshot
    name = learned_name(learned) if learned else which if which == "My policy" else f"the {which.lower()}"
    returns, truncated = rollout_returns(mdp, policy, board.selected, count, seed, steps or _LONGEST_ROLLOUT)
    within = f" within {count_phrase(steps, 'step')}" if steps else ""
    return RolloutResult(board, name + within, returns, 0 if steps else truncated, value)


def _steps_left(board: Board) -> int | None:
    """The finite horizon that the board shows, if it shows one. Policies are then judged within it."""
    finite = visible_data(board).within_horizon
    return finite.steps_left if finite else None


def _by_steps_left(board: Board, mdp: MDP, which: str) -> PolicyByStepsLeft:
    if which == "Optimal policy":
        return FiniteHorizon(mdp, _steps_left(board) or 0).policy
    fixed = POLICIES[which](board, mdp)
    return lambda steps: fixed


def _predicts(board: Board) -> bool:
    """Whether the algorithm evaluates a given policy. Every layer but My policy then shows that policy."""
    return board.snapshot is not None and board.snapshot.setup.choice.algorithm.predicts


def table_of(board: Board) -> MDP:
    if board.mdp is None:
        raise InputError("Mend the world's faults first.")
    return board.mdp


def exact_of(board: Board) -> Solution:
    if board.exact is None:
        raise InputError("This world has no exact answer to go by.")
    return board.exact


class ShownPolicy(NamedTuple):
    answer: ResultTables
    with_values: bool
    name: str  # such as "the exact optimal policy"
    kind: str  # one word, for a file's name


def setup_on_screen(session: Session) -> RunSetup:
    """The world and options of the highlighted board. In the past or side by side, they may not be the document's."""
    snapshot = session.composer.focus.snapshot
    return snapshot.setup if snapshot else RunSetup(session.pipeline.problem, session.options)


def which_board(session: Session) -> str:
    """A phrase such as " on board 2", for messages where another board or world could be meant."""
    composer = session.composer
    board = f" on board {composer.highlighted + 1}" if composer.competitors else ""
    return board + ("" if session.whole_subject is session.document.subject else " in the world before the later edits")


def shown_policy(session: Session, board: Board) -> ShownPolicy:
    """The policy whose arrows a board shows. It is an `InputError` if they are hidden."""
    mdp, problem = table_of(board), setup_on_screen(session).problem
    seen, snapshot, hidden = visible_data(board), board.snapshot, board.view.hidden
    exact_hidden = seen.is_exact and bool(hidden & HIDING_EXACT)
    finite = seen.within_horizon
    with_values = Hideable.VALUES not in hidden and not exact_hidden
    if seen.layer is BoardLayer.POLICY and board.subject.has(Capability.POLICY):
        policy, painted = painted_policy(mdp, policy_of(board.subject))
        known = painted | (mdp.action_counts < 2)
        answer = replace(ResultTables.given(problem, "painted", policy, finite or board.painted), known=known)
        name = "My policy" if known.all() else "My policy (random where nothing is painted)"
        return ShownPolicy(answer, with_values and board.painted is not None, name, "my")
    if exact_hidden or Hideable.ARROWS in hidden:
        raise InputError("This policy is hidden (View ▸ Hide). Show it, or choose the My policy layer for your own.")
    if seen.is_exact and snapshot and snapshot.reference and snapshot.setup.choice.algorithm.predicts:
        answer = ResultTables.given(problem, "evaluated", snapshot.reference.policy, finite or snapshot.reference)
        return ShownPolicy(answer, with_values, "the policy being evaluated", "evaluated")
    if finite:
        name = f"the exact optimal policy with {count_phrase(finite.steps_left or 0, 'step')} left"
        return ShownPolicy(ResultTables.exact(problem, finite), with_values, name, "exact")
    if seen.is_exact and snapshot and snapshot.reference and snapshot.setup.kl:
        answer = ResultTables.given(problem, "soft-exact", snapshot.reference.policy, snapshot.reference)
        answer = replace(answer, source=answer.source | {"kl": snapshot.setup.kl})
        return ShownPolicy(answer, with_values, "the exact optimum of reward − β·KL", "soft")
    if seen.is_exact and seen.is_differential:
        answer = ResultTables.exact(problem, differential_solution(mdp, exact_of(board)))
        answer = replace(answer, source=answer.source | {"values": "differential"})
        return ShownPolicy(answer, with_values, "the exact optimal policy, with differential values", "exact")
    if seen.is_exact:
        exact_of(board)
        return ShownPolicy(ResultTables.exact(problem), with_values, "the exact optimal policy", "exact")
    if not (snapshot and seen.has_tables):
        raise InputError("Nothing is learned yet. Press Play first, or choose another layer.")
    if seen.pending:
        raise InputError("Predict first is holding back this update’s result. Press Step to show it.")
    return ShownPolicy(ResultTables.learned(snapshot), with_values, learned_name(snapshot), "learned")
