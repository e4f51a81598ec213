"""Refuse test rows or queries that are plainly on another scale than the training rows.

Such rows still have nearest neighbors, so they would get answers, and wrong ones. The checks
look at what most rows do, which lets outliers pass.
"""

import numpy as np

from knn_scratch.errors import InputError
from knn_scratch.userdata.wording import figure

SAMPLE = 2000  # rows that are looked at


def check(
    new: np.ndarray,
    known: np.ndarray,
    names: tuple[str, ...] | None,
    are_images: bool,
    source: object,
) -> None:
    """Compare the `new` rows with the training rows: both (rows, features), with NaN for gaps."""
    if not new.size:
        return
    new, known = (data[:: len(data) // SAMPLE + 1].astype(np.float64) for data in (new, known))
    if are_images:
        cause = _in_images(np.nan_to_num(new), np.nan_to_num(known))
    else:
        # A column of gaps alone becomes one of zeros, which tell nothing about its unit.
        new, known = (np.where(np.isnan(data).all(axis=0), 0, data) for data in (new, known))
        cause = _in_features(new, known, names)
    if cause:
        raise InputError(
            f"{source} does not match the training data: {cause}. "
            "Convert one of the two, or say `trust_scale=True` if this is intended."
        )


def _in_images(new: np.ndarray, known: np.ndarray) -> str | None:
    new, span = new[np.ptp(new, axis=1) > 0], np.ptp(known)  # a blank image fits any scale
    if not len(new) or not span:
        return None
    contrast = np.median(np.ptp(new, axis=1)) / span
    # Faint ink has little contrast too, but it neither ends at 1 nor goes below the paper.
    looks_normalized = new.max() <= 1 < known.max() / 2 or new.min() < known.min() - span / 1e6
    if contrast > 4 or contrast < (1 / 8 if looks_normalized else 1 / 64):
        return (
            f"its pixels run from {_range(new)}, not from {_range(known)}. "
            "Probably only one of them was rescaled, as by dividing by 255"
        )
    low, usual, high = np.quantile(known, [0.1, 0.5, 0.9], axis=0)
    background = high - low < span / 20
    differs = np.abs(new - usual)[:, background] > 0.4 * span
    if background.any() and np.median(differs.mean(axis=1)) > 0.9:
        found, expected = (figure(np.median(data[:, background])) for data in (new, known))
        return f"its background is {found}, not {expected}. Probably it is inverted or shifted"
    return None


def _in_features(new: np.ndarray, known: np.ndarray, names: tuple[str, ...] | None) -> str | None:
    least, usual, most = np.nanquantile(np.abs(known), [0, 0.5, 1], axis=0)
    size, largest = np.nanquantile(np.abs(new), [0.5, 1], axis=0)
    telling = (least < most) & (usual > 0) & (size > 0)  # zero is zero in any unit

    # Outside all that the training rows show, and five times their usual size or a fifth of it.
    odd = telling & ((size > np.maximum(most, 5 * usual)) | (size < np.minimum(least, usual / 5)))
    n_values = np.count_nonzero(~np.isnan(new), axis=0)
    odd |= telling & (n_values >= 20) & (largest < usual / 20)
    # A few rows may all be outliers, unless they are odd in most features, or extremely so.
    widespread = 2 * odd.sum() > telling.sum() and odd.sum() * len(new) >= 5
    if not widespread:
        odd &= (n_values >= 5) | (size > 30 * most) | (size < least / 30)
    if not odd.any():
        return None
    place = int(odd.argmax())
    return (
        f"{repr(names[place]) if names else f'feature {place}'} runs from {_range(new[:, place])}, "
        f"not from {_range(known[:, place])}. Probably the units, the decimal mark or the order "
        "of the columns differ, or only one of them was rescaled"
    )


def _range(values: np.ndarray) -> str:
    return f"{figure(np.nanmin(values))} to {figure(np.nanmax(values))}"
