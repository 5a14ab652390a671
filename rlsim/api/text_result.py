"""The result of `solve` or `run` on a text world, which is read as responses and not state by state."""

from collections.abc import Sequence

import numpy as np

from rlsim.api.display.report import TableData
from rlsim.api.result import Result
from rlsim.core.arrays import Floats
from rlsim.core.explanation import format_number
from rlsim.mdp.exact.frontier import kl_and_reward, response_shares, true_rewards
from rlsim.mdp.responses import responses_of

_MAX_RESPONSES, _MAX_WEIGHTS = 12, 30
REPEAT = "a repeat"  # no word has a space in it


class TextResult(Result):
    """Its dictionaries are by the whole text of a response, the prompt's words included."""

    @property
    def responses(self) -> dict[str, float]:
        """The probability that an episode is each response, the likeliest first."""
        return self._by_response(response_shares(self._tables.mdp, self._tables.policy))

    @property
    def kl(self) -> float:
        """The exact KL divergence of the policy from the pre-trained model."""
        return kl_and_reward(self._tables.mdp, self._tables.policy)[0]

    @property
    def learned_rewards(self) -> dict[str, float] | None:
        """Each response's reward by `rlhf`'s reward model, or `dpo`'s implicit reward, the highest first."""
        return None if self._learned is None else self._by_response(self._learned)

    @property
    def word_weights(self) -> dict[str, float] | None:
        """The weights of `rlhf`'s reward model, the highest first, for the words that a response can use."""
        weights, responses = (
            getattr(self.snapshot and self.snapshot.extra, "weights", None),
            responses_of(self._tables.mdp),
        )
        if weights is None:
            return None
        named = {
            responses.vocabulary[word]: float(weights[word]) for word in np.unique(responses.words[responses.is_word])
        }
        named |= {REPEAT: float(weights[-1])} if weights[-1] else {}
        return dict(sorted(named.items(), key=lambda item: -item[1]))

    @property
    def notes(self) -> Sequence[str]:
        notes = list(super().notes)
        if (weights := self.word_weights) and len(weights) <= _MAX_WEIGHTS:
            listed = ", ".join(f"{word} {format_number(round(weight, 2))}" for word, weight in weights.items())
            notes.append(f"The reward model's weights: {listed}")
        return notes

    def summary(self) -> TableData:
        """The likeliest responses."""
        mdp = self._tables.mdp
        shares = response_shares(mdp, self._tables.policy)
        columns = {"probability": shares, "before tuning": response_shares(mdp), "reward": true_rewards(mdp)}
        columns |= {} if self._learned is None else {"learned reward": self._learned}
        likeliest = [
            each for each in np.argsort(-shares, kind="stable")[:_MAX_RESPONSES].tolist() if shares[each] > 5e-5
        ]
        name = responses_of(mdp).whole_text
        return ("likeliest responses", *columns), [
            [name(each), *(round(float(column[each]), 4) for column in columns.values())] for each in likeliest
        ]

    @property
    def _learned(self) -> Floats | None:
        return getattr(self.snapshot and self.snapshot.extra, "rewards", None)

    def _by_response(self, numbers: Floats) -> dict[str, float]:
        name = responses_of(self._tables.mdp).whole_text
        return {name(each): float(numbers[each]) for each in np.argsort(-numbers, kind="stable").tolist()}
