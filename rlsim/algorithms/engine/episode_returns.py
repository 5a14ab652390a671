"""Storing an episode and building its returns backwards, as every Monte Carlo method does."""

from typing import NamedTuple

import numpy as np

from rlsim.algorithms.engine.agent import NONE, AgentState, Step
from rlsim.algorithms.engine.allocator import Allocator, record_dtype
from rlsim.core.arrays import Floats, Ints, Record
from rlsim.mdp.table import Table
from rlsim.numerics.jit import at, rule

VISIT = record_dtype(state=np.uint32, pair=np.uint32, reward=float, next_g=float, g=float, first=bool)

_RECENT_RETURNS = 5
_MAX_ENTRIES_WITH_RETURNS = 100_000


class StoredEpisode(NamedTuple):
    visits: Record  # by time; `g` is the return from there, and `next_g` the return from the step after
    last_seen: Ints  # per entry: the step count when it was last visited
    returns: Floats  # per entry: a ring of its latest returns
    return_counts: Ints


def allocate_episode(allocator: Allocator, entries: int) -> StoredEpisode:
    """Allocate an episode, for a method whose table has this many states or pairs. With none, it is empty."""
    return StoredEpisode(
        allocator.buffer(allocator.longest_episode if entries else 0, dtype=VISIT),
        allocator.buffer(entries, dtype=np.int64),
        allocator.buffer(entries, _RECENT_RETURNS if entries <= _MAX_ENTRIES_WITH_RETURNS else 1),
        allocator.buffer(entries, dtype=np.int64),
    )


@rule
def store_step(episode: StoredEpisode, step: Step, entry: int, steps: int) -> int:
    """Add a step to the episode. When that is over, an update is due for each of its steps."""
    visit = episode.visits[at(step.time)]
    visit.state, visit.pair, visit.reward = step.state, step.pair, step.reward
    visit.first = episode.last_seen[entry] < steps - step.time
    episode.last_seen[entry] = steps
    return step.time + 1 if step.terminated or step.truncated else 0


@rule
def store_pair(table: Table, agent: AgentState[StoredEpisode], step: Step) -> int:
    return store_step(agent.extra, step, step.pair, agent.progress.steps)


@rule
def visit_at(episode: StoredEpisode, time: int, final: Step) -> Record:
    """The visit at this time. Going back from the `final` step, its `next_g` is the return found just before."""
    visit = episode.visits[at(time)]
    visit.next_g = episode.visits[at(time + 1)].g if time < final.time else 0.0
    return visit


@rule
def accept_visit(agent: AgentState[StoredEpisode], visit: Record, entry: int) -> bool:
    """Whether to learn from this visit. If so, its return is added to the entry's recent returns."""
    if not (agent.settings.visits.every or visit.first):
        agent.last_update.state = NONE
        return False
    episode = agent.extra
    episode.returns[entry, at(episode.return_counts[entry]) % at(episode.returns.shape[1])] = visit.g
    episode.return_counts[entry] += 1
    return True
