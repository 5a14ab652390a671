"""Write a template for an agent of your own, or check one against a built-in algorithm."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import rlsim
from rlsim.cli.common import options
from rlsim.cli.common.console import print_err, print_out, progress
from rlsim.core.errors import InputError

_NEW = "Write a working agent to start from."
_CHECK = "Feed your agent and a built-in algorithm the same transitions, and stop where their tables first differ."
_AGAINST = "q-learning (default), sarsa, expected-sarsa, mc-on-policy, td-prediction or mc-prediction"


def add_arguments(parser: ArgumentParser) -> None:
    tasks = parser.add_subparsers(title="tasks", dest="task", metavar="TASK", required=True)
    new = tasks.add_parser("new", help=_NEW, description=_NEW)
    new.add_argument("file", metavar="FILE.py", type=Path)
    check = tasks.add_parser("check", help=_CHECK, description=_CHECK)
    add = check.add_argument
    add("file", metavar="FILE.py[:KEY=VALUE,...]")
    add("--against", default="q-learning", metavar="NAME[:KEY=VALUE,...]", help=_AGAINST)
    add("--world", default="four-by-three", help="a built-in name, a file, or gymnasium:ID (default four-by-three)")
    options.add_world_options(check)
    add("--steps", type=options.count, default=2000, metavar="N", help="how many transitions (default 2,000)")
    add("--experience", metavar="FILE", help="feed them these rows of episode,state,action,reward,next_state")
    options.add_seed(check)


def execute(arguments: Namespace) -> None:
    (_new if arguments.task == "new" else _check)(arguments)


def _new(arguments: Namespace) -> None:
    from rlsim.files.formats.agent_template import write_template

    write_template(arguments.file)
    print_err(f"Saved {arguments.file}. Try: rlsim run cliff-walking -a {arguments.file} --episodes 500")


def _check(arguments: Namespace) -> None:
    with progress("Checking") as report:
        given = {key: getattr(arguments, key) for key in ("against", "steps", "seed", "experience")}
        checked = rlsim.check_agent(options.world_from(arguments), arguments.file, progress=report, **given)
    if not checked.agrees:
        raise InputError(str(checked))
    print_out(str(checked))
