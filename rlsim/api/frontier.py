"""`rlsim.frontier`: reward against KL on a text world, for the exact optimum and for each method."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import Field

from rlsim.algorithms.catalogue import choose_built_in, with_defaults
from rlsim.api.arguments import build_setup, reject_unused_parameters
from rlsim.api.checked_call import checked_call
from rlsim.api.display.report import PerAlgorithmReport, TableData
from rlsim.api.world import World, WorldLike, load
from rlsim.core.errors import InputError
from rlsim.core.model import FrozenModel
from rlsim.core.progress import NEVER, ProgressCallback, no_progress
from rlsim.core.subject import Capability
from rlsim.files.tables.writer import CellValue
from rlsim.mdp.exact import frontier as exact
from rlsim.runs.rlhf.paths import USUAL_STEPS, MethodPath, trace
from rlsim.runs.rlhf.text_feedback import TextFeedback
from rlsim.runs.snapshot import Snapshot

if TYPE_CHECKING:
    from rlsim.drawing.export.figure import Figure

USUAL_ALGORITHMS = "rlhf", "ppo:kl=0.5", "grpo:kl=0.5", "dpo"
_LISTED_BETAS = 4, 2, 1, 0.5, 0.25, 0.1, 0.03


class _StepCount(FrozenModel):
    steps: int = Field(ge=1, lt=NEVER)


class Frontiers(PerAlgorithmReport[MethodPath]):
    """By algorithm, a path with arrays `kl` and `reward`. `exact` has `beta`, `kl` and `reward` of the true optimum.

    `learned` is the same for the first algorithm that learns a reward, with the `true_reward` of each of its optima.
    """

    def __init__(self, world: World, traced: dict[str, tuple[MethodPath, Snapshot]]) -> None:
        self.world, self._entries = world, {text: path for text, (path, _) in traced.items()}
        learners = [snapshot for _, snapshot in traced.values() if isinstance(snapshot.extra, TextFeedback)]
        self._snapshot = learners[0] if learners else next(iter(traced.values()))[1]
        self._mdp = mdp = self._snapshot.setup.problem.mdp
        self.exact = exact.frontier(mdp, exact.true_rewards(mdp))
        feedback = self._snapshot.extra
        self._rewards = exact.aligned(mdp, feedback.rewards) if isinstance(feedback, TextFeedback) else None
        self.learned = None if self._rewards is None else exact.frontier(mdp, self._rewards)

    @property
    def title(self) -> str:
        return f"{self.world.name}: reward against KL from the pre-trained model"

    def summary(self) -> TableData:
        """Where each method ends, and the optima of the learned reward as β falls."""
        rows = [(text, path.kl[-1], path.reward[-1], None) for text, path in self.items()]
        if self._rewards is not None:
            optima = zip(*exact.frontier(self._mdp, self._rewards, np.array(_LISTED_BETAS)), strict=True)
            rows += [(f"learned optimum, β = {beta:g}", kl, true, learned) for beta, kl, learned, true in optima]
        best = partial(np.interp, xp=self.exact.kl, fp=self.exact.reward)
        rounded = [
            (
                name,
                *(None if each is None else round(float(each), 2) for each in (kl, true, max(best(kl), true), learned)),
            )
            for name, kl, true, learned in rows
        ]
        return ("policy", "KL", "true reward", "best at that KL", "learned reward"), rounded

    def table(self) -> TableData:
        return ("curve", "beta", "kl", "true_reward", "learned_reward"), self._rows()

    def data(self) -> dict[str, Any]:
        columns, rows = self.table()
        return {"world": self.world.name, "points": [dict(zip(columns, row, strict=True)) for row in rows]}

    def figure(self) -> "Figure":
        from rlsim.drawing.offscreen_board import solved_board
        from rlsim.drawing.text.frontier import frontier_figure

        return frontier_figure(solved_board(self._snapshot.setup.problem, self._snapshot), self._entries)

    def _rows(self) -> Iterator[Sequence[CellValue]]:
        for name, optima in ("exact", self.exact), ("learned", self.learned):
            for beta, kl, reward, true in np.transpose(optima).tolist() if optima else ():
                yield name, beta if beta < np.inf else None, kl, true, reward if optima is self.learned else None
        for text, path in self.items():
            yield from ((text, None, kl, reward, None) for kl, reward in np.transpose(path).tolist())


@checked_call
def frontier(
    world: WorldLike,
    algorithms: str | Sequence[str] = USUAL_ALGORITHMS,
    *,
    steps: int = USUAL_STEPS,
    seed: int = 0,
    progress: ProgressCallback | None = None,
) -> Frontiers:
    """Run each algorithm on a text world, and follow its policy's exact true reward and KL divergence.

    Those that learn from experience take `steps` steps, and the others run to their end.
    """
    world, steps = load(world), _StepCount.checked({"steps": steps}).steps
    texts = list(algorithms) if isinstance(algorithms, Iterable) and not isinstance(algorithms, str) else [algorithms]
    if not world.subject.has(Capability.TEXT):
        raise InputError("reward against KL is drawn for text worlds, such as film-reviews.")
    if not texts or not all(isinstance(text, str) for text in texts):
        raise InputError(f"algorithms: give at least one algorithm by name, such as 'dpo', not {algorithms!r:.60}.")
    for text in texts:
        choose_built_in(text, "plot of reward against KL")
    setups = [build_setup(world, [with_defaults(text, world.problem(seed).mdp)], {"seed": seed}) for text in texts]
    for setup in setups:
        reject_unused_parameters(setup.choice)
    report = progress or no_progress
    traced = [trace(setup, steps, partial(report, done / len(setups))) for done, setup in enumerate(setups)]
    return Frontiers(world, dict(zip(texts, traced, strict=True)))
