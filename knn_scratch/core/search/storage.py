"""A model's private copy of its training data, kept small."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from knn_scratch.core.search.parallel import CACHE_CELLS, chunks, for_each, shares


@dataclass(frozen=True)
class Computed:
    """A table (rows, features) whose rows are computed by `fetch` when they are indexed."""

    shape: tuple[int, ...]
    dtype: np.dtype
    fetch: Callable[[slice | np.ndarray], np.ndarray]

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: slice | np.ndarray) -> np.ndarray:
        return self.fetch(rows)


Table = np.ndarray | Computed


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
            dtype = np.dtype(data.dtype.type)
            scaled = Computed(data.shape, dtype, partial(_divided_by_255, pixels, dtype))
            if _packs(data, 255, pixels, restored=scaled):
                return scaled
    return np.array(data, order="C")


def subset(data: Table, rows: np.ndarray) -> Table:
    """Return some rows of `data`, without copying them."""
    return Computed((len(rows), data.shape[1]), data.dtype, lambda some: data[rows[some]])


def _divided_by_255(pixels: np.ndarray, dtype: np.dtype, rows: slice | np.ndarray) -> np.ndarray:
    values = pixels[rows].astype(dtype)
    values /= 255
    return values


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
