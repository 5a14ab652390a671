"""The route that a grid's arrows lead along from the start."""

from typing import NamedTuple

import numpy as np

from rlsim.core.arrays import Floats
from rlsim.mdp.table import MDP
from rlsim.runs.snapshot import AgentMove

_LONGEST = 600  # moves


class GreedyRoute(NamedTuple):
    moves: tuple[AgentMove, ...] = ()
    loops: bool = False  # it comes back to a state that it has been in

    @property
    def ends(self) -> bool:
        return bool(self.moves) and self.moves[-1].terminated


def greedy_route(mdp: MDP, arrows: Floats) -> GreedyRoute:
    """From a single start, each arrow's likeliest outcome. Of tied arrows it takes the first that leads somewhere new.

    It stops where no action is preferred, or where no outcome is more likely than all the others together.
    """
    if np.count_nonzero(mdp.start) != 1:
        return GreedyRoute()
    state, moves, tied = int(mdp.start.argmax()), list[AgentMove](), False
    visited = {state}
    while len(moves) < _LONGEST:
        pairs = mdp.pairs(state)
        best = [pair for pair in pairs if arrows[pair] > 0.5]
        options = [move for pair in best if (move := _likeliest(mdp, state, pair))]
        if not options or len(best) == len(pairs) > 1:
            break
        tied |= len(best) > 1
        moves.append(next((move for move in options if move.next_state not in visited), options[0]))
        state = moves[-1].next_state
        if moves[-1].terminated:
            return GreedyRoute(tuple(moves))
        if state in visited:
            return GreedyRoute() if tied else GreedyRoute(tuple(moves), loops=True)
        visited.add(state)
    return GreedyRoute() if tied else GreedyRoute(tuple(moves))  # another choice among the ties might have ended


def _likeliest(mdp: MDP, state: int, pair: int) -> AgentMove | None:
    """A move that usually stays put is repeated until it leaves, so staying counts only where it is certain."""
    table, every = mdp.table, mdp.outcomes(pair)
    outcomes = [each for each in every if table.next_state[each] != state or table.ends[each]] or list(every)
    outcome = max(outcomes, key=table.probability.__getitem__)
    after = int(table.next_state[outcome])
    if sum(table.probability[each] * (1 if table.next_state[each] == after else -1) for each in outcomes) < 1e-9:
        return None
    return AgentMove(0, 0, state, pair, outcome, float(table.reward[outcome]), after, bool(table.ends[outcome]), False)
