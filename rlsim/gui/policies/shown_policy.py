"""What leaves the window comes from the board on screen: its world, its options and the policy that it shows."""

from dataclasses import replace
from typing import NamedTuple

from rlsim.core.errors import InputError
from rlsim.drawing.board import Board
from rlsim.drawing.visibility import visible_data
from rlsim.files.formats.result_tables import ResultTables
from rlsim.gui.policies.evaluation import exact_of, learned_name, table_of
from rlsim.gui.session.session import Session
from rlsim.mdp.policies import painted_policy
from rlsim.runs.setup import RunSetup
from rlsim.runs.view_state import HIDING_EXACT, BoardLayer, Hideable
from rlsim.worlds.world import WorldSpec


class ShownPolicy(NamedTuple):
    answer: ResultTables
    with_values: bool
    name: str  # such as "the exact optimal policy"
    kind: str  # one word, for a file's name


def setup_on_screen(session: Session) -> RunSetup:
    """The world and options of the board in focus. In the past, or side by side, they may not be the document's."""
    snapshot = session.composer.focus.snapshot
    return snapshot.setup if snapshot else RunSetup(session.pipeline.problem, session.options)


def which_board(session: Session) -> str:
    """Words to follow the name of what was exported, where there is another board or world that it could be from."""
    stage = session.composer
    board = f" on board {stage.highlighted + 1}" if stage.competitors else ""
    return board + ("" if session.subject is session.document.subject else " in the world before the later edits")


def shown_policy(session: Session, board: Board) -> ShownPolicy:
    """The policy whose arrows a view of the board in focus shows. It is refused while they are hidden."""
    mdp, problem = table_of(board), setup_on_screen(session).problem
    seen, snapshot, hidden = visible_data(board), board.snapshot, board.view.hidden
    exact_hidden = seen.is_exact and bool(hidden & HIDING_EXACT)
    with_values = Hideable.VALUES not in hidden and not exact_hidden
    if seen.layer is BoardLayer.POLICY and isinstance(board.subject, WorldSpec):
        policy, painted = painted_policy(mdp, board.subject.policy)
        known = painted | (mdp.action_counts < 2)
        answer = replace(ResultTables.given(problem, "painted", policy, board.painted), known=known)
        name = "My policy" if known.all() else "My policy (random where nothing is painted)"
        return ShownPolicy(answer, with_values and board.painted is not None, name, "my")
    if exact_hidden or Hideable.ARROWS in hidden:
        raise InputError("This policy is hidden (View ▸ Hide). Show it, or choose the My policy layer for your own.")
    if seen.is_exact and snapshot and snapshot.reference and snapshot.setup.choice.algorithm.predicts:
        answer = ResultTables.given(problem, "evaluated", snapshot.reference.policy, snapshot.reference)
        return ShownPolicy(answer, with_values, "the policy being evaluated", "evaluated")
    if seen.is_exact:
        exact_of(board)
        return ShownPolicy(ResultTables.exact(problem), with_values, "the exact optimal policy", "exact")
    if not (snapshot and seen.has_tables):
        raise InputError("Nothing is learned yet. Press Play first, or choose another layer.")
    if seen.pending:
        raise InputError("Predict first is holding back this update’s result. Press Step to show it.")
    return ShownPolicy(ResultTables.learned(snapshot), with_values, learned_name(snapshot), "learned")
