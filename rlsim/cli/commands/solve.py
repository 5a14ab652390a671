"""The exact answer: optimal values and every best action."""

from argparse import ArgumentParser, Namespace

import rlsim
from rlsim.cli.common import options


def add_arguments(parser: ArgumentParser) -> None:
    options.add_world(parser)
    options.add_horizon(parser)
    options.add_seed(parser)
    options.add_output(parser)


def execute(arguments: Namespace) -> None:
    from rlsim.cli.common.output import command_progress, output_report

    with command_progress("Solving", arguments, rlsim.Result):
        world = options.world_from(arguments)
        result = rlsim.solve(world, horizon=arguments.horizon, seed=arguments.seed)
    output_report(result, arguments, world.note)
