"""Worlds of any size."""

import numpy as np

from rlsim.worlds.graph import Graph
from rlsim.worlds.graph.transitions import Transitions
from rlsim.worlds.grid import Grid, Tile

LEGEND = {
    "+": Tile(reward=1, terminal=True),
    "-": Tile(reward=-1, terminal=True),
    "o": Tile(reward=1),
    "C": Tile(reward=-100, jump="0,0"),
}


def grid(cells, gamma=0.99, step_reward=-0.04, slip=0.2):
    return Grid(map=tuple(map("".join, cells.tolist())), legend=LEGEND, gamma=gamma, step_reward=step_reward, slip=slip)


def field(side, goal="+", scattered=()):
    """An open square with a goal in the last cell, and each scattered tile on its share of the cells."""
    cells, random = np.full((side, side), "."), np.random.default_rng(0)
    for tile, share in dict(scattered).items():
        cells[random.random(cells.shape) < share] = tile
    cells[0, 0], cells[-2:, -2:], cells[-1, -1] = ".", ".", goal
    return cells


def maze(side, goal="+"):
    """Long winding corridors, dug depth first."""
    cells, path, random = np.full((side | 1, side | 1), "#"), [(0, 0)], np.random.default_rng(0)
    cells[0, 0] = "."
    while path:
        row, column = path[-1]
        around = (row - 2, column), (row + 2, column), (row, column - 2), (row, column + 2)
        if fresh := [cell for cell in around if min(cell) >= 0 and max(cell) < len(cells) and cells[cell] == "#"]:
            path.append(fresh[random.integers(len(fresh))])
            cells[path[-1]] = cells[(row + path[-1][0]) // 2, (column + path[-1][1]) // 2] = "."
        else:
            path.pop()
    cells[-1, -1] = goal
    return cells


def graph(target, chance, reward, gamma, terminal=0):
    """From arrays [state, action, outcome]. The terminal states come after those."""
    names = np.array([str(number) for number in range(max(len(target) + terminal, target.shape[1]))], object)
    source, action, _ = np.indices(target.shape)
    columns = names[source], names[action], names[target], chance, reward, np.zeros(target.shape, bool)
    transitions = Transitions(*(tuple(np.broadcast_to(each, target.shape).ravel().tolist()) for each in columns))
    return Graph(transitions=transitions, terminal=tuple(names[len(target) :][:terminal]), gamma=gamma)


def random_rewards(side, gamma=0.99):
    """A slippery square with no goal, where entering each cell pays its own N(0, 1) draw."""
    table, pays = grid(field(side, ".")).compile().table, np.random.default_rng(0).normal(size=side**2)
    target = table.next_state.reshape(-1, 4, 3)
    return graph(target, table.probability.reshape(target.shape), pays[target], gamma)


def random_mdp(states, actions=4, gamma=0.99, ending=0.0):
    """Each action leads to three random states. A share `ending` of the states are terminal."""
    random, terminal = np.random.default_rng(0), int(states * ending)
    pairs = states - terminal, actions
    chance, reward = random.dirichlet(np.ones(3), pairs), random.normal(size=(*pairs, 1))
    return graph(random.integers(states, size=(*pairs, 3)), chance, reward, gamma, terminal)
