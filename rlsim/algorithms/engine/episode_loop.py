"""The one loop that every learner runs in. It owns sampling, episode ends, time limits, typed experience and metrics.

A learner brings three rules:
- `act(table, agent, state)` picks a pair.
- `observe(table, agent, step)` stores what happened, and says how many updates are now due.
- `update(table, agent, step)` makes one of them.

Each turn of the loop is one tick: a move if no update is due, then an update if one is. It can stop after any tick,
so the same code serves one explained update and a hundred million a second.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from rlsim.algorithms.engine.action_selection import best_actions_changed
from rlsim.algorithms.engine.agent import GIVEN, NONE, AgentState
from rlsim.core.arrays import Flags, Floats, Ints, Record
from rlsim.core.progress import RunLimit, StopReason
from rlsim.mdp.sampling import sample_outcome, sample_reward
from rlsim.mdp.table import Table
from rlsim.numerics.branch_hints import rarely
from rlsim.numerics.jit import at, kernel, rule, unaliased
from rlsim.numerics.nested_arrays import row
from rlsim.numerics.random_streams import RandomStream, uniform

Act = Callable[[Table, AgentState[Any], int], int]
Observe = Callable[[Table, AgentState[Any], Record], int]
Update = Callable[[Table, AgentState[Any], Record], None]

# What is measured of each episode, or of each step.
MEASURES = ("return", "discounted-return", "length", "optimal-action", "regret", "episodes")
RETURN, DISCOUNTED, LENGTH, OPTIMAL, REGRET, EPISODES = range(len(MEASURES))

TOO_LARGE = 1e100


class EpisodeConfig(NamedTuple):
    """What is the same for every run."""

    starts: Ints
    start_cumulative: Floats  # their chances, summed; the last is infinite, whatever rounding did
    start_guide: Ints  # for each equal part of [0, 1): the first start that a draw in it can fall on
    script: Record  # typed steps; with none, the world is sampled
    longest_episode: int


class RunState(NamedTuple):
    """All that makes up some runs, a row for each."""

    agent: AgentState[Any]
    random: RandomStream  # the world's
    reward: Floats  # per outcome: its mean in this run
    gap: Floats  # per pair: V*(s) − Q*(s, a); empty if nothing is measured against it
    moves: Record  # the latest steps, in a ring whose length is a power of two
    tally: Floats  # the measures of the episode so far
    log: Floats  # [bin, measure]: sums over consecutive episodes or steps


class LoopOptions(NamedTuple):
    """How one call is to run."""

    by_step: bool = False  # measure each step, not each episode
    measure: int = 0  # the one that is logged, where the log has one column and not one for each
    log_start: int = 0  # the count that the log's first bin begins at
    log_shift: int = 0  # a bin holds 2^shift counts
    watched: int = -2  # stop when this state is updated


EpisodeLoop = Callable[[Table, EpisodeConfig, RunState, RunLimit, LoopOptions, Flags, Ints], None]


def episode_loop(
    act: Act, observe: Observe, update: Update, needs_next_action: bool, spreads: bool, pulls: bool
) -> EpisodeLoop:
    """Compile a learner's rules. See `Learner` for what the switches mean."""

    @kernel
    @unaliased
    def advance(
        shared: Table,
        course: EpisodeConfig,
        memory: RunState,
        until: RunLimit,
        orders: LoopOptions,
        were_best: Flags,
        stops: Ints,
    ) -> None:
        for index in range(len(stops)):
            run = row(memory, index)
            table, agent, now = _with_rewards(shared, run.reward), run.agent, run.agent.now
            stop = StopReason.REACHED if abs(agent.last.new) < TOO_LARGE else StopReason.DIVERGED
            if now.state == NONE:
                _begin_episode(course, run)

            while now.ticks < until.ticks and stop == StopReason.REACHED:
                moving = now.due == 0
                if not moving:
                    step = run.moves[_place(run, now.steps - 1)]
                elif rarely(now.steps >= until.steps or now.episodes >= until.episodes):
                    break
                elif rarely(0 < len(course.script) == now.typed):
                    stop = StopReason.EXHAUSTED
                    break
                else:
                    now.episode = now.episodes
                    if rarely(len(course.script) > 0):
                        step = _typed_step(course, run)
                    else:
                        pair = act(table, agent, now.state) if now.pair == NONE else now.pair
                        step = _sampled_step(table, course, run, pair, pulls)
                    _go_on(course, run, step, orders, pulls)
                    now.due = observe(table, agent, step)
                now.ticks += 1

                if needs_next_action and step.next_pair == NONE and not step.terminated:
                    if moving and step.choice_kind == GIVEN and not step.cut:  # the person who is driving picks A′
                        stop = StopReason.NEEDS_INPUT
                        break
                    step.next_pair = act(table, agent, step.next_state)
                    now.pair = NONE if step.cut else step.next_pair

                if now.due > 0:
                    now.due -= 1
                    update(table, agent, step)
                    agent.last.tick = now.ticks
                    stop = _after_update(table, agent, orders, were_best, spreads)
            stops[index] = stop.value

    return advance


@rule
def one_update(table: Table, agent: AgentState[Any], step: Record) -> int:
    """The `observe` of a learner that updates once after each step, and stores nothing."""
    return 1


@rule
def _with_rewards(table: Table, reward: Floats) -> Table:
    first_pair, first_outcome, probability, next_state, _, spread, ends = table
    return Table(first_pair, first_outcome, probability, next_state, reward, spread, ends)


@rule
def _place(run: RunState, number: int) -> int:
    """Where the step with this number, counted from 0, is kept."""
    return at(number & (len(run.moves) - 1))


@rule
def _begin_episode(course: EpisodeConfig, run: RunState) -> None:
    chosen = 0
    if len(course.starts) > 1:
        draw = uniform(run.random)
        chosen = course.start_guide[at(draw * len(course.start_guide))]
        while course.start_cumulative[at(chosen)] <= draw:
            chosen += 1
    now = run.agent.now
    now.state, now.pair, now.time, now.discount = course.starts[at(chosen)], NONE, 0, 1.0


@rule
def _typed_step(course: EpisodeConfig, run: RunState) -> Record:
    now = run.agent.now
    run.moves[_place(run, now.steps)] = course.script[now.typed]
    now.typed += 1
    step = run.moves[_place(run, now.steps)]
    step.choice_kind = GIVEN
    return step


@rule
def _sampled_step(table: Table, course: EpisodeConfig, run: RunState, pair: int, pulls: bool) -> Record:
    now = run.agent.now
    outcome = sample_outcome(table, pair, run.random)
    reward, terminated = sample_reward(table, outcome, run.random), pulls or table.ends[at(outcome)]
    step = run.moves[_place(run, now.steps)]
    step.state, step.pair, step.reward, step.next_state = now.state, pair, reward, table.next_state[at(outcome)]
    step.next_pair, step.outcome, step.choice_kind = NONE, outcome, now.choice_kind
    step.terminated, step.cut = terminated, (now.time + 1 >= course.longest_episode) & (not terminated)
    return step


@rule
def _go_on(course: EpisodeConfig, run: RunState, step: Record, orders: LoopOptions, pulls: bool) -> None:
    """Count a step, and leave the agent where the next begins."""
    now, over = run.agent.now, pulls or step.terminated or step.cut
    step.time, step.episode = now.time, now.episodes
    if run.log.shape[1] > 0:
        _measure(run, step, orders, pulls or orders.by_step)
    now.steps += 1
    if over:
        now.episodes += 1
        now.cut += step.cut
        _begin_episode(course, run)
    else:
        now.state, now.pair, now.time = step.next_state, NONE, now.time + 1


@rule
def _measure(run: RunState, step: Record, orders: LoopOptions, each_step: bool) -> None:
    now, tally = run.agent.now, run.tally
    reward, gap = step.reward, run.gap[step.pair] if len(run.gap) > 0 else 0.0
    if each_step or now.time == 0:
        total, discounted, length, optimal, regret = reward, reward, 1.0, 1.0 if gap == 0 else 0.0, gap
    else:
        now.discount *= run.agent.settings.gamma
        total, discounted = tally[RETURN] + reward, tally[DISCOUNTED] + now.discount * reward
        length, optimal, regret = tally[LENGTH] + 1, tally[OPTIMAL], tally[REGRET] + gap
    if each_step or step.terminated or step.cut:
        _log(run, (total, discounted, length, optimal, regret, 1.0 if step.terminated else 0.0), orders)
    else:
        tally[RETURN], tally[DISCOUNTED], tally[LENGTH] = total, discounted, length
        tally[OPTIMAL], tally[REGRET] = optimal, regret


@rule
def _log(run: RunState, measures: tuple[float, ...], orders: LoopOptions) -> None:
    count = run.agent.now.steps if orders.by_step else run.agent.now.episodes
    sums = run.log[at((count - orders.log_start) >> orders.log_shift)]
    if len(sums) == 1:
        sums[0] += measures[orders.measure]
    else:
        for column in range(len(MEASURES)):
            sums[column] += measures[column]


@rule
def _after_update(
    table: Table, agent: AgentState[Any], orders: LoopOptions, were_best: Flags, spreads: bool
) -> StopReason:
    state = agent.last.state
    if rarely(not abs(agent.last.new) < TOO_LARGE):
        return StopReason.DIVERGED
    if rarely(state == orders.watched):
        return StopReason.BREAKPOINT
    if rarely(len(were_best) > 0 and state != NONE):
        ranking = agent.q if len(agent.q) > 0 else agent.policy
        first, end = (0, len(table.first_pair) - 1) if spreads else (state, state + 1)
        for each in range(first, end):
            if best_actions_changed(table, ranking, were_best, each, 0.0):
                return StopReason.BREAKPOINT
    return StopReason.REACHED
