"""Find the one character in a picture, among specks, shadows and ruled lines."""

import numpy as np
from PIL import Image

from knn_scratch.errors import InputError
from knn_scratch.images.photo.figure import (
    DEEP_SHADOW,
    FAINTEST_INK,
    Figure,
    Flaw,
    figure_in,
    is_broad,
)
from knn_scratch.images.photo.ink import inks_of, spread
from knn_scratch.images.photo.marks import STROKE_LEVEL, marks

WORKING_SIZE = 400


class UnreadableError(InputError):
    """The picture is blank, or does not show one character."""


def find_writing(picture: Image.Image) -> np.ndarray:
    """Return the character's ink (height, width), from 0 to 1, with nothing else around it."""
    ink, character, _ = _locate(picture.reduce(-(-max(picture.size) // WORKING_SIZE)))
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
    ink = next(inks_of(picture.resize((128, 128))))
    return strokes.stroke < strokes.size / 4 and bool(np.mean(ink < 0.15 * ink.max()) > 0.65)


def _locate(picture: Image.Image, faintest: float = FAINTEST_INK) -> Figure:
    """Return the character as the finest pen that fits shows it, which lets in the least shadow."""
    inks = inks_of(picture)
    broad = next(inks)
    figure = figure_in(broad, faintest)
    if figure is Flaw.GRAINY and max(picture.size) > WORKING_SIZE / 2:
        return _locate(picture.reduce(2), 2.5 * FAINTEST_INK)  # averaging calms the grain
    may_be_ink = figure is Flaw.SEVERAL or (isinstance(figure, Figure) and not figure.runs_off)
    for ink in reversed(list(inks)):
        if may_be_ink and not FAINTEST_INK < (broad - ink).max() < DEEP_SHADOW:
            continue  # this pen leaves out nothing, or else bold strokes
        finer = figure_in(ink, max(faintest, 0.4 * broad.max()))
        if isinstance(finer, Flaw) or finer.runs_off:
            continue
        if ink.max() > DEEP_SHADOW or not is_broad(finer.character, max(picture.size)):
            return finer
    if isinstance(figure, Flaw):
        raise UnreadableError(figure.value)
    return figure
