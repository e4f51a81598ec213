"""Arrange marks as lines of characters.

One character can be several marks, as when the top of a 5 comes loose. One mark can be several
characters that touch.
"""

from itertools import pairwise

import numpy as np

from knn_scratch.userdata.photos.marks import Mark

SMALLEST_CHARACTER = 12  # pixels long
FILLED = 0.45  # a mark that is thicker than this share of its length is a dot or a filled shape
# Shares of the usual character's darkness and height. Less is a smudge, a dot or a dash.
FAINTEST, SHORTEST = 0.4, 0.35
# The widest gap inside a character, as a share of its larger part's length.
GAP_TO_SMALL_PART = 0.3  # when one part is less than half as tall as the other
GAP_BETWEEN_HALVES = 0.1  # otherwise; the next line of writing is further away
SPECK_REACH = 3  # the gap is also at most this many times the ratio of the two parts' areas
LEVEL = 0.6  # marks side by side that share this much of the taller one's height stay apart
SHORTEST_LINE = 3  # marks of one height that spread over this many heights are a line of writing
TALLEST = 1.5  # on a page, parts are joined up to this many times the usual height
NARROWEST = 0.7  # a character takes up at least this share of its height, though a 1 is narrower
TOUCHING = 1.7  # a mark that is this many characters wide is cut apart
SAME_LINE = 0.25  # neighbors on a line overlap by this share of the shorter one's height


def lines_of(marks: list[Mark]) -> list[list[Mark]]:
    """Return one mark for each character, in lines from top to bottom and from left to right."""
    strokes = list(filter(_is_stroke, marks))
    if not strokes:  # or else specks of noise might add up to a character
        return []
    marks = list(filter(_is_stroke, _gathered(marks, _tallest_character(strokes))))
    if not marks:
        return []
    darkness = _usual(marks, [mark.darkness for mark in marks])
    marks = [mark for mark in marks if mark.darkness > FAINTEST * darkness]
    height = _usual(marks, [mark.extent[0] for mark in marks])
    marks = [mark for mark in marks if mark.extent[0] > SHORTEST * height]
    width = np.clip(np.median([mark.extent[1] for mark in marks]), NARROWEST * height, height)
    return _in_reading_order([part for mark in marks for part in _cut_apart(mark, height, width)])


def _is_stroke(mark: Mark) -> bool:
    """Return whether the mark is more than a dot."""
    return bool(mark.extent.max() >= max(SMALLEST_CHARACTER, mark.thickness / FILLED))


def _usual(marks: list[Mark], values: list[float]) -> float:
    """Return the median of `values`, in which large and dark marks count most."""
    weights = [len(mark.pixels) * mark.darkness**2 for mark in marks]
    return float(np.quantile(values, 0.5, weights=weights, method="inverted_cdf"))


def _tallest_character(strokes: list[Mark]) -> float:
    """Return a limit that keeps the lines of a page apart. A lone character has none."""
    height = _usual(strokes, [mark.extent[0] for mark in strokes])
    places = [mark.start[1] for mark in strokes if mark.extent[0] >= height / TALLEST]
    return TALLEST * height if np.ptp(places) > SHORTEST_LINE * height else np.inf


def _gathered(marks: list[Mark], tallest: float) -> list[Mark]:
    """Join each mark to the nearest larger part of the same character, until none is left."""
    marks = sorted(marks, key=lambda mark: -len(mark.pixels))
    gaps = _gaps_inside_characters(marks, tallest)
    gaps[np.triu_indices(len(marks))] = np.inf  # leaves the gaps to larger marks
    if np.isinf(gaps).all():
        return marks
    groups = [[mark] for mark in marks]
    for small in reversed(range(len(marks))):
        if np.isfinite(gaps[small]).any():
            groups[gaps[small].argmin()] += groups.pop(small)
    return _gathered([Mark.joined(group) for group in groups], tallest)


def _gaps_inside_characters(marks: list[Mark], tallest: float) -> np.ndarray:
    """Return the gaps (n, n) between bounding boxes; infinite between different characters."""
    starts, stops = np.array([(mark.start, mark.stop) for mark in marks]).transpose(1, 2, 0)
    overlap_y, overlap_x = (
        np.minimum.outer(stop, stop) - np.maximum.outer(start, start)
        for start, stop in zip(starts, stops, strict=True)
    )
    gaps = np.hypot(overlap_y.clip(max=0), overlap_x.clip(max=0))

    heights, widths = stops - starts
    shorter, taller = _pairs(heights)
    narrower, wider = _pairs(widths)
    less_ink, more_ink = _pairs(np.array([len(mark.pixels) for mark in marks]))
    thinner, _ = _pairs(np.array([mark.thickness for mark in marks]))

    are_alike = shorter > taller / 2
    are_side_by_side = are_alike & (overlap_y > LEVEL * taller) & (overlap_x < narrower / 2)
    share = np.where(are_alike, GAP_BETWEEN_HALVES, GAP_TO_SMALL_PART)
    share = np.minimum(share, SPECK_REACH * less_ink / more_ink)
    widest_gap = np.maximum(share * np.maximum(taller, wider), thinner)
    are_too_tall = shorter + taller - overlap_y > np.maximum(tallest, taller)
    return np.where(are_side_by_side | are_too_tall | (gaps > widest_gap), np.inf, gaps)


def _pairs(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the smaller and the larger (n, n) of each pair of `values` (n,)."""
    return np.minimum.outer(values, values), np.maximum.outer(values, values)


def _cut_apart(mark: Mark, usual_height: float, usual_width: float) -> list[Mark]:
    """Cut a mark that is far too wide for one character, along the columns with the least ink."""
    height, width = mark.extent
    room = width / (usual_width * max(1, height / usual_height))
    if room < TOUCHING or height < SMALLEST_CHARACTER:
        return [mark]
    columns = mark.pixels[:, 1] - mark.start[1]
    ink_in_column = np.bincount(columns)
    step = width / round(room)
    cuts = []
    for even_cut in step * np.arange(1, round(room)):
        nearby = np.arange(round(even_cut - step / 3), round(even_cut + step / 3) + 1)
        cuts.append(nearby[ink_in_column[nearby].argmin()])
    parts = [(left <= columns) & (columns < right) for left, right in pairwise([0, *cuts, width])]
    return [Mark(mark.pixels[part], mark.darkness, mark.thickness) for part in parts if part.any()]


def _in_reading_order(characters: list[Mark]) -> list[list[Mark]]:
    """Let each character, from the left, continue the line that it is level with.

    Only a line's last character is compared, so lines may slope.
    """
    lines: list[list[Mark]] = []
    for character in sorted(characters, key=lambda mark: mark.start[1] + mark.stop[1]):
        overlaps = [_shared_height(line[-1], character) for line in lines]
        if max(overlaps, default=0) > SAME_LINE:
            lines[int(np.argmax(overlaps))].append(character)
        else:
            lines.append([character])
    return sorted(lines, key=lambda line: np.mean([mark.start[0] + mark.stop[0] for mark in line]))


def _shared_height(one: Mark, other: Mark) -> float:
    overlap = min(one.stop[0], other.stop[0]) - max(one.start[0], other.start[0])
    return float(overlap / min(one.extent[0], other.extent[0]))
