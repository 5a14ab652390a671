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

from rlsim.algorithms.actions import best_actions_changed
from rlsim.algorithms.agent import GIVEN, NONE, Agent
from rlsim.core.arrays import Flags, Floats, Ints, Record
from rlsim.core.progress import Stop, Until
from rlsim.mdp.sampling import draw_outcome, draw_reward
from rlsim.mdp.table import Table
from rlsim.numerics.compiling import at, kernel, rule, unaliased
from rlsim.numerics.hints import rarely
from rlsim.numerics.rows import row
from rlsim.numerics.streams import Stream, uniform

Act = Callable[[Table, Agent[Any], int], int]
Observe = Callable[[Table, Agent[Any], Record], int]
Update = Callable[[Table, Agent[Any], Record], None]

# What is measured of each episode, or of each step.
MEASURES = ("return", "discounted-return", "length", "optimal-action", "regret", "episodes")
RETURN, DISCOUNTED, LENGTH, OPTIMAL, REGRET, EPISODES = range(len(MEASURES))

TOO_LARGE = 1e100


class Course(NamedTuple):
    """What is the same for every run."""

    starts: Ints
    start_cumulative: Floats  # their chances, summed; the last is infinite, whatever rounding did
    start_guide: Ints  # for each equal part of [0, 1): the first start that a draw in it can fall on
    script: Record  # typed steps; with none, the world is sampled
    longest_episode: int


class Memory(NamedTuple):
    """All that makes up some runs, a row for each."""

    agent: Agent[Any]
    random: Stream  # the world's
    reward: Floats  # per outcome: its mean in this run
    gap: Floats  # per pair: V*(s) − Q*(s, a); empty if nothing is measured against it
    moves: Record  # the latest steps, in a ring whose length is a power of two
    tally: Floats  # the measures of the episode so far
    log: Floats  # [bin, measure]: sums over consecutive episodes or steps


class Orders(NamedTuple):
    """How one call is to run."""

    by_step: bool = False  # measure each step, not each episode
    measure: int = 0  # the one that is logged, where the log has one column and not one for each
    log_start: int = 0  # the count that the log's first bin begins at
    log_shift: int = 0  # a bin holds 2^shift counts
    watched: int = -2  # stop when this state is updated


Loop = Callable[[Table, Course, Memory, Until, Orders, Flags, Ints], None]


def episode_loop(act: Act, observe: Observe, update: Update, looks_ahead: bool, spreads: bool, pulls: bool) -> Loop:
    """Compile a learner's rules. One that `looks_ahead` picks A′ before it updates; one that `spreads` changes many
    states in an update; one that `pulls` arms is only given worlds whose every step ends its episode."""

    @kernel
    @unaliased
    def advance(
        shared: Table, course: Course, memory: Memory, until: Until, orders: Orders, were_best: Flags, stops: Ints
    ) -> None:
        for index in range(len(stops)):
            run = row(memory, index)
            table, agent, now = _with_rewards(shared, run.reward), run.agent, run.agent.now
            stop = Stop.REACHED if abs(agent.last.new) < TOO_LARGE else Stop.DIVERGED
            if now.state == NONE:
                _begin_episode(course, run)

            while now.ticks < until.ticks and stop == Stop.REACHED:
                moving = now.due == 0
                if not moving:
                    step = run.moves[_place(run, now.steps - 1)]
                elif rarely(now.steps >= until.steps or now.episodes >= until.episodes):
                    break
                elif rarely(0 < len(course.script) == now.typed):
                    stop = Stop.EXHAUSTED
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

                if looks_ahead and step.next_pair == NONE and not step.ended:
                    if moving and step.manner == GIVEN and not step.cut:  # the person who is driving picks A′
                        stop = Stop.NEEDS_INPUT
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
def one_update(table: Table, agent: Agent[Any], step: Record) -> int:
    """The `observe` of a learner that updates once after each step, and stores nothing."""
    return 1


@rule
def _with_rewards(table: Table, reward: Floats) -> Table:
    first_pair, first_outcome, probability, next_state, _, spread, ends = table
    return Table(first_pair, first_outcome, probability, next_state, reward, spread, ends)


@rule
def _place(run: Memory, number: int) -> int:
    """Where the step with this number, counted from 0, is kept."""
    return at(number & (len(run.moves) - 1))


@rule
def _begin_episode(course: Course, run: Memory) -> None:
    chosen = 0
    if len(course.starts) > 1:
        draw = uniform(run.random)
        chosen = course.start_guide[at(draw * len(course.start_guide))]
        while course.start_cumulative[at(chosen)] <= draw:
            chosen += 1
    now = run.agent.now
    now.state, now.pair, now.time, now.discount = course.starts[at(chosen)], NONE, 0, 1.0


@rule
def _typed_step(course: Course, run: Memory) -> Record:
    now = run.agent.now
    run.moves[_place(run, now.steps)] = course.script[now.typed]
    now.typed += 1
    step = run.moves[_place(run, now.steps)]
    step.manner = GIVEN
    return step


@rule
def _sampled_step(table: Table, course: Course, run: Memory, pair: int, pulls: bool) -> Record:
    now = run.agent.now
    outcome = draw_outcome(table, pair, run.random)
    reward, ended = draw_reward(table, outcome, run.random), pulls or table.ends[at(outcome)]
    step = run.moves[_place(run, now.steps)]
    step.state, step.pair, step.reward, step.next_state = now.state, pair, reward, table.next_state[at(outcome)]
    step.next_pair, step.outcome, step.manner = NONE, outcome, now.manner
    step.ended, step.cut = ended, (now.time + 1 >= course.longest_episode) & (not ended)
    return step


@rule
def _go_on(course: Course, run: Memory, step: Record, orders: Orders, pulls: bool) -> None:
    """Count a step, and leave the agent where the next begins."""
    now, over = run.agent.now, pulls or step.ended or step.cut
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
def _measure(run: Memory, step: Record, orders: Orders, each_step: bool) -> None:
    now, tally = run.agent.now, run.tally
    reward, gap = step.reward, run.gap[step.pair] if len(run.gap) > 0 else 0.0
    if each_step or now.time == 0:
        total, discounted, length, optimal, regret = reward, reward, 1.0, 1.0 if gap == 0 else 0.0, gap
    else:
        now.discount *= run.agent.settings.gamma
        total, discounted = tally[RETURN] + reward, tally[DISCOUNTED] + now.discount * reward
        length, optimal, regret = tally[LENGTH] + 1, tally[OPTIMAL], tally[REGRET] + gap
    if each_step or step.ended or step.cut:
        _log(run, (total, discounted, length, optimal, regret, 1.0 if step.ended else 0.0), orders)
    else:
        tally[RETURN], tally[DISCOUNTED], tally[LENGTH] = total, discounted, length
        tally[OPTIMAL], tally[REGRET] = optimal, regret


@rule
def _log(run: Memory, measures: tuple[float, ...], orders: Orders) -> None:
    count = run.agent.now.steps if orders.by_step else run.agent.now.episodes
    sums = run.log[at((count - orders.log_start) >> orders.log_shift)]
    if len(sums) == 1:
        sums[0] += measures[orders.measure]
    else:
        for column in range(len(MEASURES)):
            sums[column] += measures[column]


@rule
def _after_update(table: Table, agent: Agent[Any], orders: Orders, were_best: Flags, spreads: bool) -> Stop:
    state = agent.last.state
    if rarely(not abs(agent.last.new) < TOO_LARGE):
        return Stop.DIVERGED
    if rarely(state == orders.watched):
        return Stop.BREAKPOINT
    if rarely(len(were_best) > 0 and state != NONE):
        ranking = agent.q if len(agent.q) > 0 else agent.policy
        first, end = (0, len(table.first_pair) - 1) if spreads else (state, state + 1)
        for each in range(first, end):
            if best_actions_changed(table, ranking, were_best, each, 0.0):
                return Stop.BREAKPOINT
    return Stop.REACHED
