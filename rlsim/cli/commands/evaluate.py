"""The exact values of each policy, judged against the optimum."""

import os.path
from argparse import ArgumentParser, Namespace

import rlsim
from rlsim.cli import options


def add_arguments(parser: ArgumentParser) -> None:
    options.add_world(parser)
    parser.add_argument("policies", nargs="+", metavar="POLICY", help="a file, a folder, uniform, optimal or painted")
    options.add_seed(parser)
    options.add_output(parser)


def execute(arguments: Namespace) -> None:
    from rlsim.api.report import Report
    from rlsim.cli.output import deliver, working

    policies, output = arguments.policies, arguments.output or ""
    # A CSV has the same columns however many students handed in.
    marking = len(policies) > 1 or os.path.isdir(policies[0]) or output.lower().endswith(".csv")  # noqa: PTH112
    report: Report
    with working("Judging", arguments, rlsim.Marks if marking else rlsim.Evaluation) as progress:
        world = options.world_from(arguments)
        if marking:
            report = rlsim.mark(world, policies, seed=arguments.seed, skip=output, progress=progress)
        else:
            report = rlsim.evaluate(world, policies[0], seed=arguments.seed)
    deliver(report, arguments, world.note)
