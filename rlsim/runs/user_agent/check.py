"""Checks a student's agent against a built-in algorithm, update by update, on the same transitions."""

from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from rlsim.algorithms.catalogue import ALGORITHMS, choose
from rlsim.algorithms.engine.agent import NONE
from rlsim.algorithms.engine.episode_loop import LoopOptions
from rlsim.algorithms.engine.update_record import UpdateRecord
from rlsim.core.algorithm import Algorithm
from rlsim.core.arrays import Flags, Floats
from rlsim.core.errors import InputError
from rlsim.core.explanation import Explanation, TableEntry, distinguishing_digits, format_number
from rlsim.core.progress import ProgressCallback, RunLimit
from rlsim.numerics.nested_arrays import row
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.setup import RunSetup
from rlsim.runs.start import check_fit
from rlsim.runs.tabular.run_batch import LogSizes, RunBatch
from rlsim.runs.user_agent.act_check import act_fault
from rlsim.runs.user_agent.run import UserAgentBatch

DEFAULT_STEPS, MAX_STEPS = 2_000, 1_000_000
TOLERANCE = 1e-9  # of the larger of 1 and the number: another order of arithmetic rounds differently

REFERENCES = "q-learning", "sarsa", "expected-sarsa", "mc-on-policy", "td-prediction", "mc-prediction"
_OTHER_DISCOUNT = 0.9
_LONGEST_EPISODE = 200  # so that a method that waits for an episode's end makes some updates


class InconclusiveCheck(InputError):
    """The agent ran, but nothing happened that could tell a right one from a wrong one."""


@dataclass(frozen=True)
class UpdateMismatch:
    entry: TableEntry
    name: str  # of the entry: "Q(2,0, up)"
    move: str  # the transition, in words
    before: float
    yours: float
    expected: float
    explanation: Explanation | None  # of the built-in's update of this entry, if it made one


@dataclass(frozen=True)
class AgentCheckResult:
    """The outcome of a check. `difference` is None if the tables were the same after every step."""

    agent: str
    reference: str  # as `-a` takes it
    steps: int
    changes: int  # the steps after which the tables agreed, and were not what they had been
    difference: UpdateMismatch | None
    other_discount: float | None = None  # under which the difference showed, if not under the world's own
    act_fault: str | None = None  # what is wrong with `act`: empty if nothing is, and None if it was not checked

    @property
    def agrees(self) -> bool:
        return self.difference is None and not self.act_fault

    @property
    def verdict(self) -> str:
        if self.difference:
            where = f"at step {self.steps:,}, in {self.difference.name}"
            when = f", if γ is {self.other_discount}" if self.other_discount else ""
            return f"{self.agent} first differs from {self.reference} {where}{when}."
        if self.act_fault:
            return f"{self.agent} learns as {self.reference} does, but its act {self.act_fault}"
        steps = f"{self.steps:,} steps, {self.changes:,} of which changed the table"
        return f"{self.agent} agrees with {self.reference} after each of {steps}."

    @property
    def details(self) -> list[str]:
        """The step, and both numbers, to as many digits as tell them apart."""
        if not (found := self.difference):
            return ["Its act favours the best actions, as it should."] if self.act_fault == "" else []
        digits = distinguishing_digits((found.yours, found.expected), range(6, 17)) or 17
        equation = found.explanation.equation if found.explanation else None
        working = f" = {equation.arithmetic(6)}" if equation else ", as before"
        return [
            found.move,
            f"{self.agent}: {format_number(found.yours, digits)}, from {format_number(found.before, digits)}",
            f"{self.reference}: {format_number(found.expected, digits)}{working}",
            *([f"Also, its act {self.act_fault}"] if self.act_fault else []),
        ]

    def __str__(self) -> str:
        return "\n".join([self.verdict, *self.details])


def references_for(agent: Algorithm) -> list[Algorithm]:
    """The built-in algorithms that keep the same kind of table."""
    return [ALGORITHMS[name] for name in REFERENCES if ALGORITHMS[name].predicts == agent.predicts]


def check_settings(against: str, steps: int) -> None:
    if not 1 <= steps <= MAX_STEPS:
        raise InputError(f"steps: should be from 1 to {MAX_STEPS:,}, not {steps}.")
    if (name := choose(against).algorithm.name) not in REFERENCES:
        raise InputError(f"an agent cannot be checked against {name}. Choose from {', '.join(REFERENCES)}.")


def check_against(
    setup: RunSetup, against: str, steps: int, progress: ProgressCallback, act: bool = True
) -> AgentCheckResult:
    """Check the agent's `learn`, and then its `act` if it has one. Where ε is set to 0 by name, it need not explore."""
    check_settings(against, steps)
    checked = check_updates(setup, against, steps, progress)
    if not act or setup.choice.algorithm.predicts:
        return checked
    typed = (choice.parameters.model_dump(exclude_unset=True) for choice in (setup.choice, choose(against)))
    may_be_greedy = any(parameters.get("epsilon") == 0 for parameters in typed)
    return replace(checked, act_fault=act_fault(_with_short_episodes(setup), may_be_greedy))


def _with_short_episodes(setup: RunSetup) -> RunSetup:
    setup = setup.changed(max_episode_steps=setup.options.max_episode_steps or _LONGEST_EPISODE)
    check_fit(setup)  # of the new setup, which looks the agent up afresh and may find it closed
    return setup


def check_updates(setup: RunSetup, against: str, steps: int, progress: ProgressCallback) -> AgentCheckResult:
    """Compare the tables after each step. γ = 1 would hide a forgotten discount, and γ = 0 a wrong next value, so an
    agent that agrees in such a world is checked with another γ too."""
    if 0 < setup.problem.mdp.gamma < 1:
        return _check(setup, against, steps, progress)
    checked = _check(setup, against, steps, lambda share: progress(share / 2))
    if not checked.agrees:
        return checked
    discounted = setup.changed(CompiledWorld(setup.subject.changed(gamma=_OTHER_DISCOUNT), setup.options.seed))
    again = _check(discounted, against, steps, lambda share: progress((1 + share) / 2))
    return checked if again.agrees else replace(again, other_discount=_OTHER_DISCOUNT)


def _check(setup: RunSetup, against: str, steps: int, progress: ProgressCallback) -> AgentCheckResult:
    """The built-in chooses the actions, starts from the agent's own table, and takes those of its parameters that have
    the same names."""
    setup = _with_short_episodes(setup)
    model = setup.changed(algorithms=(reference_text(setup, against),))
    yours = UserAgentBatch(setup, np.array([setup.options.seed]), LogSizes())
    yours.refresh()
    initial = yours.table.copy()
    walk = _reference_batch(model, initial, LogSizes(moves=1 << steps.bit_length()))
    walk.advance(RunLimit(steps=steps), LoopOptions())
    typed_steps = walk.run_state.moves[0, : walk.run_state.agent.progress["steps"][0]]
    yours.config = yours.config._replace(typed_steps=typed_steps)
    theirs, changes, difference = _reference_batch(model, initial, LogSizes()), 0, None
    for count in range(1, len(typed_steps) + 1):
        before = _table(theirs).copy()
        for batch in yours, theirs:
            batch.advance(RunLimit(steps=count), LoopOptions())
        yours.refresh()
        if _differing(yours.table[0], _table(theirs)).any():
            difference = _difference(
                yours.table[0], _table(theirs), _reference_batch(model, initial, LogSizes()), count
            )
            break
        changes += bool((before != _table(theirs)).any())
        progress(count / len(typed_steps))
    if not (difference or changes):
        raise InconclusiveCheck(
            f"no value changed in {len(typed_steps):,} steps, so the check shows nothing. Give it more steps, or a "
            "world whose rewards come sooner, such as cliff-walking."
        )
    return AgentCheckResult(setup.choice.algorithm.title, model.choice.text, count, changes, difference)


def reference_text(setup: RunSetup, against: str) -> str:
    """The built-in's text. A parameter that `against` gives comes before the agent's."""
    agent, asked = setup.choice.algorithm, choose(against)
    if asked.algorithm not in (fitting := references_for(agent)):
        keeps = "has no act, and so learns state values" if agent.predicts else "learns action values"
        raise InputError(f"{agent.title} {keeps}. Check it against {', '.join(each.name for each in fitting)}.")
    typed = asked.parameters.model_dump(exclude_unset=True)
    shared = asked.parameters.model_dump().keys() - typed.keys()
    own = {key: value for key, value in setup.choice.parameters.model_dump().items() if key in shared}
    return choose(against, **own).text


def _reference_batch(model: RunSetup, initial: Floats, log_sizes: LogSizes) -> RunBatch:
    batch = RunBatch(model, np.array([model.options.seed]), log_sizes)
    _table(batch)[:] = initial[0]
    return batch


def _table(batch: RunBatch) -> Floats:
    agent = batch.run_state.agent
    return cast(Floats, agent.values[0] if batch.learner.predicts else agent.q[0])


def _differing(yours: Floats, expected: Floats) -> Flags:
    return ~(np.abs(yours - expected) <= TOLERANCE * np.maximum(1, np.abs(expected)))


def _difference(yours: Floats, expected: Floats, replay: RunBatch, count: int) -> UpdateMismatch:
    """Replay the built-in's updates at this step, to find the first that the agent got wrong. Failing that, the agent
    changed an entry that the built-in left alone."""
    replay.advance(RunLimit(steps=count - 1), LoopOptions())
    mdp, run, predicts = replay.mdp, row(replay.run_state, 0), replay.learner.predicts
    record = UpdateRecord(mdp, run.agent, run.moves[0])
    before, wrong = _table(replay).copy(), _differing(yours, expected)
    place, explanation = int(wrong.argmax()), None
    while not explanation and (run.agent.progress.steps < count or run.agent.progress.updates_due > 0):
        replay.advance(RunLimit(ticks=int(run.agent.progress.ticks) + 1), LoopOptions())
        last = run.agent.last_update
        updated = int(last.state if predicts else last.pair)
        made = last.tick == run.agent.progress.ticks and last.state != NONE
        if made and wrong[updated] and _table(replay)[updated] == expected[updated]:  # the entry's last, of several
            place, explanation = updated, replay.learner.explain(record)
    entry = TableEntry(place) if predicts else record.entry(place)
    name = f"{'V' if predicts else 'Q'}({record.name(entry.state, entry.pair)})"
    move = record.move() + (record.next_action() if replay.learner.needs_next_action else "")
    numbers = float(before[place]), float(yours[place]), float(expected[place])
    return UpdateMismatch(entry, name, move, *numbers, explanation)
