"""Reinforcement learning from human feedback (Christiano and others, 2017): ask, fit a reward, optimise it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from rlsim.algorithms.engine.agent import NONE
from rlsim.algorithms.engine.network_setup import NetworkParameters, NetworkShape
from rlsim.algorithms.engine.world_algorithm import WorldAlgorithm
from rlsim.algorithms.engine.world_traits import WorldTraits
from rlsim.algorithms.rlhf.bradley_terry import PreferenceData, fit_ensemble
from rlsim.algorithms.rlhf.policy_optimization import OptimizedPolicy, optimize_policy, softened
from rlsim.algorithms.rlhf.segments import PreferenceQuery, outcomes_of, pairs_taken, sample_segments, segment_returns
from rlsim.algorithms.rlhf.simulated_judge import Noise, Queries
from rlsim.core.arrays import Floats, Ints
from rlsim.core.errors import InputError
from rlsim.core.model import Knob
from rlsim.core.progress import RunCounts
from rlsim.mdp.exact.soft import with_rewards
from rlsim.mdp.policies import uniform_policy
from rlsim.mdp.table import MDP
from rlsim.numerics.random_streams import StreamPurpose, random_streams
from rlsim.numerics.schedules import Scheduled, value_at
from rlsim.optimization.optimizers.catalogue import optimizer_settings
from rlsim.worlds.judgements import MAX_SEGMENT_LENGTH, Judgement

PSEUDOCODE = (
    "For each query:",
    lambda settings: f"  Sample two {'responses' if settings.reads_words else 'trajectories'} to compare",
    "  A judge says which is better",
    "  Fit the reward model r (Bradley–Terry)",
    lambda settings: (
        "  π ← argmax E[Σ r − β log(π / π_{ref})]"
        if settings.tuner == "exact"
        else f"Tune π by {settings.tuner.upper()} on r − β log(π / π_{{ref}})"
    ),
)

MAX_OUTCOMES = 40_000
_MEMBERS, _CANDIDATES = 3, 64
_EPSILONS = np.array([0.1, 0.5, 1.0])  # the probabilities of a random action in the policies that are sampled
_MAX_REWARD = 1e9
# The ensemble's disagreement counts up to about this difference in return. A smaller one would ask mostly about ties.
_CLEAR_MARGIN = 10.0
# Short segments show that a pit is worse than a few steps, but not by how much. So the model's output for a terminal
# step is multiplied by this, as a prior that such rewards are large. Their sign and size are still learned.
_TERMINAL_SCALE = 50.0


class RLHFParameters(NetworkParameters):
    queries: Queries = 100
    noise: Noise = 0.0
    kl: Annotated[float, Knob("β", (0.01, 10), log=True, main=True)] = Field(
        default=0.0, ge=0, le=1e6, title="KL penalty", description="How firmly π is held near the reference policy."
    )
    tuner: Annotated[Literal["exact", "ppo", "grpo"], Knob(main=True)] = Field(
        default="exact", title="Tuner", description="What optimises the learned reward. Exact is soft value iteration."
    )
    tuning_steps: Annotated[int, Knob("", (1_000, 1_000_000), log=True)] = Field(
        default=300_000, ge=1, le=10_000_000, title="Tuning steps", description="How many steps PPO or GRPO takes."
    )
    ask: Annotated[Literal["uncertain", "random"], Knob()] = Field(
        default="uncertain",
        title="Next pair",
        description="The one that an ensemble of reward models is least sure about, or any.",
    )
    clip: Annotated[int, Knob("", (1, 30))] = Field(
        default=8,
        ge=1,
        le=MAX_SEGMENT_LENGTH,
        title="Trajectory length",
        description="The most moves in a trajectory to judge. One may end sooner.",
    )
    reward_of: Annotated[Literal["places", "moves", "words", "distinct-words"], Knob()] = Field(
        default="places",
        title="Reward of",
        description="Where a move leads, or the move itself. In text: each word, or distinct words and repeats.",
    )
    lr: Annotated[float | str, Scheduled(clock="updates", restarts=True), Knob("lr", (1e-5, 1), log=True)] = Field(
        default=0.01, title="Learning rate", description="How far one update moves the reward model's weights."
    )
    updates: Annotated[
        int,
        Field(ge=1, le=2_000, title="Updates", description="The optimizer's steps in one fit of the reward model."),
        Knob("", (10, 1_000), log=True),
    ] = 100

    def idle_knobs(self) -> Mapping[str, str]:
        idle = {"tuning_steps": "tuner=ppo or grpo"} if self.tuner == "exact" else {}
        if self.reads_words:
            idle |= dict.fromkeys(("ask", "clip", "lr", "updates", *NetworkParameters.model_fields), "reward_of=places")
        return idle

    @property
    def reads_words(self) -> bool:
        return self.reward_of in ("words", "distinct-words")


@dataclass(frozen=True, eq=False)
class FittedReward:
    """The reward fitted to some judgements, the best policy for it, and the next query."""

    rewards: Floats  # per outcome: the ensemble's mean
    places: Ints | None  # per outcome: the state that its reward belongs to, if every one belongs to a state
    plan: OptimizedPolicy
    question: PreferenceQuery  # the next to ask
    used: int  # judgements; the others were skipped, or no longer fit the world
    diverged: bool


class RewardModel:
    """Learns a reward from judgements. It keeps the world's transitions, and discards its true rewards."""

    def __init__(self, mdp: MDP, parameters: RLHFParameters, starts: Floats, reference: Floats, seed: int) -> None:
        if parameters.reads_words:
            raise InputError("reward_of: only a text world has words. Choose places or moves.")
        self.mdp = with_rewards(mdp, np.zeros(len(mdp.table.reward)))
        self._parameters, self.reference, self._seed = parameters, softened(mdp, reference), seed
        self._starts = (starts + mdp.live / mdp.live.sum()) / 2
        observations = _observations(self.mdp, parameters.reward_of == "places")
        self._places = observations if observations.max() < mdp.state_count else None
        self._observation = np.unique(observations, return_inverse=True)[1]
        self._scale = np.where(mdp.table.ends & ~mdp.table.ends.all(), _TERMINAL_SCALE, 1.0)
        self._shape = NetworkShape.of(np.zeros((self._observation.max() + 1, 0)), parameters.hidden, 1)
        self._optimizer = optimizer_settings(parameters.optimizer, lr=parameters.lr)
        self._terms: dict[Judgement, tuple[Ints, Floats] | None] = {}

    def fit(self, judgements: Sequence[Judgement]) -> FittedReward:
        """Fit the ensemble. The same judgements always give the same result."""
        given, data = self._parameters, self._preference_data(judgements)
        seeds = np.random.default_rng(self._seed).integers(2**62, size=_MEMBERS)
        members = fit_ensemble(self.mdp, self._shape, data, self._optimizer, seeds, given.batch, given.updates)
        diverged = not np.abs(members).max() < _MAX_REWARD
        members = (np.zeros_like(members) if diverged else members)[:, self._observation] * self._scale
        rewards = members.mean(axis=0)
        planned = optimize_policy(with_rewards(self.mdp, rewards), self.reference, given.kl)
        random = np.random.default_rng([self._seed, len(judgements)])
        question = self._next_query(members, planned.solution.policy, random)
        return FittedReward(rewards, self._places, planned, question, len(data.share), diverged)

    def _next_query(self, members: Floats, policy: Floats, random: np.random.Generator) -> PreferenceQuery:
        """Sample pairs of segments and pick one. A pair begins in one state, which is a start half of the time."""
        mdp, clips = self.mdp, np.empty((_CANDIDATES, 2, self._parameters.clip), np.int64)
        base_policies = np.array([policy, self._policy_with_step_cost(members)])[:, None]
        policies = np.concatenate(base_policies + _EPSILONS[:, None] * (uniform_policy(mdp) - base_policies))
        starts = random.choice(mdp.state_count, _CANDIDATES, p=self._starts).repeat(2)
        followed = random.integers(len(policies), size=len(starts))
        stream = random_streams(random.integers(2**62), StreamPurpose.WORLD)
        sample_segments(mdp.table, policies, followed, starts, stream[0], clips.reshape(len(starts), -1))

        seen = np.where(clips == NONE, NONE, self._observation[clips])
        usefulness = (seen[:, 0] != seen[:, 1]).any(axis=1).astype(float)  # identical segments cannot be ranked
        if self._parameters.ask == "uncertain":
            margins = segment_returns(clips, members, mdp.gamma) @ [1, -1]
            usefulness *= 1 + np.tanh(margins / _CLEAR_MARGIN).std(axis=0)
        left, right = (clip[clip != NONE] for clip in clips[usefulness.argmax()])
        return PreferenceQuery.of(mdp, left, right)

    def _policy_with_step_cost(self, members: Floats) -> Floats:
        """The best policy if a typical step cost as much as the model thinks it pays. A policy that is paid for every
        step never ends an episode, and only endings can show that this pay is wrong."""
        charge = np.where(self.mdp.table.ends, 0, 2 * max(np.median(members), 0))
        charged = with_rewards(self.mdp, members.mean(axis=0) - charge)
        return optimize_policy(charged, self.reference, 0).solution.policy

    def _preference_data(self, judgements: Sequence[Judgement]) -> PreferenceData:
        usable = [(terms, each.share) for each in judgements if each.hands and (terms := self._terms_of(each))]
        return PreferenceData(
            first=np.cumsum([0, *(len(observations) for (observations, _), _ in usable)]),
            observation=np.concatenate([np.zeros(0, int), *(observations for (observations, _), _ in usable)]),
            weight=np.concatenate([np.zeros(0), *(weights for (_, weights), _ in usable)]),
            share=np.array([share for _, share in usable]),
        )

    def _terms_of(self, judgement: Judgement) -> tuple[Ints, Floats] | None:
        if (terms := self._terms.get(judgement)) is None:
            try:
                left, right = outcomes_of(self.mdp, judgement.left), outcomes_of(self.mdp, judgement.right)
            except InputError:
                return None
            weights = np.append(self.mdp.gamma ** np.arange(len(left)), -(self.mdp.gamma ** np.arange(len(right))))
            outcomes = np.append(left, right)
            terms = self._terms[judgement] = self._observation[outcomes], weights * self._scale[outcomes]
        return terms


def _observations(mdp: MDP, by_place: bool) -> Ints:
    """What the reward model sees of each outcome: a state's number, or a higher number that stands for a transition.

    Where states have features, it sees the state that pays: the next state, or in an R(s) world the current one.
    Otherwise, or if a step ends the episode without moving, it sees the state, the action and the next state.
    """
    table = mdp.table
    pairs, arrival = pairs_taken(mdp, np.arange(len(table.ends))), table.next_state.astype(np.int64)
    observations = (pairs + 1) * mdp.state_count + arrival
    if by_place and mdp.features:
        origin = mdp.state_of[pairs]
        return origin if mdp.has_state_rewards else np.where(table.ends & (arrival == origin), observations, arrival)
    return observations


def why_unsupported(mdp: MDP) -> str:
    is_too_large = len(mdp.table.ends) > MAX_OUTCOMES and mdp.responses is None
    return f"its limit is {MAX_OUTCOMES:,} outcomes of actions" if is_too_large else ""


def defaults(world: WorldTraits) -> dict[str, Any]:
    """With noise 1 the Bradley–Terry model is true of the judge, so the learned reward has the scores' units."""
    return {"queries": 300, "noise": 1, "kl": 0.5, "reward_of": "words"} if world.mdp.responses else {}


def annealed(settings: RLHFParameters, values: dict[str, float], counts: RunCounts) -> dict[str, float]:
    """The learning rate begins its schedule anew in each fit, so this is where the last fit left it."""
    if not isinstance(settings.lr, str) or settings.reads_words:
        return {}
    return {"lr": value_at(settings.lr, settings.updates - 1 if counts.steps else 0)}


RLHF = WorldAlgorithm(
    name="rlhf",
    title="Human feedback",
    family="With a network",
    summary="Never sees a reward: fits a reward model to preferences between trajectories, and optimises that.",
    parameters=RLHFParameters,
    pseudocode=PSEUDOCODE,
    backup="state:s actions:π states:s′",
    unit="steps",
    step_name="judgement",
    true_scale=False,
    exactly_repeatable=False,
    takes_policy=True,
    regularized=True,
    defaults=defaults,
    annealed=annealed,
    policy_title="Reference policy",
    why_unsupported=why_unsupported,
    run="rlsim.runs.rlhf.run:RLHFRun",
)
