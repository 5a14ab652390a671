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
from rlsim.algorithms.engine.agent import GIVEN, NONE, AgentState, Step
from rlsim.algorithms.engine.changing_world import drift_means, end_episode_for_change
from rlsim.algorithms.engine.world_steps import TABLES, EpisodeConfig, Outcome, WorldRules
from rlsim.core.arrays import Flags, Floats, Ints, Record
from rlsim.core.progress import RunLimit, StopReason
from rlsim.mdp.table import Table
from rlsim.numerics.jit import at, kernel, rarely, rule, short_loops, unaliased
from rlsim.numerics.nested_arrays import put_record, row
from rlsim.numerics.random_streams import RandomStream

Act = Callable[[Table, AgentState[Any], int], int]
Observe = Callable[[Table, AgentState[Any], Record], int]
Update = Callable[[Table, AgentState[Any], Record], None]

# What is measured of each episode, or of each step.
MEASURES = ("return", "discounted-return", "length", "optimal-action", "regret", "episodes")
RETURN, DISCOUNTED, LENGTH, OPTIMAL, REGRET, EPISODES = range(len(MEASURES))

TOO_LARGE = 1e100


class RunState(NamedTuple):
    """The whole state of some runs. Each array has a row per run."""

    agent: AgentState[Any]
    random: RandomStream  # the world's
    reward: Floats  # per outcome: its mean in this run
    gap: Floats  # per pair: V*(s) − Q*(s, a); empty if nothing is measured against it
    moves: Record  # the latest steps, in a ring whose length is a power of two
    totals: Floats  # the measures of the episode so far
    log: Floats  # [bin, measure]: sums over consecutive episodes or steps
    outside: Record  # one record for an environment that Python steps between ticks, and otherwise none
    walk: Floats  # per pair: how far a bandit's means have drifted; empty if they do not drift


class LoopOptions(NamedTuple):
    """What one call of the loop measures, and where it pauses."""

    by_step: bool = False  # measure each step, not each episode
    measure: int = 0  # the one that is logged, where the log has one column and not one for each
    log_start: int = 0  # the count that the log's first bin begins at
    log_shift: int = 0  # a bin holds 2^shift counts
    watched: int = -2  # stop when this state is updated


EpisodeLoop = Callable[[Table, EpisodeConfig, RunState, RunLimit, LoopOptions, Flags, Ints], None]


def episode_loop(
    act: Act,
    observe: Observe,
    update: Update,
    needs_next_action: bool,
    updates_many_states: bool,
    is_bandit: bool,
    world: WorldRules = TABLES,
) -> EpisodeLoop:
    """Compile a learner's rules. See `Learner` for what the switches mean."""
    start_of, outcome_of = world

    @kernel
    @unaliased
    @short_loops
    def advance(
        shared: Table,
        config: EpisodeConfig,
        run_state: RunState,
        until: RunLimit,
        options: LoopOptions,
        were_best: Flags,
        stops: Ints,
    ) -> None:
        for index in range(len(stops)):
            run = row(run_state, index)
            table, agent, progress = _with_rewards(shared, run.reward), run.agent, run.agent.progress
            stop = StopReason.REACHED if abs(agent.last_update.new) < TOO_LARGE else StopReason.DIVERGED
            is_outside, varies = len(run.outside) > 0, config.drift > 0 or config.last_step > 0
            if progress.state == NONE:
                _begin_episode(progress, _outside_start(run) if is_outside else start_of(config, agent, run.random))

            while progress.ticks < until.ticks and stop == StopReason.REACHED:
                moving = progress.updates_due == 0
                if not moving:
                    step = run.moves[_ring_index(run, progress.steps - 1)]
                elif rarely(progress.steps >= until.steps or progress.episodes >= until.episodes):
                    break
                elif rarely(0 < len(config.typed_steps) == progress.typed):
                    stop = StopReason.EXHAUSTED
                    break
                else:
                    progress.episode = progress.episodes
                    if rarely(len(config.typed_steps) > 0):
                        step = _typed_step(config, run)
                    else:
                        pair = act(table, agent, progress.state) if progress.pair == NONE else progress.pair
                        if not rarely(is_outside):
                            outcome = outcome_of(table, config, agent, run.random, pair)
                            step = _new_step(config, run, pair, outcome, is_bandit)
                            if rarely(varies):
                                _vary(config, run, step)
                        elif run.outside[0].answered:
                            step = _outside_step(config, run, pair)
                        else:
                            progress.pair, stop = pair, StopReason.NEEDS_INPUT
                            break
                    if _count_step(run, step, options, is_bandit):
                        start = _outside_start(run) if rarely(is_outside) else start_of(config, agent, run.random)
                        _begin_episode(progress, start)
                    progress.updates_due = observe(table, agent, step)
                progress.ticks += 1

                if needs_next_action and step.next_pair == NONE and not step.terminated:
                    if (
                        moving and step.choice_kind == GIVEN and not step.truncated
                    ):  # the person who is driving picks A′
                        stop = StopReason.NEEDS_INPUT
                        break
                    step.next_pair = act(table, agent, step.next_state)
                    progress.pair = NONE if step.truncated else step.next_pair

                if progress.updates_due > 0:
                    progress.updates_due -= 1
                    update(table, agent, step)
                    agent.last_update.tick = progress.ticks
                    stop = _after_update(table, agent, options, were_best, updates_many_states)
            stops[index] = stop.value

    return advance


@rule
def one_update(table: Table, agent: AgentState[Any], step: Step) -> int:
    """The `observe` of a learner that updates once after each step, and stores nothing."""
    return 1


@rule
def _with_rewards(table: Table, reward: Floats) -> Table:
    first_pair, first_outcome, probability, next_state, _, spread, ends = table
    return Table(first_pair, first_outcome, probability, next_state, reward, spread, ends)


@rule
def _ring_index(run: RunState, number: int) -> int:
    """The index in the ring `run.moves` of the step with this number, counted from 0."""
    return at(number & (len(run.moves) - 1))


@rule
def _begin_episode(progress: Record, start: int) -> None:
    progress.state, progress.pair, progress.time, progress.discount = start, NONE, 0, 1.0


@rule
def _outside_start(run: RunState) -> int:
    return int(run.outside[0].start)


@rule
def _typed_step(config: EpisodeConfig, run: RunState) -> Record:
    progress = run.agent.progress
    put_record(run.moves, _ring_index(run, progress.steps), config.typed_steps[progress.typed])
    progress.typed += 1
    step = run.moves[_ring_index(run, progress.steps)]
    step.choice_kind = GIVEN
    return step


@rule
def _new_step(config: EpisodeConfig, run: RunState, pair: int, result: Outcome, is_bandit: bool) -> Record:
    progress, (outcome, reward, next_state, ends) = run.agent.progress, result
    step, terminated = run.moves[_ring_index(run, progress.steps)], is_bandit or ends
    step.state, step.pair, step.reward, step.next_state = progress.state, pair, reward, next_state
    step.next_pair, step.outcome, step.choice_kind = NONE, outcome, progress.choice_kind
    step.terminated, step.truncated = terminated, (progress.time + 1 >= config.longest_episode) & (not terminated)
    return step


@rule
def _vary(config: EpisodeConfig, run: RunState, step: Step) -> None:
    if config.drift > 0:
        drift_means(step, run.reward, run.walk, run.gap, config.drift, run.random)
    if run.agent.progress.steps + 1 == config.last_step:
        end_episode_for_change(step, run.agent.progress)


@rule
def _outside_step(config: EpisodeConfig, run: RunState, pair: int) -> Record:
    answer = run.outside[0]
    answer.answered = False
    step = _new_step(config, run, pair, (NONE, answer.reward, answer.next_state, answer.terminated), False)
    step.truncated |= answer.truncated and not answer.terminated
    return step


@rule
def _count_step(run: RunState, step: Step, options: LoopOptions, is_bandit: bool) -> bool:
    """Count a step, and return whether its episode is over. If it is not, the agent moves on to the next state."""
    progress, over = run.agent.progress, is_bandit or step.terminated or step.truncated
    step.time, step.episode = progress.time, progress.episodes
    if run.log.shape[1] > 0:
        _measure(run, step, options, is_bandit or options.by_step)
    progress.steps += 1
    if over:
        progress.episodes += 1
        progress.cut += step.truncated
    else:
        progress.state, progress.pair, progress.time = step.next_state, NONE, progress.time + 1
    return bool(over)


@rule
def _measure(run: RunState, step: Step, options: LoopOptions, each_step: bool) -> None:
    progress, totals = run.agent.progress, run.totals
    reward, gap = step.reward, run.gap[step.pair] if len(run.gap) > 0 else 0.0
    if each_step or progress.time == 0:
        total, discounted, length, optimal, regret = reward, reward, 1.0, 1.0 if gap == 0 else 0.0, gap
    else:
        progress.discount *= run.agent.settings.gamma
        total, discounted = totals[RETURN] + reward, totals[DISCOUNTED] + progress.discount * reward
        length, optimal, regret = totals[LENGTH] + 1, totals[OPTIMAL], totals[REGRET] + gap
    if each_step or step.terminated or step.truncated:
        _log(run, (total, discounted, length, optimal, regret, 1.0 if step.terminated else 0.0), options)
    else:
        totals[RETURN], totals[DISCOUNTED], totals[LENGTH] = total, discounted, length
        totals[OPTIMAL], totals[REGRET] = optimal, regret


@rule
def _log(run: RunState, measures: tuple[float, ...], options: LoopOptions) -> None:
    count = run.agent.progress.steps if options.by_step else run.agent.progress.episodes
    sums = run.log[at((count - options.log_start) >> options.log_shift)]
    if len(sums) == 1:
        sums[0] += measures[options.measure]
    else:
        sums[RETURN] += measures[RETURN]  # a loop would have to look each one up as it ran
        sums[DISCOUNTED] += measures[DISCOUNTED]
        sums[LENGTH] += measures[LENGTH]
        sums[OPTIMAL] += measures[OPTIMAL]
        sums[REGRET] += measures[REGRET]
        sums[EPISODES] += measures[EPISODES]


@rule
def _after_update(
    table: Table, agent: AgentState[Any], options: LoopOptions, were_best: Flags, updates_many_states: bool
) -> StopReason:
    state = agent.last_update.state
    if rarely(not abs(agent.last_update.new) < TOO_LARGE):
        return StopReason.DIVERGED
    if rarely(state == options.watched):
        return StopReason.BREAKPOINT
    if rarely(len(were_best) > 0 and state != NONE):
        ranking = agent.q if len(agent.q) > 0 else agent.policy
        first, end = (0, len(table.first_pair) - 1) if updates_many_states else (state, state + 1)
        for each in range(first, end):
            if best_actions_changed(table, ranking, were_best, each, 0.0):
                return StopReason.BREAKPOINT
    return StopReason.REACHED
