"""Find the one character in a picture, among specks, smudges and ruled lines."""

import numpy as np
from PIL import Image

from knn_scratch.errors import InputError
from knn_scratch.images.photo.ink import ink_of, spread
from knn_scratch.images.photo.marks import STROKE_LEVEL, Mark, marks

WORKING_SIZE = 400
FAINTEST_INK, CLEAR_INK = 0.12, 0.45  # the share of the light that it absorbs
MOST_MARKS = 20  # of any size to speak of; more than this are the paper's grain


class UnreadableError(InputError):
    """The picture is blank, or does not show one character."""


def find_writing(picture: Image.Image) -> np.ndarray:
    """Return the character's ink (height, width), from 0 to 1, with nothing else around it."""
    ink, character = _locate(picture.reduce(-(-max(picture.size) // WORKING_SIZE)))
    zoom = max(picture.size) / max(ink.shape)
    if character.is_sheet or (zoom > 1 and character.size < max(ink.shape) / 7):
        # Look again, closer up: inside a sheet that stands out from a desk, or around a small mark.
        margin = character.size * (-0.08 if character.is_sheet else 1)
        low = ((character.low - margin) * zoom).clip(0)
        high = np.minimum((character.high + margin) * zoom, picture.size)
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


def _locate(picture: Image.Image, faintest: float = FAINTEST_INK) -> tuple[np.ndarray, Mark]:
    """Return the ink, with the strongest at 1, and where in it the character is."""
    blank = UnreadableError("it looks blank; write with a dark pen on plain paper")
    ink = ink_of(picture)
    strongest, side = ink.max(), max(ink.shape)
    if strongest < faintest:
        raise blank
    ink /= strongest
    everything = marks(ink)
    found = [mark for mark in everything if not _is_edge(mark, picture.size)]
    is_grainy = sum(mark.area > found[0].area / 50 for mark in found) > MOST_MARKS
    if is_grainy and side > WORKING_SIZE / 2:
        return _locate(picture.reduce(2), 2.5 * FAINTEST_INK)  # averaging calms the grain
    if is_grainy or not found:
        raise blank
    character, is_alone = _gather(found)
    width, height = character.extent
    is_speck = character.size < min(side / 10, 2.8 * character.stroke)
    # With no ink to outshine them, ruled lines and the paper's edges are the strongest marks.
    is_pattern = character.size > 0.7 * side or width > 3 * height or len(found) < len(everything)
    if is_speck or (strongest < CLEAR_INK and (is_pattern or _runs_off(character, picture.size))):
        raise blank
    if not is_alone:
        raise UnreadableError("it shows several marks; crop it to one character")
    return ink, character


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
