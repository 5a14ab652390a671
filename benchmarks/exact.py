"""The exact answer: beside QuantEcon, while editing, and on shapes that it was not tuned to.

python -m benchmarks.exact [peers] [edits] [corners]
"""

import sys
import time
from dataclasses import replace
from functools import partial

import numpy as np
import scipy.sparse
from quantecon.markov import DiscreteDP

from rlsim.files.library import builtin
from rlsim.mdp.evaluate import evaluate
from rlsim.mdp.flips import flip_points
from rlsim.mdp.names import ListedNames
from rlsim.mdp.policies import uniform_policy
from rlsim.mdp.solve import solve, solve_soft
from rlsim.mdp.table import MDP, Table
from rlsim.worlds.grid import Grid, Tile

LEGEND = {
    "+": Tile(reward=1, terminal=True),
    "-": Tile(reward=-1, terminal=True),
    "o": Tile(reward=1),
    "C": Tile(reward=-100, jump="0,0"),
}


def grid(cells, gamma=0.99, step_reward=-0.04, slip=0.2):
    rows = tuple(map("".join, cells))
    return Grid(map=rows, legend=LEGEND, gamma=gamma, step_reward=step_reward, slip=slip).compile()


def field(size, goal="+", scattered=()):
    """An open square with a goal in the last cell, and each scattered tile on its share of the cells."""
    cells, random = np.full((size, size), "."), np.random.default_rng(0)
    for tile, share in dict(scattered).items():
        cells[random.random(cells.shape) < share] = tile
    cells[0, 0], cells[-2:, -2:], cells[-1, -1] = ".", ".", goal
    return cells


def maze(size, goal="+"):
    """Long winding corridors, dug depth first."""
    cells, path, random = np.full((size | 1, size | 1), "#"), [(0, 0)], np.random.default_rng(0)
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


def random_rewards(size, gamma=0.99):
    """A slippery square with no goal, where entering each cell pays its own N(0, 1) draw."""
    mdp = grid(field(size, "."), gamma)
    rewards = np.random.default_rng(0).normal(size=mdp.state_count)
    return replace(mdp, table=mdp.table._replace(reward=rewards[mdp.table.next_state]))


def random_mdp(states, actions=4, outcomes=3, gamma=0.99, ending=0.0):
    """Each action leads to a few random states. The last states, a share `ending` of them all, are terminal."""
    live = states - int(states * ending)
    random, pairs = np.random.default_rng(0), live * actions
    count = pairs * outcomes
    chances, rewards = random.dirichlet(np.ones(outcomes), pairs).ravel(), random.normal(size=pairs).repeat(outcomes)
    first_pair, first_outcome = np.minimum(np.arange(states + 1), live) * actions, np.arange(pairs + 1) * outcomes
    to = random.integers(states, size=count)
    table = Table.of(first_pair, first_outcome, chances, to, rewards, np.zeros(count), to >= live)
    names, action_names = ListedNames(list(map(str, range(states)))), tuple(map(str, range(actions)))
    return MDP(table, gamma, np.eye(1, states)[0], names, action_names, np.tile(np.arange(actions), live))


def quantecon_problem(mdp):
    """The same table in QuantEcon's sparse form, in which a terminal state has one action that stays for nothing."""
    table, terminal = mdp.table, np.flatnonzero(~mdp.live)
    rows = table.probability, table.next_state.astype(np.int32), table.first_outcome.astype(np.int32)
    moves = scipy.sparse.csr_matrix(rows, (mdp.pair_count, mdp.state_count), copy=True)
    moves.sum_duplicates()
    moves = scipy.sparse.vstack([moves, scipy.sparse.identity(mdp.state_count, format="csr")[terminal]], "csr")
    pair = np.arange(mdp.pair_count).repeat(np.diff(rows[2]))
    rewards = np.bincount(pair, table.probability * table.reward, moves.shape[0])
    states, actions = np.append(mdp.state_of, terminal), np.append(mdp.action, np.zeros_like(terminal))
    order = np.lexsort((actions, states))
    return DiscreteDP(rewards[order], moves[order], mdp.gamma, states[order], actions[order])


def first_values(mdp):
    """QuantEcon's own start is the worst reward for ever. Where all actions then tie, noise makes it far faster."""
    lowest = mdp.table.reward.min() / (1 - mdp.gamma)
    return np.zeros(mdp.state_count), lowest - 1e-9 * np.random.default_rng(0).random(mdp.state_count)


def timed(work, seconds=1.0):
    """The result, and the least processor time of the calls that fit in about this many seconds."""
    times = []
    while sum(times) < seconds:
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
    return result, min(times)


def peers():
    """QuantEcon's modified policy iteration to 1e-6, at its best start and number of evaluation sweeps."""
    quantecon_problem(grid(field(5))).solve("mpi")
    for name, build, target, settings in (
        ("Slippery 300² grid with a goal", lambda: grid(field(300)), 5, (10, 20, 50)),
        ("The same with a fifth walls", lambda: grid(field(300, "+", {"#": 0.2})), 5, (10, 20, 50)),
        ("Slippery 1000² grid with a goal", lambda: grid(field(1000)), 5, (20, 50)),
        ("Random MDP of 100,000 states", lambda: random_mdp(100_000), 2, (5, 10, 20)),
        ("300² grid of random rewards", lambda: random_rewards(300), 2, (20, 50, 100)),
    ):
        mdp = build()
        exact, ours = timed(partial(solve, mdp))
        iterate = partial(quantecon_problem(mdp).solve, "mpi", epsilon=2e-6, max_iter=10**6)
        trials = (timed(partial(iterate, k=k, v_init=start), 0.5) for k in settings for start in first_values(mdp))
        peer, theirs = min(trials, key=lambda each: each[1])
        np.testing.assert_allclose(exact.values, peer.v, rtol=0, atol=2e-6)
        print(f"{name:34} {ours:7.3f} s   QuantEcon {theirs:7.3f} s   {theirs / ours:4.1f}× (target {target}×)")


def report(name, work):
    print(f"{name:54} {timed(work, 0.3)[1] * 1000:10.2f} ms", flush=True)


def edits():
    for name in "four-by-three", "cliff-walking", "frozen-lake-8x8", "gambler", "blackjack":
        mdp = builtin(name).compile()
        report(f"{name}: solve", partial(solve, mdp))
        report(f"{name}: evaluate", partial(evaluate, mdp, uniform_policy(mdp)))
    world = builtin("four-by-three")
    report("four-by-three: flip points", partial(flip_points, lambda x: world.changed(step_reward=x).compile(), -2, 1))
    for size in 30, 100:
        for gamma in 0.9, 0.99, 1:
            for name, cells in ("open", field(size)), ("walls", field(size, "+", {"#": 0.2})), ("maze", maze(size)):
                report(f"{size}² {name}, γ {gamma}", partial(solve, grid(cells, gamma)))


def corner_cases(size):
    for gamma in 0.999, 1:
        yield f"open, γ {gamma}", grid(field(size), gamma)
        yield f"maze, γ {gamma}", grid(maze(size), gamma)
        yield f"many goals, γ {gamma}", grid(field(size, "+", {"+": 0.002, "-": 0.02}), gamma)
        yield f"lake, γ {gamma}", grid(field(size, "+", {"-": 0.02}), gamma, 0, 2 / 3)
        yield f"scattered cliffs, γ {gamma}", grid(field(size, "+", {"C": 0.05}), gamma, -1)
        yield f"no goal, paying tiles, γ {gamma}", grid(field(size, ".", {"o": 0.001}), gamma, -0.5)
        yield f"maze with no goal, γ {gamma}", grid(maze(size, "o"), gamma)
        yield f"tiles that pay too little, γ {gamma}", grid(field(size, "+", {"o": 0.001}), gamma, -20)
        yield f"random rewards, γ {gamma}", random_rewards(size, gamma)
        yield f"random MDP, γ {gamma}", random_mdp(size**2, gamma=gamma, ending=0.02)
        yield f"1,000 actions, γ {gamma}", random_mdp(size * 3, 1000, gamma=gamma, ending=0.1)


def corners():
    for size in 100, 300:
        for name, mdp in corner_cases(size):
            report(f"{size}² {name}", partial(solve, mdp))
        for name, cells in ("open", field(size)), ("maze", maze(size)), ("corridor", field(size).reshape(1, -1)):
            mdp = grid(cells, 1)
            report(f"{size}² {name}, γ 1, uniform policy", partial(evaluate, mdp, uniform_policy(mdp)))
        report(f"{size}² open, γ 1, best ε-soft policy", partial(solve_soft, grid(field(size), 1), 0.1))


if __name__ == "__main__":
    solve(grid(field(40), 1))  # compiling is not what is timed
    for part in peers, edits, corners:
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
