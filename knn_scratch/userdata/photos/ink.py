"""Tell ink from paper, whatever their colors and however the light falls.

Strokes are narrow, and shadows and desks are broad. So painting over everything that is narrower
than a brush (a morphological closing) leaves the bare paper, and the difference is the ink.
"""

from typing import NamedTuple

import numpy as np
from PIL import Image, ImageFilter, ImageOps
from scipy import ndimage

from knn_scratch.images.pixels import has_dark_ink

PREVIEW = 256  # pixels along the longer side; enough to choose the color and the brush
CLEARER = 16  # a color replaces gray if its edges are twice as steep, which is 2**4 times as sharp
PLAIN = 1 / 3  # paper is plain if this share of the picture has exactly one shade
MARGIN_TOLERANCE = 8  # of 255; JPEG changes a plain shade by this much
SOLID = 0.97  # a rectangle fills this share of its bounding box
BRUSHES = (1 / 64, 1 / 32, 1 / 16, 1 / 8, 1 / 4)  # widths, as shares of the longer side
ENOUGH_EDGES = 0.8  # the share of the sharp edges that a brush must cover to be wide enough
JUNCTION = 2  # where strokes meet or a loop fills in, the ink is up to this many times as wide
NOISE_BLUR = 0.8  # pixels; calms the camera's noise, and leaves thin strokes
DIMMEST_PAPER = 0.5  # as a share of the brightest paper; anything darker may be the desk
BARE = 0.3  # at least this share of a photo is bare paper
CELLS = 24  # each way, for what changes slowly across the picture


class Page(NamedTuple):
    """Each pixel's brightness (height, width), and the share of it that ink absorbs there."""

    light: np.ndarray
    ink: np.ndarray
    is_plain: bool  # whether the paper has one shade, as in a drawing or a clean scan


def separate(picture: Image.Image) -> Page:
    """Find the ink in a picture of mode "L" or "RGB"."""
    gray = _with_dark_strokes(_clearest_gray(picture))
    preview = _preview(gray)
    shade = _plain_paper(preview)
    brush = _brush_for(preview, shade)
    light = np.asarray(gray.filter(ImageFilter.GaussianBlur(NOISE_BLUR)))
    paper = _painted_over(light, brush, shade).astype(np.float32)
    # Ink absorbs a share of the light that falls on it, so dividing cancels the shading.
    ink = (paper - light) / np.maximum(paper, DIMMEST_PAPER * paper.max() + 1)
    # Painting over also fills the paper's grain, so even bare paper seems to have a little ink.
    grain = np.quantile(ink[::4, ::4], BARE) if shade is None else 0
    return Page(light, (ink - grain).clip(0), is_plain=shade is not None)


def inside_margin(picture: Image.Image) -> tuple[int, int, int, int]:
    """Return (left, top, right, bottom) of the picture without a plain margin, if it has one.

    A screenshot often shows the real picture as a solid rectangle, with labels around it.
    """
    light = _preview(picture.convert("L"))
    shade = _plain_paper(light, least_share=0)
    if shade is not None and (differs := abs(light.astype(int) - shade) > MARGIN_TOLERANCE).any():
        numbers, _ = ndimage.label(differs)
        largest = np.bincount(numbers[differs]).argmax()
        rows, columns = ndimage.find_objects(numbers)[largest - 1]
        inner = numbers[rows, columns] == largest
        is_large = min(inner.shape) > max(PREVIEW / 8, max(light.shape) / 4)
        if is_large and inner.mean() > 1 / 2 and ndimage.binary_fill_holes(inner).mean() > SOLID:
            # The outermost pixels blend into the margin.
            box = np.array([columns.start + 1, rows.start + 1, columns.stop - 1, rows.stop - 1])
            left, top, right, bottom = (box * picture.width // light.shape[1]).tolist()
            return left, top, right, bottom
    return 0, 0, *picture.size


def _clearest_gray(picture: Image.Image) -> Image.Image:
    """Return the picture in gray, or just its red, green or blue if that shows much more."""
    gray = picture.convert("L")
    color = max(picture.split(), key=lambda color: _sharpness(_preview(color)))
    is_clearer = _sharpness(_preview(color)) > CLEARER * _sharpness(_preview(gray))
    return color if is_clearer else gray


def _with_dark_strokes(gray: Image.Image) -> Image.Image:
    """Invert the picture if it shows light strokes, such as chalk."""
    light = _preview(gray)
    paper: np.ndarray | int | None = _plain_paper(light)
    if paper is None:
        usual = _local_median(light)
        # A sheet's corner is lighter than the desk around it. Only chalk is lighter than all paper.
        paper = np.maximum(usual, np.minimum(light, usual.max()))
    return gray if has_dark_ink(light[None], paper) else ImageOps.invert(gray)


def _brush_for(light: np.ndarray, shade: int | None) -> float:
    """Return the width of a brush that covers the strokes, and as few shadows as possible.

    Ink has the sharpest edges. So take the narrowest brush that covers most of those, and widen
    it for the places where strokes meet.
    """
    # People aim at the writing, so what lies near the middle counts most.
    attention = np.outer(*map(np.hanning, light.shape))
    painted = [_painted_over(light, brush, shade) - light for brush in BRUSHES]
    covered = np.array([_sharpness(each, attention) for each in painted])
    return JUNCTION * BRUSHES[int(np.argmax(covered >= ENOUGH_EDGES * covered.max()))]


def _painted_over(light: np.ndarray, brush: float, shade: int | None) -> np.ndarray:
    """Return `light` (height, width) without the dark places that are narrower than `brush`."""
    reach = round(brush * max(light.shape) / 2)
    # A drawing may be cropped right to its strokes. In a photo, what is at the edge goes on.
    padded = (
        np.pad(light, reach, "edge")
        if shade is None
        else np.pad(light, reach, constant_values=shade)
    )
    closed = ndimage.grey_closing(padded, 2 * reach + 1, mode="nearest")
    return np.asarray(closed[reach:-reach, reach:-reach])


def _plain_paper(light: np.ndarray, least_share: float = PLAIN) -> int | None:
    """Return the paper's shade if it is the same everywhere, as in a drawing or a clean scan."""
    border = np.concatenate([light[0], light[-1], light[:, 0], light[:, -1]])
    shade = np.bincount(border).argmax()
    is_plain = (
        np.sum(light == shade) > least_share * light.size and np.mean(border == shade) > PLAIN
    )
    return int(shade) if is_plain else None


def _local_median(values: np.ndarray) -> np.ndarray:
    """Return the median of the `values` in the third of the picture around each pixel."""
    cells = Image.fromarray(values).resize((CELLS, CELLS), Image.Resampling.NEAREST)
    levels = ndimage.median_filter(np.asarray(cells), size=CELLS // 3 + 1)
    height, width = values.shape
    return np.asarray(Image.fromarray(levels).resize((width, height), Image.Resampling.BILINEAR))


def _sharpness(values: np.ndarray, weights: np.ndarray | float = 1) -> float:
    """Add up the slopes to the fourth power, so that steep edges outweigh long and soft ones."""
    down, across = np.gradient(values.astype(np.float32))
    return float(np.sum(weights * (down**2 + across**2) ** 2))


def _preview(gray: Image.Image) -> np.ndarray:
    return np.asarray(gray.reduce(max(1, round(max(gray.size) / PREVIEW))))
