"""The ways in which a learner picks its action. A state's actions are the pairs from `first` up to `end`."""

import math

import numpy as np

from rlsim.algorithms.engine.agent import EXPLORING, GREEDY, SAMPLED, AgentState, Extra
from rlsim.core.arrays import Flags, Floats
from rlsim.mdp.sampling import sample_index
from rlsim.mdp.table import Table
from rlsim.numerics.jit import at, rarely, rule
from rlsim.numerics.random_streams import RandomStream, random_index, uniform
from rlsim.numerics.schedules import CONSTANT, INVERSE_VISITS, scheduled


@rule
def pairs_of(table: Table, state: int) -> tuple[int, int]:
    return int(np.int64(table.first_pair[at(state)])), int(np.int64(table.first_pair[at(state + 1)]))


@rule
def max_value(values: Floats, first: int, end: int) -> float:
    best: float = values[at(first)]
    for pair in range(first + 1, end):
        best = max(best, values[at(pair)])
    return best


@rule
def argmax(values: Floats, first: int, end: int, random: RandomStream) -> int:
    """The index of the highest value. Ties are broken at random; without a tie no random number is drawn."""
    best = max_value(values, first, end)
    ties = _count(values, first, end, best)
    if ties >= end - first > 1:  # as in a state that is new; the draw then need not wait for the count
        return first + random_index(random, end - first)
    skipped = random_index(random, ties) if ties > 1 else 0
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
def greedy_action(table: Table, agent: AgentState[Extra], state: int) -> int:
    """The action with the highest Q. It is usually the same as last time, so that action is tried first, which lets the
    processor carry on while the comparison is still being made."""
    first, end = pairs_of(table, state)
    agent.progress.choice_kind = GREEDY
    chosen = first + int(agent.last_greedy[at(state)])
    if rarely(not agent.q[at(chosen)] > _second_best(agent.q, first, end)):
        chosen = argmax(agent.q, first, end, agent.random)
        agent.last_greedy[at(state)] = chosen - first
    return chosen


@rule
def random_action(table: Table, agent: AgentState[Extra], state: int) -> int:
    first, end = pairs_of(table, state)
    agent.progress.choice_kind = EXPLORING
    return first + random_index(agent.random, end - first)


@rule
def epsilon_in(agent: AgentState[Extra], state: int, has_chosen: bool) -> float:
    """ε for the next choice in a state, or for the one just made. By visits, `agent.visits` counts those choices."""
    schedule = agent.settings.epsilon
    if schedule.form == CONSTANT:
        return float(schedule.start)
    visit = agent.visits[at(state)] + (not has_chosen) if schedule.form == INVERSE_VISITS else 1
    return scheduled(schedule, agent.progress.episode, max(visit, 1))


@rule
def epsilon_greedy(table: Table, agent: AgentState[Extra], state: int) -> int:
    """With probability ε any of the state's actions, the greedy one included."""
    if rarely(agent.settings.epsilon.form == INVERSE_VISITS):
        agent.visits[at(state)] += 1
    if uniform(agent.random) < epsilon_in(agent, state, True):
        return random_action(table, agent, state)
    return greedy_action(table, agent, state)


@rule
def exploring_action(table: Table, agent: AgentState[Extra], state: int) -> int:
    """ε-greedy or softmax in Q(state, ·), as the settings say."""
    if rarely(agent.settings.exploration.softmax):
        first, end = pairs_of(table, state)
        agent.progress.choice_kind = SAMPLED
        set_exploring_probabilities(table, agent, state)
        return first + sample_index(agent.probabilities, 0, end - first, agent.random)
    return epsilon_greedy(table, agent, state)


@rule
def set_exploring_probabilities(table: Table, agent: AgentState[Extra], state: int, has_chosen: bool = False) -> None:
    """Put in `agent.probabilities` the probability with which `exploring_action` picks each of the state's actions."""
    first, end = pairs_of(table, state)
    settings, episode = agent.settings, agent.progress.episode
    if settings.exploration.softmax:
        softmax(agent.q[first:end], scheduled(settings.temperature, episode), agent.probabilities)
    else:
        epsilon_soft(agent.q[first:end], epsilon_in(agent, state, has_chosen), agent.probabilities)


@rule
def epsilon_soft(values: Floats, epsilon: float, probabilities: Floats) -> None:
    """Share ε among all the actions, and the rest among the best."""
    best = max_value(values, 0, len(values))
    ties = _count(values, 0, len(values), best)
    for action in range(len(values)):
        probabilities[action] = epsilon / len(values) + (1 - epsilon) * (values[action] == best) / ties


@rule
def softmax(values: Floats, temperature: float, probabilities: Floats) -> None:
    """Probabilities in proportion to exp(value / temperature). At temperature 0 the best actions share them."""
    best, total = max_value(values, 0, len(values)), 0.0
    for action in range(len(values)):
        probabilities[action] = 1.0 if values[action] == best else math.exp((values[action] - best) / temperature)
        total += probabilities[action]
    for action in range(len(values)):
        probabilities[action] /= total


@rule
def follow_policy(table: Table, agent: AgentState[Extra], state: int) -> int:
    first, end = pairs_of(table, state)
    agent.progress.choice_kind = SAMPLED
    return sample_index(agent.policy, first, end, agent.random)


@rule
def follow_behaviour(table: Table, agent: AgentState[Extra], state: int) -> int:
    """Draw from the behaviour policy if there is one, and otherwise from the policy that is evaluated."""
    first, end = pairs_of(table, state)
    agent.progress.choice_kind = SAMPLED
    return sample_index(agent.behaviour if len(agent.behaviour) > 0 else agent.policy, first, end, agent.random)


@rule
def best_actions_changed(table: Table, values: Floats, were_best: Flags, state: int, tolerance: float) -> bool:
    first, end = pairs_of(table, state)
    changed = False
    if end > first:
        best = max_value(values, first, end)
        for pair in range(first, end):
            changed |= (values[pair] >= best - tolerance * max(1.0, abs(best))) != were_best[pair]
    return changed
