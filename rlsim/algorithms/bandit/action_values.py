"""What the bandit methods share: their description, the sums of each arm's rewards, and the explanation of a pull."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rlsim.algorithms.engine import AgentState, Explanation, Learner, Step, UpdateRecord, rule
from rlsim.algorithms.engine.agent import GIVEN
from rlsim.algorithms.engine.allocator import Allocator
from rlsim.core.algorithm import LengthUnit, SettingsText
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
    backup: SettingsText = "action:a end:R"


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


def pull_sentence(record: UpdateRecord) -> str:
    """The equations call the arm that was pulled a, since the book's A could be an arm's name."""
    return f"{record.move()} Below, a is arm {record.mdp.action_name(int(record.step.pair))}."


def arm_listing(record: UpdateRecord, columns: Mapping[str, Iterable[object]]) -> TextTable | None:
    """The numbers that ranked the arms, with a row for each. None if the user chose the arm."""
    if record.step.choice_kind == GIVEN:
        return None
    cells = (
        [format_number(each, 2) if isinstance(each, float) else str(each) for each in column]
        for column in columns.values()
    )
    rows = tuple(zip(record.mdp.actions_of(int(record.step.state)), *cells, strict=True))
    return TextTable(("Arm", *columns), rows, int(record.step.pair))


def explain_pull(record: UpdateRecord, line: int, **more: Any) -> Explanation:
    equation = record.moved("Q(a)", "$reward", {"reward": Term("R", record.step.reward, TermRole.SOURCE)})
    return record.explanation(pull_sentence(record), line, equation, **more)
