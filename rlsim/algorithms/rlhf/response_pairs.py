"""Preferences between two responses to one prompt, as arrays, and the Bradley–Terry loss of any reward on them."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple, cast

import numpy as np

from rlsim.algorithms.rlhf.segments import outcomes_of
from rlsim.algorithms.rlhf.simulated_judge import TIE
from rlsim.core.arrays import Floats, Ints
from rlsim.core.errors import InputError
from rlsim.mdp.responses import Responses, responses_of
from rlsim.mdp.table import MDP
from rlsim.numerics.random_streams import StreamPurpose
from rlsim.worlds.judgements import Judgement


class JudgedPairs(NamedTuple):
    left: Ints  # per pair: a response's number, as is the next
    right: Ints
    share: Floats  # of the votes, that went to the left

    def at(self, places: Ints | slice) -> "JudgedPairs":
        return JudgedPairs(self.left[places], self.right[places], self.share[places])

    def joined(self, more: "JudgedPairs") -> "JudgedPairs":
        return JudgedPairs._make(map(np.concatenate, zip(self, more, strict=True)))


def preference_loss(rewards: Floats, pairs: JudgedPairs) -> tuple[float, Floats]:
    """Σ −log P(the verdict), where P(left ≻ right) = σ(r(left) − r(right)), and its gradient by each response's r."""
    margins = rewards[pairs.left] - rewards[pairs.right]
    odds = np.exp(-np.abs(margins))
    loss = np.maximum(margins, 0) + np.log1p(odds) - pairs.share * margins
    surprise = np.where(margins >= 0, 1, odds) / (1 + odds) - pairs.share
    gradient = np.bincount(pairs.left, surprise, len(rewards)) - np.bincount(pairs.right, surprise, len(rewards))
    return float(loss.sum()), gradient.astype(float)


def simulated_pairs(mdp: MDP, count: int, noise: float, seed: int) -> JudgedPairs:
    """Pairs of different responses from the reference policy, judged by their true rewards.

    The left one wins with probability σ(its lead / noise). A larger count begins with the same pairs.
    """
    responses = responses_of(mdp)
    draws = np.random.default_rng([seed, StreamPurpose.JUDGE]).random((count, 3)).T
    left, right = _sample_two(responses, responses.probabilities(cast(Floats, mdp.reference)), mdp.start, draws)
    rewards, luck = responses.totals(mdp.table.reward), draws[2].clip(1e-300)
    lead = rewards[left] - rewards[right] + noise * np.log(luck / (1 - luck))
    is_tied = np.abs(lead) <= TIE * np.abs(rewards).max()
    return JudgedPairs(left, right, np.where(is_tied, 0.5, lead > 0))


def _sample_two(responses: Responses, probabilities: Floats, start: Floats, draws: Floats) -> tuple[Ints, Ints]:
    """The responses lie along a line, by prompt. The second draw skips the stretch where the first one fell."""
    order = np.argsort(responses.prompt, kind="stable")
    prompts = responses.prompt[order]
    edges = np.append(0, (probabilities[order] * start[prompts]).cumsum())
    left = (np.searchsorted(edges, draws[0] * edges[-1], "right") - 1).clip(0, len(order) - 1)
    first, end = np.searchsorted(prompts, [prompts[left], prompts[left] + 1])
    width = edges[left + 1] - edges[left]
    point = edges[first] + draws[1] * (edges[end] - edges[first] - width)
    right = np.searchsorted(edges, np.where(point >= edges[left], point + width, point), "right") - 1
    return order[left], order[right.clip(first, end - 1)]


def peoples_pairs(mdp: MDP, judgements: Sequence[Judgement]) -> JudgedPairs:
    """Those of the judgements that have votes, and are of two whole responses that this world can give to a prompt."""
    responses, rows = responses_of(mdp), []
    for judgement in judgements:
        with suppress(InputError):
            left, right = (_response(responses, outcomes_of(mdp, each)) for each in (judgement.left, judgement.right))
            if judgement.hands and responses.prompt[left] == responses.prompt[right]:
                rows.append((left, right, judgement.share))
    left_column, right_column, shares = np.reshape(rows, (-1, 3)).T
    return JudgedPairs(left_column.astype(np.intp), right_column.astype(np.intp), shares)


def _response(responses: Responses, moves: Ints) -> int:
    response = responses.ended_by(int(moves[-1]))
    if response is None or len(responses.path(response)) != len(moves):
        raise InputError("it is not a whole response.")
    return response
