"""What a run that learns from preferences holds on a text world: its judged pairs, and its learned reward."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rlsim.algorithms.rlhf.response_pairs import JudgedPairs, peoples_pairs
from rlsim.algorithms.rlhf.segments import PreferenceQuery
from rlsim.core.arrays import Floats, Ints
from rlsim.core.explanation import Equation, Explanation, TableEntry, Term, TermRole, TextTable
from rlsim.mdp.exact.evaluate import evaluate
from rlsim.mdp.exact.soft import with_rewards
from rlsim.mdp.responses import responses_of
from rlsim.mdp.table import MDP
from rlsim.runs.rlhf.snapshot import Feedback, ReceivedJudgement, preference_equation, simulated_note
from rlsim.runs.snapshot import LearnedTables
from rlsim.worlds.judgements import Judgement

_MAX_LISTED = 100  # of the simulated judgements


@dataclass(frozen=True, eq=False)
class PairLog:
    """The first `count` of a seed's pairs. The simulated judge has answered those that people have not."""

    mdp: MDP
    stream: JudgedPairs  # longer than `count`, so that there is always a next pair
    count: int
    people: Mapping[int, Judgement]  # by place

    @property
    def simulated_count(self) -> int:
        return self.count - len(self.people)

    @cached_property
    def pairs(self) -> JudgedPairs:
        """All that can be learned from."""
        return self.stream.at(self._simulated).joined(peoples_pairs(self.mdp, list(self.people.values())))

    @property
    def waiting(self) -> tuple[int, int]:
        """The two responses to judge next."""
        return int(self.stream.left[self.count]), int(self.stream.right[self.count])

    def query(self, place: int) -> PreferenceQuery:
        path = responses_of(self.mdp).path
        return PreferenceQuery.of(self.mdp, path(self.stream.left[place]), path(self.stream.right[place]))

    def listed(self) -> dict[int, ReceivedJudgement]:
        listed = {place: ReceivedJudgement(each, simulated=False) for place, each in self.people.items()}
        for place in self._simulated[-_MAX_LISTED:].tolist():
            side = {1.0: "for_left", 0.5: "for_equal", 0.0: "for_right"}[self.stream.share[place]]
            listed[place] = ReceivedJudgement(self.query(place).judged(**{side: 1}), simulated=True)
        return dict(sorted(listed.items()))

    @property
    def notes(self) -> list[str]:
        notes, simulated = [], self.simulated_count
        if simulated:
            notes.append(simulated_note(simulated, self.count))
        if aside := simulated + sum(each.hands > 0 for each in self.people.values()) - len(self.pairs.share):
            notes.append(f"Set aside, since this world cannot give their responses: {aside:,}.")
        if not self.mdp.table.reward.any():
            notes.append("This world has no scores to simulate a judge by, so only people can judge.")
        return notes

    @property
    def _simulated(self) -> Ints:
        return np.delete(np.arange(self.count), list(self.people))


@dataclass(frozen=True, eq=False)
class TextFeedback(Feedback):
    """The `Snapshot.extra` of RLHF and DPO on a text world."""

    log: PairLog
    rewards: Floats  # per response
    weights: Floats | None = None  # a reward model's, by word and then for a repeat; an implicit reward has none

    @cached_property
    def question(self) -> PreferenceQuery:
        return self.log.query(self.log.count)

    def listed(self) -> dict[int, ReceivedJudgement]:
        return self.log.listed()

    @property
    def name(self) -> str:
        return "Implicit reward" if self.weights is None else "Learned reward"

    def tables(self, policy: Floats) -> LearnedTables:
        """Values and Q are of the learned reward. A state's visits are the judged responses that pass through it."""
        mdp, pairs = self.log.mdp, self.log.pairs
        responses = responses_of(mdp)
        solution = evaluate(with_rewards(mdp, responses.on_last_pairs(self.rewards)), policy)
        judged = np.bincount(np.append(pairs.left, pairs.right), minlength=len(responses))
        taken = responses.through_pairs(judged.astype(float)).astype(int)
        known, visits = np.ones(mdp.state_count, bool), mdp.per_state(np.add, taken).astype(int)
        title = f"V by the {self.name.lower()}"
        return LearnedTables(solution.values, known, visits, policy, policy, solution.q, None, taken, title=title)

    def explanation(self, line: int, working: tuple[Equation, ...] = (), note: str = "") -> Explanation:
        """What the learned reward predicts of the pair that is waiting to be judged."""
        mdp, waiting = self.log.mdp, self.log.waiting
        left, right = (
            Term(rf"\hat r_\mathrm{{{side}}}", float(self.rewards[each]), TermRole.SOURCE)
            for side, each in zip(("left", "right"), waiting, strict=True)
        )
        rows = zip(("left", "right"), map(responses_of(mdp).text, waiting), strict=True)
        states = dict.fromkeys(int(state) for path in self.question.outcomes for state in mdp.state_of[path])
        return Explanation(
            f"For the next pair, the {self.name.lower()} predicts",
            line,
            preference_equation(left, right),
            working,
            marked=tuple(map(TableEntry, states)),
            listing=TextTable(("", "Response"), tuple(rows)),
            note=note,
        )
