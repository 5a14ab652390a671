"""What the bandit methods share: their description, the sums of each arm's rewards, and the explanation of a pull."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rlsim.algorithms.engine import AgentState, Explanation, Learner, Step, UpdateRecord, rule
from rlsim.algorithms.engine.agent import GIVEN
from rlsim.algorithms.engine.allocator import Allocator
from rlsim.core.algorithm import LengthUnit
from rlsim.core.arrays import Floats
from rlsim.core.explanation import Term, TermRole, TextTable, format_number
from rlsim.mdp.table import MDP


class RewardSums(NamedTuple):
    """The sum of each arm's rewards and of their squares, which give its variance."""

    total: Floats
    squares: Floats


def allocate_reward_sums(allocator: Allocator, parameters: object = None) -> RewardSums:
    return RewardSums(allocator.per_pair("reward-sums"), allocator.per_pair("reward-squares"))


def needs_a_bandit(mdp: MDP) -> str:
    return "" if mdp.is_bandit else "it needs a bandit: one state, whose every action ends the episode"


@dataclass(frozen=True, kw_only=True, eq=False)
class BanditLearner(Learner):
    family: str = "Bandit"
    unit: LengthUnit = "steps"
    why_unsupported: Callable[[MDP], str] = needs_a_bandit
    allocate: Callable[[Allocator, Any], Any] = allocate_reward_sums
    is_bandit: bool = True


@rule
def add_reward(rewards: RewardSums, step: Step) -> None:
    arm, reward = step.pair, step.reward
    rewards.total[arm] += reward
    rewards.squares[arm] += reward * reward


def standard_error(agent: AgentState[RewardSums]) -> Floats:
    """The standard error of each arm's mean reward. It is NaN before the arm's second pull."""
    pulls = np.where(agent.pair_visits > 1, agent.pair_visits, np.nan)
    scatter = np.maximum(agent.extra.squares - agent.extra.total**2 / pulls, 0)
    return np.asarray(np.sqrt(scatter / (pulls - 1) / pulls))


def explain_pull(record: UpdateRecord, line: int, score: str = "") -> Explanation:
    """Explain a pull. `score` names the numbers that ranked the arms, which `act` left in `agent.probabilities`."""
    listing, arms = None, record.mdp.pairs(int(record.step.state))
    if score and record.step.choice_kind != GIVEN:
        rows = tuple((record.mdp.action_name(arm), format_number(record.agent.probabilities[arm])) for arm in arms)
        listing = TextTable(("Arm", score), rows, int(record.step.pair))
    equation = record.moved("Q(A)", "$reward", {"reward": Term("R", record.step.reward, TermRole.SOURCE)})
    return record.explanation(record.move(), line, equation, listing=listing)
