"""`rlsim.compare`: the learning curves of several algorithms, averaged over many seeds."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from rlsim.algorithms.catalogue import choose, with_defaults
from rlsim.algorithms.user_agent.open_files import CLASS_PREFIX, AlgorithmLike, agents_opened
from rlsim.api.arguments import RunKeywords, build_setup, reject_unused_parameters
from rlsim.api.checked_call import checked_call
from rlsim.api.display.report import PerAlgorithmReport, TableData
from rlsim.api.world import World, WorldLike, load
from rlsim.core.errors import InputError, did_you_mean
from rlsim.core.explanation import format_number
from rlsim.core.phrases import count_phrase
from rlsim.core.progress import ProgressCallback
from rlsim.files.json_text import json_number
from rlsim.files.tables.writer import latex_text
from rlsim.runs.compare import parallel
from rlsim.runs.compare.spec import DEFAULT_LENGTHS, ComparisonResult, ConfidenceBand, CurveComparison, Metric
from rlsim.runs.compare.validation import all_predict
from rlsim.runs.timeline.error_curves import unit_of

if TYPE_CHECKING:
    from rlsim.drawing.export.figure import Figure

MAX_THREADS = 1024

_POINTS_SHOWN = 10


class Curves(PerAlgorithmReport[ConfidenceBand]):
    """Each algorithm's curve by its text, with the arrays `x`, `mean`, `low` and `high`: a mean and its 95% band."""

    def __init__(self, world: World, compared: ComparisonResult, texts: Sequence[str] = ()) -> None:
        """`texts` are the algorithms as they were typed, before the world's defaults were added."""
        self.world, self.compared = world, compared
        self.optimum = compared.optimum  # the best that the metric can be, where there is such a thing
        self._entries = dict(zip(texts or [band.label for band in compared.bands], compared.bands, strict=True))

    @property
    def title(self) -> str:
        spec = self.compared.comparison
        runs = f"{count_phrase(spec.runs, 'run')} of {count_phrase(spec.length, spec.unit[:-1])}"
        return f"{self.world.name}: {self.compared.title}, the mean ± its 95% band over {runs}"

    @property
    def notes(self) -> Sequence[str]:
        name = "given policy's exact mean" if all_predict(self.compared.comparison) else "optimum"
        optimum = [] if self.optimum is None else [f"The {name} is {format_number(self.optimum, 6)}."]
        defaults = [
            f"{text} ran as {band.label}."
            for text, band in self.items()
            if band.label.removeprefix(CLASS_PREFIX) != text
        ]
        return [*optimum, *defaults, *self.compared.notes]

    def table(self) -> TableData:
        rows = (
            (text, int(x) if x.is_integer() else x, *numbers)
            for text, band in self.items()
            for x, *numbers in np.column_stack([band.x, band.mean, band.low, band.high]).astype(float).tolist()
        )
        return ("algorithm", "x", "mean", "low", "high"), rows

    def summary(self) -> TableData:
        """A column for each algorithm, and a row for each value of a study or for some points of the curves."""
        x = self.compared.bands[0].x
        points = np.arange(len(x))
        if not self.compared.comparison.study:
            points = np.unique(np.maximum(0, np.arange(_POINTS_SHOWN + 1) * len(x) // _POINTS_SHOWN - 1))
        columns = [[_interval(band, point) for point in points.tolist()] for band in self.values()]
        rows = zip(x[points].tolist(), *columns, strict=True)
        return [self.compared.x_label, *self], rows

    def figure(self) -> "Figure":
        from rlsim.drawing.charts.renderer import chart_figure

        return chart_figure(self.compared)

    def to_latex(self) -> str:
        return latex_text(*self.summary())

    def data(self) -> dict[str, Any]:
        curves = {
            text: {"ran_as": band.label, "runs": band.runs, "diverged": band.diverged, "cut": band.cut}
            | {key: list(map(json_number, getattr(band, key).tolist())) for key in ("x", "mean", "low", "high")}
            | {"left_out": band.left_out.tolist()}
            for text, band in self.items()
        }
        optimum = None if self.optimum is None else json_number(self.optimum)
        spec = self.compared.comparison.model_dump(mode="json", exclude_none=True)
        spec["algorithms"] = list(self) or spec["algorithms"]
        return spec | {"optimum": optimum, "notes": list(self.compared.notes), "curves": curves}


@checked_call
def compare(
    world: WorldLike,
    algorithms: AlgorithmLike | Iterable[AlgorithmLike],
    *,
    runs: int = 100,
    episodes: int | None = None,
    steps: int | None = None,
    sweeps: int | None = None,
    metric: Metric = "return",
    study: tuple[str, Sequence[float]] | None = None,
    threads: int | None = None,
    progress: ProgressCallback | None = None,
    **options: Unpack[RunKeywords],
) -> Curves:
    """Mean curves of algorithms such as `"sarsa:alpha=0.5"`. Run i has the seed `seed` + i, on any number of threads.

    With `study=("alpha", [0.1, 0.5, 1])`, `x` holds that parameter's values, and `mean` the metric over whole runs.
    """
    if unknown := sorted(options.keys() - RunKeywords.__annotations__):
        hint = did_you_mean(unknown[0], RunKeywords.__annotations__)
        raise InputError(f"there is no option {unknown[0]!r}. {hint} A parameter goes in its text: sarsa:alpha=0.5")
    if options.get("experience") is not None:
        raise InputError("experience: each run of a comparison samples its own. Replay typed steps with `run`.")
    if threads is not None and not 1 <= threads <= MAX_THREADS:
        raise InputError(f"threads: should be from 1 to {MAX_THREADS}, not {threads}.")
    listed = algorithms if isinstance(algorithms, Iterable) and not isinstance(algorithms, str) else [algorithms]
    studied = _study(study)
    lengths = {"episodes": episodes, "steps": steps, "sweeps": sweeps}
    world = load(world)
    with agents_opened(listed) as texts:
        setup = build_setup(world, texts[:1], options)
        if all(length is None for length in lengths.values()):
            lengths[unit_of(setup)] = DEFAULT_LENGTHS[unit_of(setup)]
        suited = [with_defaults(text, setup.problem.dynamics) for text in texts]
        for text in suited:
            reject_unused_parameters(choose(text), studied["parameter"] if studied else "")
        spec: dict[str, Any] = {"algorithms": suited, "runs": runs, "metric": metric, **lengths}
        spec["study"] = studied
        for compared in parallel.compare(setup, CurveComparison.checked(spec), threads):
            if progress:
                progress(compared.progress)
    return Curves(world, compared, [text.removeprefix(CLASS_PREFIX) for text in texts])


def _study(study: object) -> dict[str, Any] | None:
    match next(iter(study.items())) if isinstance(study, Mapping) and len(study) == 1 else study:
        case None:
            return None
        case (str(parameter), Iterable() as values) if not isinstance(values, str):
            return {"parameter": parameter, "values": list(values)}
    raise InputError(f'study: should be a parameter and its values, as in ("alpha", [0.1, 0.5]), not {study!r:.60}.')


def _interval(band: ConfidenceBand, point: int) -> str:
    mean = float(band.mean[point])
    half = float(band.high[point]) - mean
    band_text = f" ± {format_number(half, 2)}" if np.isfinite(half) and band.runs > 1 else ""
    return format_number(mean, 3) + band_text
