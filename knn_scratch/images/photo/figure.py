"""Judge whether ink shows one character, or only specks, ruled lines, grain or a shadow."""

from enum import Enum
from typing import NamedTuple

import numpy as np

from knn_scratch.images.photo.ink import spread
from knn_scratch.images.photo.marks import STROKE_LEVEL, Mark, marks

# Shares of the light that is taken away.
FAINTEST_INK, CLEAR_INK, DEEP_SHADOW, BLACK_INK = 0.12, 0.45, 0.68, 0.85
MOST_MARKS = 20  # of any size to speak of; more than this are the paper's grain


class Flaw(Enum):
    """Why a picture cannot be read, and the remedy."""

    BLANK = "it looks blank; write with a dark pen on plain paper, clear of shadows"
    GRAINY = "it looks blank or grainy; write with a dark pen on plain paper, clear of shadows"
    SEVERAL = "it shows several marks or shadows; crop it to one character"
    BLOB = "it shows a shadow or a filled shape, not pen strokes; keep shadows off the page"


class Figure(NamedTuple):
    """The `ink` (height, width), with the strongest at 1, and where in it the character is."""

    ink: np.ndarray
    character: Mark
    runs_off: bool


def figure_in(ink: np.ndarray, faintest: float) -> Figure | Flaw:
    """Return the one character in `ink` (height, width), or why there is none."""
    strongest, side, size = ink.max(), max(ink.shape), (ink.shape[1], ink.shape[0])
    if strongest < faintest:
        return Flaw.BLANK
    ink = ink / strongest
    everything = marks(ink)
    found = [mark for mark in everything if not _is_edge(mark, size)]
    if not found:
        return Flaw.BLANK
    largest = found[0]
    if sum(mark.area > largest.area / 50 for mark in found) > MOST_MARKS:
        return Flaw.GRAINY
    character, is_alone = _gather(found)
    (width, height), runs_off = character.extent, _runs_off(character, size)
    is_speck = character.size < min(side / 10, 2.8 * character.stroke)
    # With no ink to outshine them, ruled lines and the paper's edges are the strongest marks.
    is_pattern = character.size > 0.7 * side or width > 3 * height or len(found) < len(everything)
    if is_speck or (strongest < CLEAR_INK and (is_pattern or runs_off)):
        return Flaw.BLANK
    if not is_alone:
        return Flaw.SEVERAL
    usual = np.median(ink[ink > STROKE_LEVEL])  # low if darker ink lies on a shadow
    is_pale = usual < 0.65 and usual * strongest < DEEP_SHADOW
    is_arm = usual * strongest < BLACK_INK and _reaches_in(character, ink)
    is_shadow = is_broad(largest, side) and (is_pale or is_arm)
    if (is_shadow or _is_filled(largest, ink)) and not character.is_sheet:
        return Flaw.BLOB
    return Figure(ink, character, runs_off)


def is_broad(mark: Mark, side: int) -> bool:
    """Return whether it is as broad as a finger's shadow, in a picture `side` pixels long."""
    return mark.stroke > max(side / 50, 6)


def _gather(found: list[Mark]) -> tuple[Mark, bool]:
    """Join the largest mark with its loose strokes. Say whether no other character is left."""
    character, *others = found
    for other in sorted(others, key=lambda mark: mark.gap(found[0]).max()):
        share, (across, down) = other.area / found[0].area, character.gap(other) / character.size
        is_near = max(across, down) < min(0.6, 4 * share)  # a speck must be closer than a stroke
        both = character.joined(other)
        width, height = both.extent
        is_beside = across > 0 and width > height and other.extent[1] > 0.7 * height
        if share > 0.4 and (is_beside or not is_near):
            return both, False
        if is_near:
            character = both
    return character, True


def _is_edge(mark: Mark, size: tuple[int, int]) -> bool:
    """Return whether this is a long, thin line that runs off the picture."""
    share = mark.extent / size
    return _runs_off(mark, size) and bool(share.max() > 0.5 and share.min() < 0.1)


def _runs_off(mark: Mark, size: tuple[int, int]) -> bool:
    """Return whether it reaches the edge, other than in a small picture that was cut to fit."""
    return bool(min(size) > 100 and min(mark.low.min(), (size - mark.high).min()) < 2)


def _reaches_in(mark: Mark, ink: np.ndarray) -> bool:
    """Return whether it crosses the edge as an arm does, in a picture that was not cut to fit."""
    edge = np.concatenate([ink[0], ink[-1], ink[:, 0], ink[:, -1]])
    is_cut_to_fit = (mark.extent / ink.shape[::-1]).min() > 0.9
    return bool(np.sum(edge > STROKE_LEVEL) > max(ink.shape) / 8 and not is_cut_to_fit)


def _is_filled(mark: Mark, ink: np.ndarray) -> bool:
    """Return whether it is mostly one blob, once the thin strokes that touch it are rubbed out."""
    reach = int(mark.stroke / 4)
    cores = ~spread(np.pad(ink <= STROKE_LEVEL, 2 * reach, constant_values=True), reach)
    bodies = marks(ink * spread(cores, reach))
    return any(body.is_blob and body.area > 0.75 * mark.area for body in bodies)
