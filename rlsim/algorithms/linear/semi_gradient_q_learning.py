"""Semi-gradient Q-learning, with experience replay if it is asked for (Watkins, 1989; Lin, 1992)."""

from dataclasses import replace
from typing import Annotated, NamedTuple

from pydantic import Field

from rlsim.algorithms import default_parameters
from rlsim.algorithms.engine import Explanation, Step, Table, UpdateRecord, rule
from rlsim.algorithms.engine.action_selection import max_value
from rlsim.algorithms.engine.agent import STEP
from rlsim.algorithms.engine.allocator import Allocator
from rlsim.algorithms.features.feature_map import FeatureMap
from rlsim.algorithms.features.vectors import add, dot, pair_features
from rlsim.algorithms.linear import defaults
from rlsim.algorithms.linear.explanation import LinearRecord
from rlsim.algorithms.linear.learner import LinearControl
from rlsim.algorithms.linear.parameters import (
    ControlParameters,
)
from rlsim.algorithms.linear.state import (
    LinearAgent,
    record,
    set_action_values,
    step_size,
)
from rlsim.core.arrays import Record
from rlsim.core.explanation import Term, TermRole
from rlsim.core.model import Knob
from rlsim.numerics.jit import at
from rlsim.numerics.nested_arrays import put_record
from rlsim.numerics.random_streams import RandomStream, StreamPurpose, random_index

PSEUDOCODE = (
    "q̂(s, a) = w·x(s, a)",
    "For each step:",
    "  Choose A, $exploration",
    "  Take A; see R and S′",
    "  δ ← R + γ max_{a} q̂(S′, a) − q̂(S, A)",
    "  w ← w + α δ x(S, A)",
    lambda settings: "  Do the same for $replay stored steps" if settings.replay else "",
)


class Parameters(ControlParameters):
    replay: Annotated[int, Knob("", (0, 32), main=True, zero="none")] = Field(
        default=0, ge=0, le=100_000, title="Replay", description="How many stored steps it learns from after each move."
    )
    buffer: Annotated[int, Knob("", (10, 100_000), log=True)] = Field(
        default=10_000, ge=1, le=250_000, title="Replay buffer", description="How many of the latest steps it stores."
    )

    @property
    def stored_steps(self) -> int:
        return self.buffer if self.replay else 1

    def idle_knobs(self) -> dict[str, str]:
        return super().idle_knobs() | ({} if self.replay else {"buffer": "replay is above 0"})


class StoredSteps(NamedTuple):
    steps: Record  # a ring
    counts: Record  # how many were ever `stored`, and the place of the one that is `used` by this update
    random: RandomStream


def allocate(allocator: Allocator, parameters: Parameters, features: FeatureMap) -> StoredSteps:
    return StoredSteps(
        allocator.buffer(parameters.stored_steps, dtype=STEP),
        allocator.record(stored=int, used=int),
        allocator.stream("replay-random", StreamPurpose.BATCHES),
    )


@rule
def observe(table: Table, agent: LinearAgent[StoredSteps], step: Step) -> int:
    steps, counts, _ = agent.extra.own
    counts.used = at(counts.stored) % at(len(steps))
    put_record(steps, at(counts.used), step)
    counts.stored += 1
    return 1 + int(agent.settings.replay)


@rule
def update(table: Table, agent: LinearAgent[StoredSteps], latest: Step) -> None:
    w, (steps, counts, random), alpha = agent.extra.w, agent.extra.own, step_size(agent)
    if agent.progress.updates_due < agent.settings.replay:
        counts.used = random_index(random, min(counts.stored, len(steps)))
    step, next_value = steps[at(counts.used)], 0.0
    if not step.terminated:
        first, end = set_action_values(table, agent, step.next_state)
        next_value = max_value(agent.q, first, end)
    x = pair_features(agent, step.state, step.pair)
    old, target = dot(w, x), step.reward + agent.settings.gamma * next_value
    add(w, alpha * (target - old), x)
    record(agent, step, old, alpha, target, next_value)


def explain(update: UpdateRecord) -> Explanation:
    agent, (steps, counts, _) = update.agent, update.agent.extra.own
    update = replace(update, step=steps[counts.used])
    last, replayed = LinearRecord(update), agent.progress.updates_due < agent.settings.replay
    error = last.error(next_value=Term(r"\max_a \hat{q}(S', a)", update.update.next_value, TermRole.SOURCE))
    sentence, change = ("Replayed: " if replayed else "") + update.move(), last.alpha * last.delta * last.x
    line = 6 if replayed else 5
    return last.explanation(
        sentence, line, "$alpha * $delta * $x", change, {"x": last.x}, (error,), update.next_state()
    )


SEMI_GRADIENT_Q_LEARNING = LinearControl(
    name="semi-gradient-q-learning",
    title="Semi-gradient Q-learning",
    summary="Q-learning with weights in the place of a table. It is off-policy, so with some features it diverges.",
    parameters=Parameters,
    defaults=defaults.like_tabular(default_parameters.q_learning),
    pseudocode=PSEUDOCODE,
    backup="action:S,A state:R,S′ max",
    observe=observe,
    update=update,
    explain=explain,
    move_line=3,
    allocate_own=allocate,
    memory=lambda parameters: parameters.stored_steps,
)
