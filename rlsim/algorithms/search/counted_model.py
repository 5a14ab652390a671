"""Prioritized sweeping's model. It counts a few outcomes of each action, and knows which actions lead to each state.

With room for one outcome it is the textbook's model, which keeps only the latest.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from rlsim.algorithms.engine import AgentState, Step, Table, rule
from rlsim.algorithms.engine.agent import NONE
from rlsim.algorithms.engine.allocator import Allocator
from rlsim.algorithms.search.learned_model import LearnedModel, allocate_model, predicted_value, remember
from rlsim.core.arrays import Ints


class CountedModel(NamedTuple):
    outcomes: LearnedModel  # [pair, outcome], with the mean of its rewards
    counts: Ints  # [pair, outcome]
    # The outcomes that lead to a state, as a linked list. A link is a flat index into `counts` plus 1; 0 is the end.
    first_link: Ints  # per state
    next_link: Ints  # by link


def allocate_counted_model(allocator: Allocator, room: int) -> CountedModel:
    return CountedModel(
        allocate_model(allocator, room),
        allocator.per_pair("model-counts", room, dtype=np.int64),
        allocator.buffer(allocator.mdp.state_count, dtype=np.int64),
        allocator.buffer(allocator.mdp.pair_count * room + 1, dtype=np.int64),
    )


@rule
def count_step(agent: AgentState[Any], model: CountedModel, step: Step) -> None:
    """An outcome that is new takes the place of the rarest."""
    outcomes, pair, room = model.outcomes, int(np.int64(step.pair)), model.counts.shape[1]
    rarest = 0
    for place in range(room):
        entry = pair, place
        is_same = outcomes.next_state[entry] == step.next_state and outcomes.terminated[entry] == step.terminated
        if room > 1 and model.counts[entry] > 0 and is_same:
            model.counts[entry] += 1
            outcomes.reward[entry] += (step.reward - outcomes.reward[entry]) / model.counts[entry]
            return
        if model.counts[entry] < model.counts[pair, rarest]:
            rarest = place
    before = _successor(model, pair, rarest)
    remember(agent, outcomes, (pair, rarest), step)
    model.counts[pair, rarest] = 1
    _relink(model, pair, rarest, before)


@rule
def expectation(table: Table, agent: AgentState[Any], model: CountedModel, pair: int) -> tuple[float, float]:
    """The means of R and of max Q(S′, ·), over the outcomes that the pair has had."""
    reward, next_value, total = 0.0, 0.0, 0
    for place in range(model.counts.shape[1]):
        count = model.counts[pair, place]
        if count > 0:
            reward += count * model.outcomes.reward[pair, place]
            next_value += count * predicted_value(table, agent, model.outcomes, (pair, place))
            total += count
    return (reward / total, next_value / total) if total > 1 else (reward, next_value)


@rule
def linked_pair(model: CountedModel, link: int) -> int:
    return int((link - 1) // model.counts.shape[1])


@rule
def link_all(model: CountedModel) -> None:
    """Fill empty lists from the outcomes."""
    for pair in range(model.counts.shape[0]):
        for place in range(model.counts.shape[1]):
            _relink(model, pair, place, NONE)


@rule
def _successor(model: CountedModel, pair: int, place: int) -> int:
    """The state whose value this outcome depends on, if there is one."""
    depends = model.counts[pair, place] > 0 and not model.outcomes.terminated[pair, place]
    return int(np.int64(model.outcomes.next_state[pair, place])) if depends else NONE


@rule
def _relink(model: CountedModel, pair: int, place: int, before: int) -> None:
    """Move an outcome from the list of the state that it led to `before` to that of the state that it leads to now."""
    firsts, nexts, now = model.first_link, model.next_link, _successor(model, pair, place)
    link = pair * model.counts.shape[1] + place + 1
    if before != now and before != NONE:
        if firsts[before] == link:
            firsts[before] = nexts[link]
        else:
            earlier = firsts[before]
            while nexts[earlier] != link:
                earlier = nexts[earlier]
            nexts[earlier] = nexts[link]
    if now != before and now != NONE:
        nexts[link], firsts[now] = firsts[now], link


def predecessors(model: CountedModel, state: int) -> Iterator[int]:
    link = model.first_link[state]
    while link > 0:
        yield linked_pair(model, link)
        link = model.next_link[link]
