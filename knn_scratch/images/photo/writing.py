"""Find the one character in a picture, among specks, smudges and ruled lines."""

from typing import NamedTuple

import contourpy
import numpy as np
from PIL import Image

from knn_scratch.errors import InputError
from knn_scratch.images.photo.ink import ink_of, spread

WORKING_SIZE = 400
FAINTEST_INK = 0.07
STROKE_LEVEL = 0.45  # of the strongest ink


class UnreadableError(InputError):
    """The picture is blank, or does not show one character."""


class Mark(NamedTuple):
    """A patch of ink. `low` and `high` are its corners (x, y); a pixel is 1 wide."""

    low: np.ndarray
    high: np.ndarray
    area: float
    outline: float

    @property
    def size(self) -> float:
        """The longer side."""
        return float((self.high - self.low).max())

    @property
    def stroke(self) -> float:
        """The pen's width: a long ribbon's area is its width times half its outline."""
        return 2 * self.area / self.outline

    def joined(self, other: "Mark") -> "Mark":
        """Return both as one."""
        low, high = np.minimum(self.low, other.low), np.maximum(self.high, other.high)
        return Mark(low, high, self.area + other.area, self.outline + other.outline)

    def gap(self, other: "Mark") -> np.ndarray:
        """Return the space between the two, across and down; negative where they overlap."""
        return np.asarray(np.maximum(self.low - other.high, other.low - self.high))


def marks(ink: np.ndarray, level: float = STROKE_LEVEL) -> list[Mark]:
    """Return the connected patches of `ink` (height, width) above `level`, largest first."""
    shapes = contourpy.contour_generator(z=np.pad(ink, 1), fill_type="OuterOffset")
    found = []
    for points, starts in zip(*shapes.filled(level, np.inf), strict=True):
        (x, y), (dx, dy) = points[:-1].T, np.diff(points, axis=0).T
        dx[starts[1:-1] - 1] = dy[starts[1:-1] - 1] = 0  # the jumps from an outline to its holes
        area, outline = abs(x @ dy - y @ dx) / 2, np.hypot(dx, dy).sum()
        found.append(Mark(points.min(axis=0) - 0.5, points.max(axis=0) - 0.5, area, outline))
    return sorted((mark for mark in found if mark.area > 0), key=lambda mark: -mark.area)


def find_writing(picture: Image.Image) -> np.ndarray:
    """Return the character's ink (height, width), from 0 to 1, with nothing else around it."""
    small = picture.reduce(-(-max(picture.size) // WORKING_SIZE))
    ink, character = _locate(small)
    zoom = picture.width / small.width
    if zoom > 1 and character.size < 60:  # small in a large photo: look again, closer up
        low = (character.low - character.size).clip(0) * zoom
        high = np.minimum((character.high + character.size) * zoom, picture.size)
        return find_writing(picture.crop((low[0], low[1], high[0], high[1])))
    reach = max(1, round(character.size / 16))  # a stroke's soft edge belongs to it
    left, top = (character.low - reach).clip(0).astype(int)
    right, bottom = np.ceil(character.high + reach).astype(int)
    ink = ink[top:bottom, left:right]
    near_stroke = spread(np.pad(ink > STROKE_LEVEL, reach), reach)
    full_strength = np.quantile(ink[ink > STROKE_LEVEL], 0.8)
    return np.asarray((ink * near_stroke / full_strength).clip(0, 1), np.float32)


def is_writing(picture: Image.Image) -> bool:
    """Return whether the picture shows one figure of thin strokes on otherwise empty paper."""
    try:
        strokes = marks(find_writing(picture))[0]
    except UnreadableError:
        return False
    ink = ink_of(picture.resize((128, 128)))
    return strokes.stroke < strokes.size / 4 and bool(np.mean(ink < 0.15 * ink.max()) > 0.65)


def _locate(picture: Image.Image) -> tuple[np.ndarray, Mark]:
    ink = ink_of(picture)
    strongest, side = ink.max(), max(ink.shape)
    grain = np.median(np.abs(np.diff(ink, axis=0)[::2])) if min(ink.shape) > 1 else 1
    blank = UnreadableError("it looks blank; write larger, with a darker pen, on plain paper")
    if strongest < max(FAINTEST_INK, 12 * grain * (side > 100)):
        raise blank
    ink /= strongest
    found = [mark for mark in marks(ink) if not _is_ruling(mark, picture.size, strongest)]
    if not found:
        raise blank
    character, *others = found
    for other in sorted(others[:100], key=lambda mark: mark.gap(found[0]).max()):
        share, (across, down) = other.area / found[0].area, character.gap(other) / character.size
        is_near = max(across, down) < min(0.6, 4 * share)  # a speck must be closer than a stroke
        width, height = np.ptp([*character[:2], *other[:2]], axis=0)
        is_beside = across > 0 and width > height and (other.high - other.low)[1] > 0.7 * height
        if share > 0.4 and (is_beside or not is_near):
            raise UnreadableError("it shows several marks; crop it to one character")
        if is_near:
            character = character.joined(other)
    if character.size < min(side / 10, 4 * character.stroke):  # only a speck
        raise blank
    return ink, character


def _is_ruling(mark: Mark, size: tuple[int, int], contrast: float) -> bool:
    """Return whether this is a line of the paper, or its edge: from side to side, thin or faint."""
    share = (mark.high - mark.low) / size
    return bool(min(size) > 100 and share.max() > 0.97 and (share.min() < 0.1 or contrast < 0.35))
