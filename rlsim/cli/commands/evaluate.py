"""The exact values of each policy, judged against the optimum; or homework, marked against its key."""

import os.path
from argparse import ArgumentParser, Namespace

import rlsim
from rlsim.cli.common import options
from rlsim.core.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    options.add_world(parser)
    parser.add_argument("policies", nargs="+", metavar="POLICY", help="a file, a folder, uniform, optimal or painted")
    parser.add_argument("--tolerance", type=float, metavar="T", help="for tables, where WORLD is a homework's key.json")
    options.add_horizon(parser)
    options.add_seed(parser)
    options.add_output(parser)


def execute(arguments: Namespace) -> None:
    from rlsim.assignments.key_file import is_key

    (_grade if is_key(arguments.world) else _evaluate)(arguments)


def _grade(arguments: Namespace) -> None:
    from rlsim.cli.common.output import command_progress, output_report

    if arguments.keys:
        raise InputError("--set: homework is marked against the worlds in its key, which cannot be changed.")
    if arguments.horizon is not None:
        raise InputError("--horizon: homework is marked against the answers in its key, which have no horizon.")
    with command_progress("Marking", arguments, rlsim.Grades) as progress:
        given = {"tolerance": arguments.tolerance, "skip": arguments.output, "progress": progress}
        grades = rlsim.grade(arguments.world, arguments.policies, **given)
    output_report(grades, arguments)


def _evaluate(arguments: Namespace) -> None:
    from rlsim.api.display.report import Report
    from rlsim.cli.common.output import command_progress, output_report

    if arguments.tolerance is not None:
        raise InputError("--tolerance is for tables. To mark those, give a homework's key.json in place of the world.")
    policies, output = arguments.policies, arguments.output or ""
    # A CSV has the same columns however many students handed in.
    marking = len(policies) > 1 or os.path.isdir(policies[0]) or output.lower().endswith(".csv")  # noqa: PTH112
    report: Report
    with command_progress("Judging", arguments, rlsim.Marks if marking else rlsim.Evaluation) as progress:
        world = options.world_from(arguments)
        if marking:
            report = rlsim.mark(
                world, policies, horizon=arguments.horizon, seed=arguments.seed, skip=output, progress=progress
            )
        else:
            report = rlsim.evaluate(world, policies[0], horizon=arguments.horizon, seed=arguments.seed)
    output_report(report, arguments, world.note)
