"""`rlsim.compare`: the learning curves of several algorithms, averaged over many seeds."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from rlsim.algorithms.catalogue import choose, with_defaults
from rlsim.algorithms.user_agent.trusted_files import CLASS_PREFIX, AlgorithmLike, agents_opened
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
from rlsim.runs.compare.defaults import usual_smoothing
from rlsim.runs.compare.plot_data import comparison_plot
from rlsim.runs.compare.spec import (
    DEFAULT_LENGTHS,
    ComparisonResult,
    ComparisonSpec,
    ConfidenceBand,
    CurveComparison,
    Metric,
)
from rlsim.runs.compare.validation import all_predict
from rlsim.runs.timeline.error_curves import unit_of

if TYPE_CHECKING:
    from rlsim.drawing.export.figure import Figure

MAX_THREADS = 1024

Varied = tuple[str, Iterable[float]]  # something to vary, and its values

_POINTS_SHOWN = 10


class Curves(PerAlgorithmReport[ConfidenceBand]):
    """Each algorithm's curve by its text, with the arrays `x`, `mean`, `low` and `high`: a mean and its 95% band."""

    def __init__(
        self, world: World, compared: ComparisonResult, texts: Sequence[str] = (), looks: ComparisonSpec | None = None
    ) -> None:
        """`texts` are the algorithms as they were typed, before the world's defaults were added."""
        self.world, self.compared, asked = world, compared, compared.comparison
        self.optimum = compared.optimum  # the best that the metric can be, where there is such a thing
        self.optima = {each.label: (each.x, each.y) for each in compared.optima}  # the same where it moves with x
        self._looks = looks or ComparisonSpec(comparison=asked, smoothing=usual_smoothing(asked))
        self._typed = dict(zip(texts, asked.algorithms, strict=False))
        labels = [curve.label for curve in asked.curves_named(texts)] or [band.label for band in compared.bands]
        self._entries = dict(zip(labels, compared.bands, strict=True))

    @property
    def title(self) -> str:
        spec = self.compared.comparison
        runs = f"{count_phrase(spec.runs, 'run')} of {count_phrase(spec.length, spec.unit[:-1])}"
        return f"{self.world.name}: {self.compared.title}, the mean ± its 95% band over {runs}"

    @property
    def notes(self) -> Sequence[str]:
        name = "given policy's exact mean" if all_predict(self.compared.comparison) else "optimum"
        optimum = [] if self.optimum is None else [f"The {name} is {format_number(self.optimum, 6)}."]
        for label, (x, y) in self.optima.items() if self.compared.comparison.studies else ():
            pairs = (f"{format_number(best, 6)} at {value:g}" for value, best in zip(x, y, strict=True))
            optimum.append(f"The {label} value is {', '.join(pairs)}.")
        defaults = [
            f"{text} ran as {ran}." for text, ran in self._typed.items() if ran.removeprefix(CLASS_PREFIX) != text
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
        if self.compared.comparison.own_studies:
            x = np.unique(np.concatenate([band.x for band in self.values()]))
        elif not self.compared.comparison.study:
            x = x[np.unique(np.maximum(0, np.arange(_POINTS_SHOWN + 1) * len(x) // _POINTS_SHOWN - 1))]
        columns = [[_interval(band, each) for each in x.tolist()] for band in self.values()]
        return [self.compared.x_label, *self], zip(x.tolist(), *columns, strict=True)

    def figure(self) -> "Figure":
        from rlsim.drawing.charts.renderer import chart_figure

        return chart_figure(comparison_plot(self.compared, self._looks))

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
        asked = self.compared.comparison
        spec = {"runs": asked.runs, "metric": asked.metric} | asked.model_dump(mode="json", exclude_defaults=True)
        spec["algorithms"] = list(self._typed) or spec["algorithms"]
        if self.optima:
            spec["optima"] = {
                label: {"x": x.tolist(), "y": list(map(json_number, y.tolist()))}
                for label, (x, y) in self.optima.items()
            }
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
    study: Varied | Mapping[str, Iterable[float]] | Sequence[Varied] | None = None,
    family: Varied | None = None,
    final: bool = False,
    log_x: bool = False,
    log_y: bool = False,
    y_range: tuple[float, float] | None = None,
    smoothing: int | None = None,
    threads: int | None = None,
    progress: ProgressCallback | None = None,
    **options: Unpack[RunKeywords],
) -> Curves:
    """Mean curves of algorithms such as `"sarsa:alpha=0.5"`. Run i has the seed `seed` + i, on any number of threads.

    With `study=("alpha", [0.1, 0.5, 1])`, `x` holds that parameter's values, and `mean` the metric over whole runs.
    A key of the world, such as `gamma`, works too. A list of such pairs gives each algorithm its own. `family` draws
    a curve for each value, as does the second key of `study={"alpha": […], "n": […]}`. `final` scores runs by their
    end. `log_x`, `log_y`, `y_range` and `smoothing` say how the figure is drawn.
    """
    if unknown := sorted(options.keys() - RunKeywords.__annotations__):
        hint = did_you_mean(unknown[0], RunKeywords.__annotations__)
        raise InputError(f"there is no option {unknown[0]!r}. {hint} A parameter goes in its text: sarsa:alpha=0.5")
    if options.get("experience") is not None:
        raise InputError("experience: each run of a comparison samples its own. Replay typed steps with `run`.")
    if threads is not None and not 1 <= threads <= MAX_THREADS:
        raise InputError(f"threads: should be from 1 to {MAX_THREADS}, not {threads}.")
    listed = algorithms if isinstance(algorithms, Iterable) and not isinstance(algorithms, str) else [algorithms]
    varied = _varied(study, family)
    lengths = {"episodes": episodes, "steps": steps, "sweeps": sweeps}
    world = load(world)
    with agents_opened(listed) as texts:
        setup = build_setup(world, texts[:1], options)
        if all(length is None for length in lengths.values()):
            lengths[unit_of(setup)] = DEFAULT_LENGTHS[unit_of(setup)]
        suited = [with_defaults(text, setup.problem.dynamics) for text in texts]
        spec = {"algorithms": suited, "runs": runs, "metric": metric, "final": final, **lengths, **varied}
        asked = CurveComparison.checked(spec | {"by_ratio": log_x})
        if final and not asked.studies:
            raise InputError("final: only a study scores its runs. Give one, or leave this out.")
        for row, text in enumerate(suited):
            for key in asked.varied_by(row) or [""]:
                reject_unused_parameters(choose(text), key)
        axes = {"log_x": log_x, "log_y": log_y, "y_range": y_range}
        window = usual_smoothing(asked) if smoothing is None else smoothing
        looks = ComparisonSpec.checked({"comparison": asked, "smoothing": window, **axes})
        for compared in parallel.compare(setup, asked, threads):
            if progress:
                progress(compared.progress)
    return Curves(world, compared, [text.removeprefix(CLASS_PREFIX) for text in texts], looks)


def _varied(study: object, family: object) -> dict[str, Any]:
    """The keys of a `CurveComparison` that these arguments stand for."""
    if isinstance(study, Mapping):
        if not 1 <= len(study) <= (1 if family else 2):
            raise InputError("study: vary one key along the axis, and at most one more from curve to curve.")
        study, family, *_ = *study.items(), family
    varied = {} if family is None else {"family": _pair("family", family)}
    if isinstance(study, list | tuple) and study and not isinstance(study[0], str):
        return varied | {"own_studies": [_pair("study", each) for each in study]}
    return varied if study is None else varied | {"study": _pair("study", study)}


def _pair(name: str, given: object) -> dict[str, Any]:
    match given:
        case (str(parameter), Iterable() as values) if not isinstance(values, str):
            return {"parameter": parameter, "values": list(values)}
    raise InputError(f'{name}: should be a parameter and its values, as in ("alpha", [0.1, 0.5]), not {given!r:.60}.')


def _interval(band: ConfidenceBand, x: float) -> str:
    if not len(points := np.flatnonzero(band.x == x)):
        return ""
    mean = float(band.mean[point := points[0]])
    half = float(band.high[point]) - mean
    band_text = f" ± {format_number(half, 2)}" if np.isfinite(half) and band.runs > 1 else ""
    return format_number(mean, 3) + band_text
