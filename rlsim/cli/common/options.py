"""The options that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable
from typing import Any

import rlsim
from rlsim.core.errors import InputError

LENGTHS = ("episodes", "steps", "sweeps")


def add_world(parser: ArgumentParser) -> None:
    parser.add_argument("world", metavar="WORLD", help="a built-in name, a file, or gymnasium:ID")
    add_world_options(parser)


def add_world_options(parser: ArgumentParser) -> None:
    add_keys(parser, "gamma=0.9")
    add = parser.add_argument_group("reading a drawn map or a table").add_argument
    meanings = "floor, wall, start, goal, hole, cliff or a terminal reward; may be repeated"
    add("--symbol", dest="symbols", action="append", default=[], metavar="CHAR=MEANING", help=meanings)
    columns = "in order: state, action, next_state, probability, reward, ends, episode, or - to skip one"
    add("--columns", default=(), metavar="NAME,...", help=columns)
    add("--estimate", action="store_true", help="the rows are logged steps, from which to estimate the world")


def add_keys(parser: ArgumentParser, example: str) -> None:
    text = f"change a key of its file, as in {example}; may be repeated"
    parser.add_argument("--set", dest="keys", action="append", default=[], metavar="KEY=VALUE", help=text)


def add_algorithms(parser: ArgumentParser, text: str, required: bool = True) -> None:
    form = "NAME[:KEY=VALUE,...]"
    parser.add_argument(
        "-a", "--algorithm", dest="algorithms", action="append", default=[], required=required, metavar=form, help=text
    )


def add_seed(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", type=count, default=0, metavar="N", help="fixes all that is random (default 0)")


def add_horizon(parser: ArgumentParser) -> None:
    parser.add_argument("--horizon", type=count, metavar="H", help="only this many steps are left (default: no limit)")


def add_output(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON instead")
    parser.add_argument("-o", "--output", metavar="FILE", help="write a file; its extension picks the format")


def add_run_options(parser: ArgumentParser) -> None:
    length = parser.add_argument_group("length of a run")
    for unit in LENGTHS:
        length.add_argument(f"--{unit}", type=count, metavar="N")
    add = parser.add_argument_group("how a run goes").add_argument
    add_seed(parser)
    add("--max-episode-steps", type=count, metavar="N", help="cut episodes (default 100 per state, at least 10,000)")
    add("--policy", default="uniform", help="to evaluate or start from: a file, uniform (default), optimal or painted")
    add("--behaviour", help="what acts while --policy is evaluated off-policy: any of those, or world for its own")
    add("--experience", metavar="FILE", help="replay these rows of episode,state,action,reward,next_state")
    add("--table", metavar="FILE", help="start from these values: a policy file, state,value or state,action,q")
    add("--order", nargs="+", default=(), metavar="STATE", help="the states that a sweep takes first, in this order")
    add("--starts", nargs="+", default=(), metavar="STATE", help="begin each episode in one of these states")


def count(text: str) -> int:
    """A whole number, which may be written as 500,000 or 5e5."""
    from rlsim.files.number_parser import require_integer

    try:
        return require_integer(text)
    except InputError as error:
        raise ArgumentTypeError(str(error).rstrip(".")) from None


def numbers(text: str) -> list[float]:
    """Numbers with commas between them. Each may be a fraction."""
    from rlsim.files.number_parser import parse_number

    values = [parse_number(part) for part in text.strip("()[] ").split(",")]
    if None in values:
        raise ArgumentTypeError(f"should be numbers with commas between them, not {text!r:.60}")
    return [value for value in values if value is not None]


def world_from(arguments: Namespace) -> "rlsim.World":
    return rlsim.load(arguments.world, **reading_from(arguments)).changed(**keys_from(arguments.keys))


def reading_from(arguments: Namespace) -> dict[str, Any]:
    """The keywords of `load` that say how to read a map or a table."""
    if unnamed := [setting for setting in arguments.symbols if "=" not in setting]:
        raise InputError(f"--symbol {unnamed[0]}: there is no meaning. Write it as CHAR=MEANING, as in F=goal.")
    symbols = dict(setting.rsplit("=", 1) for setting in arguments.symbols)
    return {"symbols": symbols, "columns": arguments.columns, "estimate": arguments.estimate}


def keys_from(settings: Iterable[str]) -> dict[str, Any]:
    keys = {}
    for setting in settings:
        key, equals, value = setting.partition("=")
        if not equals:
            raise InputError(f"--set {setting}: there is no value. Write it as KEY=VALUE.")
        keys[key.strip()] = _value(value.strip())
    return keys


def run_keywords(arguments: Namespace, *others: str) -> dict[str, Any]:
    """The options of `add_run_options`, and any others that are named, as keywords for `run` or `compare`."""
    from rlsim.api.arguments import RunKeywords

    return {key: getattr(arguments, key) for key in (*LENGTHS, *RunKeywords.__annotations__, *others)}


def _value(text: str) -> Any:
    """JSON, a fraction such as 2/3, or else plain text."""
    from rlsim.files.json_text import parse_json
    from rlsim.files.number_parser import parse_number

    try:
        return parse_json(f'{{"value": {text}}}')["value"]
    except InputError:
        number = None if "," in text else parse_number(text)
        return text if number is None else number
