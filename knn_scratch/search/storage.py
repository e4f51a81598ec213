"""A model's private copy of its training data, kept small."""

from dataclasses import dataclass

import numpy as np

from knn_scratch.search.parallel import CACHE_CELLS, chunks, for_each, shares


@dataclass(frozen=True)
class ScaledPixels:
    """The array `pixels / 255`, stored at one byte a value. Indexing restores it bit for bit."""

    pixels: np.ndarray
    dtype: np.dtype

    @property
    def shape(self) -> tuple[int, ...]:
        """(rows, features)."""
        return self.pixels.shape

    def __len__(self) -> int:
        return len(self.pixels)

    def __getitem__(self, rows: slice | np.ndarray) -> np.ndarray:
        values = self.pixels[rows].astype(self.dtype)
        values /= 255
        return values


Table = np.ndarray | ScaledPixels


def snapshot(data: np.ndarray) -> Table:
    """Copy `data` (rows, features), so that later changes to it cannot reach the model.

    Images usually arrive as floats that were once bytes. Storing the bytes loses nothing,
    takes an eighth of the memory, and makes fetching a row faster.
    """
    if data.itemsize > 1 and data.size > CACHE_CELLS:
        pixels = np.empty(data.shape, np.uint8)
        if _packs(data, 1, pixels, restored=pixels):
            return pixels
        if data.dtype.kind == "f":
            scaled = ScaledPixels(pixels, np.dtype(data.dtype.type))
            if _packs(data, 255, pixels, restored=scaled):
                return scaled
    return np.array(data, order="C")


def subset(data: Table, rows: np.ndarray) -> Table:
    """Return some rows of `data`, stored as compactly as it is."""
    return (
        ScaledPixels(data.pixels[rows], data.dtype)
        if isinstance(data, ScaledPixels)
        else data[rows]
    )


def _packs(data: np.ndarray, factor: int, pixels: np.ndarray, restored: Table) -> bool:
    """Write `data * factor` into `pixels`, and return whether `restored` then equals `data`."""
    step = max(1, 4 * CACHE_CELLS // data.shape[1])
    failed = False

    def pack(share: slice) -> None:
        nonlocal failed
        for part in chunks(share.stop - share.start, step):
            rows = slice(share.start + part.start, share.start + part.stop)
            with np.errstate(all="ignore"):  # a value that is no byte fails the comparison
                pixels[rows] = data[rows] * factor
            if failed or not (restored[rows] == data[rows]).all():
                failed = True
                return

    pack(slice(0, 1))  # most data fail at once, and need no threads
    if not failed:
        for_each(pack, shares(len(data), len(data)))
    return not failed
