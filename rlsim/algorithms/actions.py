"""The ways in which a learner picks its action. A state's actions are the pairs from `first` up to `end`."""

import math

import numpy as np

from rlsim.algorithms.agent import DRAWN, EXPLORING, GREEDY, Agent, Own
from rlsim.core.arrays import Flags, Floats
from rlsim.mdp.sampling import draw_among
from rlsim.mdp.table import Table
from rlsim.numerics.compiling import at, rule
from rlsim.numerics.hints import rarely
from rlsim.numerics.schedules import scheduled
from rlsim.numerics.streams import Stream, below, uniform


@rule
def pairs_of(table: Table, state: int) -> tuple[int, int]:
    return int(np.int64(table.first_pair[at(state)])), int(np.int64(table.first_pair[at(state + 1)]))


@rule
def best_value(values: Floats, first: int, end: int) -> float:
    best: float = values[at(first)]
    for pair in range(first + 1, end):
        best = max(best, values[at(pair)])
    return best


@rule
def argmax(values: Floats, first: int, end: int, random: Stream) -> int:
    """The place of the highest value. Ties are broken at random, and without them nothing is drawn."""
    best = best_value(values, first, end)
    ties = _count(values, first, end, best)
    skipped = below(random, ties) if ties > 1 else 0
    if ties == end - first:
        return first + skipped
    chosen, passed = first, 0
    for pair in range(first, end - 1):
        passed += values[at(pair)] == best
        chosen += passed <= skipped
    return chosen


@rule
def _count(values: Floats, first: int, end: int, wanted: float) -> int:
    count = 0
    for pair in range(first, end):
        count += values[at(pair)] == wanted
    return count


@rule
def _second_best(values: Floats, first: int, end: int) -> float:
    best, second = values[at(first)], -math.inf
    for pair in range(first + 1, end):
        second = max(second, min(best, values[at(pair)]))
        best = max(best, values[at(pair)])
    return second


@rule
def greedy(table: Table, agent: Agent[Own], state: int) -> int:
    """The action with the highest Q. That is mostly the same as last time, so the last is tried first: the processor
    goes on with it while the check is still under way."""
    first, end = pairs_of(table, state)
    agent.now.manner = GREEDY
    chosen = first + int(agent.last_greedy[at(state)])
    if rarely(not agent.q[at(chosen)] > _second_best(agent.q, first, end)):
        chosen = argmax(agent.q, first, end, agent.random)
        agent.last_greedy[at(state)] = chosen - first
    return chosen


@rule
def at_random(table: Table, agent: Agent[Own], state: int) -> int:
    first, end = pairs_of(table, state)
    agent.now.manner = EXPLORING
    return first + below(agent.random, end - first)


@rule
def epsilon_greedy(table: Table, agent: Agent[Own], state: int) -> int:
    """With probability ε any of the state's actions, the greedy one included."""
    if uniform(agent.random) < scheduled(agent.settings.epsilon, agent.now.episode):
        return at_random(table, agent, state)
    return greedy(table, agent, state)


@rule
def explore(table: Table, agent: Agent[Own], state: int) -> int:
    """ε-greedy or softmax in Q(state, ·), as the settings say."""
    if rarely(agent.settings.exploration.softmax):
        first, end = pairs_of(table, state)
        agent.now.manner = DRAWN
        set_exploring_chances(table, agent, state)
        return first + draw_among(agent.chances, 0, end - first, agent.random)
    return epsilon_greedy(table, agent, state)


@rule
def set_exploring_chances(table: Table, agent: Agent[Own], state: int) -> None:
    """Put in `agent.chances` the probability with which `explore` picks each of the state's actions."""
    first, end = pairs_of(table, state)
    settings, episode = agent.settings, agent.now.episode
    if settings.exploration.softmax:
        softmax(agent.q[first:end], scheduled(settings.temperature, episode), agent.chances)
    else:
        soft_greedy(agent.q[first:end], scheduled(settings.epsilon, episode), agent.chances)


@rule
def soft_greedy(values: Floats, epsilon: float, chances: Floats) -> None:
    """Share ε among all the actions, and the rest among the best."""
    best = best_value(values, 0, len(values))
    ties = _count(values, 0, len(values), best)
    for action in range(len(values)):
        chances[action] = epsilon / len(values) + (1 - epsilon) * (values[action] == best) / ties


@rule
def softmax(values: Floats, temperature: float, chances: Floats) -> None:
    """Chances in proportion to exp(value / temperature). At temperature 0 the best actions share them."""
    best, total = best_value(values, 0, len(values)), 0.0
    for action in range(len(values)):
        chances[action] = 1.0 if values[action] == best else math.exp((values[action] - best) / temperature)
        total += chances[action]
    for action in range(len(values)):
        chances[action] /= total


@rule
def follow_policy(table: Table, agent: Agent[Own], state: int) -> int:
    first, end = pairs_of(table, state)
    agent.now.manner = DRAWN
    return draw_among(agent.policy, first, end, agent.random)


@rule
def best_actions_changed(table: Table, values: Floats, were_best: Flags, state: int, tolerance: float) -> bool:
    first, end = pairs_of(table, state)
    changed = False
    if end > first:
        best = best_value(values, first, end)
        for pair in range(first, end):
            changed |= (values[pair] >= best - tolerance * max(1.0, abs(best))) != were_best[pair]
    return changed
