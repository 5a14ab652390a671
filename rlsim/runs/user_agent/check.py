"""Checks a student's agent against a built-in algorithm, update by update, on the same transitions."""

from dataclasses import replace
from typing import cast

import numpy as np

from rlsim.algorithms.catalogue import ALGORITHMS, choose, with_defaults
from rlsim.algorithms.engine.agent import NONE
from rlsim.algorithms.engine.episode_loop import LoopOptions
from rlsim.algorithms.engine.update_record import UpdateRecord
from rlsim.algorithms.linear.defaults import continuous_features
from rlsim.core.algorithm import Algorithm
from rlsim.core.arrays import Floats
from rlsim.core.errors import InputError
from rlsim.core.explanation import TableEntry
from rlsim.core.progress import ProgressCallback, RunLimit
from rlsim.core.subject import Capability, Subject
from rlsim.numerics.nested_arrays import row
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.setup import RunSetup
from rlsim.runs.start import check_fit
from rlsim.runs.tabular.run_batch import LogSizes, RunBatch
from rlsim.runs.user_agent.act_check import act_fault
from rlsim.runs.user_agent.function_check import check_function
from rlsim.runs.user_agent.run import UserAgentBatch
from rlsim.runs.user_agent.verdict import AgentCheckResult, InconclusiveCheck, UpdateMismatch, differing

DEFAULT_STEPS, MAX_STEPS = 2_000, 1_000_000

TABULAR = "q-learning", "sarsa", "expected-sarsa", "mc-on-policy", "td-prediction", "mc-prediction"
LINEAR = (
    "semi-gradient-q-learning",
    "semi-gradient-sarsa",
    "true-online-sarsa",
    "semi-gradient-td",
    "true-online-td",
    "gradient-mc",
)
REFERENCES = TABULAR + LINEAR
# A tabular method's name stands for its linear twin in a continuous world.
_TWINS = {
    "q-learning": "semi-gradient-q-learning",
    "sarsa": "semi-gradient-sarsa",
    "td-prediction": "semi-gradient-td",
    "mc-prediction": "gradient-mc",
}
_OTHER_DISCOUNT = 0.9
_LONGEST_EPISODE = 200  # so that a method that waits for an episode's end makes some updates
_LONGEST_FROM_ANYWHERE = 50  # in a continuous world of rlsim's own, so that some start near an end


def references_for(agent: Algorithm, subject: Subject) -> list[Algorithm]:
    """The built-in algorithms that learn the same kind of estimates as the agent does here."""
    names = LINEAR if subject.has(Capability.OBSERVATIONS) else TABULAR
    return [ALGORITHMS[name] for name in names if ALGORITHMS[name].predicts == agent.predicts]


def usual_world(against: str) -> str:
    """The world to check on, where none is named."""
    return "mountain-car" if against.partition(":")[0].strip().lower() in LINEAR else "four-by-three"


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
    if setup.problem.simulator:
        setup = setup.changed(algorithms=(with_defaults(setup.options.algorithms[0], setup.problem.simulator),))
    checked = check_updates(setup, against, steps, progress)
    if not act or setup.choice.algorithm.predicts:
        return checked
    typed = (choice.parameters.model_dump(exclude_unset=True) for choice in (setup.choice, choose(against)))
    may_be_greedy = any(parameters.get("epsilon") == 0 for parameters in typed)
    if world := setup.problem.simulator:  # where every step costs, estimates that start at 0 are exploration enough
        may_be_greedy |= world.costly_steps and setup.choice.parameters.model_dump().get("epsilon", 0) == 0
    return replace(checked, act_fault=act_fault(_with_short_episodes(setup), may_be_greedy))


def _with_short_episodes(setup: RunSetup, longest: int = _LONGEST_EPISODE) -> RunSetup:
    setup = setup.changed(max_episode_steps=setup.options.max_episode_steps or longest)
    check_fit(setup)  # of the new setup, which looks the agent up afresh and may find it closed
    return setup


def check_updates(setup: RunSetup, against: str, steps: int, progress: ProgressCallback) -> AgentCheckResult:
    """Compare the tables after each step. γ = 1 would hide a forgotten discount, and γ = 0 a wrong next value, so an
    agent that agrees in such a world is checked with another γ too."""
    if 0 < setup.problem.dynamics.gamma < 1:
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
    setup = _with_short_episodes(
        setup, _LONGEST_FROM_ANYWHERE if setup.subject.has(Capability.SIMULATOR) else _LONGEST_EPISODE
    )
    model = setup.changed(algorithms=(reference_text(setup, against),))
    if setup.problem.simulator:
        return check_function(setup, model, steps, progress)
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
        if differing(yours.table[0], _table(theirs)).any():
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
    world, (name, colon, listed) = setup.problem.simulator, against.partition(":")
    against = _TWINS.get(name.strip().lower(), name) + colon + listed if world else against
    agent, asked = setup.choice.algorithm, choose(against)
    if asked.algorithm not in (fitting := references_for(agent, setup.subject)):
        keeps = "has no act, and so learns state values" if agent.predicts else "learns action values"
        keeps += " in a continuous world" if world else " in a table"
        raise InputError(f"{agent.title} {keeps}. Check it against {', '.join(each.name for each in fitting)}.")
    typed = asked.parameters.model_dump(exclude_unset=True)
    shared = asked.parameters.model_dump().keys() - typed.keys()
    own = (continuous_features(world) if world else {}) | setup.choice.parameters.model_dump()
    return choose(against, **{key: value for key, value in own.items() if key in shared}).text


def _reference_batch(model: RunSetup, initial: Floats, log_sizes: LogSizes) -> RunBatch:
    batch = RunBatch(model, np.array([model.options.seed]), log_sizes)
    _table(batch)[:] = initial[0]
    return batch


def _table(batch: RunBatch) -> Floats:
    agent = batch.run_state.agent
    return cast(Floats, agent.values[0] if batch.learner.predicts else agent.q[0])


def _difference(yours: Floats, expected: Floats, replay: RunBatch, count: int) -> UpdateMismatch:
    """Replay the built-in's updates at this step, to find the first that the agent got wrong. Failing that, the agent
    changed an entry that the built-in left alone."""
    replay.advance(RunLimit(steps=count - 1), LoopOptions())
    mdp, run, predicts = replay.mdp, row(replay.run_state, 0), replay.learner.predicts
    record = UpdateRecord(mdp, run.agent, run.moves[0])
    before, wrong = _table(replay).copy(), differing(yours, expected)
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
