"""A Bradley–Terry reward model for text, with one weight for each word: r(response) = Σ weight × feature.

Counting words is a natural guess at a taste, and is wrong wherever a word is good only once. An optimiser finds that
out, however many judgements there are. Given distinct words and repeats as features, the model can be exactly right.
"""

from dataclasses import dataclass

import numpy as np

from rlsim.algorithms.rlhf.response_pairs import JudgedPairs, preference_loss
from rlsim.core.arrays import Flags, Floats
from rlsim.mdp.responses import Responses

PRIOR_DEVIATION = 2.0  # of a weight. With no prior, a word that has never lost would be worth infinitely much.


@dataclass(frozen=True)
class WordRewardModel:
    """Its weights are in the order of the vocabulary. The last, in the end mark's place, is that of a repeat."""

    responses: Responses
    counts_repeats: bool  # a repeated word earns the weight of a repeat, and not its own again

    def rewards(self, weights: Floats) -> Floats:
        """Per response."""
        earned = (weights[self.responses.words] * self._counted).sum(axis=1)
        return np.asarray(earned + weights[-1] * self.responses.repeats if self.counts_repeats else earned)

    def loss(self, weights: Floats, pairs: JudgedPairs) -> tuple[float, Floats]:
        """The negative log posterior of the weights, and its gradient."""
        loss, by_response = preference_loss(self.rewards(weights), pairs)
        by_move = by_response[:, None] * self._counted
        gradient = np.bincount(self.responses.words.ravel(), by_move.ravel(), len(weights))
        gradient[-1] = by_response @ self.responses.repeats if self.counts_repeats else 0
        return loss + float(weights @ weights) / (2 * PRIOR_DEVIATION**2), gradient + weights / PRIOR_DEVIATION**2

    def fit(self, pairs: JudgedPairs) -> Floats:
        """The most probable weights. The loss is convex, so they depend on the pairs alone."""
        from scipy.optimize import minimize

        weights = np.zeros(len(self.responses.vocabulary))
        return np.asarray(minimize(self.loss, weights, (pairs,), "L-BFGS-B", jac=True, options={"ftol": 1e-11}).x)

    @property
    def _counted(self) -> Flags:
        return self.responses.is_new if self.counts_repeats else self.responses.is_word
