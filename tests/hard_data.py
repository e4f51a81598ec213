"""Kinds of data on which fast searches go wrong. Each maker returns an array of `shape`."""

import numpy as np
from hypothesis import strategies as st


def duplicates(rng, shape):
    return rng.normal(size=(3, shape[1]))[rng.integers(3, size=shape[0])]


def one_huge_outlier(rng, shape):
    data = rng.normal(size=shape)
    data[rng.integers(shape[0])] *= 10.0 ** rng.choice([6, 15, 30, 100])
    return data


def constant_columns(rng, shape):
    return np.where(rng.random(shape[1]) < 0.7, 7.1, rng.normal(size=shape))


def low_rank(rng, shape):
    return rng.normal(size=(shape[0], 2)) @ rng.normal(size=(2, shape[1]))


def almost_tied(rng, shape):
    """Distances that differ by less than float32 can show."""
    return 0.3 * rng.integers(2, size=shape) + 1e-9 * rng.normal(size=shape)


KINDS = {
    "gaussian": lambda rng, shape: rng.normal(size=shape),
    "duplicates": duplicates,
    "all equal": lambda rng, shape: np.full(shape, 0.1),
    "heavy ties": lambda rng, shape: rng.integers(-1, 2, size=shape),
    "almost tied": almost_tied,
    "large offset": lambda rng, shape: 1.7e9 + rng.integers(4, size=shape),
    "far clusters": lambda rng, shape: rng.choice([-1e8, 1e8], (shape[0], 1)) + rng.random(shape),
    "one huge outlier": one_huge_outlier,
    "mixed scales": lambda rng, shape: (
        rng.normal(size=shape) * 10.0 ** rng.integers(-9, 9, shape[1])
    ),
    "constant columns": constant_columns,
    "low rank": low_rank,
    "tiny": lambda rng, shape: 1e-100 * rng.normal(size=shape),
    "bytes": lambda rng, shape: rng.choice(np.uint8([0, 1, 128, 255]), shape),
    "scaled bytes": lambda rng, shape: rng.choice([0, 1, 128, 255], shape) / 255,
    "mostly zeros": lambda rng, shape: rng.random(shape) * (rng.random(shape) < 0.04),
    "yes or no": lambda rng, shape: (rng.random(shape) < 0.1).astype(np.uint8),
    "sentinel": lambda rng, shape: np.where(rng.random(shape) < 0.02, 99999, rng.random(shape)),
    "float32": lambda rng, shape: (1000 + rng.normal(size=shape)).astype(np.float32),
    "float32 extremes": lambda rng, shape: rng.uniform(-3e38, 3e38, shape).astype(np.float32),
}


@st.composite
def problems(draw, kind):
    """Draw (data, queries, k). Some queries are training rows."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    n_rows = draw(st.sampled_from([1, 2, 3, 17, 64, 150, 401]))
    n_features = draw(st.sampled_from([1, 2, 3, 9, 40, 130]))
    k = draw(st.sampled_from([1, min(5, n_rows), (n_rows + 1) // 2, n_rows]))
    points = KINDS[kind](rng, (n_rows + 5, n_features))
    return points[:n_rows], points[-7:], k
