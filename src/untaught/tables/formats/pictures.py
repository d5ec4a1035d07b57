"""Picture files, reduced to small squares as they are read. Pillow, of the images extra, is imported on use."""

from __future__ import annotations

from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from untaught.core.errors import InputError, LimitError

if TYPE_CHECKING:
    from PIL.Image import Image

SIDE = 224
SMALL_SIDE = 112
MOST_PIXELS = 80_000_000
FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "PPM")  # none of which calls another program


def read_picture(path: Path) -> bytes:
    """The middle square of a picture, upright, on white and at most `SIDE` across. It carries no metadata."""
    from PIL import Image, ImageOps

    try:
        with Image.open(path, formats=FORMATS) as whole:
            if whole.width * whole.height > MOST_PIXELS:
                raise Image.DecompressionBombError
            whole.draft("RGB", (2 * SIDE, 2 * SIDE))
            ImageOps.exif_transpose(whole, in_place=True)
            side = min(SIDE, *whole.size)
            picture = ImageOps.fit(_in_colour(whole), (side, side))
    except Image.DecompressionBombError:
        raise LimitError(path.name) from None
    except Exception as error:  # each decoder has its own ways to fail
        raise InputError(path.name) from error
    picture.info.clear()
    # On a tiny picture, JPEG's blocks would be as large as what it shows.
    return saved(picture, "PNG") if side <= SMALL_SIDE else saved(picture, "JPEG", quality=95, subsampling=0)


def opened(picture: bytes) -> Image:
    """What `read_picture` gave."""
    from PIL import Image

    return Image.open(BytesIO(picture))


def saved(picture: Image, kind: str, **settings: int) -> bytes:
    """The bytes of a file of that `kind`."""
    picture.save(file := BytesIO(), kind, **settings)
    return file.getvalue()


def _in_colour(picture: Image) -> Image:
    from PIL import Image

    if picture.mode.startswith(("I", "F")):  # more than 8 bits of grey, which converting would clip to white
        grey = np.nan_to_num(np.asarray(picture, np.float32), posinf=0, neginf=0)
        picture = Image.fromarray(((grey - grey.min()) * (255 / (np.ptp(grey) or 1))).round().astype(np.uint8))
    if not picture.has_transparency_data:
        return picture.convert("RGB")
    layered = picture.convert("RGBA")
    white = Image.new("RGB", picture.size, "white")
    white.paste(layered, mask=layered)
    return white
