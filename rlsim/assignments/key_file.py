"""The key file, which a teacher keeps."""

from pathlib import Path

from rlsim.assignments.assignment import AnswerKey, Entry, VariantAnswers
from rlsim.core.errors import InputError, error_location
from rlsim.files.json_text import check_version, json_text, read_json
from rlsim.files.read import declares_format

FORMAT = "rlsim-key"
VERSION = 2


def is_key(path: str | Path) -> bool:
    return declares_format(path, FORMAT)


def read_key(path: str | Path) -> AnswerKey:
    data = read_json(path)
    with error_location(path):
        if data.get("format") != FORMAT:
            raise InputError("this is no key. Choose the key.json that was made with the worksheets.")
        check_version(data, VERSION)
        key = AnswerKey.checked(data | {"version": VERSION})
        if data.get("version", 1) == VERSION:
            return key
        assignment = key.assignment.changed(questions=("values", "q", "policy"))
        return key.changed(assignment=assignment, answers=list(map(_with_entries, key.answers)))


def key_text(key: AnswerKey) -> str:
    answers = [answers.model_dump(mode="json", exclude_defaults=True) for answers in key.answers]
    tables = [{"values": each.values, "q": each.q} for each in key.answers]
    whole = [{"variant": each["variant"]} | table | each for table, each in zip(tables, answers, strict=True)]
    return json_text(key.model_dump(mode="json", exclude={"answers"}) | {"answers": whole})


def _with_entries(answers: VariantAnswers) -> VariantAnswers:
    """A key of version 1 holds only the numbers, with no working."""
    values = [Entry(path=(state,), label=f"V({state})", answer=value) for state, value in answers.values.items()]
    q = [
        Entry(path=(state, action), label=f"Q({state}, {action})", answer=value)
        for state, row in answers.q.items()
        for action, value in row.items()
    ]
    return answers.changed(entries={name: entries for name, entries in {"values": values, "q": q}.items() if entries})
