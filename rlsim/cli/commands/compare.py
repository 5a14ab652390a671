"""Mean curves of several algorithms over many seeds, with confidence bands."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from functools import partial

import rlsim
from rlsim.cli.common import options
from rlsim.core.errors import InputError

_METRICS = "return (default), length, rms-error, policy-value, optimal-action, regret and more; a misfit lists them"
_KEYWORDS = "runs", "metric", "threads", "family", "final", "log_x", "log_y", "y_range", "smoothing"


def add_arguments(parser: ArgumentParser) -> None:
    options.add_world(parser)
    options.add_algorithms(parser, "such as sarsa:alpha=0.5; give one -a for each curve")
    add = parser.add_argument
    add("--runs", type=options.count, default=100, metavar="N", help="seeds for each algorithm (default 100)")
    add("--metric", default="return", help=_METRICS)
    add("--threads", type=options.count, metavar="N", help="default: one for each core; the numbers are the same")
    add = parser.add_argument_group("vary a parameter, a key of the world, policy.ACTION or the seed").add_argument
    each = partial(add, type=_study, metavar="KEY=A,B,...")
    each("--study", action="append", default=[], help="along the axis, as in alpha=0.1,0.5,1; a second is a --family")
    each("--study-each", action="append", default=[], help="along the axis, given once for each -a")
    each("--family", help="a curve for each value, as in n=1,2,4")
    add("--final", action="store_true", help="a study scores a run by its last point, not by its mean")
    add = parser.add_argument_group("the figure").add_argument
    for axis in "xy":
        add(f"--log-{axis}", action="store_true", help="space this axis by ratios")
    add("--y-range", type=options.numbers, metavar="LOW,HIGH", help="below 0, write it as --y-range=-100,0")
    add("--smoothing", type=options.count, metavar="N", help="draw each point as the mean of this many")
    options.add_run_options(parser)
    options.add_output(parser)


def execute(arguments: Namespace) -> None:
    from rlsim.cli.common.output import command_progress, output_report

    given = options.run_keywords(arguments, *_KEYWORDS)
    if arguments.study and arguments.study_each:
        raise InputError("give --study for all the algorithms or --study-each for each, not both.")
    if len(dict(arguments.study)) < len(arguments.study):
        raise InputError("--study: a key is given twice. List all its values at once.")
    given["study"] = arguments.study_each or dict(arguments.study) or None
    with command_progress("Comparing", arguments, rlsim.Curves) as progress:
        world = options.world_from(arguments)
        curves = rlsim.compare(world, arguments.algorithms, progress=progress, **given)
    output_report(curves, arguments, world.note)


def _study(text: str) -> tuple[str, list[float]]:
    parameter, equals, values = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"should be a parameter and its values, as in alpha=0.1,0.5, not {text!r:.60}")
    return parameter.strip(), options.numbers(values)
