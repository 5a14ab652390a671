"""Mean curves of several algorithms over many seeds, with confidence bands."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

import rlsim
from rlsim.cli.common import options

_METRICS = "return (default), discounted-return, length, rms-error, policy-value, optimal-action, regret or episodes"


def add_arguments(parser: ArgumentParser) -> None:
    options.add_world(parser)
    options.add_algorithms(parser, "such as sarsa:alpha=0.5; give one -a for each curve")
    add = parser.add_argument
    add("--runs", type=options.count, default=100, metavar="N", help="seeds for each algorithm (default 100)")
    add("--metric", default="return", help=_METRICS)
    add("--study", type=_study, metavar="KEY=A,B,...", help="vary one parameter, as in alpha=0.1,0.5,1")
    add("--threads", type=options.count, metavar="N", help="default: one for each core; the numbers are the same")
    options.add_run_options(parser)
    options.add_output(parser)


def execute(arguments: Namespace) -> None:
    from rlsim.cli.common.output import command_progress, output_report

    given = options.run_keywords(arguments, "runs", "metric", "study", "threads")
    with command_progress("Comparing", arguments, rlsim.Curves) as progress:
        world = options.world_from(arguments)
        curves = rlsim.compare(world, arguments.algorithms, progress=progress, **given)
    output_report(curves, arguments, world.note)


def _study(text: str) -> tuple[str, list[float]]:
    parameter, equals, values = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"should be a parameter and its values, as in alpha=0.1,0.5, not {text!r:.60}")
    return parameter.strip(), options.numbers(values)
