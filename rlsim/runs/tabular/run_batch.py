"""Any number of runs of one learner that differ only in their seeds, and the tables that they have learned."""

from contextlib import nullcontext
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple, cast

import numpy as np

from rlsim.algorithms.engine.agent import NONE, PROGRESS, STEP, UPDATE, AgentState
from rlsim.algorithms.engine.allocator import Allocator, ArrayKind
from rlsim.algorithms.engine.approximator import Approximator
from rlsim.algorithms.engine.episode_loop import MEASURES, LoopOptions, RunState
from rlsim.algorithms.engine.learner import LearnedTable, Learner
from rlsim.algorithms.engine.parameters import MAX_STORED_STEPS
from rlsim.algorithms.engine.world_steps import OUTSIDE, EpisodeConfig
from rlsim.core.arrays import Flags, Floats, Ints
from rlsim.core.errors import InputError
from rlsim.core.model import FrozenModel
from rlsim.core.progress import NEVER, RunLimit
from rlsim.mdp.policies import uniform_policy
from rlsim.mdp.sampling import mean_rewards
from rlsim.numerics.nested_arrays import row
from rlsim.numerics.parameter_record import parameter_record
from rlsim.numerics.random_streams import StreamPurpose
from rlsim.numerics.schedules import follows_visits
from rlsim.optimization.networks.blas_threads import one_blas_thread
from rlsim.runs.continuous.ring import MAX_RING_STEPS, refuse_options_by_state, ring_layout
from rlsim.runs.initial_conditions import initial_q, initial_values, start_probabilities
from rlsim.runs.outside.stepping import OutsideStepper, refuse_options_that_set_the_state
from rlsim.runs.setup import RunSetup
from rlsim.runs.snapshot import LearnedTables
from rlsim.runs.tabular.greedy_policy import find_greedy_actions, learned_policies
from rlsim.runs.tabular.transfer import same_layout
from rlsim.runs.tabular.typed_experience import experience_steps
from rlsim.worlds.continuous.simulator import Simulator
from rlsim.worlds.outside.model import environment_of

UNWATCHED = np.zeros(0, bool)


class LogSizes(NamedTuple):
    """How much the runs record, besides what they learn."""

    moves: int = 1  # a power of two
    bins: int = 0
    measures: int = 0
    gap: Floats = np.zeros((1, 0))


class RunBatch:
    is_alone = False  # no other run steps the user's environment, so this one need not copy it

    def __init__(self, setup: RunSetup, seeds: Ints, log_sizes: LogSizes) -> None:
        self.setup, self.simulator = setup, setup.problem.simulator
        self.learner = cast(Learner, setup.choice.algorithm)
        self._environment = environment_of(setup.subject)
        if self._environment:
            refuse_options_that_set_the_state(setup.options)
        if self.simulator:
            refuse_options_by_state(setup.options)
            self.config = self._continuous_config(self.simulator)
            self.mdp = ring_layout(self.simulator, max(log_sizes.moves, self._memory()))
        else:
            self.mdp = setup.problem.mdp
            self.config = self._config()
        parameters = setup.choice.parameters
        initial, self._has_network = getattr(parameters, "initial", 0.0), getattr(parameters, "has_network", False)
        q = initial_q(self.mdp, setup.options, initial) if self.learner.learns is LearnedTable.Q else np.zeros(0)
        self.allocator = allocator = Allocator(self.mdp, seeds, self.config.longest_episode, q, self.simulator)
        self.run_state = RunState(
            agent=self._agent(allocator, initial),
            random=allocator.stream("world-random", StreamPurpose.WORLD),
            reward=allocator.given(mean_rewards(self.mdp, seeds)),
            gap=allocator.buffer(log_sizes.gap.shape[1]) if setup.drift else allocator.given(log_sizes.gap),
            moves=allocator.buffer(log_sizes.moves, dtype=STEP),
            totals=allocator.buffer(len(MEASURES)),
            log=allocator.kept("log", log_sizes.bins, log_sizes.measures),
            outside=allocator.buffer(1 if self._environment else 0, dtype=OUTSIDE),
            walk=allocator.per_pair("walk") if setup.drift else allocator.buffer(0),
        )
        self.run_state.agent.progress["state"] = NONE
        self.stops = np.zeros(len(seeds), np.int64)

    @property
    def size(self) -> int:
        """The bytes that the runs take, apart from the arrays that they share."""
        stores = self.allocator.stores(self.run_state).values()
        return sum(array.nbytes for kind, array in stores if kind is not ArrayKind.GIVEN)

    def advance(self, until: RunLimit, options: LoopOptions, were_best: Flags = UNWATCHED) -> None:
        stepper = self._stepper
        with one_blas_thread() if self._has_network else nullcontext():
            self._run_loop(until, options, were_best)
            while stepper and stepper.answer(self.stops):
                self._run_loop(until, options, were_best)

    def refresh(self) -> None:
        """Bring Q up to date, where the learner keeps it in another form."""
        self.learner.refresh(self.mdp.table, self.run_state.agent)

    def function(self) -> Approximator | None:
        """What the first run has learned, if that is a function of the state and not a table."""
        return None

    def values(self) -> Floats:
        """Each run's state values."""
        self.refresh()
        agent = self.run_state.agent
        return find_greedy_actions(self.mdp, agent.q, agent.pair_visits).values if len(agent.q[0]) else agent.values

    def policies(self) -> Floats:
        """The policy that each run would export."""
        self.refresh()
        agent = self.run_state.agent
        if self.learner.learns is LearnedTable.Q:
            return learned_policies(self.mdp, find_greedy_actions(self.mdp, agent.q, agent.pair_visits))
        return np.broadcast_to(agent.policy, (len(self.stops), self.mdp.pair_count))

    def _run_loop(self, until: RunLimit, options: LoopOptions, were_best: Flags) -> None:
        self.learner.loop(self.mdp.table, self.config, self.run_state, until, options, were_best, self.stops)

    @cached_property
    def _stepper(self) -> OutsideStepper | None:
        if not (own := self._environment):
            return None
        environments = [own] if self.is_alone else [own.another() for _ in self.stops]
        return OutsideStepper(environments, self.allocator.seeds, self.run_state, self.config.longest_episode)

    def _memory(self) -> int:
        """How many of the latest steps the learner refers back to."""
        whole = self.learner.whole_episodes
        return self.config.longest_episode // 2 + 1 if whole else self.learner.memory(self.setup.choice.parameters)

    def _longest_episode(self, usual: int) -> int:
        options, learner = self.setup.options, self.learner
        own_limit = getattr(self.setup.choice.parameters, "episode_limit", 0) if learner.whole_episodes else 0
        longest = options.max_episode_steps or own_limit or usual
        most = MAX_RING_STEPS if self.simulator else MAX_STORED_STEPS
        if learner.whole_episodes and options.max_episode_steps and longest > most:
            raise InputError(f"{learner.name} stores each episode, so cut them at {most:,} steps or fewer.")
        return min(longest, most) if learner.whole_episodes else longest

    def _continuous_config(self, simulator: Simulator) -> EpisodeConfig:
        no_starts, longest = np.zeros(0, np.int64), self._longest_episode(simulator.time_limit)
        typed = np.zeros(0, STEP)
        return EpisodeConfig(no_starts, np.zeros(0), no_starts, typed, longest, simulator.system, simulator.physics)

    def _config(self) -> EpisodeConfig:
        options, learner = self.setup.options, self.learner
        longest = self._longest_episode(self.mdp.time_limit)
        typed = experience_steps(self.mdp, options.experience)
        probabilities = start_probabilities(self.mdp, options, anywhere=learner.explores_starts)
        starts = np.flatnonzero(probabilities)
        cumulative = np.append(np.cumsum(probabilities[starts])[:-1], np.inf)
        parts = 1 << (len(starts).bit_length() + 3 * (len(starts) < 1000))
        guide = np.searchsorted(cumulative, np.arange(parts) / parts, side="right")
        longest, drift = max(longest, int(typed["time"].max(initial=0)) + 1), float(self.setup.drift)
        return EpisodeConfig(starts, cumulative, guide, typed, longest, drift=drift, last_step=self._last_step())

    def _last_step(self) -> int:
        """An episode goes on through a timed change, unless that change adds or removes states or actions."""
        step = self.setup.next_change
        return 0 if step == NEVER or same_layout(self.mdp, self.setup.at_step(step + 1).problem.mdp) else step

    def _agent(self, allocator: Allocator, initial: float) -> AgentState[Any]:
        learns, parameters, empty = self.learner.learns, self.setup.choice.parameters, allocator.buffer
        has_q, has_pairs = learns is LearnedTable.Q, learns is not LearnedTable.VALUES
        if learns is LearnedTable.VALUES:
            policy = allocator.given((uniform_policy(self.mdp) if self.simulator else self.setup.given_policy())[None])
        else:
            policy = empty(0) if has_q else allocator.per_pair("policy", fill=uniform_policy(self.mdp))
        values = None if has_q else initial_values(self.mdp, self.setup.options, initial)
        behaviour = self.setup.behaviour_policy()
        counts_visits = not has_q or follows_visits(getattr(parameters, "epsilon", 0))
        return AgentState(
            q=allocator.per_pair("q", fill=allocator.initial_q) if has_q else empty(0),
            policy=policy,
            pair_visits=allocator.per_pair("pair-visits", dtype=np.int64) if has_pairs else empty(0, dtype=np.int64),
            values=empty(0) if values is None else allocator.per_state("values", fill=values),
            visits=allocator.per_state("visits", dtype=np.int64) if counts_visits else empty(0, dtype=np.int64),
            last_greedy=allocator.buffer(self.mdp.state_count if has_q else 0, dtype=np.int32),
            probabilities=allocator.buffer(int(self.mdp.action_counts.max())),
            behaviour=empty(0) if behaviour is None else allocator.given(behaviour[None]),
            observations=self._observations(allocator),
            random=allocator.stream("agent-random", StreamPurpose.AGENT),
            settings=allocator.given(parameter_record(self.settings, gamma=self.mdp.gamma)),
            progress=allocator.buffer(dtype=PROGRESS),
            last_update=allocator.buffer(dtype=UPDATE),
            extra=self.learner.allocate(allocator, parameters),
        )

    @property
    def settings(self) -> FrozenModel:
        """The parameters that the rules read."""
        return self.setup.choice.parameters

    def _observations(self, allocator: Allocator) -> Floats:
        if self.simulator:
            return allocator.buffer(self.mdp.state_count, len(self.simulator.axes))
        return allocator.buffer(0, 0)


def learned_tables(batch: RunBatch) -> LearnedTables:
    """The tables that a snapshot shows, of the batch's first run."""
    learner, agent = batch.learner, row(batch.run_state.agent, 0)
    tables = _from_q(batch) if learner.learns is LearnedTable.Q else _from_values(batch)
    if learner.uncertainty:
        tables = replace(tables, uncertainty=learner.uncertainty(agent))
    if learner.beliefs:
        tables = replace(tables, beliefs=learner.beliefs(agent))
    if learner.traces and (traces := learner.traces(agent)).any():
        by_state = batch.mdp.per_state(np.maximum, traces) if learner.learns is LearnedTable.Q else traces.copy()
        tables = replace(tables, traces=by_state)
    return tables


def _from_q(batch: RunBatch) -> LearnedTables:
    mdp, agent, typed = batch.mdp, batch.run_state.agent, batch.setup.options.q
    found = find_greedy_actions(mdp, agent.q, agent.pair_visits)
    known, pair_known = (found.visits[0] > 0) | ~mdp.live, agent.pair_visits[0] > 0
    for name, actions in typed.items():
        known[state := mdp.state_named(name)] = True
        pair_known[[mdp.pair_named(state, action) for action in actions]] = True
    return LearnedTables(
        values=found.values[0],
        known=known,
        visits=found.visits[0],
        policy=learned_policies(mdp, found)[0],
        arrows=found.tied[0].astype(float),
        q=agent.q[0].copy(),
        pair_known=pair_known,
        pair_visits=agent.pair_visits[0].copy(),
    )


def _from_values(batch: RunBatch) -> LearnedTables:
    mdp, agent = batch.mdp, row(batch.run_state.agent, 0)
    known, policy = (agent.visits > 0) | ~mdp.live, agent.policy.copy()
    known[[mdp.state_named(name) for name in batch.setup.options.values]] = True
    pair_visits = agent.pair_visits.copy() if len(agent.pair_visits) else None
    return LearnedTables(agent.values.copy(), known, agent.visits.copy(), policy, policy, pair_visits=pair_visits)
