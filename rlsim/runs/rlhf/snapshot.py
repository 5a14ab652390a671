"""The tables, curves and messages of an RLHF run. The true reward is used here only for comparison."""

import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np

from rlsim.algorithms.rlhf.rlhf import FittedReward, RLHFParameters
from rlsim.algorithms.rlhf.segments import PreferenceQuery, outcomes_of, segment_returns
from rlsim.core.arrays import Floats, Ints
from rlsim.core.errors import InputError
from rlsim.core.explanation import Equation, Explanation, TableEntry, Term, TermRole, format_number
from rlsim.core.progress import StopReason
from rlsim.mdp.exact.evaluate import evaluate
from rlsim.optimization.loss_functions import cross_entropy
from rlsim.runs.metrics import value_at_start
from rlsim.runs.setup import RunSetup
from rlsim.runs.snapshot import CurveSeries, LearnedTables, LearningCurve
from rlsim.worlds.judgements import Judgement


class ReceivedJudgement(NamedTuple):
    judgement: Judgement
    simulated: bool


@dataclass(frozen=True, eq=False)
class Feedback(ABC):
    """The `Snapshot.extra` of a run that learns from judgements."""

    setup: RunSetup
    pending_count: int  # how many of the people's judgements are still to be received

    @property
    @abstractmethod
    def question(self) -> PreferenceQuery:
        """The next pair to judge."""

    @abstractmethod
    def listed(self) -> dict[int, ReceivedJudgement]:
        """The judgements received, by their places from 0. Of very many simulated ones, it has only the latest."""

    @property
    def has_true_reward(self) -> bool:
        return bool(self.setup.problem.mdp.table.reward.any())


@dataclass(frozen=True, eq=False)
class RLHFSnapshot(Feedback):
    """Feedback on trajectory segments."""

    received: tuple[ReceivedJudgement, ...]
    fitted: FittedReward

    @property
    def question(self) -> PreferenceQuery:
        return self.fitted.question

    def listed(self) -> dict[int, ReceivedJudgement]:
        return dict(enumerate(self.received))


def preference_equation(left: Term, right: Term) -> Equation:
    """The Bradley–Terry model's probability that the left one is preferred."""
    probability = cross_entropy(left.value - right.value, 0.0)[1]
    result = Term(r"P(\mathrm{left} \succ \mathrm{right})", probability, TermRole.UPDATED)
    return Equation(result, "1 / (1 + exp($right - $left))", {"left": left, "right": right}, assigns=False)


def learned_tables(feedback: RLHFSnapshot) -> LearnedTables:
    """Values and Q are of the learned reward. A state's visits are the times that judged segments passed through it."""
    mdp, solution = feedback.setup.problem.mdp, feedback.fitted.plan.solution
    segments = (segment for each, _ in feedback.received if each.hands for segment in (each.left, each.right))
    visits = np.zeros(mdp.state_count, int)
    for name, count in Counter(name for segment in segments for name in segment.states).items():
        if (state := mdp.states.find(name)) is not None:
            visits[state] = count
    given = cast(RLHFParameters, feedback.setup.choice.parameters)
    arrows = solution.policy if given.kl or given.tuner != "exact" else solution.best.astype(float)
    known = ~mdp.live | (feedback.fitted.used > 0)
    return LearnedTables(solution.values, known, visits, solution.policy, arrows, solution.q, known[mdp.state_of])


def policy_returns(setup: RunSetup, fitted: FittedReward) -> tuple[float, float]:
    """The policy's exact return from the start, by the true reward and by the learned one."""
    solution, true = fitted.plan.solution, math.nan
    with suppress(InputError):
        true = value_at_start(setup, evaluate(setup.problem.mdp, solution.policy).values)
    return true, value_at_start(setup, solution.values)


def return_curves(setup: RunSetup, returns: Floats) -> dict[str, LearningCurve]:
    """The policy's two returns, each on its own axis, because the reward model's scale is arbitrary."""
    true, learned = (
        CurveSeries(np.flatnonzero(~np.isnan(column)).astype(float), column[~np.isnan(column)]) for column in returns.T
    )
    curves = {"earnings": LearningCurve("Return by the reward model", "judgement", (learned,))}
    if setup.problem.mdp.table.reward.any():
        levels = {}
        with suppress(InputError):
            levels["optimal"] = value_at_start(setup, setup.problem.exact.values)
        curves["policy-value"] = LearningCurve("True return", "judgement", (true,), levels, exact=True)
    return curves


def explain(feedback: RLHFSnapshot) -> Explanation | None:
    """What the reward model predicts of the pair that is waiting to be judged."""
    if feedback.fitted.diverged:
        return None
    mdp, question = feedback.setup.problem.mdp, feedback.fitted.question
    left, right = _returns(feedback, question.outcomes)
    states = dict.fromkeys(name for segment in question.clips for name in segment.states)
    return Explanation(
        f"Pair {len(feedback.received) + 1:,}, to judge now: Bradley–Terry on the reward model's returns Ĝ predicts",
        line=2,
        equation=preference_equation(
            Term(r"\hat G_\mathrm{left}", left, TermRole.SOURCE), Term(r"\hat G_\mathrm{right}", right, TermRole.SOURCE)
        ),
        marked=tuple(TableEntry(mdp.state_named(name)) for name in states),
        note=_last_judgement(feedback),
    )


def _returns(feedback: RLHFSnapshot, segments: Iterable[Ints]) -> list[float]:
    gamma = feedback.setup.problem.mdp.gamma
    return [float(segment_returns(each, feedback.fitted.rewards, gamma)) for each in segments]


def _last_judgement(feedback: RLHFSnapshot) -> str:
    """A sentence on how well the reward model fits the pair before."""
    if not feedback.received:
        return "With no judgements yet, the reward model is 0 everywhere."
    mdp, (judgement, simulated) = feedback.setup.problem.mdp, feedback.received[-1]
    pair = f"Pair {len(feedback.received):,}"
    if not judgement.hands:
        return f"{pair} was skipped, so the reward model stayed as it was."
    try:
        left, right = _returns(feedback, [outcomes_of(mdp, each) for each in (judgement.left, judgement.right)])
    except InputError as error:
        return f"{pair} is set aside: {error}"
    loss = format_number(round(cross_entropy(left - right, judgement.share)[0], 3))
    by = " by the simulated judge" if simulated else ""
    return f"{pair} was judged “{judgement.verdict}”{by}. Refitted, the model's loss on it is {loss}."


def simulated_note(simulated: int, judgements: int) -> str:
    return f"{simulated:,} of {judgements:,} judgements {'is' if simulated == 1 else 'are'} simulated."


def message(feedback: RLHFSnapshot, stop: StopReason) -> str:
    received, fitted, sentences = feedback.received, feedback.fitted, []
    if fitted.diverged:
        return f"The reward model diverged at judgement {len(received):,}. Go back, and try a smaller learning rate."
    if simulated := sum(each.simulated for each in received):
        sentences.append(simulated_note(simulated, len(received)))
    if aside := sum(each.judgement.hands > 0 for each in received) - fitted.used:
        sentences.append(f"Set aside, since this world cannot produce their trajectories: {aside:,}.")
    if fitted.plan.gamma != feedback.setup.problem.mdp.gamma:
        why = "has a loop that pays" if fitted.plan.paying_loop else "has no finite total"
        sentences.append(f"At γ = 1 the reward model {why}, so the agent plans at γ = {fitted.plan.gamma}.")
    if stop is StopReason.NEEDS_INPUT:
        sentences.append("This world has no true reward to simulate a judge by, so only people can judge.")
    return " ".join(sentences)
