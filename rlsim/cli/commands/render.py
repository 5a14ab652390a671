"""A picture or a web page of a world, a policy file, a run or a lesson. It needs no display."""

from argparse import ArgumentParser, Namespace
from typing import Any

import rlsim
from rlsim.cli.common import options
from rlsim.cli.common.console import print_err, progress
from rlsim.core.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("world", metavar="SOURCE", help="a world, a landscape, a policy file or a lesson: a built-in name or a file")
    add("-o", "--output", required=True, metavar="FILE", help=".png, .svg, .pdf, .gif or a .html web page")
    add("--blank", action="store_true", help="leave out the values and arrows, or a lesson's answers")
    add("--layer", help="values (default), q, visits, exact, error or policy")
    add("--form", help="such as surface, strategy or table; for a linear run, fit, features or weights")
    add("--at", action="append", default=[], metavar="AXIS=VALUE", help="hold an axis of the states; may be repeated")
    add("--trajectories", type=options.count, default=0, metavar="N", help="draw N episodes on a grid or a track")
    add("--scene", type=options.count, metavar="K", help="one scene of a lesson, from 1")
    add("--width", type=options.count, metavar="N", help="of a .png or .gif, in pixels")
    add("--frames", type=options.count, default=60, metavar="N", help="the most in a .gif (default 60)")
    options.add_world_options(parser)
    options.add_algorithms(parser, "draw a run of this, rather than the exact answer", required=False)
    options.add_run_options(parser)
    parser.set_defaults(policy=None)


def execute(arguments: Namespace) -> None:
    from rlsim.api.render import checked_extension

    checked_extension(arguments.output)
    style = {key: getattr(arguments, key) for key in ("blank", "layer", "form", "scene", "width", "frames", "seed")}
    style["at"] = {axis.strip(): value for axis, _, value in (each.rpartition("=") for each in arguments.at)}
    style["trajectories"] = arguments.trajectories
    with progress("Running") as report:
        source = _source(arguments, report)
    with progress("Drawing") as report:
        policy = None if arguments.algorithms else arguments.policy
        rlsim.render(source, arguments.output, policy=policy, progress=report, **style)
    print_err(f"Saved {arguments.output}")


def _source(arguments: Namespace, report: Any) -> Any:
    from rlsim.core.subject import Capability
    from rlsim.files.formats.lesson_file import is_lesson

    run_only = [key for key in (*options.LENGTHS, "experience", "table", "order", "starts") if getattr(arguments, key)]
    if is_lesson(arguments.world):
        if arguments.algorithms or arguments.keys or run_only:
            raise InputError(f"{arguments.world}: a lesson is drawn as it was saved. Give no -a, --set or length.")
        return arguments.world
    world = options.world_from(arguments)
    if world.note:
        print_err(world.note)
    if world.subject.has(Capability.LOSS):
        return rlsim.optimize(world, arguments.algorithms, steps=arguments.steps, seed=arguments.seed, progress=report)
    if len(arguments.algorithms) > 1:
        raise InputError("a run has one algorithm. Give -a once, or use `rlsim compare -o` for a picture of curves.")
    if not arguments.algorithms:
        if run_only:
            raise InputError(f"--{run_only[0]} belongs to a run. Give its algorithm too, as in -a value-iteration.")
        return world
    keywords: dict[str, Any] = options.run_keywords(arguments) | {"policy": arguments.policy or "uniform"}
    return rlsim.run(world, arguments.algorithms[0], progress=report, **keywords)
