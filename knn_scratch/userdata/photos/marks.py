"""Find the connected patches of ink, and keep those that a pen made."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import ndimage

from knn_scratch.userdata.photos.ink import Page

# Shares of the light that is absorbed.
FAINTEST_PEN = 0.12  # where the writing is darkest
DEEPEST_SHADOW = 0.7
# Shares of the darkest ink.
LEVELS = (0.2, 0.5, 0.7)  # a stroke may fade to the first; the others part it from a shadow
DARK_PART = 0.6  # where the pen pressed; a shadow on the same paper is paler
STANDS_OUT = 1 / 3  # how much darker a stroke is than everything around it
# Shares of the picture's longer side.
FINGER = 1 / 30  # a shadow is at least this thick somewhere
PALM = 1 / 10  # a hand's shadow is this thick, and its arm crosses the edge at least this wide
# Shares of a mark's length.
HAND = 0.28  # a hand is thicker than this, even with its fingers spread
SLIVER = 1 / 8  # the edge of a sheet is narrower than this
# Pixels.
SPECK = 8  # a smaller area is noise
RING = 3  # the width of the band around a mark that it is compared with
PINHOLE = 5  # noise leaves smaller holes in a shadow
# Other ratios.
FRAMED = 0.08  # of a frame's own ink, it encloses at least this much; a 0 encloses only specks
ABOVE_GRAIN = 5  # a stroke's contrast is this many times the usual one between nearby pixels
OUTLIERS = 0.03  # the share of pixels that is ignored when looking for the darkest


@dataclass(frozen=True, eq=False)
class Mark:
    """A patch of ink: its `pixels` (n, 2) as (y, x), its darkest ink, and its thickest stroke."""

    pixels: np.ndarray
    darkness: float
    thickness: float

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Return all of `parts` as one mark."""
        return cls(
            np.concatenate([part.pixels for part in parts]),
            max(part.darkness for part in parts),
            max(part.thickness for part in parts),
        )

    @cached_property
    def start(self) -> np.ndarray:
        """The top and the left of the bounding box."""
        return np.asarray(self.pixels.min(axis=0))

    @cached_property
    def stop(self) -> np.ndarray:
        """The first row below the bounding box, and the first column to its right."""
        return np.asarray(self.pixels.max(axis=0) + 1)

    @property
    def extent(self) -> np.ndarray:
        """The height and the width."""
        return np.asarray(self.stop - self.start)

    def box(self, margin: int = 0) -> tuple[slice, slice]:
        """Return the page's rows and columns that hold the mark and a margin around it."""
        (top, left), (bottom, right) = self.start - margin, self.stop + margin
        return slice(max(top, 0), bottom), slice(max(left, 0), right)

    def cut_from(self, image: np.ndarray, margin: int = 0) -> np.ndarray:
        """Return the `box` of an `image` of the page, with 0 outside the mark."""
        rows, columns = self.box(margin)
        cut = np.zeros_like(image[rows, columns])
        y, x = self.pixels.T
        cut[y - rows.start, x - columns.start] = image[y, x]
        return cut


def pen_marks(page: Page, is_thumbnail: bool) -> list[Mark]:
    """Return the marks on `page` that look like pen strokes.

    A low threshold keeps faint strokes, but it may join a stroke to a shadow. So whatever does not
    pass is tried again with a higher one. A thumbnail has no room for shadows or a desk.
    """
    marks = []
    undecided = np.ones(page.ink.shape, bool)
    darkest = max(page.ink.max(), 2 * FAINTEST_PEN)
    for level in LEVELS:
        inked = undecided & (page.ink > level * darkest)
        for mark in _patches(page.ink, inked):
            is_background = not is_thumbnail and (
                _is_surroundings(mark, page) or _is_shadow(mark, page)
            )
            if not is_background and _stands_out(mark, page, inked):
                marks.append(mark)
                undecided[*mark.pixels.T] = False
    return _without_frames(marks, page) if marks else []


def _patches(ink: np.ndarray, inked: np.ndarray) -> Iterator[Mark]:
    """Yield the connected parts of `inked` that have more than a speck of clear `ink`."""
    numbers, _ = ndimage.label(inked, structure=np.ones((3, 3)))
    boxes = ndimage.find_objects(numbers)
    clear_areas = np.bincount(numbers[inked & (ink > FAINTEST_PEN)])
    for number in np.flatnonzero(clear_areas >= SPECK):
        rows, columns = boxes[number - 1]
        own = ink[rows, columns] * (numbers[rows, columns] == number)
        pixels = np.argwhere(own) + np.array([rows.start, columns.start])
        yield Mark(pixels, float(own.max()), _thickness(own > own.max() / 2))


def _stands_out(mark: Mark, page: Page, inked: np.ndarray) -> bool:
    """Return whether the mark is darker than the paper beside it, all the way around.

    That is true of a stroke even where it crosses a shadow. It is not true of the fingers of a
    hand's shadow, which merge into the palm, nor of the grain of paper or of a desk.
    """
    blur = round(mark.thickness / 4)  # the stroke's soft edge is neither ink nor paper
    margin = blur + 2 * RING
    box = mark.box(margin)
    light, inside = page.light[box] + 1.0, mark.cut_from(inked, margin)
    with_edge = ndimage.maximum_filter(inside, 2 * blur + 1)
    ring = ndimage.maximum_filter(with_edge, 2 * RING + 1) & ~with_edge & ~inked[box]
    if not ring.any():
        return page.is_plain  # the picture is cropped right to the mark

    # Its darkest part is clearly darker than the darkest paper around it.
    own, paper = np.quantile(light[inside], OUTLIERS), np.quantile(light[ring], OUTLIERS)
    grain = np.median(abs(light - np.roll(light, RING, axis=(0, 1)))[~with_edge])
    least_share = max(STANDS_OUT * mark.darkness, FAINTEST_PEN)
    if paper - own < max(least_share * paper, ABOVE_GRAIN * grain):
        return False

    # And no other part of it merges into paper that is just as dark.
    ink_beside = ndimage.minimum_filter(np.where(inside, light, np.inf), 2 * margin + 1)
    contrast = 1 - ink_beside[ring] / light[ring]
    return bool(np.quantile(contrast, OUTLIERS) > LEVELS[0] * mark.darkness)


def _is_surroundings(mark: Mark, page: Page) -> bool:
    """Return whether the mark is a part of the desk, an arm, or the edge of the sheet."""
    contact, length = _contact_with_edge(mark, page), mark.extent.max()
    if contact > PALM * max(page.ink.shape) and not page.is_plain:
        return True
    if not contact or mark.extent.min() > SLIVER * length:
        return False
    # This is a straight line. A 1 is dark or short, and only its tips touch the edge.
    is_long = (mark.extent > np.array(page.ink.shape) / 2).any()
    return bool(contact > length / 2 or (is_long and mark.darkness < DEEPEST_SHADOW))


def _is_shadow(mark: Mark, page: Page) -> bool:
    """Return whether the mark is a shadow, or a stroke that is still joined to one."""
    side, ink = max(page.ink.shape), mark.cut_from(page.ink)
    # The faint part of a stroke is about as thick as the dark part. A shadow is far thicker.
    whole = _thickness(ndimage.grey_closing(ink > 0, PINHOLE))
    dark_part = _thickness(ink > DARK_PART * mark.darkness)
    if whole > max(FINGER * side, 2 * (dark_part + RING)):
        return True
    is_pale = np.median(ink[ink > mark.darkness / 2]) < DEEPEST_SHADOW
    body = _thickness(ndimage.grey_closing(ink > mark.darkness / 2, PINHOLE))
    is_hand = body > max(PALM * side, HAND * mark.extent.max())
    reaches_in = min(mark.thickness, _contact_with_edge(mark, page)) > FINGER * side
    return bool(is_pale and (is_hand or reaches_in))


def _without_frames(marks: list[Mark], page: Page) -> list[Mark]:
    """Leave out the marks that enclose writing, as a box or the lines of a table do."""
    written = np.zeros_like(page.ink)
    for mark in marks:
        written[*mark.pixels.T] = page.ink[*mark.pixels.T]

    def is_frame(mark: Mark) -> bool:
        own = mark.cut_from(written)
        others = written[mark.box()] - own
        least = FRAMED * own.sum()
        return bool(others.sum() > least and others[ndimage.binary_fill_holes(own)].sum() > least)

    return [mark for mark in marks if not is_frame(mark)]


def _contact_with_edge(mark: Mark, page: Page) -> int:
    """Return how many of the mark's pixels lie on the picture's edge."""
    last = np.array(page.ink.shape) - 1
    return int(np.sum((mark.pixels == 0) | (mark.pixels == last)))


def _thickness(inside: np.ndarray) -> float:
    """Return the diameter of the largest disk that fits `inside` (height, width)."""
    return 2 * float(ndimage.distance_transform_edt(np.pad(inside, 1)).max())
