"""`rlsim.rollout`: episodes of a policy, with their returns and their steps."""

from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from pydantic import Field

from rlsim.api.arguments import PolicyLike, policy_by_steps_left
from rlsim.api.checked_call import checked_call
from rlsim.api.continuous_policies import continuous_policy
from rlsim.api.display.report import Report, TableData
from rlsim.api.result import HorizonResult
from rlsim.api.world import World, WorldLike, load
from rlsim.core.errors import InputError
from rlsim.core.model import FrozenModel
from rlsim.core.names import name_of
from rlsim.core.number_phrases import interval_phrase
from rlsim.core.phrases import count_phrase
from rlsim.core.progress import NEVER
from rlsim.mdp.rollout import MOVE, TableRollout
from rlsim.runs.continuous.rollouts import SimulatorRollout, continuous_rollout
from rlsim.runs.outside.rollout import OutsideRollout
from rlsim.worlds.outside.model import environment_of

MAX_STEPS_LISTED = 10_000_000
_MAX_POLICY_ENTRIES = 50_000_000  # of a policy that depends on the steps left


class Step(NamedTuple):
    state: Any  # its name, or in a continuous world a tuple of numbers
    action: str
    reward: float
    next_state: Any
    terminated: bool


class Rollout(Report):
    """Episodes of a policy. `returns`, `discounted_returns`, `lengths` and `truncated` have an entry for each."""

    def __init__(self, world: World, source: TableRollout | OutsideRollout | SimulatorRollout) -> None:
        self.world, self._source = world, source
        self.returns, self.discounted_returns, self.lengths, self.truncated = source.play()

    @cached_property
    def trajectories(self) -> list[list[Step]]:
        """Each episode's steps, as (state, action, reward, next state, terminated)."""
        if (total := int(self.lengths.sum())) > MAX_STEPS_LISTED:
            raise InputError(
                f"these episodes took {total:,} steps, and at most {MAX_STEPS_LISTED:,} can be listed. "
                "Roll out fewer episodes, or lower max_episode_steps."
            )
        steps = self._steps(total)
        return [steps[first:end] for first, end in pairwise(accumulate(self.lengths.tolist(), initial=0))]

    @property
    def title(self) -> str:
        return f"{self.world.name}: {count_phrase(len(self.returns), 'episode')} of the policy"

    @property
    def notes(self) -> Sequence[str]:
        cut = int(self.truncated.sum())
        return [f"Cut short: {count_phrase(cut, 'episode')}."] if cut else []

    def table(self) -> TableData:
        """A row for each step, which `run` takes back as `experience`."""
        rows = ((episode, *map(_cell, step)) for episode, steps in enumerate(self.trajectories, 1) for step in steps)
        return ("episode", *Step._fields), rows

    def summary(self) -> TableData:
        measures = {"return": self.returns, "discounted return": self.discounted_returns, "length": self.lengths}
        return ("measure", "mean ± 95% interval"), [(name, interval_phrase(each)) for name, each in measures.items()]

    def data(self) -> dict[str, Any]:
        return {key: getattr(self, key).tolist() for key in ("returns", "discounted_returns", "lengths", "truncated")}

    def _steps(self, total: int) -> list[Step]:
        """The episodes are played again, so that their steps take no memory unless they are asked for."""
        if isinstance(self._source, SimulatorRollout):
            return list(map(Step._make, self._source.listed()))
        mdp = self._source.mdp
        self._source.play(moves := np.zeros(total, MOVE))
        numbers, places = np.unique([mdp.state_of[moves["pair"]], moves["next_state"]], return_inverse=True)
        states, next_states = np.array([mdp.states[state] for state in numbers.tolist()], object)[places].tolist()
        actions = np.array(mdp.action_names, object)[mdp.action[moves["pair"]]].tolist()
        return list(map(Step, states, actions, moves["reward"].tolist(), next_states, moves["terminated"].tolist()))


def _cell(value: Any) -> Any:
    return name_of(value) if isinstance(value, tuple) else value


class _Length(FrozenModel):
    episodes: int
    max_episode_steps: int | None = Field(ge=1, lt=NEVER)


@checked_call
def rollout(
    world: WorldLike, policy: PolicyLike, *, episodes: int = 100, seed: int = 0, max_episode_steps: int | None = None
) -> Rollout:
    """Play a policy from the start. Episodes are cut as a run's are, at 100 steps per state and at least 10,000.

    The result of `solve(world, horizon=H)` plays by the steps that are left, and its episodes are cut at H.
    """
    length = _Length.checked({"episodes": episodes, "max_episode_steps": max_episode_steps})
    world = load(world)
    problem = world.problem(seed)
    if simulator := problem.simulator:
        acting = continuous_policy(policy, len(simulator.axes), simulator.action_names)
        return Rollout(world, continuous_rollout(problem, acting, length.episodes, int(seed), length.max_episode_steps))
    mdp, policy_with = problem.mdp, policy_by_steps_left(policy, problem)
    longest, horizon = length.max_episode_steps or mdp.time_limit, 1
    if isinstance(policy, HorizonResult):
        horizon = max(1, policy.horizon)
        longest = length.max_episode_steps or horizon
        if horizon * mdp.pair_count > _MAX_POLICY_ENTRIES:
            raise InputError(f"a policy for each of {horizon:,} steps is too large here. Roll out its `.policy`.")
    policies = np.array([policy_with(left) for left in range(1, horizon + 1)])[::-1]
    if environment := environment_of(world.subject):
        return Rollout(world, OutsideRollout(environment, mdp, policies[0], length.episodes, int(seed), longest))
    return Rollout(world, TableRollout(mdp, policies, None, length.episodes, int(seed), longest))
