"""How values and a policy are laid out for people: as the grid, as blackjack's charts, or else as a table."""

from typing import Any, cast

from rlsim.api.display.report import TableData
from rlsim.core.explanation import format_number
from rlsim.core.subject import Capability
from rlsim.files.formats.values_and_policy import ResultTables
from rlsim.files.name_matcher import ARROWS
from rlsim.worlds.grid.thin_walls import BELOW, RIGHT, wall_bits

MAX_GRID_SHOWN = 30  # rows, and columns


def policy_summary(tables: ResultTables) -> TableData | str:
    if tables.subject.kind == "blackjack":
        from rlsim.worlds.blackjack.strategy_chart import text_chart

        return text_chart(cast(Any, tables.subject), tables.mdp, tables.arrows, tables.values, tables.known)
    if tables.subject.has(Capability.MAP):
        return _as_grid(tables, tables.subject)
    return _by_arm(tables) if tables.subject.kind == "bandit" else _by_state(tables)


def _by_state(tables: ResultTables) -> TableData:
    mdp = tables.mdp
    rows = (
        (name, float(tables.values[state]), ", ".join(_actions(tables, state)) if mdp.live[state] else "(terminal)")
        if tables.known[state]
        else (name, None, "(not visited)")
        for state, name in enumerate(mdp.states)
    )
    return ("state", "value", "actions"), rows


def _by_arm(tables: ResultTables) -> TableData:
    names = map(tables.mdp.action_name, range(tables.mdp.pair_count))
    policy = ["best" if p == 1 else f"{p:.1%}" if p else "" for p in tables.arrows]
    if tables.q is None:
        return ("arm", "policy"), zip(names, policy, strict=True)
    return ("arm", "value", "policy"), zip(names, tables.q.tolist(), policy, strict=True)


def _as_grid(tables: ResultTables, grid: Any) -> TableData:
    """Each cell has its value above its arrows. A large grid shows only its top left corner."""
    height, width = len(grid.map), len(grid.map[0])
    columns = range(min(width, MAX_GRID_SHOWN))
    right = [f"… {width - 1}"] if width > MAX_GRID_SHOWN else []
    walls = wall_bits(grid.thin_walls, (min(height, MAX_GRID_SHOWN), len(columns)))
    rows = [
        [str(row), *(_walled(_cell(tables, grid, row, at), walls[row, at]) for at in columns), *"…" * len(right)]
        for row in range(min(height, MAX_GRID_SHOWN))
    ]
    below = [[f"… {height - 1}", *"…" * (len(columns) + len(right))]] if height > MAX_GRID_SHOWN else []
    return ["", *map(str, columns), *right], rows + below


def _walled(cell: str, walls: int) -> str:
    """A cell's two lines, with the thin walls on its right and below it."""
    lines = cell.split("\n")
    width = max(map(len, lines))
    lines = [f"{line:>{width}} │" for line in lines] if walls & RIGHT else lines
    return "\n".join([*lines, "─" * max(4, *map(len, lines))] if walls & BELOW else lines)


def _cell(tables: ResultTables, grid: Any, row: int, column: int) -> str:
    state, character = tables.mdp.states.find(f"{row},{column}"), grid.map[row][column]
    if state is None:
        return f"{character * 3}\n"
    if not tables.known[state]:
        return "?\n"
    if tables.mdp.live[state]:
        moves = (action.partition(" ")[0] for action in _actions(tables, state))
        below = "".join(ARROWS.get(move, move) for move in moves)
    else:  # its value is 0, so it shows what entering it pays
        reward = grid.legend[character].reward
        below = f"[{format_number(reward) if isinstance(reward, float) else character}]"
    value = tables.values[state]
    return f"{format_number(value, 4 if abs(value) < 10 else 2)}\n{below}"


def _actions(tables: ResultTables, state: int) -> list[str]:
    """The state's best actions, or the actions of a stochastic policy with their probabilities."""
    probabilities = {tables.mdp.action_name(pair): tables.arrows[pair] for pair in tables.mdp.pairs(state)}
    return [name if p == 1 else f"{name} {p:.0%}" for name, p in probabilities.items() if p > 0]
