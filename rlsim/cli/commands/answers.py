"""Check that a homework's answer file can be read, before it is handed in."""

from argparse import ArgumentParser, Namespace

import rlsim
from rlsim.cli.common import options
from rlsim.core.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the filled-in answers.xlsx or answers.json")
    text = "the questions.json that came with the worksheet (default: the one beside FILE)"
    parser.add_argument("questions", nargs="?", metavar="QUESTIONS", help=text)
    options.add_output(parser)


def execute(arguments: Namespace) -> None:
    from rlsim.cli.common.output import output_report

    checked = rlsim.check_answers(arguments.file, arguments.questions)
    output_report(checked, arguments)
    if not checked.ready:
        raise InputError(f"{arguments.file} has answers that are missing or cannot be read.")
