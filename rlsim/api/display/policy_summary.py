"""How values and a policy are laid out for people: as the grid, as blackjack's charts, or else as a table."""

from typing import Any

from rlsim.api.display.report import TableData
from rlsim.core.explanation import format_number
from rlsim.files.formats.result_tables import ResultTables
from rlsim.files.name_matcher import ARROWS

MAX_GRID_SHOWN = 30  # rows, and columns


def policy_summary(answer: ResultTables) -> TableData | str:
    layouts = {"grid": _as_grid, "bandit": _by_arm, "blackjack": _as_charts}
    return layouts.get(answer.subject.kind, _by_state)(answer, answer.subject)


def _by_state(answer: ResultTables, _: Any) -> TableData:
    mdp = answer.mdp
    rows = (
        (name, float(answer.values[state]), ", ".join(_actions(answer, state)) if mdp.live[state] else "(terminal)")
        if answer.known[state]
        else (name, None, "(not visited)")
        for state, name in enumerate(mdp.states)
    )
    return ("state", "value", "actions"), rows


def _by_arm(answer: ResultTables, _: Any) -> TableData:
    names = map(answer.mdp.action_name, range(answer.mdp.pair_count))
    policy = ["best" if p == 1 else f"{p:.1%}" if p else "" for p in answer.arrows]
    if answer.q is None:
        return ("arm", "policy"), zip(names, policy, strict=True)
    return ("arm", "value", "policy"), zip(names, answer.q.tolist(), policy, strict=True)


def _as_grid(answer: ResultTables, grid: Any) -> TableData:
    """Each cell has its value above its arrows. A large grid shows only its top left corner."""
    height, width = len(grid.map), len(grid.map[0])
    columns = range(min(width, MAX_GRID_SHOWN))
    right = [f"… {width - 1}"] if width > MAX_GRID_SHOWN else []
    rows = [
        [str(row), *(_cell(answer, grid, row, column) for column in columns), *"…" * len(right)]
        for row in range(min(height, MAX_GRID_SHOWN))
    ]
    below = [[f"… {height - 1}", *"…" * (len(columns) + len(right))]] if height > MAX_GRID_SHOWN else []
    return ["", *map(str, columns), *right], rows + below


def _cell(answer: ResultTables, grid: Any, row: int, column: int) -> str:
    state, character = answer.mdp.states.find(f"{row},{column}"), grid.map[row][column]
    if state is None:
        return f"{character * 3}\n"
    if not answer.known[state]:
        return "?\n"
    if answer.mdp.live[state]:
        moves = (action.partition(" ")[0] for action in _actions(answer, state))
        below = "".join(ARROWS.get(move, move) for move in moves)
    else:  # its value is 0, so it shows what entering it pays
        reward = grid.legend[character].reward
        below = f"[{format_number(reward) if isinstance(reward, float) else character}]"
    value = answer.values[state]
    return f"{format_number(value, 4 if abs(value) < 10 else 2)}\n{below}"


def _as_charts(answer: ResultTables, blackjack: Any) -> str:
    from rlsim.worlds.blackjack.strategy_chart import text_chart

    return text_chart(blackjack, answer.mdp, answer.arrows, answer.values, answer.known)


def _actions(answer: ResultTables, state: int) -> list[str]:
    """The state's best actions, or the actions of a stochastic policy with their probabilities."""
    probabilities = {answer.mdp.action_name(pair): answer.arrows[pair] for pair in answer.mdp.pairs(state)}
    return [name if p == 1 else f"{name} {p:.0%}" for name, p in probabilities.items() if p > 0]
