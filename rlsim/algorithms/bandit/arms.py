"""What the bandit methods that estimate each arm's value share."""

from typing import NamedTuple

import numpy as np

from rlsim.algorithms.agent import GIVEN, Agent, move_q_toward
from rlsim.algorithms.facts import Facts
from rlsim.algorithms.memory import Blank
from rlsim.core.arrays import Floats, Record
from rlsim.core.explanation import Explanation, Listing, Role, Term, number
from rlsim.mdp.table import MDP, Table
from rlsim.numerics.compiling import rule


class Rewards(NamedTuple):
    """Per arm, the sums from which the spread of its rewards follows."""

    total: Floats
    squares: Floats


def no_rewards(blank: Blank, parameters: object = None) -> Rewards:
    return Rewards(blank.per_pair(), blank.per_pair())


def needs_a_bandit(mdp: MDP) -> str:
    return "" if mdp.is_bandit else "it needs a bandit: one state, whose every action ends the episode"


@rule
def add_reward(rewards: Rewards, step: Record) -> None:
    arm, reward = step.pair, step.reward
    rewards.total[arm] += reward
    rewards.squares[arm] += reward * reward


@rule
def estimate_arm(table: Table, agent: Agent[Rewards], step: Record) -> None:
    move_q_toward(agent, step.state, step.pair, step.reward)
    add_reward(agent.own, step)


def standard_error(agent: Agent[Rewards]) -> Floats:
    """Of each arm's mean reward; unknown before its second pull."""
    pulls = np.where(agent.pair_visits > 1, agent.pair_visits, np.nan)
    scatter = np.maximum(agent.own.squares - agent.own.total**2 / pulls, 0)
    return np.asarray(np.sqrt(scatter / (pulls - 1) / pulls))


def explain_pull(facts: Facts, line: int, score: str = "") -> Explanation:
    """`score` names what the arms were ranked by, which the rule left in `agent.chances`."""
    listing, arms = None, facts.mdp.pairs(int(facts.step.state))
    if score and facts.step.manner != GIVEN:
        rows = tuple((facts.mdp.action_name(arm), number(facts.agent.chances[arm])) for arm in arms)
        listing = Listing(("Arm", score), rows, int(facts.step.pair))
    equation = facts.moved("Q(A)", "$reward", {"reward": Term("R", facts.step.reward, Role.SOURCE)})
    return facts.explanation(facts.move(), line, equation, sources=(), listing=listing)
