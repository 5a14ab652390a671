"""Any number of runs of one learner, which differ only in their seeds and advance in one call."""

from typing import Any, NamedTuple, cast

import numpy as np

from rlsim.algorithms.engine.agent import LOOP_STATE, NONE, STEP, UPDATE, AgentState
from rlsim.algorithms.engine.allocator import Allocator, ArrayKind
from rlsim.algorithms.engine.episode_loop import MEASURES, EpisodeConfig, LoopOptions, RunState
from rlsim.algorithms.engine.episode_returns import MAX_STORED_STEPS
from rlsim.algorithms.engine.learner import LearnedTable, Learner
from rlsim.core.arrays import Flags, Floats, Ints
from rlsim.core.errors import InputError
from rlsim.core.progress import RunLimit
from rlsim.mdp.policies import uniform_policy
from rlsim.mdp.sampling import mean_rewards
from rlsim.numerics.nested_arrays import named_arrays
from rlsim.numerics.parameter_record import parameter_record
from rlsim.numerics.random_streams import StreamPurpose
from rlsim.runs.initial_conditions import initial_q, initial_values, start_probabilities
from rlsim.runs.setup import RunSetup
from rlsim.runs.tabular.greedy_policy import find_greedy_actions, learned_policies
from rlsim.runs.tabular.typed_experience import experience_steps

UNWATCHED = np.zeros(0, bool)


class LogSizes(NamedTuple):
    """What the runs keep besides what they learn."""

    moves: int = 1  # a power of two
    bins: int = 0
    measures: int = 0
    gap: Floats = np.zeros((1, 0))


class RunBatch:
    def __init__(self, setup: RunSetup, seeds: Ints, recording: LogSizes) -> None:
        self.setup, self.mdp = setup, setup.problem.mdp
        self.learner = cast(Learner, setup.choice.algorithm)
        self.course = self._course()
        parameters = setup.choice.parameters
        initial = getattr(parameters, "initial", 0.0)
        q = initial_q(self.mdp, setup.options, initial) if self.learner.learns is LearnedTable.Q else np.zeros(0)
        self.blank = blank = Allocator(self.mdp, seeds, self.course.longest_episode, q)
        self.memory = RunState(
            agent=self._agent(blank, initial),
            random=blank.stream(StreamPurpose.WORLD),
            reward=blank.given(mean_rewards(self.mdp, seeds)),
            gap=blank.given(recording.gap),
            moves=blank.buffer(recording.moves, dtype=STEP),
            tally=blank.buffer(len(MEASURES)),
            log=blank.kept(recording.bins, recording.measures),
        )
        self.memory.agent.now["state"] = NONE
        self.stops = np.zeros(len(seeds), np.int64)

    @property
    def size(self) -> int:
        """The bytes that more runs would need more of."""
        return sum(
            array.nbytes for _, array in named_arrays(self.memory) if self.blank.span(array) is not ArrayKind.GIVEN
        )

    def advance(self, until: RunLimit, orders: LoopOptions, were_best: Flags = UNWATCHED) -> None:
        self.learner.loop(self.mdp.table, self.course, self.memory, until, orders, were_best, self.stops)

    def refresh(self) -> None:
        """Bring Q up to date, where the learner keeps it in another form."""
        self.learner.refresh(self.mdp.table, self.memory.agent)

    def values(self) -> Floats:
        """Each run's state values."""
        self.refresh()
        agent = self.memory.agent
        return (
            find_greedy_actions(self.mdp, agent.q, agent.pair_visits).values
            if self.learner.learns is LearnedTable.Q
            else agent.values
        )

    def policies(self) -> Floats:
        """The policy that each run would export."""
        self.refresh()
        agent = self.memory.agent
        if self.learner.learns is LearnedTable.Q:
            return learned_policies(self.mdp, find_greedy_actions(self.mdp, agent.q, agent.pair_visits))
        return np.broadcast_to(agent.policy, (len(self.stops), self.mdp.pair_count))

    def _course(self) -> EpisodeConfig:
        options, learner = self.setup.options, self.learner
        own_limit = getattr(self.setup.choice.parameters, "episode_limit", 0) if learner.whole_episodes else 0
        longest = options.max_episode_steps or own_limit or max(10_000, 100 * self.mdp.state_count)
        if learner.whole_episodes and longest > MAX_STORED_STEPS:
            if options.max_episode_steps:
                raise InputError(
                    f"{learner.name} stores each episode, so cut them at {MAX_STORED_STEPS:,} steps or fewer."
                )
            longest = MAX_STORED_STEPS
        typed = experience_steps(self.mdp, options.experience)
        probabilities = start_probabilities(self.mdp, options, anywhere=learner.explores_starts)
        starts = np.flatnonzero(probabilities)
        cumulative = np.append(np.cumsum(probabilities[starts])[:-1], np.inf)
        parts = 1 << (len(starts).bit_length() + 3 * (len(starts) < 1000))
        guide = np.searchsorted(cumulative, np.arange(parts) / parts, side="right")
        return EpisodeConfig(starts, cumulative, guide, typed, max(longest, int(typed["time"].max(initial=0)) + 1))

    def _agent(self, blank: Allocator, initial: float) -> AgentState[Any]:
        learns, parameters = self.learner.learns, self.setup.choice.parameters
        keeps_values, keeps_pairs = learns is not LearnedTable.Q, learns is not LearnedTable.VALUES
        if learns is LearnedTable.VALUES:
            policy = blank.given(self.setup.given_policy()[None])
        else:
            policy = blank.per_pair(uniform_policy(self.mdp)) if learns is LearnedTable.POLICY else blank.kept(0)
        return AgentState(
            q=blank.per_pair(blank.initial_q) if learns is LearnedTable.Q else blank.kept(0),
            policy=policy,
            pair_visits=blank.per_pair(dtype=np.int64) if keeps_pairs else blank.kept(0, dtype=np.int64),
            values=blank.per_state(initial_values(self.mdp, self.setup.options, initial))
            if keeps_values
            else blank.kept(0),
            visits=blank.per_state(dtype=np.int64) if keeps_values else blank.kept(0, dtype=np.int64),
            last_greedy=blank.buffer(0 if keeps_values else self.mdp.state_count, dtype=np.int32),
            probabilities=blank.buffer(int(self.mdp.action_counts.max())),
            random=blank.stream(StreamPurpose.AGENT),
            settings=blank.given(parameter_record(parameters, gamma=self.mdp.gamma)),
            now=blank.buffer(dtype=LOOP_STATE),
            last=blank.buffer(dtype=UPDATE),
            own=self.learner.allocate(blank, parameters),
        )
