"""How values and a policy are laid out for people: as the grid, as blackjack's charts, or else as a table."""

from collections.abc import Callable
from typing import Any

from rlsim.api.report import Rows
from rlsim.core.explanation import number
from rlsim.files.answer import Answer
from rlsim.files.spelling import ARROWS

MOST_GRID_SHOWN = 30  # rows, and columns


def layout(answer: Answer) -> Rows | str:
    return _LAYOUTS.get(answer.subject.kind, _by_state)(answer, answer.subject)


def _by_state(answer: Answer, _: Any) -> Rows:
    mdp = answer.mdp
    rows = (
        (name, float(answer.values[state]), ", ".join(_actions(answer, state)) if mdp.live[state] else "(terminal)")
        if answer.known[state]
        else (name, None, "(not visited)")
        for state, name in enumerate(mdp.states)
    )
    return ("state", "value", "actions"), rows


def _by_arm(answer: Answer, _: Any) -> Rows:
    names = map(answer.mdp.action_name, range(answer.mdp.pair_count))
    policy = ["best" if chance == 1 else f"{chance:.1%}" if chance else "" for chance in answer.arrows]
    if answer.q is None:
        return ("arm", "policy"), zip(names, policy, strict=True)
    return ("arm", "value", "policy"), zip(names, answer.q.tolist(), policy, strict=True)


def _as_grid(answer: Answer, grid: Any) -> Rows:
    """Each cell has its value above its arrows. Of a large grid, the top left corner is shown."""
    height, width = len(grid.map), len(grid.map[0])
    columns = range(min(width, MOST_GRID_SHOWN))
    right = [f"… {width - 1}"] if width > MOST_GRID_SHOWN else []
    rows = [
        [str(row), *(_cell(answer, grid, row, column) for column in columns), *"…" * len(right)]
        for row in range(min(height, MOST_GRID_SHOWN))
    ]
    below = [[f"… {height - 1}", *"…" * (len(columns) + len(right))]] if height > MOST_GRID_SHOWN else []
    return ["", *map(str, columns), *right], rows + below


def _cell(answer: Answer, grid: Any, row: int, column: int) -> str:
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
        below = f"[{number(reward) if isinstance(reward, float) else character}]"
    value = answer.values[state]
    return f"{number(value, 4 if abs(value) < 10 else 2)}\n{below}"


def _as_charts(answer: Answer, blackjack: Any) -> str:
    from rlsim.worlds.blackjack.chart import text_chart

    return text_chart(blackjack, answer.mdp, answer.arrows, answer.values, answer.known)


def _actions(answer: Answer, state: int) -> list[str]:
    """Every tied best action, or each that a random policy takes, with its chance."""
    chances = {answer.mdp.action_name(pair): answer.arrows[pair] for pair in answer.mdp.pairs(state)}
    return [name if chance == 1 else f"{name} {chance:.0%}" for name, chance in chances.items() if chance > 0]


_LAYOUTS: dict[str, Callable[[Answer, Any], Rows | str]] = {
    "grid": _as_grid,
    "bandit": _by_arm,
    "blackjack": _as_charts,
}
