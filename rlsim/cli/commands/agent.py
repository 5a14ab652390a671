"""Write a template for an agent of your own, or check agents against a built-in algorithm."""

import os.path
from argparse import ArgumentParser, Namespace
from pathlib import Path

import rlsim
from rlsim.cli.common import options
from rlsim.cli.common.console import print_err, print_out, progress
from rlsim.core.errors import InputError

_NEW = "Write a working agent to start from."
_CHECK = "Run an agent, or every agent in a folder. Check its learn against a built-in algorithm, and check its act."
_WORLD = "a built-in name, a file, or gymnasium:ID (default four-by-three, or mountain-car against a linear method)"
_AGAINST = "q-learning (default), sarsa, expected-sarsa, mc-on-policy, td-prediction, mc-prediction or a linear method"


def add_arguments(parser: ArgumentParser) -> None:
    tasks = parser.add_subparsers(title="tasks", dest="task", metavar="TASK", required=True)
    new = tasks.add_parser("new", help=_NEW, description=_NEW)
    new.add_argument("file", metavar="FILE.py", type=Path)
    new.add_argument("--linear", action="store_true", help="a linear agent for continuous worlds, not a table")
    check = tasks.add_parser("check", help=_CHECK, description=_CHECK)
    add = check.add_argument
    add("file", metavar="FILE.py[:KEY=VALUE,...]", help="or a folder, all of whose Python files are run")
    add("--against", default="q-learning", metavar="NAME[:KEY=VALUE,...]", help=_AGAINST)
    add("--world", help=_WORLD)
    options.add_world_options(check)
    add("--steps", type=options.count, default=2000, metavar="N", help="how many transitions (default 2,000)")
    add("--experience", metavar="FILE", help="feed them these rows of episode,state,action,reward,next_state")
    add("--no-act", dest="act", action="store_false", help="check only learn")
    add("--roster", metavar="FILE", help="a table of the class, to name each file's student and show who is absent")
    options.add_seed(check)
    options.add_output(check)


def execute(arguments: Namespace) -> None:
    (_new if arguments.task == "new" else _check)(arguments)


def _new(arguments: Namespace) -> None:
    from rlsim.files.formats.agent_template import write_template

    write_template(arguments.file, arguments.linear)
    world = "mountain-car" if arguments.linear else "cliff-walking"
    print_err(f"Saved {arguments.file}. Try: rlsim run {world} -a {arguments.file} --episodes 500")


def _check(arguments: Namespace) -> None:
    from rlsim.runs.user_agent.check import usual_world

    arguments.world = arguments.world or usual_world(arguments.against)
    given = {key: getattr(arguments, key) for key in ("against", "steps", "act", "seed", "experience")}
    is_folder = os.path.isdir(os.path.expanduser(arguments.file))  # noqa: PTH111, PTH112 - they never raise
    if is_folder or arguments.json or arguments.output or arguments.roster:
        from rlsim.cli.common.output import command_progress, output_report

        with command_progress("Checking", arguments, rlsim.AgentMarks) as report:
            given |= {"roster": arguments.roster, "progress": report}
            marks = rlsim.check_agents(options.world_from(arguments), arguments.file, **given)
        output_report(marks, arguments)
        if not is_folder and (failed := [mark for mark in marks if mark.file and mark.status != "agrees"]):
            raise InputError(failed[0].remarks)
        return
    with progress("Checking") as report:
        checked = rlsim.check_agent(options.world_from(arguments), arguments.file, progress=report, **given)
    if not checked.agrees:
        raise InputError(str(checked))
    print_out(str(checked))
