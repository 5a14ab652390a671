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
from rlsim.core.arrays import Floats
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

# The prior's standard deviation for each kind of weight, in units of reward. Most responses are judged only a few
# times, so a weight that belongs to a single choice is held much closer to 0 than one that a word has everywhere.
_DEVIATIONS = {"word": 2.0, "word at a position": 0.5, "word in a state": 0.17}


class Parameters(FrozenModel):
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


class DirectPolicy:
    """π(word | state) ∝ reference · exp(the sum of three weights / β). Two of them are shared between states, as a
    language model's are: the word's, which differs if it is a repeat, and the word's at this position."""

    def __init__(self, mdp: MDP, reference: Floats, kl: float) -> None:
        self._mdp, self._responses, self._kl = mdp, responses_of(mdp), kl
        self._log_reference = np.log(reference)
        paths = self._responses.paths
        is_repeat, position = np.zeros((2, mdp.pair_count + 1), int)
        is_repeat[paths], position[paths] = self._responses.is_word & ~self._responses.is_new, np.arange(paths.shape[1])
        kinds = 2 * mdp.action + is_repeat[:-1], paths.shape[1] * mdp.action + position[:-1], np.arange(mdp.pair_count)
        numbers = np.array([np.unique(kind, return_inverse=True)[1] for kind in kinds])
        sizes = numbers.max(axis=1) + 1
        self.active = numbers + (sizes.cumsum() - sizes)[:, None]  # [kind, pair]: the numbers of its weights
        self._precision = np.repeat(list(_DEVIATIONS.values()), sizes) ** -2.0
        self.size = len(self._precision)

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
        decay, count = self._precision * weights / judged, len(batch.share)
        return loss / count + decay @ weights / 2, gradient / count + decay


DPO = WorldAlgorithm(
    name="dpo",
    title="DPO",
    family="Policy gradient",
    summary="Direct preference optimization: tunes a text policy on judged pairs, with no reward model.",
    parameters=Parameters,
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
