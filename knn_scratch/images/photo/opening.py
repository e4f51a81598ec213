"""Open an image file as a person sees it: upright, opaque, and in 8-bit gray or color."""

import warnings
from os import PathLike

import numpy as np
from PIL import Image, ImageOps

from knn_scratch.errors import InputError

MOST_PIXELS = 120_000_000
ENOUGH_DETAIL = 750  # pixels a side; JPEG can skip the rest while decoding


def open_picture(path: str | PathLike[str]) -> Image.Image:
    """Return the picture in mode "L" or "RGB"."""
    try:
        # Pillow warns of its own size limit, and of flaws in metadata that do not matter here.
        with warnings.catch_warnings(action="ignore"), Image.open(path) as file:
            if file.width * file.height > MOST_PIXELS:
                raise Image.DecompressionBombError
            file.draft(None, (ENOUGH_DETAIL, ENOUGH_DETAIL))
            picture = ImageOps.exif_transpose(file)
    except Image.DecompressionBombError as error:
        raise InputError(f"{path} has over {MOST_PIXELS:,} pixels; save a smaller copy.") from error
    except (OSError, SyntaxError, ValueError) as error:
        raise InputError(
            f"{path} cannot be read as a picture ({error}); save it again as PNG or JPEG."
        ) from error
    if picture.mode[0] in "IF":  # more than 8 bits, which Pillow would clip rather than scale
        values = np.asarray(picture, np.float32)
        white = next((top for top in (1, 255, 65535) if values.max() <= top), values.max())
        return Image.fromarray((values * (255 / white)).clip(0).round().astype(np.uint8))
    if picture.has_transparency_data:
        return _opaque(picture.convert("RGBA"))
    return picture.convert("L" if picture.mode in ("1", "L") else "RGB")


def _opaque(picture: Image.Image) -> Image.Image:
    """Lay the picture on more of its own paper or, if it is bare ink, on paper that contrasts."""
    small = picture.resize((128, 128), Image.Resampling.NEAREST)
    pixels = np.asarray(small.crop(small.getbbox()))
    visible = pixels[pixels[..., 3] > 127][:, :3]
    color = np.median(visible, axis=0) if len(visible) else pixels[..., :3].max(axis=(0, 1))
    has_paper = 4 * len(visible) > 0.75 * pixels.size and np.ptp(visible, axis=0).max() > 32
    if not has_paper and len(visible) < 128**2:
        color = np.full(3, 0 if color.mean() > 160 else 255)
    paper = Image.new("RGBA", picture.size, tuple(map(int, color)))
    return Image.alpha_composite(paper, picture).convert("RGB")
