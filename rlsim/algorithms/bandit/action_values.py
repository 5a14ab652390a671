"""What the bandit methods that estimate each arm's value share."""

from typing import NamedTuple

import numpy as np

from rlsim.algorithms.engine.agent import GIVEN, AgentState, move_q_toward
from rlsim.algorithms.engine.allocator import Allocator
from rlsim.algorithms.engine.update_record import UpdateRecord
from rlsim.core.arrays import Floats, Record
from rlsim.core.explanation import Explanation, Term, TermRole, TextTable, format_number
from rlsim.mdp.table import MDP, Table
from rlsim.numerics.jit import rule


class RewardSums(NamedTuple):
    """Per arm, the sums from which the spread of its rewards follows."""

    total: Floats
    squares: Floats


def allocate_reward_sums(blank: Allocator, parameters: object = None) -> RewardSums:
    return RewardSums(blank.per_pair(), blank.per_pair())


def needs_a_bandit(mdp: MDP) -> str:
    return "" if mdp.is_bandit else "it needs a bandit: one state, whose every action ends the episode"


@rule
def add_reward(rewards: RewardSums, step: Record) -> None:
    arm, reward = step.pair, step.reward
    rewards.total[arm] += reward
    rewards.squares[arm] += reward * reward


@rule
def estimate_arm(table: Table, agent: AgentState[RewardSums], step: Record) -> None:
    move_q_toward(agent, step.state, step.pair, step.reward)
    add_reward(agent.own, step)


def standard_error(agent: AgentState[RewardSums]) -> Floats:
    """Of each arm's mean reward; unknown before its second pull."""
    pulls = np.where(agent.pair_visits > 1, agent.pair_visits, np.nan)
    scatter = np.maximum(agent.own.squares - agent.own.total**2 / pulls, 0)
    return np.asarray(np.sqrt(scatter / (pulls - 1) / pulls))


def explain_pull(record: UpdateRecord, line: int, score: str = "") -> Explanation:
    """`score` names what the arms were ranked by, which the rule left in `agent.probabilities`."""
    listing, arms = None, record.mdp.pairs(int(record.step.state))
    if score and record.step.choice_kind != GIVEN:
        rows = tuple((record.mdp.action_name(arm), format_number(record.agent.probabilities[arm])) for arm in arms)
        listing = TextTable(("Arm", score), rows, int(record.step.pair))
    equation = record.moved("Q(A)", "$reward", {"reward": Term("R", record.step.reward, TermRole.SOURCE)})
    return record.explanation(record.move(), line, equation, sources=(), listing=listing)
