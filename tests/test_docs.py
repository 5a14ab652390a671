"""The examples in the README and docs/ work. A page's blocks run in order, in a folder that holds the sample files.

- `python` blocks are executed.
- In `console` blocks, each `$ rlsim COMMAND` must succeed, and print the lines shown under it. `…` stands for anything.
- A `json` block that is a whole world file must open without faults.
- Blocks of any other language, such as `sh` and `text`, are only shown.
"""

import re
import shlex
import shutil
from pathlib import Path
from textwrap import dedent

import pytest

from rlsim.cli.commands import COMMANDS
from rlsim.cli.entry import execute
from rlsim.core.synonyms import SYNONYMS
from rlsim.files.importers.open_subject import open_text
from rlsim.lessons.lesson import ClickerStep, Scene
from rlsim.runs.compare.spec import ComparisonSpec
from rlsim.runs.view_state import ViewState
from rlsim.worlds.world import OpensWith

ROOT = Path(__file__).parent.parent
BLOCK = re.compile(r"^ *```(python|console|json)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
PAGES = [page for page in MANUAL if BLOCK.search(page.read_text("utf-8"))]


def run_commands(block, capsys):
    for example in re.split(r"^\$ ", block.replace("\\\n", " "), flags=re.MULTILINE)[1:]:
        line, *shown = example.splitlines()
        program, *arguments = shlex.split(line, comments=True)
        assert (program, arguments[0] in COMMANDS) == ("rlsim", True), f"put this in an sh block: {line}"
        status = execute(arguments)
        printed = " ".join("".join(capsys.readouterr()).split())
        assert status == (2 if shown and shown[0].startswith("rlsim: ") else 0), printed
        for part in "…".join(shown).split("…"):
            assert " ".join(part.split()) in printed, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_examples(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "tests/files/samples", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, block in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            exec(compile(dedent(block), str(page), "exec"), names)
        elif language == "console":
            run_commands(dedent(block), capsys)
        elif re.match(r'\s*\{\s*"(format": "rlsim-world|kind)"', block):
            assert open_text(block).subject.faults() == []


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_lead_to_a_file_and_a_heading_in_it(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings], f"{name}#{anchor}"


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_the_source_files_that_a_page_names_exist(page):
    paths = re.findall(
        r"\b(?:rlsim|tests|packaging|benchmarks|resources)/[a-z_/.]+\.(?:py|json|spec)\b", page.read_text("utf-8")
    )
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_the_contents_list_every_page():
    contents = (ROOT / "README.md").read_text("utf-8").partition("## Manual")[2]
    assert [page for page in MANUAL[1:] if f"({page.relative_to(ROOT).as_posix()})" not in contents] == []


def test_the_architecture_names_every_folder_of_the_source():
    rows = re.findall(r"^\| `([a-z]+)` \|.*\|(.*)\|$", (ROOT / "docs/architecture.md").read_text("utf-8"), re.MULTILINE)
    named = {package: set(re.findall(r"`(\w+)`", folders)) for package, folders in rows}
    packages = (path.parent for path in ROOT.glob("rlsim/*/__init__.py"))
    assert named == {each.name: {path.parent.name for path in each.glob("*/__init__.py")} for each in packages}


@pytest.mark.parametrize(
    ("page", "model"),
    [
        ("lesson-file", Scene),
        ("lesson-file", ClickerStep),
        ("lesson-file", ViewState),
        ("lesson-file", ComparisonSpec),
        ("files", OpensWith),
    ],
)
def test_a_file_format_is_described_key_by_key(page, model):
    text = (ROOT / f"docs/{page}.md").read_text("utf-8")
    assert [key for key in model.names_by_key() if f"`{key}`" not in text] == []


def test_the_glossary_has_the_terms_that_error_messages_know():
    rows = re.findall(r"^\| ([a-z ,]+) \| `(.*?)` \|", (ROOT / "docs/glossary.md").read_text("utf-8"), re.MULTILINE)
    assert {name: tuple(terms.split(", ")) for terms, name in rows} == SYNONYMS


@pytest.mark.parametrize(
    ("arguments", "ours"),
    [
        ("solve toy-grid --set discount=0.5", "gamma"),
        ("solve toy-grid --set Noise=0.2", "slip"),
        ("run toy-grid --steps 1 -a sarsa:lr=0.5", "alpha"),
        ("run toy-grid --steps 1 -a dqn:learning_rate=0.5", "lr"),
        ("run toy-grid --steps 1 -a sarsa-lambda:trace_decay=0.5", "lambda"),
        ("run toy-grid --steps 1 -a sarsamax", "q-learning"),
        ("optimize ravine -a sgd:alpha=0.5", "lr"),
    ],
)
def test_another_courses_term_gets_the_name_that_fits_there(arguments, ours, capsys):
    assert execute(arguments.split()) == 2
    assert f"Did you mean {ours!r}?" in capsys.readouterr().err
