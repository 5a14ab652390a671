"""The wheel holds all that rlsim needs, and works away from the checkout."""

import os
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

ROOT = Path(__file__).parent.parent


def test_the_wheel_works_from_another_folder(tmp_path):
    builder = pytest.importorskip("hatchling.builders.wheel").WheelBuilder(str(ROOT))
    [wheel] = builder.build(directory=str(tmp_path), versions=["standard"])
    with ZipFile(wheel) as archive:
        archive.extractall(site := tmp_path / "site")
    shipped = [*ROOT.glob("rlsim/**/*.py"), ROOT / "rlsim/py.typed"]
    assert [path for path in shipped if not (site / path.relative_to(ROOT)).is_file()] == []
    resources = [path for path in ROOT.glob("resources/**/*.*") if path.suffix != ".pyc"]
    resources += [ROOT / "README.md", *ROOT.glob("docs/**/*.*")]
    assert [path for path in resources if not (site / "rlsim" / path.relative_to(ROOT)).is_file()] == []

    # With the compiler off, since kernels in a new folder would be compiled anew.
    script = "import rlsim; print(rlsim.__file__, rlsim.solve('football').start_value, sep='\\n')"
    environment = os.environ | {"PYTHONPATH": str(site), "NUMBA_DISABLE_JIT": "1"}
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=environment, text=True)
    origin, value = printed.splitlines()
    assert Path(origin).is_relative_to(site)
    assert float(value) == pytest.approx(6.3)
