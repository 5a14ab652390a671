"""Direct preference optimization (Rafailov and others, 2023): the policy is its own reward model.

The optimum of reward − β·KL is π ∝ reference · exp(reward / β). So every policy is the optimum of one reward,
β log(π / reference), and fitting that *implicit reward* to the preferences tunes the policy with no sampling at all.
"""

from typing import Annotated

import numpy as np
from pydantic import Field

from rlsim.algorithms.engine.network_setup import OptimizerName
from rlsim.algorithms.engine.world_algorithm import WorldAlgorithm
from rlsim.algorithms.rlhf.response_pairs import JudgedPairs, preference_loss
from rlsim.algorithms.rlhf.simulated_judge import MAX_QUERIES, Noise, Queries
from rlsim.core.arrays import Floats, Ints
from rlsim.core.model import FrozenModel, Knob
from rlsim.core.subject import Capability
from rlsim.mdp.responses import responses_of
from rlsim.mdp.table import MDP
from rlsim.numerics.schedules import Scheduled

PSEUDOCODE = (
    "π ← π_{ref}; judge pairs y_{w} ≻ y_{l}",
    "For each batch, for $epochs epochs:",
    "  r(y) ← β log(π(y) / π_{ref}(y))",
    "  L ← −mean log σ(r(y_{w}) − r(y_{l}))",
    "  Move π's weights down ∇L",
)

# The scale of each kind of weight's Cauchy prior, in units of reward. Most responses are judged only a few times, so
# a weight that few of them use is held near 0, unless the evidence for it is strong.
_SCALES = {"word": 3.0, "word at a position": 0.05, "word in a state": 0.16, "word after another": 0.1}


class DPOParameters(FrozenModel):
    kl: Annotated[float, Knob("β", (0.01, 10), log=True, main=True)] = Field(
        default=0.5, ge=1e-6, le=1e6, title="KL penalty", description="How firmly π is held near the reference policy."
    )
    queries: Queries = 50_000
    noise: Noise = 1.0
    epochs: Annotated[int, Knob("", (1, 1_000), log=True)] = Field(
        default=200, ge=1, le=100_000, title="Epochs", description="How many passes are made over the judged pairs."
    )
    batch: Annotated[int, Knob("B", (0, 5_000), zero="all")] = Field(
        default=0, ge=0, le=MAX_QUERIES, title="Batch size", description="The pairs in one update. 0 takes them all."
    )
    optimizer: OptimizerName = "adam"
    lr: Annotated[float | str, Scheduled(clock="updates"), Knob("lr", (1e-4, 1), log=True)] = Field(
        default=0.05, title="Learning rate", description="How far one update moves the policy's weights."
    )


def _weight_keys(mdp: MDP) -> list[Ints]:
    """For each kind of weight, [row, pair]: a number that is the same wherever the same weight is used."""
    responses, words = responses_of(mdp), len(mdp.action_names)
    places = np.arange(responses.paths.shape[1])
    response, position = np.zeros((2, mdp.pair_count + 1), int)  # the last entries take the paths' padding
    response[responses.paths], position[responses.paths] = np.arange(len(responses))[:, None], places
    response, position = response[:-1], position[:-1]
    word = 2 * mdp.action + (responses.is_word & ~responses.is_new)[response, position]  # a repeat counts as another
    is_earlier = responses.is_new[response] & (places < position[:, None])
    # The filler is the same for all of a state's actions, and so has no effect on the policy.
    with_earlier = np.where(is_earlier, 2 * words * responses.words[response] + word[:, None], -1).T
    single = word, len(places) * word + position, np.arange(mdp.pair_count)
    return [*(keys[None] for keys in single), with_earlier]


class DirectPolicy:
    """π(word | state) ∝ reference · exp(a sum of weights / β). Most are shared between states, as a language model's
    are: the word's own, its weight at this position, and one after each earlier word."""

    def __init__(self, mdp: MDP, reference: Floats, kl: float) -> None:
        self._mdp, self._responses, self._kl = mdp, responses_of(mdp), kl
        self._log_reference = np.log(reference)
        kinds = [np.unique(keys, return_inverse=True)[1].reshape(keys.shape) for keys in _weight_keys(mdp)]
        sizes = np.array([numbers.max() + 1 for numbers in kinds])
        # [row, pair]: the numbers of the pair's weights
        self.active = np.vstack([numbers + first for numbers, first in zip(kinds, sizes.cumsum() - sizes, strict=True)])
        self._scales = np.repeat(list(_SCALES.values()), sizes)
        self.size = len(self._scales)

    def log_policy(self, weights: Floats) -> Floats:
        """Per pair."""
        mdp, logits = self._mdp, self._log_reference + weights[self.active].sum(axis=0) / self._kl
        logits -= mdp.per_state(np.maximum, logits)[mdp.state_of]
        return np.asarray(logits - np.log(mdp.per_state(np.add, np.exp(logits))[mdp.state_of]))

    def implicit_rewards(self, log_policy: Floats) -> Floats:
        """Per response: β log(π / reference)."""
        return self._kl * self._responses.totals(log_policy - self._log_reference)

    def loss(self, weights: Floats, batch: JudgedPairs, judged: int) -> tuple[float, Floats]:
        """The batch's mean loss, with the prior shared among all the `judged` pairs, and its gradient."""
        mdp, log_policy = self._mdp, self.log_policy(weights)
        loss, by_response = preference_loss(self.implicit_rewards(log_policy), batch)
        by_pair = self._responses.through_pairs(by_response)
        by_logit = by_pair - np.exp(log_policy) * mdp.per_state(np.add, by_pair)[mdp.state_of]
        gradient = np.bincount(self.active.ravel(), np.tile(by_logit, len(self.active)), self.size)
        spread, count = self._scales**2 + weights**2, len(batch.share)
        prior, decay = np.log(spread / self._scales**2).sum(), 2 * weights / spread
        return loss / count + prior / judged, gradient / count + decay / judged


DPO = WorldAlgorithm(
    name="dpo",
    title="DPO",
    family="Policy gradient",
    summary="Direct preference optimization: tunes a text policy on judged pairs, with no reward model.",
    parameters=DPOParameters,
    pseudocode=PSEUDOCODE,
    backup="state:x policy state action ... end",
    needs=Capability.EPISODES | Capability.TABLE | Capability.TEXT,
    unit="steps",
    step_name="update",
    true_scale=False,
    regularized=True,
    exactly_repeatable=False,
    run="rlsim.runs.rlhf.dpo_run:DPORun",
)
