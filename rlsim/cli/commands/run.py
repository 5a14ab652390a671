"""One run of one algorithm. A planner with no length runs until it converges."""

from argparse import ArgumentParser, Namespace

import rlsim
from rlsim.cli.common import options
from rlsim.core.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    options.add_world(parser)
    options.add_algorithms(parser, "such as sarsa:alpha=0.5; `rlsim list` names them all")
    options.add_run_options(parser)
    options.add_output(parser)


def execute(arguments: Namespace) -> None:
    from rlsim.cli.common.output import command_progress, output_report

    if len(arguments.algorithms) > 1:
        raise InputError("a run has one algorithm. Give -a once, or use `rlsim compare`.")
    with command_progress("Running", arguments, rlsim.Result) as progress:
        world = options.world_from(arguments)
        result = rlsim.run(world, arguments.algorithms[0], progress=progress, **options.run_keywords(arguments))
    output_report(result, arguments, world.note)
