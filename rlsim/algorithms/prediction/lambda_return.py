"""The off-line λ-return algorithm (Sutton and Barto, section 12.1).

The λ-return is the mean of all the n-step returns, with weights (1 − λ) λⁿ⁻¹. Every one of an episode is worked out
from V as it stood during that episode, and only then is V changed.
"""

from typing import NamedTuple

import numpy as np

from rlsim.algorithms.engine import AgentState, Explanation, Learner, Step, Table, UpdateRecord, rule
from rlsim.algorithms.engine.action_selection import follow_policy
from rlsim.algorithms.engine.agent import record_update, step_size
from rlsim.algorithms.engine.allocator import Allocator, record_dtype
from rlsim.algorithms.engine.learner import LearnedTable
from rlsim.algorithms.engine.parameters import Lambda, LearningParameters
from rlsim.algorithms.prediction.td_prediction import LAMBDA_BACKUP
from rlsim.core.arrays import Record
from rlsim.core.explanation import Equation, TableEntry, Term, TermRole, TextTable, format_number
from rlsim.numerics.jit import at

PSEUDOCODE = (
    "V(s) ← $initial for all s",
    "For each episode:",
    "  Generate a trajectory with π",
    "  For t = T − 1, …, 0:",
    "    G_{t} ← R + γ [(1 − λ) V(S′) + λ G_{t+1}]",
    "  For t = 0, …, T − 1:",
    "    V(S_{t}) ← V(S_{t}) + α [G_{t} − V(S_{t})]",
)

_VISIT = record_dtype(state=np.uint32, pair=np.uint32, reward=float, next_value=float, g=float)
_RETURNS_LISTED = 12


class Parameters(LearningParameters):
    lambda_: Lambda = 0.8


class LambdaReturns(NamedTuple):
    visits: Record  # by time; `next_value` is V(S′) during the episode, and `g` the λ-return
    found_with: Record  # the `gamma` and `lambda_` of those returns, since a slider may have moved since


def allocate(allocator: Allocator, parameters: Parameters) -> LambdaReturns:
    visits = allocator.buffer(allocator.longest_episode, dtype=_VISIT)
    return LambdaReturns(visits, allocator.record(gamma=float, lambda_=float))


@rule
def observe(table: Table, agent: AgentState[LambdaReturns], step: Step) -> int:
    (visits, found_with), gamma, lambda_ = agent.extra, agent.settings.gamma, agent.settings.lambda_
    visit = visits[at(step.time)]
    visit.state, visit.pair, visit.reward = step.state, step.pair, step.reward
    g = visit.next_value = 0.0 if step.terminated else agent.values[step.next_state]
    if not (step.terminated or step.truncated):
        return 0
    for time in range(step.time, -1, -1):
        visit = visits[at(time)]
        g = visit.g = visit.reward + gamma * ((1 - lambda_) * visit.next_value + lambda_ * g)
    found_with.gamma, found_with.lambda_ = gamma, lambda_
    return int(step.time + 1)


@rule
def update(table: Table, agent: AgentState[LambdaReturns], final: Step) -> None:
    v, visit = agent.values, agent.extra.visits[at(final.time - agent.progress.updates_due)]
    old, alpha = v[visit.state], step_size(agent, agent.visits, visit.state)
    v[visit.state] += alpha * (visit.g - old)
    record_update(agent, visit, old, v[visit.state], alpha, visit.g)


def explain(record: UpdateRecord) -> Explanation:
    (visits, found_with), final = record.agent.extra, record.step
    time = int(final.time - record.agent.progress.updates_due)
    ahead, target = visits[time : final.time + 1], Term(r"G^\lambda_t", record.update.target, TermRole.SOURCE)
    terms = {
        "reward": Term(record.reward.symbol, ahead[0].reward),
        "gamma": Term(r"\gamma", found_with.gamma),
        "decay": Term(r"\lambda", found_with.lambda_),
        "next_value": Term("V(S')", ahead[0].next_value, TermRole.SOURCE),
    }
    template = "$reward + $gamma * $next_value"
    if len(ahead) > 1:
        terms["later"] = Term(r"G^\lambda_{t+1}", ahead[1].g)
        template = "$reward + $gamma * [(1 - $decay) * $next_value + $decay * $later]"
    over = "" if time else f"The episode {'was cut short' if final.truncated else 'is over'}. "
    return record.explanation(
        f"{over}At step {time}, {record.name(ahead[0].state)} was followed by the λ-return G, "
        "a weighted mean of its n-step returns.",
        6,
        record.moved("V(S_t)", "$target", {"target": target}),
        working=(Equation(target, template, terms, assigns=False),),
        sources=(TableEntry(int(ahead[1].state)),) if len(ahead) > 1 else record.next_state(),
        marked=tuple(TableEntry(int(each.state)) for each in ahead[2:_RETURNS_LISTED]),
        listing=_n_step_returns(ahead, found_with.gamma, found_with.lambda_),
    )


def _n_step_returns(ahead: Record, gamma: float, lambda_: float) -> TextTable:
    """The first n-step returns with their weights. The last row has all the weight that is left."""
    rows, rewards = [], 0.0
    for k, visit in enumerate(ahead[:_RETURNS_LISTED]):
        rewards += gamma**k * visit.reward
        name, weight, g = str(k + 1), (1 - lambda_) * lambda_**k, rewards + gamma ** (k + 1) * visit.next_value
        if k == len(ahead) - 1:
            weight = lambda_**k
        elif k == _RETURNS_LISTED - 1:
            name, weight, g = f"{k + 1} to {len(ahead):,}", lambda_**k, rewards + gamma**k * (visit.g - visit.reward)
        if weight > 0:
            rows.append((name, format_number(g), format_number(weight)))
    return TextTable(("n", "n-step return", "weight"), tuple(rows))


LAMBDA_RETURN = Learner(
    name="lambda-return",
    title="Off-line λ-return",
    family="Prediction",
    summary="When an episode is over, moves each state's value toward a weighted mean of all its n-step returns.",
    parameters=Parameters,
    pseudocode=PSEUDOCODE,
    backup=LAMBDA_BACKUP,
    predicts=True,
    takes_policy=True,
    act=follow_policy,
    observe=observe,
    update=update,
    explain=explain,
    move_line=2,
    learns=LearnedTable.VALUES,
    allocate=allocate,
    whole_episodes=True,
    bootstraps_when_cut=True,
)
