"""Gradient Monte Carlo (Sutton and Barto, section 9.3), with ordinary importance sampling where it is off-policy."""

import numpy as np

from rlsim.algorithms.engine import Explanation, Step, Table, UpdateRecord, rule
from rlsim.algorithms.engine.agent import importance_ratio
from rlsim.algorithms.engine.allocator import record_dtype
from rlsim.algorithms.engine.return_explanation import backward_step_phrase
from rlsim.algorithms.features.vectors import add, dot, state_features
from rlsim.algorithms.linear import defaults
from rlsim.algorithms.linear.expectation import ExpectedUpdate, PredictionProblem
from rlsim.algorithms.linear.explanation import LinearRecord
from rlsim.algorithms.linear.learner import LinearPrediction
from rlsim.algorithms.linear.parameters import (
    PredictionParameters,
)
from rlsim.algorithms.linear.state import (
    LinearAgent,
    record,
    step_size,
)
from rlsim.core.arrays import Record
from rlsim.core.explanation import Equation, Term, TermRole
from rlsim.numerics.jit import at

PSEUDOCODE = (
    "v̂(s) = w·x(s)",
    "For each episode:",
    "  Play it to the end",
    "  G ← 0; ρ ← 1",
    "  For each step, from last to first:",
    "    G ← R + γ G; ρ ← ρ π(A|S) / b(A|S)",
    "    w ← w + α ρ [G − v̂(S)] x(S)",
)

_VISIT = record_dtype(state=np.uint32, pair=np.uint32, reward=float)


@rule
def observe(table: Table, agent: LinearAgent[Record], step: Step) -> int:
    visit = agent.extra.own[at(step.time)]
    visit.state, visit.pair, visit.reward = step.state, step.pair, step.reward
    if not (step.terminated or step.truncated):
        return 0
    agent.extra.operands.g, agent.extra.operands.rho = 0.0, 1.0
    return int(step.time + 1)


@rule
def update(table: Table, agent: LinearAgent[Record], step: Step) -> None:
    w, so_far, visit = agent.extra.w, agent.extra.operands, agent.extra.own[at(agent.progress.updates_due)]
    x, alpha, next_g = state_features(agent, visit.state), step_size(agent), so_far.g
    so_far.g = visit.reward + agent.settings.gamma * next_g
    so_far.rho *= importance_ratio(agent, visit.pair)
    old = dot(w, x)
    add(w, alpha * so_far.rho * (so_far.g - old), x)
    record(agent, visit, old, alpha, so_far.g, next_g)


def expected(problem: PredictionProblem, parameters: PredictionParameters) -> ExpectedUpdate:
    return ExpectedUpdate(problem.weighted(problem.x), problem.weighted(problem.true_values))


def explain(update: UpdateRecord) -> Explanation:
    time = int(update.agent.progress.updates_due)
    last = LinearRecord(update, update.agent.extra.own[time])
    g, later = Term("G", update.update.target, TermRole.SOURCE), Term("G", update.update.next_value)
    total = Equation(g, "$reward + $gamma * $later", last.terms | {"later": later})
    sentence = f"{backward_step_phrase(update, time)} {update.name(last.step.state)} was followed by the return G."
    change = last.alpha * last.operands.rho * last.delta * last.x
    return last.explanation(sentence, 6, f"$alpha * {last.rho}[$g - $old] * $x", change, {"x": last.x}, (total,), g=g)


GRADIENT_MC = LinearPrediction(
    name="gradient-mc",
    title="Gradient Monte Carlo",
    summary="Moves the weights toward each return, and so finds the best fit that the features allow.",
    parameters=PredictionParameters,
    pseudocode=PSEUDOCODE,
    backup="state:S action state action ... end",
    observe=observe,
    update=update,
    expected=expected,
    explain=explain,
    move_line=2,
    operands=("rho", "g"),
    allocate_own=lambda allocator, parameters, features: allocator.buffer(allocator.longest_episode, dtype=_VISIT),
    automatic_alpha=defaults.monte_carlo_alpha,
    whole_episodes=True,
)
