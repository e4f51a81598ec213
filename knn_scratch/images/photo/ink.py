"""Tell ink from paper, whatever their colors and however the light falls."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from PIL import Image, ImageFilter, ImageOps

from knn_scratch.images.photo.lighting import evenly_lit, local_median
from knn_scratch.images.photo.marks import STROKE_LEVEL

WIDEST_STROKE = 0.4  # as a share of the picture; anything broader is a shadow or the desk
PENS = WIDEST_STROKE / 1.5 ** np.arange(9)  # finer and finer
STEADY = 0.85  # the share of a figure that the next finer pen must find as well


def inks_of(picture: Image.Image) -> Iterator[np.ndarray]:
    """Yield how much each pixel (height, width) stands out from the paper there, up to 1.

    The first answer allows for the widest strokes, and so for small shadows too. Each later one
    supposes a finer pen, and takes whatever is broader for lighting.
    """
    is_clean = _has_clean_paper(np.asarray(picture.convert("L")))
    gray = _dark_on_light(picture, is_clean)
    gray = gray if is_clean else evenly_lit(gray)
    if max(gray.size) > 100:
        gray = gray.filter(ImageFilter.GaussianBlur(0.7))  # against the camera's noise
    light = np.asarray(gray)
    yield _ink(light, _edge_shade(light) if is_clean else _paper(light), is_clean)
    if max(gray.size) > 100:
        for ink, finer in pairwise(_ink(light, _paper(light, pen), is_clean) for pen in PENS[1:]):
            # Otherwise this pen cuts through strokes, or leaves the corners of a shadow.
            level = STROKE_LEVEL * ink.max()
            if np.count_nonzero(finer > level) > STEADY * np.count_nonzero(ink > level):
                yield ink


def spread(values: np.ndarray, reach: int) -> np.ndarray:
    """Return the largest value within `reach` of each place; the result lacks that margin."""
    for _axis in range(2):
        covered = 1
        while covered <= 2 * reach:  # each round doubles the window
            step = min(covered, 2 * reach + 1 - covered)
            values, covered = np.maximum(values[step:], values[:-step]), covered + step
        values = values.T
    return values


def _ink(light: np.ndarray, paper: np.ndarray | float, is_clean: bool) -> np.ndarray:
    """Ink absorbs a share of whatever light falls on it, so a ratio cancels the shading."""
    paper = np.asarray(paper, np.float32)
    ink = (paper - light) / np.maximum(paper, 64)
    noise = 0 if is_clean else np.quantile(ink[::5, ::5], 0.3)
    return np.asarray(ink - noise)


def _paper(light: np.ndarray, pen: float = WIDEST_STROKE) -> np.ndarray:
    """Paint over dark strokes: let the light spread, then let what is still dark spread back."""
    reach = round(pen * max(light.shape) / 2)
    return ~spread(~spread(np.pad(light, 2 * reach, "edge"), reach), reach)


def _has_clean_paper(gray: np.ndarray) -> bool:
    """Return whether the paper is all one shade, as in a drawing or a scan, but not a photo."""
    gaps = np.abs(gray[::2, ::2] - _edge_shade(gray))
    exactly, nearly = np.mean(gaps <= 1), np.mean(gaps <= 24)
    return bool(exactly > 0.25 and exactly > 0.8 * nearly)


def _edge_shade(gray: np.ndarray) -> float:
    corners = gray[[0, 0, -1, -1], [0, -1, 0, -1]].repeat(max(gray.shape) // 2)  # seldom inked
    return float(np.median(np.concatenate([gray[0], gray[-1], gray[:, 0], gray[:, -1], corners])))


def _dark_on_light(picture: Image.Image, is_clean: bool) -> Image.Image:
    """Return the gray or the color in which the writing shows best, inverted if it is light."""
    small = picture.reduce(-(-max(picture.size) // 140))
    channels = _channels(small if is_clean else evenly_lit(small))
    contrasts = [_contrast(channel, is_clean) for channel in channels]
    contrasts[0] *= 1.5  # gray has the least noise, and shows blue ruled lines less
    best = int(np.argmax(np.abs(contrasts)))
    gray = _channels(picture)[best]
    return gray if contrasts[best] >= 0 else ImageOps.invert(gray)


def _channels(picture: Image.Image) -> list[Image.Image]:
    return [picture] if picture.mode == "L" else [picture.convert("L"), *picture.split()]


def _contrast(gray: Image.Image, is_clean: bool) -> float:
    """Return how strongly the exceptional pixels stand out: positive if they are dark."""
    values = np.asarray(gray, np.float32)
    if is_clean:
        dark = _edge_shade(values) - values
        light = -dark
    else:
        coarse = np.asarray(gray.resize((12, 12), Image.Resampling.NEAREST))
        local = Image.fromarray(local_median(coarse)).resize(gray.size, Image.Resampling.BILINEAR)
        dark = np.asarray(local) - values
        # Paper is lighter than a desk or a shadow. Only chalk is light in narrow strokes.
        light = np.minimum(-dark, values - ~_paper(~np.asarray(gray)))
        light = np.minimum(light, values - np.median(values))
    darkness, lightness = (np.mean(np.square(x.clip(0) ** 2)) ** 0.25 for x in (dark, light))
    return float(darkness if darkness >= lightness else -lightness)
