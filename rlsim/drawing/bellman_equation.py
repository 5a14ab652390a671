"""Why a state's exact value is what it is: the Bellman equation, with that state's numbers."""

from dataclasses import replace

import numpy as np

from rlsim.algorithms.engine.bellman_backup import BellmanEquation
from rlsim.core.explanation import Equation, Explanation, Term, TermRole, format_number
from rlsim.core.phrases import count_phrase
from rlsim.drawing.board import Board
from rlsim.drawing.hiding import may_show_exact, reference_solution
from rlsim.drawing.visibility import visible_data
from rlsim.mdp.solution import Solution
from rlsim.mdp.table import MDP
from rlsim.runs.view_state import BoardLayer


def explain_exact_value(board: Board) -> Explanation | None:
    """Explain the selected state, or else the likeliest start. None unless the canvas shows exact values."""
    mdp, selected, (exact, mark) = board.mdp, board.selected, reference_solution(board)
    if mdp is None or exact is None or mdp.is_bandit or not may_show_exact(board) or not visible_data(board).is_exact:
        return None
    state = int(mdp.start.argmax()) if selected is None else selected
    if not mdp.live[state]:
        return None
    if visible_data(board).is_differential:
        return _explain_differential(mdp, state, exact)
    next_values = exact.values if exact.next_values is None else exact.next_values
    backup = BellmanEquation(mdp, state, exact.q, exact.policy, exact.values[state], next_values.__getitem__)
    optimal, pairs = mark == "*", backup.followed
    whole = backup.maximum() if optimal else backup.expectation()
    equation = (backup.spelt_out(whole, pairs[0]) if len(pairs) == 1 else None) or whole
    return Explanation(
        _horizon_sentence(exact.steps_left) + _sentence(mdp, state, pairs, optimal),
        0,
        replace(equation, assigns=False),
        listing=backup.listing(pairs) if equation is whole and selected is not None else None,
    )


def _explain_differential(mdp: MDP, state: int, exact: Solution) -> Explanation:
    assert exact.average_rewards is not None
    pair = max(mdp.pairs(state), key=exact.q.__getitem__)
    outcomes, table = mdp.outcomes(pair), mdp.table
    terms = {
        "reward": Term(r"E[R]", float(table.probability[outcomes] @ table.reward[outcomes])),
        "average": Term(r"r(\pi)", exact.average_rewards[state]),
        "next": Term(
            "E[V(S')]", float(table.probability[outcomes] @ exact.values[table.next_state[outcomes]]), TermRole.SOURCE
        ),
    }
    equation = Equation(Term("V(s)", exact.values[state], TermRole.UPDATED), "$reward - $average + $next", terms, False)
    said = "The rewards never stop, so a value sums how far each is above the average reward r(π)."
    return Explanation(f"{said} In {mdp.states[state]} the best action is {mdp.action_name(pair)}:", 0, equation)


def _horizon_sentence(steps: int | None) -> str:
    return "" if steps is None else f"With {count_phrase(steps, 'step')} left, the next state has {steps - 1:,} left. "


def _sentence(mdp: MDP, state: int, pairs: list[int], optimal: bool) -> str:
    name, action = map(mdp.quoted, (mdp.states[state], mdp.action_name(pairs[0])))
    if optimal:
        return f"This is the exact answer, solved from the model. V*({name}) is the value of its best action, {action}:"
    does = f"its action, {action}" if len(pairs) == 1 else f"its {len(pairs)} actions"
    return f"These are the policy's exact values, solved from the model. Vπ({name}) comes from {does}:"


def revealed_equation(board: Board) -> str:
    """The Bellman equation of the state that was revealed last. A value that is still hidden stays a symbol."""
    mdp, view = board.mdp, board.view
    state = mdp.states.find(view.revealed[-1]) if mdp and view.hidden and view.revealed else None
    if mdp is None or state is None or view.layer is BoardLayer.Q or not (seen := visible_data(board)).is_exact:
        return ""
    if not mdp.live[state] or np.isnan(value := seen.values[state]) or seen.is_differential:
        return ""

    fewer_left = seen.within_horizon.next_values if seen.within_horizon else None
    next_values = seen.values if fewer_left is None else fewer_left

    def value_of(next_state: int) -> float | str:
        return f"V({mdp.states[next_state]})" if np.isnan(seen.values[next_state]) else float(next_values[next_state])

    backup = BellmanEquation(mdp, state, np.zeros(0), seen.arrows, value, value_of)
    tied = seen.arrows[backup.followed].sum() > 1.5  # several best actions, of which any one will do
    pairs = backup.followed[:1] if tied else backup.followed
    return f"V({backup.name}) = {backup.arithmetic(pairs)} = {format_number(value)}" if pairs else ""
