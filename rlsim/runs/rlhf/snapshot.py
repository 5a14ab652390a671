"""The tables, curves and messages of an RLHF run. The true reward is used here only for comparison."""

import math
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np

from rlsim.algorithms.rlhf.rlhf import FittedReward, Parameters
from rlsim.algorithms.rlhf.segments import outcomes_of, segment_returns
from rlsim.core.arrays import Floats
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
class RLHFSnapshot:
    """RLHF's `Snapshot.extra`."""

    setup: RunSetup
    heard: tuple[ReceivedJudgement, ...]
    fitted: FittedReward
    unheard: int  # how many of the people's judgements are still to be received


def learned_tables(feedback: RLHFSnapshot) -> LearnedTables:
    """Values and Q are of the learned reward. A state's visits are the times that judged segments passed through it."""
    mdp, solution = feedback.setup.problem.mdp, feedback.fitted.plan.solution
    segments = (segment for each, _ in feedback.heard if each.hands for segment in (each.left, each.right))
    visits = np.zeros(mdp.state_count, int)
    for name, count in Counter(name for segment in segments for name in segment.states).items():
        if (state := mdp.states.find(name)) is not None:
            visits[state] = count
    penalised = cast(Parameters, feedback.setup.choice.parameters).kl > 0
    arrows = solution.policy if penalised else solution.best.astype(float)
    known = ~mdp.live | (feedback.fitted.used > 0)
    return LearnedTables(solution.values, known, visits, solution.policy, arrows, solution.q, known[mdp.state_of])


def policy_returns(setup: RunSetup, fitted: FittedReward) -> tuple[float, float]:
    """The policy's exact return from the start, by the true reward and by the learned one."""
    solution, true = fitted.plan.solution, math.nan
    with suppress(InputError):
        true = value_at_start(setup, evaluate(setup.problem.mdp, solution.policy).values)
    return true, value_at_start(setup, solution.values)


def returns_curve(setup: RunSetup, returns: Floats) -> LearningCurve:
    has_truth = bool(setup.problem.mdp.table.reward.any())
    true, learned = (
        CurveSeries(np.flatnonzero(~np.isnan(column)).astype(float), column[~np.isnan(column)], label)
        for column, label in zip(returns.T, ("true", "learned"), strict=True)
    )
    if has_truth:
        return LearningCurve("The policy's return", "judgement", (true, learned), exact=True)
    return LearningCurve("The policy's learned return", "judgement", (learned,))


def explain(feedback: RLHFSnapshot) -> Explanation | None:
    """How the reward that has just been fitted scores the last pair."""
    if not feedback.heard or feedback.fitted.diverged:
        return None
    mdp, (judgement, simulated) = feedback.setup.problem.mdp, feedback.heard[-1]
    if not judgement.hands:
        return Explanation("The last pair was skipped, so the reward stays as it was.", 2)
    try:
        segments = outcomes_of(mdp, judgement.left), outcomes_of(mdp, judgement.right)
    except InputError as error:
        return Explanation(f"The last judgement is set aside: {error}", 2)
    left, right = (float(segment_returns(each, feedback.fitted.rewards, mdp.gamma)) for each in segments)
    loss, probability = cross_entropy(left - right, judgement.share)[0], cross_entropy(left - right, 0.0)[1]
    terms = {
        "left": Term(r"\hat G_\mathrm{left}", left, TermRole.SOURCE),
        "right": Term(r"\hat G_\mathrm{right}", right, TermRole.SOURCE),
    }
    who = "The simulated judge said" if simulated else "The show of hands was" if judgement.hands > 1 else "Judged"
    return Explanation(
        f"{who}: {judgement.verdict}. The reward is fitted again, and its returns Ĝ score that pair.",
        line=3,
        equation=Equation(
            Term(r"P(\mathrm{left})", probability, TermRole.UPDATED),
            "1 / (1 + $e^{$right - $left})",
            terms | {"e": Term("e", math.e)},
            assigns=False,
        ),
        marked=tuple(
            TableEntry(mdp.state_named(name)) for name in dict.fromkeys(judgement.left.states + judgement.right.states)
        ),
        note=f"The left clip's share of the vote was {format_number(judgement.share)}, "
        f"so this pair's loss is {format_number(loss)}.",
    )


def message(feedback: RLHFSnapshot, stop: StopReason) -> str:
    heard, fitted, sentences = feedback.heard, feedback.fitted, []
    if fitted.diverged:
        return f"The reward model diverged at judgement {len(heard):,}. Go back, and try a smaller learning rate."
    if simulated := sum(each.simulated for each in heard):
        sentences.append(f"{simulated:,} of {len(heard):,} judgements {'is' if simulated == 1 else 'are'} simulated.")
    if aside := sum(each.judgement.hands > 0 for each in heard) - fitted.used:
        sentences.append(f"Set aside, since this world cannot produce the clips: {aside:,}.")
    if fitted.plan.gamma != feedback.setup.problem.mdp.gamma:
        why = "has a loop that pays" if fitted.plan.paying_loop else "has no finite total"
        sentences.append(f"At γ = 1 the learned reward {why}, so the agent plans at γ = {fitted.plan.gamma}.")
    if stop is StopReason.NEEDS_INPUT:
        sentences.append("This world has no true reward to simulate a judge by, so only people can judge.")
    return " ".join(sentences)
