import os
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtGui import QRawFont, QTextLayout

import rlsim
from rlsim.core.paths import RESOURCES
from rlsim.drawing.theme import pixel_font

DRAW = """
from PySide6.QtGui import QFontDatabase
import rlsim
rlsim.render("four-by-three", "{path}")
print(sorted(family for family in QFontDatabase.families() if "Deja" in family or "rlsim" in family))
"""


@pytest.mark.parametrize("name", ["DejaVuSans.ttf", "DejaVuSans-Bold.ttf"])
def test_the_text_font_has_every_sign_in_the_source_and_the_lessons(qapp, name):
    files = [*Path(rlsim.__file__).parent.rglob("*.py"), *RESOURCES.rglob("*.json")]
    used = {sign for file in files for sign in file.read_text(encoding="utf-8") if sign.isprintable()}
    used -= set("上下左右")  # the names of directions in other people's files, which are read and never shown
    font = QRawFont(str(RESOURCES / "fonts" / name), 12)
    assert {"γ", "→", "−"} <= used
    assert sorted(sign for sign in used if not font.supportsCharacter(ord(sign))) == []


@pytest.mark.skipif(sys.platform != "linux", reason="only fontconfig can be told that there are no fonts")
def test_a_figure_has_its_text_where_the_system_has_no_font(tmp_path):
    from PIL import Image

    (tmp_path / "fonts.conf").write_text("<fontconfig></fontconfig>")
    script = DRAW.format(path=tmp_path / "bare.png")
    env = os.environ | {"FONTCONFIG_FILE": str(tmp_path / "fonts.conf")}
    done = subprocess.run([sys.executable, "-c", script], env=env, capture_output=True, text=True, check=True)
    assert done.stdout.strip() == "['DejaVu Sans Mono', 'rlsim Sans']"
    rlsim.render("four-by-three", tmp_path / "usual.png")
    bare, usual = (Image.open(tmp_path / name).convert("L").histogram() for name in ("bare.png", "usual.png"))
    assert sum(bare[:60]) == pytest.approx(sum(usual[:60]), rel=0.02)


@pytest.mark.parametrize("bold", [False, True])
@pytest.mark.parametrize("text", ["v̂", "q̂"])
def test_a_hat_stays_inside_its_line(qapp, text, bold):
    layout = QTextLayout(text, pixel_font(20, bold))
    layout.beginLayout()
    layout.createLine()
    layout.endLayout()
    letter, hat = layout.glyphRuns()[0].positions()
    assert hat.y() == pytest.approx(letter.y(), abs=1)
