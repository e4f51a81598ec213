"""Render a data set's digits as a phone would see them on paper."""

from functools import cache

import numpy as np
from PIL import Image


@cache
def grain(height, width):
    return np.random.default_rng(0).standard_normal((height + 64, width + 64), np.float32)


def photograph(digit, seed, size=(800, 600)):
    """Return `digit` (28, 28), large and off center, in colored ink on shaded, noisy paper."""
    rng, (width, height) = np.random.default_rng(seed), size
    side = int(rng.uniform(0.3, 0.8) * min(size))
    ink = Image.new("L", size)
    place = rng.integers(width - side), rng.integers(height - side)
    ink.paste(Image.fromarray(digit).resize((side, side), Image.Resampling.BICUBIC), place)
    paper, pen = (tuple(rng.integers(low, high, 3)) for low, high in [(215, 250), (10, 90)])
    page = Image.composite(Image.new("RGB", size, pen), Image.new("RGB", size, paper), ink)
    corners = Image.fromarray(rng.uniform(0.5, 1, (2, 3)).astype(np.float32))
    light = np.asarray(corners.resize(size, Image.Resampling.BICUBIC))
    top, left = rng.integers(64, size=2)
    noise = grain(height, width)[top : top + height, left : left + width] * rng.uniform(3, 12)
    channels = [(np.asarray(each) * light + noise).clip(0, 255) for each in page.split()]
    return Image.merge("RGB", [Image.fromarray(each.astype(np.uint8)) for each in channels])
