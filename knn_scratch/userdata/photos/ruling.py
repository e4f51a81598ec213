"""Erase the lines of ruled and squared paper.

Digits have long, straight strokes too. A line counts as ruling if it shows two of three signs:
it is paler than the writing, it runs off the picture, and it is one of many.
"""

import numpy as np
from scipy import ndimage

FAINTEST_LINE = 0.12  # as a share of the darkest ink; a fainter line is never taken for a stroke
STRIP = (3, 25)  # pixels across and along; a straight line stays in such a strip, a curve leaves it
PALE = 0.6  # as a share of the darkest ink
MANY = 4  # a 5 or an 8 can have three level strokes
SLENDER = 30  # each of the many lines is at least this many times as long as it is thick
PEN_OVER_LINE = 1.6  # where a line is this many times darker than usual, a pen has crossed it


def without_ruling(ink: np.ndarray) -> np.ndarray:
    """Return `ink` (height, width) with 0 in place of its ruled lines."""
    return np.where(_level_ruling(ink) | _level_ruling(ink.T).T, 0, ink)


def _level_ruling(ink: np.ndarray) -> np.ndarray:
    """Return where `ink` belongs to nearly level lines that cross over half of the picture."""
    across, along = STRIP
    widened = ndimage.maximum_filter1d(ink > FAINTEST_LINE * ink.max(), across, axis=0)
    numbers, _ = ndimage.label(ndimage.grey_opening(widened, (1, along)))
    width = ink.shape[1]
    lines = [
        ((rows, columns), numbers[rows, columns] == number)
        for number, (rows, columns) in enumerate(ndimage.find_objects(numbers), 1)
        if columns.stop - columns.start > width / 2
    ]
    slender = [line.shape[1] > SLENDER * np.median(line.sum(axis=0)) for _, line in lines]
    ruling = np.zeros(ink.shape, bool)
    for (box, line), is_slender in zip(lines, slender, strict=True):
        darkness = np.median((ink[box] * line).max(axis=0))
        is_pale = darkness < PALE * ink.max()
        runs_off = box[1].start == 0 or box[1].stop == width
        is_one_of_many = is_slender and sum(slender) >= MANY
        if sum([is_pale, runs_off, is_one_of_many]) >= 2:
            ruling[box] |= line & (ink[box] < PEN_OVER_LINE * darkness)
    return ruling
