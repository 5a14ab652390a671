"""Which hand lies on the table."""

from dataclasses import dataclass
from itertools import takewhile

from rlsim.drawing.board import Board
from rlsim.mdp.table import MDP
from rlsim.runs.snapshot import Move, Snapshot
from rlsim.worlds.blackjack.dealing import Deal
from rlsim.worlds.blackjack.rules import Rules


@dataclass(frozen=True)
class Play:
    deal: Deal
    state: int  # where the next decision is made, or where the last one was
    over: bool = False
    reward: float | None = None  # once it is over, unless it was cut short
    held: tuple[int, int] | None = None  # how many cards the dealer and the player had before the last move


def in_play(board: Board) -> Play | None:
    """The run's hand, or between hands the last one. A run that plays no hands shows the selected state's."""
    rules, snapshot, mdp = board.subject, board.snapshot, board.mdp
    if mdp is None or not isinstance(rules, Rules):
        return None
    seed = snapshot.setup.options.seed if snapshot else 0
    if snapshot and (moves := _moves_of_hand(snapshot)):
        return _replayed(Deal(rules, moves[0].state, seed, moves[0].episode), mdp, moves)
    candidates = (snapshot.agent, snapshot.upcoming, board.selected) if snapshot else (board.selected,)
    state = next((each for each in candidates if each is not None), None)
    if state is None:
        return None
    return Play(Deal(rules, state, seed, snapshot.counts.episodes if snapshot else 0), state)


def _moves_of_hand(snapshot: Snapshot) -> list[Move]:
    """A typed move that no card could produce has nothing to show, so the hand starts afresh after it."""
    if not snapshot.moves:
        return []
    episode = snapshot.moves[-1].episode if snapshot.agent is None else snapshot.counts.episodes
    return [*takewhile(lambda move: move.episode == episode and move.outcome >= 0, reversed(snapshot.moves))][::-1]


def _replayed(deal: Deal, mdp: MDP, moves: list[Move]) -> Play:
    assert mdp.detail is not None
    for move in moves:
        held = len(deal.dealer), len(deal.player)
        deal.play(mdp.action[move.pair], mdp.detail[move.outcome])
    return Play(deal, move.next_state, move.ended or move.cut, move.reward if move.ended else None, held)
