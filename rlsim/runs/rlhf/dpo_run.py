"""One run of DPO. All its pairs are judged before it begins, and each tick is one update of the policy."""

import math
from typing import cast

import numpy as np

from rlsim.algorithms.rlhf.dpo import DirectPolicy, DPOParameters
from rlsim.algorithms.rlhf.response_pairs import JudgedPairs, preference_loss, simulated_pairs
from rlsim.core.arrays import Floats, Record
from rlsim.core.errors import InputError
from rlsim.core.explanation import Equation, Term, TermRole, format_number
from rlsim.core.model import FrozenModel
from rlsim.core.progress import Breakpoints, RunCounts, RunLimit, StopReason
from rlsim.mdp.responses import responses_of
from rlsim.numerics.jit import kernel
from rlsim.numerics.random_streams import StreamPurpose
from rlsim.optimization.optimizers.catalogue import optimizer_settings, update
from rlsim.runs.options import SavedRun
from rlsim.runs.rlhf.run import not_driven, refuse_experience
from rlsim.runs.rlhf.text_feedback import PairLog, TextFeedback
from rlsim.runs.run import Checkpoint
from rlsim.runs.setup import RunSetup
from rlsim.runs.snapshot import LearningCurve, Snapshot
from rlsim.worlds.world import judgements_of

_TOO_LARGE = 1e12


@kernel
def _descend(optimizer: Record, count: int, weights: Floats, gradient: Floats, m: Floats, s: Floats) -> None:
    update(optimizer[0], count, weights, gradient, m, s)


class DPORun:
    def __init__(self, setup: RunSetup, measured: bool = True) -> None:
        self._load(setup)
        self._ticks = self._fresh = 0  # updates in all, and since the last edit
        self._state = np.zeros((3, self._policy.size))  # the weights, and the optimizer's M and S

    @property
    def counts(self) -> RunCounts:
        return RunCounts(ticks=self._ticks, steps=self._ticks)

    def advance(self, until: RunLimit, watch: Breakpoints) -> StopReason:
        """A length in episodes counts updates too. Each changes every state's value and the policy."""
        weights, m, s = self._state
        while self._stop is StopReason.REACHED and self._ticks < min(until.ticks, until.steps, until.episodes):
            _, gradient = self._policy.loss(weights, self._next_batch(), len(self._log.pairs.share))
            self._ticks, self._fresh = self._ticks + 1, self._fresh + 1
            _descend(self._optimizer, self._fresh, weights, gradient, m, s)
            if watch.pause_on_policy_change or watch.watches_a_state:
                return StopReason.BREAKPOINT
        return self._stop

    def drive(self, action: str, state: str | None) -> None:
        raise not_driven()

    def change(self, setup: RunSetup) -> None:
        """The epochs begin again. The weights are kept, unless the tree of responses has changed."""
        earlier, weights = self._log.mdp, self._state[0]
        self._load(setup)
        self._fresh, self._state, mdp = 0, np.zeros((3, self._policy.size)), self._log.mdp
        is_same_tree = list(earlier.states) == list(mdp.states) and earlier.action_names == mdp.action_names
        if is_same_tree and np.array_equal(earlier.action, mdp.action) and np.abs(weights).max() < _TOO_LARGE:
            self._state[0] = weights

    def snapshot(self) -> Snapshot:
        stop, pairs, notes = self._stop, self._log.pairs, self._log.notes
        log_policy = self._policy.log_policy(np.nan_to_num(self._state[0]).clip(-_TOO_LARGE, _TOO_LARGE))
        feedback = TextFeedback(self.setup, 0, self._log, self._policy.implicit_rewards(log_policy).round(12))
        note = ""
        if stop is StopReason.DIVERGED:
            notes = [f"The weights diverged at update {self._ticks:,}. Go back, and try a smaller learning rate."]
        elif judged := len(pairs.share):
            loss = format_number(preference_loss(feedback.rewards, pairs)[0] / judged, 4)
            note = f"The mean loss on the judged pairs is {loss}. The reference policy's is log 2 = 0.6931."
        else:
            notes.append("There are no judgements to learn from. Judge some pairs, or raise the queries.")
        explanation = feedback.explanation(3, self._working(log_policy), note)
        tables = feedback.tables(np.exp(log_policy))
        return Snapshot(self.setup, self.counts, stop, " ".join(notes), explanation, "", tables, extra=feedback)

    def curves(self) -> dict[str, LearningCurve]:
        return {}

    def checkpoint(self) -> Checkpoint:
        return Checkpoint(self.setup, self.counts, {"state": self._state.copy(), "fresh": np.array(self._fresh)})

    def restore(self, checkpoint: Checkpoint) -> None:
        if checkpoint.setup is not self.setup:
            self._load(checkpoint.setup)
        self._ticks, self._fresh = checkpoint.counts.ticks, int(checkpoint.arrays["fresh"])
        self._state = checkpoint.arrays["state"].copy()

    def saved(self) -> SavedRun:
        tables = _SavedWeights(state=np.nan_to_num(self._state).tolist(), fresh=(self._fresh,))
        return SavedRun.checked({"counts": self.counts._asdict(), "tables": tables.model_dump(mode="json")})

    def resume(self, saved: SavedRun) -> None:
        tables = _SavedWeights.checked(saved.tables, "the saved run")
        if [len(row) for row in tables.state] != [self._policy.size] * 3 or tables.fresh[0] < 0:
            raise InputError("the saved run's weights do not fit this world.")
        self._ticks, self._fresh, self._state = saved.counts.get("ticks", 0), tables.fresh[0], np.array(tables.state)

    @property
    def _batches(self) -> int:
        """In one epoch."""
        judged = len(self._log.pairs.share)
        return math.ceil(judged / (self._parameters.batch or judged or 1))

    @property
    def _stop(self) -> StopReason:
        if not np.abs(self._state[0]).max() < _TOO_LARGE:
            return StopReason.DIVERGED
        if not self._batches:
            return StopReason.NEEDS_INPUT
        return StopReason.REACHED if self._fresh < self._parameters.epochs * self._batches else StopReason.EXHAUSTED

    def _load(self, setup: RunSetup) -> None:
        refuse_experience(setup)
        mdp, given, people = (
            setup.problem.mdp,
            cast(DPOParameters, setup.choice.parameters),
            judgements_of(setup.subject),
        )
        self._optimizer = optimizer_settings(given.optimizer, lr=given.lr)
        simulated = given.queries if mdp.table.reward.any() else 0
        stream = simulated_pairs(mdp, simulated + len(people) + 1, given.noise, setup.options.seed)
        self._log = PairLog(mdp, stream, simulated + len(people), dict(enumerate(people, simulated)))
        self._policy = DirectPolicy(mdp, setup.reference_policy(), given.kl)
        self.setup, self._parameters, self._shuffled = setup, given, (-1, self._log.pairs)

    def _next_batch(self) -> JudgedPairs:
        pairs, size = self._log.pairs, self._parameters.batch
        if self._batches == 1:
            return pairs
        epoch, batch = divmod(self._fresh, self._batches)
        if self._shuffled[0] != epoch:
            random = np.random.default_rng([self.setup.options.seed, StreamPurpose.BATCHES, epoch])
            self._shuffled = epoch, pairs.at(random.permutation(len(pairs.share)))
        return self._shuffled[1].at(slice(batch * size, (batch + 1) * size))

    def _working(self, log_policy: Floats) -> tuple[Equation, ...]:
        """The implicit reward of each response in the waiting pair."""
        equations, kl, path = [], self._parameters.kl, responses_of(self._log.mdp).path
        for side, response in zip(("left", "right"), self._log.waiting, strict=True):
            tuned, reference = (
                log_policy[path(response)].sum(),
                np.log(self.setup.reference_policy()[path(response)]).sum(),
            )
            terms = {
                "beta": Term(r"\beta", kl),
                "tuned": Term(r"\log \pi(y)", tuned),
                "reference": Term(r"\log \pi_\mathrm{ref}(y)", reference),
            }
            result = Term(rf"\hat r_\mathrm{{{side}}}", round(kl * (tuned - reference), 12), TermRole.SOURCE)
            equations.append(Equation(result, "$beta * [$tuned - $reference]", terms, assigns=False))
        return tuple(equations)


class _SavedWeights(FrozenModel):
    """The tables of a saved run."""

    state: list[list[float]]
    fresh: tuple[int]
