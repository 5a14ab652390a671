"""Any world that rlsim can read, as a world file or as mdptoolbox arrays."""

from argparse import ArgumentParser, Namespace

from rlsim.cli.common import options
from rlsim.cli.common.console import print_err


def add_arguments(parser: ArgumentParser) -> None:
    options.add_world(parser)
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help="a .json or .npz file")


def execute(arguments: Namespace) -> None:
    world = options.world_from(arguments)
    world.save(arguments.output)
    faults = [f"It cannot be run yet: {fault.message}" for fault in world.subject.faults()[:1]]
    print_err("\n".join(filter(None, [world.note, *faults, f"Saved {arguments.output}"])))
