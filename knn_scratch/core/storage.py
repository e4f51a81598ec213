"""The forms in which the search holds rows, and a model's private copy of its training data."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from knn_scratch.core.parallel import CACHE_CELLS, chunks, for_each, shares


@dataclass(frozen=True)
class ComputedRows:
    """Rows (rows, features) that are not stored. `compute` makes them when they are indexed."""

    shape: tuple[int, ...]
    dtype: np.dtype
    compute: Callable[[slice | np.ndarray], np.ndarray]

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: slice | np.ndarray) -> np.ndarray:
        return self.compute(rows)


class ScaledPixels:
    """Floats that are bytes divided by 255. Only the bytes are stored."""

    def __init__(self, pixels: np.ndarray, dtype: np.dtype) -> None:
        self.pixels, self.dtype, self.shape = pixels, dtype, pixels.shape

    def __len__(self) -> int:
        return len(self.pixels)

    def __getitem__(self, rows: slice | np.ndarray) -> np.ndarray:
        values = self.pixels[rows].astype(self.dtype)
        values /= 255
        return values


class SparseRows:
    """A scipy CSR `matrix` of float64, whose rows are dense when they are indexed."""

    def __init__(self, matrix: Any) -> None:
        self.matrix = matrix
        self.dtype: np.dtype = matrix.dtype
        self.shape: tuple[int, ...] = matrix.shape

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: slice | np.ndarray) -> np.ndarray:
        return np.asarray(self.matrix[rows].toarray())


Rows = np.ndarray | ComputedRows | ScaledPixels | SparseRows


def take(data: Rows, rows: np.ndarray) -> np.ndarray:
    """Return `data[rows]`. On an array, `take` does that several times faster."""
    if isinstance(data, np.ndarray) and data.flags.c_contiguous:
        return data.take(rows, axis=0)
    return data[rows]


def subset(data: Rows, rows: np.ndarray) -> Rows:
    """Return some rows of `data`. They are copied only if that takes little memory."""
    if isinstance(data, SparseRows):
        return SparseRows(data.matrix[rows])
    if len(rows) * data.shape[1] <= 16 * CACHE_CELLS:
        return take(data, rows)
    return ComputedRows((len(rows), data.shape[1]), data.dtype, lambda some: take(data, rows[some]))


def mapped(data: Rows, function: Callable[[np.ndarray], np.ndarray]) -> Rows:
    """Return the rows that `function` makes of those of `data`, computed when they are needed."""
    if function is np.asarray and isinstance(data, np.ndarray):
        return data
    first = function(data[:1])
    return ComputedRows((len(data), first.shape[1]), first.dtype, lambda rows: function(data[rows]))


def stored(data: Rows) -> np.ndarray:
    """Compute all the rows of `data`, a few at a time, into one array."""
    parts = list(row_chunks(data))
    if isinstance(data, np.ndarray) or len(parts) == 1:
        return data[:]
    array = np.empty(data.shape, data.dtype)

    def store(rows: slice) -> None:
        array[rows] = data[rows]

    for_each(store, parts, threads=len(parts) > 4)
    return array


def row_chunks(data: Rows) -> list[slice]:
    """Cut `data` into slices of rows that fit in the cache."""
    return list(chunks(len(data), 2 * CACHE_CELLS // data.shape[1]))


def sample(data: Rows, size: int) -> np.ndarray:
    """Return the rows of `data` that `sample_rows` picks."""
    return data[sample_rows(len(data), size)]


@lru_cache(maxsize=32)
def sample_rows(n_rows: int, size: int) -> np.ndarray:
    """Return up to `size` different row numbers in random order, the same every time."""
    return np.random.default_rng(0).choice(n_rows, min(size, n_rows), replace=False)


def middle(data: Rows) -> np.ndarray:
    """Return a point (features,) in the middle of `data`: the medians of a small sample."""
    some = np.sort(sample(data, 31), axis=0)
    return np.asarray(some[len(some) // 2], np.float64)


def value_range(data: Rows) -> tuple[float, float]:
    """Return the lowest and the highest value in `data`."""
    if isinstance(data, np.ndarray):
        return float(data.min()), float(data.max())
    lows, highs = zip(*(value_range(data[rows]) for rows in row_chunks(data)), strict=True)
    return min(lows), max(highs)


def largest_whole_number(data: Rows) -> float:
    """Return the largest absolute value in `data`, or infinity if any value has a fraction."""
    if isinstance(data, SparseRows):
        data = np.append(data.matrix.data, 0)[:, None]
    if data.dtype.kind == "f":
        for rows in [slice(0, 1), *row_chunks(data)]:  # most data show a fraction in the first row
            values = data[rows]
            if (values != values.round()).any():
                return np.inf
    low, high = value_range(data)
    return max(-low, high)


def snapshot(data: Rows) -> Rows:
    """Copy `data` (rows, features), so that later changes to it cannot reach the model.

    Images often arrive as floats that were once bytes. Storing the bytes loses nothing,
    takes an eighth of the memory, and makes measuring faster.
    """
    if not isinstance(data, np.ndarray):
        return data  # the other forms are the kit's own, and never change
    if data.itemsize > 1 and data.size > CACHE_CELLS:
        pixels = np.empty(data.shape, np.uint8)
        if _packs(data, 1, pixels, restored=pixels):
            return pixels
        if data.dtype.kind == "f":
            scaled = ScaledPixels(pixels, np.dtype(data.dtype.type))
            if _packs(data, 255, pixels, restored=scaled):
                return scaled
    if data.nbytes < 2**22:
        return np.array(data, order="C")
    copy = np.empty(data.shape, data.dtype)
    for_each(lambda rows: np.copyto(copy[rows], data[rows]), shares(len(data), len(data)))
    return copy


def as_plain(data: Rows) -> Any:
    """Return a snapshot in a form that holds none of the kit's classes, for a pickle."""
    if isinstance(data, ScaledPixels):
        return {"pixels": data.pixels, "divided_by_255_in": data.dtype}
    return data.matrix if isinstance(data, SparseRows) else data


def from_plain(plain: Any) -> Rows:
    """Undo `as_plain`."""
    if isinstance(plain, dict):
        return ScaledPixels(plain["pixels"], plain["divided_by_255_in"])
    return plain if isinstance(plain, np.ndarray) else SparseRows(plain)


def as_bytes_if_possible(rows: np.ndarray) -> np.ndarray:
    """Return `rows` as uint8 if that changes no value, and otherwise as they are."""
    with np.errstate(all="ignore"):  # a value that is no byte fails the comparison
        pixels = rows.astype(np.uint8, copy=False)
    return pixels if pixels is rows or (pixels == rows).all() else rows


def _packs(data: np.ndarray, factor: int, pixels: np.ndarray, restored: Rows) -> bool:
    """Write `data * factor` into `pixels`, and return whether `restored` then equals `data`."""
    failed = False

    def pack(share: slice) -> None:
        nonlocal failed
        for part in chunks(share.stop - share.start, 2 * CACHE_CELLS // data.shape[1]):
            rows = slice(share.start + part.start, share.start + part.stop)
            with np.errstate(all="ignore"):  # a value that is no byte fails the comparison
                pixels[rows] = data[rows] if factor == 1 else data[rows] * factor
            if failed or not (restored[rows] == data[rows]).all():
                failed = True
                return

    pack(slice(0, 1))  # most data fail at once, and need no threads
    if not failed:
        for_each(pack, shares(len(data), len(data)), threads=data.size > 16 * CACHE_CELLS)
    return not failed
