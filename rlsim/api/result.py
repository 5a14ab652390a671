"""The values and the policy that `solve` and `run` return."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import compress
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from rlsim.api.display.policy_summary import policy_summary
from rlsim.api.display.report import DrawableReport, TableData
from rlsim.api.display.state_mapping import PolicyMapping, QMapping, ValueMapping
from rlsim.api.world import World
from rlsim.core.arrays import Floats
from rlsim.core.errors import InputError
from rlsim.core.explanation import format_number
from rlsim.core.phrases import count_phrase
from rlsim.files.formats.policy_file import policy_text
from rlsim.files.formats.values_and_policy import ResultTables
from rlsim.files.tables.writer import CellValue
from rlsim.mdp.exact.differential import average_reward, differential_solution
from rlsim.mdp.exact.evaluate import evaluate
from rlsim.mdp.exact.finite_horizon import FiniteHorizon
from rlsim.mdp.exact.soft import kl_divergence
from rlsim.mdp.solution import Solution
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.shaping_effect import shaping_effect
from rlsim.worlds.changes import stage_name

if TYPE_CHECKING:
    from rlsim.api.linear_fit import Fit
    from rlsim.api.web_page import WebPage
    from rlsim.drawing.export.figure import Figure
    from rlsim.runs.history import History
    from rlsim.runs.snapshot import Snapshot

_MAX_WEIGHTS_SHOWN = 24
_ROUNDING = 1e-6  # of an exact value in a large world


class Result(DrawableReport):
    """Values and a policy: `values["3,0"]`, `policy["3,0"]`, `q["3,0"]["up"]`. As JSON it is a policy file."""

    file_format = "policy"

    def __init__(
        self, world: World, tables: ResultTables, snapshot: "Snapshot | None" = None, history: "History | None" = None
    ) -> None:
        self.world = world
        self.snapshot = snapshot  # the run's last moment; none for the exact answer
        self._tables, self._recorded = tables, history
        self.values = ValueMapping(tables.mdp, tables.values)
        self.policy = PolicyMapping(tables.mdp, tables.policy)  # by state: an action, or several with probabilities
        self.q = None if tables.q is None else QMapping(tables.mdp, tables.q)  # not every algorithm keeps action values
        self.source = dict(tables.source)  # the algorithm, its parameters, the seed and the length of the run

    @property
    def history(self) -> dict[str, Floats]:
        """A learner's `return` and `length` in each finished episode, or a planner's `residual` in each sweep."""
        return self._history().curves if self.snapshot else {}

    @property
    def policies(self) -> list[PolicyMapping]:
        """The policies that policy iteration went through, the first included. Other algorithms have none."""
        has_phases = self.snapshot and self.snapshot.setup.choice.algorithm.phases
        return [PolicyMapping(self._tables.mdp, each) for each in self._history().policies] if has_phases else []

    @property
    def weights(self) -> Floats | None:
        """A linear method's: one for each feature, in a row for each action where each action has its own."""
        return getattr(self.snapshot and self.snapshot.function, "weights", None)

    @cached_property
    def fit(self) -> "Fit":
        """For prediction: the true values, μ, the value error, the best fit and the TD fixed point."""
        from rlsim.api.linear_fit import Fit
        from rlsim.runs.linear.fit import feature_fit

        if self.snapshot is None or not self.snapshot.setup.choice.algorithm.predicts:
            raise InputError("only a run of a prediction method has a fit. Try semi-gradient-td.")
        return Fit(self._tables.mdp, feature_fit(self.snapshot.setup), self._tables.values)

    @property
    def differential_values(self) -> ValueMapping | None:
        """Those of the exact answer, where γ is 1 and nothing ends. Their mean under μ is 0."""
        return ValueMapping(self._tables.mdp, self._differential.values) if self._differential else None

    @property
    def ties(self) -> list[str]:
        """The states that have several best actions."""
        return list(compress(self._tables.mdp.states, self._tables.tied))

    @property
    def unvisited(self) -> list[str]:
        """The states that the run never visited, whose action is therefore a guess."""
        return list(compress(self._tables.mdp.states, ~self._tables.known))

    @property
    def start_value(self) -> float:
        """The mean of `values` over the start. For a run this is its estimate: `policy_value` is the truth."""
        start = self._tables.mdp.start
        with np.errstate(invalid="ignore", over="ignore"):
            return float(start[start > 0] @ self._tables.values[start > 0])

    @cached_property
    def policy_value(self) -> float:
        """The exact value of the start under `policy`. It may be infinite, and is NaN if the rewards have no total."""
        self._tables.mdp.require_outcomes()
        try:
            return evaluate(self._tables.mdp, self._tables.policy).start_value
        except InputError:
            return np.nan

    @property
    def title(self) -> str:
        head = world_title(self.world, self.source.get("horizon"), self.snapshot.setup.stage if self.snapshot else 0)
        if self.snapshot is None:
            return f"{head}: the exact answer"
        setup, counts = self.snapshot.setup, self.snapshot.counts._asdict()
        units = [unit for unit in ("episode", "step", "sweep") if counts[f"{unit}s"]]
        lengths = [count_phrase(counts[f"{unit}s"], unit) for unit in units]
        seed = f", seed {setup.options.seed}" if counts["steps"] and not setup.options.experience else ""
        return f"{head}: {self._algorithm(self.snapshot)} after {' and '.join(lengths) or 'no steps'}{seed}"

    @property
    def notes(self) -> Sequence[str]:
        label = "Estimated value" if self.snapshot else "Value"
        notes = [f"{label} of the start: {format_number(self.start_value, 6)}"]
        if self._differential and (averages := self._differential.average_rewards) is not None:
            notes.append(f"Best average reward: {format_number(averages.max(), 6)}")
            notes.append("Every total is infinite, so the table shows `differential_values` in the place of `values`.")
        if self.snapshot:
            notes += [*self._policy_notes(), *self._fit_notes(self.snapshot)]
        elif self.problem.mdp.unshaped and self._tables.source.get("horizon") is None:
            notes.append(shaping_effect(self.problem))
        if self.weights is not None and self.weights.size <= _MAX_WEIGHTS_SHOWN:
            notes.append(f"Weights: {', '.join(format_number(weight, 6) for weight in self.weights.ravel().tolist())}")
        if unvisited := int((~self._tables.known).sum()):
            notes.append(f"Not visited: {count_phrase(unvisited, 'state')}.")
        return [*notes, self.snapshot.message] if self.snapshot and self.snapshot.message else notes

    def summary(self) -> TableData | str:
        if self._differential is None:
            return policy_summary(self._tables)
        shown = policy_summary(replace(self._tables, values=self._differential.values, q=self._differential.q))
        if isinstance(shown, str):
            return shown
        return tuple("differential value" if name == "value" else name for name in shown[0]), shown[1]

    def table(self) -> TableData:
        """A row for each state and action, and one for each terminal state."""
        return ("state", "action", "probability", "best", "q", "value", "visited"), self._rows()

    @property
    def problem(self) -> CompiledWorld:
        """The compiled world, with the seed that drew a bandit's arms."""
        return self.snapshot.setup.problem if self.snapshot else self.world.problem(self.source.get("seed", 0))

    def player(self) -> "WebPage":
        """A recording to step and scrub through, in Jupyter or Colab. It can also be saved as `.html`."""
        from rlsim.api.render import page_of

        return page_of(self)

    def figure(self) -> "Figure":
        from rlsim.drawing.export.figure import board_figure
        from rlsim.drawing.offscreen_board import solved_board
        from rlsim.drawing.search.boards import with_search_board

        return board_figure(*with_search_board(solved_board(self.problem, self.snapshot)))

    def to_json(self) -> str:
        return policy_text(self._tables)

    def data(self) -> dict[str, Any]:
        return dict(json.loads(self.to_json()))

    @property
    def _differential(self) -> Solution | None:
        is_optimum = self.source["algorithm"] == "exact" and "horizon" not in self.source
        return differential_solution(self._tables.mdp, self.problem.exact) if is_optimum else None

    def _fit_notes(self, snapshot: "Snapshot") -> Iterator[str]:
        from rlsim.runs.linear.curves import value_error_levels
        from rlsim.runs.linear.fit import live_fit

        if fit := live_fit(snapshot.setup):
            levels = "".join(f"; {name} {format_number(error, 6)}" for name, error in value_error_levels(fit).items())
            yield f"Value error √VE: {format_number(self.fit.value_error, 6)}{levels}"
            if fit.is_quick:
                yield f"Projected Bellman error √PBE: {format_number(self.fit.projected_bellman_error, 6)}"

    def _history(self) -> "History":
        """Unless it was recorded, the run is repeated with the same seed. So a run that is not asked pays nothing."""
        from rlsim.runs.run_to_end import repeat_for_history

        assert self.snapshot
        self._recorded = self._recorded or repeat_for_history(self.snapshot)
        return self._recorded

    def _algorithm(self, snapshot: "Snapshot") -> str:
        """The algorithm and its parameters, as they must be typed to repeat this run."""
        from rlsim.algorithms.catalogue import world_defaults

        choice, mdp = snapshot.setup.choice, None if snapshot.setup.options.experience else self.problem.dynamics
        return choice.spelled_out(world_defaults(choice, mdp))

    def _policy_notes(self) -> Iterator[str]:
        """Notes on the exact value of the run's policy, and on whether its episodes end."""
        from rlsim.runs.metrics import has_no_totals

        if self._tables.mdp.why_no_table:
            yield "This world has no exact answer. To judge the policy, play it with rlsim.rollout."
            return
        if self.snapshot and has_no_totals(self.snapshot.setup) and not np.isfinite(self.policy_value):
            policies = self._tables.policy, self.problem.exact.policy
            own, best = (format_number(average_reward(self._tables.mdp, each), 6) for each in policies)
            yield f"Exact average reward of its policy: {own}, where the best is {best}"
            return
        exact = self.policy_value
        value = "none, since its rewards have no total" if np.isnan(exact) else format_number(exact, 6)
        try:
            optimum = f", where the optimum is {format_number(self.problem.exact.start_value, 6)}"
        except InputError:
            optimum = ""
        yield f"Exact value of its policy: {value}{optimum}"
        mdp = self._tables.mdp
        if self.snapshot and (setup := self.snapshot.setup).kl:
            with suppress(InputError):
                kl = kl_divergence(mdp, self._tables.policy, setup.reference_policy())
                worth, best = (
                    format_number(each, 6) for each in (exact - setup.kl * kl, setup.reference().start_value)
                )
                yield f"KL from the reference policy: {format_number(kl, 6)}"
                yield f"Value − β·KL: {worth}, where the optimum is {best}"
        if mdp.can_end:
            paid_to_end = replace(mdp, gamma=1, table=mdp.table._replace(reward=mdp.table.ends.astype(float)))
            ending = evaluate(paid_to_end, self._tables.policy).start_value
            if ending <= 0:
                yield "This policy never ends an episode."
            elif ending < 1 - _ROUNDING:
                yield f"With probability {format_number(1 - ending, 3)}, this policy never ends its episode."

    def _rows(self) -> Iterator[Sequence[CellValue]]:
        tables, mdp = self._tables, self._tables.mdp
        actions = map(mdp.action_names.__getitem__, mdp.action.tolist())
        q = [None] * mdp.pair_count if tables.q is None else tables.q.tolist()
        pairs = zip(actions, tables.policy.tolist(), (tables.arrows == 1).tolist(), q, strict=True)
        states = zip(mdp.states, mdp.action_counts.tolist(), tables.values.tolist(), tables.known.tolist(), strict=True)
        for name, count, value, known in states:
            for _ in range(max(count, 1)):
                yield (name, *(next(pairs) if count else [None] * 4), value, known)


class HorizonResult(Result):
    """The exact answer with `horizon` steps left. Its policy says what to do now, and changes as they run out."""

    def __init__(self, world: World, problem: CompiledWorld, answers: FiniteHorizon, horizon: int) -> None:
        self.horizon, self.solution, self._answers = horizon, answers.solution(horizon), answers
        super().__init__(world, ResultTables.exact(problem, self.solution))

    def steps_left(self, steps: int) -> "HorizonResult":
        """The answer with this many steps left, from 0 to the horizon that was solved."""
        if isinstance(steps, bool) or not isinstance(steps, Integral) or not 0 <= steps <= self._answers.horizon:
            raise InputError(f"the steps left should be from 0 to {self._answers.horizon:,}, not {steps!r:.60}.")
        return HorizonResult(self.world, self.problem, self._answers, int(steps))

    @cached_property
    def policy_value(self) -> float:
        """The value of the start when each step follows the policy for the steps then left."""
        return self.start_value

    def figure(self) -> "Figure":
        from rlsim.drawing.export.figure import board_figure
        from rlsim.drawing.offscreen_board import horizon_board

        return board_figure(horizon_board(self.problem, self.solution))


def world_title(world: World, horizon: int | None, stage: int = 0) -> str:
    steps = "" if horizon is None else f"{count_phrase(horizon, 'step')} left"
    return ", ".join(filter(None, [world.name, f"γ = {world.gamma:.10g}", stage_name(world.subject, stage), steps]))
