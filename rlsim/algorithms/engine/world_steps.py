"""How the episode loop meets a world: where an episode starts, and what comes of an action.

A state is always a number. In a continuous world it is a row of `agent.observations`, a ring that holds the latest
observations. The table is then only a layout, which gives each row a pair for every action.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rlsim.algorithms.engine.agent import NONE, AgentState
from rlsim.algorithms.engine.allocator import record_dtype
from rlsim.core.arrays import Floats, Ints, Record
from rlsim.mdp.sampling import sample_outcome, sample_reward
from rlsim.mdp.table import Table
from rlsim.numerics.jit import at, rule
from rlsim.numerics.random_streams import RandomStream, uniform
from rlsim.worlds.continuous.catalogue import reset_system, step_system

# What Python answers for an environment that it steps between ticks. `start` is where the next episode begins.
OUTSIDE = record_dtype(answered=bool, next_state=int, reward=float, terminated=bool, truncated=bool, start=int)

Outcome = tuple[int, float, int, bool]  # the outcome's number or NONE, the reward, the next state, and terminated


class EpisodeConfig(NamedTuple):
    """How episodes start and end. All the runs of a batch share it."""

    starts: Ints
    start_cumulative: Floats  # their cumulative probabilities; the last is infinite, in case of rounding
    start_guide: Ints  # for each equal part of [0, 1): the first start that a draw in it can fall on
    typed_steps: Record  # if there are none, steps are sampled from the world
    longest_episode: int
    system: int = NONE  # a continuous world's, as are its physics
    physics: Floats = np.zeros(0)
    drift: float = 0.0  # the standard deviation of each step of a bandit's means
    last_step: int = 0  # after this many, a timed change renumbers the states, and so ends the episode; 0 for never


@rule
def table_start(config: EpisodeConfig, agent: AgentState[Any], random: RandomStream) -> int:
    chosen = 0
    if len(config.starts) > 1:
        draw = uniform(random)
        chosen = config.start_guide[at(draw * len(config.start_guide))]
        while config.start_cumulative[at(chosen)] <= draw:
            chosen += 1
    return int(config.starts[at(chosen)])


@rule
def table_outcome(
    table: Table, config: EpisodeConfig, agent: AgentState[Any], random: RandomStream, pair: int
) -> Outcome:
    outcome = sample_outcome(table, pair, random)
    reward = sample_reward(table, outcome, random)
    return outcome, reward, int(np.int64(table.next_state[at(outcome)])), table.ends[at(outcome)]


@rule
def any_start(config: EpisodeConfig, agent: AgentState[Any], random: RandomStream) -> int:
    if config.system == NONE:
        return table_start(config, agent, random)
    state = new_row(agent.progress, agent.observations)
    reset_system(config.system, config.physics, random, agent.observations[at(state)])
    return state


@rule
def any_outcome(
    table: Table, config: EpisodeConfig, agent: AgentState[Any], random: RandomStream, pair: int
) -> Outcome:
    if config.system == NONE:
        return table_outcome(table, config, agent, random, pair)
    ring, state = agent.observations, agent.progress.state
    action, next_state = pair - int(np.int64(table.first_pair[at(state)])), new_row(agent.progress, ring)
    reward, terminated = step_system(
        config.system, config.physics, random, ring[at(state)], action, ring[at(next_state)]
    )
    if len(agent.last_greedy) > 0:  # the next state is near this one, so the same action is a good first guess there
        agent.last_greedy[at(next_state)] = action
    return NONE, reward, next_state, terminated


@rule
def new_row(progress: Record, ring: Floats) -> int:
    """The row for one more observation, in a ring whose length is a power of two."""
    progress.observed += 1
    return int((progress.observed - 1) & (len(ring) - 1))


class WorldRules(NamedTuple):
    start: Callable[[EpisodeConfig, AgentState[Any], RandomStream], int]
    outcome: Callable[[Table, EpisodeConfig, AgentState[Any], RandomStream, int], Outcome]


TABLES = WorldRules(table_start, table_outcome)
ANY_WORLD = WorldRules(any_start, any_outcome)  # the same kernel then runs finite and continuous worlds
