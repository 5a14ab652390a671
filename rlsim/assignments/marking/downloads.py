"""The files of a class, from folders and from the zip archives that course sites give, and whose each one is."""

import io
import os
import re
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from zipfile import ZipFile, ZipInfo

from rlsim.core.errors import InputError, error_location
from rlsim.core.paths import expand_home, same_file
from rlsim.files.read import read_bytes

MAX_FILES = 20_000
MAX_FILE_BYTES = 20_000_000
MAX_UNPACKED_BYTES = 2_000_000_000

_GRADESCOPE_INDEX = "submission_metadata.yml"
_CLUTTER = re.compile(r"(^|/)(\.|__MACOSX/|__pycache__/|~\$|(desktop\.ini|thumbs\.db)$)", re.IGNORECASE)
# Canvas: lastfirst[_LATE]_USER_FILE_name, or _USER_text.html. Moodle: Full Name_PARTICIPANT_assignsubmission_KIND.
_CANVAS = re.compile(r"(?:^|/)(?P<name>[^\W_]+)(?P<late>_LATE|_late)?_(?P<id>\d+)_(?:\d+_|(?=text\.html|link\.html))")
_GRADESCOPE = re.compile(r"((?:.*?/)??)submission_\d+/")
_MOODLE = re.compile(r"(?:^|/)(?P<name>[^/_]+)_(?P<id>\d+)_assignsubmission_")
_UTF8_NAME = 0x800  # the flag of a zip member whose name is in UTF-8


@dataclass(frozen=True)
class Submitter:
    """A student as a course site names them."""

    name: str
    number: str = ""  # the site's own, which tells namesakes apart but may mean nothing on a roster
    ids: tuple[str, ...] = ()  # those of the school: a student number, an email address


@dataclass(frozen=True)
class HandedIn:
    name: str  # its path, within the folder or archive if only one was given; with / on every system
    read: Callable[[], bytes]
    modified: float = 0
    submitters: tuple[Submitter, ...] = ()
    own_name: str = ""  # what is left of the path without the part that a course site added
    late: bool = False
    path: str | Path | None = None  # unless it is in an archive


def is_clutter(name: str) -> bool:
    """Whether a path is that of a file which a system or an editor leaves behind."""
    return _CLUTTER.search(name) is not None


def find_files(
    given: Sequence[str | Path], skip: Iterable[str | Path | None] = (), unzip: bool = True
) -> list[HandedIn]:
    """The files, with those in the folders and archives. If only one of those is given, names leave it out."""
    found: list[HandedIn] = []
    skipped = [path for path in skip if path]
    for entry in given:
        is_folder = os.path.isdir(folder := expand_home(entry))  # noqa: PTH112 - it never raises
        paths = sorted(path for path in folder.rglob("*") if not path.is_dir()) if is_folder else [entry]
        for path in paths:
            inside = Path(path).relative_to(folder).as_posix() if is_folder else Path(path).name
            name = inside if is_folder and len(given) == 1 else str(path).replace(os.sep, "/")
            is_junk = is_clutter(inside) and (is_folder or len(given) > 1)  # as when a shell expands a wildcard
            if is_junk or any(same_file(path, other) for other in skipped):
                continue
            if unzip and not is_folder and _is_zip(name):
                with error_location(entry):
                    found += _members(read_bytes(path), f"{name}/" if len(given) > 1 else "", MAX_UNPACKED_BYTES)
            else:
                found.append(HandedIn(name, partial(_read_file, path), _status(path).st_mtime, path=path))
    if unzip:
        found = [inner for file in found for inner in _unzipped(file)]
    if not found:
        raise InputError(f"{', '.join(map(str, given)) or 'files'}: there is nothing to judge. Name a student's file.")
    if len(found) > MAX_FILES:
        raise InputError(f"there are {len(found):,} files, and the limit is {MAX_FILES:,}.")
    return _with_submitters(found)


def _is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def _status(path: str | Path) -> os.stat_result:
    with suppress(OSError, ValueError):  # reading it says what is wrong
        return expand_home(path).stat()
    return os.stat_result([0] * 10)


def _check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"it holds {size / 1e6:,.0f} MB, and the limit is {MAX_FILE_BYTES / 1e6:,.0f} MB.")


def _read_file(path: str | Path) -> bytes:
    _check_size(_status(path).st_size)
    return read_bytes(path)


def _unzipped(file: HandedIn) -> list[HandedIn]:
    """The files in a student's own archive. One that cannot be opened stays, as a file that cannot be read."""
    if not _is_zip(file.name):
        return [file]
    try:
        return _members(file.read(), f"{file.name}/", MAX_FILE_BYTES, most=100) or [file]
    except InputError as error:
        return [replace(file, read=partial(_refuse, error))]


def _refuse(error: InputError) -> bytes:
    raise error


def _members(data: bytes, prefix: str, max_bytes: int, most: int = MAX_FILES) -> list[HandedIn]:
    """Nothing is written to disk, and zipfile never unpacks more than the size that a member declares."""
    try:
        archive = ZipFile(io.BytesIO(data))
    except Exception as error:  # zipfile has many errors for damage
        raise InputError(f"this zip archive is damaged ({error!s:.100}). Download it again.") from None
    members = {_member_name(member): member for member in archive.infolist() if not member.is_dir()}
    members = {name: members[name] for name in sorted(members) if not is_clutter(name)}
    if len(members) > most:
        raise InputError(f"it holds {len(members):,} files, and the limit is {most:,}.")
    if (size := sum(member.file_size for member in members.values())) > max_bytes:
        raise InputError(f"it unpacks to {size / 1e6:,.0f} MB, and the limit is {max_bytes / 1e6:,.0f} MB.")
    return [
        HandedIn(prefix + name, partial(_unpack, archive, member), time.mktime((*member.date_time, 0, 0, -1)))
        for name, member in members.items()
    ]


def _member_name(member: ZipInfo) -> str:
    """Many programs write names in UTF-8 without saying so."""
    name = member.filename.replace("\\", "/").removeprefix("./")
    with suppress(UnicodeError):
        return name if member.flag_bits & _UTF8_NAME else name.encode("cp437").decode()
    return name


def _unpack(archive: ZipFile, member: ZipInfo) -> bytes:
    _check_size(member.file_size)
    try:
        return archive.read(member)
    except Exception as error:  # zipfile and each of its decompressors have errors of their own
        raise InputError(f"it cannot be unpacked ({error!s:.100}).") from None


def _with_submitters(files: list[HandedIn]) -> list[HandedIn]:
    roots = {found[1] for file in files if (found := _GRADESCOPE.match(file.name))}
    indexes = [file for file in files if file.name.removesuffix(_GRADESCOPE_INDEX) in roots]
    index = min(indexes, key=lambda file: file.name.count("/"), default=None)  # any deeper one is a student's
    if index is None or re.search(r"submission_\d+/|_assignsubmission_", index.name):
        return list(map(_named_by_site, files))
    root, listed = index.name.removesuffix(_GRADESCOPE_INDEX), dict(_gradescope_submitters(index))
    return [
        replace(file, submitters=listed.get(top, ()), own_name=rest)
        for file in files
        for top, _, rest in [file.name.removeprefix(root).partition("/")]
        if file is not index
    ]


def _named_by_site(file: HandedIn) -> HandedIn:
    if not (found := _MOODLE.search(file.name) or _CANVAS.search(file.name)):
        return replace(file, own_name=file.name)
    submitter, late = Submitter(found["name"], found["id"]), bool(found.groupdict().get("late"))
    return replace(file, submitters=(submitter,), own_name=file.name[found.end() :], late=late)


def _gradescope_submitters(index: HandedIn) -> Iterator[tuple[str, tuple[Submitter, ...]]]:
    """Gradescope numbers its folders, and lists the students of each in one file."""
    import yaml

    with error_location(index.name):
        try:
            for folder, about in yaml.load(index.read(), yaml.CBaseLoader).items():  # this loader makes only text
                people = [
                    (each.get(":name", ""), each.get(":sid"), each.get(":email")) for each in about[":submitters"]
                ]
                yield (
                    folder,
                    tuple(Submitter(str(name), "", tuple(map(str, filter(None, ids)))) for name, *ids in people),
                )
        except (yaml.YAMLError, AttributeError, KeyError, TypeError):
            raise InputError("this is not the list of submitters that Gradescope writes. Export them again.") from None
