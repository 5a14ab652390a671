"""The paths of optimizers down a loss landscape."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

import rlsim
from rlsim.cli.common import options
from rlsim.core.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("landscape", metavar="LANDSCAPE", help='a name, a file, or a formula such as "x^2 + 10*y^2"')
    options.add_keys(parser, "noise=0.5")
    options.add_algorithms(parser, "such as adam:lr=0.1; by default, the landscape's own race", required=False)
    parser.add_argument("--start", type=_point, metavar="X,Y", help="where every path begins")
    parser.add_argument("--steps", type=options.count, metavar="N")
    options.add_seed(parser)
    options.add_output(parser)


def execute(arguments: Namespace) -> None:
    from rlsim.cli.common.output import command_progress, output_report

    landscape, keys = arguments.landscape.strip(), options.keys_from(arguments.keys)
    if taken := keys.keys() & {"landscape", "algorithms", "seed", "progress"}:
        raise InputError(f"--set {min(taken)}: a landscape has no such key.")
    keys |= {key: value for key in ("start", "steps") if (value := getattr(arguments, key)) is not None}
    with command_progress("Descending", arguments, rlsim.Paths) as progress:
        paths = rlsim.optimize(landscape, arguments.algorithms, seed=arguments.seed, progress=progress, **keys)
    output_report(paths, arguments)


def _point(text: str) -> list[float]:
    if len(point := options.numbers(text)) != 2:
        raise ArgumentTypeError(f"should be two numbers, as in 1,-2, not {text!r:.60}")
    return point
