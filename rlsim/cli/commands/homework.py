"""Worksheets and their answer keys as PDF, with seeded variants and the key that marks them."""

from argparse import SUPPRESS, ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from rlsim.cli.common import options
from rlsim.cli.common.console import print_err, print_out, progress

_QUESTIONS = "any of values, q, policy (these three by default), td, mc, policy-iteration, return, optimizer, linear"
_NOT_SETTINGS = ("command", "world", "keys", "symbols", "columns", "estimate", "output")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("world", metavar="WORLD", help="a built-in name, a file, or a key.json to set its work again")
    options.add_world_options(parser)
    parser.add_argument("-o", "--output", required=True, metavar="FOLDER", help="a new folder")
    add = partial(parser.add_argument, default=SUPPRESS)  # an option left out keeps the key's value, or its default
    add("--questions", metavar="NAME,...", help=_QUESTIONS)
    add("--title", help="such as 'Homework 3'")
    add("--variants", type=options.count, metavar="N", help="worlds with other layouts and rewards (default 0)")
    add("--seed", type=options.count, metavar="N", help="fixes the variants and the drawn transitions (default 0)")
    add("--sweeps", type=options.count, metavar="K", help="ask for V after K sweeps (default 2; 0 leaves it out)")
    add("--sweep", choices=("synchronous", "in-place"), help="synchronous by default; --order makes it in-place")
    add("--order", nargs="+", metavar="STATE", help="the states that a sweep takes first, in this order")
    add("--planner", choices=("value-iteration", "policy-evaluation"), help="the second takes the painted policy")
    add("--transitions", type=options.count, metavar="N", help="ask for Q after N drawn ones (default 4; or 0)")
    add("--experience", metavar="FILE", help="ask about these rows of episode,state,action,reward,next_state")
    add("--table", metavar="FILE", help="start from these values: a policy file, state,value or state,action,q")
    add("--learner", choices=("q-learning", "sarsa"), help="q-learning by default")
    add("--alpha", type=float, metavar="A", help="the step size (default 0.5)")
    add("--episodes", type=options.count, metavar="N", help="how many are drawn for td and mc (default 3)")
    add("--optimizer", metavar="NAME[:KEY=VALUE,...]", help="momentum by default")
    add("--optimizer-steps", type=options.count, metavar="N", help="how many steps it takes (default 3)")
    add("--tolerance", type=float, metavar="T", help="how far a right number may be from the key's (default 0.01)")


def execute(arguments: Namespace) -> None:
    from rlsim.api.homework import KEY_PATH, apply_settings, load_assignment, write_homework
    from rlsim.core.phrases import count_phrase

    settings = {key: value for key, value in vars(arguments).items() if key not in _NOT_SETTINGS}
    world, assignment = load_assignment(arguments.world, **options.reading_from(arguments))
    world = world.changed(**options.keys_from(arguments.keys))
    with progress("Writing") as report:
        key = write_homework(world, apply_settings(assignment, world, settings), arguments.output, report)
    if world.note:
        print_err(world.note)
    folder = Path(arguments.output)
    print_out(
        f"{world.name}: {count_phrase(len(key.answers), 'worksheet')} to hand out in {folder / 'students'}\n"
        f"Keep {folder / 'teacher'} to yourself, and mark with: rlsim evaluate {folder / KEY_PATH} FOLDER -o marks.csv"
    )
