"""Checks a student's agent against a linear method, in a continuous world, on the same transitions.

Their estimates are compared, and not their weights, so the agent may make the same features itself, in any order.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rlsim.algorithms.engine.agent import NONE
from rlsim.algorithms.engine.episode_loop import LoopOptions
from rlsim.algorithms.engine.update_record import UpdateRecord
from rlsim.core.arrays import Floats
from rlsim.core.errors import InputError
from rlsim.core.explanation import Explanation, format_number
from rlsim.core.number_phrases import point_text
from rlsim.core.progress import ProgressCallback, RunLimit, StopReason
from rlsim.core.subject import Capability
from rlsim.numerics.nested_arrays import row
from rlsim.runs.continuous.ring import ObservationNames
from rlsim.runs.linear.sampled_run import LinearBatch
from rlsim.runs.setup import RunSetup
from rlsim.runs.tabular.run_batch import LogSizes
from rlsim.runs.user_agent.run import UserAgentBatch
from rlsim.runs.user_agent.verdict import AgentCheckResult, InconclusiveCheck, UpdateMismatch, differing

_ELSEWHERE = 4  # random states at which the estimates are compared after each step, besides S and S′
_AT_ONCE = 100  # steps in one request to the agent's process


class _Step(NamedTuple):
    move: tuple[float, ...]  # action, reward, next action, terminated, truncated
    points: Floats  # S, S′, and some others
    before: Floats  # the linear method's estimates [point, action]
    after: Floats


class _Walk:
    """The linear method's own steps. Its episodes start anywhere, or on mountain car none would reach the goal."""

    def __init__(self, model: RunSetup, weights: Floats | None) -> None:
        self._batch = batch = LinearBatch(model, np.array([model.options.seed]), LogSizes())
        self._run, self._random = row(batch.run_state, 0), np.random.default_rng(model.options.seed)
        self._sets_starts = model.subject.has(Capability.SIMULATOR)
        assert isinstance(batch.mdp.states, ObservationNames)
        batch.mdp.states.ring = self._run.agent.observations
        if weights is not None and weights.size == self._run.agent.extra.w.size:
            self._run.agent.extra.w[:] = weights
        batch.advance(RunLimit(ticks=0), LoopOptions())

    def steps(self, count: int) -> Iterator[_Step]:
        """It stops early if the method diverges."""
        batch, agent, space = self._batch, self._run.agent, self._batch.features.space
        actions, function = len(batch.mdp.action_names), batch.function()
        for _ in range(count):
            start, *others = self._random.uniform(space.low, space.high, (1 + _ELSEWHERE, len(space.axes)))
            if self._sets_starts and agent.progress.time == 0:
                agent.observations[agent.progress.state] = start
            batch.advance(RunLimit(steps=int(agent.progress.steps) + 1), LoopOptions())
            if batch.stops[0] == StopReason.DIVERGED:
                return
            step, earlier, function = self._run.moves[0], function, batch.function()
            points = np.array([agent.observations[step.state], agent.observations[step.next_state], *others])
            x, next_action = batch.features.at(points), NONE if step.next_pair == NONE else step.next_pair % actions
            move = step.pair % actions, step.reward, next_action, step.terminated, step.truncated
            yield _Step(move, points, *(x @ np.atleast_2d(each.weights).T for each in (earlier, function)))

    def describe(self) -> tuple[str, Explanation | None]:
        """Its last step, and the update that followed, if one did."""
        agent, learner = self._run.agent, self._batch.learner
        record = UpdateRecord(self._batch.mdp, agent, self._run.moves[0])
        move = record.move() + (record.next_action() if learner.needs_next_action else "")
        return move, learner.explain(record) if agent.last_update.tick == agent.progress.ticks else None


def check_function(setup: RunSetup, model: RunSetup, steps: int, progress: ProgressCallback) -> AgentCheckResult:
    """The linear method chooses the actions, and starts from the agent's weights if those can be read."""
    given = model.choice.parameters.model_dump()
    if given.get("replay") and given["buffer"] > 1:
        raise InputError("replay draws at random, so no two agents make the same updates. Give replay=0, or buffer=1.")
    yours = UserAgentBatch(setup, np.array([setup.options.seed]), LogSizes())
    yours.refresh()
    assert yours.estimator
    initial = yours.estimator.weights[0].copy() if yours.estimator.is_exact and given["weights"] == "0" else None
    walk, count, changes, endings = _Walk(model, initial), 0, 0, 0
    names = setup.choice.algorithm.title, model.choice.text
    while taken := list(walk.steps(min(_AT_ONCE, steps - count))):
        moves, points = np.array([step.move for step in taken], float), np.array([step.points for step in taken])
        for step, estimates in zip(taken, yours.teach(moves, points), strict=True):
            count += 1
            if differing(estimates, step.after).any():
                difference = _difference(step, estimates, _Walk(model, initial), count, model)
                return AgentCheckResult(*names, count, changes, difference, learned="estimates")
            changes, endings = changes + (step.before != step.after).any(), endings + bool(step.move[3])
        progress(count / steps)
        if len(taken) < _AT_ONCE:
            break
    if not changes:
        raise InconclusiveCheck(f"no estimate changed in {count:,} steps, so the check shows nothing. Give it more.")
    notes = [] if endings else ["No episode reached its end, so what the agent does when done is true went unchecked."]
    notes += ["Both then diverged. Try a smaller step size."] if count < steps else []
    return AgentCheckResult(*names, count, int(changes), None, learned="estimates", notes=tuple(notes))


def _difference(step: _Step, yours: Floats, replay: _Walk, count: int, model: RunSetup) -> UpdateMismatch:
    """In the estimate for the step's own state and action if that is wrong, and otherwise in the first that is."""
    wrong, predicts = differing(yours, step.after), model.choice.algorithm.predicts
    own = 0, 0 if predicts else int(step.move[0])
    point, action = own if wrong[own] else np.argwhere(wrong)[0].tolist()
    for _ in replay.steps(count):
        pass
    move, explanation = replay.describe()
    state = point_text(step.points[point])
    name = f"v̂{state}" if predicts else f"q̂({state}, {model.problem.dynamics.action_names[action]})"
    before, expected = float(step.before[point, action]), float(step.after[point, action])
    errors = (each for each in (explanation.working if explanation else ()) if each.result.symbol == r"\delta")
    working = tuple(f"Its error δ is {each.arithmetic(6)} = {format_number(each.result.value, 6)}." for each in errors)
    return UpdateMismatch(None, name, move, before, float(yours[point, action]), expected, None, working)
