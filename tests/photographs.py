"""Render a data set's digits as a phone would see them on paper."""

from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFilter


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


SHADOWS = {  # lines (x, y, x, y, width), in tenths of the picture's height from where it falls
    "wall": [(0, 0, 0, 30, 60)],
    "phone": [(0, 0, 0, 6, 3.2), (0, 5, 3, 20, 2.4)],
    "phone alone": [(0, 0, 0, 5, 2.6)],
    "hand": [(0, 3, 0, 6, 3.2), (0, 5, 0, 20, 2.2)]
    + [(1.3 * x, abs(x) / 2, x, 4, 0.7) for x in (-1.2, -0.4, 0.4, 1.2)],
    "arm": [(0, -20, 0, 20, 2)],
}


def shadowed(page, kind, place, angle=0, depth=0.45, blur=4):
    """Return `page` with a shadow that falls at `place` (x, y) and takes `depth` of the light."""
    unit, turn = page.height / 10, np.exp(1j * np.radians(angle))
    shadow = Image.new("L", page.size)
    for x0, y0, x1, y1, width in SHADOWS[kind]:
        ends = complex(*place) + unit * turn * np.array([complex(x0, y0), complex(x1, y1)])
        line = [(end.real, end.imag) for end in ends]
        ImageDraw.Draw(shadow).line(line, round(255 * depth), round(unit * width))
    shadow = shadow.filter(ImageFilter.GaussianBlur(blur))
    return Image.composite(Image.new("RGB", page.size), page, shadow)
