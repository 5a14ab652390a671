"""Why a state's exact value is what it is: the Bellman equation, with that state's numbers."""

from dataclasses import replace

import numpy as np

from rlsim.algorithms.backups import Lookahead
from rlsim.core.explanation import Explanation, factor, number
from rlsim.drawing.board import Board
from rlsim.drawing.shown import shown
from rlsim.gui.canvases.describing import may_show_exact, reference_of
from rlsim.mdp.table import MDP
from rlsim.runs.view import Layer

_MOST_TERMS = 4


def explain_exact(board: Board) -> Explanation | None:
    """For the selected state or the likeliest start, while the canvas shows exact values."""
    mdp, asked, (exact, mark) = board.mdp, board.selected, reference_of(board)
    if mdp is None or exact is None or mdp.is_bandit or not may_show_exact(board) or not shown(board).is_exact:
        return None
    state = int(mdp.start.argmax()) if asked is None else asked
    if not mdp.live[state]:
        return None
    ahead = Lookahead(mdp, state, exact.q, exact.policy, exact.values[state], exact.values.__getitem__)
    optimal, pairs = mark == "*", ahead.followed
    whole = ahead.maximum() if optimal else ahead.expectation()
    equation = (ahead.spelt_out(whole, pairs[0]) if len(pairs) == 1 else None) or whole
    return Explanation(
        _sentence(mdp, state, pairs, optimal),
        0,
        replace(equation, assigns=False),
        listing=ahead.listing(pairs) if equation is whole and asked is not None else None,
    )


def _sentence(mdp: MDP, state: int, pairs: list[int], optimal: bool) -> str:
    name, action = mdp.states[state], mdp.action_name(pairs[0])
    if optimal:
        return f"The canvas shows the exact values. That of {name} comes from a best action, {action}:"
    does = f"its action, {action}" if len(pairs) == 1 else f"its {len(pairs)} actions"
    return f"The canvas shows the policy's exact values. That of {name} comes from {does}:"


def revealed_working(board: Board) -> str:
    """The Bellman equation of the state that was revealed last. A value that is still hidden stays a symbol."""
    mdp, view = board.mdp, board.view
    state = mdp.states.find(view.revealed[-1]) if mdp and view.hidden and view.revealed else None
    if mdp is None or state is None or view.layer is Layer.Q or not (seen := shown(board)).is_exact:
        return ""
    chances = {pair: seen.arrows[pair] for pair in mdp.pairs(state) if seen.arrows[pair] > 0}
    if sum(chances.values()) > 1.5:  # tied best actions, of which any one will do
        chances = {next(iter(chances)): 1.0}
    table, terms = mdp.table, dict[str, float]()
    for pair, chance in chances.items():
        for outcome in mdp.outcomes(pair):
            following = int(table.next_state[outcome])
            value = 0.0 if table.ends[outcome] else seen.values[following]
            ahead = f"V({mdp.states[following]})" if np.isnan(value) else factor(value)
            term = f"{number(table.reward[outcome])} + {number(mdp.gamma)} × {ahead}"
            terms[term] = terms.get(term, 0) + chance * table.probability[outcome]
    if not terms or np.isnan(seen.values[state]):
        return ""
    parts = [term if len(terms) == 1 else f"{number(chance)} × ({term})" for term, chance in terms.items()]
    arithmetic = " + ".join(parts[:_MOST_TERMS] + ["…"] * (len(parts) > _MOST_TERMS))
    return f"V({mdp.states[state]}) = {arithmetic} = {number(seen.values[state])}"
