"""Reward against KL on a text world: the exact frontier, the learned reward, and each method's path."""

from argparse import ArgumentParser, Namespace

import rlsim
from rlsim.cli.common import options


def add_arguments(parser: ArgumentParser) -> None:
    options.add_world(parser)
    options.add_algorithms(parser, "one -a for each path (default: rlhf, ppo, grpo and dpo at kl=0.5)", required=False)
    parser.add_argument("--steps", type=options.count, metavar="N", help="for each learner (default 300,000)")
    options.add_seed(parser)
    options.add_output(parser)


def execute(arguments: Namespace) -> None:
    from rlsim.cli.common.output import command_progress, output_report

    given = {
        key: getattr(arguments, key) for key in ("algorithms", "steps") if getattr(arguments, key) not in ([], None)
    }
    with command_progress("Tuning", arguments, rlsim.Frontiers) as progress:
        world = options.world_from(arguments)
        report = rlsim.frontier(world, seed=arguments.seed, progress=progress, **given)
    output_report(report, arguments, world.note)
