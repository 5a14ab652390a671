"""Refusing an `-o` that would put an answer in the place of its question."""

from argparse import Namespace

from rlsim.core.errors import InputError
from rlsim.core.paths import same_file


def spare_inputs(arguments: Namespace) -> None:
    """A run may update the table or the policy that it began with, so those are not spared."""
    given = vars(arguments)
    if output := given.get("output"):
        policies = given.get("policies", [])
        # Among several policies, `-o` may be last time's marks, which a shell's `*.csv` takes in.
        inputs = [*map(given.get, ("world", "landscape", "experience")), *policies * (len(policies) == 1)]
        is_read = any(same_file(name, output) for name in inputs)
        if is_read and not (arguments.command == "convert" and _is_world_file(output)):
            raise InputError(f"-o {output}: that would write over a file that is being read. Give another name.")
        if policies and _is_policy(output):
            raise InputError(f"-o {output}: that would write over a policy. Give another name.")


def _is_world_file(path: str) -> bool:
    from rlsim.files.opening import open_subject

    return open_subject(path).native


def _is_policy(path: str) -> bool:
    from rlsim.files.policy_file import read_policy

    try:
        return read_policy(path) is not None
    except InputError:
        return False
