"""A run as an animated GIF."""

import io
from collections.abc import Iterable
from functools import partial
from operator import call

import numpy as np
from PIL import Image

from rlsim.core.errors import InputError
from rlsim.core.offload import Offload
from rlsim.drawing.export.figure import Figure, figure_image
from rlsim.drawing.theme import PRINT

DEFAULT_FRAMES = 60
FRAMES = range(2, 301)
MAX_GIF_WIDTH = 1600

_KEPT = PRINT.panel, PRINT.ink, PRINT.updated, PRINT.source, PRINT.bad, PRINT.negative, *PRINT.series
_SECONDS = 9  # of the whole, as far as the two bounds on a frame allow
_SHORTEST_MS, _LONGEST_MS, _LAST_MS = 100, 700, 2500


def frame_counts(first: int, last: int, most: int = DEFAULT_FRAMES) -> list[int]:
    """The counts to show. They lie closer together at the start, where most is learned."""
    if most not in FRAMES:
        raise InputError(f"frames: should be from {FRAMES[0]} to {FRAMES[-1]}, not {most}.")
    count = min(most, last - first + 1)
    spare = last - first + 1 - count
    return [first + frame + spare * frame**2 // max(count - 1, 1) ** 2 for frame in range(count)]


def gif_bytes(figures: Iterable[Figure], width: int | None = None, aside: Offload = call) -> bytes:
    """It loops, and rests on the last frame."""
    if width and width > MAX_GIF_WIDTH:
        raise InputError(f"width: a GIF is at most {MAX_GIF_WIDTH:,} pixels wide, not {width:,}.")
    frames: list[Image.Image] = []
    for figure in figures:
        width = min(round(figure.size.width()), MAX_GIF_WIDTH) if width is None else width
        image = figure_image(figure, width)
        whole = Image.frombytes("RGB", (image.width(), image.height()), bytes(image.constBits()), "raw", "BGRX")
        fitted = whole.resize(frames[0].size) if frames else whole  # an edit in mid-run may change the world's shape
        frames.append(aside(partial(_indexed, fitted)))
    return bytes(aside(partial(_encoded, frames)))


def _encoded(frames: list[Image.Image]) -> bytes:
    each = int(np.clip(_SECONDS * 1000 / len(frames), _SHORTEST_MS, _LONGEST_MS))
    data, durations = io.BytesIO(), [each] * (len(frames) - 1) + [_LAST_MS]
    frames[0].save(data, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0, optimize=False)
    return data.getvalue()


def _indexed(image: Image.Image) -> Image.Image:
    """In 256 colours. Those that mean something keep a place, or a thin line would take its neighbour's colour."""
    free = 256 - len(_KEPT)
    reduced = image.quantize(free, dither=Image.Dither.NONE)
    indices, pixels = np.array(reduced), np.asarray(image.convert("RGBA")).view("<u4")[..., 0]
    palette = bytes(reduced.getpalette() or ())[: 3 * free].ljust(3 * free, b"\0")
    for index, colour in enumerate(_KEPT, free):
        channels = bytes([colour.red(), colour.green(), colour.blue()])
        indices[pixels == int.from_bytes(channels + b"\xff", "little")] = index
        palette += channels
    indexed = Image.fromarray(indices)
    indexed.putpalette(palette)
    return indexed
