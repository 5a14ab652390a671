"""Short ways for tests to make worlds and run algorithms on them."""

from collections import deque

import numpy as np

from rlsim.core.progress import Until
from rlsim.files.library import builtin
from rlsim.files.world_file import subject_from
from rlsim.runs.comparing import compare
from rlsim.runs.comparison import Comparison
from rlsim.runs.finish import finish
from rlsim.runs.options import Options
from rlsim.runs.problem import Problem
from rlsim.runs.setup import Setup


def world(kind, **keys):
    return subject_from({"format": "rlsim-world", "version": 1, "kind": kind, **keys}, "test")


def graph(*rows, **keys):
    """Each row is (from, action, to, reward) or (from, action, to, reward, p)."""
    transitions = [dict(zip(("from", "action", "to", "reward", "p"), row, strict=False)) for row in rows]
    return world("graph", transitions=transitions, **keys)


def typed(*rows):
    """Each row is (episode, state, action, reward, next state)."""
    return [dict(zip(("episode", "state", "action", "reward", "next_state"), row, strict=True)) for row in rows]


def setup(subject, algorithm, **options):
    subject = builtin(subject) if isinstance(subject, str) else subject
    return Setup(Problem(subject), Options.checked({"algorithms": (algorithm,), **options}))


def ran(subject, algorithm, **keys):
    counts = {unit: keys.pop(unit) for unit in Until._fields if unit in keys}
    return finish(setup(subject, algorithm, **keys), Until(**counts))


def compared(subject, *algorithms, threads=None, options=None, **keys):
    comparison = Comparison.checked({"algorithms": algorithms, **keys})
    return deque(compare(setup(subject, algorithms[0], **options or {}), comparison, threads), maxlen=1)[0]


def values(snapshot):
    return dict(zip(snapshot.setup.problem.mdp.states, snapshot.tables.values, strict=True))


def q(snapshot, state, action):
    mdp = snapshot.setup.problem.mdp
    return snapshot.tables.q[mdp.pair_named(mdp.state_named(state), action)]


def fingerprint(snapshot):
    """All that a moment shows, to compare bit for bit."""
    tables = [each.tobytes() for each in vars(snapshot.tables).values() if isinstance(each, np.ndarray)]
    return snapshot.counts, tables, snapshot.moves
