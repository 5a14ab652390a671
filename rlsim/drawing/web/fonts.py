"""The fonts of a page, cut down to the letters that it uses, so that it looks alike on every system."""

import io
from base64 import b64encode
from collections.abc import Set
from importlib.resources import files

from fontTools.subset import Options, Subsetter
from fontTools.ttLib import TTFont

from rlsim.core.paths import RESOURCES
from rlsim.drawing.fonts import TEXT_FAMILY

_ASCII = range(0x20, 0x7F)
# A browser puts these in the place of a formula's letters: Latin and Greek italics, and the sign of a root.
_MATH = *range(0x1D434, 0x1D468), 0x210E, *range(0x1D6E2, 0x1D71C), 0x221A


def font_faces(letters: Set[str]) -> str:
    """CSS that holds the fonts."""
    points = {*_ASCII, *map(ord, letters)}
    faces = (
        (TEXT_FAMILY, "normal", RESOURCES / "fonts/DejaVuSans.ttf", points),
        (TEXT_FAMILY, "bold", RESOURCES / "fonts/DejaVuSans-Bold.ttf", points),
        ("Formula", "normal", files("ziamath") / "fonts/STIXTwoMath-Regular.ttf", {*points, *_MATH}),
    )
    return "".join(
        f'@font-face{{font-family:"{family}";font-weight:{weight};src:url({_subset(path.read_bytes(), wanted)})}}\n'
        for family, weight, path, wanted in faces
    )


def _subset(data: bytes, points: set[int]) -> str:
    options = Options(hinting=False, layout_features=[], name_IDs=["*"])  # the names hold the licence
    options.drop_tables += ["FFTM", "GSUB", "GPOS", "GDEF", "kern"]
    font = TTFont(io.BytesIO(data), lazy=True, recalcBBoxes=False, recalcTimestamp=False)
    subsetter, woff = Subsetter(options), io.BytesIO()
    subsetter.populate(unicodes=points)
    subsetter.subset(font)
    font.flavor = "woff"
    font.save(woff)
    return f"data:font/woff;base64,{b64encode(woff.getvalue()).decode()}"
