"""`rlsim.evaluate`: a policy's exact values, and whether it is optimal."""

from collections.abc import Sequence
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeGuard

from rlsim.api.arguments import POLICY_KEYWORDS, PolicyLike, policy_by_steps_left, policy_probabilities
from rlsim.api.checked_call import checked_call
from rlsim.api.display.report import Report, TableData
from rlsim.api.display.state_mapping import QMapping, ValueMapping
from rlsim.api.result import Result, world_title
from rlsim.api.rollout import Rollout, rollout
from rlsim.api.solve import solve
from rlsim.api.world import World, WorldLike, load
from rlsim.core.errors import InputError, error_location
from rlsim.core.explanation import format_number
from rlsim.core.phrases import count_phrase
from rlsim.core.subject import Capability
from rlsim.files.formats.policy_file import is_for_another_world, read_seed
from rlsim.files.json_text import json_number
from rlsim.mdp.exact.finite_horizon import check_within_horizon, checked_horizon
from rlsim.mdp.exact.optimality import OptimalityVerdict, check_optimality
from rlsim.mdp.table import MDP

SAMPLED_NOTE = "Its states are continuous, so these are sampled returns and not exact values."


class Mistake(NamedTuple):
    """A wrong action. Its `loss` is V* − Q*, or the whole value lost if it ties but loops for ever. Where the value and
    the optimum are the same infinity, it is the average reward lost per step."""

    action: str
    best: list[str]
    loss: float


class Evaluation(Report):
    """A policy's exact values, compared with the optimum. Any tied action is right, unless it loops for ever."""

    def __init__(self, world: World, mdp: MDP, verdict: OptimalityVerdict, is_foreign: bool = False) -> None:
        self.world, self._is_foreign = world, is_foreign
        self.optimal = verdict.optimal  # in every state
        self.optimal_from_start = verdict.optimal_from_start
        self.start_value = verdict.start_value
        self.optimal_start_value = verdict.optimal_start_value
        self.average_reward = verdict.average_reward  # per step from the start; None unless the reward never stops
        self.optimal_average_reward = verdict.optimal_average_reward
        self.horizon = verdict.solution.steps_left
        self._mdp, self._verdict = mdp, verdict
        self.values, self.q = ValueMapping(mdp, verdict.solution.values), QMapping(mdp, verdict.solution.q)

    @cached_property
    def mistakes(self) -> dict[str, Mistake]:
        """The mistakes by state. States that only lead to a mistake are not listed."""
        name = self._mdp.action_name
        return {
            self._mdp.states[state]: Mistake(name(pair), list(map(name, best)), loss)
            for state, pair, best, loss in self._verdict.mistakes
        }

    @property
    def title(self) -> str:
        verdict = "not optimal" if not self.optimal_from_start else "optimal from the start, but not in every state"
        return f"{world_title(self.world, self.horizon)}: the policy is {'optimal' if self.optimal else verdict}"

    @property
    def notes(self) -> Sequence[str]:
        own, best = format_number(self.start_value, 6), format_number(self.optimal_start_value, 6)
        notes = [f"Value of the start: {own}, where the optimum is {best}."]
        if self.average_reward is not None and self.optimal_average_reward is not None:
            own, best = format_number(self.average_reward, 6), format_number(self.optimal_average_reward, 6)
            notes.append(f"Average reward per step: {own}, where the optimum is {best}.")
        if self._is_foreign:
            notes.append("The policy was made for another world: the hash in its file is not this world's.")
        return [*notes, f"{count_phrase(len(self.mistakes), 'mistake')}."]

    def table(self) -> TableData:
        """Every state's value, with the mistakes first."""
        values, wrong = self.values, self.mistakes
        rows = [(state, values[state], each.action, ", ".join(each.best), each.loss) for state, each in wrong.items()]
        others = ((state, value, None, None, None) for state, value in values.items() if state not in wrong)
        return ("state", "value", "mistake", "best", "loss"), chain(rows, others)

    def data(self) -> dict[str, Any]:
        averages = {"average_reward": self.average_reward, "optimal_average_reward": self.optimal_average_reward}
        return {
            **({} if self.horizon is None else {"horizon": self.horizon}),
            "optimal": self.optimal,
            "optimal_from_start": self.optimal_from_start,
            "start_value": json_number(self.start_value),
            "optimal_start_value": json_number(self.optimal_start_value),
            **(averages if self.average_reward is not None else {}),
            "values": dict(zip(self.values, map(json_number, self.values.array.tolist()), strict=True)),
            "mistakes": {
                state: mistake._asdict() | {"loss": json_number(mistake.loss)}
                for state, mistake in self.mistakes.items()
            },
        }


class PlayedEvaluation(Evaluation):
    """A continuous world has no exact values, so a policy is judged by playing it. `rollout` has the episodes."""

    def __init__(self, played: Rollout) -> None:
        self.world, self.rollout = played.world, played
        self.start_value = float(played.discounted_returns.mean())
        self.mean_return = float(played.returns.mean())

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            if name.startswith("optimal") or name in ("values", "q", "mistakes", "average_reward"):
                raise InputError(f"a continuous world has no exact answer, so no {name}. Use start_value.")
            raise AttributeError(f"an evaluation has no attribute {name!r}")

    @property
    def title(self) -> str:
        return self.rollout.title

    @property
    def notes(self) -> Sequence[str]:
        return [*self.rollout.notes, SAMPLED_NOTE]

    def table(self) -> TableData:
        return self.rollout.summary()

    def data(self) -> dict[str, Any]:
        return {"start_value": self.start_value, "mean_return": self.mean_return} | self.rollout.data()


@checked_call
def evaluate(world: WorldLike, policy: PolicyLike, *, horizon: int | None = None, seed: int = 0) -> Evaluation:
    """Judge a policy: a file, a result, an array, actions by state, `"uniform"`, `"optimal"` or `"painted"`.

    With a `horizon`, that many steps are left, and the optimum is the best that can be done in them.
    """
    world = load(world)
    if world.subject.has(Capability.OBSERVATIONS):
        return PlayedEvaluation(rollout(world, policy, seed=seed, max_episode_steps=horizon))
    problem, mdp = world.problem(seed), world.table(seed)
    if horizon is None:
        with error_location(world.origin):
            exact = problem.exact
        judge = partial(check_optimality, mdp, policy_probabilities(policy, problem), exact)
    else:
        timed = solve(world, horizon=horizon, seed=seed) if isinstance(policy, str) and policy == "optimal" else policy
        judge = partial(check_within_horizon, mdp, policy_by_steps_left(timed, problem), checked_horizon(mdp, horizon))
    with error_location(policy if isinstance(policy, str | Path) else ""):
        if mdp.unknown_means and (own := _seed_of(policy)) not in (None, seed):
            raise InputError(f"it was made for the arms that seed {own!r:.30} draws, not seed {seed}. Give that seed.")
        is_foreign = _is_file(policy) and is_for_another_world(str(policy), mdp)
        return Evaluation(world, mdp, judge(), is_foreign)


def _seed_of(policy: PolicyLike) -> Any:
    if isinstance(policy, Result):
        return policy.source.get("seed")
    return read_seed(policy) if _is_file(policy) else None


def _is_file(policy: PolicyLike) -> TypeGuard[str | Path]:
    return isinstance(policy, str | Path) and policy not in POLICY_KEYWORDS
