"""Tables built without the worlds package, so that these tests check the solver alone."""

import numpy as np

from rlsim.mdp.state_names import StateNameList
from rlsim.mdp.table import MDP, Table

MOVES = {"up": (-1, 0), "right": (0, 1), "down": (1, 0), "left": (0, -1)}


def graph(states, gamma=1.0):
    """From {state: {action: [(probability, next state or None to end, reward), ...]}}. The first state starts."""
    number = {name: index for index, name in enumerate(states)}
    names = tuple(dict.fromkeys(action for actions in states.values() for action in actions))
    pairs = [(state, action, rows) for state, actions in states.items() for action, rows in actions.items()]
    rows = [
        (p, number[state if to is None else to], r, 0, not states.get(to)) for state, _, o in pairs for p, to, r in o
    ]
    first_pair = np.cumsum([0, *map(len, states.values())])
    table = Table.of(first_pair, np.cumsum([0, *(len(o) for *_, o in pairs)]), *np.reshape(rows, (-1, 5)).T)
    actions = np.array([names.index(action) for _, action, _ in pairs], int)
    return MDP(table, gamma, np.eye(1, len(states))[0], StateNameList(list(map(str, states))), names, actions)


def grid(rows, gamma=1.0, step=0.0, slip=0.0, terminals=None, tiles=None):
    """Rewards on entry, slipping to the sides. States are "row,col"."""
    terminals = {"+": 1, "-": -1} if terminals is None else terminals
    cells = {(r, c): tile for r, row in enumerate(rows.split()) for c, tile in enumerate(row) if tile != "#"}
    pays, steps = terminals | (tiles or {}), list(MOVES.values())

    def outcomes(cell, action):
        for turn, chance in (0, 1 - slip), (1, slip / 2), (-1, slip / 2):
            down, right = steps[(action + turn) % 4]
            to = (cell[0] + down, cell[1] + right)
            to = to if to in cells else cell
            if chance:
                yield chance, "{},{}".format(*to), pays.get(cells[to], step)

    def actions(cell):
        return {} if cells[cell] in terminals else {name: list(outcomes(cell, a)) for a, name in enumerate(MOVES)}

    return graph({"{},{}".format(*cell): actions(cell) for cell in cells}, gamma)


def four_by_three(step=-0.04, gamma=1.0, slip=0.2):
    return grid("...+ .#.- S...", gamma, step, slip)


def small_grid():
    return grid("T... .... .... ...T", step=-1, terminals={"T": -1})


def frozen_lake(gamma):
    return grid("SFFF FHFH FFFH HFFG", gamma, slip=2 / 3, terminals={"H": 0, "G": 1})


def gambler(goal=100, heads=0.4):
    def stakes(s):
        return {
            str(bet): [(heads, s + bet, float(s + bet == goal)), (1 - heads, s - bet, 0)]
            for bet in range(1, min(s, goal - s) + 1)
        }

    return graph({s: stakes(s) for s in range(goal + 1)})


def actions(mdp, chosen, state):
    """The names of a state's actions that are flagged, or have a chance."""
    return [mdp.action_name(pair) for pair in mdp.pairs(mdp.state_named(state)) if chosen[pair]]


def always(mdp, action):
    return (mdp.action == mdp.action_names.index(action)).astype(float)
