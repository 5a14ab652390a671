"""The launcher, with pip's installing of rlsim itself left out."""

import runpy
import shutil
import subprocess
import venv
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_an_environment_that_is_there_already_keeps_what_it_holds(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "packaging", tmp_path / "packaging")
    (tmp_path / "pyproject.toml").touch()
    venv.create(tmp_path / ".venv", symlinks=True)  # with no pip, as uv makes it
    (mine := tmp_path / ".venv/mine.txt").touch()
    launcher, call = runpy.run_path(str(tmp_path / "packaging/launch.py")), subprocess.call
    monkeypatch.setattr(subprocess, "call", lambda line, **more: 0 if "install" in line else call(line, **more))
    launcher["install"](".", accepted=False)
    assert mine.exists()
    assert call([launcher["PYTHON"], "-c", "import pip"]) == 0
