"""One run of RLHF. A tick hears one judgement: the next of the people's, or else one from the simulated judge.

All that the run has learned follows from the judgements heard, so those are its whole state.
"""

from collections import Counter
from dataclasses import dataclass
from typing import cast

import numpy as np

from rlsim.algorithms.deep.judge import simulated_judgement
from rlsim.algorithms.deep.rlhf import Apprentice, Belief, Parameters
from rlsim.core.arrays import Floats
from rlsim.core.errors import InputError
from rlsim.core.progress import Counts, Stop, Until, Watch
from rlsim.numerics.streams import Purpose
from rlsim.runs.givens import start_chances
from rlsim.runs.rlhf_saving import from_saved, to_saved
from rlsim.runs.rlhf_showing import Feedback, Heard, earnings, earnings_curve, explain, learned_tables, message
from rlsim.runs.run import Checkpoint
from rlsim.runs.saved import Saved
from rlsim.runs.setup import Setup
from rlsim.runs.snapshot import Curve, Snapshot
from rlsim.worlds.world import World


@dataclass(frozen=True, eq=False)
class _Checkpoint(Checkpoint):
    heard: tuple[Heard, ...]


class FeedbackRun:
    def __init__(self, setup: Setup, measured: bool = True) -> None:
        self._measured = measured
        self._take_up(setup, (), np.zeros((0, 2)))

    @property
    def counts(self) -> Counts:
        return Counts(ticks=len(self._heard), steps=len(self._heard))

    def advance(self, until: Until, watch: Watch) -> Stop:
        """A length in episodes counts judgements too."""
        limit = min(until.ticks, until.steps, until.episodes)
        while (stop := self._stop()) is Stop.REACHED and len(self._heard) < limit:
            before = self._belief
            self._hear((*self._heard, self._next()), self._earnings)
            if self._is_breakpoint(before, watch):
                return Stop.BREAKPOINT
        return stop

    def drive(self, action: str, state: str | None) -> None:
        raise InputError("this agent learns from judgements, not from moves. Judge a pair of clips instead.")

    def change(self, setup: Setup) -> None:
        """A judgement that has been taken off the world is forgotten, and with it the curve from there on."""
        left = Counter(cast(World, setup.subject).judgements)
        heard, sound = [], len(self._heard)
        for place, each in enumerate(self._heard):
            left[each.judgement] -= not each.simulated
            if each.simulated or left[each.judgement] >= 0:
                heard.append(each)
            else:
                sound = min(sound, place)
        self._take_up(setup, tuple(heard), self._earnings[: sound + 1])

    def snapshot(self) -> Snapshot:
        feedback = Feedback(self.setup, self._heard, self._belief, len(self._unheard))
        stop = self._stop()
        tables = learned_tables(feedback)
        return Snapshot(
            self.setup, self.counts, stop, message(feedback, stop), explain(feedback), "", tables, extra=feedback
        )

    def curves(self) -> dict[str, Curve]:
        return {"earnings": earnings_curve(self.setup, self._earnings)}

    def checkpoint(self) -> Checkpoint:
        return _Checkpoint(self.setup, self.counts, {"earnings": self._earnings}, self._heard)

    def restore(self, checkpoint: Checkpoint) -> None:
        self._take_up(checkpoint.setup, cast(_Checkpoint, checkpoint).heard, checkpoint.arrays["earnings"])

    def saved(self) -> Saved:
        return to_saved(self.counts, self._heard, self._earnings)

    def resume(self, saved: Saved) -> None:
        self._hear(*from_saved(saved))
        self.change(self.setup)

    def _take_up(self, setup: Setup, heard: tuple[Heard, ...], earned: Floats) -> None:
        mdp, parameters = setup.problem.mdp, cast(Parameters, setup.choice.parameters)
        if setup.options.experience:
            raise InputError("rlhf learns from judgements, not from typed experience. Clear that first.")
        starts = start_chances(mdp, setup.options)
        self._apprentice = Apprentice(mdp, parameters, starts, setup.given_policy(), setup.options.seed)
        self.setup, self._parameters = setup, parameters
        self._hear(heard, earned)

    def _hear(self, heard: tuple[Heard, ...], earned: Floats) -> None:
        """`earned` has a row for each number of judgements from 0, as far as that is known."""
        self._heard, self._belief = heard, self._apprentice.believe([each.judgement for each in heard])
        by_people = Counter(each.judgement for each in heard if not each.simulated)
        self._unheard = list((Counter(cast(World, self.setup.subject).judgements) - by_people).elements())
        self._asked = len(heard) - by_people.total()
        self._earnings = np.full((len(heard) + 1, 2), np.nan)
        self._earnings[: len(earned)] = earned[: len(heard) + 1]
        if self._measured:
            self._earnings[-1] = earnings(self.setup, self._belief)

    def _next(self) -> Heard:
        if self._unheard:
            return Heard(self._unheard[0], simulated=False)
        random = np.random.default_rng([self.setup.options.seed, len(self._heard), Purpose.JUDGE])
        question, noise = self._belief.question, self._parameters.noise
        return Heard(simulated_judgement(self.setup.problem.mdp, question, noise, random), simulated=True)

    def _stop(self) -> Stop:
        if self._belief.diverged:
            return Stop.DIVERGED
        if self._unheard:
            return Stop.REACHED
        if not self.setup.problem.mdp.table.reward.any():  # there is nothing to simulate a judge by
            return Stop.NEEDS_INPUT
        return Stop.REACHED if self._asked < self._parameters.queries else Stop.EXHAUSTED

    def _is_breakpoint(self, before: Belief, watch: Watch) -> bool:
        """Every fit updates every state."""
        changed = not np.array_equal(before.plan.solution.best, self._belief.plan.solution.best)
        return (watch.pause_on_policy_change and changed) or (watch.pause_on_update and watch.state >= 0)
