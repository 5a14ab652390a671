"""A linear update worked out: the active features, the error, and the change to each weight."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rlsim.algorithms.engine import Explanation, UpdateRecord
from rlsim.algorithms.engine.waiting_steps import discounted_sum, steps_used
from rlsim.algorithms.features.vectors import pair_features, state_features
from rlsim.core.arrays import Floats, Ints, Record
from rlsim.core.explanation import Equation, TableEntry, Term, TermRole, TextTable, format_number
from rlsim.core.phrases import count_phrase

_ROWS_LISTED = 64
_MAX_SPELT_OUT = 4
_SYMBOLS = {"x": "x_{%d}", "z": "z_{%d}", "next_x": "x'_{%d}", "k": "k_{%d}"}
_HEADINGS = {"next_x": "x′"}


@dataclass(frozen=True)
class LinearRecord:
    """The last update of a linear method. Its weights are numbered from 1, as in the book."""

    record: UpdateRecord
    learned_from: Record = None  # the step whose reward it used, if that is not the latest

    @property
    def step(self) -> Record:
        return self.record.step if self.learned_from is None else self.learned_from

    @property
    def operands(self) -> Record:
        return self.record.agent.extra.operands

    @property
    def alpha(self) -> float:
        return float(self.record.update.alpha)

    @property
    def delta(self) -> float:
        return float(self.record.update.target - self.record.update.old)

    @property
    def ratio(self) -> float:
        """ρ, which is 1 on-policy."""
        return float(self.operands.rho) if len(self.record.agent.behaviour) else 1.0

    @property
    def z(self) -> Floats:
        return np.asarray(self.record.agent.extra.traces.z)

    @cached_property
    def x(self) -> Floats:
        """The features of the state or pair that was updated."""
        return self._features(self.record.update.state, self.record.update.pair)

    @property
    def next_x(self) -> Floats:
        return np.zeros_like(self.x) if self.step.terminated else self._features(self.step.next_state, 0)

    @property
    def estimate(self) -> Term:
        return Term(r"\hat{q}(S, A)" if self._is_control else r"\hat{v}(S)", self.record.update.old, TermRole.UPDATED)

    @property
    def terms(self) -> dict[str, Term]:
        """Those that templates share."""
        record = self.record
        next_value = r"\hat{q}(S', A')" if self._is_control else r"\hat{v}(S')"
        return record.target_terms(next_value) | {
            "reward": Term(record.reward.symbol, self.step.reward),
            "old": self.estimate,
            "alpha": Term(r"\alpha", self.alpha),
            "delta": Term(r"\delta", self.delta),
            "rho": Term(r"\rho", self.ratio),
        }

    @property
    def rho(self) -> str:
        """The factor ρ for a template, where the run is off-policy."""
        return "$rho * " if len(self.record.agent.behaviour) else ""

    def error(self, target: str = "$reward + $gamma * $next_value", **more: Term) -> Equation:
        """δ = target − estimate."""
        return Equation(self.terms["delta"], f"{target} - $old", self.terms | more, assigns=False)

    def n_step_error(self) -> tuple[str, tuple[Equation, ...]]:
        """For a method that keeps `WaitingSteps`: a sentence on the step that was learned from, and the working."""
        record = self.record
        rewards = [step.reward for step in steps_used(record.agent.extra.own, record.step)]
        if record.agent.settings.n == 1:
            return "", (self.error(),)
        name = record.name(record.update.state, record.update.pair if self._is_control else None)
        sentence = f" The step from {name} has now been followed by {count_phrase(len(rewards), 'reward')}."
        g = Term("G", record.update.target, TermRole.SOURCE)
        if len(rewards) > _MAX_SPELT_OUT:
            return sentence, (self.error("$g", g=g),)
        terms = {f"r{k}": Term(f"R_{k + 1}", reward) for k, reward in enumerate(rewards)}
        total = discounted_sum([*terms, "next_value"])
        return sentence, (Equation(g, total, self.terms | terms, assigns=False), self.error("$g", g=g))

    def true_online(self, sentence: str, line: int, sources: tuple[TableEntry, ...]) -> Explanation:
        """The explanation of an update with a dutch trace."""
        drift = self.operands.drift
        template = f"$alpha * ($delta + $drift) * $z - $alpha * {self.rho}$drift * $x"
        change = self.alpha * ((self.delta + drift) * self.z - self.ratio * drift * self.x)
        vectors, working = {"x": self.x, "z": self.z}, (self.error(),)
        return self.explanation(
            sentence, line, template, change, vectors, working, sources, drift=Term(r"\Delta", drift)
        )

    def explanation(
        self,
        sentence: str,
        line: int,
        template: str,
        change: Floats,
        vectors: Mapping[str, Floats],
        working: tuple[Equation, ...],
        sources: tuple[TableEntry, ...] = (),
        **more: Term,
    ) -> Explanation:
        """The update w ← w + `change`, shown for the weight of the largest feature and listed for the rest.

        `template` is the change to one weight, in the shared terms, those in `more`, and entries of the `vectors`.
        """
        record, after = self.record, self.record.agent.extra.w
        before = weights_before(after, change)
        moved = np.flatnonzero(np.any([self.x, *vectors.values()], axis=0))
        listed = moved[np.lexsort((-np.abs(change[moved]), -np.abs(self.x[moved])))][:_ROWS_LISTED]
        shown = int(listed[0]) if len(listed) else 0
        symbol = f"w_{{{shown + 1}}}"
        terms = {name: Term(_SYMBOLS[name] % (shown + 1), vector[shown]) for name, vector in vectors.items()}
        terms |= self.terms | more | {"w": Term(symbol, before[shown], TermRole.UPDATED)}
        equation = Equation(Term(symbol, after[shown], TermRole.UPDATED), f"$w + {template}", terms)
        old, new = (format_number(value, 4) for value in (record.update.old, after @ self.x))
        estimate = "q̂(S, A)" if self._is_control else "v̂(S)"
        changed = count_phrase(int(np.count_nonzero(change)), "weight")
        note = f"This changes {changed}, and {estimate} from {old} to {new}." if change.any() else "No weight changes."
        listing = _listing(listed, {"x": self.x, **vectors}, before, change)
        working = (*self._estimate_as_sum(before), *working)
        if record.agent.progress.observed:  # a continuous world has no table for an entry to be in
            return Explanation(sentence, line, equation, working, listing=listing, note=note)
        return record.explanation(
            sentence, line, equation, working=working, sources=sources, listing=listing, note=note
        )

    @property
    def _is_control(self) -> bool:
        return len(self.record.agent.q) > 0

    def _features(self, state: int, pair: int) -> Floats:
        agent = self.record.agent
        active = pair_features(agent, int(state), int(pair)) if self._is_control else state_features(agent, int(state))
        dense = np.zeros(len(agent.extra.w))
        dense[active.offset + active.indices] = active.values
        return dense

    def _estimate_as_sum(self, weights: Floats) -> tuple[Equation, ...]:
        active = np.flatnonzero(self.x).tolist()
        if not 1 < len(active) <= _MAX_SPELT_OUT:
            return ()
        terms = {f"w{i}": Term(f"w_{{{i + 1}}}", weights[i]) for i in active}
        terms |= {f"x{i}": Term(f"x_{{{i + 1}}}", self.x[i]) for i in active}
        return (Equation(self.estimate, " + ".join(f"$w{i} * $x{i}" for i in active), terms, assigns=False),)


def weights_before(after: Floats, change: Floats) -> Floats:
    """The weights as they were before a change. One that was 0 comes back as 0, and not as a rounding error."""
    return np.where(np.abs(after - change) > 1e-12 * np.abs(change), after - change, 0.0)


def _listing(listed: Ints, vectors: Mapping[str, Floats], before: Floats, change: Floats) -> TextTable:
    columns = np.array([each[listed] for each in (*vectors.values(), before, change)]).T.tolist()
    rows = tuple((str(i + 1), *map(format_number, row)) for i, row in zip(listed.tolist(), columns, strict=True))
    return TextTable(("i", *(_HEADINGS.get(name, name) for name in vectors), "w", "change"), rows, 0 if rows else None)
