"""How a data set draws its characters, and drawing a new character in the same way.

A distance between pixels knows nothing of shape. A digit that is smaller, thinner or further
left than the training digits is far from all of them.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from knn_scratch.errors import InputError
from knn_scratch.images import pixels

STROKE_LEVEL = 0.5  # a pixel with more ink than this belongs to a stroke
BLANK_LEVEL = 0.1  # a pixel with less ink than this is blank
LEAST_BLANK = 1 / 3  # the share of blank pixels, below which images are not characters on paper
DETAIL = 100  # a character is this many pixels long while its strokes are thickened
HAIRLINE = 4  # pixels at that size; a thinner stroke turns gray when it is resized
BOLDNESS = 1.1  # times the usual stroke width; bold digits are mistaken less often than thin ones
CLEAR_INK = 0.7  # an image fits only if this share of its ink is in strokes, and not faint
SIZE_TOLERANCE = 0.15  # an image whose character is within this share of the usual size fits


class Measurements(NamedTuple):
    """Where a character lies and how it is drawn, in pixels. Places are (y, x) from the corner."""

    size: float  # the longer side of its bounding box
    stroke: float  # the width of the pen
    box_center: np.ndarray
    mass_center: np.ndarray


def measure(ink: np.ndarray) -> Measurements:
    """Measure the character in `ink` (height, width), which is 0 for paper and is not blank."""
    ink = ink / ink.max()
    places = np.argwhere(ink > STROKE_LEVEL)
    first, last = places.min(axis=0), places.max(axis=0) + 1
    # The slopes add up to the length of the outline, which runs along both sides of each stroke.
    outline = np.hypot(*np.gradient(np.pad(ink, 2))).sum()
    mass_center = (np.indices(ink.shape) * ink).sum(axis=(1, 2)) / ink.sum() + 0.5
    size, stroke = float(max(last - first)), float(2 * ink.sum() / outline)
    return Measurements(size, stroke, (first + last) / 2, mass_center)


@dataclass(frozen=True)
class Conventions:
    """The look of a data set's images, which have `shape` (height, width) or (height, width, 3).

    `paper` and `ink` are pixel values. `size`, `stroke` and `center` are the usual `Measurements`.
    The center is that of the ink if `by_mass`, and otherwise that of the bounding box.
    A `size` of None means that the images are not characters on plain paper.
    """

    shape: tuple[int, ...]
    paper: float = 0
    ink: float = 255
    size: float | None = None
    stroke: float = 0
    center: tuple[float, float] = (0, 0)
    by_mass: bool = True

    @classmethod
    def of(cls, data: np.ndarray, shape: tuple[int, ...]) -> Self:
        """Measure the images in `data` (rows, pixels)."""
        sample = data[:: math.ceil(len(data) / pixels.SAMPLE)]
        images = sample.reshape(-1, *shape).astype(np.float32)
        low, high = float(images.min()), float(images.max())
        if data.dtype == np.uint8 and high > 255 / 2:  # ordinary pictures, which may lack white
            low, high = 0, 255
        if len(shape) > 2 or low == high:
            return cls(shape, low, high)

        paper, ink = (high, low) if pixels.has_dark_ink(images) else (low, high)
        inks = (images - paper) / (ink - paper)
        measured = [measure(each) for each in inks if each.max() > STROKE_LEVEL]
        if not measured or np.mean(inks < BLANK_LEVEL) < LEAST_BLANK:
            return cls(shape, low, high)

        sizes, strokes, box_centers, mass_centers = map(np.array, zip(*measured, strict=True))
        # The makers of the data set aligned whichever center varies less.
        by_mass = bool(mass_centers.std(axis=0).sum() < box_centers.std(axis=0).sum())
        y, x = (mass_centers if by_mass else box_centers).mean(axis=0).tolist()
        size, stroke = float(np.median(sizes)), float(np.median(strokes))
        return cls(shape, paper, ink, size, stroke, (y, x), by_mass)

    def place(self, ink: np.ndarray) -> np.ndarray:
        """Redraw one character as a row (pixels,) of the data set.

        `ink` (any height, any width) is 0 for paper and 1 for full ink, with nothing else on it.

        >>> thin_bar = np.ones((300, 4))
        >>> found = measure(MNIST.place(thin_bar).reshape(28, 28))
        >>> found.mass_center.round(1).tolist(), round(found.stroke, 1)
        ([14.5, 14.5], 2.6)
        """
        if self.size is None:
            raise InputError("These images are not characters on plain paper; try mnist.")
        if not ink.max() > 0:
            raise InputError("The drawing is blank; draw a character.")
        ink = _thickened(_at_working_size(ink), BOLDNESS * self.stroke / self.size)
        found = measure(ink)
        scale = found.size / self.size
        corner = self._center_of(found) - scale * np.array(self.center)
        placed = _window(ink, corner, scale, self.shape)
        return np.ravel(self.paper + (self.ink - self.paper) * np.round(255 * placed) / 255)

    def fits(self, image: np.ndarray) -> bool:
        """Return whether `image`, in the data set's shape and pixel values, needs no redrawing."""
        ink = (image - self.paper) / (self.ink - self.paper)
        is_on_paper = np.mean(ink < BLANK_LEVEL) >= LEAST_BLANK
        is_clear = ink[ink > STROKE_LEVEL].sum() > CLEAR_INK * ink[ink > BLANK_LEVEL].sum()
        if self.size is None or not (is_on_paper and is_clear):
            return False
        found = measure(ink)
        is_centered = abs(self._center_of(found) - self.center).max() < 1
        return bool(is_centered and abs(found.size / self.size - 1) < SIZE_TOLERANCE)

    def _center_of(self, found: Measurements) -> np.ndarray:
        return found.mass_center if self.by_mass else found.box_center


MNIST = Conventions((28, 28), size=20, stroke=2.5, center=(14.5, 14.5))


def ink_of(strokes: Sequence[ArrayLike]) -> np.ndarray:
    """Draw pen `strokes` as thin lines, for `Conventions.place`. Return the ink (height, width).

    Each stroke has one or more points (n, 2), as (x, y) in any unit, with y growing downward.
    """
    paths = [np.asarray(stroke, float) for stroke in strokes]
    points = np.concatenate(paths)
    corner, size = points.min(axis=0), np.ptp(points, axis=0).max() or 1
    ink = np.zeros((DETAIL + 1, DETAIL + 1))
    for path in paths:
        path = (path - corner) * (DETAIL / size)
        # Walk along the path in steps of half a pixel.
        walked = np.append(0, np.hypot(*np.diff(path, axis=0).T).cumsum())
        steps = np.append(np.arange(0, walked[-1], 0.5), walked[-1])
        x, y = (np.interp(steps, walked, axis).round().astype(int) for axis in path.T)
        ink[y, x] = 1
    return ink


def _at_working_size(ink: np.ndarray) -> np.ndarray:
    """Crop `ink` to its character, resize that to `DETAIL` pixels, with ink up to 1."""
    places = np.argwhere(ink > 0)
    corner, extent = places.min(axis=0), np.ptp(places, axis=0) + 1
    scale = extent.max() / DETAIL
    resized = _window(ink, corner, scale, tuple(np.ceil(extent / scale).astype(int)))
    paleness = min(1, measure(ink).stroke / scale / HAIRLINE)
    return np.asarray((resized / ink.max() / paleness).clip(0, 1))


def _thickened(ink: np.ndarray, least: float) -> np.ndarray:
    """Go over thin strokes with a round pen, until their width is the share `least` of the size."""
    found = measure(ink)
    # Adding r on each side must give (stroke + 2r) / (size + 2r) = least.
    radius = (least * found.size - found.stroke) / (1 - min(least, 0.5)) / 2
    if radius < 1:
        return ink
    reach = int(radius)
    height, width = ink.shape
    thick = np.zeros((height + 2 * reach, width + 2 * reach))
    for y, x in np.ndindex(2 * reach + 1, 2 * reach + 1):
        if math.hypot(y - reach, x - reach) <= radius:
            shifted = thick[y : y + height, x : x + width]
            np.maximum(shifted, ink, out=shifted)
    return thick


def _window(
    ink: np.ndarray, corner: np.ndarray, scale: float, shape: tuple[int, ...]
) -> np.ndarray:
    """Return the image of `shape` that starts at `corner` (y, x), with pixels `scale` wide."""
    down, across = (
        pixels.resampling(length, start, scale, count)
        for length, start, count in zip(ink.shape, corner, shape, strict=True)
    )
    return np.asarray(down @ ink @ across.T)
