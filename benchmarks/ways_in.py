"""Each way of bringing a world or a table in from Python, at a usual size and at ten times that size."""

import math
import pickle
from functools import partial
from time import process_time

import gymnasium
import numpy as np
import pandas as pd
from gymnasium.envs.toy_text.frozen_lake import generate_random_map
from scipy.sparse import csr_array

import rlsim
from benchmarks.measuring import heading, is_chosen, row

STATES = 1_000  # and ten times as many


def lake(states):
    return gymnasium.make("FrozenLake-v1", desc=generate_random_map(math.isqrt(states), 0.95, seed=0))


def table(states):
    return lake(states).unwrapped.P


def rows(states):
    listed = [(s, a, *outcome) for s, actions in table(states).items() for a in actions for outcome in actions[a]]
    return pd.DataFrame(listed, columns=["state", "action", "probability", "next_state", "reward", "terminated"])


def sparse_arrays(states):
    count, groups = math.isqrt(states) ** 2, rows(states).groupby("action")
    matrices = [csr_array((each.probability, (each.state, each.next_state)), (count, count)) for _, each in groups]
    return matrices, np.random.default_rng(0).random((count, 4))


def dense_arrays(states):
    """A dense P has states² entries, so it is those that grow tenfold."""
    return rlsim.load(lake(int((160 * states) ** 0.5))).arrays()


def loading(make):
    return lambda states: partial(lambda given: rlsim.load(given).states, make(states))


def with_answer(job):
    return lambda states: partial(job, world := rlsim.load(lake(states)), rlsim.solve(world))


CASES = {
    "Load an environment": loading(lake),
    "Load `P`": loading(table),
    "Load sparse `(P, R)`": loading(sparse_arrays),
    "Load dense `(P, R)`": loading(dense_arrays),
    "Load a DataFrame": loading(rows),
    "Judge a Q array": with_answer(lambda world, exact: rlsim.evaluate(world, exact.q.array)),
    "Start from a Q array": with_answer(lambda world, exact: rlsim.run(world, "sarsa", steps=1, table=exact.q.array)),
    "`to_frame`": with_answer(lambda world, exact: exact.to_frame()),
    "Pickle and unpickle": with_answer(lambda world, exact: pickle.loads(pickle.dumps(exact))),
    "Solve with 100 steps left": with_answer(lambda world, exact: rlsim.solve(world, horizon=100)),
    "Judge with 100 steps left": with_answer(lambda world, exact: rlsim.evaluate(world, "uniform", horizon=100)),
    "Trajectories, an episode per state": lambda states: (
        lambda: rlsim.rollout("frozen-lake", "optimal", episodes=states).trajectories
    ),
    "Q-learning with only `reset` and `step`, a step per state": lambda states: partial(
        rlsim.run, rlsim.load(gymnasium.Wrapper(lake(states))), "q-learning", steps=states
    ),
    "A run and its history, 10 episodes per state": lambda states: (
        lambda: rlsim.run("cliff-walking", "sarsa", episodes=10 * states).history
    ),
}


def milliseconds(job):
    job()
    began = process_time()
    job()
    return 1000 * (process_time() - began)


if __name__ == "__main__":
    heading("Ways in and out, in CPU time", "Work", f"{STATES:,} states", f"{10 * STATES:,} states")
    for name, prepare in CASES.items():
        if is_chosen(name):
            row(name, *(f"{milliseconds(prepare(states)):,.0f} ms" for states in (STATES, 10 * STATES)))
