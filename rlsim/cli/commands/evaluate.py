"""The exact values of each policy, judged against the optimum; or homework, marked against its key."""

import os.path
from argparse import ArgumentParser, Namespace
from glob import glob

import rlsim
from rlsim.cli.common import options
from rlsim.cli.common.console import print_err
from rlsim.core.errors import InputError
from rlsim.core.phrases import count_phrase


def add_arguments(parser: ArgumentParser) -> None:
    options.add_world(parser)
    parser.add_argument("policies", nargs="+", metavar="POLICY", help="a file, a folder, uniform, optimal or painted")
    add = parser.add_argument_group("where WORLD is a homework's key.json, and POLICY may be a zip").add_argument
    add("--tolerance", type=float, metavar="T", help="how far a right number may be from the key's")
    add("--roster", metavar="FILE", help="a table of the class (default: the roster.csv beside the key)")
    add("--feedback", metavar="FOLDER", help="write a page for each student into this new folder")
    options.add_horizon(parser)
    options.add_seed(parser)
    options.add_output(parser)


def execute(arguments: Namespace) -> None:
    from rlsim.assignments.key_file import is_key

    arguments.policies = [name for pattern in arguments.policies for name in _matching(pattern)]
    (_grade if is_key(arguments.world) else _evaluate)(arguments)


def _matching(pattern: str) -> list[str]:
    """The files that a wildcard such as `*.json` stands for. Windows' shells leave that to the program."""
    return [pattern] if os.path.exists(pattern) else sorted(glob(pattern)) or [pattern]  # noqa: PTH110, PTH207


def _grade(arguments: Namespace) -> None:
    from rlsim.cli.common.output import command_progress, output_report

    if arguments.keys:
        raise InputError("--set: homework is marked against the worlds in its key, which cannot be changed.")
    if arguments.horizon is not None:
        raise InputError("--horizon: homework is marked against the answers in its key, which have no horizon.")
    with command_progress("Marking", arguments, rlsim.Grades) as progress:
        given = {"tolerance": arguments.tolerance, "skip": arguments.output, "progress": progress}
        grades = rlsim.grade(arguments.world, arguments.policies, roster=arguments.roster, **given)
    if arguments.feedback:
        print_err(f"Saved {count_phrase(grades.save_feedback(arguments.feedback), 'page')} in {arguments.feedback}")
    output_report(grades, arguments)


def _evaluate(arguments: Namespace) -> None:
    from rlsim.api.display.report import Report
    from rlsim.cli.common.output import command_progress, output_report

    for option in "tolerance", "roster", "feedback":
        if getattr(arguments, option) is not None:
            raise InputError(f"--{option} is for homework. To mark that, give its key.json in place of the world.")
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
