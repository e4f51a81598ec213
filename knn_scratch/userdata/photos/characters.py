"""From a picture to the ink of each character in it."""

import math
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage

from knn_scratch.errors import InputError
from knn_scratch.images.conventions import measure
from knn_scratch.userdata.photos.ink import inside_margin, separate
from knn_scratch.userdata.photos.layout import SMALLEST_CHARACTER, lines_of
from knn_scratch.userdata.photos.marks import Mark, pen_marks
from knn_scratch.userdata.photos.ruling import without_ruling

# Pixels along the longer side. A smaller picture is enlarged, and counts as a thumbnail.
SMALLEST_PICTURE, LARGEST_PICTURE = 200, 1280
MOST_MARKS = 2000  # comparing all pairs of more would take too long
THIN_STROKE = 0.25  # as a share of the length; the strokes of ordinary writing are thinner
FLAT = 4  # bare paper changes by less than this many of 255 from one pixel to the next
BARE_PAPER = 0.65  # the share of a picture of writing that is as flat as that
MOST_PIECES_AND_HOLES = 16  # in one character's box; an 8 has 9, with the paper around it
TINY = 0.002  # as a share of that box
STEEPNESS = 2.5  # how much sharper the blurred edges of the strokes are made


class UnreadableError(InputError):
    """The picture shows no writing that can be read."""


class Character(NamedTuple):
    """The `ink` (height, width) from 0 to 1, the `line` from 1, and (left, top, right, bottom)."""

    ink: np.ndarray
    line: int
    box: tuple[int, int, int, int]


def find_characters(picture: Image.Image, size: tuple[int, int] | None = None) -> list[Character]:
    """Return the characters in a picture of mode "L" or "RGB", in reading order.

    The boxes refer to the picture at its full `size`, if that is given.
    """
    zoom = max(size or picture.size) / max(picture.size)
    left, top, right, bottom = inside_margin(picture)
    picture = picture.crop((left, top, right, bottom))
    working = _at_working_size(picture)
    if min(working.size) < SMALLEST_CHARACTER:
        raise UnreadableError("it is too narrow to hold a character; crop it less")
    page = separate(working)
    page = page._replace(ink=without_ruling(page.ink))
    marks = pen_marks(page, is_thumbnail=max(picture.size) < SMALLEST_PICTURE)
    if len(marks) > MOST_MARKS:
        raise UnreadableError("it shows too many marks; crop it to a few lines on plain paper")

    shrunk_by = max(picture.size) / max(working.size)

    def box_of(mark: Mark) -> tuple[int, int, int, int]:
        corners = zoom * (shrunk_by * np.array([mark.start, mark.stop]) + (top, left))
        (y0, x0), (y1, x1) = corners.astype(int).tolist()
        return x0, y0, x1, y1

    characters = [
        Character(_cut_out(mark, page.ink), number, box_of(mark))
        for number, line in enumerate(lines_of(marks), 1)
        for mark in line
    ]
    if not characters:
        raise UnreadableError(
            "it looks blank, or shows only shadows and filled shapes; "
            "write with a dark pen on plain paper, clear of the edge"
        )
    if any(_count_pieces_and_holes(each.ink) > MOST_PIECES_AND_HOLES for each in characters):
        raise UnreadableError(
            "it shows a grid, a drawing or crowded text; write the characters apart on plain paper"
        )
    return characters


def is_writing(picture: Image.Image) -> bool:
    """Return whether the picture shows thin strokes on otherwise empty paper."""
    try:
        found = [measure(character.ink) for character in find_characters(picture)]
    except UnreadableError:
        return False
    is_thin = np.median([each.stroke / each.size for each in found]) < THIN_STROKE
    small = picture.convert("L").resize((SMALLEST_PICTURE // 2,) * 2)
    slopes = np.hypot(*np.gradient(np.asarray(small, float)))
    return bool(is_thin and np.mean(slopes < FLAT) > BARE_PAPER)


def _at_working_size(picture: Image.Image) -> Image.Image:
    side = max(picture.size)
    if side >= SMALLEST_PICTURE:
        return picture.reduce(math.ceil(side / LARGEST_PICTURE))
    width, height = (math.ceil(length * SMALLEST_PICTURE / side) for length in picture.size)
    return picture.resize((width, height), Image.Resampling.BICUBIC)


def _count_pieces_and_holes(ink: np.ndarray) -> int:
    """Count the separate strokes and the spaces between them, except tiny ones."""
    count = 0
    for part in (ink > 0, ink == 0):
        numbers, _ = ndimage.label(part)
        count += int(np.sum(np.bincount(numbers[part]) > TINY * ink.size))
    return count


def _cut_out(mark: Mark, page_ink: np.ndarray) -> np.ndarray:
    """Return the mark's own ink, with faint strokes as dark as the others."""
    ink = mark.cut_from(page_ink)
    stroke_darkness = ndimage.maximum_filter(ink, 2 * math.ceil(mark.thickness / 2) + 1)
    share = np.divide(ink, stroke_darkness, out=ink, where=ink > 0)
    # A stroke's edge is where the ink is half as dark as in its middle.
    return np.asarray((0.5 + STEEPNESS * (share - 0.5)).clip(0, 1))
