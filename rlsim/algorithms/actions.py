"""The ways in which a learner picks its action. A state's actions are the pairs from `first` up to `end`."""

import math

import numpy as np

from rlsim.algorithms.agent import DRAWN, EXPLORING, GREEDY, Agent, Own
from rlsim.core.arrays import Flags, Floats
from rlsim.mdp.sampling import draw_among
from rlsim.mdp.table import Table
from rlsim.numerics.compiling import at, rule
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
    """The place of the highest value. Ties are broken at random."""
    chosen, best, ties = first, values[at(first)], 1
    for pair in range(first + 1, end):
        value = values[at(pair)]
        if value >= best:
            ties = ties + 1 if value == best else 1
            if ties == 1 or below(random, ties) == 0:
                chosen, best = pair, value
    return chosen


@rule
def greedy(table: Table, agent: Agent[Own], state: int) -> int:
    first, end = pairs_of(table, state)
    agent.now.manner = GREEDY
    return argmax(agent.q, first, end, agent.random)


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
    if not agent.settings.exploration.softmax:
        return epsilon_greedy(table, agent, state)
    first, end = pairs_of(table, state)
    agent.now.manner = DRAWN
    set_exploring_chances(table, agent, state)
    return first + draw_among(agent.chances, 0, end - first, agent.random)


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
    best, ties = best_value(values, 0, len(values)), 0
    for value in values:
        ties += value == best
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
