"""Compiles a saved table as a reader's document would."""

import re
import shutil
import subprocess

import pytest


def typeset(table, folder, size="10pt"):
    """The text of the pages. It fails if the table does not compile, or sticks out of a page."""
    if not (shutil.which("pdflatex") and shutil.which("pdftotext")):
        pytest.skip("needs pdflatex and pdftotext")
    (folder / "table.tex").write_text(table, "utf-8")
    page = rf"\documentclass[{size}]{{article}}\pagestyle{{empty}}\begin{{document}}\input{{table}}\end{{document}}"
    (folder / "page.tex").write_text(page, "utf-8")

    def call(*command):
        done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace", timeout=120)
        assert done.returncode == 0, done.stdout[-1500:]
        return done.stdout

    assert not re.findall("Overfull.*", call("pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "page"))
    return call("pdftotext", "-layout", "page.pdf", "-")
