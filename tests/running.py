"""Short ways for tests to make worlds and run algorithms on them."""

from collections import deque

import numpy as np

from rlsim.core.progress import RunLimit
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.files.formats.world_file import subject_from_data
from rlsim.runs.compare.parallel import compare
from rlsim.runs.compare.spec import CurveComparison
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.options import RunOptions
from rlsim.runs.run_to_end import run_to_end
from rlsim.runs.setup import RunSetup


def world(kind, **keys):
    return subject_from_data({"format": "rlsim-world", "version": 1, "kind": kind, **keys}, "test")


def graph(*rows, **keys):
    """Each row is (from, action, to, reward) or (from, action, to, reward, p)."""
    transitions = [dict(zip(("from", "action", "to", "reward", "p"), row, strict=False)) for row in rows]
    return world("graph", transitions=transitions, **keys)


def typed(*rows):
    """Each row is (episode, state, action, reward, next state)."""
    return [dict(zip(("episode", "state", "action", "reward", "next_state"), row, strict=True)) for row in rows]


def setup(subject, algorithm, **options):
    subject = builtin(subject) if isinstance(subject, str) else subject
    return RunSetup(CompiledWorld(subject), RunOptions.checked({"algorithms": (algorithm,), **options}))


def ran(subject, algorithm, **keys):
    counts = {unit: keys.pop(unit) for unit in RunLimit._fields if unit in keys}
    return run_to_end(setup(subject, algorithm, **keys), RunLimit(**counts))


def compared(subject, *algorithms, threads=None, options=None, **keys):
    comparison = CurveComparison.checked({"algorithms": algorithms, **keys})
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
