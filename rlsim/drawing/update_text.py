"""What is written out about an update, in the window and on a web page."""

from rlsim.core.explanation import Colours, Explanation, distinguishing_digits, format_number
from rlsim.drawing.board import Board
from rlsim.drawing.hiding import hidden_at, may_show_exact, may_show_value
from rlsim.runs.view_state import Hideable

_MAX_WORKING = 12
_DIGITS = range(3, 7)


def arithmetic_line(explanation: Explanation, colours: Colours, predicting: bool) -> str:
    """The update's equation with its numbers, as LaTeX."""
    equation = explanation.equation
    return equation.numbers(colours, _digits(explanation), hide_result=predicting) if equation else ""


def working_lines(explanation: Explanation, colours: Colours, predicting: bool) -> list[str]:
    """The steps that lead up to the update, as LaTeX."""
    lines, equation = [], explanation.equation
    for step in explanation.working[:_MAX_WORKING]:
        result, _, arithmetic = step.numbers(colours).partition(" = ")
        if predicting and equation and step.result.value == equation.result.value:
            result = "?"
        lines.append(f"{step.result.symbol} = {arithmetic} = {result}")
    return lines


def update_footnote(board: Board, explanation: Explanation) -> str:
    """The exact answer and any aside, which may give the result away."""
    if explanation.equation is None and explanation.updated is None and not explanation.note and board.mdp:
        return "This step changes no estimate."
    left_out = len(explanation.working) - _MAX_WORKING
    more = f"{left_out:,} more lines of working are not shown." if left_out > 0 else ""
    return "  ".join(filter(None, [more, _exact_text(board, explanation), explanation.note]))


def may_show_numbers(board: Board, explanation: Explanation) -> bool:
    """A planner's update reveals the model and the best action. A learner's reveals only values."""
    plans = board.snapshot is not None and board.snapshot.setup.choice.algorithm.plans
    secrets = hidden_at(board, explanation.updated.state if explanation.updated else None)
    return secrets <= {Hideable.EXACT} if plans else Hideable.VALUES not in secrets


def _exact_text(board: Board, explanation: Explanation) -> str:
    entry, mdp, snapshot = explanation.updated, board.mdp, board.snapshot
    if not (entry and mdp and snapshot and snapshot.reference and may_show_value(board, entry.state)):
        return ""
    if snapshot.setup.choice.algorithm.differential:  # its values are right only up to a constant
        return ""
    name, state, soft = snapshot.reference_name, mdp.quoted(mdp.states[entry.state]), snapshot.soft_reference
    if mdp.is_bandit and entry.pair is not None and may_show_exact(board):
        return f"The true mean of {mdp.action_name(entry.pair)} is {format_number(snapshot.reference.q[entry.pair])}."
    learns_q = snapshot.tables is not None and snapshot.tables.q is not None
    if entry.pair is None or not learns_q or not may_show_exact(board, entry.state):
        return f"Exact answer: {name}({state}) = {format_number(snapshot.reference.values[entry.state])}."
    action = mdp.quoted(mdp.action_name(entry.pair))
    exact = f"Q{name[1:]}({state}, {action}) = {format_number(snapshot.reference.q[entry.pair])}"
    also = f", or {format_number(soft.q[entry.pair])} for the best ε-soft policy" if soft else ""
    return f"Exact answer: {exact}{also}."


def _digits(explanation: Explanation) -> int:
    """Enough digits to show that a small step size still changes the estimate."""
    before, equation = explanation.before, explanation.equation
    if before is None or equation is None:
        return _DIGITS[0]
    return distinguishing_digits((before, equation.result.value), _DIGITS) or _DIGITS[0]
