"""The definition of distance. Every distance that the kit reports is computed here."""

import numpy as np

# Below this, squares too small for float64 could have changed a sum of squares.
_SMALLEST_SAFE = 1e-140


def euclidean(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return float64 distances along the last axis: (..., features) twice gives (...).

    >>> euclidean(np.uint8([[3, 0], [6, 4]]), np.uint8([6, 4]))
    array([5., 0.])
    """
    if a.dtype == b.dtype == np.uint8 and a.shape[-1] >= 32:
        return _euclidean_of_bytes(a, b)
    with np.errstate(over="ignore", under="ignore"):
        distances = _length(_difference(a, b))
        unsafe = (distances < _SMALLEST_SAFE) | (distances == np.inf)
        if unsafe.any():
            # Scale by a power of two, which is exact, so that the squares fit.
            a, b = np.broadcast_arrays(a, b)
            difference = _difference(a[unsafe], b[unsafe])
            _, exponent = np.frexp(np.abs(difference).max(axis=-1))
            distances[unsafe] = np.ldexp(
                _length(np.ldexp(difference, -exponent[:, None])), exponent
            )
    return distances


def _euclidean_of_bytes(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Give the same bits faster: float32 adds whole numbers exactly up to 2**24."""
    gaps = (np.maximum(a, b) - np.minimum(a, b)).astype(np.float32)
    squares = np.einsum("...i,...i->...", gaps, gaps).astype(np.float64)
    too_large = squares >= 2**24
    if too_large.any():
        squares[too_large] = np.square(gaps[too_large]).sum(axis=-1, dtype=np.float64)
    return np.asarray(np.sqrt(squares))


def _difference(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    # numpy adds in an order that depends on the layout, so always use the same one.
    return np.asarray(np.subtract(a, b, dtype=np.float64, order="C"))


def _length(vectors: np.ndarray) -> np.ndarray:
    """Return the length of each vector, overwriting `vectors`."""
    return np.asarray(np.sqrt(np.square(vectors, out=vectors).sum(axis=-1)))
