"""How a data set draws its characters, and drawing a new one in the same way.

Pixel distances know nothing of shape. A digit that is smaller, thinner or further left than
the training digits is far from all of them.
"""

from dataclasses import dataclass
from functools import reduce

import numpy as np
from PIL import Image

from knn_scratch.images.photo.ink import spread
from knn_scratch.images.photo.marks import STROKE_LEVEL, Mark, marks
from knn_scratch.images.photo.writing import find_writing

SAMPLE = 200  # training images that are measured
DETAIL = 100  # the size at which a character is thickened
THINNEST = 1.1  # of the usual stroke; bold digits are mistaken less often than thin ones
CRISPNESS = 1.1


@dataclass(frozen=True)
class Conventions:
    """`paper` and `ink` are pixel values; `size`, `stroke` and `center` (x, y) are in pixels.

    A `size` of None means pictures of any kind, which are only resized.
    """

    shape: tuple[int, ...]
    paper: float = 0
    ink: float = 255
    size: float | None = None
    stroke: float = 0
    center: tuple[float, float] = (0, 0)
    by_mass: bool = True  # or else it is the middle of the bounding box that lies at `center`

    @classmethod
    def of(cls, data: np.ndarray, shape: tuple[int, ...]) -> "Conventions":
        """Measure the images in `data` (rows, pixels)."""
        images = data[:: -(-len(data) // SAMPLE)].reshape(-1, *shape).astype(np.float32)
        low, high = (0, 255) if data.dtype == np.uint8 and images.max() > 127 else _range(images)
        if len(shape) > 2 or low == high:
            return cls(shape, low, high)
        paper, ink = (high, low) if np.median(images) > (low + high) / 2 else (low, high)
        inks = (images - paper) / (ink - paper)
        measured = [_measure(each) for each in inks if each.max() > STROKE_LEVEL + 0.1]
        if np.mean(inks < 0.1) < 0.35 or not measured:  # no plain background
            return cls(shape, low, high)
        wholes, masses = zip(*measured, strict=True)
        middles = [(whole.low + whole.high) / 2 for whole in wholes]
        by_mass = bool(np.std(masses, axis=0).sum() < np.std(middles, axis=0).sum())
        size, stroke = np.median([(whole.size, whole.stroke) for whole in wholes], axis=0).tolist()
        x, y = np.mean(masses if by_mass else middles, axis=0).tolist()
        return cls(shape, paper, ink, size, stroke, (x, y), by_mass)

    def apply(self, picture: Image.Image) -> np.ndarray:
        """Return `picture` as a row (pixels,). Raise `UnreadableError` if it has no character."""
        height, width = self.shape[:2]
        if self.size is None or picture.size == (width, height):
            plain = picture.convert("RGB" if self.shape[2:] else "L").resize((width, height))
            low, high = sorted([self.paper, self.ink])
            values = low + np.asarray(plain, np.float64) * ((high - low) / 255)
            if self.size is None or self._fits((values - self.paper) / (self.ink - self.paper)):
                return values.ravel()
        return self.place(find_writing(picture))

    def place(self, ink: np.ndarray) -> np.ndarray:
        """Return a character's `ink` (any height, any width), from 0 to 1, as a row (pixels,)."""
        assert self.size is not None
        ink = _thickened(ink, THINNEST * self.stroke / self.size)
        whole, mass = _measure(ink)
        height, width = self.shape
        scale = whole.size / self.size
        center = mass if self.by_mass else (whole.low + whole.high) / 2
        margin = int(scale * max(height, width)) + 1
        left, top = center - scale * np.array(self.center) + margin
        placed = Image.fromarray(np.pad(ink, margin)).resize(
            (width, height),
            Image.Resampling.LANCZOS,
            box=(left, top, left + scale * width, top + scale * height),
        )
        # Each resizing blurs the strokes' edges a little.
        crisp = ((np.asarray(placed, np.float64) - 0.5) * CRISPNESS + 0.5).clip(0, 1)
        return np.ravel(self.paper + (self.ink - self.paper) * np.round(255 * crisp) / 255)

    def _fits(self, ink: np.ndarray) -> bool:
        """Return whether an image of the right shape is one of the data set's kind already."""
        if self.size is None or np.mean(ink < 0.1) < 0.3 or ink.max() < 0.8:
            return False
        whole, mass = _measure(ink)
        center = mass if self.by_mass else (whole.low + whole.high) / 2
        return bool(abs(whole.size / self.size - 1) < 0.15 and abs(center - self.center).max() < 1)


MNIST = Conventions((28, 28), size=20, stroke=2.5, center=(14.5, 14.5))


def _range(images: np.ndarray) -> tuple[float, float]:
    return float(images.min()), float(images.max())


def _measure(ink: np.ndarray) -> tuple[Mark, np.ndarray]:
    """Return all the marks as one, and the center of mass (x, y)."""
    profiles = ink.sum(axis=0), ink.sum(axis=1)
    mass = [np.average(np.arange(len(profile)) + 0.5, weights=profile) for profile in profiles]
    return reduce(Mark.joined, marks(ink, STROKE_LEVEL * ink.max())), np.array(mass)


def _thickened(ink: np.ndarray, least: float) -> np.ndarray:
    """Resize to about `DETAIL`, with strokes at least the share `least` of that wide."""
    whole, _ = _measure(ink)
    # Growing by r on each side must give (stroke + 2r) / (size + 2r) = least.
    lacking = (least * whole.size - whole.stroke) / (1 - min(least, 0.5)) / 2
    ink = np.pad(ink, 2)
    zoom = max(1, DETAIL / whole.size)
    size = round(ink.shape[1] * zoom), round(ink.shape[0] * zoom)
    ink = np.asarray(Image.fromarray(ink).resize(size, Image.Resampling.BICUBIC)).clip(0, 1)
    for step in range(round(lacking * zoom)):
        ink = np.pad(ink, 2)
        cross = [ink[1:-1, 1:-1], ink[2:, 1:-1], ink[:-2, 1:-1], ink[1:-1, 2:], ink[1:-1, :-2]]
        ink = spread(ink, 1) if step % 3 == 1 else np.max(cross, axis=0)  # nearly a round pen
    return ink
