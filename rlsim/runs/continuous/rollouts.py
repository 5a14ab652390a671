"""Playing a policy in a continuous world. Many episodes step together, and the policy answers for all at once."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, cast

import numpy as np

from rlsim.core.arrays import Flags, Floats, Ints
from rlsim.mdp.rollout import Episodes
from rlsim.numerics.random_streams import StreamPurpose, random_streams
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.worlds.continuous.catalogue import step_each
from rlsim.worlds.continuous.simulator import Simulator
from rlsim.worlds.outside.environment import OutsideEnvironment
from rlsim.worlds.outside.model import environment_of

ContinuousPolicy = Callable[[Floats], Floats]  # from observations [row, axis] to probabilities [row, action]

_TOGETHER = 4096


class _Steps(NamedTuple):
    """One step of each episode that is still going."""

    time: int
    episodes: Ints
    states: Floats
    actions: Ints
    rewards: Floats
    next_states: Floats
    terminated: Flags


@dataclass(frozen=True, eq=False)
class SimulatorRollout:
    """Episodes of a policy from the start. Playing them again gives the same steps."""

    simulator: Simulator
    policy: ContinuousPolicy
    count: int
    seed: int
    max_steps: int

    def play(self) -> Episodes:
        played = Episodes.empty(self.count)
        for steps in self._steps():
            played.returns[steps.episodes] += steps.rewards
            played.discounted_returns[steps.episodes] += self.simulator.gamma**steps.time * steps.rewards
            played.lengths[steps.episodes], played.truncated[steps.episodes] = steps.time + 1, ~steps.terminated
        return played

    def listed(self) -> list[tuple[tuple[float, ...], str, float, tuple[float, ...], bool]]:
        """Every step as (state, action, reward, next state, terminated), one episode after another."""
        episodes, *columns = map(np.concatenate, zip(*(steps[1:] for steps in self._steps()), strict=True))
        order = np.argsort(episodes, kind="stable")
        states, actions, rewards, next_states, terminated = (column[order].tolist() for column in columns)
        names = map(self.simulator.action_names.__getitem__, actions)
        return list(zip(map(tuple, states), names, rewards, map(tuple, next_states), terminated, strict=True))

    def _steps(self) -> Iterator[_Steps]:
        simulator, random = self.simulator, np.random.default_rng(self.seed)
        noise = random_streams(self.seed, StreamPurpose.WORLD)[0]
        for first in range(0, self.count, _TOGETHER):
            episodes = np.arange(first, min(first + _TOGETHER, self.count))
            states = np.array([simulator.draw_start(random) for _ in episodes])
            for time in range(self.max_steps):
                actions, count = draw_actions(self.policy(states), random), len(episodes)
                next_states, rewards, terminated = np.empty_like(states), np.empty(count), np.empty(count, bool)
                step_each(simulator.system, simulator.physics, noise, states, actions, next_states, rewards, terminated)
                yield _Steps(time, episodes, states, actions, rewards, next_states, terminated)
                episodes, states = episodes[~terminated], next_states[~terminated]
                if not len(episodes):
                    break


@dataclass(frozen=True, eq=False)
class BoxRollout(SimulatorRollout):
    """In an outside environment, one episode at a time. It keeps its steps, since that need not repeat itself."""

    environment: OutsideEnvironment

    def _steps(self) -> Iterator[_Steps]:
        return iter(self._kept)

    @cached_property
    def _kept(self) -> list[_Steps]:
        kept, random = [], np.random.default_rng([self.seed, StreamPurpose.AGENT])
        for episode in range(self.count):
            state = self.environment.reset(None if episode else self.seed)
            for time in range(self.max_steps):
                [action] = draw_actions(self.policy(state[None]), random).tolist()
                next_state, reward, terminated, truncated = self.environment.step(action)
                step = episode, state, action, reward, next_state, terminated
                kept.append(_Steps(time, *(np.array([part]) for part in step)))
                if terminated or truncated:
                    break
                state = next_state
        return kept


def continuous_rollout(
    problem: CompiledWorld, policy: ContinuousPolicy, count: int, seed: int, max_steps: int | None
) -> SimulatorRollout:
    simulator, environment = cast(Simulator, problem.simulator), environment_of(problem.subject)
    asked = simulator, policy, count, seed, max_steps or simulator.time_limit
    return BoxRollout(*asked, environment) if environment else SimulatorRollout(*asked)


def draw_actions(probabilities: Floats, random: np.random.Generator) -> Ints:
    """An action for each row."""
    passed = probabilities.cumsum(axis=1)
    return np.asarray((passed[:, :-1] <= random.random((len(passed), 1)) * passed[:, -1:]).sum(axis=1), np.int64)
