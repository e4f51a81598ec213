"""Open an image file as a person sees it: upright, opaque, and in 8-bit gray or color."""

import warnings
from os import PathLike

import numpy as np
from PIL import Image, ImageOps

from knn_scratch.errors import InputError

MOST_PIXELS = 120_000_000
ENOUGH_DETAIL = 750  # pixels a side; JPEG can skip the rest while decoding
THUMBNAIL = (128, 128)  # enough to find the usual color
SOLID_SHEET = 0.75  # the visible pixels of a sheet fill this share of their bounding box
LEAST_CONTRAST = 32  # of 255, between a sheet and the writing on it
LIGHT_INK = 160  # of 255; lighter ink is laid on black


def open_picture(path: str | PathLike[str]) -> tuple[Image.Image, tuple[int, int]]:
    """Return the upright picture in mode "L" or "RGB", and its full size (width, height).

    A large JPEG is decoded at a fraction of its full size, which is much faster.
    """
    try:
        # Pillow warns of its own size limit, and of flaws in metadata that do not matter here.
        with warnings.catch_warnings(action="ignore"), Image.open(path) as file:
            width, height = file.size
            if width * height > MOST_PIXELS:
                raise Image.DecompressionBombError
            file.draft(None, (ENOUGH_DETAIL, ENOUGH_DETAIL))
            picture = ImageOps.exif_transpose(file)
    except Image.DecompressionBombError as error:
        raise InputError(f"{path} has over {MOST_PIXELS:,} pixels; save a smaller copy.") from error
    except (OSError, SyntaxError, ValueError) as error:
        raise InputError(
            f"{path} cannot be read as a picture ({error}); save it again as PNG or JPEG."
        ) from error
    was_turned = (picture.width > picture.height) != (width > height)
    return _in_bytes(picture), (height, width) if was_turned else (width, height)


def _in_bytes(picture: Image.Image) -> Image.Image:
    if picture.mode[0] in "IF":  # more than 8 bits, which Pillow would clip rather than scale
        values = np.asarray(picture, np.float32)
        white = next((top for top in (1, 255, 65535) if values.max() <= top), values.max())
        return Image.fromarray((values * (255 / white)).clip(0).round().astype(np.uint8))
    if picture.has_transparency_data:
        return _opaque(picture.convert("RGBA"))
    return picture.convert("L" if picture.mode in ("1", "L") else "RGB")


def _opaque(picture: Image.Image) -> Image.Image:
    """Lay the picture on more of its own paper or, if it is bare ink, on paper that contrasts."""
    thumbnail = picture.resize(THUMBNAIL, Image.Resampling.NEAREST)
    pixels = np.asarray(thumbnail.crop(thumbnail.getbbox()))
    colors, is_visible = pixels[..., :3], pixels[..., 3] > pixels[..., 3].max() // 2
    visible = colors[is_visible] if is_visible.any() else colors[0]
    color = np.median(visible, axis=0)
    is_sheet = is_visible.mean() > SOLID_SHEET and np.ptp(visible, axis=0).max() > LEAST_CONTRAST
    if not is_sheet:
        color = np.full(3, 0 if color.mean() > LIGHT_INK else 255)
    paper = Image.new("RGBA", picture.size, tuple(map(int, color)))
    return Image.alpha_composite(paper, picture).convert("RGB")
