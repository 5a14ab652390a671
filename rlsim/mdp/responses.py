"""Every complete response of a text world. They are few enough to list, so any expectation over them is exact."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from rlsim.core.arrays import Flags, Floats, Ints
from rlsim.core.errors import InputError

if TYPE_CHECKING:
    from rlsim.mdp.table import MDP

NO_PAIR = -1


@dataclass(frozen=True, eq=False)
class Responses:
    """Prompt i is state i. Each pair has one outcome, so a pair's number is also its outcome's."""

    prompts: tuple[str, ...]
    vocabulary: tuple[str, ...]  # the last is the mark that ends a response
    word_of: Ints  # per pair
    paths: Ints  # [response, move]: its pairs, padded with NO_PAIR
    prompt: Ints  # per response

    def __len__(self) -> int:
        return len(self.paths)

    @cached_property
    def last_pair(self) -> Ints:
        """Per response: the move that ends it and is paid its reward. These ascend."""
        return np.asarray(self.paths.max(axis=1))

    @cached_property
    def words(self) -> Ints:
        """[response, move]: its words, padded with the end mark."""
        return np.append(self.word_of, len(self.vocabulary) - 1)[self.paths]

    @cached_property
    def is_word(self) -> Flags:
        return np.asarray(self.words < len(self.vocabulary) - 1)

    @cached_property
    def is_new(self) -> Flags:
        """[response, move]: whether it is a word that the response has not used before."""
        new = self.is_word.copy()
        for gap in range(1, self.words.shape[1]):
            new[:, gap:] &= self.words[:, gap:] != self.words[:, :-gap]
        return new

    @cached_property
    def repeats(self) -> Ints:
        """Per response: how many of its words it had used already."""
        return np.asarray((self.is_word & ~self.is_new).sum(axis=1))

    def text(self, response: int) -> str:
        """Its words, without the prompt's."""
        return " ".join(self.vocabulary[word] for word in self.words[response][self.is_word[response]])

    def whole_text(self, response: int) -> str:
        """Its prompt's words and its own."""
        return f"{self.prompts[self.prompt[response]]} {self.text(response)}".rstrip()

    def path(self, response: int) -> Ints:
        return np.asarray(self.paths[response][self.paths[response] != NO_PAIR])

    def ended_by(self, pair: int) -> int | None:
        """The response that this move completes, if any."""
        response = int(np.searchsorted(self.last_pair, pair))
        return response if response < len(self) and self.last_pair[response] == pair else None

    def totals(self, per_pair: Floats) -> Floats:
        """Per response: the sum over its moves."""
        return np.asarray(np.append(per_pair, 0.0)[self.paths].sum(axis=1))

    def through_pairs(self, per_response: Floats) -> Floats:
        """Per pair: the sum over the responses that take it."""
        spread = np.repeat(per_response, self.paths.shape[1])
        return np.bincount(self.paths.ravel() + 1, spread, len(self.word_of) + 1)[1:].astype(float)

    def probabilities(self, policy: Floats) -> Floats:
        """Per response: π(response | its prompt)."""
        reached = np.array(policy, float)  # per pair: the probability of the words up to and including its own
        for pairs, before in self._later_moves:
            reached[pairs] *= reached[before]
        return reached[self.last_pair]

    def on_last_pairs(self, per_response: Floats) -> Floats:
        """Per pair: the number of the response that it completes, and otherwise 0."""
        per_pair = np.zeros(len(self.word_of))
        per_pair[self.last_pair] = per_response
        return per_pair

    @cached_property
    def _later_moves(self) -> list[tuple[Ints, Ints]]:
        """For the second move, the third and so on: the pairs that can be that move, and the pair before each."""
        moves = []
        for earlier, later in pairwise(self.paths.T):
            pairs, responses = np.unique(later, return_index=True)
            moves.append((pairs[pairs != NO_PAIR], earlier[responses[pairs != NO_PAIR]]))
        return moves


def responses_of(mdp: "MDP") -> Responses:
    if mdp.responses is None:
        raise InputError("this needs a text world, such as film-reviews.")
    return mdp.responses
